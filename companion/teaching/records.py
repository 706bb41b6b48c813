"""Each round of a game as it went, koan by koan, with only as much in it as everyone at the table may see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.history import History
from companion.game.referee import rule_of
from companion.game.sighting import Facts
from companion.game.state import Game, Round
from companion.game.state.guesses import Guess
from companion.game.state.koans import MarkedKoan
from companion.game.words import Mode, Outcome, Purpose, Settings, Statement, Weather
from companion.rules import Rule
from koan.variants import AnyKoan, AnySet
from koan.words import Stone


@dataclass(frozen=True)
class Person:
    id: str
    name: str


@dataclass(frozen=True)
class Vote:
    voter: Person
    stone: Stone


@dataclass(frozen=True)
class LoggedKoan:
    """A marked koan. Facts not `confirmed` are the likeliest reading. `white` and `black` count all Mondo votes.

    `stone_in_photo` says that a marking stone lay beside the koan when its photo was taken. It is `judged` if it has
    facts of the kind that the round's rules speak of.
    """

    id: str
    number: int
    stone: Stone
    purpose: Purpose
    builder: Person | None
    photo: str | None
    facts: Facts | None = field(hash=False)
    confirmed: bool
    judged: bool
    corrected: bool
    stone_in_photo: bool
    votes: tuple[Vote, ...]
    white: int
    black: int

    @property
    def voters(self) -> int:
        return self.white + self.black

    @property
    def right(self) -> int:
        return self.white if self.stone is Stone.WHITE else self.black

    @cached_property
    def readings(self) -> tuple[AnyKoan, ...]:
        """All that the koan may plausibly be, likeliest first. There are none if it was unseen or badly seen."""
        if not self.facts or not self.judged:
            return ()
        if not (reading := self.facts.reading):
            return (self.facts.koan,)
        return () if reading.flaws and not self.confirmed else tuple(each.koan for each in reading.plausible)


@dataclass(frozen=True)
class LoggedGuess:
    """A guess, made `after` that many koans were marked. `koan` is the number of the one that disproved it.

    A private guess has its `weather`, and no statement, outcome or koan.
    """

    player: Person | None
    after: int
    statement: Statement | None
    outcome: Outcome | None
    koan: int | None
    weather: Weather | None


@dataclass(frozen=True)
class RoundRecord:
    """One round. Koans are in the order of their stones, and `winners` in that in which they found the rule."""

    id: str
    number: int
    mode: Mode
    settings: Settings
    over: bool
    revealed: bool
    by_app: bool
    master: Person | None
    winners: tuple[Person, ...]
    rule: Statement | None
    koans: tuple[LoggedKoan, ...]
    guesses: tuple[LoggedGuess, ...]

    @property
    def stash(self) -> AnySet:
        return self.settings.components

    def require_revealed(self, what: str) -> None:
        if not self.revealed:
            until = "the teacher releases the rule" if self.over else "the round is over"
            raise IllegalMoveError(f"A {what} would give the rule away; come back when {until}.")

    def rule_of(self, statement: Statement | None) -> Rule | None:
        """A rule or guess as the engine knows it, or None if only a person can judge it."""
        return rule_of(statement, Game(self.settings))

    @cached_property
    def known_rule(self) -> Rule | None:
        return self.rule_of(self.rule)


@dataclass
class _RoundContext:
    """What the state of a round does not keep: its set of pieces, and how many stones came before each guess."""

    settings: Settings
    marked: int = 0
    after: dict[str, int] = field(default_factory=dict)


def records_of(history: History, names: Mapping[str, str]) -> list[RoundRecord]:
    """Every round, oldest first, as anyone may see it.

    Until a round is revealed its record has no rule and no unconfirmed facts. Nor has it the words of a guess if
    guesses are private, or if a teacher is withholding the rule.
    """
    contexts = _contexts(history)
    return [_record(each, contexts[each.id], names, secrets=each.revealed) for each in history.game.rounds]


def masters_record(history: History, names: Mapping[str, str]) -> RoundRecord:
    """The round in play with its secrets, for its master alone. It lacks the guesses that a hand-over has sealed."""
    round = history.game.round
    return _record(round, _contexts(history)[round.id], names, secrets=True)


def _contexts(history: History) -> dict[str, _RoundContext]:
    """Each round's context, by id. Its pieces are those at its last stone: a later choice may be for the next round."""
    contexts: dict[str, _RoundContext] = {}
    context = _RoundContext(Settings())
    settings = Settings()
    for event in history.standing:
        match event:
            case events.TableSet():
                settings = event.settings
            case events.RoundStarted():
                context = contexts[event.round] = _RoundContext(settings)
            case events.RuleSet():
                context.settings = settings
            case events.KoanMarked():
                context.settings = settings
                context.marked = context.marked + 1
            case events.GuessMade():
                context.after[event.guess] = context.marked
    return contexts


def _record(round: Round, context: _RoundContext, names: Mapping[str, str], secrets: bool) -> RoundRecord:
    def person(player: str | None) -> Person | None:
        return Person(player, names.get(player, "A student")) if player else None

    def logged(koan: MarkedKoan) -> LoggedKoan:
        seen = koan.sighting
        facts = seen.facts if secrets else seen.public_facts
        cast = koan.mondo.votes if koan.mondo else {}
        return LoggedKoan(
            koan.id,
            koan.number,
            koan.stone,
            koan.purpose,
            person(koan.builder),
            seen.photo,
            facts,
            seen.trusted,
            bool(facts and context.settings.judged and context.settings.terms == facts.terms),
            koan.corrected,
            secrets and seen.marker is not None,
            tuple(Vote(voter, stone) for player, stone in cast.items() if (voter := person(player))),
            koan.mondo.count(Stone.WHITE) if koan.mondo else 0,
            koan.mondo.count(Stone.BLACK) if koan.mondo else 0,
        )

    def told(guess: Guess) -> LoggedGuess | None:
        player = person(guess.player)
        after = context.after.get(guess.id, context.marked)
        if round.guesses_private and (not secrets or guess.id in round.secrecy.sealed):
            return LoggedGuess(player, after, None, None, None, guess.weather) if guess.weather else None
        words = guess.statement if secrets or not round.secrecy.withheld else None
        disproof = round.koans.get(guess.koan or "")
        return LoggedGuess(player, after, words, guess.outcome, disproof.number if disproof else None, None)

    return RoundRecord(
        round.id,
        round.number,
        round.mode,
        context.settings,
        round.over,
        round.revealed,
        round.master.is_app,
        person(round.master.player),
        tuple(filter(None, map(person, round.solvers or (round.winner,)))),
        round.rule if secrets else None,
        tuple(map(logged, round.koans.values())),
        tuple(filter(None, map(told, round.guesses.values()))),
    )
