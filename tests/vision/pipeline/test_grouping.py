"""Telling koans apart, sharing out their stones, and knowing the supply."""

from itertools import accumulate

import numpy as np
import pytest

from koan.geometry import derive
from koan.posing import builders
from koan.words import Colour, Size, Stone
from vision.networks.axis import Axis, Posture
from vision.pipeline.grouping.groups import BY_SPARES, group
from vision.table import SUPPLY, UNCLEAR_GROUPING, Followed, SeenStone

WHITE, BLACK = Stone.WHITE, Stone.BLACK
BASE_MM = Size.MEDIUM.base_mm
COLOURS = [Colour.RED, Colour.BLUE, Colour.GREEN]


def upright(x, y=0, colour=Colour.RED):
    return Axis(Posture.UPRIGHT, (builders.upright((colour, Size.MEDIUM), (x, y)),))


def row(*gaps_mm, colour=None, y=0):
    places = accumulate((gap + BASE_MM for gap in gaps_mm), initial=0)
    return [upright(x, y, colour or COLOURS[index % 3]) for index, x in enumerate(places)]


def stone(colour, x, y=-26, chance=1.0):
    return SeenStone(colour, np.array([x, y, 4.0]), chance)


def under(colour, axis):
    return stone(colour, axis.middle[0])


def koans(groups):
    return sorted(each.axes for each in groups)


def followed(axes, **how):
    return Followed(derive([solid for axis in axes for solid in axis.solids]), **how)


def test_a_grouping_that_is_too_likely_to_ask_about_still_has_its_chance():
    tables = [group(row(3, 30, 3, 30, 3, 30, gap)) for gap in range(3, 16)]
    chances = [groups[-1].chance for groups in tables if not any(each.flaws for each in groups)]
    assert 0.85 < min(chances) < 0.95 < 0.99 < max(chances)


@pytest.mark.parametrize(("within", "between"), [(3, 16), (8, 30), (16, 55), (30, 100)])
def test_a_gap_is_judged_by_the_tables_other_gaps(within, between):
    groups = group(row(*[within, between] * 5, within))
    assert koans(groups) == [[index, index + 1] for index in range(0, 12, 2)]


@pytest.mark.parametrize(("gap_mm", "count"), [(0, 1), (8, 1), (90, 2)])
def test_two_pieces_that_are_plainly_together_or_apart_raise_no_doubt(gap_mm, count):
    assert [each.flaws for each in group(row(gap_mm))] == [[]] * count


def test_one_stone_makes_one_koan_and_two_make_two():
    axes = row(16)
    [one] = group(axes, [stone(WHITE, 18)])
    two = group(axes, [stone(WHITE, -12), stone(BLACK, 48)])
    assert (one.axes, one.marker) == ([0, 1], WHITE)
    assert [(each.axes, each.marker, each.flaws) for each in two] == [([0], WHITE, []), ([1], BLACK, [])]


def test_touching_pieces_are_one_koan_whatever_the_stones():
    [koan] = group(row(0), [stone(WHITE, -12), stone(BLACK, 32)])
    assert koan.axes == [0, 1] and not koan.marker_is_sure


def test_an_unclear_grouping_says_what_else_it_could_be():
    [joined] = group(row(22))
    assert (joined.flaws, joined.may_part) == ([UNCLEAR_GROUPING], [1])
    parted = group(row(2, 26, 2))
    assert [(each.flaws, each.may_join) for each in parted] == [([UNCLEAR_GROUPING], 1), ([UNCLEAR_GROUPING], 0)]


