"""From a blueprint to a koan that a person can build: real poses, facts from the geometry, and no close calls."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice, pairwise, permutations
from random import Random

from companion.rules.pyramids.arranging import arrangements
from koan.core import Koan, Relation
from koan.geometry import are_near, derive, ray_depth_mm, share_axis, slant_deg
from koan.geometry.claims import Claim, Grounded, Oriented, Related, with_claims
from koan.geometry.stability import CLASH_MM, clash_mm, is_propped
from koan.posing.blueprint import Blueprint
from koan.posing.layout import lay_out
from koan.solid import Solid
from koan.space.outcomes import hangs_on_space
from koan.words import Orientation

# About a third of a second on a desktop core. A plan that needs more is dropped for another.
_EFFORT = 4000
#: Each takes about a millisecond for each piece.
ARRANGEMENTS = 50
#: Gaps, depths of a ray, heights and slants within these ranges are close calls: a careful hand could go either way.
CLOSE_GAP_MM = (1.0, 3.0)
CLOSE_RAY_MM = (-1.5, 0.4)
CLOSE_HEIGHT_MM = (0.8, 3.0)
CLOSE_SLANT_DEG = (3.0, 12.0)


def build(
    blueprint: Blueprint,
    verdicts: Callable[[Koan], object],
    fits: Callable[[Koan], bool] | None = None,
    seed: float = 0,
) -> Koan | None:
    """The koan at poses that stand, if some are found at which no close call could change its `verdicts`.

    If those hang on directions or distances, the pieces are turned and spaced, as `seed` decides, until the koan
    `fits`. By default that is when it gets the blueprint's verdicts.
    """
    if not _balanced(blueprint):
        return None
    layout = lay_out(blueprint.koan, _EFFORT)
    if not layout.exact:
        return None
    koan = derive(layout.solids)
    expected = verdicts(blueprint.koan)
    if not hangs_on_space(blueprint.koan, verdicts):
        return koan if verdicts(koan) == expected and is_clear(koan, verdicts) else None
    tried = islice(chain(arrangements(koan, Random(seed)), [koan]), ARRANGEMENTS)
    wanted = fits or (lambda each: verdicts(each) == expected)
    return next((each for each in tried if wanted(each) and is_clear(each, verdicts)), None)


def is_clear(koan: Koan, verdicts: Callable[[Koan], object]) -> bool:
    """Whether a posed koan stands, and no close call could change its `verdicts`."""
    if hangs_on_space(koan, verdicts) or not can_stand(koan):
        return False
    expected = verdicts(koan)
    return all(verdicts(with_claims(koan, [claim])) == expected for claim in close_calls(koan))


def _balanced(blueprint: Blueprint) -> bool:
    """Whether no lying stack topples, as one does if it is long or its inner piece is the larger."""
    sizes = ([blueprint.kinds[i][1].pips for i in column.members] for column in blueprint.columns if column.flat)
    return all(len(pips) <= 2 and all(inner <= outer for inner, outer in pairwise(pips)) for pips in sizes)


def can_stand(koan: Koan) -> bool:
    """Whether a posed koan has nothing through the table or another piece, and everything held up."""
    solids = koan.solids or ()
    if any(solid.lowest_mm < -CLASH_MM for solid in solids):
        return False
    if any(are_near(a, b, 0.5) and clash_mm(a, b) > CLASH_MM for a, b in combinations(solids, 2)):
        return False
    return bool(solids) and all(_is_held(koan, solids, index) for index in range(len(koan)))


def _is_held(koan: Koan, solids: Sequence[Solid], index: int) -> bool:
    piece = koan.pieces[index]
    if piece.orientation is Orientation.WEIRD and piece.grounded:
        return any(is_propped(solids[index], solids[other]) for other in piece.rests_on)
    return piece.grounded or bool(piece.rests_on) or any(other.stacked_on == index for other in koan)


def close_calls(koan: Koan) -> Iterator[Claim]:
    """For each fact of a posed koan that is a close call, the opposite. Pieces on one axis are held to theirs."""
    solids = koan.solids or ()
    for i, (piece, solid) in enumerate(zip(koan, solids, strict=True)):
        seated = piece.stacked_on is not None or any(other.stacked_on == i for other in koan)
        if not seated and CLOSE_HEIGHT_MM[0] < solid.lowest_mm < CLOSE_HEIGHT_MM[1]:
            yield Grounded(i, not piece.grounded)
        for lie, slant in zip((Orientation.UPRIGHT, Orientation.FLAT), slant_deg(solid), strict=True):
            if CLOSE_SLANT_DEG[0] < slant < CLOSE_SLANT_DEG[1]:
                yield Oriented(i, Orientation.WEIRD if piece.orientation is lie else lie)
    for (i, a), (j, b) in permutations(enumerate(solids), 2):
        piece = koan.pieces[i]
        if share_axis(a, b):
            continue
        if i < j and are_near(a, b, CLOSE_GAP_MM[1]) and not are_near(a, b, CLOSE_GAP_MM[0]):
            yield Related(i, Relation.TOUCHES, j, j not in piece.touches)
        can_meet = piece.orientation is not Orientation.UPRIGHT or koan.pieces[j].orientation is Orientation.WEIRD
        if can_meet and CLOSE_RAY_MM[0] < ray_depth_mm(a, b) < CLOSE_RAY_MM[1]:
            yield Related(i, Relation.POINTS_AT, j, j not in piece.points_at)
