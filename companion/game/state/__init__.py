"""A game as it stands. It holds every secret: pages are made from its views, never from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from companion.game.errors import IllegalMoveError
from companion.game.sighting import Sighting
from companion.game.state.guesses import Guess, Secrecy
from companion.game.state.koans import Marked, MarkedKoan, Unmarked
from companion.game.state.players import Attendance, Floor, Master, Turns
from companion.game.words import CallKind, Mode, Outcome, Settings, Statement, Weather
from koan.words import Stone


@dataclass(frozen=True)
class Call:
    """A call that awaits the master's stone.

    It has no `koan` until that is known, and nobody is shown one until then. A Mondo is `closed` if it was revealed and
    that was then undone, or if the app was told to wait no longer; `hands` then counts the votes shown by hand.
    It is `scored` if it was called while students took turns. The votes of the `hidden` were cast on an earlier device.
    The drafts `rebuilt` have changed since votes were cast, so those cannot count for any of them.
    """

    id: str
    kind: CallKind
    player: str | None
    koan: str | None
    votes: Mapping[str, Stone] = field(default_factory=dict)
    closed: bool = False
    hands: tuple[int, int] = (0, 0)
    scored: bool = False
    hidden: frozenset[str] = frozenset()
    rebuilt: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Round:
    """One rule's worth of play.

    It is `opened` once it has a koan with each stone. `planned` is its rule's id in a lesson's plan. An asynchronous
    round goes on after its `winner`, and `solvers` are all who have found its rule.
    """

    id: str = ""
    number: int = 0
    mode: Mode = Mode.AID
    rule: Statement | None = None
    planned: str | None = None
    opened: bool = False
    intervention: bool = False
    over: bool = False
    winner: str | None = None
    solvers: tuple[str, ...] = ()

    master: Master = field(default_factory=Master)
    turns: Turns = field(default_factory=Turns)
    floor: Floor = field(default_factory=Floor)
    attendance: Attendance = field(default_factory=Attendance)
    unmarked: Unmarked = field(default_factory=Unmarked)
    call: Call | None = None
    marked: Marked = field(default_factory=Marked)
    guesses: Mapping[str, Guess] = field(default_factory=dict)
    secrecy: Secrecy = field(default_factory=Secrecy)

    @property
    def drafts(self) -> Mapping[str, Sighting]:
        return self.unmarked.drafts

    @property
    def koans(self) -> Mapping[str, MarkedKoan]:
        return self.marked.koans

    @property
    def on_table(self) -> list[MarkedKoan]:
        return [koan for koan in self.koans.values() if koan.on_table]

    @property
    def called_koan(self) -> Sighting | None:
        """The koan that the call names."""
        return self.unmarked.find(self.call.koan or "") if self.call else None

    def is_unclear(self, koan: Sighting) -> bool:
        """Whether a draft may be two koans, or part of another draft, and the master has yet to say."""
        is_doubted = koan.may_part or any(other in self.drafts for other in koan.may_join)
        return bool(is_doubted) and koan.id in self.drafts and not koan.trusted

    @property
    def shown_koan(self) -> Sighting | None:
        """The called koan, once everyone may see it. While it is unclear, it may have another student's pieces."""
        called = self.called_koan
        return None if called and self.is_unclear(called) else called

    def uncalled(self, player: str) -> list[Sighting]:
        """A student's submissions that they have neither called nor asked about."""
        called = self.call.koan if self.call else None
        own = (each for each in self.unmarked.submissions.values() if each.player == player and not each.number)
        return [each.sighting for each in own if each.sighting.id != called]

    def find(self, koan: str) -> Sighting | None:
        return self.koans[koan].sighting if koan in self.koans else self.unmarked.find(koan)

    def require_koan(self, koan: str) -> Sighting:
        return self.find(koan) or self.require_unmarked(koan)

    def require_unmarked(self, koan: str) -> Sighting:
        if koan in self.koans:
            raise IllegalMoveError(f"Koan {self.koans[koan].number} is already marked; open it in the log instead.")
        if not (found := self.unmarked.find(koan)):
            raise IllegalMoveError("That koan is no longer there; choose one from the page as it is now.")
        return found

    def require_marked(self, koan: str) -> MarkedKoan:
        if koan not in self.koans:
            raise IllegalMoveError("That koan is not in the log; choose one from the page as it is now.")
        return self.koans[koan]

    @property
    def open_guesses(self) -> list[Guess]:
        """Those that await the master, the one being answered first."""
        waiting = [guess for guess in self.guesses.values() if guess.outcome in (Outcome.OPEN, Outcome.OWED)]
        return sorted(waiting, key=lambda guess: guess.outcome is Outcome.OPEN)

    @property
    def owed(self) -> Guess | None:
        """The guess whose counterexample the master is building."""
        return next((guess for guess in self.guesses.values() if guess.outcome is Outcome.OWED), None)

    def guesses_by(self, player: str) -> set[str]:
        return {guess.id for guess in self.guesses.values() if guess.player == player}

    @property
    def revealed(self) -> bool:
        """Whether anyone may see the rule."""
        return self.over and not self.secrecy.withheld

    @property
    def guesses_private(self) -> bool:
        """Whether a guess is between its student and the master."""
        return self.mode is Mode.ASYNC and not self.over

    def is_listed(self, guess: str) -> bool:
        """Whether everyone may know that a guess was made. A private one is not listed until it has weather."""
        return guess in self.guesses and (not self.guesses_private or self.guesses[guess].weather is not None)

    def is_secret(self, guess: Guess) -> bool:
        """Whether a guess's words are for its student and the master alone.

        In a lesson that is any which is not known to be wrong: it may be the rule that other tables are playing.
        """
        return self.guesses_private or (self.secrecy.withheld and guess.weather in (None, Weather.SUNNY))

    def secrets_of(self, player: str) -> set[str]:
        """The secret guesses that a seat's device may read."""
        return (self.masters_secrets - self.secrecy.inherited) & self.guesses_by(player)

    @property
    def masters_secrets(self) -> set[str]:
        """The secret guesses that the master may read."""
        return {guess.id for guess in self.guesses.values() if self.is_secret(guess)} - self.secrecy.sealed

    @property
    def unvouched(self) -> set[str | None]:
        """Those whose devices are not shown their earlier private guesses until the master vouches for them."""
        kept_back = self.secrecy.inherited & self.masters_secrets if self.guesses_private else ()
        return {self.guesses[key].player for key in kept_back}