@pytest.mark.parametrize(
    ("stones", "marker", "is_sure"),
    [
        ([], None, True),
        ([stone(WHITE, 0, chance=0.27)], None, False),
        ([stone(WHITE, 0, -90, chance=0.27)], None, True),
        ([stone(WHITE, 0, -90)], None, True),
        ([stone(WHITE, 0, chance=0.7)], WHITE, False),
        ([stone(WHITE, 0), stone(BLACK, 0, 38, chance=0.3)], WHITE, True),
        ([stone(WHITE, 0), stone(BLACK, 0, 28)], WHITE, False),
    ],
)
def test_a_stone_is_in_doubt_if_it_is_faint_or_has_a_rival(stones, marker, is_sure):
    [koan] = group([upright(0)], stones)
    assert (koan.marker, koan.marker_is_sure, koan.flaws) == (marker, is_sure, [])


def test_a_stone_between_two_koans_goes_to_the_one_that_lacks_one():
    groups = group([upright(0), upright(70)], [stone(WHITE, -25, 0), stone(BLACK, 34, 0)])
    assert [each.marker for each in groups] == [WHITE, BLACK]


@pytest.mark.parametrize(
    "spares",
    [
        row(4, 4, 4, colour=Colour.BLUE, y=120),
        [upright(25 * (index % 3), 120 + 25 * (index // 3), Colour.GREEN) for index in range(6)],
        [upright(21 * (index % 4), 120 + 21 * (index // 4), COLOURS[index % 3]) for index in range(8)],
    ],
)
def test_ranks_and_heaps_with_no_stone_are_the_supply(spares):
    koan, supply = group([*row(3), *spares])
    assert (koan.axes, koan.flaws) == ([0, 1], [])
    assert (len(supply.axes), supply.flaws) == (len(spares), [SUPPLY])


@pytest.mark.parametrize(("gap_mm", "flaws"), [(0, [BY_SPARES]), (4, [BY_SPARES]), (12, [])])
def test_a_koan_that_lies_against_the_supply_may_have_a_piece_among_it(gap_mm, flaws):
    koan, supply = group([upright(0, -BASE_MM - gap_mm), *row(4, 4, 4, 4, colour=Colour.BLUE)])
    assert (koan.flaws, supply.flaws) == (flaws, [SUPPLY])


def test_a_short_rank_or_one_with_a_stone_is_a_koan():
    rank = row(4, 4, 4, colour=Colour.BLUE)
    assert [each.flaws for each in group(rank[:3]) + group(rank, [under(BLACK, rank[1])])] == [[], []]


def test_a_piece_beside_a_finished_koan_is_another_and_beside_an_open_one_joins_it():
    axes = row(3, 5)
    assert koans(group(axes, followed=[followed(axes[:2], is_finished=True)])) == [[0, 1], [2]]
    assert koans(group(axes, followed=[followed(axes[:2])])) == [[0, 1, 2]]


def test_what_the_master_parted_stays_parted_as_it_grows():
    axes = row(4, 4)
    parts = [followed(axes[:1], is_settled=True), followed(axes[1:2], is_settled=True)]
    # Where koans stand as close as this, the new piece could be a third.
    assert [(each.axes, each.may_part) for each in group(axes, followed=parts)] == [([0], []), ([1, 2], [2])]


def test_koans_that_are_not_read_again_still_show_the_tables_habit():
    old = row(*[3, 15] * 4, 3, y=100)
    remembered = [followed(old[index : index + 2], is_finished=True) for index in range(0, 10, 2)]
    new = row(3, 19, 3, y=64)
    assert koans(group(new, followed=remembered)) == [[0, 1], [2, 3]]


def test_a_piece_that_juts_out_from_a_tip_does_not_join_the_koan_beside_it():
    support = builders.upright((Colour.RED, Size.LARGE))
    hooked = builders.hook((Colour.YELLOW, Size.LARGE), support, 70)
    neighbour = upright(*(hooked.tip[:2] * (1 + BASE_MM / 2 / np.linalg.norm(hooked.tip[:2]))))
    axes = [Axis(Posture.UPRIGHT, (support,)), Axis(Posture.HOOKED, (hooked,)), neighbour]
    stones = [under(WHITE, axes[0]), stone(BLACK, neighbour.middle[0], neighbour.middle[1] - 26)]
    assert koans(group(axes, stones)) == [[0, 1], [2]]
