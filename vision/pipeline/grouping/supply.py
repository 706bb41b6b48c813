"""Knows the spare pieces beside a game: they are sorted into ranks, or heaped, and have no stone."""

from collections.abc import Sequence

import numpy as np

from calibration.camera import Bools
from koan.solid import Floats
from koan.words import Colour
from vision.networks.axis import Axis, Posture
from vision.pipeline.grouping.gaps import connected_sets

# Spares of one colour stand no further apart than the first gap, and those in a heap than the second.
_SORTED_MM, _HEAPED_MM = 22.0, 5.0
# A koan seldom has this many pieces all of one colour, this many in a rank of one colour, or this many axes in a heap.
_ONE_COLOUR, _RANK, _HEAP = 6, 4, 7
_STRAIGHT_MM = 6.0


def _is_rank(axes: Sequence[Axis], fewest: int) -> bool:
    if len(axes) < fewest or any(axis.posture is not Posture.UPRIGHT for axis in axes):
        return False
    places = np.array([axis.middle[:2] for axis in axes])
    offsets = places - places.mean(0)
    return bool(np.abs(offsets @ np.linalg.svd(offsets)[2][1]).max() < _STRAIGHT_MM)


def supplies(axes: Sequence[Axis], gaps_mm: Floats, marked: Sequence[bool]) -> list[list[int]]:
    """The axes of each rank or heap of spares. `marked` says which axes have a stone that is plainly theirs."""
    hues: list[Colour | None] = [
        axis.top.colour if len({solid.colour for solid in axis.solids}) == 1 else None for axis in axes
    ]
    alike = np.array([[a is not None and a is b for b in hues] for a in hues])

    def unmarked(linked: Bools) -> list[list[int]]:
        return [chain for chain in connected_sets(linked) if not any(marked[index] for index in chain)]

    heaps = [chain for chain in unmarked(gaps_mm < _HEAPED_MM) if len(chain) >= _HEAP]
    heaped = {index for heap in heaps for index in heap}
    sorts = [chain for chain in unmarked(alike & (gaps_mm < _SORTED_MM)) if not heaped.intersection(chain)]

    def plain(fewest_in_rank: int) -> list[list[int]]:
        return [
            chain
            for chain in sorts
            if sum(len(axes[index].solids) for index in chain) >= _ONE_COLOUR
            or _is_rank([axes[index] for index in chain], fewest_in_rank)
        ]

    # Where the players keep their spares in ranks, a shorter rank is one too.
    return heaps + (plain(_RANK) and plain(_RANK - 1))
