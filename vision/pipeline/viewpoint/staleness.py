"""Notices from the pieces themselves that a calibration no longer fits its camera."""

import math
from collections.abc import Sequence

import numpy as np

from calibration.camera import Camera
from vision.networks.axis import LEVEL, Posture
from vision.pipeline.candidates import Candidate
from vision.pipeline.fit import fit_freely
from vision.pipeline.viewpoint.clues import as_measured
from vision.pipeline.viewpoint.solving import leans_and_scales
from vision.table import Misfit

STALE = "The calibration no longer fits the pieces; check this koan, and set the camera up again."
MISFIT = "This koan does not quite fit the calibration; check it, and set the camera up again if many do not."
# Fewer axes than the first of these may themselves be at fault, and not the calibration.
_FEWEST_AXES, _MOST_AXES = 3, 20
_LEAST_CHANCE, _LEAST_MATCH = 0.5, 0.8
# From lower than this, the reader's edges lean even under a true calibration.
_LOWEST_VIEW_RAD = math.radians(55)
# The standard deviations of a medium piece's lean (x, y) in radians, and of the log of its scale. They go as this power
# of its pips.
_SPREADS = {Posture.UPRIGHT: np.array([0.0145, 0.0145, 0.015]), Posture.FLAT: np.array([0.032, 0.032, 0.02])}
_PIPS_POWER = -0.6
# The miss in lean, and in the log of the scale, that a true calibration may show beyond this many standard errors.
_ALLOWED, _STANDARD_ERRORS = (0.015, 0.016), 2.5
# Rounded tips and rims make some sets look up to 1% small, so a true calibration misses the log of the scale by this.
_ROUNDED = -0.003
# An axis this near to an earlier one is taken to be the same, and does not count twice.
_SAME_MM = 10.0


def _measured(candidates: Sequence[Candidate], camera: Camera) -> list[Misfit]:
    """The misfits of the plainest axes."""
    plain = (each for each in candidates if each.presence * each.options[0][0] > _LEAST_CHANCE)
    level = (e for e in plain if e.axis.posture in LEVEL and camera.tilt_rad(e.axis.middle) < _LOWEST_VIEW_RAD)
    chosen = sorted(level, key=lambda each: -each.match * each.drawn)[:_MOST_AXES]
    freed = zip(chosen, fit_freely([(each.prediction, each.axis) for each in chosen]), strict=True)
    kept = [(each.axis, found) for each, found in freed if found.match > _LEAST_MATCH]
    if not kept:
        return []
    pixels, leans, scales = zip(*(as_measured(found, axis.posture, camera) for axis, found in kept), strict=True)
    misses = np.column_stack([leans, scales]) - leans_and_scales(camera, np.array(pixels))
    spreads = (_SPREADS[axis.posture] * (axis.top.size.pips / 2) ** _PIPS_POWER for axis, _ in kept)
    return list(map(Misfit, (axis.middle for axis, _ in kept), misses, spreads))


def _is_out(misfits: Sequence[Misfit]) -> bool:
    if not misfits:
        return False
    _, misses, spreads = np.swapaxes(misfits, 0, 1)
    # A stale calibration misses every axis alike. A misread axis is far from the rest, and so counts for little.
    middle = np.median(misses, axis=0)
    for _ in range(3):
        weights = 1 / (spreads**2 + (misses - middle) ** 2 / 4)
        middle = np.average(misses, 0, weights)
    errors = _STANDARD_ERRORS / np.sqrt(weights.sum(0))
    lean, scale = math.hypot(*middle[:2]) - errors[:2].mean(), abs(middle[2] - _ROUNDED) - errors[2]
    return bool(lean > _ALLOWED[0] or scale > _ALLOWED[1])


def calibration_flaws(
    candidates: Sequence[Candidate], camera: Camera, earlier: Sequence[Misfit] = ()
) -> tuple[list[str], tuple[Misfit, ...]]:
    """The flaw of every koan that was read, if the pieces do not fit the camera; and the misfits that decided it.

    A fixed camera reads one koan at a time, which shows little, so the `earlier` misfits of others count too.
    """
    own = _measured(candidates, camera)
    others = (old for old in earlier if all(math.dist(old.place_mm, new.place_mm) > _SAME_MM for new in own))
    every = (*own, *others)[:_MOST_AXES]
    # The camera may have moved since the others were seen, so they cannot vouch for it.
    out = next((misfits for misfits in (every, own) if _is_out(misfits)), ())
    return [STALE if len(out) >= _FEWEST_AXES else MISFIT] * bool(out), every
