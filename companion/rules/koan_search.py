"""Looking for a koan that fits a formula. Settling a guess and reviewing a rule do it alike for either kind of koan."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from companion.rules.budget import SecondsLeft
from companion.rules.counterexamples import drawn, far_away, one_change_away, to_break_down, varied
from companion.rules.logic import Formula
from companion.rules.pyramids.search import Impossible, Quest, search
from companion.rules.rule import Rule
from koan.core import Koan
from koan.stash import Stash
from koan.variants import AnyKoan


@dataclass(frozen=True)
class Wanted:
    """A koan that satisfies `formula`, which is made of those of `rules`. `fits` says the same of a real koan."""

    formula: Formula
    rules: tuple[Rule, ...]
    fits: Callable[[AnyKoan], bool]
    seconds_left: SecondsLeft


class Hunt(ABC):
    """It knows the koans on the table, and names them by their index."""

    @property
    @abstractmethod
    def most_pieces(self) -> int: ...

    @abstractmethod
    def smallest(self) -> AnyKoan | Impossible | None:
        """None means that nothing is known."""

    @abstractmethod
    def one_change_away(self, rng: random.Random | None) -> tuple[AnyKoan, int, str] | None:
        """A koan that fits, the koan on the table that it comes from, and the change.

        With `rng` any such koan may come. Without, newer koans and plainer changes are tried first.
        """

    @abstractmethod
    def far_away(self, start: AnyKoan, rng: random.Random) -> AnyKoan:
        """A cluttered koan that fits and is unlike those on the table, found by wandering from one that fits."""

    @abstractmethod
    def drawn(self, rng: random.Random) -> AnyKoan | None:
        """The first that fits of some small koans drawn at random. Nothing else about the formula decides which."""

    @abstractmethod
    def varied(self, start: AnyKoan, rng: random.Random) -> AnyKoan:
        """A koan of the same size that fits, with whatever the formula leaves open changed at random."""

    def break_down(self, koan: AnyKoan, spare: int | None) -> tuple[int, ...]:
        """The koans whose pieces it needs."""
        return ()


class PyramidHunt(Hunt):
    def __init__(self, wanted: Wanted, stash: Stash, table: Sequence[AnyKoan], pieces_run_out: bool) -> None:
        rules = wanted.rules
        self._table = [koan for koan in table if isinstance(koan, Koan)]
        self._quest = Quest(
            wanted.formula,
            lambda koan: [rule.holds(koan) for rule in rules],
            wanted.fits,
            stash,
            stash.free(self._table if pieces_run_out else ()),
            wanted.seconds_left,
        )

    @property
    def most_pieces(self) -> int:
        return len(self._quest.stash)

    def smallest(self) -> AnyKoan | Impossible | None:
        return search(self._quest)

    def one_change_away(self, rng: random.Random | None) -> tuple[AnyKoan, int, str] | None:
        return one_change_away(self._quest, self._table, rng)

    def far_away(self, start: AnyKoan, rng: random.Random) -> AnyKoan:
        assert isinstance(start, Koan)
        return far_away(self._quest, start, self._table, rng)

    def drawn(self, rng: random.Random) -> AnyKoan | None:
        return drawn(self._quest, rng)

    def varied(self, start: AnyKoan, rng: random.Random) -> AnyKoan:
        assert isinstance(start, Koan)
        return varied(self._quest, start, rng)

    def break_down(self, koan: AnyKoan, spare: int | None) -> tuple[int, ...]:
        assert isinstance(koan, Koan)
        return to_break_down(koan, self._quest.free, self._table, spare)
