"""Estimates the camera from the picture alone, for photographs that come with no calibration."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats
from koan.words import Colour, Size
from vision.networks.axis import Posture, axes_of
from vision.networks.encoding import CROP_PX_PER_MM, Mark
from vision.networks.runner import Network
from vision.pipeline import decode
from vision.pipeline.classify import Prediction, classify
from vision.pipeline.decode import Description
from vision.pipeline.doubt.alternatives import ViewDoubt
from vision.pipeline.find import Spot, find
from vision.pipeline.fit import fit_all
from vision.pipeline.viewpoint.clues import CONFIDENT_HEAT, finder_spots, measured_clues, rough_clue
from vision.pipeline.viewpoint.solving import SCALE, Evidence, Lens, camera_of
from vision.table import Earlier

# A phone's main camera has a focal length of about this share of the picture's diagonal.
_USUAL_FOCAL = 0.8
# How far out the log of a focal length may be: the usual one, that of the round's last picture, and the file's own.
_GUESSED, _REMEMBERED, _STATED = 0.35, 0.2, 0.08
# The standard deviations of a lean and of the log of a scale: as the finder judges them, and as edges measure them.
_ROUGH, _MEASURED = (0.2, 0.16), (0.06, 0.035)
_TILTS_TRIED_RAD = (0.05, 0.4, 0.7, 0.95, 1.15)
_MOST_PROBES = 16
_ROUNDS = 4
_SETTLED = 0.025
# Where else the solver starts, in the logs of the scale and of the focal length, and the cost that each must make up.
# From a low view, near pieces of a wrong size can pass for a longer lens, which traps a lone start.
_STARTS = ((0, 0, 0), (0, -0.35, 0), (0, 0.35, 0))
_RESCALED_STARTS = ((0.2, -0.2, 1.0), (-0.2, 0.2, 1.0))
# The log of the ratio of one size to the next.
_SIZE_STEP = 0.287
# The error of the finder's scale that all its marks share, and that of each one.
_SHARED_ERROR, _OWN_ERROR = 0.085, 0.16
# What the log of a probe's fit counts for, and an axis that an earlier picture vouched for.
_FIT_WEIGHT, _KNOWN_WEIGHT = 1.5, 1.0
# The log of the odds against a size being absent: for each axis that is seen, and at most.
_LACKING, _MOST_LACKING = 0.25, 3.0
# The error of a lean that no number of pieces removes.
_LEAST_LEAN_ERROR = 0.02


@dataclass(frozen=True)
class _Attempt:
    """A camera's unknowns with their standard deviations, and the probes as they looked from about there."""

    unknowns: Floats
    errors: Floats
    predictions: list[Prediction]

    @property
    def _sizes(self) -> list[tuple[Size, ...]]:
        return [decode.shapes(each)[0][1].sizes for each in self.predictions if decode.presence(each) > 0.8]

    def has_room(self, step: int) -> bool:
        """Whether nearly all the pieces could be a size larger (1) or smaller (-1) than they look."""
        end, sizes = Size.LARGE if step > 0 else Size.SMALL, self._sizes
        return sum(end in each for each in sizes) <= 1 + len(sizes) // 6

    @property
    def log_variety(self) -> float:
        """The log chance of the sizes seen. A set has as many of each, so it is odd for many pieces to lack one."""
        sizes = self._sizes
        return -min(_LACKING * len(sizes), _MOST_LACKING) * len(set(Size).difference(*sizes))


class _Estimate:
    def __init__(self, network: Network, rgb: Bitmap, lens: Lens, probes: Sequence[Spot]) -> None:
        self._reader, self._rgb, self._lens, self._probes = network, rgb, lens, probes

    def refined(self, unknowns: Floats, rounds: int, starts: Sequence[tuple[float, float, float]]) -> _Attempt:
        """The camera after some rounds of predicting and solving. The truer the view, the truer the edges drawn."""
        errors = np.full(4, _ROUGH[0])
        for _ in range(rounds):
            camera = camera_of(self._lens.size_px, unknowns)
            predictions = classify(self._reader, self._rgb, camera, self._probes)
            if not (clues := measured_clues(predictions, camera)):
                break
            evidence, before = Evidence(clues, self._lens, *_MEASURED), unknowns
            solved = [(*evidence.solve(before + np.array([0, 0, scale, focal])), cost) for scale, focal, cost in starts]
            unknowns, errors, _ = min(solved, key=lambda each: evidence.cost(each[0]) + each[2])
            if np.abs(unknowns - before)[: SCALE + 1].max() < _SETTLED:
                break
        return _Attempt(unknowns, errors, predictions)


def _lens(size_px: tuple[int, int], focal_px: float | None, last: Camera | None) -> Lens:
    diagonal = math.hypot(*size_px)
    if focal_px:
        return Lens(size_px, math.log(focal_px), _STATED)
    if last:
        return Lens(size_px, math.log(last.focal_px * diagonal / math.hypot(*last.size_px)), _REMEMBERED)
    return Lens(size_px, math.log(_USUAL_FOCAL * diagonal), _GUESSED)


