"""Finds the camera that best explains some clues.

A camera in the hand has four unknowns: the lean (x, y) at the picture's centre, the log of the scale there, and the
log of the focal length.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.camera import Camera, towards_camera
from koan.solid import UP, Floats
from vision.networks.encoding import CROP_HEIGHT_MM
from vision.pipeline.viewpoint.clues import Clue

SCALE = 2
_STEEPEST_RAD = math.radians(78)
# People hold a camera level, give or take this much of the lean.
_LEVEL_RAD = 0.35
_NUDGE = 1e-4
_STEPS = 8
_LONGEST_STEP = 0.25


def camera_of(size_px: tuple[int, int], unknowns: Floats) -> Camera:
    lean_x, lean_y, log_scale, log_focal = unknowns
    tilt, scale = min(max(math.hypot(lean_x, lean_y), 1e-6), _STEEPEST_RAD), math.exp(log_scale)
    target = UP * CROP_HEIGHT_MM
    eye = target + towards_camera(tilt) * math.exp(log_focal) / scale
    return Camera.looking_at(target, eye, scale, size_px, math.atan2(-lean_x, -lean_y))


def leans_and_scales(camera: Camera, pixels: Floats) -> Floats:
    """(n, 3): the lean (x, y) and the log of the scale that a camera has at some pixels."""
    points = camera.at_height(pixels, CROP_HEIGHT_MM)
    ups, backs = camera.project(points + UP) - camera.project(points), camera.eye_mm - points
    tilts = np.arccos((backs[:, 2] / np.linalg.norm(backs, axis=1)).clip(-1, 1))
    leans = ups * (tilts / np.maximum(np.linalg.norm(ups, axis=1), 1e-9))[:, None]
    return np.column_stack([leans, np.log(camera.focal_px / np.maximum(-backs @ camera.rotation[2], 1))])


@dataclass(frozen=True)
class Lens:
    """The picture's size, and what is known of its focal length: the log of it, and the standard deviation of that."""

    size_px: tuple[int, int]
    log_focal: float
    spread: float


class Evidence:
    """Clues of one kind, whose leans and logs of scale have these standard deviations."""

    def __init__(self, clues: Sequence[Clue], lens: Lens, lean_spread: float, scale_spread: float) -> None:
        self._lens, self._spreads = lens, np.array([lean_spread, lean_spread, scale_spread])
        self._pixels = np.array([clue.pixel for clue in clues])
        self._leans = np.array([(0, 0) if clue.lean is None else clue.lean for clue in clues], float)
        self._scales = np.array([(clue.log_scales * 3)[:3] for clue in clues])
        self._known = np.array([(clue.lean is not None,) * 2 + (True,) for clue in clues])
        self.weights = np.array([clue.weight for clue in clues])

    def misses(self, unknowns: Floats) -> Floats:
        """(clues, 3), in standard deviations. Each thing is taken to be of the size that suits best."""
        wanted = leans_and_scales(camera_of(self._lens.size_px, unknowns), self._pixels)
        scales = self._scales - wanted[:, 2:]
        nearest = scales[np.arange(len(scales)), np.abs(scales).argmin(1)]
        return np.asarray(np.column_stack([self._leans - wanted[:, :2], nearest]) * self._known / self._spreads)

    def support(self, unknowns: Floats) -> float:
        """The weight of the clues that agree with a camera."""
        return float(self.weights @ np.exp(-(self.misses(unknowns) ** 2).sum(1) / 2))

    def _oddness(self, unknowns: Floats) -> Floats:
        return np.array([unknowns[0] / _LEVEL_RAD, (unknowns[3] - self._lens.log_focal) / self._lens.spread])

    def cost(self, unknowns: Floats) -> float:
        misses, oddness = self.misses(unknowns), self._oddness(unknowns)
        return float(self.weights @ np.log1p(misses**2 / 2).sum(1) + oddness @ oddness / 2)

    def solve(self, unknowns: Floats) -> tuple[Floats, Floats]:
        """The nearest unknowns that fit best, and their standard deviations. Wild clues count for little."""

        def residuals(at: Floats) -> Floats:
            return np.append(self.misses(at), self._oddness(at))

        for _ in range(_STEPS):
            here = residuals(unknowns)
            slopes = np.array([residuals(unknowns + nudge) - here for nudge in np.eye(4) * _NUDGE]) / _NUDGE
            trust = np.append(np.repeat(self.weights, 3) / (1 + here[:-2] ** 2 / 2), (1, 1))
            # A clue that changes its size between two nudges has no slope.
            slopes[np.abs(slopes) > 1e3] = 0
            stiffness = slopes * trust @ slopes.T + np.eye(4)
            step = -np.linalg.solve(stiffness, slopes @ (trust * here))
            unknowns = unknowns + step * min(1.0, _LONGEST_STEP / max(float(np.abs(step).max()), 1e-9))
            unknowns[:2] *= min(1.0, _STEEPEST_RAD / max(math.hypot(*unknowns[:2]), 1e-9))
        return unknowns, np.sqrt(np.linalg.inv(stiffness).diagonal())
