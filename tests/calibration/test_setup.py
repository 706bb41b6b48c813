import errno
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from calibration.camera import Camera
from calibration.device import Device
from calibration.setup import FILE_NAME, MOST_AREAS, Setup, load_setup
from calibration.stones import StoneColours
from calibration.white import White
from koan.errors import InputError
from tests.calibration import studio

#: Written by version 1, and never to be written again: every later version must open it.
VERSION_1 = Path(__file__).with_name("calibration-1.json")
DEVICE = Device("pi", "imx708", (1152, 720), "/base/i2c@88000", (2304, 1296), (0, 0, 4608, 2592), 2.0, 846.5)


def test_a_file_of_version_1_opens_with_all_that_it_held():
    setup = Setup.parse(VERSION_1.read_bytes())
    assert max(studio.error_mm(setup.camera, studio.camera())) < 1
    assert (setup.device, setup.stones, setup.mains_hz) == (DEVICE, StoneColours(None, (40, 75, 185)), 60)
    assert 0.1 < setup.error_mm < 1
    assert setup.ignores(setup.camera.at_height([[100, 300], [400, 300]])).tolist() == [True, False]
    assert setup.white.paper[0] > setup.white.paper[2]
    assert setup.reference().shape == (120, 192)
    assert Camera.parse(VERSION_1.read_bytes()).to_json() == setup.camera.to_json()


def test_saving_and_loading_loses_nothing(tmp_path):
    setup = Setup.parse(VERSION_1.read_bytes())
    assert load_setup(tmp_path / "new") is None
    (tmp_path / "new").mkdir()
    setup.write(tmp_path / "new" / FILE_NAME)
    loaded = load_setup(tmp_path / "new")
    assert vars(loaded) | {"camera": None} == vars(setup) | {"camera": None}
    assert loaded.camera.eye_mm == pytest.approx(setup.camera.eye_mm)
    assert [path.name for path in (tmp_path / "new").iterdir()] == [FILE_NAME]


def test_a_camera_alone_is_a_set_up_that_changes_nothing():
    setup, rgb = Setup.parse(json.dumps(studio.camera().to_json())), studio.picture()
    assert (setup.balanced(rgb) is rgb, setup.reference(), setup.mismatch(DEVICE)) == (True, None, None)
    assert not setup.ignored_mask((384, 240)).any()


def test_a_full_disk_leaves_the_earlier_calibration(tmp_path, monkeypatch):
    Setup(studio.camera(), mains_hz=50).write(tmp_path / FILE_NAME)

    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        Setup(studio.camera(), mains_hz=60).write(tmp_path / FILE_NAME)
    assert (load_setup(tmp_path).mains_hz, len(list(tmp_path.iterdir()))) == (50, 1)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"version": 2}, "later Zendo Companion; upgrade"),
        ({"version": 2, "rvec": None}, "later Zendo Companion; upgrade"),
        ({"version": "one"}, "no usable version"),
        ({"tvec": None}, "no usable tvec; calibrate the camera again"),
        ({"white": {"paper": [0, 0, 0], "table": [1, 1, 1]}}, "no usable white"),
        ({"white": 3}, "no usable white"),
        ({"stones": {"white": [300, 0, 0]}}, "no usable stones"),
        ({"stones": "red"}, "no usable stones"),
        ({"device": {"kind": "pi"}}, "no usable device"),
        ({"ignored_mm": [[[0, 0], [1, 1]]]}, "3 to 32 corners"),
        ({"ignored_mm": [[[0, 0], [1, 1], [float("nan"), 2]]]}, "3 to 32 corners"),
        ({"ignored_mm": 5}, "no usable ignored_mm"),
        ({"mains_hz": 55}, "50 or 60"),
        ({"error_mm": float("nan")}, "no usable error_mm"),
    ],
)
def test_a_damaged_or_later_file_is_refused_with_the_cause(tmp_path, change, complaint):
    (tmp_path / FILE_NAME).write_text(json.dumps(json.loads(VERSION_1.read_bytes()) | change))
    with pytest.raises(InputError, match=complaint):
        load_setup(tmp_path)


def test_a_damaged_reference_picture_costs_only_itself():
    for damaged in ("abc", "AAAA", "é"):
        assert (
            Setup.parse(json.dumps(json.loads(VERSION_1.read_bytes()) | {"reference_jpeg": damaged})).reference()
            is None
        )


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"name": "imx219"}, "imx219"),
        ({"crop_px": (768, 432, 3072, 1728)}, "field of view"),
        ({"lens_position": 1.5}, "focus"),
        ({"kind": "file", "size_px": (640, 480)}, "640 × 480"),
    ],
)
def test_another_camera_or_setting_is_distrusted(change, complaint):
    setup = Setup(studio.camera(), device=DEVICE)
    assert setup.mismatch(replace(DEVICE, id="/renamed/by/an/upgrade")) is None
    assert setup.mismatch(Device("file", "game.mp4", DEVICE.size_px)) is None
    assert complaint in setup.mismatch(replace(DEVICE, **change))


def test_an_ignored_area_covers_what_was_marked_and_stays_on_the_table():
    setup = Setup(studio.camera(25)).ignoring((0, 50, 25, 100))
    wanted = np.zeros((240, 384), bool)
    wanted[120:, :96] = True
    assert (setup.ignored_mask((384, 240)) != wanted).mean() < 0.002
    assert setup.ignoring((0, 50, 25, 100)) is setup
    assert setup.moved(studio.camera(20), studio.picture()).ignored == setup.ignored
    with pytest.raises(InputError, match="left to right"):
        setup.ignoring((30, 0, 30, 10))
    with pytest.raises(InputError, match="At most"):
        replace(setup, ignored=setup.ignored * (MOST_AREAS + 1))


def test_a_new_tablecloth_is_not_taken_for_a_new_lamp_and_glare_stays_white():
    white = White((220, 200, 170), (150, 120, 80))
    cloth = np.full((90, 160, 3), (50, 130, 70), np.uint8)
    cloth[0, :2] = (220, 200, 170), (255, 255, 255)
    paper, glare = white.balanced(cloth)[0, :2].tolist()
    assert (max(paper) - min(paper) <= 1, glare) == (True, [255, 255, 255])


def test_a_strongly_bent_lens_is_undone_right_into_the_corners():
    camera = replace(studio.camera(), distortion=np.array([-0.35, 0.13, 0, 0, -0.01]))
    assert camera.project(camera.at_height([0.0, 0.0])) == pytest.approx([0, 0], abs=0.01)
