"""The teacher's requests."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace

from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import Forbidden, NotFound

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.moves import rounds
from companion.game.words import Choice
from companion.service.classroom import planning
from companion.service.classroom.erasing import erasing
from companion.service.classroom.lessons import classroom
from companion.service.tables import Snapshot
from companion.teaching.lessons import playing, seating
from companion.teaching.lessons.model import MAX_TABLES, Format, Lesson
from companion.teaching.lessons.roster import MAX_BYTES, NAME_LENGTH, read_roster
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import saved
from companion.web.routes.lessons.teachers import is_teacher, lesson_at, taught
from companion.web.routes.lessons.views import board_view, desk_view, snapshots
from koan.errors import InputError

blueprint = Blueprint("lessons_api", __name__, url_prefix="/api/lessons")


@blueprint.post("")
def open_lesson() -> tuple[Response, int]:
    """Only for the host, since a pupil who could make a lesson from a plan could read its rules."""
    access.require_host()
    access.count_work()
    lesson = planning.lesson_from(Fields.posted())
    return jsonify(code=classroom().open(lesson, access.device(), access.request_key())), 201


@blueprint.post("/roster")
def preview_roster() -> Response:
    """How a roster reads, whether it is the form's file `roster` or text. Nothing is saved."""
    if not services().store.lessons.taught_by(access.device()):
        access.require_host()
    file = request.files.get("roster")
    roster = read_roster(file.read(MAX_BYTES + 1)) if file is not None else planning.roster_from(Fields.posted())
    return jsonify(pupils=list(map(asdict, roster.pupils)), notes=list(roster.notes), text=roster.text)


@blueprint.get("/<code>")
def board(code: str) -> Response:
    return jsonify(board_view(taught(code)))


@blueprint.get("/<code>/desk")
def desk(code: str) -> Response:
    return jsonify(desk_view(taught(code)))


@blueprint.post("/<code>/recover")
def recover(code: str) -> Response:
    lesson, key, store = lesson_at(code), Fields.posted().text("key"), services().store
    if not access.try_code(lambda: store.secret.accepts(key, "teacher", lesson.code)):
        raise Forbidden("That is not this lesson’s key; copy it from the teacher’s desk, or ask the host to take over.")
    store.lessons.admit(lesson.code, access.device())
    return saved()


@blueprint.post("/<code>/take-over")
def take_over(code: str) -> Response:
    """For when the teacher's device and key are both lost. The host never learns a live rule, so those rounds end."""
    access.require_host()
    lesson = lesson_at(code)
    if not is_teacher(lesson.code):
        classroom().at_every_table(lesson.code, lambda now: playing.end(now.game))
        services().store.lessons.admit(lesson.code, access.device())
    return saved()


@blueprint.post("/<code>/erase")
def erase(code: str) -> Response:
    lesson = (lesson_at if services().store.is_host(access.device()) else taught)(code)
    with erasing(lesson.code, "erase"):
        classroom().erase(lesson.code)
    return saved()


@blueprint.post("/<code>/project")
def project(code: str) -> Response:
    """Gives the whole class's seat to this device, and starts the first rule, for which that page has no button."""
    lesson = taught(code)
    if lesson.format is not Format.CLASS:
        raise IllegalMoveError("This lesson is played at tables; project its board instead.")
    if not classroom().seat_of(lesson, access.device()):
        classroom().free(lesson.code, None)
    table = classroom().claim(lesson.code, lesson.seats[0].id, None, access.device())
    if lesson.rules and not snapshots(lesson)[1].game.paused:
        classroom().start(lesson.code, lesson.rules[0].id)
    return jsonify(table=table)


@blueprint.post("/<code>/<move>")
def act(code: str, move: str) -> Response:
    if move not in MOVES:
        raise NotFound
    lesson, fields = taught(code), Fields.posted()
    with erasing(lesson.code, move, fields.optional("pupil")) if move in _ERASING else nullcontext():
        classroom().once(lesson.code, access.request_key(), lambda: MOVES[move](lesson, fields))
    return saved()


def _change(lesson: Lesson, make: Callable[[Lesson], Lesson]) -> None:
    classroom().change(lesson.code, make, access.request_key())


def _at_every_table(lesson: Lesson, decide: Callable[[Snapshot], Sequence[events.Event]]) -> None:
    classroom().at_every_table(lesson.code, decide, access.request_key())


def _start(lesson: Lesson, f: Fields) -> None:
    only = None if f.raw("table") is None else f.number("table")
    classroom().start(lesson.code, f.text("rule"), only, access.request_key())


def _pause(lesson: Lesson, f: Fields) -> None:
    _at_every_table(lesson, lambda now: [] if now.game.paused else [events.PlayPaused()])


