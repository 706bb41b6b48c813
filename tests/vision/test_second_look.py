"""What a faultless second view does to a doubtful first reading."""

from dataclasses import replace

import pytest

from koan.geometry import derive
from koan.posing import builders
from koan.reading import Alternative, Reading
from koan.words import CLASSIC_COLOURS, Colour, Size
from vision.networks.axis import Axis, Posture
from vision.second_look import DISAGREEMENT, SecondView, combined

RED, BLUE, GREEN = (Colour.RED, Size.LARGE), (Colour.BLUE, Size.SMALL), (Colour.GREEN, Size.SMALL)
BESIDE = builders.flat((Colour.YELLOW, Size.MEDIUM), (35, 0))


def alternative(inside, probability):
    return Alternative(derive([*builders.tower([*inside, RED]), BESIDE]), probability, (*[1] * len(inside), 0, 5))


def kinds(reading):
    return {(piece.colour, piece.size) for piece in reading.koan} - {(BESIDE.colour, BESIDE.size)}


@pytest.fixture
def side(sight):
    def view(*inside, beside=True):
        axes = [Axis(Posture.UPRIGHT, tuple(builders.tower([*inside, RED]))), *[Axis(Posture.FLAT, (BESIDE,))] * beside]
        return [SecondView(1.0, [sight(axis) for axis in axes], CLASSIC_COLOURS)]

    return view


FIRST = Reading((alternative([], 0.6), alternative([BLUE], 0.39)))


@pytest.mark.parametrize("inside", [[], [BLUE]])
def test_it_settles_a_nest_either_way_but_leaves_the_drawing_to_be_confirmed(side, inside):
    both = combined(FIRST, side(*inside))
    assert (len(both.plausible), both.flaws, both.sure) == (1, (), False)
    assert kinds(both) == {RED, *inside}
    assert len(both.alternatives) == len(FIRST.alternatives)


def test_a_piece_that_the_second_view_cannot_see_stays(side):
    assert len(combined(FIRST, side(beside=False)).koan) == 2


def test_what_the_first_view_never_thought_of_becomes_plausible_under_the_same_keys(side):
    both = combined(FIRST, side(GREEN))
    [nest] = [each for each in both.plausible if Colour.GREEN in {piece.colour for piece in each.koan}]
    assert dict(zip(nest.keys, (piece.colour for piece in nest.koan), strict=True))[0] is Colour.RED
    assert not both.sure


def test_a_photo_of_another_koan_is_a_flaw(sight):
    other = [Axis(Posture.FLAT, (builders.flat(kind, (40 * index, 0)),)) for index, kind in enumerate((BLUE, GREEN))]
    assert DISAGREEMENT in combined(FIRST, [SecondView(1.0, [sight(axis) for axis in other], CLASSIC_COLOURS)]).flaws


def test_a_fault_of_the_first_picture_stays(side):
    assert combined(Reading(FIRST.alternatives, ("Too dark.",)), side()).flaws == ("Too dark.",)


def test_two_views_that_each_lean_one_way_are_not_taken_as_independent(side):
    # Independent odds of nine to one, twice, would leave about 1% of doubt.
    [bare], [nest] = side(), side(BLUE)
    views = [replace(bare, chance=0.9), replace(nest, chance=0.1)]
    both = combined(Reading((alternative([], 0.9), alternative([BLUE], 0.1))), views)
    assert both.alternatives[0].probability > 0.8
    assert not both.sure


def test_what_the_first_view_left_unforeseen_is_not_ruled_out_by_a_second_that_agrees(side):
    both = combined(Reading((alternative([], 0.9), alternative([BLUE], 0.01))), side())
    assert sum(each.probability for each in both.alternatives) == pytest.approx(0.91, abs=0.005)


def test_no_view_shows_what_an_opaque_piece_hides(sight):
    black = Colour.BLACK, Size.LARGE
    bare, nest = (derive(builders.tower(kinds)) for kinds in ([black], [BLUE, black]))
    first = Reading((Alternative(bare, 0.92, (0,)), Alternative(nest, 0.08, (1, 0))))
    view = SecondView(1.0, [sight(Axis(Posture.UPRIGHT, bare.solids))], tuple(Colour))
    assert len(combined(first, [view]).plausible) == 2


def test_a_piece_that_only_the_second_view_shows_is_a_flaw(side):
    assert DISAGREEMENT in combined(Reading.certain(derive(builders.tower([RED]))), side()).flaws