def _first_guess(rough: Evidence, spots: Sequence[Spot], lens: Lens) -> Floats:
    """The camera that most of the finder's marks agree with."""
    ups = np.average([spot.up for spot in spots], 0, rough.weights)
    leans = [ups, *((0, -tilt) for tilt in _TILTS_TRIED_RAD)]
    scales = np.log([spot.px_per_mm for spot in spots])
    tried = product(leans, np.arange(scales.min() - 0.1, scales.max() + 0.2, 0.1))
    return rough.solve(max((np.array([*lean, scale, lens.log_focal]) for lean, scale in tried), key=rough.support))[0]


def _probes(spots: Iterable[Spot]) -> list[Spot]:
    probes: list[Spot] = []
    for spot in spots:
        if spot.mark is Mark.AXIS and all(math.dist(spot.pixel, other.pixel) > 14 * spot.px_per_mm for other in probes):
            probes.append(spot)
    return probes[:_MOST_PROBES]


def _log_fit(predictions: Sequence[Prediction]) -> float:
    """How well pieces of the standard sizes explain what the reader drew."""
    wanted = [
        (number, chance, shape)
        for number, prediction in enumerate(predictions)
        for chance, shape in [each for each in decode.shapes(prediction) if each[1].posture is not Posture.LEANING][:2]
    ]
    fits, best = fit_all([(predictions[number], shape) for number, _, shape in wanted]), np.zeros(len(predictions))
    for (number, chance, _), each in zip(wanted, fits, strict=True):
        best[number] = max(best[number], each.match * each.drawn * chance**0.1)
    return float(np.log(best * [decode.presence(each) for each in predictions] + 0.1).sum())


def _known_again(predictions: Sequence[Prediction], earlier: Earlier) -> int:
    """How many of the axes are just like ones that the master has vouched for."""
    known = Counter(Description.of(axis) for koan in earlier.koans for axis in axes_of(koan))
    return (known & Counter(decode.description(each, tuple(Colour)) for each in predictions)).total()


def estimate_view(
    finder: Network, network: Network, rgb: Bitmap, focal_px: float | None, earlier: Earlier | None = None
) -> tuple[Camera, ViewDoubt]:
    """The camera that best explains the pieces in a picture, and how far out it may be.

    The finder gives a first guess, and the edges of some pieces then measure the view. The three sizes are alike in
    shape, so unless there are both smalls and larges, every piece could as well be a size up or down. The finder's
    sense of scale, the reader's fits and the `earlier` koans weigh that. With no pieces, the view is straight down.
    """
    size_px, earlier = (rgb.shape[1], rgb.shape[0]), earlier or Earlier()
    lens = _lens(size_px, focal_px, earlier.camera)
    if not (spots := finder_spots(finder, rgb)):
        overhead = np.array([0, 0, math.log(math.hypot(*size_px) / 700), lens.log_focal])
        return camera_of(size_px, overhead), ViewDoubt(_ROUGH[0], {-1: 0.3, 1: 0.3})
    rough = Evidence([rough_clue(spot) for spot in spots], lens, *_ROUGH)
    guess = _first_guess(rough, spots, lens)
    agrees = np.abs(rough.misses(guess)[:, SCALE]) < 2
    # If stones alone agree, the pieces are looked for at their scale.
    probes = _probes(spot for spot, keeps in zip(spots, agrees, strict=True) if keeps) or _probes(
        spot for spot in find(finder, rgb, camera_of(size_px, guess)) if spot.heat > CONFIDENT_HEAT
    )
    if not probes:
        return camera_of(size_px, guess), ViewDoubt(_ROUGH[0], {-1: 0.2, 1: 0.2})
    estimate = _Estimate(network, rgb, lens, probes)
    spread = math.hypot(_SHARED_ERROR, _OWN_ERROR / len(probes) ** 0.5)

    # A coarse picture's crops are the more blurred the larger its pieces are taken to be, and so fit the worse.
    sharpness = min(1.0, math.exp(guess[SCALE]) / CROP_PX_PER_MM) ** 2

    def log_chance(attempt: _Attempt) -> float:
        miss = np.average(rough.misses(attempt.unknowns)[agrees, SCALE], 0, rough.weights[agrees]) * _ROUGH[1]
        judged = -2.5 * math.log1p((miss / spread) ** 2 / 4)
        fitted = _FIT_WEIGHT * sharpness * _log_fit(attempt.predictions)
        return judged + fitted + attempt.log_variety + _KNOWN_WEIGHT * _known_again(attempt.predictions, earlier)

    # The key is how many sizes larger the pieces are than they first looked.
    attempts = {0: estimate.refined(guess, _ROUNDS, _STARTS + _RESCALED_STARTS)}
    for step in (step for step in (-1, 1) if attempts[0].has_room(step)):
        attempts[step] = estimate.refined(attempts[0].unknowns - np.eye(4)[SCALE] * step * _SIZE_STEP, 2, _STARTS)
    scores = {key: log_chance(attempt) for key, attempt in attempts.items()}
    best = max(scores, key=scores.__getitem__)
    # A step that was not tried from the first look counts as a poor second, if there is room for it.
    odds = {
        step: math.exp(scores[best + step] - scores[best]) if best + step in scores else 0.1 * (best != 0)
        for step in (-1, 1)
        if attempts[best].has_room(step)
    }
    shifts = {step: each / (1 + sum(odds.values())) for step, each in odds.items()}
    lean_error = math.hypot(_LEAST_LEAN_ERROR, *attempts[best].errors[:2])
    return camera_of(size_px, attempts[best].unknowns), ViewDoubt(lean_error, shifts)
