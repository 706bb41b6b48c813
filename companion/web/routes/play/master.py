"""The master's quick moves: those that need nothing but the game and the request's fields."""

from collections.abc import Callable, Sequence

from flask import Blueprint, Response
from werkzeug.exceptions import NotFound

from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import drafts, guessing, marking, rounds, seating
from companion.game.words import Choice, Mode, new_id
from companion.service.photos import draft_moves
from companion.service.tables import Change, Snapshot
from companion.store.records import Attachments, Player
from companion.web.http import access
from companion.web.http.bodies import NAME_LENGTH, Fields
from companion.web.http.moves import as_master
from companion.web.routes.play.lobby import next_round, player_named
from koan.words import Colour, Stone

blueprint = Blueprint("master", __name__, url_prefix="/api/tables/<code>/master")


def _koan_to_mark(now: Snapshot, f: Fields) -> str | None:
    """A stone with no koan names the number that it expects, so that a second tap does not log a second stone."""
    koan = f.optional("koan")
    if not koan and f.number("number") != len(now.game.round.koans) + 1:
        raise IllegalMoveError("That koan has its stone already; see how the game stands now.")
    return koan


def _mark(now: Snapshot, f: Fields) -> list[Event]:
    koan, stone = _koan_to_mark(now, f), f.word("stone", Stone)
    return marking.mark(now.game, koan, stone, override=f.flag("override"), extra=f.flag("extra"))


def _mark_all(now: Snapshot, f: Fields) -> list[Event]:
    return marking.mark_all(now.game, {koan: stone for stone in Stone for koan in f.texts(stone)})


def _losers(now: Snapshot, f: Fields) -> list[str]:
    """Nobody is taken to have voted unless the master says so, by name or with `rest_wrong`."""
    return now.game.students if f.flag("rest_wrong") else f.texts("losers")


def _winners(now: Snapshot, f: Fields) -> list[Event]:
    return marking.enter_winners(now.game, f.text("koan"), f.texts("winners"), f.hands(), _losers(now, f))


def _mark_mondo(now: Snapshot, f: Fields) -> list[Event]:
    koan, stone = _koan_to_mark(now, f), f.word("stone", Stone)
    return marking.mark_mondo(
        now.game, koan, stone, f.texts("winners"), f.hands(), override=f.flag("override"), losers=_losers(now, f)
    )


def _answer(now: Snapshot, f: Fields) -> list[Event]:
    fact, answer = f.answer()
    return drafts.answer(now.game, f.text("koan"), fact, answer)


def _add_player(now: Snapshot, f: Fields) -> Change:
    name = f.text("name", NAME_LENGTH)
    player = player_named(now, name) or new_id()
    return Change(seating.join(now.game, player), Attachments({player: Player(name)}))


def _free_seat(now: Snapshot, f: Fields) -> Change:
    freed = seating.free_seat(now.game, player := f.text("player"))
    return Change(freed, Attachments({player: Player(now.names[player])}), undoable=False)


MOVES: dict[str, Callable[[Snapshot, Fields], Change | Sequence[Event]]] = {
    "mark": _mark,
    "mark-all": _mark_all,
    "open-mondo": lambda now, f: marking.open_mondo(now.game, f.optional("koan")),
    "aim": lambda now, f: marking.aim(now.game, f.text("call"), f.text("koan")),
    "cancel-call": lambda now, f: marking.cancel_call(now.game, f.text("call")),
    "mark-mondo": _mark_mondo,
    "winners": _winners,
    "correct": lambda now, f: marking.correct(
        now.game, f.text("koan"), f.word("stone", Stone), override=f.flag("override")
    ),
    "break-down": lambda now, f: marking.break_down(now.game, f.text("koan")),
    "dismiss": lambda now, f: marking.dismiss_alert(now.game, f.text("alert")),
    "answer": _answer,
    "confirm": lambda now, f: drafts.confirm(now.game, f.text("koan")),
    "discard": lambda now, f: drafts.discard(now.game, f.text("koan")),
    "treat-as-new": lambda now, f: drafts.treat_as_new(now.game, f.text("koan")),
    **draft_moves.MOVES,
    "add-colour": lambda now, f: Change(rounds.add_colour(now.game, f.word("colour", Colour)), undoable=False),
    "withdraw": lambda now, f: guessing.withdraw(now.game, f.text("guess")),
    "point-to": lambda now, f: guessing.point_to(
        now.game, f.text("guess"), f.text("koan"), override=f.flag("override")
    ),
    "add-player": _add_player,
    "remove-player": lambda now, f: seating.leave(now.game, f.text("player")),
    "free-seat": _free_seat,
    "vouch": lambda now, f: Change(seating.vouch(now.game, f.text("player")), undoable=False),
    "seats": lambda now, f: seating.order_seats(now.game, f.texts("seats")),
    "swap": lambda now, f: seating.swap_seats(now.game, f.text("earlier"), f.text("later")),
    "stones": lambda now, f: seating.set_stones(now.game, f.text("player"), f.number("stones"), f.number("had")),
    "skip": lambda now, f: seating.skip(now.game, f.text("player")),
    "give-turn": lambda now, f: seating.give_turn(now.game, f.text("player")),
    "raise-hand": lambda now, f: seating.raise_hand(now.game, f.text("player")),
    "lower-hand": lambda now, f: seating.lower_hand(now.game, f.text("player")),
    "call-on": lambda now, f: seating.call_on(now.game, f.text("player")),
    "mode": lambda now, f: rounds.set_mode(now.game, f.word("mode", Mode), f.flag("hands_required")),
    "offer-intervention": lambda now, f: rounds.offer_intervention(now.game),
    "intervention": lambda now, f: rounds.settle_intervention(now.game, f.word("choice", Choice)),
    "next-round": lambda now, f: next_round(now, f, f.optional("master")),
    "undo": lambda now, f: now.history.undo(f.number("step")),
}


@blueprint.post("/<move>")
def act(code: str, move: str) -> Response:
    if move not in MOVES:
        raise NotFound
    table, fields = access.table_at(code), Fields.posted()
    return as_master(table, lambda now: MOVES[move](now, fields))
