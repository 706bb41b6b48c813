"""All that can happen in a game.

These classes are the log's format, and old logs must always open: a class keeps its name and its fields' names and
meanings, and a new field has a default. Events hold ids, never names or photos, so that those can be erased.
"""

from dataclasses import dataclass

from companion.game.sighting import Facts, Overview, Sighting
from companion.game.words import CallKind, Choice, Mode, Outcome, Purpose, QuizAnswer, Settings, Statement
from koan.words import Stone


@dataclass(frozen=True)
class Event:
    """The base of every event."""


@dataclass(frozen=True)
class TableSet(Event):
    settings: Settings


@dataclass(frozen=True)
class PhotosErased(Event):
    pass


@dataclass(frozen=True)
class LessonJoined(Event):
    """The table is a lesson's, which starts its rounds."""

    lesson: str


@dataclass(frozen=True)
class PlayPaused(Event):
    pass


@dataclass(frozen=True)
class PlayResumed(Event):
    pass


@dataclass(frozen=True)
class RoundPlanned(Event):
    """The round plays a lesson's rule, which is withheld until it is released. `rule` is its id in the plan."""

    round: str
    rule: str


@dataclass(frozen=True)
class RuleReleased(Event):
    round: str


@dataclass(frozen=True)
class PlayerJoined(Event):
    """It is `by_name` if a device took a seat that was there before, with no proof that the seat is its own."""

    player: str
    by_name: bool = False


@dataclass(frozen=True)
class PlayerLeft(Event):
    player: str


@dataclass(frozen=True)
class SeatFreed(Event):
    """The player's phone was disconnected, so that another can take the seat. Unless `vote_kept`, an open vote goes."""

    player: str
    vote_kept: bool = False


@dataclass(frozen=True)
class SeatMoved(Event):
    """The player came back on another device, with their key. Or the master has `vouched` that the device is theirs."""

    player: str
    vouched: bool = False


@dataclass(frozen=True)
class SeatsAway(Event):
    """The seats that have no device, which the app as master cannot hear.

    The turns and votes of the `players` are left out. The `awaited` lost their devices together, and keep theirs.
    """

    players: tuple[str, ...]
    awaited: tuple[str, ...] = ()


@dataclass(frozen=True)
class SeatsOrdered(Event):
    seats: tuple[str, ...]


@dataclass(frozen=True)
class StonesSet(Event):
    player: str
    stones: int


@dataclass(frozen=True)
class TurnGiven(Event):
    player: str


@dataclass(frozen=True)
class HandRaised(Event):
    player: str


@dataclass(frozen=True)
class HandLowered(Event):
    player: str


@dataclass(frozen=True)
class FloorGiven(Event):
    player: str


@dataclass(frozen=True)
class RoundStarted(Event):
    """`master` is None in aid-only mode and if it is played `by_app`, which picks a rule if it is given a `level`.

    With no `first` student, play starts at the master's left.
    """

    round: str
    mode: Mode
    master: str | None = None
    first: str | None = None
    by_app: bool = False
    level: str | None = None


@dataclass(frozen=True)
class MasterMoved(Event):
    """The master's role went to another device: with the master's key, or from the host and then without the rule."""

    round: str
    tenure: str
    by_host: bool = False


@dataclass(frozen=True)
class RuleSet(Event):
    """It is `restated` if koans had been marked under another wording."""

    rule: Statement
    restated: bool = False


@dataclass(frozen=True)
class ModeSet(Event):
    mode: Mode
    hands_required: bool = False


@dataclass(frozen=True)
class InterventionOffered(Event):
    pass


@dataclass(frozen=True)
class InterventionSettled(Event):
    choice: Choice


@dataclass(frozen=True)
class GaveUp(Event):
    """A student asked the app to end the round, or took that back."""

    player: str
    taken_back: bool = False


@dataclass(frozen=True)
class KoansBrought(Event):
    """A student built or photographed koans on their own device. They replace those that the student has not called."""

    player: str
    koans: tuple[Sighting, ...] = ()


