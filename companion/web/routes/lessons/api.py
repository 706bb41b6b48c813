"""The teacher's requests."""

from flask import Response, jsonify
from werkzeug.exceptions import Forbidden

from companion.service.classroom import planning
from companion.service.classroom.planning import NewLesson
from companion.service.classroom.teacher import Teacher
from companion.service.fields import OptionalText, Text, structure_field
from companion.service.history import set_quizzes
from companion.web.http import access
from companion.web.http.bodies import posted
from companion.web.http.context import services
from companion.web.routes.lessons.views import board_view, desk_view
from companion.web.routing import AnyLesson, Move, Routes, TaughtLesson

blueprint = Routes("lessons_api", __name__, url_prefix="/api/lessons")


MOVES = {
    "start": Move(Teacher.start),
    "pause": Move(Teacher.pause),
    "resume": Move(Teacher.resume),
    "end": Move(Teacher.end),
    "free-guesses": Move(Teacher.free_guesses),
    "release": Move(Teacher.release),
    "add-rules": Move(Teacher.add_rules),
    "remove-rule": Move(Teacher.remove_rule),
    "add-table": Move(Teacher.add_table),
    "enrol": Move(Teacher.enrol),
    "rename": Move(Teacher.rename),
    "rename-pupil": Move(Teacher.rename_pupil),
    "move-pupil": Move(Teacher.move_pupil),
    "erase-pupil": Move(Teacher.erase_pupil),
    "register": Move(Teacher.register),
    "credit": Move(Teacher.credit),
    "hand-rule": Move(Teacher.hand_rule),
    "free-seats": Move(Teacher.free_seats),
    "absent": Move(Teacher.mark_absent),
    "let-in": Move(Teacher.let_in),
    "turn-away": Move(Teacher.turn_away),
    "step": Move(Teacher.go_to_step),
    #: Sets a quiz of 1 to 16 `questions` on a rule.
    "set-quiz": Move(set_quizzes.set_quiz),
    "take-back-quiz": Move(set_quizzes.take_back, "quiz"),
    "allow-retake": Move(set_quizzes.allow_retake, "quiz", "pupil"),
    "open-answers": Move(Teacher.open_answers),
}


@blueprint.post("", check=access.require_host)
def open_lesson(*, asked: NewLesson) -> tuple[Response, int]:
    """Opens a lesson, and gives `code`. It is only for the host, since a pupil could read a plan's rules by it.

    `plan` is `first-game`, `one-thing-at-a-time` or `confirmation-bias`. `roster` and `rules` are text of many lines,
    or lists of lines, in the moves too. `pupils`, as a roster's preview gives them, replaces `roster`.
    """
    access.count_work()
    like = access.taught_lesson(asked.like) if asked.like else None
    lesson = planning.lesson_from(asked, services().store, services().classroom, like)
    return jsonify(code=services().classroom.open(lesson, access.device(), access.request_key())), 201


@blueprint.get("/<code>")
def board(lesson: TaughtLesson) -> Response:
    """The board."""
    return jsonify(board_view(lesson))


@blueprint.get("/<code>/desk")
def desk(lesson: TaughtLesson) -> Response:
    """The teacher's desk, with full names."""
    return jsonify(desk_view(lesson))


@blueprint.post("/<code>/recover")
def recover(lesson: AnyLesson, *, key: Text) -> None:
    """Makes any device with the teacher's `key` a teacher."""
    store = services().store
    if not access.try_code(lambda: store.secret.accepts(key, "teacher", lesson.code)):
        raise Forbidden("That is not this lesson’s key; copy it from the teacher’s desk, or ask the host to take over.")
    store.lessons.add_teacher(lesson.code, access.device())


@blueprint.post("/<code>/take-over", check=access.require_host)
def take_over(lesson: AnyLesson) -> None:
    """Gives the lesson to the host, for when the teacher's device and key are both lost."""
    services().classroom.take_over(lesson.code, access.device())


@blueprint.post("/<code>/erase")
def erase(code: str) -> None:
    """Erases the lesson and its tables. The host may too."""
    code = access.taught_code(code, or_hosted=True)
    with services().classroom.erasing(code, "erase"):
        services().classroom.erase(code)


@blueprint.post("/<code>/project")
def project(lesson: TaughtLesson) -> Response:
    """Seats this device as the whole class, and gives the `table`."""
    return jsonify(table=services().classroom.project(lesson, access.device()))


@blueprint.post("/<code>/<move>", moves=MOVES)
def act(lesson: TaughtLesson, move: str) -> None:
    teacher = Teacher(services().classroom, lesson, access.request_key(), access.count_work)
    values = posted()
    pupil = structure_field("pupil", OptionalText, values.get("pupil"))
    teacher.make(move, pupil, lambda: MOVES[move].make(teacher, values))
