"""What the reader is taught to answer. These need the training extra."""

import numpy as np
import pytest

pytest.importorskip("torch")

import cv2
import torch

from calibration.camera import Camera
from koan.posing import builders
from koan.words import Colour, Size
from tests.training.datasets.pools import SIZE_PX, examples_of, plain_image, pool_of
from training.datasets.reader_examples import IGNORED, reader_examples
from training.datasets.tiles import OBSTACLE, TILE_PX, cameras_of
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture, supports_of
from vision.networks.encoding import Mark, Query
from vision.pipeline.crop import crop_camera

CAMERA = Camera.looking_at((0, 0, 14), (0, -100, 600), 2.0, SIZE_PX, 0.7)
UNDER = Axis(Posture.FLAT, (builders.flat((Colour.GREEN, Size.SMALL)),))
OVER = Axis(Posture.LEANING, (builders.lean((Colour.BLUE, Size.MEDIUM), UNDER.top, tilt_deg=80),))
APART = Axis(Posture.FLAT, (builders.flat((Colour.RED, Size.LARGE)).moved((0, -36, 0)),))
GREY = (150, 150, 150)


def crops_of(axes, image=None, **others):
    image = plain_image(GREY) if image is None else image
    return examples_of(reader_examples, pool_of(image, CAMERA, axes, **others), 4)


def answers(crops, query):
    asked = (each for each in crops if each["view"][2] == query)
    return {enc.COLOURS[each["colours"][0]] if each["posture"] else None for each in asked}


def test_only_what_a_leaning_piece_rests_on_is_given_as_a_support():
    assert supports_of([APART, OVER, UNDER]) == [UNDER]
    crops = crops_of([APART, OVER, UNDER])
    assert answers(crops, Query.SUPPORT) - {None} == {Colour.GREEN}
    assert answers(crops, Query.USUAL) - {None} == {Colour.RED, Colour.GREEN, Colour.BLUE}
    assert answers(crops_of([APART, UNDER]), Query.SUPPORT) == {None}


def test_a_stack_is_listed_from_the_top_and_then_ends():
    tower = Axis(Posture.UPRIGHT, tuple(builders.tower([(Colour.RED, Size.LARGE), (Colour.BLUE, Size.SMALL)])))
    told = {(*each["sizes"], *each["colours"]) for each in crops_of([tower]) if each["posture"]}
    blue, red = map(enc.COLOURS.index, (Colour.BLUE, Colour.RED))
    assert told == {(0, 2, enc.NO_PIECE, IGNORED, IGNORED, blue, red, IGNORED, IGNORED, IGNORED)}


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_false_mark_of_the_finder_is_taught_as_nothing_on_rendered_tiles_alone(is_whole):
    image = plain_image(GREY)
    image[:, 40:60, 40:60] = 0
    crops = crops_of([APART], image, found_px=(50, 50), is_whole=is_whole)
    postures = {int(each["posture"]) for each in crops if each["image"][56, 56].max() < 60}
    assert postures == ({Posture.NONE} if is_whole else set())


def test_an_axis_under_an_obstacle_is_not_asked_for():
    image = plain_image(GREY)
    cv2.circle(image[OBSTACLE], CAMERA.project(APART.middle).round().astype(int), 30, 255, -1)
    assert answers(crops_of([APART, UNDER], image), Query.USUAL) - {None} == {Colour.GREEN}


def test_the_targets_lie_on_the_piece_however_the_crop_is_cut():
    image = plain_image((30, 30, 30))
    cv2.fillConvexPoly(image[0], (CAMERA.hull_px(APART.top.vertices) * 16).round().astype(np.int32), 250, shift=4)
    crops = [each for each in crops_of([APART], image) if each["posture"]]
    assert {np.sign(each["direction"][0]) for each in crops} == {-1, 1}
    for each in crops:
        is_red = (each["image"][..., 0].astype(int) - each["image"][..., 1] > 60).astype(np.float32)
        cover = each["cover"][enc.COLOURS.index(Colour.RED)]
        assert np.abs(cv2.resize(is_red, cover.shape, interpolation=cv2.INTER_AREA) - cover).mean() < 0.03
        tip, base = each["points"].reshape(2, 2) * enc.POINT_UNIT_PX + (enc.CROP_PX - 1) / 2
        assert np.linalg.norm(np.argwhere(is_red).mean(0)[::-1] - (tip + 2 * base) / 3) < 4
        marked = np.unravel_index(each["marks"][Mark.AXIS].argmax(), each["marks"].shape[1:])[::-1]
        assert (np.add(marked, 0.5) * enc.MARK_STRIDE - 0.5) == pytest.approx((tip + base) / 2, abs=2.5)


def test_training_cuts_a_crop_as_reading_does():
    cameras = cameras_of(pool_of(plain_image(GREY), CAMERA).draw(1))
    pixel, one = np.array([200.0, 350.0]), torch.ones(1)
    crop = cameras.crops(torch.tensor(pixel[None] - (TILE_PX - 1) / 2).float(), 1.1 * one, 0.2 * one, one)
    seen = crop.project(torch.tensor(APART.top.vertices[None]).float())[0].numpy() + (enc.CROP_PX - 1) / 2
    assert seen == pytest.approx(crop_camera(CAMERA, pixel, 1.1, 0.2).project(APART.top.vertices), abs=0.01)
