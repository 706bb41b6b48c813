import struct
import sys
from contextlib import closing
from dataclasses import dataclass, field

import cv2
import numpy as np
import pytest

from calibration.camera import Camera
from calibration.device import Device
from calibration.setup import Setup
from tests.vision.sources.fake_picamera2 import Pi
from vision.sources import CameraError, open_source, probe, webcam
from vision.sources.captures import MOTION_JPEG
from vision.sources.webcam import WebcamSource

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The stand-in is of Video4Linux.")
EXPOSURE, BALANCE, AUTOFOCUS = cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_AUTOFOCUS


@dataclass
class Webcam:
    """OpenCV's capture of a webcam that gives large pictures only as Motion JPEG, and keeps frames waiting."""

    clock: object
    plugged: bool = True
    jumps: bool = False
    damaged: int = 0
    cut_short: int = 0
    #: Where the lens is sharp. Autofocus goes there, whatever the camera reports as its focus.
    sharp_at: int = 35
    red: int = 200
    opened_as: object = None
    waiting: list = field(default_factory=list)
    settings: dict = field(default_factory=lambda: {cv2.CAP_PROP_FOCUS: 35, cv2.CAP_PROP_CONVERT_RGB: 1})

    def __call__(self, which, backend):
        self.opened_as = which
        return self

    def isOpened(self):
        return self.plugged

    def set(self, name, value):
        if name in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT):
            largest = (800, 600) if self.get(cv2.CAP_PROP_FOURCC) == MOTION_JPEG else (320, 240)
            value = min(value, largest[name == cv2.CAP_PROP_FRAME_HEIGHT])
        self.settings[name] = value
        return True

    def get(self, name):
        return self.settings.get(name, -1)

    def grab(self):
        if not self.waiting:
            self.clock.sleep(0.1)
        self.grabbed = self.waiting.pop() if self.waiting else self.red
        return self.plugged

    def retrieve(self):
        size = self.get(cv2.CAP_PROP_FRAME_HEIGHT), self.get(cv2.CAP_PROP_FRAME_WIDTH)
        bgr = np.full((*size, 3), (40, 60, self.grabbed), np.uint8) // (
            2 if self.jumps and self.get(EXPOSURE) == 1 else 1
        )
        bgr[100:400:8, :, 1] = 120
        if self.get(AUTOFOCUS) == 0 and self.get(cv2.CAP_PROP_FOCUS) != self.sharp_at:
            bgr = cv2.blur(bgr, (7, 7))
        if self.cut_short:
            self.cut_short -= 1
            jpeg = cv2.imencode(".jpg", bgr)[1].ravel()
            return True, np.append(jpeg[: len(jpeg) // 2], np.array([0xFF, 0xD9], np.uint8))[None]
        if self.damaged:
            self.damaged -= 1
            return True, np.zeros((1, 500), np.uint8)
        return True, bgr if self.get(cv2.CAP_PROP_CONVERT_RGB) else cv2.imencode(".jpg", bgr)[1].reshape(1, -1)

    def release(self):
        self.opened_as = None


@pytest.fixture
def device(monkeypatch, clock, tmp_path):
    """A Pi's own video devices come first, and then the webcam's two."""
    for number, (bus, index) in {0: ("platform", 0), 8: ("usb1", 0), 9: ("usb1", 1)}.items():
        (node := tmp_path / bus / f"video{number}").mkdir(parents=True)
        (node / "index").write_text(f"{index}\n")
        (node / "name").write_text("Desk Cam\n")
        (tmp_path / f"video{number}").symlink_to(node)
    monkeypatch.setattr(webcam, "SYSFS", tmp_path)
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev" / "video8").touch()
    monkeypatch.setattr(webcam, "DEVICES", tmp_path / "dev")
    monkeypatch.setattr(cv2, "VideoCapture", fake := Webcam(clock))
    monkeypatch.setattr("vision.sources.live.Clock", lambda: clock)
    return fake


def test_a_webcam_is_found_locked_and_handed_back_on_automatic(device):
    with closing(WebcamSource()) as source:
        frame = source.read()
        assert (device.opened_as, source.device) == (8, Device("usb", "Desk Cam", (800, 600), lens_position=35))
        assert frame.small.shape == (288, 384, 3)
        assert frame.picture().rgb[9, 9].tolist() == pytest.approx([200, 60, 40], abs=3)
        assert [device.get(each) for each in (EXPOSURE, BALANCE, AUTOFOCUS)] == [1, 0, 0]
    assert [device.get(each) for each in (EXPOSURE, BALANCE, AUTOFOCUS)] == [3, 1, 1]
    assert device.opened_as is None


def test_a_lock_that_spoils_the_picture_is_undone(device):
    device.jumps = True
    source = WebcamSource()
    assert source.read().small[..., 0].mean() == pytest.approx(200, abs=3)
    assert (device.get(EXPOSURE), device.get(BALANCE)) == (3, 0)


def test_it_is_set_as_it_was_calibrated(device):
    camera = Camera.looking_at((0, 0, 0), (0, 0, 600), 1, (640, 480))
    setup = Setup(camera, device=Device("usb", "Desk Cam", (640, 480), lens_position=20))
    assert probe("usb", setup)[0] == setup.device
    assert device.get(cv2.CAP_PROP_FOCUS) == 20


def test_frames_that_waited_or_are_damaged_are_passed_over(device, clock):
    source = WebcamSource()
    source.read()
    clock.sleep(1)
    device.waiting, device.red, device.damaged = [200, 200], 90, 1
    assert source.read().small[..., 0].mean() == pytest.approx(90, abs=3)
    device.waiting, device.red = [90, 90], 150
    clock.sleep(1)
    assert source.read().small[..., 0].mean() == pytest.approx(150, abs=3)


def test_a_frame_whose_end_was_lost_is_passed_over(device):
    source = WebcamSource()
    source.read()
    device.cut_short = 3
    assert source.read().small[-1, -1].tolist() == pytest.approx([200, 60, 40], abs=3)


def test_a_focus_lock_that_blurs_is_undone_and_not_tried_again_unasked(device):
    device.sharp_at = 80
    source = WebcamSource()
    source.read()
    assert (device.get(AUTOFOCUS), source.device.lens_position) == (1, None)
    device.sharp_at = 35
    for focus, locked in ((False, (1, None)), (True, (0, 35))):
        source.relock(focus)
        source.read()
        assert (device.get(AUTOFOCUS), source.device.lens_position) == locked


def test_the_mains_frequency_reaches_the_driver(device, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "fcntl.ioctl", lambda file, call, data: asked.append((file.name, call, struct.unpack("Ii", data)))
    )
    source = WebcamSource()
    for mains_hz in (None, 50, 60):
        source.relock(mains_hz=mains_hz)
        source.read()
    assert asked == [(str(webcam.DEVICES / "video8"), 0xC008561C, (0x00980918, value)) for value in (1, 2)]


def test_unplugging_is_reported_and_plugging_in_is_enough(device):
    source = open_source("usb:8")
    source.read()
    device.plugged = False
    for remedy in ("sends no pictures", "plug it in"):
        with pytest.raises(CameraError, match=remedy):
            source.read()
    device.plugged = True
    assert source.read().size_px == (800, 600)


def test_auto_takes_the_pi_camera_and_never_swaps_it_for_another_in_play(device, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", pi := Pi())
    with closing(open_source("auto")) as source:
        source.read()
        assert source.device.kind == "pi"
        pi.stalled = True
        with pytest.raises(CameraError, match="ribbon"):
            source.read()
    pi.cameras = []
    assert probe("auto")[0].name == "Desk Cam"
    monkeypatch.setattr(webcam, "SYSFS", webcam.SYSFS / "none")
    with pytest.raises(CameraError, match="No camera was found"):
        probe("auto")
