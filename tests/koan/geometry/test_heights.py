import pytest

from koan.geometry import derive, has_tip_within, heights, top_mm
from koan.notation import parse_koan
from koan.posing.stated import solids_as_stated


def lower_than(koan):
    return heights.higher_than(solids_as_stated(koan))


def around_tips(koan):
    return heights.partly_inside(koan, solids_as_stated(koan))


def pairs(rows):
    return {f"{a + 1}{b + 1}" for a, row in enumerate(rows) for b in row}


@pytest.mark.parametrize("posed", [True, False])
@pytest.mark.parametrize(
    ("text", "higher", "partly_inside"),
    [
        ("r3, b2", "12", ""),
        ("r3, b2 but 1 flat", "21", ""),
        ("flat r3, b2 but 1 upright", "12", ""),
        ("r3/b1, g3", "21 23", "12"),
        ("r3/b1, g3 but 2 grounded", "12 32", "12"),
        ("r3/b1/y1, g3 but 1 flat", "21 31 32 41 42 43", "12 23"),
        ("r3, b1, g3 but 2 stacked on 1, 2 not grounded", "21 23", "12"),
        ("r3/b3", "21", "12"),
        ("r3/b3 but 2 not stacked on 1", "21", ""),
        ("r3/y3/b3 but 2 not stacked on 1", "21 31 32", "23"),
        ("r1/b3", "21", "12"),
        ("r1/b3 but 1 not inside 2", "21", ""),
        ("r1/b3/g3", "21 31 32", "12 13 23"),
        ("g3^r2", "21", "12"),
        ("g3^r2 but 2 flat", "21", ""),
        ("flat r3/b3", "12", "12"),
        ("r3/b3 but 1 stacked on 2, 1 not grounded", "12", "12 21"),
    ],
)
def test_facts_outrank_poses(text, higher, partly_inside, posed):
    koan = parse_koan(text, posed=posed)
    assert (pairs(lower_than(koan)), pairs(around_tips(koan))) == (set(higher.split()), set(partly_inside.split()))


def test_a_piece_put_on_another_by_the_master_is_higher_though_it_was_seen_on_the_table():
    assert pairs(lower_than(parse_koan("r3, b1 but 2 rests on 1"))) == {"21"}


def test_a_hooked_piece_that_is_said_not_to_rest_on_the_tip_is_not_over_it():
    assert pairs(around_tips(parse_koan("g3^r2 but 2 not rests on 1"))) == set()


def test_poses_that_nothing_overrules_are_measured_as_they_are(reference):
    for koan in reference[:60]:
        solids = koan.solids
        seen, tops = derive(solids), [top_mm(solid) for solid in solids]
        assert lower_than(seen) == [{b for b, other in enumerate(tops) if top - other > 2} for top in tops]
        within = [
            {b for b, other in enumerate(solids) if other is not solid and has_tip_within(solid, other)}
            for solid in solids
        ]
        assert around_tips(seen) == within
