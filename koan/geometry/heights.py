"""Which pieces are higher than others, and which have their tips within others.

A koan states neither, so both are measured, on the solids that `koan.posing.stated` gives.
"""

from collections.abc import Sequence

from koan.core import Koan
from koan.geometry import TOUCH_MM, has_tip_within, top_mm
from koan.solid import Solid


def higher_than(solids: Sequence[Solid]) -> list[set[int]]:
    """For each piece, those that it is higher than."""
    tops = [top_mm(solid) for solid in solids]
    return [{index for index, other in enumerate(tops) if top - other > TOUCH_MM} for top in tops]


def partly_inside(koan: Koan, solids: Sequence[Solid]) -> list[set[int]]:
    """For each piece, those that it is at least partly inside."""
    found = [
        {*piece.inside, *(other for other in piece.points_at if has_tip_within(solid, solids[other]))}
        for piece, solid in zip(koan, solids, strict=True)
    ]
    for index, piece in enumerate(koan):
        if piece.stacked_on is not None:
            found[piece.stacked_on].add(index)
    return found
