"""Who is at the table, whose turn it is, and who may speak."""

from collections.abc import Sequence
from itertools import pairwise

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.state import Game
from companion.game.words import Mode
from koan.errors import InputError

MAX_SEATS = 60
MAX_STONES = 99


def join(game: Game, player: str) -> list[Event]:
    """Seats a player last, at any time. One who comes back in the same round still has their stones."""
    if player in game.seats:
        raise IllegalMoveError("That player is already at the table; use another name for someone new.")
    require_room(game)
    return [events.PlayerJoined(player)]


def require_room(game: Game) -> None:
    if game.round.mode is Mode.AID:
        raise IllegalMoveError("This table keeps only verdicts and a log; ask the master to open a game with players.")
    if len(game.seats) >= MAX_SEATS:
        raise IllegalMoveError(f"A table seats at most {MAX_SEATS}; share a phone, or open another table.")


def leave(game: Game, player: str) -> list[Event]:
    game.require_student(player)
    return [events.PlayerLeft(player)]


def free_seat(game: Game, player: str) -> list[Event]:
    game.require_student(player)
    return [events.SeatFreed(player, vote_kept=True)]


def vouch(game: Game, player: str) -> list[Event]:
    """Says that the device which took a seat by name is its student's, so it may read their guesses."""
    if player not in game.round.unvouched:
        raise IllegalMoveError("That seat’s device is shown all its guesses already; carry on.")
    return [events.SeatMoved(player, vouched=True)]


def order_seats(game: Game, seats: Sequence[str]) -> list[Event]:
    if sorted(seats) != sorted(game.seats):
        raise IllegalMoveError("Someone has joined or left meanwhile; order the seats as they are now.")
    return [events.SeatsOrdered(tuple(seats))]


def swap_seats(game: Game, earlier: str, later: str) -> list[Event]:
    """Swaps neighbours. They are named in their present order, so that a second tap does not swap them back."""
    if (earlier, later) not in pairwise(game.seats):
        raise IllegalMoveError("The seats have changed meanwhile; order them as they are now.")
    return order_seats(game, [{earlier: later, later: earlier}.get(player, player) for player in game.seats])


def set_stones(game: Game, player: str, stones: int, had: int) -> list[Event]:
    game.require_student(player)
    if not 0 <= stones <= MAX_STONES:
        raise InputError(f"Give a student from 0 to {MAX_STONES} guessing stones.")
    if game.round.turns.stones.get(player, 0) != had:
        raise IllegalMoveError("That student’s stones have changed meanwhile; look at the count again.")
    return [events.StonesSet(player, stones)]


def give_turn(game: Game, player: str) -> list[Event]:
    _require_between_moves(game)
    game.require_student(player)
    return [events.TurnGiven(player)]


def skip(game: Game, player: str) -> list[Event]:
    """Passes over the student who is to build next, or ends the guessing of the one who has built."""
    _require_between_moves(game)
    following = game.next_student(player)
    if not following or player not in (game.builder, game.guesser):
        raise IllegalMoveError("The turn has already moved on; see whose it is now.")
    return [events.TurnGiven(following)]


def _require_between_moves(game: Game) -> None:
    game.require_play()
    if game.round.mode is not Mode.TURNS:
        raise IllegalMoveError("There are no turns in this mode; just build the next koan.")
    if game.round.call or game.round.open_guesses:
        raise IllegalMoveError("A call or guess is waiting; the master must answer it or take it back first.")


def raise_hand(game: Game, player: str) -> list[Event]:
    game.require_play()
    game.require_student(player)
    if not game.round.floor.hands_required:
        raise IllegalMoveError("The master has not asked for raised hands; just go ahead.")
    return [events.HandRaised(player)]


def lower_hand(game: Game, player: str) -> list[Event]:
    game.require_student(player)
    return [events.HandLowered(player)]


def call_on(game: Game, player: str) -> list[Event]:
    if player not in game.round.floor.hands:
        raise IllegalMoveError("That student’s hand is no longer up; call on one whose hand is.")
    return [events.FloorGiven(player)]


def require_floor(game: Game, player: str) -> None:
    if not game.round.floor.allows(player):
        raise IllegalMoveError("Raise your hand, and wait for the master to call on you.")
