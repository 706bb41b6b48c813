"""Notices from the pieces themselves that a calibration no longer fits its camera."""

import math
from collections.abc import Sequence

import numpy as np

from calibration.camera import Camera
from koan.solid import Floats
from vision.pipeline.candidates import Candidate
from vision.pipeline.viewpoint.clues import measured_clues
from vision.pipeline.viewpoint.solving import leans_and_scales

STALE = "The calibration no longer fits the pieces; check this koan, and set the camera up again."
_MOST_AXES = 14
_PLAIN = 0.5
# From lower than this, the reader's edges lean even under a true calibration.
_LOWEST_VIEW_RAD = math.radians(55)
# For a lean in radians and the log of a scale: the miss that a true calibration may show on any number of axes, and
# the standard deviation that one axis is taken to have until others show it.
_ALLOWED, _USUAL_SPREAD = np.array([0.015, 0.02]), np.array([0.04, 0.02])
_STANDARD_ERRORS = 3.0


def misses(candidates: Sequence[Candidate], camera: Camera) -> Floats:
    """(n, 3): by how much the lean (x, y) and the log of the scale of some plain axes differ from the camera's."""
    high = (each for each in candidates if camera.tilt_rad(each.axis.middle) < _LOWEST_VIEW_RAD)
    plainest = sorted(high, key=lambda each: -each.match * each.drawn * each.presence)[:_MOST_AXES]
    clues = [clue for clue in measured_clues([each.prediction for each in plainest], camera) if clue.weight > _PLAIN]
    if not clues:
        return np.zeros((0, 3))
    seen = np.array([[*clue.lean, clue.log_scales[0]] for clue in clues if clue.lean is not None])
    return np.asarray(seen - leans_and_scales(camera, np.array([clue.pixel for clue in clues])))


def is_stale(candidates: Sequence[Candidate], camera: Camera) -> bool:
    if not len(found := misses(candidates, camera)):
        return False
    # A stale calibration misses every axis alike. Misread axes miss in all directions.
    x, y, scale = middle = np.median(found, axis=0)
    squares = ((found - middle) ** 2).sum(0)
    spread = np.sqrt(([squares[:2].mean(), squares[2]] + _USUAL_SPREAD**2) / len(found))
    return bool(((math.hypot(x, y), abs(scale)) > _ALLOWED + _STANDARD_ERRORS * spread / math.sqrt(len(found))).any())
