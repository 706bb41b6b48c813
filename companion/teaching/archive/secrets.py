"""A table's log without what its exporter may not know.

A round that is still secret is not filtered but written anew, from the kinds of event named here and the koans as
everyone saw them. So a kind of event that is added to the game stays out until it is listed.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from companion.game import events
from companion.game.events import Event
from companion.game.fold import apply, apply_undone
from companion.game.history import History, Step
from companion.game.sighting import Sighting
from companion.game.state import Game, Round
from companion.game.words import Choice, Origin, Statement
from companion.store.records import Entry

WITHHELD = Statement("(left out of the archive)")
#: Everyone at the table saw these, just as they are. Votes that were never shown have been taken out before.
OPEN = (
    events.TableSet,
    events.PhotosErased,
    events.LessonJoined,
    events.PlayPaused,
    events.PlayResumed,
    events.RoundPlanned,
    events.RuleReleased,
    events.PlayerJoined,
    events.PlayerLeft,
    events.SeatFreed,
    events.SeatMoved,
    events.SeatsAway,
    events.SeatsOrdered,
    events.StonesSet,
    events.TurnGiven,
    events.HandRaised,
    events.HandLowered,
    events.FloorGiven,
    events.RoundStarted,
    events.MasterMoved,
    events.ModeSet,
    events.InterventionOffered,
    events.InterventionSettled,
    events.GaveUp,
    events.CallCancelled,
    events.Voted,
    events.VotesClosed,
    events.VotesEntered,
    events.KoanTakenBack,
    events.KoanBrokenDown,
    events.KoanPutBack,
)


def master_knows_all(history: History) -> bool:
    """Not after the host has handed the role over, since the log still has the rule that was taken away then."""
    now = history.game.round
    return not any(
        isinstance(event, events.MasterMoved) and event.by_host and event.round == now.id for event in history.standing
    )


def secret_rounds(game: Game, known: Collection[str]) -> list[Round]:
    return [each for each in (*game.earlier, game.round) if each.number and not each.revealed and each.id not in known]


def shareable(entries: Sequence[Entry], history: History, known: Collection[str]) -> list[Entry]:
    """The log for someone who may know the secrets of the `known` rounds, and no votes that were never shown."""
    game, shown = history.game, _shown_votes(history)
    secret = {each.id: each for each in secret_rounds(game, known)}
    standing = {each.id for each in (*game.earlier, game.round)} | {""}
    owners = _owners(history)
    kept, numbers = list[Entry](), dict[int, int]()
    for entry, placed in zip(entries, _by_round(history), strict=True):
        step = entry.step
        hidden = any(during in secret or during not in standing for during, _ in placed)
        made: list[Event] = []
        for during, event in () if hidden and step.number in history.undone else placed:
            if isinstance(event, events.Undone):
                made += [replace(event, step=numbers[event.step])] if event.step in numbers else []
            elif isinstance(event, events.QuizAnswered):
                made += [event] if event.round in standing and event.round not in secret else []
            elif isinstance(event, events.Voted) and (step.number, event.player) not in shown:
                continue
            elif during in secret or during not in standing:
                made += _seen(event, secret.get(during, Round()), owners)
            else:
                made.append(event)
        if made:
            numbers[step.number] = len(kept) + 1
            kept.append(replace(entry, step=Step(len(kept) + 1, tuple(made), step.undoable and not hidden)))
    if game.round.id in secret and (closing := _closing(game.round)):
        kept.append(Entry(Step(len(kept) + 1, closing, undoable=False), kept[-1].made_at, "host"))
    return kept


def _by_round(history: History) -> Iterator[list[tuple[str, Event]]]:
    """Each step's events, with the round that each happened in, even if the start of that round was undone later."""
    begun = [(0, "")]
    for step in history.steps:
        placed = []
        for event in step.events:
            if isinstance(event, events.RoundStarted):
                begun.append((step.number, event.round))
            elif isinstance(event, events.Undone):
                begun = [each for each in begun if each[0] != event.step]
            placed.append((begun[-1][1], event))
        yield placed


def _shown_votes(history: History) -> set[tuple[int, str]]:
    """The step and voter of each vote that stood when its Mondo was revealed: not one that was changed or cleared."""
    game, last, shown = Game(), dict[tuple[str, str], int](), set()
    for step in history.steps:
        for event in step.events:
            if isinstance(event, events.Voted):
                last[event.call, event.player] = step.number
            elif isinstance(event, events.KoanMarked) and event.quiz and (call := game.round.call):
                shown |= {(last[call.id, player], player) for player in call.votes}
            game = (apply_undone if step.number in history.undone else apply)(event, game)
    return shown


def _owners(history: History) -> dict[str, str]:
    """Who brought each koan that came from a student's device."""
    brought = (event for event in history.standing if isinstance(event, events.KoansBrought))
    return {koan.id: event.player for event in brought for koan in event.koans}


def _seen(event: Event, played: Round, owners: Mapping[str, str]) -> list[Event]:
    """What everyone saw of an event in a round, which has come to be as it is `played`."""
    match event:
        case events.RuleSet():
            return [replace(event, rule=WITHHELD)] if played.over or not _can_go_on(played) else []
        case events.RulingAsked(koan) if koan in owners:
            return [events.KoansBrought(owners[koan], (_look(played, koan),)), event]
        case events.Called():
            return [replace(event, koan=None)]
        case events.KoanMarked(koan) if koan in played.koans:
            return [events.DraftsChanged((_look(played, koan),)), replace(event, ruled=None, override=False)]
        case events.MarkCorrected():
            return [replace(event, ruled=None, override=False)]
        case events.GuessMade(guess) if _is_told(played, guess):
            said = WITHHELD if played.withheld or played.guesses_private else event.statement
            return [replace(event, statement=said, override=False)]
        case events.GuessAnswered(guess) if _is_told(played, guess):
            return [replace(event, koan=None if played.guesses_private else event.koan, override=False)]
    return [event] if isinstance(event, OPEN) else []


def _look(played: Round, koan: str) -> Sighting:
    """Of one that was taken back from the queue, only the number that it used up is left."""
    seen = played.find(koan) or Sighting(koan, Origin.UNSEEN)
    return Sighting(seen.id, seen.origin, seen.facts if seen.trusted else None, seen.trusted, seen.photo)


def _is_told(played: Round, guess: str) -> bool:
    found = played.guesses.get(guess)
    return bool(found and (not played.guesses_private or found.weather))


def _can_go_on(played: Round) -> bool:
    """Whether there is a master who can type the rule again."""
    return not played.by_app and not played.planned


def _closing(played: Round) -> tuple[Event, ...]:
    if not played.over and not _can_go_on(played):
        return (events.InterventionSettled(Choice.RESIGN),)
    return (events.CallCancelled(),) if played.call else ()
