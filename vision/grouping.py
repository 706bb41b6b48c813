"""Which axes make one koan, and which stone marks it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from calibration.camera import Camera
from koan.distances import gap_mm
from koan.geometry import KOAN_GAP_MM
from koan.solid import Floats
from koan.words import Stone
from models.axis import Axis
from models.encoding import Mark
from vision.candidates import Candidate
from vision.finder import Spot
from vision.table import SeenStone

# A gap this close to the limit between one koan and two is within the error of the fit.
_GAP_DOUBT_MM = 1.5
#: A stone marks a koan only if its centre is this near to the centre of one of the pieces.
STONE_REACH_MM = 65.0
_STONE_HEIGHT_MM = 4.0
#: The finder's heat at which a stone is more likely than not, and at which it is beyond doubt.
STONE_HEAT, _PLAIN_HEAT = 0.38, 0.6
_STONES = {Mark.WHITE_STONE: Stone.WHITE, Mark.BLACK_STONE: Stone.BLACK}
UNCLEAR_GAP = "It is not clear where this koan ends and the next begins; move them further apart."
TWO_STONES = "More than one stone lies beside this koan; check that it is not two koans."


@dataclass
class Group:
    """One koan's axes, with any faint ones that may belong to it. `flaws` are doubts about the grouping itself."""

    candidates: list[Candidate]
    marker: Stone | None = None
    marker_is_sure: bool = True
    flaws: list[str] = field(default_factory=list)


def chains(linked: NDArray[np.bool_]) -> list[list[int]]:
    """The connected sets of a graph given as a square matrix."""
    count, labels = connected_components(linked, directed=False)
    return [np.flatnonzero(labels == label).tolist() for label in range(count)]


def _gap_mm(a: Axis, b: Axis) -> float:
    """The gap between two axes. It is exact only where that matters, near the limit of a koan."""
    apart = math.dist(a.middle, b.middle)
    if not KOAN_GAP_MM - _GAP_DOUBT_MM < apart < KOAN_GAP_MM + 65:
        return apart
    return min(gap_mm(p, q) for p in {a.top, a.foot} for q in {b.top, b.foot})


def group(candidates: Sequence[Candidate]) -> list[Group]:
    """The koans: chains of likely axes, each within `KOAN_GAP_MM` of the next."""
    likely = [each for each in candidates if each.is_likely]
    if not likely:
        return []
    gaps = np.zeros((len(likely), len(likely)))
    for i, j in zip(*np.triu_indices(len(likely), 1), strict=True):
        gaps[i, j] = gaps[j, i] = _gap_mm(likely[i].axis, likely[j].axis)
    either_way = [chains(gaps <= KOAN_GAP_MM + slack) for slack in (-_GAP_DOUBT_MM, _GAP_DOUBT_MM)]
    groups = []
    for chain in chains(gaps <= KOAN_GAP_MM):
        groups.append(Group([likely[index] for index in chain]))
        if any(chain not in others for others in either_way):
            groups[-1].flaws.append(UNCLEAR_GAP)
    for faint in (each for each in candidates if not each.is_likely):
        gap, index = min((_gap_mm(faint.axis, each.axis), index) for index, each in enumerate(likely))
        if gap <= KOAN_GAP_MM:
            next(each for each in groups if any(c is likely[index] for c in each.candidates)).candidates.append(faint)
    return groups


def _distance_mm(point: Floats, koan: Group) -> float:
    solids = (solid for each in koan.candidates if each.is_likely for solid in each.axis.solids)
    return min(math.dist(point[:2], solid.centre[:2]) for solid in solids)


def likely_stones(spots: Sequence[Spot], camera: Camera) -> list[SeenStone]:
    likely = (spot for spot in spots if spot.mark in _STONES and spot.heat >= STONE_HEAT)
    return [SeenStone(_STONES[spot.mark], camera.at_height(spot.pixel, _STONE_HEIGHT_MM)) for spot in likely]


def mark(groups: Sequence[Group], spots: Sequence[Spot], camera: Camera) -> None:
    """Gives each koan the stone beside it. A stone marks one koan at most."""
    _share_out(groups, likely_stones(spots, camera))
    marks = [(spot, camera.at_height(spot.pixel, _STONE_HEIGHT_MM)) for spot in spots if spot.mark in _STONES]
    for koan in groups:
        near = [spot for spot, position_mm in marks if _distance_mm(position_mm, koan) < STONE_REACH_MM]
        koan.marker_is_sure &= _is_plain(koan.marker, near)


def _is_plain(marker: Stone | None, near: Sequence[Spot]) -> bool:
    """Whether the marks near a koan leave no doubt about its stone. One that is mostly hidden gives a faint mark."""
    if marker is None:
        return all(spot.heat >= _PLAIN_HEAT for spot in near)  # A plain one here marks another koan.
    return any(_STONES[spot.mark] is marker and spot.heat >= _PLAIN_HEAT for spot in near)


def _share_out(groups: Sequence[Group], stones: Sequence[SeenStone]) -> None:
    if not stones or not groups:
        return
    distances = np.array([[_distance_mm(stone.position_mm, koan) for stone in stones] for koan in groups])
    pairs = zip(*linear_sum_assignment(np.minimum(distances, STONE_REACH_MM) ** 2), strict=True)
    owners = {stone: koan for koan, stone in pairs if distances[koan, stone] < STONE_REACH_MM}
    for index, stone in enumerate(stones):
        if index in owners:
            groups[owners[index]].marker = stone.stone
        elif distances[:, index].min() < STONE_REACH_MM:
            nearest = groups[int(distances[:, index].argmin())]
            nearest.flaws.append(TWO_STONES)
