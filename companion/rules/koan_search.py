"""The search for a koan that fits a formula. Each vocabulary has its own, behind this interface."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from companion.rules.budget import SecondsLeft
from companion.rules.logic import Formula
from koan.variants import AnyKoan

_Koan = TypeVar("_Koan", bound=AnyKoan)
#: Changes that a local search tries, at under a millisecond each: before a proof is sought, and after all else fails.
FIRST_TRIES, LAST_TRIES = 200, 2500
#: The solver's effort on each size, unless nothing else is left to try. About half a second.
BRIEF_EFFORT = 1_000_000
#: Small koans drawn at random before one is sought in earnest.
DRAWS = 400
#: Random changes that vary a koan, for each of its pieces.
VARIATIONS = 8
#: Building a koan cannot be interrupted, so it is not started without this much time.
BUILD_S = 0.6


class DrawnKoan(NamedTuple):
    """A koan that was drawn with no regard to any rule. It may be that at `based_on` on the table with one `change`.

    `build` gives it poses, again with no regard to any rule, or gives None if it finds none. Only a direction or
    distance can then be a close call.
    """

    koan: AnyKoan
    build: Callable[[], AnyKoan | None]
    based_on: int | None = None
    change: str | None = None

    @classmethod
    def ready(cls, koan: AnyKoan, based_on: int | None = None, change: str | None = None) -> "DrawnKoan":
        return cls(koan, lambda: koan, based_on, change)


@dataclass(frozen=True)
class Impossible:
    """It is proved that no koan will do, up to the largest that there can be, which has `up_to` pieces."""

    up_to: int


@dataclass(frozen=True)
class SearchProblem:
    """A wanted koan. It satisfies `formula`, as `fits` checks, and no close call can change its `verdicts`."""

    formula: Formula
    verdicts: Callable[[AnyKoan], object]
    fits: Callable[[AnyKoan], bool]
    seconds_left: SecondsLeft


class KoanSearch(ABC, Generic[_Koan]):
    """Finds koans for one `SearchProblem`. It names those on the table by their index."""

    @staticmethod
    @abstractmethod
    def features(koan: _Koan) -> Counter[object]:
        """Counts a koan's pieces, or its nodes and arrows, by their kind."""

    @classmethod
    def distance(cls, first: _Koan, second: _Koan) -> int:
        """How many features of the larger koan have no match in the other."""
        one, other = cls.features(first), cls.features(second)
        return max((one - other).total(), (other - one).total())

    @abstractmethod
    def smallest(self) -> _Koan | Impossible | None:
        """The smallest koan that fits, a proof that none does, or None if neither was found."""

    @abstractmethod
    def one_change_away(self, rng: random.Random | None) -> tuple[_Koan, int, str] | None:
        """A koan that fits, the koan on the table that it comes from, and the change.

        With `rng` any such koan may come. Without, newer koans and plainer changes are tried first.
        """

    @abstractmethod
    def unlike_table(self, start: _Koan, rng: random.Random) -> _Koan:
        """A cluttered koan that fits and is unlike those on the table, found by random changes from one that fits."""

    @abstractmethod
    def random_small(self, rng: random.Random) -> _Koan | None:
        """The first that fits of some small koans drawn at random. Nothing else about the formula decides which."""

    @abstractmethod
    def varied(self, start: _Koan, rng: random.Random) -> _Koan:
        """A koan of the same size that fits, with whatever the formula leaves open changed at random."""

    def set_out(self, koan: _Koan) -> _Koan:
        """A koan that was found, as students are to see it: its layout tells no more than its verdicts do."""
        return koan

    def break_down(self, koan: _Koan, spare: int | None) -> tuple[int, ...]:
        """The koans whose pieces it needs."""
        return ()
