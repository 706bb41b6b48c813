"""A game is its steps. Undo is one more step, which makes the fold pass over an earlier one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from companion.game import events as kinds
from companion.game import referee
from companion.game.credits import Credits, credits_in
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.fold import apply, apply_all, apply_undone
from companion.game.journal import is_told
from companion.game.state import Game
from companion.game.state.guesses import Guess
from companion.game.words import Actor, Outcome

#: Undo takes back all the master's steps but these, which go with a change of device or of the table's pieces.
_MASTERS_FINAL = (kinds.TableSet, kinds.SeatFreed, kinds.SeatMoved, kinds.MasterMoved)
#: Of anyone else's steps, it takes back only those that move the play on.
_UNDOABLE: dict[Actor, tuple[type[Event], ...]] = {
    "student": (kinds.Called, kinds.GuessMade, kinds.GuessAnswered, kinds.TurnGiven, kinds.RoundStarted),
    "camera": (kinds.KoanMarked, kinds.MarkCorrected, kinds.KoanBrokenDown, kinds.KoanPutBack),
}


@dataclass(frozen=True)
class Step:
    """The events of one move, which stand or fall together. Steps are numbered from 1.

    Undo passes over a step that is not `undoable`: a player's own comings, votes and hands, and the host's doings.
    """

    number: int
    events: tuple[Event, ...]
    undoable: bool = True


@dataclass(frozen=True)
class History:
    """Every step so far, the numbers of those undone, and the game that they make."""

    steps: tuple[Step, ...] = ()
    undone: frozenset[int] = frozenset()
    game: Game = field(default_factory=Game)

    @classmethod
    def of(cls, steps: Sequence[Step]) -> Self:
        undone = frozenset(event.step for step in steps for event in step.events if isinstance(event, kinds.Undone))
        game = Game()
        for step in steps:
            for event in step.events:
                game = (apply_undone if step.number in undone else apply)(event, game)
        return cls(tuple(steps), undone, game)

    def then(self, events: Iterable[Event], undoable: bool = True) -> Self:
        """This history with one more step. If that corrects a koan, it also reopens the guesses that this affects."""
        step = Step(len(self.steps) + 1, tuple(events), undoable)
        if any(isinstance(event, kinds.Undone) for event in step.events):
            return self.of([*self.steps, Step(step.number, step.events, undoable=False)])
        game = apply_all(step.events, self.game)
        following = _reopened_by(step.events, self.game, game)
        step = replace(step, events=(*step.events, *following))
        return type(self)((*self.steps, step), self.undone, apply_all(following, game))

    @property
    def standing(self) -> list[Event]:
        """The events that have not been undone, oldest first."""
        return [event for step in self.steps if step.number not in self.undone for event in step.events]

    @cached_property
    def credits(self) -> Credits:
        """Who made each act, if the table is a lesson's."""
        return credits_in(self.standing) if self.game.lesson else {}

    @property
    def last_undoable(self) -> Step | None:
        """The step that Undo would take back. It stops where going further would give one master another's rule.

        That is where the host handed over the role, and where a round began that the app or a lesson has a part in.
        """
        for step in reversed(self.steps):
            if any(_is_barrier(event, step) for event in step.events):
                break
            if step.undoable and step.number not in self.undone:
                return step
        return None

    def undo(self, number: int) -> list[Event]:
        """Takes back the last step. It is named, so that a double tap cannot take back two."""
        self.game.require_running()
        step = self.last_undoable
        if not step:
            raise IllegalMoveError("There is nothing to undo; carry on from here.")
        if step.number != number:
            raise IllegalMoveError("That is no longer the last step; look at what Undo offers now.")
        correction = any(isinstance(event, kinds.MarkCorrected) for event in step.events)
        seen = any(is_told(event, self.game) for event in step.events)
        return [kinds.Undone(number, seen, correction)]


def is_undoable(events: Sequence[Event], actor: Actor, game: Game) -> bool:
    """Whether Undo may take back a step that is about to be made. Nothing is undone where the app is master."""
    if game.round.master.is_app or any(isinstance(event, kinds.RoundStarted) and event.by_app for event in events):
        return False
    if actor == "master":
        return not any(isinstance(event, _MASTERS_FINAL) for event in events)
    return any(isinstance(event, _UNDOABLE.get(actor, ())) for event in events)


def _is_barrier(event: Event, step: Step) -> bool:
    if isinstance(event, kinds.MasterMoved):
        return event.by_host
    return isinstance(event, kinds.RoundPlanned) or (
        isinstance(event, kinds.RoundStarted) and (event.by_app or not step.undoable)
    )


def _reopened_by(made: Sequence[Event], before: Game, after: Game) -> list[Event]:
    """Takes back the answers that a koan corrected by a step no longer supports. It never consults the rule."""
    changed = {each.koan for each in made if isinstance(each, kinds.MarkCorrected | kinds.KoanRevised)}
    return [
        kinds.GuessAnswered(guess.id, _reopened_outcome(guess, after), guess.koan, reopened=True)
        for guess in (after.round.guesses.values() if changed else ())
        if guess.koan in changed and _has_lost_its_disproof(guess, before, after)
    ]


def _has_lost_its_disproof(guess: Guess, before: Game, after: Game) -> bool:
    """Whether its koan no longer disproves a guess. If the engine cannot judge, only a new stone means that."""
    old, new = (game.round.koans.get(guess.koan or "") for game in (before, after))
    if not old or not new:
        return False
    rulings = (referee.counters(after, guess, koan.sighting, koan.stone) for koan in (old, new))
    disproved, disproves = (found.verdict if found and found.certain else None for found in rulings)
    if new.stone is not old.stone:
        return disproves is not True
    return disproves is False and disproved is not False


def _reopened_outcome(guess: Guess, game: Game) -> Outcome:
    """Where a reopened guess stands: open, unless a new answer could no longer be given or be of any use."""
    round = game.round
    is_seeking = guess.player is None or (guess.player in game.students and guess.player not in round.solvers)
    is_sealed = round.guesses_private and guess.id in round.secrecy.sealed
    return Outcome.OPEN if is_seeking and not round.over and not is_sealed else Outcome.UNDECIDED
