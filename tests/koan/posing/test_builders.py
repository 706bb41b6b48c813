import math
from itertools import combinations, product

import pytest

from koan.errors import ImpossibleKoanError
from koan.geometry import derive, slant_deg
from koan.geometry.distances import gap_mm
from koan.geometry.stability import clash_mm, is_propped
from koan.posing.builders import HOOK_SLANT_DEG, beside, flat, hook, lean, lying, tower, upright
from koan.words import Colour, Size

KINDS = S, M, L = [(Colour.RED, size) for size in Size]


@pytest.mark.parametrize("kind", KINDS)
def test_a_flat_piece_lies_on_a_face_and_points_along_its_heading(kind):
    solid = flat(kind, (5, 7), math.pi / 2)
    assert sorted(solid.vertices[:, 2])[:3] == pytest.approx([0, 0, 0], abs=1e-9)
    assert solid.base[:2] == pytest.approx([5, 7])
    assert solid.tip[0] == pytest.approx(5)
    assert solid.tip[1] > 7 + kind[1].height_mm * 0.95


def test_heights_in_towers():
    assert [solid.tip[2] for solid in tower([L, M, S])] == pytest.approx([44.45, 52.95, 61.45])
    assert [solid.base[2] for solid in tower([S, M, L])] == [0, 0, 0]
    assert [solid.base[2] for solid in tower([S, L, L], step_mm=7)] == pytest.approx([0, 0, 7])


@pytest.mark.parametrize("build", [tower, lying])
def test_every_column_of_three_can_be_built(build):
    for kinds in product(KINDS, repeat=3):
        solids = build(kinds, (3, 4), 1.0)
        assert [clash_mm(a, b) for a, b in combinations(solids, 2)] == [0, 0, 0]
        assert min(solid.lowest_mm for solid in solids) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("slant", [HOOK_SLANT_DEG[0], 40, HOOK_SLANT_DEG[1]])
@pytest.mark.parametrize(("kind", "support"), list(product(KINDS, KINDS)), ids=lambda kind: kind[1])
def test_any_piece_hooks_on_any_other(kind, support, slant):
    post = upright(support, (9, 9), 0.4)
    hooked = hook(kind, post, slant, side=3)
    below, above = derive([post, hooked])
    assert (above.orientation, above.rests_on, above.touches, above.stacked_on) == ("weird", {0}, {0}, None)
    assert below.points_at == {1}
    assert slant_deg(hooked)[0] == pytest.approx(slant)
    assert clash_mm(post, hooked) == 0
    assert hooked.lowest_mm > 0


def test_a_hooked_piece_leans_out_over_the_chosen_side():
    headings = [hook(S, upright(L), side=side).axis[:2].round(2).tolist() for side in range(4)]
    assert headings == [[0.64, 0], [0, 0.64], [-0.64, 0], [0, -0.64]]


@pytest.mark.parametrize("gap", [0, 1.5, 10])
def test_beside_leaves_the_gap_that_was_asked_for(gap):
    lower, upper = beside(tower([L, S]), [upright(M)], math.pi / 2, gap)
    assert gap_mm(lower, upright(M)) == pytest.approx(gap, abs=0.05 * gap + 1e-6)
    assert upper.base[:2] == pytest.approx(lower.base[:2])
    assert lower.base[1] > 20


def test_beside_leaves_a_group_alone_if_nothing_is_on_its_line():
    assert beside([upright(S)], [upright(S, (0, 100))], 0) == [upright(S)]


@pytest.mark.parametrize(("kind", "support", "tilt"), [(M, L, 65), (L, L, 65), (S, S, 65), (L, S, 125), (M, M, 125)])
def test_a_leaning_piece_has_an_end_on_the_table_and_its_side_on_the_support(kind, support, tilt):
    log = flat(support)
    leaner = lean(kind, log, tilt_deg=tilt)
    piece = derive([log, leaner]).pieces[1]
    assert (piece.orientation, piece.grounded, piece.rests_on) == ("weird", True, {0})
    assert gap_mm(log, leaner) < 0.01
    assert clash_mm(log, leaner) < 0.01
    assert (abs(leaner.tip[2]) < 0.01) == (tilt > 105)
    assert not is_propped(leaner.moved((0, 5, 0)), log)


@pytest.mark.parametrize("tilt", [3, 106])
def test_a_piece_that_would_be_upright_or_flat_does_not_lean(tilt):
    with pytest.raises(ImpossibleKoanError, match="would not stay"):
        lean(M, flat(L), tilt_deg=tilt)


def test_clashes():
    assert clash_mm(upright(L), upright(L, (26, 0))) == 0
    assert clash_mm(upright(L), upright(L, (20, 0))) == pytest.approx(5.4, abs=0.25)
    assert clash_mm(upright(L), upright(L)) == pytest.approx(6.5)
    assert clash_mm(flat(L, (-35, 0)), upright(L)) > 5
