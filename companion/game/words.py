"""The game's small values. Their stored forms are part of the log's format: add members, never rename them."""

import secrets
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeAlias

from koan.graphs import GRAPHS
from koan.stash import Stash
from koan.variants import AnySet
from koan.words import CLASSIC_COLOURS, Colour, Stone

#: Who makes a step.
Actor: TypeAlias = Literal["master", "student", "camera", "app", "teacher", "host"]


def new_id() -> str:
    """An id for a player, koan, call, guess or round. Unlike a count, it says nothing of the master's other steps."""
    return secrets.token_hex(8)


def stone_for(verdict: bool) -> Stone:
    return Stone.WHITE if verdict else Stone.BLACK


def opposite(stone: Stone) -> Stone:
    return stone_for(stone is Stone.BLACK)


class Mode(StrEnum):
    TURNS = "turns"
    FREE = "free"
    #: No names and no turns: only verdicts and the log.
    AID = "aid"
    #: Play over days: rulings queue up, guesses are private, and a win does not end the round.
    ASYNC = "async"


class CallKind(StrEnum):
    MASTER = "master"
    MONDO = "mondo"


class Purpose(StrEnum):
    """Why a koan was built."""

    OPENING = "opening"
    TURN = "turn"
    COUNTEREXAMPLE = "counterexample"
    #: One that the master adds, such as every koan in aid-only mode.
    EXTRA = "extra"


class Origin(StrEnum):
    PICTURE = "picture"
    EDITOR = "editor"
    #: Suggested by the rule engine, and still to be built.
    PLAN = "plan"
    #: Marked with neither photo nor facts.
    UNSEEN = "unseen"


class Outcome(StrEnum):
    """Where a guess stands."""

    OPEN = "open"
    WITHDRAWN = "withdrawn"
    REFUNDED = "refunded"
    #: The stone is spent, and the master has yet to mark a counterexample.
    OWED = "owed"
    COUNTERED = "countered"
    RIGHT = "right"
    #: The app as master found neither a proof nor a counterexample, or a correction came too late. It costs nothing.
    UNDECIDED = "undecided"

    @property
    def weather(self) -> "Weather | None":
        return {
            Outcome.REFUNDED: Weather.CLOUDY,
            Outcome.OWED: Weather.BRIGHT,
            Outcome.COUNTERED: Weather.BRIGHT,
            Outcome.RIGHT: Weather.SUNNY,
        }.get(self)


class Weather(StrEnum):
    """All that the others learn of a private guess."""

    CLOUDY = "cloudy"
    BRIGHT = "bright"
    SUNNY = "sunny"

    @property
    def sign(self) -> str:
        return {Weather.CLOUDY: "☁️", Weather.BRIGHT: "⛅", Weather.SUNNY: "☀️"}[self]

    @property
    def meaning(self) -> str:
        return {Weather.CLOUDY: "wrong", Weather.BRIGHT: "wrong, and needed a new koan", Weather.SUNNY: "right"}[self]


class Choice(StrEnum):
    """What the students choose at an intervention."""

    CONTINUE = "continue"
    FREE = "free"
    RESIGN = "resign"


class WordStyle(StrEnum):
    """Whether a table uses the game's own words, or everyday ones."""

    ZEN = "zen"
    PLAIN = "plain"

    def call(self, kind: str) -> str:
        names = ("Master", "Mondo") if self is WordStyle.ZEN else ("Tell me", "Quiz time")
        return names[kind == CallKind.MONDO]

    @property
    def quiz(self) -> str:
        return "Mondo" if self is WordStyle.ZEN else "quiz"

    @property
    def wins(self) -> str:
        return "is enlightened" if self is WordStyle.ZEN else "has found the rule"

    @property
    def white(self) -> str:
        return "Has the Buddha-nature" if self is WordStyle.ZEN else "Follows the rule"

    @property
    def black(self) -> str:
        return "Lacks the Buddha-nature" if self is WordStyle.ZEN else "Does not follow the rule"


@dataclass(frozen=True)
class Terms:
    """What one kind of koan and its marks are called. A graph gets a sign, where pyramids get a stone."""

    koan: str
    white: str
    black: str
    white_sign: str = ""
    black_sign: str = ""
    graphs: bool = False

    def numbered(self, number: int | None) -> str:
        return f"{self.koan.capitalize()} {number}"

    def stone(self, stone: str) -> str:
        return self.white if stone == Stone.WHITE else self.black

    def sign(self, stone: str) -> str:
        return self.white_sign if stone == Stone.WHITE else self.black_sign


PYRAMID_TERMS = Terms("koan", "white", "black")
GRAPH_TERMS = Terms("graph", "true", "false", "🎯", "❌", graphs=True)


def terms_for(graphs: bool) -> Terms:
    return GRAPH_TERMS if graphs else PYRAMID_TERMS


@dataclass(frozen=True)
class Settings:
    """What a table plays with: `copies` of each size in each colour, or other components if not `pyramids`.

    Those are drawn `graphs`, or else things that only the master can judge. With `hands`, the votes in a Mondo are
    counted by a show of hands.
    """

    vocabulary: WordStyle = WordStyle.ZEN
    pyramids: bool = True
    colours: tuple[Colour, ...] = CLASSIC_COLOURS
    copies: int = 5
    graphs: bool = False
    hands: bool = False

    @property
    def judged(self) -> bool:
        """Whether the rule engine knows these components."""
        return self.pyramids or self.graphs

    @property
    def components(self) -> AnySet:
        """What rules are parsed for."""
        return GRAPHS if self.graphs else self.stash

    @property
    def terms(self) -> Terms:
        return terms_for(self.graphs)

    @property
    def stash(self) -> Stash:
        return Stash(self.colours, self.copies)


@dataclass(frozen=True)
class Statement:
    """A rule or a guess as it was worded, and its read-back. With no read-back, only the master can judge it."""

    text: str
    reading: str | None = None


@dataclass(frozen=True)
class QuizAnswer:
    """One question of a quiz on a finished round. `koan` is its notation, or “#” and its number in that round."""

    koan: str
    stone: Stone
    given: Stone
