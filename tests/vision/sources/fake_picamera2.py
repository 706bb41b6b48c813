"""A strict stand-in for picamera2, with the traps of the real one. Where that would hang for ever, this fails the test.

It has cropped sensor modes, reversed format names, padded full-range YUV, controls that are rejected or take hold late,
slow white balance and focus, requests that must be released, a sorted list of cameras, both errors of the constructor
with the pipe that they leave open, and the stall with the `close` that waits behind it.
"""

import os
import threading
from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np

LATE_FRAMES = 3
COLOUR_GAINS = (1.9, 1.6)
#: Each sensor's modes, as (size, bit depth, crop), and whether it has a focus motor.
SENSORS = {
    "imx708": (
        [
            ((1536, 864), 10, (768, 432, 3072, 1728)),
            ((2304, 1296), 10, (0, 0, 4608, 2592)),
            ((4608, 2592), 10, (0, 0, 4608, 2592)),
        ],
        True,
    ),
    "imx219": (
        [
            *[((640, 480), depth, (1000, 752, 1280, 960)) for depth in (8, 10)],
            *[((1640, 1232), depth, (0, 0, 3280, 2464)) for depth in (8, 10)],
            ((1920, 1080), 10, (680, 692, 1920, 1080)),
            ((3280, 2464), 10, (0, 0, 3280, 2464)),
        ],
        False,
    ),
    "imx477": (
        [
            ((1332, 990), 10, (696, 528, 2664, 1980)),
            ((2028, 1080), 12, (0, 440, 4056, 2160)),
            ((2028, 1520), 12, (0, 0, 4056, 3040)),
            ((4056, 3040), 12, (0, 0, 4056, 3040)),
        ],
        False,
    ),
}
#: The scene is red, with a blue strip at its left edge and a green one at its top, which a cropped view loses.
RED, BLUE, GREEN = (200, 40, 40), (40, 40, 200), (40, 200, 40)
_CONTROLS = {"ExposureTime", "AnalogueGain", "ColourGains", "AwbEnable", "FrameDurationLimits", "ScalerCrop"}


class Hang(BaseException):
    """Not an `Exception`, so that the code under test cannot swallow it."""


@dataclass
class Pi:
    """The machine, and the module: put it in `sys.modules` as picamera2."""

    cameras: list[tuple[str, str]] = field(default_factory=lambda: [("imx708", "/base/i2c@88000/imx708@1a")])
    row_alignment: int = 128
    has_flicker_controls: bool = True
    finds_focus: bool = True
    focus_frames: int = 120
    light: float = 1.0
    #: The colour of a plain mat, in place of the usual scene.
    mat: tuple[int, int, int] | None = None
    mode_switches: int = 0
    busy: bool = False
    stalled: bool = False
    out_of_memory: bool = False
    #: If set, `close` blocks until it is, even after a flush.
    unstuck: threading.Event | None = None
    opened: list["Camera"] = field(default_factory=list)
    pipes: list = field(default_factory=list)
    hangs: list[str] = field(default_factory=list)

    @property
    def Picamera2(self):
        return type("Picamera2", (Camera,), {"pi": self})

    def hang(self, why):
        self.hangs.append(why)
        raise Hang(why)


