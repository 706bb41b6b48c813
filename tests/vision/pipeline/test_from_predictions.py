"""Everything after the networks, given what faultless ones would say."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from calibration.camera import Camera
from calibration.stones import NAMED, FoundStone, StoneColours
from koan.core import Relation
from koan.geometry import derive, ray_depth_mm
from koan.geometry.distances import slide_mm
from koan.posing import builders
from koan.questions import Ruling, checks, doubts, weigh
from koan.reading import Reading
from koan.solid import UP, aimed
from koan.words import CLASSIC_COLOURS, Colour, Orientation, Size, Stone
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture
from vision.networks.encoding import Query
from vision.pipeline import decode, stones
from vision.pipeline.candidates import koans_of, resolve
from vision.pipeline.doubt import hiding, quality
from vision.pipeline.doubt.alternatives import ViewDoubt, read_koan, with_own_flaws
from vision.pipeline.doubt.close_calls import close_calls, spread_of
from vision.pipeline.doubt.unexplained import has_unexplained_plastic
from vision.pipeline.fit import fit, fit_all
from vision.pipeline.select_crops import _beneath
from vision.table import NOT_IN_PLAY, SUPPLY, SeenStone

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
    def reading(*predictions, view_doubt=None):
        candidates = resolve([sight(each) if isinstance(each, Axis) else each for each in predictions])
        return read_koan(candidates, CLASSIC_COLOURS, [], view_doubt or ViewDoubt())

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
    prediction = sight(axis)
    [(chance, shape)] = decode.shapes(prediction)
    fitted = fit(prediction, shape)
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


def test_a_ray_that_passes_just_beneath_a_slanting_piece_is_a_close_call():
    slanting = builders.on_table(B3, aimed(1, 1.2, 0.5), (0, 0))
    lowest = slanting.vertices[slanting.vertices[:, 2].argmin()]
    solids = [flat(R1, at=(-60, lowest[1]), heading=0).top, slanting.moved(UP * 1.4)]
    assert -0.5 < ray_depth_mm(*solids) < 0
    calls = close_calls(derive(solids), solids, [spread_of(each, 0.62) for each in (Posture.FLAT, Posture.LEANING)])
    assert max(each.chance for each in calls if (each.relation, each.piece) == (Relation.POINTS_AT, 0)) > 0.3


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


def has_more(read, prediction, others=(), colours=CLASSIC_COLOURS):
    return has_unexplained_plastic([prediction], read(prediction), others, colours)


def seeing_also(prediction, solid):
    """The prediction, with one more piece in its cover maps."""
    cover = prediction.cover.copy()
    for channel in (enc.COLOURS.index(solid.colour), enc.COVER_SIZES.start):
        cover[channel] = np.maximum(cover[channel], prediction.outline(solid))
    return replace(prediction, cover=cover)


@pytest.mark.parametrize("other", [upright(B3, at=(24, 0)), upright(G2, at=(0, 0))], ids=["beside", "within"])
def test_plastic_that_no_piece_accounts_for_is_a_flaw_unless_it_is_a_neighbours(sight, read, other):
    prediction = sight(upright(Y3, at=(0, 0)))
    assert not has_more(read, prediction)
    assert has_more(read, seeing_also(prediction, other.top))
    assert not has_more(read, seeing_also(prediction, other.top), other.solids)


def test_orange_among_red_and_yellow_is_their_blend_unless_it_is_in_play(sight, read):
    orange = upright((Colour.ORANGE, Size.MEDIUM)).top
    blended, plain = (seeing_also(sight(upright(Y3, (top, Size.LARGE))), orange) for top in (Colour.RED, Colour.BLUE))
    assert not has_more(read, blended)
    assert has_more(read, blended, colours=tuple(Colour))
    assert has_more(read, plain)


@pytest.mark.parametrize(("chance", "is_sure"), [(0.85, False), (0.97, True)])
def test_a_reading_with_no_rival_is_not_sure_if_much_is_unforeseen(read, chance, is_sure):
    only = replace(read(upright(R1)).alternatives[0], probability=chance)
    assert with_own_flaws(Reading((only,))).sure == is_sure


def test_a_learnt_colour_that_the_cover_maps_do_not_know_is_no_flaw(sight, read):
    assert not has_more(read, replace(sight(upright(Y3)), cover=sight(upright(B3)).cover))


@pytest.mark.parametrize(("second", "is_supply"), [((Colour.RED, Size.SMALL), True), (G2, False)])
def test_only_a_rank_of_one_colour_is_the_supply(sight, second, is_supply):
    rank = [upright(second if index % 2 else R1, at=(21 * index, 0), heading=0) for index in range(4)]
    assert any(SUPPLY in group.flaws for group, _ in koans_of(resolve([sight(each) for each in rank]))) == is_supply


def test_a_piece_that_bridges_two_others_comes_to_rest_on_both_and_is_never_sure(read):
    piers = [upright(B3, at=(0, y), heading=0) for y in (-13.5, 13.5)]
    across = builders.on_table(G2, aimed(0, 1.7, 0.4), (-12, 0))
    bridge = across.moved(UP * slide_mm(across, UP, [each.top for each in piers]))
    reading = read(*piers, Axis(Posture.HOOKED, (bridge,)))
    piece = reading.koan.pieces[2]
    assert not reading.sure
    assert {0} in [each.koan.pieces[2].rests_on for each in reading.plausible]
    assert all(each.koan.pieces[2].rests_on == each.koan.pieces[2].touches for each in reading.plausible)
    assert (piece.orientation, piece.grounded, piece.touches) == (Orientation.WEIRD, False, {0, 1})
    assert np.linalg.norm(piece.solid.centre - bridge.centre) < 2


def test_a_piece_of_a_colour_out_of_play_is_named(sight):
    candidates = resolve([sight(upright((Colour.CLEAR, Size.LARGE)))])
    assert quality.foreign_colours(candidates, CLASSIC_COLOURS) == [NOT_IN_PLAY[Colour.CLEAR]]
    assert quality.foreign_colours(candidates, tuple(Colour)) == []


@pytest.mark.parametrize(
    ("kind", "hides"), [((Colour.BLACK, Size.LARGE), True), ((Colour.WHITE, Size.SMALL), False), (B3, False)]
)
def test_an_opaque_piece_with_room_inside_could_hide_another(sight, kind, hides):
    reading = read_koan(resolve([sight(upright(kind))]), tuple(Colour), [], ViewDoubt())
    assert reading.sure != hides
    assert weigh(reading, lambda koan: any(piece.colour is kind[0] for piece in koan)) == Ruling(True, certain=True)
    assert weigh(reading, lambda koan: len(koan) == 1).certain != hides
    if hides:
        question = checks(reading)[0]
        assert question.text == "Is there a piece inside the large black piece?"
        assert reading.given(question.fact, False).sure
        inner = {(each.koan.pieces[1].colour, each.koan.pieces[1].size) for each in reading.alternatives[1:]}
        assert inner == set(product(Colour, (Size.SMALL, Size.MEDIUM)))


@pytest.mark.parametrize(("x_mm", "covers"), [(35, True), (70, False)])
def test_a_thing_beside_a_koan_could_hide_a_piece_of_it(camera, x_mm, covers):
    assert hiding.is_covered([upright(G2, at=(0, 0))], camera, camera.project(np.array([[x_mm, 0, 0.0]]))) == covers


@pytest.mark.parametrize(("eye", "hides"), [((0, -40, 600), False), ((0, -500, 300), True), ((0, -500, 440), True)])
def test_a_low_camera_cannot_see_a_stone_behind_a_koan(eye, hides):
    axis, camera = upright(B3, at=(0, 0)), Camera.looking_at((0, 0, 0), eye, 2.5, (800, 600))
    assert (hiding.hidden_share([axis], axis.solids, camera) > hiding.COULD_HIDE_A_STONE) == hides


@pytest.mark.parametrize(("eye", "hides"), [((0, -40, 600), False), ((0, -500, 220), True)])
def test_from_a_low_camera_a_koan_hides_the_one_behind_it(eye, hides):
    front, back = upright(B3, at=(0, 0)), upright(G2, at=(0, 40))
    camera = Camera.looking_at((0, 0, 0), eye, 2.5, (800, 600))
    assert hiding.is_behind([back], front.solids, camera) == hides
    assert not hiding.is_behind([front], back.solids, camera)
    assert not hiding.is_behind([back], [], camera)


@pytest.mark.parametrize(("tilt_deg", "lie"), [(0, Orientation.UPRIGHT), (20, Orientation.WEIRD)])
def test_a_piece_that_the_reader_calls_upright_takes_a_free_pose_if_its_edges_are_tipped(sight, read, tilt_deg, lie):
    under = flat(R1)
    [piece] = builders.beside([builders.on_table(B3, aimed(0.5, math.radians(tilt_deg)), (-60, 20))], under.solids, 3.6)
    prediction = sight(Axis(Posture.UPRIGHT, (piece,)))
    [found] = [each for each in read(prediction, under).koan if each.colour is Colour.BLUE]
    assert found.orientation is lie
    assert found.solid.axis @ piece.axis > 0.99


@pytest.mark.parametrize(("stone_x_mm", "count"), [(25, 1), (120, 0)])
def test_a_faint_axis_is_a_koan_if_a_stone_has_nothing_else_to_mark(sight, stone_x_mm, count):
    faint = replace(resolve([sight(upright(G2, at=(0, 0)))])[0], presence=0.3)
    assert len(koans_of([faint], [SeenStone(Stone.WHITE, np.array([stone_x_mm, 0, 4.0]))])) == count


def test_shapes_are_fitted_together_as_they_are_alone(sight):
    predictions = [sight(each) for each in (upright(B3, G2), flat(R1), leaning(G2, flat(B3), tilt_deg=60))]
    wanted = [(each, decode.shapes(each)[0][1]) for each in predictions]
    for together, (prediction, shape) in zip(fit_all(wanted), wanted, strict=True):
        alone = fit(replace(prediction, fits={}), shape)
        assert alone is not together
        assert together.axis.top.vertices == pytest.approx(alone.axis.top.vertices, abs=1e-3)


def test_a_nest_that_the_reader_suspects_is_not_ruled_out_by_leaving_no_other_trace(sight, read):
    traceless = replace(sight(upright(B3), doubts=[(1, Size.SMALL)]), cover=sight(upright(B3)).cover)
    assert {len(each.koan) for each in read(traceless).plausible} == {1, 2}


def test_a_colour_that_training_shows_less_often_is_not_held_to_be_rarer_in_play(sight):
    slots = decode.slot_colours(sight(upright(R1), doubts=[(0, Colour.ORANGE)]), tuple(Colour))
    assert max(slots[0])[1] is Colour.ORANGE


def test_a_scale_that_may_be_out_by_a_size_leaves_colours_certain(read):
    reading = read(upright(G2), view_doubt=ViewDoubt(0.05, {-1: 0.2, 1: 0.1}))
    assert [each.koan.pieces[0].size for each in reading.plausible] == [Size.MEDIUM, Size.SMALL, Size.LARGE]
    assert weigh(reading, lambda koan: koan.pieces[0].colour is Colour.GREEN) == Ruling(True, certain=True)
    ruling = weigh(reading, lambda koan: koan.pieces[0].size is Size.MEDIUM)
    assert not ruling.certain and ruling.question.text == "Is the green piece medium, small or large?"


def test_an_estimated_view_makes_a_wider_gap_a_close_call(read):
    assert read(*neighbours(3.2)).sure
    assert not read(*neighbours(3.2), view_doubt=ViewDoubt(0.12)).sure


def test_a_piece_that_was_marked_twice_is_one_piece(read, sight):
    assert len(read(upright(G2), sight(upright(G2, at=(41, 31)), heat=0.6)).koan) == 1


def test_an_axis_with_no_plastic_in_its_outline_is_doubted(sight):
    prediction = sight(flat(B3), heat=0.5)
    [seen], [shadow] = resolve([prediction]), resolve([replace(prediction, cover=prediction.cover * 0)])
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
    assert (len(spots), len([each for each in stones.seen_stones(spots, camera) if each.chance > 0.5])) == (1, count)
