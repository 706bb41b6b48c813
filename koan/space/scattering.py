"""Makes up places for a koan that has no poses, so that a sample of such koans varies in space as real ones do."""

import math
from functools import cache
from itertools import product
from random import Random

from koan.core import Koan
from koan.posing.builders import on_table, usual_tilt_rad
from koan.solid import STACK_STEP_MM, Pose, Solid, aimed
from koan.words import Colour, Orientation, Size

_CELL_MM = 55.0
#: Eighths of a turn. People mostly lay pieces square to one another.
_HEADINGS = (0, 0, 0, 1, 2, 2, 4, 4, 6, 7)
_TIP_TO_TIP_SHARE = 0.2


def scattered(koan: Koan) -> tuple[Solid, ...]:
    """Each stack or lone piece on a grid. The same pieces always get the same places, which ignore touches and rays.

    Heights are rough, and it uses no arrays, since a wording may be tried on hundreds of koans while someone waits.
    """
    random = Random(" ".join(f"{piece.colour}{piece.size}{piece.orientation}" for piece in koan))
    groups = koan.groups()
    side = range(math.isqrt(len(groups)) + 2)
    solids: dict[int, Solid] = {}
    last_tip = None
    for members, cell in zip(groups, random.sample(list(product(side, side)), len(groups)), strict=True):
        heading = random.choice(_HEADINGS)
        last = koan.pieces[members[-1]]
        _, to_tip = _centred(last.size, last.orientation, heading)
        centre = complex(*cell) * _CELL_MM
        if last.orientation is Orientation.FLAT:
            if last_tip is not None and random.random() < _TIP_TO_TIP_SHARE:
                centre = last_tip - to_tip
            last_tip = centre + to_tip
        for index in members:
            piece = koan.pieces[index]
            pose, _ = _centred(piece.size, piece.orientation, heading)
            x, y, z = pose.position_mm
            base = x + centre.real, y + centre.imag, z + STACK_STEP_MM * (not piece.grounded)
            solids[index] = Solid(piece.colour, piece.size, Pose(base, pose.rotation))
    return tuple(solids[index] for index in range(len(koan)))


@cache
def _centred(size: Size, orientation: Orientation, heading: int) -> tuple[Pose, complex]:
    """The pose of a piece on the table with its centre over the origin, and where its tip is as seen from above."""
    solid = on_table((Colour.RED, size), aimed(heading * math.tau / 8, usual_tilt_rad(size, orientation)))
    solid = solid.moved(solid.centre * (-1, -1, 0))
    return solid.pose, complex(*solid.tip[:2])
