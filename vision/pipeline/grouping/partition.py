"""Weighs the ways in which a table's axes could make koans.

The axes are linked by their shortest gaps into a tree, and a way is a choice of links to cut. No distance decides
that. The people at one table have a habit, of how widely they spread a koan and how much room they leave around it,
so a way is likely if one habit explains all its gaps, its koans are of usual sizes, and each has one stone.
"""

import heapq
import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy
from numpy.typing import NDArray

from koan.geometry import TOUCH_MM
from koan.solid import Floats
from vision.pipeline.grouping import markers
from vision.pipeline.grouping.gaps import shortest_tree

# Habits: the widest gap within a koan, and how many times that is the least gap between two. Each has its chance.
_WIDEST_MM = {4.0: 0.1, 7.0: 0.2, 10.0: 0.25, 14.0: 0.15, 20.0: 0.12, 27.0: 0.1, 36.0: 0.08}
_ROOMINESS = {0.8: 0.08, 1.15: 0.27, 1.5: 0.3, 2.1: 0.22, 3.0: 0.13}
# The share of gaps within koans that are touches, and the share of either kind that keep to no habit.
_TOUCHING, _ODD = 0.3, 0.012
# The share of koans with one axis, two, and so on. Each further axis is half as likely again.
_AXES = np.log([0.28, 0.34, 0.23, 0.09, 0.03])
# Added to the log chance of every koan. It evens out wrong joins and wrong cuts on rendered games.
_EACH_KOAN = 1.2
# Added to that of a picture having just one koan, as many do.
_ONE_KOAN = 1.5
_MOST_WAYS = 400
_NEGLIGIBLE_LOG_ODDS = 7.0

Cuts = frozenset[int]


def _habit_fits(gaps_mm: Floats) -> tuple[Floats, Floats, Floats]:
    """The log chance of each habit, and (habits, gaps) the log density of each gap within a koan and between two."""
    habits = np.array([(w, w * r, p * q) for (w, p), (r, q) in product(_WIDEST_MM.items(), _ROOMINESS.items())])
    widest, least, chances = habits.T[..., None]
    gaps = np.maximum(gaps_mm, TOUCH_MM)
    spread = scipy.special.log_expit((widest - gaps) / (0.6 + 0.07 * widest)) - np.log(widest)
    touching = scipy.special.log_expit((TOUCH_MM - gaps) / 0.7) - math.log(TOUCH_MM / 2)
    within = np.logaddexp(math.log(1 - _TOUCHING) + spread, math.log(_TOUCHING) + touching)
    within = np.logaddexp(within, math.log(_ODD / 14) - gaps / 14)
    beyond = 0.6 * least + 8
    between = scipy.special.log_expit((gaps - least) / (0.6 + 0.07 * least)) - np.log(beyond)
    between -= 2.5 * np.log1p(np.maximum(gaps - least, 0) / (1.5 * beyond))
    between = np.logaddexp(
        between, math.log(_ODD / 30) + scipy.special.log_expit(gaps - 3 * TOUCH_MM) - np.log1p(gaps / 60) * 2
    )
    return np.log(chances[:, 0]), within, between


@dataclass(frozen=True)
class Partition:
    """Axes divided into `koans`, and the `links` of their tree. What lies beyond a cut link is a whole koan."""

    koans: list[list[int]]
    #: Each has its two axes, the chance that it is misjudged, and the axes of its koan that lie beyond it.
    links: list[tuple[int, int, float, list[int]]]


class _LinkTree:
    """The shortest links between axes. Link `i` joins the axis `order[i + 1]` to its parent, earlier in `order`."""

    def __init__(self, gaps_mm: Floats, ties: Floats, gains: Floats) -> None:
        # Axes that are known to belong together are linked first, and those known not to last.
        self.order, self.parents = shortest_tree((gaps_mm + 1) * np.exp(-0.3 * ties))
        links = self.order[1:], self.parents
        self.gaps_mm, self._gains = gaps_mm[links], gains
        priors, within, between = _habit_fits(self.gaps_mm)
        self._uncut, self._cutting = priors + within.sum(1), between - within - ties[links]
        #: The links of which some habit leaves any doubt.
        self.open: list[int] = np.flatnonzero(
            (self._cutting.max(0) > -_NEGLIGIBLE_LOG_ODDS - 4) & (self._cutting.min(0) < _NEGLIGIBLE_LOG_ODDS + 4)
        ).tolist()

    def first_ways(self) -> set[Cuts]:
        """What each habit would make of the gaps alone."""
        return {frozenset(np.flatnonzero(row > 0).tolist()) for row in self._cutting}

    def labels(self, cuts: Cuts) -> NDArray[np.intp]:
        """The number of each axis's koan."""
        labels, count = [0] * len(self.order), 0
        for link, (axis, parent) in enumerate(zip(self.order[1:], self.parents, strict=True)):
            count += link in cuts
            labels[axis] = count if link in cuts else labels[parent]
        return np.array(labels)

    def log_chance(self, cuts: Cuts) -> float:
        labels = self.labels(cuts)
        sizes = np.bincount(labels)
        usual = _AXES[np.minimum(sizes, len(_AXES)) - 1].sum() - math.log(2) * np.maximum(sizes - len(_AXES), 0).sum()
        gains = np.maximum.reduceat(self._gains[labels.argsort()], sizes.cumsum() - sizes)
        by_habit = self._uncut + self._cutting[:, list(cuts)].sum(1)
        usual += _EACH_KOAN * len(sizes) + _ONE_KOAN * (not cuts)
        return float(np.logaddexp.reduce(by_habit) + usual + markers.log_chance(gains))


def _likely_ways(tree: _LinkTree) -> dict[Cuts, float]:
    """Ways with their log chances, found by changing one link at a time, always in the likeliest not yet varied."""
    ways = {cuts: tree.log_chance(cuts) for cuts in tree.first_ways()}
    waiting = [(-chance, sorted(cuts)) for cuts, chance in ways.items()]
    heapq.heapify(waiting)
    while waiting:
        chance, cuts = heapq.heappop(waiting)
        best = max(ways.values())
        if -chance < best - _NEGLIGIBLE_LOG_ODDS / 2 or (len(ways) > _MOST_WAYS and -chance < best):
            break
        for other in (frozenset(cuts) ^ {link} for link in tree.open):
            if other not in ways:
                ways[other] = tree.log_chance(other)
                heapq.heappush(waiting, (-ways[other], sorted(other)))
    return ways


def best_partition(gaps_mm: Floats, ties: Floats, gains: Floats) -> Partition:
    """The likeliest koans that some axes make.

    `gaps_mm` and `ties` are (axes, axes): a tie is the log of the odds, on other evidence, that two are of one koan.
    `gains` are as `markers.marking_gains` gives them.
    """
    tree = _LinkTree(gaps_mm, ties, gains)
    ways = _likely_ways(tree)
    best = max(ways, key=ways.__getitem__)
    weights = {cuts: math.exp(chance - ways[best]) for cuts, chance in ways.items()}
    doubts = np.zeros(len(tree.parents))
    for cuts, weight in weights.items():
        doubts[list(cuts ^ best)] += weight
    labels = tree.labels(best)
    sides = [tree.labels(best | {link}) for link in range(len(doubts))]
    beyond = [np.flatnonzero(side == side[axis]).tolist() for side, axis in zip(sides, tree.order[1:], strict=True)]
    links = zip(tree.order[1:], tree.parents, (doubts / sum(weights.values())).tolist(), beyond, strict=True)
    return Partition([np.flatnonzero(labels == label).tolist() for label in range(len(best) + 1)], list(links))
