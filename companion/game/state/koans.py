"""The koans of a round: those that wait for a stone, and those that have one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from companion.game.sighting import Facts, Overview, Sighting
from companion.game.words import Origin, Purpose
from koan.words import Stone


@dataclass(frozen=True)
class Submission:
    """A koan from a student's own device. It has a `number` once it is in the queue for a ruling."""

    sighting: Sighting
    player: str
    number: int | None = None


@dataclass(frozen=True)
class Unmarked:
    """The koans that have no stone: the `drafts` that are before the master, and the students' `submissions`."""

    drafts: Mapping[str, Sighting] = field(default_factory=dict)
    submissions: Mapping[str, Submission] = field(default_factory=dict)
    #: The picture that the drafts last came from.
    overview: Overview | None = None
    #: The drafts that have come since the last stone, each with whose koan was then awaited. With None, anyone's was.
    recent: Mapping[str, str | None] = field(default_factory=dict)
    #: The camera's drafts that the master has discarded and that are still on the table, so as not to be offered again.
    discarded: Mapping[str, Sighting] = field(default_factory=dict)

    @property
    def queue(self) -> list[Submission]:
        """Those that wait for a ruling, oldest first."""
        return sorted((each for each in self.submissions.values() if each.number), key=lambda each: each.number or 0)

    @property
    def is_watched(self) -> bool:
        """Whether the last picture was the table's own camera's."""
        return bool(self.overview and self.overview.watched)

    def find(self, koan: str) -> Sighting | None:
        return self.submissions[koan].sighting if koan in self.submissions else self.drafts.get(koan)

    def in_queue(self, koan: str | None) -> Submission | None:
        found = self.submissions.get(koan or "")
        return found if found and found.number else None

    def without(self, *koans: str) -> Self:
        drafts = {key: each for key, each in self.drafts.items() if key not in koans}
        submissions = {key: each for key, each in self.submissions.items() if key not in koans}
        return replace(self, drafts=drafts, submissions=submissions)

    def without_plans(self) -> Self:
        return self.without(*(draft.id for draft in self.drafts.values() if draft.origin is Origin.PLAN))

    def with_submissions(self, *submissions: Submission) -> Self:
        return replace(self, submissions={**self.submissions, **{each.sighting.id: each for each in submissions}})


@dataclass(frozen=True)
class Mondo:
    """A revealed Mondo. It is `scored` if it was played for guessing stones, and `entered` once real ones are in."""

    scored: bool
    by_phone: Mapping[str, Stone]
    by_hand: Mapping[str, Stone] = field(default_factory=dict)
    unnamed: Mapping[Stone, int] = field(default_factory=dict)
    entered: bool = False

    @property
    def votes(self) -> dict[str, Stone]:
        return {**self.by_hand, **self.by_phone}

    def count(self, stone: Stone) -> int:
        """How many voted for a stone, named or not."""
        return [*self.votes.values()].count(stone) + self.unnamed.get(stone, 0)


@dataclass(frozen=True)
class MarkedKoan:
    """A koan of the log. It is `checked` unless its facts or the rule have changed since its stone was given.

    `paid` are those who have had a guessing stone for it and not given it back, be it only that they had spent it.

    The camera follows it as the draft that it was, or that it was `found_as`, and `last_seen` is its reading if that
    is not the sighting's own. One that the camera has sought, and not found for certain, `may_be` any of some drafts.
    """

    sighting: Sighting
    number: int
    stone: Stone
    purpose: Purpose
    builder: str | None = None
    mondo: Mondo | None = None
    override: bool = False
    checked: bool = True
    corrected: bool = False
    on_table: bool = True
    paid: frozenset[str] = frozenset()
    may_be: tuple[str, ...] | None = None
    found_as: str | None = None
    last_seen: Facts | None = None

    @property
    def id(self) -> str:
        return self.sighting.id

    @property
    def winners(self) -> set[str]:
        return {player for player, vote in self.mondo.votes.items() if vote is self.stone} if self.mondo else set()


@dataclass(frozen=True)
class Marked:
    """The koans that have their stones, in the order in which they got them."""

    koans: Mapping[str, MarkedKoan] = field(default_factory=dict)
    #: The highest number so far, which may be that of a koan in the queue.
    last_number: int = 0
    #: The koans whose Mondo was revealed and then undone, so that no new vote on them can count.
    voted_on: frozenset[str] = frozenset()
    dismissed_alerts: frozenset[str] = frozenset()

    def with_koans(self, *koans: MarkedKoan) -> Self:
        return replace(self, koans={**self.koans, **{koan.id: koan for koan in koans}})

    def numbered_to(self, number: int) -> Self:
        return replace(self, last_number=max(self.last_number, number))
