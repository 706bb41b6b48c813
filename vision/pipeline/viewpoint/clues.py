"""What single things in a picture say about the view: how large they look, and which way is up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats
from koan.words import Size
from vision.networks.axis import LEVEL, Posture
from vision.networks.encoding import FINDER_PX_PER_MM, Mark
from vision.networks.runner import Network
from vision.pipeline import decode
from vision.pipeline.classify import Prediction
from vision.pipeline.find import Spot, scan_at_zoom
from vision.pipeline.fit import FreeFit, fit_all, fit_freely

# The finder looks at the picture reduced to each of these diagonals, in pixels: from a few pieces to a large table.
_DIAGONALS_PX = (150, 225, 340, 510, 760, 1140, 1710)
# The finder hedges: its picture of "up" is about this share of the true one.
_HEDGED = 0.95
# It judges a scale fairly only within this log of its own, and draws any other toward that range.
_JUDGED = 0.3
# No larger pass follows one of at least this diagonal in which this many marks nearly all have over this log of scale.
_FIRST_LAST_PX, _ENOUGH, _LOOKS_LARGE = 760, 3, -0.1
CONFIDENT_HEAT = 0.35
_LEAST_MATCH = 0.6
# The log of how much too large the reader draws a piece, on validation tables.
_DRAWN_LARGER = {Posture.UPRIGHT: 0.016, Posture.FLAT: -0.019}


@dataclass(frozen=True)
class Clue:
    """What one thing says of the view at its pixel, with a `weight` from 0 to 1.

    `lean` points the way that "up" does in the picture, and is as long as the view there is off vertical, in radians.
    A stone has none. `log_scales` are the logs of the pixels a millimetre, for each size that the thing could be.
    """

    pixel: Floats
    lean: Floats | None
    log_scales: tuple[float, ...]
    weight: float


def finder_spots(finder: Network, rgb: Bitmap) -> list[Spot]:
    """The confident marks from passes at every scale, each from a pass that suits it. Strongest first."""
    spots: list[Spot] = []
    for diagonal in _DIAGONALS_PX:
        if (zoom := diagonal / math.hypot(*rgb.shape[:2])) >= 2:
            break
        seen = [spot for spot in scan_at_zoom(finder, rgb, zoom).spots if spot.heat > CONFIDENT_HEAT]
        sizes = np.log([spot.px_per_mm * zoom / FINDER_PX_PER_MM for spot in seen])
        spots += compress(seen, np.abs(sizes) < _JUDGED)
        # Each pass costs more than all before it. Once things look large in one, the next would find nothing to judge.
        if diagonal >= _FIRST_LAST_PX and len(seen) >= _ENOUGH and np.percentile(sizes, 15) > _LOOKS_LARGE:
            break
    return sorted(spots, key=lambda spot: -spot.heat)


def rough_clue(spot: Spot) -> Clue:
    """The clue of a finder's mark. The finder judges the scale from pips, walls and stones, so it names just one."""
    sine = max(float(np.linalg.norm(spot.up)), 1e-6)
    lean = spot.up / sine * math.asin(min(sine / _HEDGED, 0.96)) if spot.mark is Mark.AXIS else None
    return Clue(spot.pixel, lean, (math.log(spot.px_per_mm),), spot.heat**4)


def measured_clues(predictions: Sequence[Prediction], camera: Camera) -> list[Clue]:
    """The clues of the edges of those axes that stand or lie on the table. Its own size is first among the scales."""
    likeliest = ((each, decode.shapes(each)[0][1]) for each in predictions)
    level = [(each, shape) for each, shape in likeliest if shape.posture in LEVEL]
    fitted = [(each, fit.axis) for (each, _), fit in zip(level, fit_all(level), strict=True)]
    freed = zip(fitted, fit_freely(fitted), strict=True)
    return [_measured_clue(each, found, camera) for (each, _), found in freed if found.match >= _LEAST_MATCH]


def as_measured(found: FreeFit, posture: Posture, camera: Camera) -> tuple[Floats, Floats, float]:
    """The pixel of a level axis, and the lean and the log of the scale that its free fit shows there."""
    pixel, raised = camera.project(np.array([found.middle_mm, found.middle_mm + found.up]))
    back = camera.eye_mm - found.middle_mm
    tilt = math.acos(min(1.0, float(found.up @ back / np.linalg.norm(back))))
    lean = (raised - pixel) / max(math.dist(raised, pixel), 1e-6) * tilt
    return pixel, lean, math.log(camera.px_per_mm(found.middle_mm) * found.scale) - _DRAWN_LARGER[posture]


def _measured_clue(prediction: Prediction, found: FreeFit, camera: Camera) -> Clue:
    chance, shape = decode.shapes(prediction)[0]
    pixel, lean, log_scale = as_measured(found, shape.posture, camera)
    level = sum(p for p, each in decode.shapes(prediction) if each.posture is shape.posture)
    return Clue(
        pixel,
        lean,
        tuple(log_scale - math.log(ratio) for ratio in _size_ratios(shape.sizes)),
        decode.presence(prediction) * level * chance**0.2 * found.match**2,
    )


def _size_ratios(sizes: Sequence[Size]) -> list[float]:
    """How many times larger some pieces would be if all were a size or two up or down, starting with 1."""
    ladder, pips = list(Size), [size.pips for size in sizes]
    steps = sorted(range(1 - min(pips), len(ladder) + 1 - max(pips)), key=abs)
    return [ladder[max(pips) - 1 + step].base_mm / ladder[max(pips) - 1].base_mm for step in steps]
