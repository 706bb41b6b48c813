import sys
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from calibration.camera import Camera
from calibration.setup import Setup
from tests.vision.sources.fake_picamera2 import BLUE, COLOUR_GAINS, GREEN, RED, Pi
from vision.sources import CameraError, open_source, probe
from vision.sources import pi as adapter
from vision.sources.pi import PiSource
from vision.watching.exposure import ExposureMonitor

CAMERA = Camera.looking_at((0, 0, 0), (0, -100, 600), 2.8, (2304, 1296))


@pytest.fixture
def pi(monkeypatch):
    machine = Pi()
    monkeypatch.setitem(sys.modules, "picamera2", machine)
    yield machine
    assert machine.hangs == []
    assert all(pipe.closed for pipe in machine.pipes)


@pytest.fixture
def source(pi, clock):
    with closing(PiSource(clock=clock)) as opened:
        yield opened
    assert all(camera.closed for camera in pi.opened)


@pytest.mark.parametrize(
    ("model", "size", "depth", "focal"),
    [
        ("imx708", (2304, 1296), 10, 1693),
        ("imx708_wide_noir", (2304, 1296), 10, 982),
        ("imx219", (1640, 1232), 10, 1357),
        ("imx477", (2028, 1520), 12, None),
    ],
)
def test_each_camera_shows_its_whole_view_in_true_colours(pi, source, model, size, depth, focal):
    pi.cameras = [(model, "/base/soc/i2c@1")]
    frame = source.read()
    assert frame.picture().size_px == frame.size_px == source.device.size_px == size
    assert pi.opened[0].config["sensor"] == {"output_size": size, "bit_depth": depth}
    assert source.device.focal_px == (focal and pytest.approx(focal))
    for rgb in (frame.small, frame.picture().rgb):
        assert np.abs(np.subtract([rgb[-1, -1], rgb[-1, 0], rgb[0, -1]], [RED, BLUE, GREEN])).max() < 4


def test_padding_of_the_small_frames_rows_is_cut_off(pi, source):
    pi.row_alignment = 256
    small = source.read().small
    assert small.shape == (216, 384, 3)
    assert np.abs(np.subtract(small[100, -1], RED)).max() < 4


def test_watching_copies_no_full_picture_and_never_reconfigures(pi, source):
    times = [source.read(0.25).time_s for _ in range(20)]
    [camera] = pi.opened
    assert np.diff(times) == pytest.approx(0.25)
    assert (camera.configurations, camera.full_copies, camera.held, camera.config["queue"]) == (1, 0, 1, False)


def test_a_frame_that_has_gone_back_to_the_camera_says_so(source):
    old, _ = source.read(), source.read()
    with pytest.raises(CameraError, match="gone"):
        old.picture()


@pytest.mark.parametrize(("mains", "period"), [(50, 10_000), (60, 8333)])
def test_the_first_frame_is_already_locked_and_free_of_flicker(pi, source, mains, period):
    source.relock(mains_hz=mains)
    source.read()
    camera = pi.opened[0]
    locked = camera.controls["ExposureTime"] * camera.controls["AnalogueGain"]
    assert camera.controls["ExposureTime"] == 3 * period - 7
    assert locked == pytest.approx(54_000, rel=0.03)
    assert (camera.controls["AwbEnable"], camera.controls["AfMode"]) == (False, 0)
    assert camera.lens == source.device.lens_position == pytest.approx(1.65)

    pi.light = 0.5
    for _ in range(10):
        source.read()
    assert camera.metadata["ExposureTime"] * camera.metadata["AnalogueGain"] == pytest.approx(locked, rel=0.01)
    source.relock()
    source.read()
    assert camera.metadata["ExposureTime"] * camera.metadata["AnalogueGain"] == pytest.approx(2 * locked, rel=0.05)
    assert camera.focus_cycles == 1


def test_the_calibrated_focus_is_kept_until_another_is_asked_for_and_can_be_restored(pi, clock):
    device, _ = probe("pi")
    setup = Setup(CAMERA, device=type(device)(**vars(device) | {"lens_position": 1.4}))
    with closing(PiSource(setup=setup, clock=clock)) as source:
        source.read()
        camera = pi.opened[-1]
        assert (camera.lens, camera.focus_cycles, setup.mismatch(source.device)) == (1.4, 0, None)
        source.relock(focus=True)
        source.read()
        assert "focus has changed" in setup.mismatch(source.device)
        source.relock(focus=1.4)
        source.read()
        assert (camera.lens, setup.mismatch(source.device)) == (1.4, None)


def test_a_bare_table_is_focused_for_the_usual_height(pi, source):
    pi.finds_focus = False
    source.read()
    assert pi.opened[0].lens == pytest.approx(1 / 0.6)


def test_an_older_libcamera_without_flicker_controls_works(pi, source):
    pi.has_flicker_controls = False
    assert source.read().size_px == (2304, 1296)


