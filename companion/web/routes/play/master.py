"""The master's quick moves: those that wait for neither the recogniser nor the rule engine."""

from collections.abc import Collection
from functools import partial

from flask import Response

from companion.game.moves import calls, devices, drafts, guessing, marking, rounds, seating
from companion.game.state import Game
from companion.service.fields import Name, Number, OptionalText, RequestBody, Text, Texts, structure_field
from companion.service.photos import draft_moves, regrouping
from companion.service.tables import Snapshot
from companion.web.http import access
from companion.web.http.bodies import posted
from companion.web.http.context import services
from companion.web.http.moves import Decision, as_master
from companion.web.routes.play.requests import Hands, NextRound, QuestionAnswer
from companion.web.routing import AnyTable, Move, Routes
from koan.words import Stone

blueprint = Routes("master", __name__, url_prefix="/api/tables/<code>/master")


class GivenStone(RequestBody):
    """With no `koan`, `number` is the one that the stone is expected to get. `drawing` is the one tapped for."""

    override: bool = False
    koan: OptionalText = None
    stone: Stone
    number: Number | None = None
    drawing: OptionalText = None

    def koan_to_mark(self, game: Game) -> str | None:
        if not self.koan:
            marking.require_next_number(game, structure_field("number", Number, self.number))
        elif self.drawing:
            marking.require_unchanged(game, self.koan, self.drawing)
        return self.koan


class Votes(Hands):
    """Nobody is taken to have voted unless the master says so, by name or with `rest_wrong`."""

    winners: Texts = ()
    losers: Texts = ()
    rest_wrong: bool = False

    def wrong_voters(self, game: Game) -> Collection[str]:
        return marking.wrong_voters(game, self.losers, self.rest_wrong)


def _mark(game: Game, given: GivenStone, extra: bool = False) -> Decision:
    """Marks `koan`, or logs a stone alone as the next `number`. Once a call has its koan, no other can be marked.

    With `drawing`, it is refused if the koan's has changed. An `extra` koan takes nobody's turn.
    """
    return marking.mark(game, given.koan_to_mark(game), given.stone, override=given.override, extra=extra)


def _mark_all(game: Game, white: Texts = (), black: Texts = ()) -> Decision:
    """Marks lists of drafts, at an aid-only table."""
    return marking.mark_all(game, dict.fromkeys(white, Stone.WHITE) | dict.fromkeys(black, Stone.BLACK))


def _mark_mondo(game: Game, given: GivenStone, votes: Votes) -> Decision:
    """Does `mark` and `winners` in one step, for a Mondo with real stones."""
    koan = given.koan_to_mark(game)
    losers = votes.wrong_voters(game)
    return marking.mark_mondo(
        game, koan, given.stone, votes.winners, votes.hands, override=given.override, losers=losers
    )


def _winners(game: Game, koan: Text, votes: Votes) -> Decision:
    """Says who was right, and who was wrong: `losers`, or with `rest_wrong` all the rest.

    Anyone else did not vote. `white` and `black` count the voters who have no names.
    """
    return marking.enter_winners(game, koan, votes.winners, votes.hands, votes.wrong_voters(game))


def _answer(game: Game, asked: QuestionAnswer) -> Decision:
    return drafts.answer(game, asked.koan, *asked.parsed())


def _add_player(snapshot: Snapshot, name: Name) -> Decision:
    return devices.add_player(snapshot, name)


def _next_round(snapshot: Snapshot, asked: NextRound, master: OptionalText = None) -> Decision:
    """`round` is the one that it follows. Give its `master`, or `by_app` and a `level`."""
    return devices.next_round(snapshot, access.device(), asked.round, master, asked.mode, asked.apps_level)


#: What a move's function is given, by the name of its parameter.
_GIVEN = {
    "snapshot": lambda snapshot: snapshot,
    "table": lambda snapshot: snapshot,
    "game": lambda snapshot: snapshot.game,
    "history": lambda snapshot: snapshot.history,
    "store": lambda snapshot: services().store,
}
_move = partial(Move, given=_GIVEN)

MOVES = {
    "mark": _move(_mark),
    "mark-all": _move(_mark_all),
    "open-mondo": _move(marking.open_mondo, "koan"),
    #: Shows everyone which koan was called. Changing it clears the votes.
    "aim": _move(calls.aim, "call", "koan"),
    #: Says which `draft` a `koan` of `unfound` is, or that it is none.
    "identify": _move(drafts.identify, "koan", "draft"),
    "cancel-call": _move(marking.cancel_call, "call"),
    "mark-mondo": _move(_mark_mondo),
    "winners": _move(_winners),
    "correct": _move(marking.correct, "koan", "stone", "override"),
    "break-down": _move(marking.break_down, "koan"),
    "dismiss": _move(marking.dismiss_alert, "alert"),
    "answer": _move(_answer),
    #: Says that the drawing is right.
    "confirm": _move(drafts.confirm, "koan"),
    "discard": _move(drafts.discard, "koan"),
    #: Overrules the match of a draft with a koan of the log.
    "treat-as-new": _move(drafts.treat_as_new, "koan"),
    #: Says that two drafts of one picture are one koan. Their other doubts stay.
    "join": _move(draft_moves.join, "koans"),
    #: Says that the pieces `keys`, from the draft's `groups` or `grouping`, are another koan.
    "part": _move(draft_moves.part, "koan", "keys"),
    #: Says that two drafts of one picture are two koans.
    "keep-apart": _move(draft_moves.keep_apart, "koans"),
    #: Says that the pieces `keys` are not another koan.
    "keep-whole": _move(draft_moves.keep_whole, "koan", "keys"),
    #: Makes a draft of a `koan` from `supply`.
    "take-supply": _move(draft_moves.take_supply, "koan"),
    #: Logs the drafts in `by_stones`.
    "log-by-stones": _move(lambda game: drafts.log_by_stones(game, regrouping.is_unclear)),
    #: Puts a colour, such as one of a koan's `foreign_colours`, in play from the next picture on.
    "add-colour": _move(rounds.add_colour, "colour"),
    "withdraw": _move(guessing.withdraw, "guess"),
    #: Answers a guess with a standing koan that disproves it.
    "point-to": _move(guessing.point_to, "guess", "koan", "override"),
    "add-player": _move(_add_player),
    "remove-player": _move(seating.leave, "player"),
    "free-seat": _move(devices.free_seat, "player"),
    #: Lets a device that took a seat by name read its earlier guesses.
    "vouch": _move(seating.vouch, "player"),
    #: `seats` is every id, in order.
    "seats": _move(seating.order_seats, "seats"),
    #: Swaps two neighbours.
    "swap": _move(seating.swap_seats, "earlier", "later"),
    #: `had` is how many they had before.
    "stones": _move(seating.set_stones, "player", "stones", "had"),
    "skip": _move(seating.skip, "player"),
    "give-turn": _move(seating.give_turn, "player"),
    "raise-hand": _move(seating.raise_hand, "player"),
    "lower-hand": _move(seating.lower_hand, "player"),
    "call-on": _move(seating.call_on, "player"),
    "mode": _move(rounds.set_mode, "mode", "hands_required"),
    "offer-intervention": _move(rounds.offer_intervention),
    "intervention": _move(rounds.settle_intervention, "choice"),
    "next-round": _move(_next_round),
    #: `step` is from the view's `undo`.
    "undo": _move(calls.undo, "step"),
}


@blueprint.post("/<move>", moves=MOVES)
def act(table: AnyTable, move: str) -> Response:
    values = posted()
    return as_master(table, lambda snapshot: MOVES[move].make(snapshot, values))
