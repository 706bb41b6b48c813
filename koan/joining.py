"""Making one koan of two, and two of one."""

import math
from collections.abc import Set
from itertools import product

import numpy as np

from koan.builders import beside
from koan.claims import Claim, Related, overruled, pieces_in, renumbered, with_claims
from koan.core import Koan, Piece, Relation
from koan.errors import ImpossibleKoanError, InputError
from koan.geometry import derive, ray_depth_mm
from koan.moving import collide
from koan.placing import APART_MM, level
from koan.rebuilding import check_count, check_pieces
from koan.solid import Solid
from koan.staging import posed, poses_for


def merge(first: Koan, second: Koan) -> Koan:
    """One koan of both, with the pieces of `second` last.

    Two parts of one table keep their places, and the geometry says how they meet. Otherwise `second` is put beside.
    """
    check_count(len(first) + len(second))
    here, there = list(poses_for(first)), list(poses_for(second))
    # Readings of neighbours may overlap by a millimetre or two.
    if not (first.solids and second.solids) or collide(here, there, 3.0):
        there = _out_of_the_way(there, here)
    stated = [*overruled(posed(first)), *(_shifted(claim, len(first)) for claim in overruled(posed(second)))]
    return with_claims(derive(here + there), stated)


def _shifted(claim: Claim, by: int) -> Claim:
    return renumbered(claim, {index: index + by for index in pieces_in(claim)})


def _out_of_the_way(group: list[Solid], others: list[Solid]) -> list[Solid]:
    """The group beside the others, turned so that the fewest rays pass between them."""
    middle, own = (level(np.mean([solid.centre for solid in each], axis=0)) for each in (others, group))
    best: tuple[int, list[Solid]] | None = None
    for turn_rad, bearing_rad in product(np.arange(5) * math.tau / 5, np.arange(6) * math.tau / 6):
        moved = beside(
            [each.turned(turn_rad, own).moved(middle - own) for each in group], others, bearing_rad, APART_MM
        )
        rays = sum(ray_depth_mm(a, b) > -1 or ray_depth_mm(b, a) > -1 for a, b in product(moved, others))
        if best is None or rays < best[0]:
            best = rays, moved
        if not rays:
            break
    assert best is not None
    return best[1]


def split(koan: Koan, pieces: Set[int]) -> tuple[Koan, Koan]:
    """The koan without `pieces`, and a koan of them. Both keep their poses, their order and their own facts."""
    for piece in pieces:
        check_pieces(koan, piece)
    if not 0 < len(pieces) < len(koan):
        raise InputError("Choose some of the pieces for the second koan, and leave some in the first.")
    for i, each in enumerate(koan):
        for j in sorted(each.related(Relation.STACKED_ON) | each.rests_on | each.inside):
            if (i in pieces) != (j in pieces):
                raise ImpossibleKoanError(f"Pieces {i + 1} and {j + 1} are built together; keep them in one koan.")
    whole = posed(koan)
    return _only(whole, [i for i in range(len(koan)) if i not in pieces]), _only(whole, sorted(pieces))


def _only(koan: Koan, indices: list[int]) -> Koan:
    new = {old: new for new, old in enumerate(indices)}
    chosen = [koan.pieces[i] for i in indices]
    bare = [Piece(each.colour, each.size, each.orientation, each.grounded, pose=each.pose) for each in chosen]
    claims = [
        Related(new[i], relation, new[j], True, one_way=True)
        for i, relation in product(indices, Relation)
        for j in koan.pieces[i].related(relation) & new.keys()
    ]
    return with_claims(Koan(tuple(bare)), claims)
