"""The events by which a lesson steers its tables' games."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.history import History, Step
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.words import Choice, Origin, Purpose, Statement, new_id
from companion.teaching.lessons.model import Format, Lesson, PlannedRule
from companion.teaching.lessons.swaps import TableRule
from koan.words import Stone

ERASED_WORDS = "(erased)"


def opening(lesson: Lesson, paused: bool) -> list[Event]:
    """A table's first step. It has no round until the teacher starts one."""
    made = [events.TableSet(lesson.settings), events.LessonJoined(lesson.code), events.ModeSet(lesson.mode)]
    return [*made, events.PlayPaused()] if paused else made


def reached(lesson: Lesson, game: Game) -> int:
    """The position in the plan of the last rule that a table has begun, or 0."""
    return max((lesson.position(each.planned) for each in game.rounds), default=0)


def next_rule(lesson: Lesson, game: Game) -> PlannedRule:
    """The rule that a table may go on to by itself. Raises `IllegalMoveError` if it must wait."""
    if not game.round.over:
        raise IllegalMoveError("This round is not over; play on until someone finds the rule.")
    if reached(lesson, game) >= len(lesson.rules):
        raise IllegalMoveError("That was the lesson’s last rule; tell the teacher that you have finished.")
    if not lesson.self_paced:
        raise IllegalMoveError("The teacher starts each rule in this lesson; wait for the other tables.")
    return lesson.rules[reached(lesson, game)]


def require_unplayed(planned: PlannedRule, games: Sequence[Game]) -> None:
    if any(each.planned == planned.id for game in games for each in game.rounds):
        raise IllegalMoveError("A table has begun that rule, so it stays in the lesson; start a later one instead.")


def require_movable(lesson: Lesson, pupil: str, games: Sequence[Game]) -> None:
    masters = {game.round.master.player for game in games if not game.round.over}
    if any(seat.id in masters and pupil in seat.pupils for seat in lesson.seats):
        raise IllegalMoveError("That pupil is master, and knows the rule; move them once the round is over.")


def next_master(game: Game, present: Collection[str]) -> str | None:
    """Of the players who are `present` on a device, the first who has been master least often."""
    served = [each.master.player for each in game.rounds]
    return min((player for player in game.seats if player in present), key=served.count, default=None)


def start(
    lesson: Lesson, game: Game, planned: PlannedRule, table_rule: TableRule, present: Collection[str]
) -> list[Event]:
    """Ends any round in play, and begins one with a planned rule. Those `present` have a device."""
    game.require_running()
    by_app = lesson.format is not Format.PUPILS
    last = game.round
    master = None if by_app else next_master(game, present)
    if not by_app and not master:
        raise IllegalMoveError("A pupil is to be master, and needs a device; have one of that table join first.")
    first = last.winner if last.winner in game.seats and last.winner != master else None
    started = events.RoundStarted(new_id(), lesson.mode, master, first, by_app=by_app)
    made = [*end(game), started, events.RuleSet(table_rule.rule), events.RoundPlanned(started.round, planned.id)]
    if by_app and (absent := tuple(player for player in game.seats if player not in present)):
        made.append(events.SeatsAway(absent))
    if planned.released:
        made.append(events.RuleReleased(started.round))
    if openers := tuple(Sighting.stated(koan, Origin.PLAN) for koan in table_rule.openers):
        made.append(events.DraftsChanged(openers))
    if openers and by_app:
        stones = zip(openers, (Stone.WHITE, Stone.BLACK), strict=True)
        made += [events.KoanMarked(koan.id, stone, Purpose.OPENING, ruled=stone) for koan, stone in stones]
    return made


def end(game: Game) -> list[Event]:
    return [events.InterventionSettled(Choice.RESIGN)] if game.round.number and not game.round.over else []


def releases(lesson: Lesson, game: Game) -> list[Event]:
    """Releases the rule of each round that still withholds one that the lesson has released."""
    released = {each.id for each in lesson.rules if each.released}
    return [events.RuleReleased(each.id) for each in game.rounds if each.secrecy.withheld and each.planned in released]


def photos_by(history: History, players: Collection[str]) -> set[str]:
    """Those that the players took with their own devices, as students or as masters."""
    photos = set[str | None]()
    master = None
    for step in history.steps:
        for event in step.events:
            match event:
                case events.RoundStarted():
                    master = event.master
                case events.KoansBrought(player, koans) if player in players:
                    photos |= {koan.photo for koan in koans}
                # What the table's own camera reads cannot be undone.
                case events.DraftsChanged(added, _, overview) if master in players and step.undoable:
                    photos |= {overview.id if overview else None, *(koan.photo for koan in added)}
    return set(filter(None, photos))


def anonymous(history: History, players: Collection[str]) -> Iterator[Step]:
    """The steps that have those players' photos or words, without the photos and with only the words' read-back."""
    photos = photos_by(history, players)

    def unpictured(koans: Sequence[Sighting]) -> tuple[Sighting, ...]:
        return tuple(replace(koan, photo=None) if koan.photo in photos else koan for koan in koans)

    def erased(event: Event) -> Event:
        match event:
            case events.GuessMade(_, player, said) if player in players:
                return replace(event, statement=Statement(said.reading or ERASED_WORDS, said.reading))
            case events.KoansBrought():
                return replace(event, koans=unpictured(event.koans))
            case events.DraftsChanged(added, _, overview):
                kept = None if overview and overview.id in photos else overview
                return replace(event, added=unpictured(added), overview=kept)
        return event

    for step in history.steps:
        if (made := tuple(map(erased, step.events))) != step.events:
            yield replace(step, events=made)
