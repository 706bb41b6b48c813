"""The axis checkers, and the strips that they see."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from koan.posing import builders
from koan.words import Colour, Orientation, Size
from vision.evaluation.labels import labelled_pictures
from vision.networks import encoding as enc
from vision.networks import faces
from vision.networks.axis import LEVEL, Posture
from vision.pipeline import decode
from vision.pipeline.checkers import checked_shape, checks, pooled
from vision.pipeline.crop import OUTSIDE_RGB, crop_camera, sampled
from vision.pipeline.find import find
from vision.pipeline.fit import HOOK_HEIGHT_MM, fit
from vision.pipeline.select_crops import predict_axes
from vision.reader import Reader

TABLE = labelled_pictures(Path(__file__).parents[3] / "benchmarks/tables")[3]
HEAPS = labelled_pictures(Path(__file__).parents[3] / "benchmarks/crowded")[12]


def look_at(table):
    reader, (picture, camera) = Reader(), table.load()
    spots = find(reader.finder, picture.rgb, camera)
    predictions = predict_axes(reader.network, picture.rgb, camera, spots, table.colours)
    return predictions, checks(reader.axis_checkers, predictions, picture.rgb, camera)


@pytest.fixture(scope="module")
def checked():
    return look_at(TABLE)


def strips(rgb, camera, piece):
    crop = crop_camera(camera, camera.project(piece.centre))
    return sampled(rgb, camera, crop, faces.POINTS_MM @ piece.rotation.T + piece.tip).astype(int)


def standing_at(camera, pixel, heading_rad=0.0):
    return builders.upright((Colour.RED, Size.LARGE), tuple(camera.at_height(pixel)[:2]), heading_rad)


@pytest.mark.parametrize("heading_rad", [0.0, 0.5, 2.0])
@pytest.mark.parametrize("pixel", [(200, 1100), (1200, 600), (2100, 200)])
def test_a_base_shows_at_the_same_row_wherever_a_piece_stands(pixel, heading_rad):
    picture, camera = TABLE.load()
    piece = standing_at(camera, pixel, heading_rad)
    rgb = np.zeros_like(picture.rgb)
    cv2.fillConvexPoly(rgb, camera.hull_px(piece.vertices).round().astype(np.int32), (255, 0, 0))
    nearest = ((camera.eye_mm - piece.base) @ piece.rotation @ faces.TURNS)[:, 0].argmax()
    middle = strips(rgb, camera, piece)[:, nearest * faces.COLUMNS + faces.COLUMNS // 2, 0]
    last_row = np.flatnonzero(middle > 127)[-1]
    assert -faces.POINTS_MM[last_row, 0, 2] == pytest.approx(Size.LARGE.height_mm, abs=2)


def test_a_much_finer_picture_gives_the_same_strips_and_its_grain_is_averaged_away():
    picture, camera = TABLE.load()
    rgb, camera = picture.rgb[:400, :600], replace(camera, size_px=(600, 400))
    piece = standing_at(camera, (300, 200))
    fine = cv2.resize(rgb, None, fx=4, fy=4) + np.random.default_rng(0).normal(0, 12, (1600, 2400, 3))
    again = strips(fine.clip(0, 255).astype(np.uint8), camera.resized((2400, 1600)), piece)
    assert np.abs(again - strips(rgb, camera, piece)).mean() < 3.5


@pytest.mark.parametrize(("pixel", "least", "most"), [((2, 600), 0.1, 0.9), ((-400, -400), 1, 1)])
def test_what_lies_past_the_frame_is_grey(pixel, least, most):
    picture, camera = TABLE.load()
    seen = strips(np.zeros_like(picture.rgb), camera, standing_at(camera, pixel))
    assert least <= (seen == OUTSIDE_RGB).mean() <= most


def test_each_axis_goes_to_its_own_checker(checked):
    predictions, found = checked
    likely = {i: decode.shapes(each)[0][1].posture for i, each in enumerate(predictions) if decode.presence(each) > 0.5}
    assert all(found[index].orientation is posture.orientation for index, posture in likely.items() if posture in LEVEL)
    assert {found[index].orientation for index in likely} == {*Orientation}
    changed = [a is not b for a, b in zip(predictions, pooled(*checked), strict=True)]
    assert changed == [index in found for index in range(len(predictions))]


def test_a_checker_alone_mostly_describes_an_axis_as_the_reader_does(checked):
    predictions, found = checked
    alike = []
    for index, own in found.items():
        facts = predictions[index].facts.copy()
        facts[enc.SLOT_CLASSES] = own.slots[enc.SLOT_CLASSES]
        both = predictions[index], replace(predictions[index], facts=facts)
        alike.append(len({decode.description(each, TABLE.colours) for each in both}) == 1)
    assert len(alike) > 8 and np.mean(alike) > 0.8


def likeliest(predictions, shape):
    return max(predictions, key=lambda each: sum(p for p, other in decode.shapes(each) if other == shape))


def test_a_nest_that_only_the_checker_sees_is_in_doubt(checked):
    predictions, found = checked
    before = likeliest([predictions[i] for i in found], decode.Shape(Posture.UPRIGHT, (Size.LARGE,)))
    check = next(each for index, each in found.items() if predictions[index] is before)
    nested = check.slots.copy()
    nested[enc.SLOT_SIZES].reshape(enc.SLOTS, -1)[1] = [math.log(1000), 0, 0, 0]
    [after] = pooled([before], {0: check._replace(slots=nested)})
    assert decode.chance_of_at_least(before, 2) < 0.2 < 0.5 < decode.chance_of_at_least(after, 2)


def test_a_slant_that_only_the_checker_sees_is_in_doubt_and_leaves_the_piece_as_likely_to_be_there(checked):
    predictions, found = checked
    flats = (index for index, each in found.items() if each.orientation is Orientation.FLAT)
    index = max(flats, key=lambda i: decode.presence(predictions[i]))
    before = predictions[index]
    [after] = pooled([before], {0: found[index]._replace(is_level=-20)})
    leaning = [sum(p for p, s in decode.shapes(each) if s.posture is Posture.LEANING) for each in (before, after)]
    assert leaning[0] < 0.05 < leaning[1]
    assert decode.presence(after) == pytest.approx(decode.presence(before))


def test_a_reader_that_has_learnt_a_set_keeps_its_colours(checked):
    predictions, found = checked
    learnt = pooled(predictions, found, has_learnt=True)
    for index in found:
        assert np.array_equal(learnt[index].facts[enc.SLOT_COLOURS], predictions[index].facts[enc.SLOT_COLOURS])
        assert not np.array_equal(learnt[index].facts[enc.SLOT_SIZES], predictions[index].facts[enc.SLOT_SIZES])


@pytest.mark.parametrize(
    ("lie", "most"), [(Orientation.UPRIGHT, 0.5), (Orientation.FLAT, 0.5), (Orientation.WEIRD, 0.7)]
)
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_fit_that_is_out_of_place_is_brought_much_of_the_way_back(lie, most, sign):
    table = HEAPS if lie is Orientation.WEIRD else TABLE
    picture, camera = table.load()
    predictions, found = look_at(table)
    checkers, misses_mm = Reader().axis_checkers, []
    for index in (i for i, each in found.items() if each.orientation is lie):
        shape = checked_shape(predictions[index])
        fitted = fit(predictions[index], shape)
        solids = (
            each.turned(0.12 * sign, fitted.axis.middle).moved((0.7, 0.7 * sign, 0)) for each in fitted.axis.solids
        )
        astray = replace(fitted.axis, solids=tuple(solids))
        moved = replace(predictions[index], fits={(shape, HOOK_HEIGHT_MM): replace(fitted, axis=astray)})
        [again] = pooled([moved], checks(checkers, [moved], picture.rgb, camera))
        right = found[index].correction.applied(fitted.axis).top.vertices
        misses_mm.append([np.linalg.norm(each.top.vertices - right) for each in (astray, fit(again, shape).axis)])
    before, after = np.median(misses_mm, axis=0)
    assert len(misses_mm) > 2 and after < most * before


def test_a_corrected_weird_piece_keeps_its_place_in_the_picture_at_any_height(checked):
    index = next(i for i, each in checked[1].items() if each.orientation is Orientation.WEIRD)
    prediction, sizes = pooled(*checked)[index], checked_shape(checked[0][index]).sizes
    leaning = fit(prediction, decode.Shape(Posture.LEANING, sizes)).axis
    hooked = fit(prediction, decode.Shape(Posture.HOOKED, sizes), 50).axis
    assert leaning.top.lowest_mm == pytest.approx(0, abs=1e-6)
    assert hooked.middle[2] == pytest.approx(50, abs=2)
    assert math.dist(*prediction.crop.project(np.array([leaning.middle, hooked.middle]))) < 1
