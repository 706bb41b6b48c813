"""The marking stones on the table, and whose each one is. That is decided once, when the stone is put down."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from koan.solid import Floats
from koan.words import Stone
from vision.matching import cheapest_pairs
from vision.table import SeenStone

_SAME_MM = 9.0
# A stone marks a koan only if its centre is this near to the centre of one of the pieces.
_REACH_MM = 65.0
# A stone is plainly one koan's if it is under this share of its distance from the next.
_PLAINLY = 0.7


@dataclass(eq=False)
class TrackedStone:
    """One stone, for as long as it stays by one koan. It is `plain` if it could not as well be a neighbour's."""

    id: int
    stone: Stone
    at_mm: Floats
    owner: int | None = None
    plain: bool = False

    def is_at(self, seen: SeenStone) -> bool:
        return math.dist(self.at_mm[:2], seen.position_mm[:2]) < _SAME_MM


def _distance_mm(tracked: TrackedStone, places: Sequence[Floats]) -> float:
    return min(math.dist(tracked.at_mm[:2], place[:2]) for place in places)


class StoneTracker:
    """Follows the stones, and gives each to a koan. A koan is passed as its id and the places of its pieces."""

    def __init__(self) -> None:
        self.lying: list[TrackedStone] = []
        self._fresh: list[TrackedStone] = []
        self._lifted: list[TrackedStone] = []
        self._ids = count(1)

    def see(self, seen: Sequence[SeenStone], has_changed: Callable[[Floats], bool], afresh: bool) -> None:
        """Notes which stones have come and gone. One whose pixels are as they were has done neither."""
        self._lifted = [
            tracked
            for tracked in self.lying
            if has_changed(tracked.at_mm)
            and not any(tracked.is_at(each) and each.stone is tracked.stone for each in seen)
        ]
        self.lying = [tracked for tracked in self.lying if tracked not in self._lifted]
        self._fresh = [
            TrackedStone(next(self._ids), each.stone, each.position_mm)
            for each in seen
            if (afresh or has_changed(each.position_mm)) and not any(tracked.is_at(each) for tracked in self.lying)
        ]
        self.lying += self._fresh

    def came_with(self, koan: int, stone: Stone | None, places: Sequence[Floats]) -> bool:
        """Whether the koan's own stone, or one like it that has just been put down, is beside these places."""
        return any(
            tracked.stone is stone and _distance_mm(tracked, places) < _REACH_MM
            for tracked in self.lying
            if tracked.owner == koan or tracked in self._fresh
        )

    def hand_back(self, koans: Mapping[int, Sequence[Floats]], marked: Mapping[int, Stone]) -> None:
        """Gives each koan that was `marked` before the tracker began a stone of its colour, if one may be its own."""
        names = list(marked)
        fresh = list(self._fresh)
        costs_mm = np.full((len(fresh), len(names)), _REACH_MM)
        nears = [{koan: _distance_mm(tracked, places) for koan, places in koans.items()} for tracked in fresh]
        for row, (tracked, near) in enumerate(zip(fresh, nears, strict=True)):
            for column, koan in enumerate(names):
                if marked[koan] is tracked.stone and min(near.values()) > _PLAINLY**2 * near[koan]:
                    costs_mm[row, column] = min(near[koan], _REACH_MM)
        for row, column in cheapest_pairs(costs_mm):
            if costs_mm[row, column] < _REACH_MM:
                tracked = fresh[row]
                tracked.owner = names[column]
                tracked.plain = names[column] == _plainly_nearest(nears[row])
                self._fresh.remove(tracked)

    def forget(self) -> None:
        self.lying = []
        self._fresh = []
        self._lifted = []

    def share_out(self, koans: Mapping[int, Sequence[Floats]], logged: Collection[int]) -> None:
        """Gives the stones that have just come to their koans. One that lay there before a koan never marks it."""
        reach = {
            tracked: {koan: mm for koan, places in koans.items() if (mm := _distance_mm(tracked, places)) < _REACH_MM}
            for tracked in self._fresh
        }
        for tracked in sorted(filter(reach.get, self._fresh), key=lambda each: min(reach[each].values())):
            near = reach[tracked]
            nudged = next((old for old in self._lifted if old.stone is tracked.stone and old.owner in near), None)
            if nudged and nudged.owner is not None and min(near.values()) > _PLAINLY**2 * near[nudged.owner]:
                self._lifted.remove(nudged)
                tracked.id = nudged.id
                tracked.owner = nudged.owner
            else:
                bare = [koan for koan in near if not self.beside(koan, koans[koan])]
                # A koan that was logged by a tap may yet be given its stone.
                wanting = [koan for koan in bare if koan not in logged or near[koan] == min(near.values())] or bare
                within = {koan: near[koan] for koan in wanting if min(near.values()) > _PLAINLY**2 * near[koan]}
                tracked.owner = _plainly_nearest(within or near)
            tracked.plain = tracked.owner == _plainly_nearest(near)
        self._fresh = []
        self._lifted = []

    def beside(self, koan: int, places: Sequence[Floats]) -> list[TrackedStone]:
        return [each for each in self.lying if each.owner == koan and _distance_mm(each, places) < _REACH_MM]

    def disown(self, koans: Collection[int]) -> None:
        """Has the stones of these koans shared out again."""
        self._fresh += [tracked for tracked in self.lying if tracked.owner in koans]
        for tracked in self._fresh:
            tracked.owner = None


def _plainly_nearest(distances_mm: Mapping[int, float]) -> int | None:
    first, *rest = sorted(distances_mm, key=distances_mm.__getitem__)
    return first if not rest or distances_mm[first] < _PLAINLY * distances_mm[rest[0]] else None
