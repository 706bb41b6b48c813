"""What the finder is taught. These need the training extra."""

import numpy as np
import pytest

pytest.importorskip("torch")

import cv2

from calibration.camera import Camera
from koan.words import Stone
from tests.training.datasets.pools import SIZE_PX, examples_of, plain_image, pool_of
from training.datasets.finder_examples import WINDOW_PX, finder_examples
from training.datasets.tiles import OBSTACLE, ROOM
from vision.networks import encoding as enc
from vision.networks.encoding import Mark

SCALE = enc.FINDER_LOG_SCALE - len(Mark)
CAMERA = Camera.looking_at((0, 0, 14), (0, -100, 600), 2.2, SIZE_PX, 0.7)
STONE = np.array([20.0, -35.0, 0.0])


def windows_on_a_stone(rounds, covered=None):
    """Windows on a red tile with one green dot, which is labelled as a stone."""
    image = plain_image((220, 0, 0))
    for channel, level in {0: 0, 1: 220, **({covered: 255} if covered else {})}.items():
        cv2.circle(image[channel], (CAMERA.project(STONE) * 16).round().astype(int), 8 * 16, level, -1, shift=4)
    return examples_of(finder_examples, pool_of(image, CAMERA, stones=[(Stone.WHITE, STONE)]), rounds)


@pytest.fixture(scope="module")
def windows():
    return windows_on_a_stone(20)


@pytest.mark.parametrize(("channel", "name", "bare"), [(OBSTACLE, "obstacle", 0), (ROOM, "on_table", 1)])
def test_what_is_covered_is_not_marked(channel, name, bare):
    windows = windows_on_a_stone(1, channel)
    assert not any(each["heat"].any() for each in windows)
    assert any(np.abs(each[name] - bare).max() > 0.9 for each in windows)


def test_the_edge_of_a_tile_never_gives_the_scale_away(windows):
    unpadded = WINDOW_PX - enc.FINDER_MULTIPLE
    assert all(each["image"][:unpadded, :unpadded, :2].max(2).min() > 60 for each in windows)
    assert all(np.ptp(each["image"][:unpadded, :unpadded], axis=2).min() > 20 for each in windows)


def test_each_scale_counts_alike_for_the_estimate_of_scale(windows):
    marked = [each for each in windows if each["weight"].any()]
    scales = np.array([each["values"][SCALE].flat[each["weight"].argmax()] for each in marked])
    weights = [float(each["rarity"]) for each in marked]
    plain, weighed = (np.histogram(scales, 3, (-0.5, 0.5), weights=given)[0] for given in (None, weights))
    assert plain.max() > 2 * plain.min()
    assert weighed.max() < 1.4 * weighed.min()


def test_a_mark_and_its_offset_point_at_the_thing_however_the_window_is_turned(windows):
    misses = []
    for each in windows:
        row, column = np.unravel_index(each["heat"][Mark.WHITE_STONE].argmax(), each["weight"].shape)
        marked = (each["values"][:2, row, column] + (column, row) + 0.5) * enc.FINDER_STRIDE - 0.5
        if each["weight"].any() and marked.min() > 10 and marked.max() < WINDOW_PX - 26:
            green = np.argwhere(each["image"][..., 1].astype(int) > each["image"][..., 0].astype(int) + 20)
            misses.append(np.linalg.norm(green.mean(0)[::-1] - marked))
    assert len(misses) > 200
    assert max(misses) < 1
