"""A game as it stands. It holds every secret: pages are made from `public` and `private`, never from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from companion.game.errors import IllegalMoveError
from companion.game.sighting import Overview, Sighting
from companion.game.words import CallKind, Mode, Origin, Outcome, Purpose, Settings, Statement, Weather
from koan.words import Stone


@dataclass(frozen=True)
class Call:
    """A call that awaits the master's stone.

    A Mondo is `closed` if it was revealed and that was then undone, or if the app was told to wait no longer; `hands`
    then counts white and black votes shown by hand. `unrelated` drafts are never assumed to be the koan called.
    It is `scored` if it was called while students took turns. The votes of the `hidden` were cast on an earlier device.
    """

    id: str
    kind: CallKind
    player: str | None
    koan: str | None
    votes: Mapping[str, Stone] = field(default_factory=dict)
    closed: bool = False
    hands: tuple[int, int] = (0, 0)
    unrelated: frozenset[str] = frozenset()
    scored: bool = False
    hidden: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Brought:
    """A koan from a student's own device. It has a `number` once it is in the queue for a ruling."""

    sighting: Sighting
    player: str
    number: int | None = None


@dataclass(frozen=True)
class Quiz:
    """A revealed Mondo. It is `scored` if it was played for guessing stones, and `entered` once real ones are in."""

    scored: bool
    by_phone: Mapping[str, Stone]
    by_hand: Mapping[str, Stone] = field(default_factory=dict)
    unnamed_white: int = 0
    unnamed_black: int = 0
    entered: bool = False

    @property
    def votes(self) -> dict[str, Stone]:
        return {**self.by_hand, **self.by_phone}


@dataclass(frozen=True)
class MarkedKoan:
    """A koan of the log. It is `checked` unless its facts or the rule have changed since its stone was given.

    `paid` are those who have had a guessing stone for it and not given it back, be it only that they had spent it.
    """

    sighting: Sighting
    number: int
    stone: Stone
    purpose: Purpose
    builder: str | None = None
    quiz: Quiz | None = None
    override: bool = False
    checked: bool = True
    corrected: bool = False
    on_table: bool = True
    paid: frozenset[str] = frozenset()

    @property
    def id(self) -> str:
        return self.sighting.id

    @property
    def winners(self) -> set[str]:
        return {player for player, vote in self.quiz.votes.items() if vote is self.stone} if self.quiz else set()


@dataclass(frozen=True)
class Guess:
    """A guessing stone may have been `spent` on it. It is `reopened` if a correction has taken an answer back."""

    id: str
    player: str | None
    statement: Statement
    outcome: Outcome = Outcome.OPEN
    koan: str | None = None
    override: bool = False
    spent: bool = False
    reopened: bool = False

    @property
    def weather(self) -> Weather | None:
        return self.outcome.weather


