"""Everything after the networks, given what faultless ones would say."""

import math
from dataclasses import replace

import numpy as np
import pytest

from calibration.stones import NAMED, FoundStone, StoneColours
from koan import builders
from koan.geometry import derive
from koan.questions import checks, doubts
from koan.words import CLASSIC_COLOURS, Colour, Size, Stone
from models.axis import Axis, Posture
from models.encoding import Mark, Query
from vision import beliefs, grouping, quality, stones
from vision.alternatives import read_koan
from vision.candidates import resolve
from vision.finder import Spot
from vision.fitting import fit
from vision.survey import _beneath

R1, G2, B3, Y3 = (
    (Colour(c), Size(s)) for c, s in map(str.split, ["red small", "green medium", "blue large", "yellow large"])
)


def upright(*kinds, at=(40, 30), heading=0.4):
    return Axis(Posture.UPRIGHT, tuple(builders.tower(kinds, at, heading)))


def flat(*kinds, at=(-60, 20), heading=2.0):
    return Axis(Posture.FLAT, tuple(builders.lying(kinds, at, heading)))


def hooked(kind, support, **how):
    return Axis(Posture.HOOKED, (builders.hook(kind, support.top, **how),))


def leaning(kind, support, **how):
    return Axis(Posture.LEANING, (builders.lean(kind, support.top, **how),))


def neighbours(gap_mm):
    """Two uprights with their bases' edges parallel."""
    return [upright(B3, at=(0, 0), heading=0), upright(G2, at=(22.6 + gap_mm, 0), heading=0)]


def facts(koan):
    return [replace(piece, pose=None) for piece in koan]


@pytest.fixture
def read(sight):
    def reading(*sightings):
        [group] = grouping.group(resolve([sight(each) if isinstance(each, Axis) else each for each in sightings]))
        return read_koan(group.candidates, CLASSIC_COLOURS, group.flaws)

    return reading


@pytest.mark.parametrize(
    ("axis", "within_mm"),
    [
        (upright(R1), 0.25),
        (upright(B3, G2, R1, heading=1.1), 0.25),
        (upright(R1, B3, at=(-300, -150)), 0.25),
        (flat(R1), 0.4),
        (flat(B3, heading=-1.5), 0.4),
        (flat(B3, Y3, heading=0.3), 0.4),
        (leaning(G2, flat(B3), tilt_deg=60), 0.8),
        (leaning(Y3, flat(B3), tilt_deg=135), 0.8),
    ],
)
def test_a_fit_finds_the_pose(sight, axis, within_mm):
    sighting = sight(axis)
    [(chance, shape)] = beliefs.shapes(sighting)
    fitted = fit(sighting, shape)
    assert chance > 0.99
    assert fitted.match > 0.85
    for found, true in zip(fitted.axis.solids, axis.solids, strict=True):
        assert np.linalg.norm(found.vertices[:, None] - true.vertices, axis=2).min(1).max() < within_mm


@pytest.mark.parametrize(
    "axes",
    [
        [upright(R1, G2, B3)],
        [upright(B3, at=(0, 0)), flat(R1, at=(-55, 0), heading=0)],
        [flat(B3, Y3)],
        neighbours(0),
        neighbours(5),
        [upright(B3), hooked(G2, upright(B3), side=1)],
        [upright(R1), hooked(R1, upright(R1), slant_deg=55, side=2)],
        [flat(B3), leaning(G2, flat(B3), tilt_deg=135)],
    ],
)
def test_a_clear_koan_is_read_exactly_and_is_sure(read, axes):
    reading = read(*axes)
    assert facts(reading.koan) == facts(derive([solid for axis in axes for solid in axis.solids]))
    assert reading.sure


def test_a_gap_at_the_limit_of_touching_is_a_close_call(read):
    reading = read(*neighbours(2.1))
    assert {bool(each.koan.pieces[0].touches) for each in reading.plausible} == {True, False}
    assert [each.text for each in checks(reading)] == ["Does the large blue piece touch the medium green piece?"]


def test_a_ray_that_grazes_a_piece_is_a_close_call(read):
    reading = read(upright(B3, at=(0, 0), heading=0), flat(R1, at=(-60, 12.4), heading=0))
    assert [each.text for each in checks(reading)] == ["Does the small flat red piece point at the large blue piece?"]


def test_a_piece_that_may_be_hidden_is_an_alternative(read, sight):
    reading = read(sight(upright(B3), doubts=[(1, Size.SMALL)]))
    assert len(reading.koan) == 1
    assert {len(each.koan) for each in reading.plausible} == {1, 2}
    assert checks(reading)[0].text == "Is there a small piece inside the large blue piece?"


def test_only_colours_in_play_are_alternatives(read, sight):
    assert read(sight(upright(R1), doubts=[(0, Colour.ORANGE)])).sure
    reading = read(sight(upright(R1), doubts=[(0, Colour.YELLOW)]))
    assert [each.text for each in doubts(reading)] == ["Is the small piece red or yellow?"]
    assert not checks(reading)


