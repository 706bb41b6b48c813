"""Making one koan of two, and two of one."""

import math
from collections.abc import Iterable, Set
from itertools import product

import numpy as np

from koan.core import BUILT_ON, Koan, Piece, side_by_side
from koan.editing.moving import collide
from koan.editing.rebuilding import check_count, check_pieces
from koan.errors import ImpossibleKoanError, InputError
from koan.geometry import derive, ray_depth_mm
from koan.geometry.claims import Claim, overruled, renumbered, with_claims
from koan.posing.builders import beside
from koan.posing.clusters import foot_of
from koan.posing.layout import unsure_pieces, with_unsure
from koan.posing.placing import APART_MM
from koan.posing.shown import posed, poses_for
from koan.reading import Alternative, Reading
from koan.solid import Solid


def merge(first: Koan, second: Koan) -> Koan:
    """One koan of both, with the pieces of `second` last.

    Two parts of one table keep their places, and the geometry says how they meet. Otherwise `second` is put beside.
    """
    check_count(len(first) + len(second))
    here, there = list(poses_for(first)), list(poses_for(second))
    unsure = unsure_pieces(first, here) | {len(first) + index for index in unsure_pieces(second, there)}
    # Readings of neighbours may overlap by a millimetre or two.
    if not (first.solids and second.solids) or collide(here, there, 3.0):
        there = _out_of_the_way(there, here)
        unsure.update(range(len(first), len(first) + len(second)))
    new = {index: len(first) + index for index in range(len(second))}
    stated = [*overruled(posed(first)), *(renumbered(claim, new) for claim in overruled(posed(second)))]
    return with_claims(with_unsure(derive(here + there), unsure), stated)


def _out_of_the_way(group: list[Solid], others: list[Solid]) -> list[Solid]:
    """The group beside the others, turned so that the fewest rays pass between them."""
    middle, own = (foot_of(np.mean([solid.centre for solid in each], axis=0)) for each in (others, group))
    tried: list[tuple[int, list[Solid]]] = []
    for turn_rad, bearing_rad in product(np.arange(5) * math.tau / 5, np.arange(6) * math.tau / 6):
        moved = beside(
            [each.turned(turn_rad, own).moved(middle - own) for each in group], others, bearing_rad, APART_MM
        )
        rays = sum(ray_depth_mm(a, b) > -1 or ray_depth_mm(b, a) > -1 for a, b in product(moved, others))
        if not rays:
            return moved
        tried.append((rays, moved))
    return min(tried, key=lambda each: each[0])[1]


def split(koan: Koan, pieces: Set[int]) -> tuple[Koan, Koan]:
    """The koan without `pieces`, and a koan of them. Both keep their poses, their order and their own facts."""
    _require_partable(koan, pieces)
    whole = posed(koan)
    return whole.only(i for i in range(len(koan)) if i not in pieces), whole.only(sorted(pieces))


def join_in_place(first: Koan, second: Koan, between: Iterable[Claim]) -> Koan:
    """One koan of both as they lie, with the pieces of `second` last. Only the claims `between` them are added."""
    check_count(len(first) + len(second))
    return with_claims(side_by_side([first, second]), between)


def split_reading(reading: Reading, keys: Set[int]) -> tuple[Reading, Reading]:
    """The reading without the pieces that have `keys`, and a reading of them. Each keeps its own doubts.

    A piece that only a less likely alternative has goes with the piece that is nearest to it.
    """
    best = reading.alternatives[0]
    if not keys <= {*best.keys}:
        raise InputError("Choose pieces that the koan has; see how it is drawn now.")
    _require_partable(best.koan, {best.keys.index(key) for key in keys})
    places = {key: piece.solid.centre for key, piece in zip(best.keys, best.koan, strict=True) if piece.solid}

    def is_split_off(key: int, piece: Piece) -> bool:
        if key in best.keys or not places or not (solid := piece.solid):
            return key in keys
        return min(places, key=lambda other: math.dist(places[other], solid.centre)) in keys

    parts: tuple[list[Alternative], list[Alternative]] = [], []
    for each in reading.alternatives:
        sides = [is_split_off(key, piece) for key, piece in zip(each.keys, each.koan, strict=True)]
        for side, part in enumerate(parts):
            if indices := [index for index, own in enumerate(sides) if own == side]:
                part.append(each.only(indices))
    return Reading.of(parts[0], reading.flaws), Reading.of(parts[1], reading.flaws)


def _require_partable(koan: Koan, pieces: Set[int]) -> None:
    check_pieces(koan, *pieces)
    if not 0 < len(pieces) < len(koan):
        raise InputError("Choose some of the pieces for the second koan, and leave some in the first.")
    for i, each in enumerate(koan):
        for j in sorted(set[int]().union(*map(each.related, BUILT_ON))):
            if (i in pieces) != (j in pieces):
                raise ImpossibleKoanError(f"Pieces {i + 1} and {j + 1} are built together; keep them in one koan.")
