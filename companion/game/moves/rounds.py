"""Starting, steering and ending a round."""

from dataclasses import replace

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.state import Game
from companion.game.words import Choice, Mode, Settings, Statement, new_id
from companion.rules import Level
from koan.errors import InputError
from koan.words import Colour


def open_table(settings: Settings, mode: Mode, master: str | None, level: Level | None = None) -> list[Event]:
    """The first step of a game. Aid-only mode has no players, so no `master`.

    With a `level` the app is master, and whoever opens the table is its first student.
    """
    seated = [events.PlayerJoined(master)] if master else []
    started = _by_app(settings, mode, level) if level else events.RoundStarted(new_id(), mode, master)
    return [events.TableSet(settings), *seated, started]


def _by_app(settings: Settings, mode: Mode, level: Level, first: str | None = None) -> events.RoundStarted:
    if mode is Mode.AID:
        raise InputError("The app as master needs students; choose turns, free mode or asynchronous play.")
    if not settings.judged:
        raise InputError("The app can be master only of pyramids or graphs; choose one of those, or a person.")
    return events.RoundStarted(new_id(), mode, None, first, by_app=True, level=level.value)


def set_table(game: Game, settings: Settings) -> list[Event]:
    before = game.settings
    if settings.graphs != before.graphs or (settings.graphs and settings.pyramids):
        raise IllegalMoveError("A table keeps to graphs or to pyramids; open a new table to change that.")
    if (settings.pyramids, settings.stash) != (before.pyramids, before.stash) and (why := why_pieces_are_fixed(game)):
        raise IllegalMoveError(why)
    return [events.TableSet(settings)]


def why_pieces_are_fixed(game: Game) -> str | None:
    if game.lesson:
        return "The lesson’s rules were planned for these pieces; plan another lesson to change them."
    if game.round.master.is_app and not game.round.over:
        return "The app’s rule was chosen for these pieces; change them when the round is over."
    return None


def add_colour(game: Game, colour: Colour) -> list[Event]:
    """Brings a colour into play, as when a piece of it turns up on the table."""
    colours = tuple(each for each in Colour if each is colour or each in game.settings.colours)
    return set_table(game, replace(game.settings, colours=colours))


def set_rule(game: Game, rule: Statement) -> list[Event]:
    if game.round.over:
        raise IllegalMoveError("This round is over; start the next one to set a new rule.")
    if game.round.planned and game.round.rule:
        raise IllegalMoveError("This round’s rule is the lesson’s; ask the teacher for another.")
    return [events.RuleSet(rule, restated=bool(game.round.koans))]


def set_mode(game: Game, mode: Mode, hands_required: bool = False) -> list[Event]:
    if Mode.AID in (mode, game.round.mode):
        raise IllegalMoveError("An aid-only table has no players; open a new table to change that.")
    if Mode.ASYNC in (mode, game.round.mode):
        raise IllegalMoveError("Guesses are private or public for a whole round; change that with the next one.")
    if hands_required and mode is not Mode.FREE:
        raise InputError("Raised hands are for free mode; switch to that first.")
    if game.round.over or game.round.call or game.round.open_guesses or game.round.unmarked.queue:
        raise IllegalMoveError("Change the mode during a round, once any call or guess has been answered.")
    return [events.ModeSet(mode, hands_required)]


def set_paused(game: Game, paused: bool) -> list[Event]:
    """Pauses or resumes play, with no events if it is so already."""
    return [] if game.paused == paused else [events.PlayPaused() if paused else events.PlayResumed()]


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


def next_round(
    game: Game, after: str, master: str | None = None, mode: Mode = Mode.TURNS, level: Level | None = None
) -> list[Event]:
    """The round after the one named. The last winner starts, or if they are now master, the student on their left.

    With a `level`, the app is its master.
    """
    last = game.round
    if game.lesson:
        raise IllegalMoveError("This table’s rounds are the lesson’s; choose “Next rule”, or wait for the teacher.")
    if after != last.id:
        raise IllegalMoveError("The next round has already begun; carry on with that one.")
    if last.mode is Mode.AID:
        ending = [] if last.over else [events.InterventionSettled(Choice.RESIGN)]
        return [*ending, events.RoundStarted(new_id(), Mode.AID)]
    if not last.over:
        raise IllegalMoveError("This round is not over; play on until someone wins, or resign.")
    if level:
        return [_by_app(game.settings, mode, level, last.winner if last.winner in game.seats else None)]
    if master not in game.seats or mode is Mode.AID:
        raise IllegalMoveError("Choose a master who is at the table, and turns, free mode or asynchronous play.")
    first = last.winner if last.winner in game.seats and last.winner != master else None
    return [events.RoundStarted(new_id(), mode, master, first)]


def move_master(game: Game, by_host: bool) -> events.MasterMoved:
    """Ends the master's tenure and begins another. If the host does it, the new holder must enter the rule anew."""
    if game.round.master.is_app:
        raise IllegalMoveError("The app is this round’s master, and keeps its rule; give up the round instead.")
    if by_host:
        game.require_no_lesson("ask the teacher to free the master’s seat")
    return events.MasterMoved(game.round.id, new_id(), by_host)
