"""A student's moves."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from flask import Blueprint, Response, jsonify, url_for
from werkzeug.exceptions import NotFound

from companion.game import fold
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import app_master, guessing, marking, seating, submissions
from companion.game.sighting import Sighting
from companion.game.student_permissions import require_reach
from companion.game.words import CallKind, Mode
from companion.service.photos import Reception
from companion.service.tables import Change, LiveTable, Snapshot
from companion.store.records import Attachments
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import as_student
from companion.web.routes.play.koans import posted_koan, posted_picture
from companion.web.routes.play.lobby import next_round, seat_key
from companion.web.routes.play.wording import statement_from
from koan.errors import InputError
from koan.words import Stone

blueprint = Blueprint("student", __name__, url_prefix="/api/tables/<code>/student")


def _own(made: Sequence[Event]) -> Change:
    """A step that is the student's own affair, which the master's Undo passes over."""
    return Change(made, undoable=False)


def _take_over(now: Snapshot, me: str, fields: Fields) -> Change:
    if me != now.game.round.winner and not now.game.round.by_app:
        raise IllegalMoveError("The next round is offered to the winner; wait for them or the master to start it.")
    return next_round(now, fields, me)


def _vote(now: Snapshot, me: str, f: Fields) -> Change:
    if f.raw("stone") is None and (f.raw("white"), f.raw("black")) != (None, None):
        if not now.game.settings.hands:
            raise InputError("Each student votes for themselves at this table; choose the stone: white or black.")
        return _own(app_master.close_votes(now.game, me, f.text("call"), f.hands()))
    return _own(marking.vote(now.game, f.text("call"), me, f.word("stone", Stone)))


def _answer(now: Snapshot, me: str, f: Fields) -> Change:
    fact, answer = f.answer()
    return _own(submissions.answer(now.game, me, f.text("koan"), fact, answer))


def _choose(now: Snapshot, me: str, f: Fields) -> Change:
    """One of the koans in the student's own picture, or of those that the camera sees."""
    koan = require_reach(now.game, me, f.text("koan"))
    if koan in now.game.round.bench(me):
        return _own(submissions.bring(now.game, me, [koan]))
    return _own(submissions.choose(now.game, me, koan.id))


MOVES: dict[str, Callable[[Snapshot, str, Fields], Change | Sequence[Event]]] = {
    "vote": _vote,
    "withdraw": lambda now, me, f: guessing.withdraw(now.game, f.text("guess"), me),
    "pass": lambda now, me, f: seating.skip(now.game, me),
    "raise-hand": lambda now, me, f: _own(seating.raise_hand(now.game, me)),
    "lower-hand": lambda now, me, f: _own(seating.lower_hand(now.game, me)),
    "leave": lambda now, me, f: _own(seating.leave(now.game, me)),
    "next-round": _take_over,
    "choose": _choose,
    "answer": _answer,
    "confirm": lambda now, me, f: _own(submissions.confirm(now.game, me, f.text("koan"))),
    "discard": lambda now, me, f: _own(submissions.bring(now.game, me, [])),
    "take-back": lambda now, me, f: _own(submissions.take_back(now.game, me, f.text("koan"))),
    "reveal": lambda now, me, f: _own(app_master.close_votes(now.game, me, f.text("call"))),
    "cancel-call": lambda now, me, f: _own(app_master.cancel_call(now.game, me, f.text("call"))),
    "skip": lambda now, me, f: _own(app_master.skip(now.game, me, f.text("player"))),
    "remove-player": lambda now, me, f: _own(app_master.remove(now.game, me, f.text("player"))),
    "give-up": lambda now, me, f: _own(app_master.give_up(now.game, me)),
    "play-on": lambda now, me, f: _own(app_master.give_up(now.game, me, taken_back=True)),
}


@blueprint.post("/<move>")
def act(code: str, move: str) -> Response:
    if move not in MOVES:
        raise NotFound
    table, fields = access.table_at(code), Fields.posted()
    return as_student(table, lambda now, me: MOVES[move](now, me, fields))


@blueprint.post("/guess")
def guess(code: str) -> Response:
    table = students_table(code)
    statement = statement_from(Fields.posted(), table.snapshot.game)
    return as_student(table, lambda now, me: guessing.guess(now.game, me, statement))


@blueprint.post("/call")
def call(code: str) -> Response:
    """Of a koan on the table, of the `koan` that the student has brought, or of one given as `facts` or `notation`."""
    table, fields = students_table(code), Fields.posted()
    kind, stated = fields.word("kind", CallKind), fields.raw("facts") or fields.raw("notation")
    built = Sighting.stated(posted_koan(fields, table.snapshot.game.settings)) if stated else None
    koan = built.id if built else fields.optional("koan")

    def change(now: Snapshot, me: str) -> Change:
        if not koan:
            return Change(marking.call(now.game, kind, me))
        brought = submissions.bring(now.game, me, [built]) if built else []
        called = submissions.call(fold.after(brought, now.game), kind, me, koan)
        return Change([*brought, *called], undoable=kind is CallKind.MONDO or now.game.round.mode is Mode.TURNS)

    return as_student(table, change)


@blueprint.post("/build")
def build(code: str) -> Response:
    """A new koan, or with `koan` that one's true facts. Nobody else sees it until it is called."""
    table, fields = students_table(code), Fields.posted()
    facts, koan = posted_koan(fields, table.snapshot.game.settings), fields.optional("koan")
    if koan:
        return as_student(table, lambda now, me: _own(submissions.restate(now.game, me, koan, facts)))
    return as_student(table, lambda now, me: _own(submissions.bring(now.game, me, [Sighting.stated(facts)])))


@blueprint.post("/picture")
def picture(code: str) -> Response:
    table = students_table(code)
    marking.require_opened(table.snapshot.game)
    access.count_work()
    return bring_picture(table, posted_picture(table.snapshot.game.settings))


@blueprint.post("/key")
def key(code: str) -> Response:
    """Given only when asked for, so that it is on no page that a neighbour or a shared screen can see."""
    now = access.table_at(code).snapshot
    found = seat_key(now, access.require_seat(now))
    return jsonify(key=found, link=f"{access.join_url(url_for('pages.door', code=now.record.code))}#{found}")


def students_table(code: str) -> LiveTable:
    """For slow work before a move, which a stranger must not be able to start."""
    table = access.table_at(code)
    access.require_seat(table.snapshot)
    return table


def bring_picture(table: LiveTable, reception: Reception) -> Response:
    """Koans with no stone come first. Only their own crops are kept, and not the rest of the student's room."""
    seen = sorted(reception.sightings, key=lambda each: each.marker is not None)[: submissions.MAX_BROUGHT]
    koans = [replace(each, place=None, marker=None) for each in seen]
    photos = Attachments(photos={each.photo: reception.photos[each.photo] for each in koans if each.photo})
    return as_student(table, lambda now, me: Change(submissions.bring(now.game, me, koans), photos, undoable=False))
