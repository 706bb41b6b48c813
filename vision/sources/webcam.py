"""A USB webcam, through OpenCV."""

import math
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from calibration.device import Device
from calibration.setup import Setup
from koan.solid import Floats
from vision.sources.captures import MOTION_JPEG, grabbed_frame
from vision.sources.frames import CameraError, Clock, Frame
from vision.sources.live import LiveSource, NoCameraError

#: The driver gives the nearest that it has. More than this adds cost, and nothing that the reader uses.
_WANTED_PX = (2560, 1440)
_BUFFERS = 2
_SETTLE_S, _APPLY_S = 2.0, 0.5
_STALE_S = 0.1
_MOST_DAMAGED = 10
#: Each automatic, with Video4Linux's values for on and off.
_AUTOMATICS = {cv2.CAP_PROP_AUTO_EXPOSURE: (3, 1), cv2.CAP_PROP_AUTO_WB: (1, 0)}
# Many webcams jump to an old manual value when an automatic is switched off. A change this large shows that.
_JUMP = 0.12
SYSFS = Path("/sys/class/video4linux")


class WebcamSource(LiveSource):
    """A USB webcam. `which` is OpenCV's number for it or its device's path; by default, the first that opens."""

    kind = "usb"

    def __init__(self, which: int | str | None = None, setup: Setup | None = None, clock: Clock | None = None) -> None:
        super().__init__(setup, clock)
        self._which = which
        self._name = "webcam"
        self._size_px = setup.camera.size_px if setup and (self._calibrated or not setup.device) else _WANTED_PX
        self._capturing: cv2.VideoCapture | None = None
        self._grabbed_s = -math.inf

    def _open(self) -> None:
        on_linux, found = sys.platform == "linux", list(self._candidates())
        for which in found:
            capture = cv2.VideoCapture(which, cv2.CAP_V4L2 if on_linux else cv2.CAP_ANY)
            if capture.isOpened():
                break
        else:
            if found and on_linux and self._which is None:
                raise CameraError(
                    "The webcam cannot be opened; close any other program that uses it, "
                    "and check that this user is in the group “video”."
                )
            raise NoCameraError("No webcam was found; plug it in, and close any other program that uses it.")
        self._capturing, self._name = capture, _name_of(which)
        # Over USB 2 a large picture comes only as Motion JPEG, and the format must be set before the size.
        capture.set(cv2.CAP_PROP_FOURCC, MOTION_JPEG)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size_px[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size_px[1])
        capture.set(cv2.CAP_PROP_BUFFERSIZE, _BUFFERS)
        if on_linux and capture.get(cv2.CAP_PROP_FOURCC) == MOTION_JPEG:
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)

    def _candidates(self) -> Iterator[int | str]:
        if self._which is not None:
            yield self._which
        elif sys.platform != "linux":
            yield 0
        else:
            # A Pi has dozens of video devices that are no cameras, and a webcam's second one holds only metadata.
            nodes = [each for each in SYSFS.glob("video*") if re.search(r"/usb\d", str(each.resolve()))]
            numbers = sorted(int(each.name[5:]) for each in nodes if _text(each / "index") == "0")
            wanted = self.device or self._calibrated
            yield from sorted(numbers, key=lambda number: not wanted or _name_of(number) != wanted.name)

    def _lock(self) -> None:
        assert self._capturing
        capture = self._capturing
        for automatic, (on, _) in _AUTOMATICS.items():
            capture.set(automatic, on)
        capture.set(cv2.CAP_PROP_AUTOFOCUS, int(self._lens_position is None))
        settled = self._capture(self._clock.now() + _SETTLE_S)
        focus = capture.get(cv2.CAP_PROP_FOCUS) if self._lens_position is None else self._lens_position
        if capture.set(cv2.CAP_PROP_AUTOFOCUS, 0) and focus >= 0 and capture.set(cv2.CAP_PROP_FOCUS, focus):
            self._lens_position = focus
        for automatic, (on, off) in _AUTOMATICS.items():
            if capture.set(automatic, off):
                after = self._capture(self._clock.now() + _APPLY_S)
                if np.abs(np.log(_levels(after) / _levels(settled))).max() > _JUMP:
                    capture.set(automatic, on)
                    self._capture(self._clock.now() + _SETTLE_S)
        self.device = Device(self.kind, self._name, settled.size_px, lens_position=self._lens_position)

    def _capture(self, due_s: float) -> Frame:
        assert self._capturing
        # Frames that waited in the driver while we were busy show the past. Grabbing one decodes nothing.
        stale, damaged = _BUFFERS * (self._clock.now() - self._grabbed_s > _STALE_S), 0
        while damaged < _MOST_DAMAGED and self._capturing.grab():
            self._grabbed_s, stale = self._clock.now(), stale - 1
            if stale < 0 and self._grabbed_s >= due_s:
                if frame := grabbed_frame(self._capturing, self._grabbed_s):
                    return frame
                damaged += 1
        raise CameraError("The webcam sends no pictures; check its cable, and close any other program that uses it.")

    def _release(self) -> None:
        capture, self._capturing = self._capturing, None
        if capture:
            with suppress(cv2.error):
                # A webcam remembers its settings, and its next user expects the automatics.
                for automatic, (on, _) in _AUTOMATICS.items():
                    capture.set(automatic, on)
                capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
            capture.release()

    def _explain(self, error: Exception) -> CameraError:
        return CameraError(f"The webcam failed ({type(error).__name__}); unplug it, and plug it in again.")


def _levels(frame: Frame) -> Floats:
    return np.asarray(frame.small.mean((0, 1)) + 8)


def _name_of(which: int | str) -> str:
    node = f"video{which}" if isinstance(which, int) else Path(which).resolve().name
    return _text(SYSFS / node / "name") or "webcam"


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
