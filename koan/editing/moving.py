"""Turning and sliding pieces by hand. Touches and rays are then whatever the geometry finds."""

import math
from itertools import product

import numpy as np

from koan.core import Koan
from koan.editing.rebuilding import check_pieces
from koan.errors import InputError
from koan.geometry import derive
from koan.geometry.claims import differences, pieces_in, with_claims
from koan.geometry.distances import overlap_mm
from koan.geometry.stability import CLASH_MM
from koan.posing.blueprint import blueprint_of
from koan.posing.builders import beside
from koan.posing.clusters import cluster_members
from koan.posing.placing import foot_of
from koan.posing.shown import poses_for
from koan.solid import Solid


def turn(koan: Koan, piece: int, degrees: float) -> Koan:
    """`piece` and its stack turned anticlockwise, and pushed clear of any piece that they would then run into."""
    if not abs(degrees) <= 360:
        raise InputError("Turn a piece by at most 360 degrees.")
    solids, group, others = _moving_group(koan, piece)
    turned = [solids[i].turned(math.radians(degrees), foot_of(solids[piece].centre)) for i in group]
    if struck := [other for other in others if collide(turned, [other])]:
        x, y, _ = solids[piece].centre - np.mean([other.centre for other in struck], axis=0)
        for obstacles in (struck, others):
            turned = beside(turned, obstacles, math.atan2(y, x)) if collide(turned, others) else turned
    return _moved(koan, solids, dict(zip(group, turned, strict=True)))


def slide(koan: Koan, piece: int, x_mm: float, y_mm: float) -> Koan:
    """`piece` and its stack pushed along the table, until they have gone that far or meet another piece."""
    if not (distance := math.hypot(x_mm, y_mm)) <= 200:
        raise InputError("Slide a piece by at most 200 mm at a time.")
    solids, group, others = _moving_group(koan, piece)
    moving = [solids[i] for i in group]
    # Pieces read from a picture may overlap a little already. They must be able to come apart.
    allowed = [[max(overlap_mm(each, other), 0) + 0.01 for other in others] for each in moving]
    steps = math.ceil(distance * 2)
    for _ in range(steps):
        ahead = [each.moved((x_mm / steps, y_mm / steps, 0)) for each in moving]
        if any(
            overlap_mm(ahead[i], others[j]) > allowed[i][j] for i, j in product(range(len(ahead)), range(len(others)))
        ):
            break
        moving = ahead
    return _moved(koan, solids, dict(zip(group, moving, strict=True)))


def _moving_group(koan: Koan, piece: int) -> tuple[tuple[Solid, ...], list[int], list[Solid]]:
    """Every piece in space, the indices of those that move with this one, and the rest."""
    check_pieces(koan, piece)
    solids = poses_for(koan)
    blueprint = blueprint_of(derive(solids))
    group = next(members for column in blueprint.columns if piece in (members := cluster_members(blueprint, column)))
    return solids, group, [solid for i, solid in enumerate(solids) if i not in group]


def collide(these: list[Solid], those: list[Solid], depth_mm: float = CLASH_MM) -> bool:
    return any(overlap_mm(a, b) > depth_mm for a, b in product(these, those))


def _moved(koan: Koan, solids: tuple[Solid, ...], moves: dict[int, Solid]) -> Koan:
    """The koan after `moves`, without overruled facts between a piece that moved and one that did not."""
    claims = [each for each in differences(derive(solids), koan) if len({i in moves for i in pieces_in(each)}) == 1]
    return with_claims(derive([moves.get(i, solid) for i, solid in enumerate(solids)]), claims)