@pytest.mark.parametrize(("cells", "suspected"), [(0, False), (3, True)])
def test_plastic_that_no_piece_accounts_for_is_a_flaw(sight, camera, cells, suspected):
    sighting = sight(upright(G2))
    sighting.covered[6:8, 6:8] = sighting.covered[:cells, 0] = 1
    assert any("not read" in flaw for flaw in quality.flaws(resolve([sighting]), camera)) == suspected


@pytest.mark.parametrize(
    ("marks", "marker", "is_sure"),
    [
        ([], None, True),
        ([(Mark.WHITE_STONE, 0.33, 30)], None, False),
        ([(Mark.WHITE_STONE, 0.25, 30)], None, False),
        ([(Mark.WHITE_STONE, 0.33, 90)], None, True),
        ([(Mark.WHITE_STONE, 0.5, 30)], Stone.WHITE, False),
        ([(Mark.WHITE_STONE, 0.8, 30), (Mark.BLACK_STONE, 0.35, 42)], Stone.WHITE, True),
    ],
)
def test_a_faint_stone_is_doubted_unless_a_plain_one_marks_the_koan(sight, camera, marks, marker, is_sure):
    [group] = grouping.group(resolve([sight(upright(R1, at=(0, 0)))]))
    spots = [Spot(mark, camera.project(np.array([x, 0, 4.0])), heat, math.nan, np.zeros(2)) for mark, heat, x in marks]
    grouping.mark([group], spots, camera)
    assert (group.marker, group.marker_is_sure, group.flaws) == (marker, is_sure, [])


def test_a_piece_that_was_marked_twice_is_one_piece(read, sight):
    assert len(read(upright(G2), sight(upright(G2, at=(41, 31)), heat=0.6)).koan) == 1


@pytest.mark.parametrize(("gap_mm", "sizes", "doubtful"), [(35, [2], False), (39.5, [2], True), (45, [1, 1], False)])
def test_pieces_within_forty_millimetres_are_one_koan(sight, gap_mm, sizes, doubtful):
    groups = grouping.group(resolve([sight(axis) for axis in neighbours(gap_mm)]))
    assert [len(group.candidates) for group in groups] == sizes
    assert bool(groups[0].flaws) == doubtful


@pytest.mark.parametrize(
    ("stones", "markers", "doubtful"),
    [
        ([], [None, None], False),
        ([(Mark.WHITE_STONE, -30)], [Stone.WHITE, None], False),
        ([(Mark.WHITE_STONE, -90)], [None, None], False),
        ([(Mark.WHITE_STONE, -25), (Mark.BLACK_STONE, 45)], [Stone.WHITE, Stone.BLACK], False),
        ([(Mark.WHITE_STONE, -25), (Mark.BLACK_STONE, -50)], [Stone.WHITE, None], True),
    ],
)
def test_each_stone_marks_one_koan(sight, camera, stones, markers, doubtful):
    groups = grouping.group(resolve([sight(upright(R1, at=(x, 0))) for x in (0, 100)]))
    spots = [Spot(mark, camera.project(np.array([x, 0, 4.0])), 0.9, math.nan, np.zeros(2)) for mark, x in stones]
    grouping.mark(groups, spots, camera)
    assert [group.marker for group in groups] == markers
    assert bool(groups[0].flaws) == doubtful


def test_an_axis_with_no_plastic_in_its_outline_is_doubted(sight):
    sighting = sight(flat(B3), heat=0.75)
    [seen], [shadow] = resolve([sighting]), resolve([replace(sighting, covered=np.zeros((14, 14)))])
    assert seen.presence > 0.99
    assert shadow.presence < 0.9


@pytest.mark.parametrize(("strength", "sure"), [(1.0, True), (0.55, False)])
def test_a_pose_that_fits_badly_makes_a_wider_gap_a_close_call(read, sight, strength, sure):
    reading = read(*(replace(each, lines=each.lines * strength) for each in map(sight, neighbours(3.0))))
    assert not reading.koan.pieces[0].touches
    assert reading.sure == sure


def test_the_reader_is_asked_what_lies_under_a_leaning_piece_unless_that_is_plain(sight, camera):
    under = flat(R1)
    over = leaning(G2, under, tilt_deg=80)
    [spot] = _beneath([sight(over), sight(upright(B3))], camera)
    assert spot.query is Query.SUPPORT
    assert math.dist(spot.pixel, camera.project(over.middle)) < 8
    assert _beneath([sight(over), sight(under)], camera) == _beneath([sight(under)], camera) == []


@pytest.mark.parametrize(("confidence", "count"), [(0.45, 0), (0.52, 1)])
def test_a_coloured_stone_counts_only_if_it_is_likelier_than_not(camera, monkeypatch, confidence, count):
    found = FoundStone(Stone.WHITE, np.array([900.0, 600.0]), confidence)
    monkeypatch.setattr(stones, "find_stones", lambda *_: [found])
    spots = stones.with_stones([], np.zeros((1, 1, 3), np.uint8), camera, StoneColours(white=NAMED["red"]))
    assert (len(spots), len(grouping.likely_stones(spots, camera))) == (1, count)