@pytest.mark.parametrize(
    ("fault", "value", "remedy"),
    [
        ("cameras", [], "No Pi camera.*ribbon"),
        ("cameras", [("C920", "/base/axi/usb@200000-1:1.0-046d:082d")], "No Pi camera"),
        ("busy", True, "Another program"),
        ("stalled", True, "stopped sending.*ribbon"),
        ("out_of_memory", True, "no memory"),
    ],
)
def test_a_failure_names_its_remedy_and_ends_when_its_cause_does(pi, source, fault, value, remedy):
    sound = getattr(pi, fault)
    setattr(pi, fault, value)
    for _ in range(5):
        with pytest.raises(CameraError, match=remedy):
            source.read()
    setattr(pi, fault, sound)
    assert source.read().size_px == (2304, 1296)


def test_a_stall_in_play_is_survived_with_the_same_focus(pi, source):
    before = source.read(0.2).time_s
    pi.stalled = True
    with pytest.raises(CameraError, match="stopped sending"):
        source.read(0.2)
    assert pi.opened[0].closed
    pi.stalled = False
    assert source.read(0.2).time_s > before
    assert (pi.opened[1].lens, pi.opened[1].focus_cycles) == (pi.opened[0].lens, 0)


@pytest.mark.parametrize("has_worked", [True, False])
def test_a_camera_that_will_not_close_holds_nothing_up_and_asks_for_one_restart(pi, source, monkeypatch, has_worked):
    monkeypatch.setattr(adapter, "CLOSE_WAIT_S", 0.01)
    if has_worked:
        source.read()
    pi.stalled, pi.unstuck = True, threading.Event()
    with pytest.raises(CameraError, match="stopped sending"):
        source.read()
    with pytest.raises(CameraError, match="stuck"):
        source.read()
    assert source.needs_restart is has_worked
    pi.unstuck.set()
    source._closing.join()
    assert not source.needs_restart


def test_of_two_cameras_the_calibrated_one_is_taken_whatever_their_order(pi):
    pi.cameras = [("imx219", "/base/i2c@88000"), ("imx708", "/base/i2c@80000")]
    device, _ = probe("pi:1")
    assert device.name == "imx219"
    pi.cameras.reverse()
    pi.mode_switches = 0
    assert probe("pi", Setup(CAMERA, device=device))[0] == device
    assert probe("pi")[0].name == "imx708"


@pytest.mark.parametrize(
    ("body", "remedy"),
    [
        (
            "raise ValueError('numpy.dtype size changed, may indicate binary incompatibility')",
            "NumPy is not the version",
        ),
        ("raise ModuleNotFoundError(name='picamera2')", "not installed"),
        ("import libcamera_of_another_python", "cannot be loaded.*libcamera"),
    ],
)
def test_a_broken_install_is_explained(tmp_path, monkeypatch, body, remedy):
    (tmp_path / "picamera2.py").write_text(body)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "picamera2", raising=False)
    with pytest.raises(CameraError, match=remedy):
        open_source("pi").read()


@pytest.mark.parametrize("level", [8, 190, 245])
def test_the_small_frame_is_full_range(pi, source, level):
    pi.mat = (level,) * 3
    assert source.read().small[9, 9].tolist() == [level] * 3


@pytest.mark.parametrize(
    ("locked", "then", "is_off"),
    [
        ((196, 196, 196), (255, 240, 225), True),
        ((215, 215, 215), (255, 255, 255), True),
        ((190,) * 3, (215,) * 3, False),
    ],
)
def test_sun_that_clips_a_bright_mat_is_a_reason_to_lock_again(pi, source, locked, then, is_off):
    monitor, pi.mat = ExposureMonitor(), locked
    assert not any(monitor.is_off(source.read(1)) for _ in range(3))
    pi.mat = then
    assert monitor.is_off(source.read(1)) is is_off


def test_white_balance_is_locked_only_once_it_has_settled(pi, source):
    source.read()
    assert pi.opened[0].controls["ColourGains"] == pytest.approx(COLOUR_GAINS, rel=0.02)


@pytest.mark.parametrize(("frames", "lens"), [(240, 1.65), (1000, 1 / 0.6)])
def test_a_long_focus_scan_is_no_fault_of_the_ribbon(pi, source, frames, lens):
    pi.focus_frames = frames
    source.read()
    assert pi.opened[0].lens == pytest.approx(lens)


@pytest.mark.parametrize("order", [1, -1])
def test_the_camera_that_opens_is_the_one_that_was_chosen(pi, order):
    pi.cameras = [("C920", "/base/usb@1"), ("imx708", "/base/i2c@80000"), ("imx219", "/base/i2c@88000")][::order]
    assert [probe(spec)[0].id for spec in ("pi:0", "pi:1")] == ["/base/i2c@80000", "/base/i2c@88000"]
    assert [camera.id for camera in pi.opened] == ["/base/i2c@80000", "/base/i2c@88000"]


def test_trying_a_busy_camera_leaves_no_descriptor_open(pi, source):
    pi.busy, before = True, len(list(Path("/dev/fd").iterdir()))
    for _ in range(20):
        with pytest.raises(CameraError, match="Another program"):
            source.read()
    assert len(list(Path("/dev/fd").iterdir())) <= before
