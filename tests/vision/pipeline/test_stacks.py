"""The stack checker, and the strips that it sees."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from koan.posing import builders
from koan.words import Colour, Size
from vision.evaluation.labels import labelled_pictures
from vision.networks import encoding as enc
from vision.networks import faces
from vision.networks.axis import Posture
from vision.pipeline import decode
from vision.pipeline.crop import OUTSIDE_RGB, crop_camera, sampled
from vision.pipeline.find import find
from vision.pipeline.select_crops import predict_axes
from vision.pipeline.stacks import checkers_logits, pooled
from vision.reader import Reader

TABLE = labelled_pictures(Path(__file__).parents[3] / "benchmarks/tables")[3]


@pytest.fixture(scope="module")
def checked():
    reader, (picture, camera) = Reader(), TABLE.load()
    spots = find(reader.finder, picture.rgb, camera)
    predictions = predict_axes(reader.network, picture.rgb, camera, spots, TABLE.colours)
    return predictions, checkers_logits(reader.stack_checker, predictions, picture.rgb, camera)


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


def test_just_the_upright_axes_are_checked(checked):
    predictions, logits = checked
    likely = {i: decode.shapes(each)[0][1].posture for i, each in enumerate(predictions) if decode.presence(each) > 0.5}
    assert {Posture.UPRIGHT, Posture.FLAT} <= set(likely.values())
    assert all((index in logits) == (posture is Posture.UPRIGHT) for index, posture in likely.items())
    assert [a is not b for a, b in zip(predictions, pooled(*checked), strict=True)] == [
        index in logits for index in range(len(predictions))
    ]


def test_the_checker_alone_mostly_describes_an_axis_as_the_reader_does(checked):
    predictions, logits = checked
    alike = []
    for index, own in logits.items():
        facts = predictions[index].facts.copy()
        facts[enc.SLOT_CLASSES] = own[enc.SLOT_CLASSES]
        both = predictions[index], replace(predictions[index], facts=facts)
        alike.append(len({decode.description(each, TABLE.colours) for each in both}) == 1)
    assert len(alike) > 8 and np.mean(alike) > 0.8


def test_a_nest_that_only_the_checker_sees_is_in_doubt(checked):
    predictions, logits = checked
    lone = decode.Shape(Posture.UPRIGHT, (Size.LARGE,))
    index = max(logits, key=lambda i: sum(p for p, shape in decode.shapes(predictions[i]) if shape == lone))
    nested = logits[index].copy()
    nested[enc.SLOT_SIZES].reshape(enc.SLOTS, -1)[1] = [math.log(1000), 0, 0, 0]
    before, after = predictions[index], pooled(predictions, {index: nested})[index]
    assert decode.chance_of_at_least(before, 2) < 0.2 < 0.5 < decode.chance_of_at_least(after, 2)


def test_a_reader_that_has_learnt_a_set_keeps_its_colours(checked):
    predictions, logits = checked
    learnt = pooled(predictions, logits, has_learnt=True)
    for index in logits:
        assert np.array_equal(learnt[index].facts[enc.SLOT_COLOURS], predictions[index].facts[enc.SLOT_COLOURS])
        assert not np.array_equal(learnt[index].facts[enc.SLOT_SIZES], predictions[index].facts[enc.SLOT_SIZES])
