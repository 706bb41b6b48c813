"""What the finder is taught. These need the training extra."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("numba")

import cv2

from koan.words import Stone
from training.datasets.finder_examples import WINDOW_PX, finder_examples
from training.datasets.tiles import make_tile
from vision.networks import encoding as enc
from vision.networks.encoding import Mark

SCALE = enc.FINDER_LOG_SCALE - len(Mark)


@pytest.fixture(scope="module")
def all_windows():
    """Windows on a red tile with one green dot, which is labelled as a stone."""
    tile, stone = make_tile(9, 0, is_wide=True), np.array([20.0, -35.0, 0.0])
    bgr = np.full_like(tile.rgb, (0, 0, 220))
    cv2.circle(bgr, (tile.camera.project(stone) * 16).round().astype(int), 6 * 16, (0, 220, 0), -1, shift=4)
    jpeg = cv2.imencode(".png", bgr)[1].tobytes()
    tile = replace(tile, jpeg=jpeg, axes=[], stones=[(Stone.WHITE, stone)], obstacles=[])
    rng = np.random.default_rng(0)
    return [each for _ in range(700) for each in finder_examples(rng, tile)]


@pytest.fixture(scope="module")
def windows(all_windows):
    """Those with nothing painted over them."""
    return [each for each in all_windows if not each["obstacle"].any() and each["on_table"].min() == 1]


def test_what_is_painted_over_is_not_marked(all_windows):
    painted = [each for each in all_windows if each["obstacle"].max() > 0.99 or each["on_table"].min() < 0.01]
    marked = [each for each in painted if each["heat"].max() > 0.6]
    assert len(painted) > len(marked) > 50
    for each in marked:
        cell = np.unravel_index(each["heat"].max(0).argmax(), each["obstacle"].shape)
        assert each["obstacle"][cell] < 0.95 and each["on_table"][cell] > 0.05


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
