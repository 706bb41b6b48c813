"""How far from the truth a calibration puts things on the table."""

import math
from dataclasses import replace

import numpy as np

from calibration.camera import Camera
from calibration.sheet import bundle
from koan.solid import Floats, rotation_z

#: About the height of a large piece's tip.
TIP_MM = 30.0
# No koan fits in the outermost hundredth of the picture, and none is read that is seen from lower than this.
_EDGE, _LOWEST_DEG = 0.01, 66
_PROBES = (25, 15)
#: The error is stated as this many times its root mean square.
_MARGIN = 2.0


def probes_px(camera: Camera) -> Floats:
    """A grid of pixels (n, 2) over all of the picture in which a koan could be read."""
    steps = (np.linspace(_EDGE, 1 - _EDGE, count) * side for count, side in zip(_PROBES, camera.size_px, strict=True))
    pixels = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2)
    steepness = -camera.rays(pixels)[:, 2]
    return np.asarray(pixels[steepness >= min(math.cos(math.radians(_LOWEST_DEG)), np.median(steepness))])


def aligned(camera: Camera, other: Camera, pixels: Floats) -> Camera:
    """`camera`, with the table's origin and axes put where they agree best with those of `other` at some pixels."""
    mine, theirs = (each.at_height(pixels)[:, :2] @ np.array([1, 1j]) for each in (camera, other))
    angle = np.angle(np.vdot(mine - mine.mean(), theirs - theirs.mean()))
    shift = theirs.mean() - mine.mean() * np.exp(1j * angle)
    rotation = camera.rotation @ rotation_z(-float(angle))
    return replace(
        camera, rotation=rotation, translation_mm=camera.translation_mm - rotation @ (shift.real, shift.imag, 0)
    )


def errors_mm(camera: Camera, truth: Camera, pixels: Floats) -> tuple[Floats, Floats]:
    """At each pixel, the error (n, 2) of a point on the table, and that of a tip measured from the point below it."""
    camera = aligned(camera, truth, pixels)
    on_table, raised = ((camera.at_height(pixels, z) - truth.at_height(pixels, z))[:, :2] for z in (0, TIP_MM))
    return on_table, raised - on_table


def expected_errors_mm(fit: bundle.Bundle, pixels: Floats) -> tuple[Floats, Floats]:
    """What `errors_mm` should seldom exceed at each pixel, going by the fit's covariance."""
    variances, directions = np.linalg.eigh(fit.covariance)
    small = 1e-2
    squares = np.zeros((2, len(pixels)))
    for spread in (directions * np.sqrt(variances.clip(0))).T:
        other = bundle.camera_of(fit.shared + small * spread, fit.size_px)
        squares += np.square(errors_mm(other, fit.camera, pixels)).sum(2) / small**2
    on_table, at_tips = _MARGIN * np.sqrt(squares)
    return on_table, at_tips
