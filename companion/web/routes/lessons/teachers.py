"""Who teaches a lesson: the device that made it, and any that has given its key."""

from werkzeug.exceptions import Forbidden, NotFound

from companion.service.tables import Snapshot
from companion.store.secret import tidy_code
from companion.teaching.lessons.model import CODE_LENGTH, Lesson, lesson_from_json
from companion.web.context import services
from companion.web.http import access

NO_LESSON = "No lesson has that code; check it against the teacher’s screen."


def is_teacher(lesson: str | None) -> bool:
    return lesson is not None and lesson in services().store.lessons.taught_by(access.device())


def teaches(snapshot: Snapshot) -> bool:
    """Whether the request's device teaches the lesson that a table belongs to."""
    return is_teacher(snapshot.game.lesson)


def lesson_at(code: str) -> Lesson:
    """A pupil's wrong codes do not shut the teacher out, and one of the wrong length is not counted as a try."""
    code = tidy_code(code)
    found = services().store.lessons.get(code)
    if len(code) != CODE_LENGTH or not (is_teacher(code) or access.try_code(lambda: found)):
        raise NotFound(NO_LESSON)
    return lesson_from_json(found)


def taught(code: str) -> Lesson:
    lesson = lesson_at(code)
    if not is_teacher(lesson.code):
        raise Forbidden("Only this lesson’s teacher may do that; use their device, or enter the teacher’s key.")
    return lesson