def _resume(lesson: Lesson, f: Fields) -> None:
    _at_every_table(lesson, lambda now: [events.PlayResumed()] if now.game.paused else [])


def _end(lesson: Lesson, f: Fields) -> None:
    _at_every_table(lesson, lambda now: playing.end(now.game))


def _free_guesses(lesson: Lesson, f: Fields) -> None:
    code = lesson.table(f.number("table"))
    _at_every_table(
        lesson, lambda now: rounds.settle_intervention(now.game, Choice.FREE) if now.record.code == code else []
    )


def _release(lesson: Lesson, f: Fields) -> None:
    rule = f.optional("rule")

    def released(lesson: Lesson) -> Lesson:
        chosen = [lesson.planned(rule)] if rule else lesson.rules
        return replace(lesson, rules=tuple(replace(r, released=True) if r in chosen else r for r in lesson.rules))

    _change(lesson, released)


def _add_rules(lesson: Lesson, f: Fields) -> None:
    access.count_work()
    if not (added := planning.checked(lesson, planning.rules_from(f))):
        raise InputError("Type at least one rule.")
    _change(lesson, lambda lesson: replace(lesson, rules=(*lesson.rules, *added)))


def _remove_rule(lesson: Lesson, f: Fields) -> None:
    planned = lesson.planned(f.text("rule"))
    if any(each.planned == planned.id for now in snapshots(lesson).values() for each in playing.rounds_of(now.game)):
        raise IllegalMoveError("A table has begun that rule, so it stays in the lesson; start a later one instead.")
    _change(lesson, lambda it: replace(it, rules=tuple(r for r in it.rules if r.id != planned.id)))


def _add_table(lesson: Lesson, f: Fields) -> None:
    def widened(lesson: Lesson) -> Lesson:
        if lesson.format is Format.CLASS or len(lesson.tables) >= MAX_TABLES:
            raise IllegalMoveError(f"A lesson has at most {MAX_TABLES} tables, and a whole class one; make another.")
        return replace(lesson, tables=(*lesson.tables, *classroom().new_tables(1)))

    _change(lesson, widened)


def _enrol(lesson: Lesson, f: Fields) -> None:
    if not (listed := planning.roster_from(f).pupils):
        raise InputError("Give at least one name.")
    _change(lesson, lambda lesson: seating.enrol(lesson, listed, f.number("team_size", 1)))


def _rename(lesson: Lesson, f: Fields) -> None:
    name, title = f.text("name", NAME_LENGTH, lesson.name), f.text("title", NAME_LENGTH, lesson.title)
    _change(lesson, lambda lesson: replace(lesson, name=name, title=title))


def _rename_pupil(lesson: Lesson, f: Fields) -> None:
    _change(lesson, lambda it: seating.rename(it, f.text("pupil"), f.text("name", NAME_LENGTH)))


def _move_pupil(lesson: Lesson, f: Fields) -> None:
    """`to` is a table's number, or the id of a seat to share."""
    pupil, to = f.text("pupil"), str(f.number("to")) if isinstance(f.raw("to"), int) else f.text("to")
    table, team = (int(to), None) if to.isdecimal() and len(to) < 4 else (lesson.seat(to).table, to)
    masters = {now.game.round.master for now in snapshots(lesson).values() if not now.game.round.over}
    if any(seat.id in masters and pupil in seat.pupils for seat in lesson.seats):
        raise IllegalMoveError("That pupil is master, and knows the rule; move them once the round is over.")
    _change(lesson, lambda lesson: seating.move(lesson, pupil, table, team))


MOVES: dict[str, Callable[[Lesson, Fields], None]] = {
    "start": _start,
    "pause": _pause,
    "resume": _resume,
    "end": _end,
    "free-guesses": _free_guesses,
    "release": _release,
    "add-rules": _add_rules,
    "remove-rule": _remove_rule,
    "add-table": _add_table,
    "enrol": _enrol,
    "rename": _rename,
    "rename-pupil": _rename_pupil,
    "move-pupil": _move_pupil,
    "erase-pupil": lambda lesson, f: classroom().erase_pupil(lesson.code, f.text("pupil"), access.request_key()),
    "register": lambda lesson, f: classroom().register(lesson.code, f.texts("seats"), access.request_key()),
    "hand-rule": lambda lesson, f: classroom().hand_rule(lesson.code, f.text("seat"), access.request_key()),
    "free-seats": lambda lesson, f: classroom().free(lesson.code, f.optional("seat"), access.request_key()),
}
#: After these, no old name may be left on the disk.
_ERASING = ("rename", "rename-pupil", "erase-pupil")
