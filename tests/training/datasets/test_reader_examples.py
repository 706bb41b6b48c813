"""What the reader is taught to answer. These need the training extra."""

import numpy as np
import pytest

pytest.importorskip("numba")

import cv2

from calibration.camera import Camera
from koan.posing import builders
from koan.words import Colour, Size
from training.datasets import reader_examples as examples
from training.datasets.overlays import with_dull_rims
from training.datasets.reader_examples import reader_examples
from training.datasets.tiles import Tile
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture, supports_of
from vision.networks.encoding import Mark, Query
from vision.pipeline.crop import crop_camera
from vision.pipeline.find import Spot

CAMERA = Camera.looking_at((0, 0, 14), (0, -100, 600), 2.0, (248, 248))
UNDER = Axis(Posture.FLAT, (builders.flat((Colour.GREEN, Size.SMALL)),))
OVER = Axis(Posture.LEANING, (builders.lean((Colour.BLUE, Size.MEDIUM), UNDER.top, tilt_deg=80),))
APART = Axis(Posture.FLAT, (builders.flat((Colour.RED, Size.LARGE)).moved((0, -36, 0)),))


def answers(axes, query):
    jpeg = cv2.imencode(".jpg", np.full((248, 248, 3), 150, np.uint8))[1].tobytes()
    rng, tile = np.random.default_rng(0), Tile(jpeg, CAMERA, axes, [])
    crops = [each for _ in range(60) for each in reader_examples(rng, tile) if each["view"][2] == query]
    return {enc.COLOURS[each["colours"][0]] if each["posture"] else None for each in crops}


def test_only_what_a_leaning_piece_rests_on_is_given_as_a_support():
    assert supports_of([APART, OVER, UNDER]) == [UNDER]
    assert answers([APART, OVER, UNDER], Query.SUPPORT) - {None} == {Colour.GREEN}
    assert answers([APART, UNDER], Query.SUPPORT) == {None}
    assert answers([APART, OVER, UNDER], Query.USUAL) - {None} == {Colour.RED, Colour.GREEN, Colour.BLUE}


@pytest.mark.parametrize("is_rendered", [True, False])
def test_a_false_mark_of_the_finder_is_taught_as_nothing_on_rendered_tiles_alone(monkeypatch, is_rendered):
    rgb = np.full((248, 248, 3), 150, np.uint8)
    rgb[4:20, 4:20] = 0
    false = Spot(Mark.AXIS, np.array([12.0, 12.0]), 0.5, 2.0, np.zeros(2))
    monkeypatch.setattr(examples, "find", lambda *_: [false])
    rng, tile = np.random.default_rng(0), Tile(cv2.imencode(".jpg", rgb)[1].tobytes(), CAMERA, [APART], [], is_rendered)
    crops = [each for _ in range(60) for each in reader_examples(rng, tile) if each["image"][56, 56].max() < 60]
    assert {int(each["posture"]) for each in crops} == ({Posture.NONE} if is_rendered else set())


def test_dull_rims_touch_the_edges_of_a_piece_and_nothing_else():
    piece = builders.upright((Colour.RED, Size.LARGE))
    crop = crop_camera(CAMERA, CAMERA.project(piece.centre))
    rgb = np.full((enc.CROP_PX, enc.CROP_PX, 3), 150, np.uint8)
    cv2.fillConvexPoly(rgb, cv2.convexHull(crop.project(piece.vertices).round().astype(np.int32)), (200, 20, 20))
    dulled = with_dull_rims(np.random.default_rng(0), rgb, crop, piece)

    def change(point):
        x, y = crop.project(point).round().astype(int)
        return int(dulled[y, x, 1]) - int(rgb[y, x, 1])

    assert change(piece.vertices[[1, 4]].mean(0)) > 5
    assert change(piece.vertices[[2, 3, 4]].mean(0)) == change(np.array([25.0, 0, 0])) == 0
