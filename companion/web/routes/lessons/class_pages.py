"""The record of a class and of each of its pupils, across its lessons."""

from flask import render_template
from werkzeug.exceptions import NotFound

from companion.service.history.class_record import ClassRecord
from companion.teaching.lessons import register
from companion.web.http import access
from companion.web.routing import Routes, TaughtLesson

blueprint = Routes("class_pages", __name__, url_prefix="/lessons/<code>")


@blueprint.get("/class")
def of_class(lesson: TaughtLesson) -> str:
    """The class's record."""
    return render_template("classes/class.html", lesson=lesson, record=ClassRecord(access.viewer(), lesson))


@blueprint.get("/pupils/<pupil>")
def of_pupil(lesson: TaughtLesson, pupil: str) -> str:
    """A pupil's record, by their id in this lesson or as a person."""
    person = next((each.person for each in lesson.pupils if each.id == pupil), pupil)
    record = ClassRecord(access.viewer(), lesson)
    if not (found := next((each for each in record.pupils if each.person == person), None)):
        raise NotFound("That pupil is no longer in the class; choose one from the class’s page.")
    doubts = {each.code: register.doubts(each, record.claims(each), ()) for each in record.lessons}
    return render_template("classes/pupil.html", lesson=lesson, record=record, pupil=found, doubts=doubts)
