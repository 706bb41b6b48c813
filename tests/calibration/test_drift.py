from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration.camera import Camera
from calibration.drift import DriftState, check_drift
from calibration.setup import Setup
from calibration.sheet.accuracy import probes_px
from tests.calibration import studio
from training.fixtures.bumps import bumped, seen_again
from training.fixtures.sheets import Studio
from vision.pictures import decode_picture

TABLES = Path(__file__).parents[2] / "benchmarks" / "tables"


@cache
def table(name):
    camera = Camera.parse((TABLES / f"{name}.camera.json").read_bytes()).resized((1152, 648))
    rgb = decode_picture((TABLES / f"{name}.jpg").read_bytes()).rgb
    return camera, cv2.resize(rgb, camera.size_px, interpolation=cv2.INTER_AREA)


def misplacement_mm(found, truth):
    return np.linalg.norm(found.at_height(probes_px(truth)) - truth.at_height(probes_px(truth)), axis=1).max()


@pytest.mark.parametrize("name", ["00", "07"])
@pytest.mark.parametrize("bump", [(0, 0), (0.3, 2), (8, 30)])
def test_a_bump_is_told_from_play_and_made_good_with_the_koans_on_the_table(name, bump):
    (camera, rgb), rng = table(name), np.random.default_rng(5)
    truth = bumped(rng, camera, *bump)
    drift = check_drift(camera, rgb, seen_again(rng, rgb, camera, truth))
    assert drift.state is (DriftState.MOVED if any(bump) else DriftState.STILL)
    assert misplacement_mm(drift.camera, truth) < 0.5
    assert drift.shift_mm == pytest.approx(misplacement_mm(camera, truth), rel=0.15, abs=0.5)


def test_a_bump_while_the_server_was_off_shows_against_the_saved_reference_through_a_bent_lens():
    setup, rng = studio.calibrated().setup(None, Setup(studio.camera())), np.random.default_rng(1)
    assert check_drift(setup.camera, setup.reference(), studio.picture()).state is DriftState.STILL
    truth = bumped(rng, studio.camera(), 2, 10)
    drift = check_drift(setup.camera, setup.reference(), Studio(truth).picture(rng))
    assert drift.state is DriftState.MOVED
    assert misplacement_mm(drift.camera, truth) < 1


def test_a_table_that_is_covered_blank_or_another_is_unknown():
    camera, rgb = table("00")
    blank = [np.random.default_rng(seed).normal(150, 3, rgb.shape).astype(np.uint8) for seed in (0, 1)]
    for pair in [(rgb, 0 * rgb), (0 * rgb, rgb), blank, (rgb, table("07")[1])]:
        drift = check_drift(camera, *pair)
        assert (drift.state, drift.camera) == (DriftState.UNKNOWN, camera)


@pytest.mark.parametrize("slide_px", [12, 150])
def test_a_large_thing_slid_over_a_blank_table_is_no_bump_while_the_koans_stay(slide_px):
    (camera, rgb), board = table("00"), studio.picture((0, 0))[150:570, 380:780]
    before = np.full_like(rgb, 150)
    before[:, 800:] = rgb[:, 800:]
    after = before.copy()
    before[100:520, 50:450] = after[100:520, 50 + slide_px : 450 + slide_px] = board
    assert check_drift(camera, before, after).state is not DriftState.MOVED
