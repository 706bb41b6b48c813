"""Which axes make one koan, which stone marks it, and which pieces are only spares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np
import scipy

from koan.geometry import ray_depth_mm
from koan.solid import Floats
from koan.words import Stone
from vision.networks.axis import Axis, Posture
from vision.pipeline.grouping import markers
from vision.pipeline.grouping.gaps import footprint, gaps_mm
from vision.pipeline.grouping.history import History
from vision.pipeline.grouping.partition import Partition, best_partition
from vision.pipeline.grouping.supply import supplies
from vision.table import SUPPLY, UNCLEAR_GROUPING, Followed, SeenStone

BY_SPARES = "Spare pieces lie against this koan; check that it has all of its own."
# Spares are set aside before koans are told apart, so one that is this near to a koan may be a piece of it.
_BY_SPARES_MM = 6.0
# A grouping that is wrong with more than this chance is asked about.
_DOUBTFUL = 0.1
# The least chance of a sure stone. Its doubt comes on top of the koan's.
_LEAST_SURE_STONE = 0.97
# People spread a koan out to make one piece point at another. This is the log of the odds that such a ray gives.
_AIMED, _AIMED_MM = 0.9, 60.0
# A piece that is this far off the table hangs on a tip, and is no bridge between two others.
_ALOFT_MM = 15.0


@dataclass
class Group:
    """One koan, or some spares. `axes` and `may_part` index the given axes, and `may_join` the groups."""

    axes: list[int]
    marker: Stone | None = None
    marker_is_sure: bool = True
    may_join: int | None = None
    may_part: list[int] = field(default_factory=list)
    flaws: list[str] = field(default_factory=list)
    #: How likely it is to have just these axes, but for what is asked about.
    chance: float = 1.0


def group(
    axes: Sequence[Axis], stones: Sequence[SeenStone] = (), followed: Sequence[Followed] | None = None
) -> list[Group]:
    """The koans that some axes make. `followed` are those that a fixed camera saw last time, if it is one."""
    if not axes:
        return []
    history = History(axes, stones, followed or ())
    every, stones = history.axes, history.stones
    outlines = [_place(axis) for axis in every]
    gaps = gaps_mm(outlines, outlines)
    gains = markers.marking_gains(gaps_mm(outlines, [stone.position_mm[None, :2] for stone in stones]), stones)
    ties = np.zeros_like(gaps) if followed is None else history.ties(gaps)
    is_claimed = (gains.max(1, initial=0) > markers.PLAIN_GAIN) | history.settled
    spares = supplies(every, gaps, is_claimed.tolist())
    rest = sorted(set(range(len(every))).difference(*spares))
    groups = [Group(each, flaws=[SUPPLY]) for each in spares]
    if rest:
        among = np.ix_(rest, rest)
        partition = best_partition(gaps[among], ties[among] + _aims([every[i] for i in rest], gaps[among]), gains[rest])
        if followed is not None:
            partition = _suspected(partition, history.suspicions(gaps)[among])
        koans = _koans(partition, rest, gains[rest], stones)
        for koan in koans:
            koan.flaws += [BY_SPARES] * any(gaps[np.ix_(koan.axes, each)].min() < _BY_SPARES_MM for each in spares)
        groups = koans + groups
    return _of_first(len(axes), groups)


def _place(axis: Axis) -> Floats:
    """The footprint by which gaps are judged. A piece on a tip may jut out over a neighbour and stay apart."""
    outline = footprint(axis.solids)
    if axis.posture is Posture.HOOKED and axis.top.lowest_mm > _ALOFT_MM:
        return np.asarray((outline + axis.top.base[:2]) / 2)
    return outline


def _aims(axes: Sequence[Axis], gaps: Floats) -> Floats:
    ties = np.zeros_like(gaps)
    for i, j in permutations(range(len(axes)), 2):
        if axes[i].posture is Posture.FLAT and gaps[i, j] < _AIMED_MM and _faces(axes[i], axes[j]):
            ties[i, j] = ties[j, i] = max(ties[i, j], _AIMED * (ray_depth_mm(axes[i].top, axes[j].foot) > 0))
    return ties


def _faces(pointer: Axis, target: Axis) -> bool:
    return bool((target.middle - pointer.middle) @ pointer.top.axis > 0.6 * math.dist(target.middle, pointer.middle))


def _suspected(partition: Partition, suspicions: Floats) -> Partition:
    """The same koans, with more doubt about each link within one that is suspect."""
    homes = {axis: number for number, koan in enumerate(partition.koans) for axis in koan}
    links = [
        (
            a,
            b,
            float(scipy.special.expit(scipy.special.logit(doubt) + suspicions[a, b] * (homes[a] == homes[b]))),
            beyond,
        )
        for a, b, doubt, beyond in partition.links
    ]
    return replace(partition, links=links)


def _koans(partition: Partition, indices: Sequence[int], gains: Floats, stones: Sequence[SeenStone]) -> list[Group]:
    """The groups of a partition, with their stones. One with several doubts about its grouping gets the gravest."""
    marks = markers.markers(np.array([gains[koan].max(0) for koan in partition.koans]), stones)
    groups = [
        Group([indices[axis] for axis in koan], marker, chance >= _LEAST_SURE_STONE)
        for koan, (marker, chance) in zip(partition.koans, marks, strict=True)
    ]
    homes = {axis: number for number, koan in enumerate(partition.koans) for axis in koan}
    for a, b, doubt, beyond in sorted(partition.links, key=lambda link: -link[2]):
        for own, other in {homes[a]: homes[b], homes[b]: homes[a]}.items():
            if doubt <= _DOUBTFUL:
                groups[own].chance *= 1 - doubt
            elif not groups[own].flaws:
                groups[own].flaws.append(UNCLEAR_GROUPING)
                if own == other:
                    groups[own].may_part = [indices[axis] for axis in beyond]
                else:
                    groups[own].may_join = other
    return groups


def _of_first(count: int, groups: Sequence[Group]) -> list[Group]:
    """The groups without those axes that were only remembered."""
    kept = [number for number, each in enumerate(groups) if min(each.axes) < count]
    for each in groups:
        each.axes, each.may_part = ([axis for axis in listed if axis < count] for listed in (each.axes, each.may_part))
        each.may_join = kept.index(each.may_join) if each.may_join in kept else None
        each.may_part = each.may_part if each.may_part != each.axes else []
    return [groups[number] for number in kept]
