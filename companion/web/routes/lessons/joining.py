"""The pupils' side of a lesson: finding a seat, and going on to the next rule."""

from flask import Response, jsonify, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from companion.service.classroom.planning import LessonName, OptionalLessonName
from companion.service.fields import OptionalText, Text, structure_field
from companion.teaching.lessons.model import Format, Lesson
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routes.lessons.views import seats_view
from companion.web.routing import AnyLesson, PlayersSnapshot, Routes

blueprint = Routes("lessons_joining", __name__)


@blueprint.get("/l/<code>")
def entry(lesson: AnyLesson) -> ResponseReturnValue:
    """The address in the board's QR code."""
    held = services().classroom.seat_of(lesson, access.device())
    table = services().tables.find(lesson.table(held.table)) if held else None
    if table and table.snapshot.seat_of(access.device()):
        return redirect(url_for("pages.entry", code=table.code))
    newcomer = services().classroom.waiting_list.of_device(lesson.code, access.device())
    if lesson.format is Format.CLASS and lesson.running_quizzes:
        return redirect(url_for("set_quizzes.take", code=lesson.code))
    return render_template("lessons/join.html", lesson=lesson, tables=_open_seats(lesson), held=held, newcomer=newcomer)


@blueprint.get("/api/lessons/<code>/seats")
def seats(lesson: AnyLesson) -> Response:
    """Gives anyone with the code each table's seats, with short names."""
    return jsonify(name=lesson.name, tables=_open_seats(lesson))


@blueprint.post("/api/lessons/<code>/join")
def join(
    lesson: AnyLesson, *, seat: OptionalText = None, pupil: OptionalText = None, name: OptionalLessonName = None
) -> tuple[Response, int]:
    """Gives the `table` at which the device is now a student, to anyone with the code.

    Give a `seat`, a `name` that the roster lacks, or in a whole-class lesson a `pupil` as whom to answer quizzes.
    A name that is unlisted, absent or was refused gets 202 and no `table`, until the teacher lets it in.
    """
    classroom = services().classroom
    table = None
    if pupil:
        classroom.ask_to_answer_as(lesson, pupil, access.device())
    else:
        name = None if seat else structure_field("name", LessonName, name)
        table = classroom.join(lesson.code, seat, name, access.device(), access.request_key())
    is_waiting = classroom.waiting_list.of_device(lesson.code, access.device()) is not None
    return jsonify(table=table), 202 if is_waiting else 200


@blueprint.post("/api/tables/<code>/lesson/next")
def next_rule(snapshot: PlayersSnapshot, *, round: Text) -> None:
    """Takes a pupil's table on to its next rule."""
    services().classroom.next_rule(snapshot, round, access.request_key())


def _open_seats(lesson: Lesson) -> list[dict[str, object]]:
    return [] if lesson.format is Format.CLASS else seats_view(lesson, lesson.short_name_of)
