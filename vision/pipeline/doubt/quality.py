"""Faults of the picture that make a koan's reading untrustworthy, however sure the networks are."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from calibration.camera import Bitmap, Camera
from koan.words import Colour
from vision.networks.axis import Posture
from vision.networks.encoding import CROP_PX, CROP_PX_PER_MM
from vision.pipeline import decode
from vision.pipeline.candidates import Candidate
from vision.table import NOT_IN_PLAY

TALL = "This koan may have a tall stack, which is easily miscounted; check its pieces."
# The first four are the edges of what the networks were trained on.
MIN_PX_PER_MM = 1.2
MAX_BLUR_MM = 1.0
MIN_BRIGHTNESS = 40
MAX_TILT_DEG = 66
_MIN_MATCH = 0.6
# The reader seldom gets a stack of this many right, and takes any taller one for about as many. It may give that this
# much chance.
_TALL_FROM, _MOST_TALL = {Posture.UPRIGHT: 4, Posture.FLAT: 3}, 0.05
# The log of the odds at which a colour out of play is believed: for an axis's outermost piece, and for the others.
_FOREIGN_LOGITS = (1.5, 3.0)
# A picture is burnt out where this share of a crop has at least this level in every channel.
_MOST_BURNT, _WHITE = 0.3, 250
# A real tip is rounded, and ends up to this far short of where the faces would meet.
_BLUNT_MM = 3.0
# The part of a crop whose blur is measured, with the margin that blurring it needs, and then without.
_BLURRED, _MIDDLE = slice(9, -10), slice(8, -8)


def _percentile(values: cv2.typing.MatLike, percent: float) -> float:
    rank = round((values.size - 1) * percent / 100)
    return float(np.partition(values.ravel(), rank)[rank])


def blur_mm(crop_rgb: Bitmap) -> float:
    """The standard deviation of the blur at a crop's sharpest edges.

    Blurring again by a known amount flattens a sharp edge much more than a soft one.
    """
    first, second = 1.0, 2.5
    levels = crop_rgb[_BLURRED, _BLURRED].astype(np.float32)

    def steepest(sigma: float) -> float:
        smooth = cv2.GaussianBlur(levels, (0, 0), sigma)[_MIDDLE, _MIDDLE]
        slopes = cv2.magnitude(cv2.Scharr(smooth, -1, 1, 0), cv2.Scharr(smooth, -1, 0, 1))[1:-1, 1:-1]
        return _percentile(slopes, 99.5) + 1e-6

    flattening = max((steepest(first) / steepest(second)) ** 2, 1.01)
    return math.sqrt(max((second**2 - flattening * first**2) / (flattening - 1), 0)) / CROP_PX_PER_MM


def foreign_colours(candidates: Sequence[Candidate], colours: Sequence[Colour]) -> list[str]:
    """A sentence for each colour that a piece seems to have and that is not in play."""
    slots = [(each, slot) for each in candidates if each.is_likely for slot in range(len(each.axis.solids))]
    odds = ((*decode.foreign_odds(each.prediction, colours, slot), slot) for each, slot in slots)
    return [NOT_IN_PLAY[colour] for colour in {c: 0 for logit, c, slot in odds if logit > _FOREIGN_LOGITS[slot > 0]}]


def _brightness(crop_rgb: Bitmap) -> float:
    return _percentile(crop_rgb[::3, ::3].max(2), 75)


def _burnt_share(crop_rgb: Bitmap) -> float:
    return cv2.countNonZero(cv2.inRange(crop_rgb, np.full(3, _WHITE), np.full(3, 255))) / CROP_PX**2


def _may_be_tall(candidate: Candidate) -> bool:
    count = _TALL_FROM.get(candidate.axis.posture)
    return bool(count and candidate.presence * decode.chance_of_at_least(candidate.prediction, count) > _MOST_TALL)


def flaws(candidates: Sequence[Candidate], camera: Camera) -> list[str]:
    """A sentence, with its remedy, for each fault in the picture of one koan."""
    likely = [each for each in candidates if each.is_likely]
    solids = [solid for each in likely for solid in each.axis.solids]
    blunted = [np.vstack([solid.vertices[:4], solid.tip - solid.axis * _BLUNT_MM]) for solid in solids]
    corners = camera.project(np.vstack(blunted))
    middle, crops = likely[0].axis.middle, [each.prediction.rgb for each in likely]
    faults = {
        "This koan is cut by the edge of the picture; move it or the camera so that all of it shows.": (
            (corners < 1).any() or (corners > np.subtract(camera.size_px, 2)).any()
        ),
        "This koan is too small in the picture; move the camera closer or raise its resolution.": (
            camera.px_per_mm(middle) < MIN_PX_PER_MM
        ),
        "This koan is blurred; focus the camera and keep it still.": all(blur_mm(crop) > MAX_BLUR_MM for crop in crops),
        "This koan is too dark; add light.": all(_brightness(crop) < MIN_BRIGHTNESS for crop in crops),
        "This koan is burnt out; lower the exposure, or move the lamp.": max(map(_burnt_share, crops)) > _MOST_BURNT,
        "This koan is seen from too low; raise the camera.": math.degrees(camera.tilt_rad(middle)) > MAX_TILT_DEG,
        TALL: any(map(_may_be_tall, candidates)),
        "A piece here has an odd outline; check the koan, and the calibration if all do this.": (
            min(each.match for each in likely) < _MIN_MATCH
        ),
    }
    return [sentence for sentence, found in faults.items() if found]
