"""Rendered sheets for the tests, small enough to be quick."""

import time
from dataclasses import replace
from functools import cache

import numpy as np

from calibration.camera import Camera
from calibration.device import Device
from calibration.sheet import accuracy
from calibration.sheet.bundle import Known
from calibration.sheet.calibrator import Calibrator
from calibration.sheet.detection import find_sheets
from training.fixtures.sheets import Placement, Studio
from vision.pictures import Picture
from vision.sources import CameraError, Frame, Source

SIZE_PX, FOCAL_PX = (1152, 720), 900.0
#: The middle, and then the four corners.
PLACES = ((0, 0), (-200, 85), (200, -85), (200, 85), (-200, -85))


def camera(tilt_deg=0.0, distance_mm=500.0):
    tilt = np.radians(tilt_deg)
    eye = np.array([0, -np.sin(tilt), np.cos(tilt)]) * distance_mm
    ideal = Camera.looking_at((0, 0, 0), eye, FOCAL_PX / distance_mm, SIZE_PX, 0.02)
    return Camera(SIZE_PX, ideal.matrix, np.array([-0.12, 0.08, 0.0004, 0, 0]), ideal.rotation, ideal.translation_mm)


@cache
def picture(*placements, tilt_deg=0.0, distance_mm=500.0, **options):
    """A placement may be given as its place alone."""
    laid = [each if isinstance(each, Placement) else Placement(each, 0.1) for each in placements]
    rng = np.random.default_rng([round(abs(each.place_mm[0] + 3 * each.place_mm[1])) for each in laid] or 0)
    return Studio(camera(tilt_deg, distance_mm), **options).picture(rng, *laid)


@cache
def calibrated(placements=PLACES, known=None, **options):
    if not placements:
        return Calibrator(known or Known(FOCAL_PX * 1.03))
    rgb = picture(placements[-1], **options)
    return calibrated(placements[:-1], known, **options).adding(rgb, find_sheets(rgb))


def error_mm(found, truth):
    """At the worst place in the picture: on the table, and added at a tip."""
    return [np.linalg.norm(each, axis=1).max() for each in accuracy.errors_mm(found, truth, accuracy.probes_px(truth))]


class Tripod(Source):
    """A live camera with a focus motor, which shows whatever `rgb` is set to. With None, it is unplugged."""

    live = True

    def __init__(self, rgb):
        self.rgb, self.locks = rgb, []
        self.device = Device("pi", "imx708", SIZE_PX, lens_position=2.0, focal_px=FOCAL_PX * 1.03)

    def read(self, period_s=0.0):
        time.sleep(0.05)
        if (rgb := self.rgb) is None:
            raise CameraError("The camera has stopped sending pictures; check the ribbon.")
        return Frame.of(time.monotonic(), Picture(rgb))

    def relock(self, focus=False, mains_hz=None):
        self.locks.append((focus, mains_hz))
        if focus is not False:
            self.device = replace(
                self.device, lens_position=self.device.lens_position + 0.2 if focus is True else focus
            )

    def close(self):
        pass
