"""What the renderer draws. These need the training extra."""

import numpy as np
import pytest

pytest.importorskip("torch")

import cv2
import torch

from calibration.camera import Camera
from koan.errors import InputError
from koan.posing import builders
from koan.words import Colour, Size
from training.render import sensor
from training.render.picture import _room_for_wall_mm, bodies_of, random_room, render, trace_through
from training.render.tracer import tracing
from training.scenes.arrangements import Scene
from vision.networks.axis import Axis, Posture


def test_a_piece_is_rendered_where_the_camera_puts_it_and_in_its_colour():
    camera = Camera.looking_at((0, 0, 0), (0, -200, 500), 2.0, (200, 200))
    pieces = {colour: builders.upright((colour, Size.LARGE), (20, -10)) for colour in (Colour.RED, Colour.BLUE)}
    red, blue = (
        render(np.random.default_rng(3), Scene((colour,), [[Axis(Posture.UPRIGHT, (piece,))]]), camera)
        for colour, piece in pieces.items()
    )
    x, y = camera.project(pieces[Colour.RED].centre).astype(int)
    redder = (red[y - 5 : y + 5, x - 5 : x + 5] / blue[y - 5 : y + 5, x - 5 : x + 5]).mean((0, 1))
    assert redder[0] > 1.5
    assert redder[2] < 0.7


@pytest.mark.parametrize("step_mm", [7.6, 8.5, 9.7])
def test_the_walls_of_a_stacked_piece_fill_the_gap_but_clear_the_piece_inside(step_mm):
    axis = Axis(Posture.UPRIGHT, tuple(builders.tower([(Colour.RED, Size.LARGE)] * 2, step_mm=step_mm)))
    taper = 12.7 / np.hypot(12.7, 44.5)
    assert _room_for_wall_mm(axis, axis.solids[0]) == np.inf
    assert step_mm * taper - 0.1 < _room_for_wall_mm(axis, axis.top) < step_mm * taper


def test_a_shadow_falls_away_from_the_lamp_and_the_rest_of_the_table_is_as_it_was():
    camera = Camera.looking_at((0, 0, 0), (0, -1, 600), 1.0, (200, 200))
    room = random_room(np.random.default_rng(0))
    lights = room.lights[:2].copy()
    lights["colour"], lights["direction"][1], lights["radius"][1] = [[0] * 3, [1] * 3], (0.8, 0, 0.6), 0.02
    scene = Scene((Colour.BLACK,), [[Axis(Posture.UPRIGHT, (builders.upright((Colour.BLACK, Size.LARGE)),))]])
    bodies = bodies_of(np.random.default_rng(0), scene, room.moulding)
    image = trace_through(camera, bodies, lights, np.full((50, 50, 3), 0.5, np.float32), 0, 0)
    (x, y), (lit_x, lit_y) = camera.project(np.array([[-30, 0, 0], [30, 0, 0]])).round().astype(int)
    assert image[y, x] == pytest.approx([0] * 3, abs=0.01)
    assert image[[lit_y, 0], [lit_x, 0]] == pytest.approx(np.full((2, 3), 0.5), abs=0.01)


def test_a_tile_loses_what_a_jpeg_file_would(monkeypatch):
    coarsest = sensor._jpeg_steps()[:1]
    monkeypatch.setattr(sensor, "_jpeg_steps", lambda: coarsest)
    noise = np.random.default_rng(0).normal(128, 60, (64, 64, 3)).astype(np.float32)
    rgb = cv2.GaussianBlur(noise, (0, 0), 0.8).clip(0, 255).astype(np.uint8)
    real = cv2.imdecode(cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 70])[1], cv2.IMREAD_COLOR_RGB)
    made = sensor.compressed(torch.tensor(rgb).permute(2, 0, 1)[None].float())[0].permute(1, 2, 0).numpy()
    assert np.abs(made - real).mean() < np.abs(made - rgb).mean() / 4


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setitem(tracing._COMPILERS, "other", "no-such-compiler -O3")
    with pytest.raises(InputError, match="no-such-compiler, which is not on the PATH; install it"):
        tracing.library("other")