@dataclass(frozen=True)
class Round:
    """One rule's worth of play.

    `tenure` changes whenever the master's role moves, and the master's credential lasts as long as it does.
    `turn` is None until someone has had one. `built` says that its student's koan is marked, so they may guess.
    `leftovers` are the drafts that were there when another was marked; `quizzed`, koans whose Mondo has been revealed.
    `claimed` says whose call a draft was there for, if that call was cancelled. `numbered` is the last koan's number.
    An asynchronous round goes on after its `winner`, and `solvers` are all who have found its rule.
    """

    id: str = ""
    number: int = 0
    tenure: str = ""
    mode: Mode = Mode.AID
    master: str | None = None
    rule: Statement | None = None
    opened: bool = False
    over: bool = False
    winner: str | None = None
    intervention: bool = False
    solvers: tuple[str, ...] = ()
    #: Guesses settled before the host handed over the master's role. While guesses are private nobody may read them:
    #: a right one is the rule, and the new master could take its student's seat.
    sealed: frozenset[str] = frozenset()
    #: Guesses made before their seat was taken by name. Anyone could have taken it, so it is shown no secret one.
    inherited: frozenset[str] = frozenset()

    by_app: bool = False
    level: str | None = None
    giving_up: frozenset[str] = frozenset()
    away: frozenset[str] = frozenset()
    awaited: frozenset[str] = frozenset()
    planned: str | None = None
    withheld: bool = False

    turn: str | None = None
    built: bool = False
    stones: Mapping[str, int] = field(default_factory=dict)
    hands_required: bool = False
    hands: tuple[str, ...] = ()
    floor: str | None = None
    spoken: Mapping[str, int] = field(default_factory=dict)
    #: Those who have guessed since their last koan was marked.
    guessed_last: frozenset[str | None] = frozenset()

    overview: Overview | None = None
    drafts: Mapping[str, Sighting] = field(default_factory=dict)
    leftovers: frozenset[str] = frozenset()
    claimed: Mapping[str, str | None] = field(default_factory=dict)
    brought: Mapping[str, Brought] = field(default_factory=dict)
    call: Call | None = None
    numbered: int = 0
    koans: Mapping[str, MarkedKoan] = field(default_factory=dict)
    quizzed: frozenset[str] = frozenset()
    guesses: Mapping[str, Guess] = field(default_factory=dict)
    dismissed: frozenset[str] = frozenset()

    @property
    def revealed(self) -> bool:
        """Whether anyone may see the rule."""
        return self.over and not self.withheld

    @property
    def guesses_private(self) -> bool:
        """Whether a guess is between its student and the master."""
        return self.mode is Mode.ASYNC and not self.over

    def is_secret(self, guess: Guess) -> bool:
        """Whether a guess is for its student and the master alone.

        In a lesson that is any which is not known to be wrong: it may be the rule that other tables are playing.
        """
        return self.guesses_private or (self.withheld and guess.weather in (None, Weather.SUNNY))

    def secrets_of(self, player: str) -> set[str]:
        """The secret guesses that a seat's device may read."""
        return {key for key in self.masters_secrets - self.inherited if self.guesses[key].player == player}

    @property
    def masters_secrets(self) -> set[str]:
        """The secret guesses that the master may read."""
        return {guess.id for guess in self.guesses.values() if self.is_secret(guess)} - self.sealed

    @property
    def unvouched(self) -> set[str | None]:
        """Those whose devices are not shown their earlier private guesses until the master vouches for them."""
        kept_back = self.inherited & self.masters_secrets if self.guesses_private else ()
        return {self.guesses[key].player for key in kept_back}

    @property
    def asked(self) -> list[Brought]:
        """The queue for a ruling, oldest first."""
        return sorted((each for each in self.brought.values() if each.number), key=lambda each: each.number or 0)

    def in_queue(self, koan: str | None) -> Brought | None:
        found = self.brought.get(koan or "")
        return found if found and found.number else None

    def bench(self, player: str) -> list[Sighting]:
        """What a student has brought, and has neither called nor asked about."""
        called = self.call.koan if self.call else None
        own = (each for each in self.brought.values() if each.player == player and not each.number)
        return [each.sighting for each in own if each.sighting.id != called]

    @property
    def on_table(self) -> list[MarkedKoan]:
        return [koan for koan in self.koans.values() if koan.on_table]

    @property
    def open_guesses(self) -> list[Guess]:
        """Those that await the master, the one being answered first."""
        waiting = [guess for guess in self.guesses.values() if guess.outcome in (Outcome.OPEN, Outcome.OWED)]
        return sorted(waiting, key=lambda guess: guess.outcome is Outcome.OPEN)

    @property
    def owed(self) -> Guess | None:
        """The guess whose counterexample the master is building."""
        return next((guess for guess in self.guesses.values() if guess.outcome is Outcome.OWED), None)

    @property
    def queue(self) -> list[str]:
        """Those with a hand up: whoever has spoken least first, then whoever has waited longest."""
        return sorted(self.hands, key=lambda player: self.spoken.get(player, 0))

    @property
    def newcomers(self) -> list[Sighting]:
        """The drafts that a student may just have built: new since the last stone, and with none beside them."""
        return [
            draft
            for draft in self.drafts.values()
            if not (draft.id in self.leftovers or draft.twin or draft.marker or draft.origin is Origin.PLAN)
        ]

    @property
    def called_koan(self) -> Sighting | None:
        """The koan that the call is about, if the master has said or there is only one that it could be."""
        if not self.call:
            return None
        if named := self.unmarked(self.call.koan or ""):
            return named
        possible = [draft for draft in self.newcomers if draft.id not in self.call.unrelated]
        return possible[0] if len(possible) == 1 else None

    def unmarked(self, koan: str) -> Sighting | None:
        return self.brought[koan].sighting if koan in self.brought else self.drafts.get(koan)

    def draft(self, koan: str) -> Sighting:
        if koan in self.koans:
            raise IllegalMoveError(f"Koan {self.koans[koan].number} is already marked; open it in the log instead.")
        if not (found := self.unmarked(koan)):
            raise IllegalMoveError("That koan is no longer there; choose one from the page as it is now.")
        return found

    def marked(self, koan: str) -> MarkedKoan:
        if koan not in self.koans:
            raise IllegalMoveError("That koan is not in the log; choose one from the page as it is now.")
        return self.koans[koan]

    def find(self, koan: str) -> Sighting | None:
        return self.koans[koan].sighting if koan in self.koans else self.unmarked(koan)

    def sighting(self, koan: str) -> Sighting:
        return self.find(koan) or self.draft(koan)


