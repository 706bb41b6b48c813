"""Looking for a koan that fits a formula. Settling a guess and reviewing a rule do it alike for either kind of koan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from companion.rules.counterexamples import far_away, one_change_away, to_break_down
from companion.rules.logic import Formula
from companion.rules.proof.bounds import bound_for
from companion.rules.proof.solver import SecondsLeft
from companion.rules.rule import Rule
from companion.rules.search import Impossible, Quest, search
from koan.blueprint import blueprint_of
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
    def one_change_away(self) -> tuple[AnyKoan, int, str] | None:
        """A koan that fits, the koan on the table that it comes from, and the change. Newer koans are tried first."""

    @abstractmethod
    def far_away(self, start: AnyKoan) -> AnyKoan:
        """A cluttered koan that fits and is unlike those on the table, found by wandering from one that fits."""

    def built(self, probe: AnyKoan) -> AnyKoan | None:
        """A probe that fits, as people could make it."""
        return probe

    def break_down(self, koan: AnyKoan, spare: int | None) -> tuple[int, ...]:
        """The koans whose pieces it needs."""
        return ()


class PyramidHunt(Hunt):
    def __init__(self, wanted: Wanted, stash: Stash, table: Sequence[AnyKoan]) -> None:
        rules = wanted.rules
        self._table = [koan for koan in table if isinstance(koan, Koan)]
        self._quest = Quest(
            wanted.formula,
            lambda koan: [rule.holds(koan) for rule in rules],
            wanted.fits,
            stash,
            stash.free(self._table),
            bound_for(*(rule.formula for rule in rules)),
            wanted.seconds_left,
        )

    @property
    def most_pieces(self) -> int:
        return len(self._quest.stash)

    def smallest(self) -> AnyKoan | Impossible | None:
        return search(self._quest)

    def one_change_away(self) -> tuple[AnyKoan, int, str] | None:
        return one_change_away(self._quest, self._table)

    def far_away(self, start: AnyKoan) -> AnyKoan:
        assert isinstance(start, Koan)
        return far_away(self._quest, start, self._table)

    def built(self, probe: AnyKoan) -> AnyKoan | None:
        assert isinstance(probe, Koan)
        return self._quest.built(blueprint_of(probe))

    def break_down(self, koan: AnyKoan, spare: int | None) -> tuple[int, ...]:
        assert isinstance(koan, Koan)
        return to_break_down(koan, self._quest.free, self._table, spare)
