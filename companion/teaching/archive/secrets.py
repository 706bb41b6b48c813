"""A table's log without what its exporter may not know.

A round that is still secret is not filtered but written anew, from what each event says that anyone may see of it,
and the koans as everyone saw them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from companion.game import events
from companion.game.credits import owners_in
from companion.game.events import Event
from companion.game.fold import apply, apply_undone
from companion.game.history import History, Step
from companion.game.sighting import Sighting
from companion.game.state import Game, Round
from companion.game.words import Choice, Origin
from companion.store.records import Entry


def master_knows_all(history: History) -> bool:
    """Whether the master may read the round's whole log. After a hand-over it has the rule that was taken away."""
    round = history.game.round
    return not any(
        isinstance(event, events.MasterMoved) and event.by_host and event.round == round.id
        for event in history.standing
    )


def secret_rounds(game: Game, known: Collection[str]) -> list[Round]:
    return [each for each in game.rounds if not each.revealed and each.id not in known]


def shareable(entries: Sequence[Entry], history: History, known: Collection[str]) -> list[Entry]:
    """The log for someone who may know the secrets of the `known` rounds, and no votes that were never shown."""
    game = history.game
    shown = _shown_votes(history)
    secret = {each.id: each for each in secret_rounds(game, known)}
    standing = {each.id for each in (*game.earlier, game.round)} | {""}
    owners = owners_in(history.standing)
    kept = list[Entry]()
    numbers = dict[int, int]()
    for entry, placed in zip(entries, _by_round(history), strict=True):
        step = entry.step
        hidden = any(during in secret or during not in standing for during, _ in placed)
        made: list[Event] = []
        for during, event in () if hidden and step.number in history.undone else placed:
            if isinstance(event, events.Undone):
                made += [replace(event, step=numbers[event.step])] if event.step in numbers else []
            elif isinstance(event, events.QuizAnswered):
                made += [event] if event.round in standing and event.round not in secret else []
            elif isinstance(event, events.Voted):
                made += [event] if (step.number, event.player) in shown else []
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
    game = Game()
    last = dict[tuple[str, str], int]()
    shown = set()
    for step in history.steps:
        for event in step.events:
            if isinstance(event, events.Voted):
                last[event.call, event.player] = step.number
            elif isinstance(event, events.KoanMarked) and event.quiz and (call := game.round.call):
                shown |= {(last[call.id, player], player) for player in call.votes}
            game = (apply_undone if step.number in history.undone else apply)(event, game)
    return shown


def _seen(event: Event, round: Round, owners: Mapping[str, str]) -> list[Event]:
    """What anyone may see of an event, in a round as that now stands. The cases keep the shortened log playable."""
    if event.visibility(round) is events.SECRET:
        return []
    event = event.redacted(round)
    match event:
        case events.RulingAsked(koan):
            return [events.KoansBrought(owners[koan], (_look(round, koan),)), event] if koan in owners else []
        case events.KoanMarked(koan):
            return [events.DraftsChanged((_look(round, koan),)), event] if koan in round.koans else []
        case events.GuessMade(guess) | events.GuessAnswered(guess) if not round.is_listed(guess):
            return []
        case events.RuleSet() if not round.over and _can_go_on(round):
            return []
        case events.CallAimed():
            return []
    return [event]


def _look(round: Round, koan: str) -> Sighting:
    """A koan as everyone saw it. Of one that was taken back from the queue, only the number that it used up is left."""
    seen = round.find(koan) or Sighting(koan, Origin.UNSEEN)
    return Sighting(seen.id, seen.origin, seen.public_facts, seen.trusted, seen.photo)


def _can_go_on(round: Round) -> bool:
    """Whether there is a master who can type the rule again."""
    return not round.master.is_app and not round.planned


def _closing(round: Round) -> tuple[Event, ...]:
    if not round.over and not _can_go_on(round):
        return (events.InterventionSettled(Choice.RESIGN),)
    return (events.CallCancelled(),) if round.call else ()