class Camera:
    @classmethod
    def global_camera_info(cls):
        found = [{"Model": model, "Id": name, "Num": number} for number, (model, name) in enumerate(cls.pi.cameras)]
        return sorted(found, key=lambda each: ("/usb" not in each["Id"], each["Id"]), reverse=True)

    def __init__(self, camera_num=0):
        pi, self.is_open = self.pi, False
        reading, self.notifyme_w = os.pipe()
        self.notifymeread = os.fdopen(reading, "rb")
        pi.pipes.append(self.notifymeread)
        self.model, self.id = pi.cameras[self.global_camera_info()[camera_num]["Num"]]
        if pi.busy or any(each.id == self.id and not each.closed for each in pi.opened):
            raise RuntimeError("Camera __init__ sequence did not complete.") from RuntimeError(
                "Failed to acquire camera: Device or resource busy"
            )
        self._modes, has_motor = SENSORS[self.model[:6]]
        names = _CONTROLS | ({"AfMode", "LensPosition"} if has_motor else set())
        names |= {"AeFlickerMode", "AeFlickerPeriod"} if pi.has_flicker_controls else set()
        self.camera_controls = dict.fromkeys(names, (0, 1, 0))
        self.is_open, self.config, self.started, self.closed = True, None, False, False
        self.controls, self._pending = {}, deque()
        self.configurations = self.frames = self.held = self.queued_jobs = self.focus_cycles = self.full_copies = 0
        self.lens, self._level, self._gains = 1.0, 0.2, np.array([1.4, 2.1])
        pi.opened.append(self)

    @property
    def sensor_modes(self):
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        self.config = None
        self.pi.mode_switches += len(self._modes)
        if self.pi.mode_switches > 10:
            raise OSError(12, "Cannot allocate memory")
        return [{"size": size, "bit_depth": depth, "crop_limits": crop} for size, depth, crop in self._modes]

    def create_preview_configuration(
        self, main=None, lores=None, sensor=None, buffer_count=4, queue=True, controls=None
    ):
        return {
            "main": {"format": "XBGR8888", "size": (640, 480), **(main or {})},
            "lores": lores and {"format": "YUV420", **lores},
            "sensor": sensor or {},
            "buffer_count": buffer_count,
            "queue": queue,
            "controls": controls or {},
        }

    def configure(self, config):
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        if self.pi.out_of_memory:
            raise OSError(12, "Cannot allocate memory")
        main, lores, sensor = config["main"], config["lores"], config["sensor"]
        for stream in filter(None, (main, lores)):
            if type(stream["size"]) is not tuple or any(side % 2 for side in stream["size"]):
                raise RuntimeError("size in stream should be a tuple of even numbers")
        if lores and (lores["format"] != "YUV420" or any(np.greater(lores["size"], main["size"]))):
            raise RuntimeError("lores stream must be YUV, and may not exceed main")
        wanted = sensor.get("output_size", main["size"]), sensor.get("bit_depth", 8)
        size, depth, (left, top, width, height) = min(
            self._modes, key=lambda mode: (np.abs(np.subtract(mode[0], wanted[0])).sum(), abs(mode[1] - wanted[1]))
        )
        shown = min(height, round(width * main["size"][1] / main["size"][0]))
        self.crop = left, top + (height - shown) // 2, width, shown
        self.config = {**config, "sensor": {"output_size": size, "bit_depth": depth}}
        self.configurations += 1
        self._pending.clear()
        self._check(config["controls"])
        self.controls = dict(config["controls"])

    def camera_configuration(self):
        return self.config

    def start(self):
        if not self.config:
            raise RuntimeError("Camera has not been configured")
        self.started = True

    def set_controls(self, controls):
        self._check(controls)
        self._pending.append((self.frames + LATE_FRAMES, dict(controls)))

    def autofocus_cycle(self, wait=None):
        self._check({"AfMode": 1})
        frame_s = self.controls.get("FrameDurationLimits", (33_333,))[0] / 1e6
        for frame in range(self.pi.focus_frames):
            self._expose(wait)
            if not isinstance(wait, bool | None) and frame * frame_s > wait:
                self.queued_jobs += 1
                raise TimeoutError
        self.focus_cycles += 1
        self.controls["AfMode"], self.lens = 1, 1.55 + 0.1 * self.focus_cycles if self.pi.finds_focus else 9.0
        return self.pi.finds_focus

    def capture_metadata(self, wait=None):
        return self._expose(wait)

    def capture_request(self, wait=None):
        if self.held >= self.config["buffer_count"] - 1:
            self.pi.hang("The camera has run out of buffers.")
        self._expose(wait)
        self.held += 1
        return Request(self)

    def cancel_all_and_flush(self):
        self.queued_jobs = 0

    def stop(self):
        if self.queued_jobs:
            self.pi.hang("stop() waits behind a job that timed out.")
        self.started = False

    def close(self):
        if self.pi.unstuck:
            self.pi.unstuck.wait()
        self.stop()
        if self.is_open:
            os.close(self.notifyme_w)
            self.notifymeread.close()
        self.is_open, self.closed = False, True

    def _check(self, controls):
        for name in controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {name} is not advertised by libcamera")

    def _expose(self, wait):
        if not self.started or self.pi.stalled or self.queued_jobs:
            self.queued_jobs += 1
            if isinstance(wait, bool | None):
                self.pi.hang("A capture with no time-out waits for ever.")
            raise TimeoutError
        self.frames += 1
        while self._pending and self._pending[0][0] < self.frames:
            self.controls |= (controls := self._pending.popleft()[1])
            if "LensPosition" in controls and self.controls.get("AfMode", 0) == 0:
                self.lens = controls["LensPosition"]
        exposure = self.controls.get("ExposureTime")
        if not exposure:
            # The automatic exposure closes in on its goal frame by frame, and only it heeds the flicker controls.
            self._level += (1 / self.pi.light - self._level) * 0.3
            period = self.controls.get("AeFlickerPeriod") if self.controls.get("AeFlickerMode") == 1 else 1
            exposure = max(1, round(27_000 * self._level / period)) * period
        self._gains += (COLOUR_GAINS - self._gains) * 0.05
        if not self.controls.get("AwbEnable", True):
            self._gains = np.array(self.controls["ColourGains"])
        self.metadata = {
            "ExposureTime": exposure - 7,
            "AnalogueGain": self.controls.get("AnalogueGain") or 2 * 27_000 * self._level / exposure,
            "ColourGains": tuple(self._gains),
            "ScalerCrop": self.crop,
            **({"LensPosition": self.lens} if "AfMode" in self.camera_controls else {}),
        }
        return self.metadata


class Request:
    def __init__(self, camera):
        self._camera, self._released = camera, False

    def make_array(self, name):
        assert not self._released, "The buffer has gone back to the camera."
        camera, stream = self._camera, self._camera.config[name]
        (width, height), (left, top, across, down) = stream["size"], camera.crop
        rgb = np.full((height, width, 3), RED, np.uint8)
        rgb[:, : max(0, (300 - left) * width // across)] = BLUE
        rgb[: max(0, (300 - top) * height // down)] = GREEN
        rgb[:] = camera.pi.mat or rgb
        if stream["format"] == "YUV420":
            padded = np.pad(rgb, ((0, 0), (0, -width % camera.pi.row_alignment), (0, 0)))
            y, v, u = cv2.split(cv2.cvtColor(padded, cv2.COLOR_RGB2YCrCb))
            return np.concatenate([y.ravel(), u[::2, ::2].ravel(), v[::2, ::2].ravel()]).reshape(-1, y.shape[1])
        camera.full_copies += 1
        return {"BGR888": rgb, "RGB888": rgb[..., ::-1], "XBGR8888": np.dstack([rgb, rgb[..., 0]])}[stream["format"]]

    def release(self):
        assert not self._released
        self._released = True
        self._camera.held -= 1