@dataclass(frozen=True)
class Game:
    """One table's game. `seats` run clockwise, and include the master's.

    `takings` counts the times that each seat was taken by name. Its key changes with that.
    """

    settings: Settings = field(default_factory=Settings)
    seats: tuple[str, ...] = ()
    round: Round = field(default_factory=Round)
    earlier: tuple[Round, ...] = ()
    lesson: str | None = None
    paused: bool = False
    takings: Mapping[str, int] = field(default_factory=dict)

    @property
    def students(self) -> list[str]:
        return [player for player in self.seats if player != self.round.master]

    def after(self, player: str | None) -> str | None:
        """The next student clockwise, passing over those who are away unless all are."""
        start = self.seats.index(player) + 1 if player in self.seats else 0
        students = (each for each in self.seats[start:] + self.seats[:start] if each != self.round.master)
        return min(students, key=self.round.away.__contains__, default=None)

    @property
    def builder(self) -> str | None:
        """Whose koan the next one is. A turn ends when the next student calls, so that passing it takes no tap."""
        now = self.round
        if now.mode is not Mode.TURNS:
            return now.floor
        if now.turn is None:
            return self.after(now.master)
        return self.after(now.turn) if now.built else now.turn

    @property
    def guesser(self) -> str | None:
        """Who may guess now, when students take turns."""
        now = self.round
        return now.turn if now.mode is Mode.TURNS and now.built and now.stones.get(now.turn or "") else None

    @property
    def keeper(self) -> str | None:
        """Who looks after the seats while the app is master: the first seated, unless a teacher does."""
        return self.seats[0] if self.seats and self.round.by_app and not self.lesson else None

    def require_running(self) -> None:
        if self.paused:
            raise IllegalMoveError("The lesson is paused; wait for the teacher.")

    def require_play(self) -> None:
        self.require_running()
        if not self.round.number:
            raise IllegalMoveError("The lesson has not begun; wait for the teacher.")
        if self.round.over:
            raise IllegalMoveError("This round is over; start the next one.")
        if not self.round.rule:
            raise IllegalMoveError("The round has no rule yet; the master must set one first.")

    def require_student(self, player: str) -> None:
        if player not in self.students:
            raise IllegalMoveError("That player is not a student at this table now; choose one who is.")

    def require_seeker(self, player: str) -> None:
        """One who knows the rule could hint at it with their koans."""
        self.require_student(player)
        if player in self.round.solvers:
            raise IllegalMoveError("You have found the rule already; let the others catch up.")
