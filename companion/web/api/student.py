"""A student's moves."""

from collections.abc import Callable, Sequence

from flask import Blueprint, Response
from werkzeug.exceptions import NotFound

from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import guessing, marking, seating
from companion.game.words import CallKind
from companion.web import access
from companion.web.api.acting import as_student
from companion.web.api.lobby import next_round
from companion.web.api.wording import statement_from
from companion.web.fields import Fields
from companion.web.tables import Change, Snapshot
from koan.words import Stone

blueprint = Blueprint("student", __name__, url_prefix="/api/tables/<code>/student")


def _own(made: Sequence[Event]) -> Change:
    """A step that is the student's own affair, which the master's Undo passes over."""
    return Change(made, undoable=False)


def _take_over(now: Snapshot, me: str, fields: Fields) -> Change:
    if me != now.game.round.winner:
        raise IllegalMoveError("The next round is offered to the winner; wait for them or the master to start it.")
    return next_round(now, fields, me)


MOVES: dict[str, Callable[[Snapshot, str, Fields], Change | Sequence[Event]]] = {
    "call": lambda now, me, f: marking.call(now.game, f.word("kind", CallKind), me),
    "vote": lambda now, me, f: _own(marking.vote(now.game, f.text("call"), me, f.word("stone", Stone))),
    "withdraw": lambda now, me, f: guessing.withdraw(now.game, f.text("guess"), me),
    "pass": lambda now, me, f: seating.skip(now.game, me),
    "raise-hand": lambda now, me, f: _own(seating.raise_hand(now.game, me)),
    "lower-hand": lambda now, me, f: _own(seating.lower_hand(now.game, me)),
    "leave": lambda now, me, f: _own(seating.leave(now.game, me)),
    "next-round": _take_over,
}


@blueprint.post("/<move>")
def act(code: str, move: str) -> Response:
    if move not in MOVES:
        raise NotFound
    table, fields = access.table_at(code), Fields.posted()
    return as_student(table, lambda now, me: MOVES[move](now, me, fields))


@blueprint.post("/guess")
def guess(code: str) -> Response:
    table = access.table_at(code)
    access.require_seat(table.snapshot)
    statement = statement_from(Fields.posted(), table.snapshot.game)
    return as_student(table, lambda now, me: guessing.guess(now.game, me, statement))
