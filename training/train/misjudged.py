"""Measures how well close calls foretell the touches and rays that are misread."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from koan.core import Koan, Relation
from koan.geometry import derive
from koan.solid import Solid
from vision.networks.axis import Axis
from vision.pipeline.candidates import koans_of, resolve
from vision.pipeline.classify import Prediction
from vision.pipeline.decode import NEGLIGIBLE, Description
from vision.pipeline.doubt.close_calls import TELLING_SHARES, Spread, close_calls, fitted_spread

# What to multiply the present shares by. A wrong ruling is worse than a question, so of those that do about equally
# well, the widest is taken.
_FACTORS = (1.45, 1.2, 1.0, 0.85, 0.7)
_ABOUT_EQUAL = 1.0


@dataclass(frozen=True)
class _Layout:
    """Those pieces of a koan whose shapes were read rightly: as they were fitted, and as they are."""

    solids: list[Solid]
    spreads: list[Spread]
    read: Koan
    truth: Koan


def _layouts(picture_cases: Sequence[tuple[Prediction, Axis | None]]) -> Iterator[_Layout]:
    truths = {id(prediction): axis for prediction, axis in picture_cases}
    for _, candidates in koans_of(resolve([prediction for prediction, _ in picture_cases])):
        right = {
            truth: each
            for each in candidates
            if each.is_likely
            and (truth := truths[id(each.prediction)])
            and Description.of(truth).shape == Description.of(each.axis).shape
        }
        if len(right) > 1:
            pieces = [(solid, each) for each in right.values() for solid in each.axis.solids]
            solids = [solid for solid, _ in pieces]
            spreads = [fitted_spread(each, each.axis) for _, each in pieces]
            yield _Layout(solids, spreads, derive(solids), derive([solid for axis in right for solid in axis.solids]))


def _surprises(layout: _Layout, factor: float) -> Iterator[float]:
    """For each relation, minus the log of the chance given to the truth if the spreads are scaled by `factor`."""
    spreads = [Spread(each.place_mm * factor, each.aim_rad * factor) for each in layout.spreads]
    chances = {(c.relation, c.piece, c.other): c.chance for c in close_calls(layout.read, layout.solids, spreads)}
    for relation in TELLING_SHARES:
        total = 0.0
        for i, j in (combinations if relation is Relation.TOUCHES else permutations)(range(len(layout.solids)), 2):
            chance = chances.get((relation, i, j), NEGLIGIBLE)
            is_misread = j in layout.read.pieces[i].related(relation) ^ layout.truth.pieces[i].related(relation)
            total -= math.log(chance if is_misread else 1 - chance)
        yield total


def telling_shares(pictures: Iterable[Sequence[tuple[Prediction, Axis | None]]]) -> list[float]:
    """The best `TELLING_SHARES` for tables of predictions, each with the axis that is really there."""
    surprises = np.zeros((len(_FACTORS), len(TELLING_SHARES)))
    for layout in (layout for picture_cases in pictures for layout in _layouts(picture_cases)):
        surprises += [list(_surprises(layout, factor)) for factor in _FACTORS]
    chosen = (surprises <= surprises.min(0) + _ABOUT_EQUAL).argmax(0)
    return [share * _FACTORS[index] for share, index in zip(TELLING_SHARES.values(), chosen, strict=True)]
