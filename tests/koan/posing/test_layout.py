from itertools import combinations

import pytest

from koan.describing import describe_pieces
from koan.geometry import are_near, derive
from koan.geometry.claims import differences, overruled
from koan.geometry.stability import clash_mm, is_propped
from koan.notation import parse_koan
from koan.posing.blueprint import blueprint_of
from koan.posing.layout import QUICK_EFFORT, lay_out, without_poses
from koan.serial import koan_from_json, koan_to_json
from koan.steps import building_steps

#: A layout's pieces are chained within this distance, so that they look like one koan.
KOAN_GAP_MM = 40.0


def assert_buildable(solids):
    assert min(solid.lowest_mm for solid in solids) == pytest.approx(0, abs=1e-6)
    assert all(clash_mm(a, b) <= 0.3 for a, b in combinations(solids, 2))
    chained = [solids[0]]
    for solid in chained:
        chained += [other for other in solids if other not in chained and are_near(solid, other, KOAN_GAP_MM)]
    assert len(chained) == len(solids)


@pytest.mark.parametrize(
    "text",
    [
        "r1",
        "flat g1, flat g1, flat g1",
        "r1/y2/g3, g3/y2/r1, flat b2/b2, r3^b1",
        "r1, r2, r3; 1 touches 2 3, 2 touches 3",
        "r3, b1, b1, b1, b1; 1 touches 2 3 4 5",
        "flat r1, flat b1; 1 points at 2, 2 points at 1",
        "flat r1, flat y2, flat g3; 1 points at 2, 2 points at 3, 3 points at 1",
        "flat r1, b1, b2, b3; 1 points at 2 3 4",
        "r1/b3, flat g1 points at 1",
        "r1/b3, flat g1 points at 2",
        "flat r3, b3 leans on 1 points at g1",
        "r3, b2 leans on 1",
        ", ".join(["r1", "flat b2", "g3"] * 5),
    ],
)
def test_typed_koans_get_poses_of_which_the_geometry_says_the_same(text):
    koan = parse_koan(text)
    assert derive(koan.solids) == koan
    assert_buildable(koan.solids)


@pytest.mark.parametrize(
    ("text", "orientation", "grounded", "rests_on", "pointed_at_by", "words"),
    [
        ("flat r1, g3 caps 1", "weird", True, {0}, {0}, "capping 1"),
        ("flat r2, flat g2, b3 bridges 1 2", "weird", False, {0, 1}, set(), "off the table, bridging 1 and 2"),
        ("r1, g1, flat b3 bridges 1 2", "flat", False, {0, 1}, {0, 1}, "off the table, bridging 1 and 2"),
        ("r1, flat g3, b3 bridges 1 2", "weird", False, {0, 1}, {0}, "off the table, bridging 1 and 2"),
        ("flat r2, flat g2, upright b3 rests on 1 2", "upright", False, {0, 1}, set(), "bridging 1 and 2"),
        ("flat r3, b1 rests on 1", "weird", False, {0}, set(), "off the table, resting on 1"),
        ("r3, b2 cocked against 1", "weird", True, {0}, set(), "on its tip, leaning on 1"),
        ("y2^b3, y1; 2 touches 3, 3 points at 2", "upright", True, set(), set(), "touching 2"),
        ("r1, g3 leans with 1", "weird", True, {0}, set(), "leaning together with 1"),
        ("r3, g1, b2 leans with 1 2", "weird", True, {0, 1}, set(), "leaning together with 1 and 2"),
    ],
)
def test_caps_bridges_and_pieces_that_lean_together(text, orientation, grounded, rests_on, pointed_at_by, words):
    koan = parse_koan(text)
    assert derive(koan.solids) == koan
    assert_buildable(koan.solids)
    last = koan.pieces[-1]
    assert (last.orientation, last.grounded, last.rests_on) == (orientation, grounded, rests_on)
    assert {i for i, piece in enumerate(koan) if len(koan) - 1 in piece.points_at} == pointed_at_by
    assert words in describe_pieces(koan)[-1]
    assert not any(step.startswith("Adjust") for step in building_steps(koan))
    assert overruled(koan_from_json(koan_to_json(koan))) == []


def test_a_leaning_piece_would_stay():
    log, leaner = parse_koan("flat r3, b2 leans on 1").solids
    assert is_propped(leaner, log)


def test_real_koans_are_laid_out_from_their_facts_alone(reference):
    for koan in reference[300:340]:
        layout = lay_out(without_poses(koan))
        assert layout.exact
        assert differences(derive(layout.solids), blueprint_of(koan).koan) == []
        assert_buildable(layout.solids)


def test_facts_that_no_arrangement_has_get_a_sketch_and_no_poses():
    text = "g3/g3/y1, b3/b3/y1; 3 touches 6"
    koan = parse_koan(text)
    assert koan.solids is None
    assert koan.pieces[2].touches == {1, 5}
    sketch = lay_out(koan, QUICK_EFFORT)
    assert not sketch.exact
    assert [piece.stacked_on for piece in derive(sketch.solids)] == [None, 0, 1, None, 3, 4]


def test_a_layout_depends_on_the_facts_alone():
    koan = parse_koan("flat r1 points at b3 touches g2", posed=False)
    assert lay_out(koan, 9000) == lay_out(koan, 9001)
