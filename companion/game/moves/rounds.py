"""Starting, steering and ending a round."""

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.state import Game
from companion.game.words import Choice, Mode, Settings, Statement, new_id
from koan.errors import InputError


def open_table(settings: Settings, mode: Mode, master: str | None) -> list[Event]:
    """The first step of a game. Aid-only mode has no players, so no `master`."""
    seated = [events.PlayerJoined(master)] if master else []
    return [events.TableSet(settings), *seated, events.RoundStarted(new_id(), mode, master)]


def set_rule(game: Game, rule: Statement) -> list[Event]:
    if game.round.over:
        raise IllegalMoveError("This round is over; start the next one to set a new rule.")
    return [events.RuleSet(rule, restated=bool(game.round.koans))]


def set_mode(game: Game, mode: Mode, hands_required: bool = False) -> list[Event]:
    if Mode.AID in (mode, game.round.mode):
        raise IllegalMoveError("An aid-only table has no players; open a new table to change that.")
    if hands_required and mode is not Mode.FREE:
        raise InputError("Raised hands are for free mode; switch to that first.")
    if game.round.over or game.round.call or game.round.open_guesses:
        raise IllegalMoveError("Change the mode during a round, once any call or guess has been answered.")
    return [events.ModeSet(mode, hands_required)]


def offer_intervention(game: Game) -> list[Event]:
    game.require_play()
    if game.round.intervention:
        raise IllegalMoveError("The choice is already on offer; record what the students decide.")
    return [events.InterventionOffered()]


def settle_intervention(game: Game, choice: Choice) -> list[Event]:
    """Records what was decided aloud, whether or not the offer was put on the screens."""
    game.require_play()
    if choice is Choice.FREE and game.round.mode is not Mode.TURNS:
        raise IllegalMoveError("There are no turns to give up; choose to continue or to resign.")
    return [events.InterventionSettled(choice)]


def next_round(game: Game, after: str, master: str | None = None, mode: Mode = Mode.TURNS) -> list[Event]:
    """The round after the one named. The last winner starts, or if they are now master, the student on their left."""
    last = game.round
    if after != last.id:
        raise IllegalMoveError("The next round has already begun; carry on with that one.")
    if last.mode is Mode.AID:
        ending = [] if last.over else [events.InterventionSettled(Choice.RESIGN)]
        return [*ending, events.RoundStarted(new_id(), Mode.AID)]
    if not last.over:
        raise IllegalMoveError("This round is not over; play on until someone wins, or resign.")
    if master not in game.seats or mode is Mode.AID:
        raise IllegalMoveError("Choose a master who is at the table, and either turns or free mode.")
    first = last.winner if last.winner in game.seats and last.winner != master else None
    return [events.RoundStarted(new_id(), mode, master, first)]


def move_master(game: Game, by_host: bool) -> events.MasterMoved:
    """Ends the master's tenure and begins another. If the host does it, the new holder must enter the rule anew."""
    return events.MasterMoved(game.round.id, new_id(), by_host)
