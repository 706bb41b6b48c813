"""Corrects a koan's chances for what its axes, weighed one by one, cannot know."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from koan.reading import Alternative


class Weights(NamedTuple):
    """`lone` is added to the log of the odds against the likeliest reading, and `fall` times the log of the axes is
    taken off it. `behind` is the chance of a missed piece if every place around the koan is hidden.
    """

    lone: float
    fall: float
    behind: float


#: `python -m training doubt` measures these.
WEIGHTS = Weights(0.46, 0.89, 0.15)
# Too few koans have more axes than this for the fall to be known beyond it.
_MOST_AXES = 4


def _odds_factor(axes: int, weights: Weights) -> float:
    return math.exp(weights.lone - weights.fall * math.log(min(axes, _MOST_AXES)))


def corrected(chance: float, axes: int, weights: Weights = WEIGHTS) -> float:
    """The chance of the likeliest reading, given the product of its axes' chances.

    Each axis allows for the same poor light and focus, so several allow for it too much, and a lone one too little.
    """
    return chance / (chance + (1 - chance) * _odds_factor(axes, weights))


def reweighed(alternatives: Sequence[Alternative], axes: int) -> list[Alternative]:
    """Alternatives, likeliest first, with the first `corrected`. The others and the unforeseen share the rest."""
    best, *others = alternatives
    chance = corrected(min(best.probability, 1.0), axes)
    share = chance / best.probability * _odds_factor(axes, WEIGHTS)
    # The first stays first.
    share = min(share, chance / others[0].probability) if others else share
    rest = (replace(each, probability=each.probability * share) for each in others)
    return [replace(best, probability=chance), *rest]


def chance_of_none_behind(hidden_share: float, weights: Weights = WEIGHTS) -> float:
    """The chance that no piece was missed, where this share of the places around a koan lie behind pieces."""
    return 1 - weights.behind * hidden_share
