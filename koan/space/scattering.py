"""Makes up places for a koan that has no poses, so that a sample of such koans varies in space as real ones do."""

import math
from collections import defaultdict
from functools import lru_cache
from itertools import product
from random import Random

from koan.core import Koan
from koan.geometry import heading_rad
from koan.posing.stated import solids_as_stated
from koan.solid import Floats, Solid

_CELL_MM = 55.0
#: Eighths of a turn. People mostly lay pieces square to one another.
_HEADINGS = (0, 0, 0, 1, 2, 2, 4, 4, 6, 7)
_TIP_TO_TIP_SHARE = 0.2


@lru_cache(maxsize=32)
def scattered(koan: Koan) -> tuple[Solid, ...]:
    """Each stack or lone piece on a grid. The same pieces always get the same places, which ignore touches and rays."""
    solids = list(solids_as_stated(koan))
    random = Random(" ".join(f"{piece.colour}{piece.size}{piece.orientation}" for piece in koan))
    groups = defaultdict(list)
    for index, solid in enumerate(solids):
        groups[round(solid.base[0] / 1000)].append(index)
    side = range(math.isqrt(len(groups)) + 2)
    tips: list[Floats] = []
    for members, (x, y) in zip(groups.values(), random.sample(list(product(side, side)), len(groups)), strict=True):
        last = solids[members[-1]]
        lies = last.axis[2] < 0
        turn = random.choice(_HEADINGS) * math.tau / 8 - heading_rad(last)
        meets = lies and tips and random.random() < _TIP_TO_TIP_SHARE
        pivot = last.tip if meets else last.centre
        shift = ((tips[-1] if meets else (x * _CELL_MM, y * _CELL_MM, 0)) - pivot) * (1, 1, 0)
        for index in members:
            solids[index] = solids[index].turned(turn, pivot).moved(shift)
        tips += [solids[members[-1]].tip] if lies else []
    return tuple(solids)