@dataclass(frozen=True)
class Game:
    """One table's game. `seats` run clockwise, and include the master's.

    `times_taken` counts how often each seat was taken by name. Its key changes with that.
    """

    settings: Settings = field(default_factory=Settings)
    seats: tuple[str, ...] = ()
    round: Round = field(default_factory=Round)
    earlier: tuple[Round, ...] = ()
    lesson: str | None = None
    paused: bool = False
    times_taken: Mapping[str, int] = field(default_factory=dict)

    @property
    def rounds(self) -> list[Round]:
        """All that have begun, oldest first."""
        return [*self.earlier, self.round] if self.round.number else []

    @property
    def students(self) -> list[str]:
        return [player for player in self.seats if player != self.round.master.player]

    def next_student(self, player: str | None) -> str | None:
        """The next student clockwise, passing over those who are away unless all are."""
        start = self.seats.index(player) + 1 if player in self.seats else 0
        students = (each for each in self.seats[start:] + self.seats[:start] if each != self.round.master.player)
        return min(students, key=self.round.attendance.away.__contains__, default=None)

    @property
    def builder(self) -> str | None:
        """Whose koan the next one is. A turn ends when the next student calls, so that passing it takes no tap."""
        turns = self.round.turns
        if self.round.mode is not Mode.TURNS:
            return self.round.floor.speaker
        if turns.player is None:
            return self.next_student(self.round.master.player)
        return self.next_student(turns.player) if turns.built else turns.player

    @property
    def guesser(self) -> str | None:
        """Who may guess now, when students take turns."""
        turns = self.round.turns
        may_guess = self.round.mode is Mode.TURNS and turns.built and turns.stones.get(turns.player or "")
        return turns.player if may_guess else None

    @property
    def seat_keeper(self) -> str | None:
        """Who looks after the seats while the app is master: the first seated, unless a teacher does."""
        return self.seats[0] if self.seats and self.round.master.is_app and not self.lesson else None

    @property
    def is_solo(self) -> bool:
        """Whether the app is master of one student, who is not in a lesson and does not stand for a class."""
        return self.round.master.is_app and len(self.students) == 1 and not (self.lesson or self.settings.hands)

    def require_running(self) -> None:
        if self.paused:
            raise IllegalMoveError("The lesson is paused; wait for the teacher.")

    def require_no_lesson(self, remedy: str) -> None:
        """Refuses what, in a lesson, is the teacher's to do."""
        if self.lesson:
            raise IllegalMoveError(f"This table is part of a lesson; {remedy}.")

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

    def require_unsolved(self, player: str) -> None:
        """Refuses a student who has found the rule, since they could hint at it with their koans."""
        self.require_student(player)
        if player in self.round.solvers:
            raise IllegalMoveError("You have found the rule already; let the others catch up.")