@dataclass(frozen=True)
class RulingAsked(Event):
    """A koan that a student brought joins the queue for a ruling, and has its number from now on."""

    koan: str
    number: int


@dataclass(frozen=True)
class KoanTakenBack(Event):
    """A koan left the queue with no ruling."""

    koan: str


@dataclass(frozen=True)
class DraftsChanged(Event):
    """Unmarked koans came or went. `overview` is the picture that they came from, if it is a new one.

    Those added that are `left_over` were on the table before the last stone was given.
    """

    added: tuple[Sighting, ...] = ()
    removed: tuple[str, ...] = ()
    overview: Overview | None = None
    left_over: tuple[str, ...] = ()


@dataclass(frozen=True)
class KoanRevised(Event):
    """The master answered a question about a koan, or stated all of it (`confirmed`)."""

    koan: str
    facts: Facts
    confirmed: bool


@dataclass(frozen=True)
class Called(Event):
    call: str
    kind: CallKind
    player: str | None = None
    koan: str | None = None


@dataclass(frozen=True)
class CallAimed(Event):
    """Says which koan the call is about. If its pieces were `moved` after the call, the votes so far are void."""

    call: str
    koan: str
    moved: bool = False


@dataclass(frozen=True)
class VotesClosed(Event):
    """The app is to wait for no more votes. `white` and `black` count those shown by hand."""

    call: str
    white: int = 0
    black: int = 0


@dataclass(frozen=True)
class CallCancelled(Event):
    pass


@dataclass(frozen=True)
class Voted(Event):
    call: str
    player: str
    stone: Stone


@dataclass(frozen=True)
class KoanMarked(Event):
    """A draft got its stone, which reveals the Mondo if `quiz`.

    `ruled` is the rule's stone, if that was certain. `override` says that the master went against the app's advice.
    A Mondo pays guessing stones if students take turns, or if it is `scored` because they did when it was called.
    """

    koan: str
    stone: Stone
    purpose: Purpose
    builder: str | None = None
    quiz: bool = False
    ruled: Stone | None = None
    override: bool = False
    scored: bool = False


@dataclass(frozen=True)
class VotesEntered(Event):
    """Votes cast with real stones. They replace those entered before; `white` and `black` count unnamed voters."""

    koan: str
    votes: dict[str, Stone]
    white: int = 0
    black: int = 0


@dataclass(frozen=True)
class MarkCorrected(Event):
    koan: str
    stone: Stone
    ruled: Stone | None = None
    override: bool = False


@dataclass(frozen=True)
class KoanBrokenDown(Event):
    koan: str


@dataclass(frozen=True)
class KoanPutBack(Event):
    """A koan that had been taken off the table is there again."""

    koan: str


@dataclass(frozen=True)
class AlertDismissed(Event):
    alert: str


@dataclass(frozen=True)
class GuessMade(Event):
    """`override` says that the master allowed it out of turn."""

    guess: str
    player: str | None
    statement: Statement
    override: bool = False


@dataclass(frozen=True)
class GuessAnswered(Event):
    """`koan` is the one that disproves it, if any does.

    If it is `reopened`, that koan was corrected and no longer does, so the earlier answer is taken back.
    """

    guess: str
    outcome: Outcome
    koan: str | None = None
    override: bool = False
    reopened: bool = False


@dataclass(frozen=True)
class QuizAnswered(Event):
    """Someone answered the quiz that `questions` and `version` name, on a finished round. It changes no game.

    The `player` is None if they had no seat. In a lesson, the seat may be at another table.
    """

    round: str
    questions: int
    version: int
    player: str | None
    answers: tuple[QuizAnswer, ...]


@dataclass(frozen=True)
class Undone(Event):
    """Takes back an earlier step. It was `seen` if the students had been shown that step.

    If that step was a `correction`, a koan has gone back to the stone that it had before.
    """

    step: int
    seen: bool = False
    correction: bool = False
