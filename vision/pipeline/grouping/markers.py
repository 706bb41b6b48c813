"""Which stone marks which koan."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from koan.solid import Floats
from koan.words import Stone
from vision.matching import cheapest_pairs
from vision.table import SeenStone

# How many times likelier a stone is to lie close by a koan as its marker than by chance, on a table where half are
# marked. That holds until its centre is the first distance from the koan, and falls by e with each of the second.
_LOG_ODDS, _USUAL_MM, _FALL_MM = 4.0, 27.0, 6.0
# People put a stone nearer to its own koan than to any other. The odds fall by e with each this much that it is not.
_FURTHER_MM = 3.5
# What is added to each gain when stones are shared out, since most koans have one.
_MOSTLY_MARKED = 1.0
#: A stone with more gain than this is plainly beside an axis.
PLAIN_GAIN = 2.5
_FAR_FETCHED = -6.0
# What share of the koans have a stone, and how often a table is like that.
_MARKED_SHARES, _THEIR_CHANCES = np.array([0.02, 0.5, 0.85, 0.97]), np.array([0.25, 0.1, 0.4, 0.25])


def marking_gains(distances_mm: Floats, stones: Sequence[SeenStone]) -> Floats:
    """(axes, stones): the log of how much better each stone is explained as the marker of each axis's koan."""
    if not distances_mm.size:
        return distances_mm
    placed = _LOG_ODDS - np.logaddexp(0, (distances_mm - _USUAL_MM) / _FALL_MM)
    placed -= (distances_mm - distances_mm.min(0)) / _FURTHER_MM
    chances = np.array([stone.chance for stone in stones])
    # One that marks nothing is a stray, or was never a stone.
    return np.asarray(placed + np.log(chances / (chances + (1 - chances) * math.exp(_LOG_ODDS))))


def _assigned(gains: Floats) -> tuple[float, dict[int, int]]:
    """The best way to give koans a stone each, or none: its total gain, and the stone of each marked koan."""
    owners = {koan: stone for koan, stone in cheapest_pairs(-np.maximum(gains, 0)) if gains[koan, stone] > 0}
    return float(sum(gains[pair] for pair in owners.items())), owners


def log_chance(gains: Floats) -> float:
    """How well some koans explain the stones, given the (koans, stones) gains."""
    total, owners = _assigned(gains + _MOSTLY_MARKED)
    marked = len(owners)
    shares = _MARKED_SHARES**marked * (1 - _MARKED_SHARES) ** (len(gains) - marked)
    return total - _MOSTLY_MARKED * marked + math.log(shares @ _THEIR_CHANCES + 1e-300)


def markers(gains: Floats, stones: Sequence[SeenStone]) -> list[tuple[Stone | None, float]]:
    """Each koan's likeliest stone, and the probability that it is of that colour, or that there is none."""
    gains = gains + _MOSTLY_MARKED
    best, owners = _assigned(gains)
    found = []
    for koan, own in enumerate(gains):
        others = np.delete(gains, koan, 0)
        totals: dict[Stone | None, float] = {None: _assigned(others)[0] if koan in owners else best}
        for index in np.flatnonzero(own > _FAR_FETCHED).tolist():
            total = own[index] + _assigned(np.delete(others, index, 1))[0]
            totals[stones[index].stone] = float(np.logaddexp(totals.get(stones[index].stone, -np.inf), total))
        marker = stones[owners[koan]].stone if koan in owners else None
        found.append((marker, float(scipy.special.softmax(list(totals.values()))[list(totals).index(marker)])))
    return found
