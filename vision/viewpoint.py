"""Estimates the camera from the picture alone, for photographs that come with no calibration."""

import math
from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from calibration.camera import Camera
from koan.solid import UP, Floats
from models.axis import Posture
from models.encoding import CROP_HEIGHT_MM, FINDER_PX_PER_MM, Mark
from models.networks import Network
from vision import beliefs
from vision.finder import Spot, find, find_at_zoom
from vision.fitting import fit
from vision.sightings import look

# The finder looks at the picture reduced to each of these diagonals, in pixels: from a few pieces to a large table.
_DIAGONALS_PX = (150, 225, 340, 510, 760, 1140, 1710)
# A phone's main camera has a focal length of about this share of the picture's diagonal.
_USUAL_FOCAL = 0.75
# The finder hedges: its picture of "up" is about this share of the true one.
_HEDGED = 0.9
# It judges a scale fairly only within this log of its own, and draws any other toward that range.
_JUDGED = 0.3
# What a departure from the likely view costs, in each of the unknowns.
_STIFFNESS = (0.15, 0, 3.0, 0.02)
_MOST_PROBES, _STEEPEST, _CONFIDENT = 10, 0.9, 0.35
# Changes to try to the unknowns, in turn, keeping each that helps. The three sizes are alike in shape and about a
# third apart, so the scale can be out by a whole size: that is tried first.
_MOVES = (
    (0, 0, 0.3, 0),
    (0, 0, 0.13, 0),
    (0, 0.13, 0, 0),
    (0.13, 0, 0, 0),
    (0, 0, 0, 0.5),
    (0, 0, 0.06, 0),
    (0, 0.06, 0, 0),
    (0.06, 0, 0, 0),
)


def _camera(size_px: tuple[int, int], unknowns: Sequence[float] | Floats) -> Camera:
    """The camera for the picture of "up" at its centre (x, y), the log of its scale there, and of its focal length."""
    up_x, up_y, log_scale, log_focal = unknowns
    tilt, scale = math.asin(min(max(math.hypot(up_x, up_y), 1e-6), _STEEPEST)), math.exp(log_scale)
    target = UP * CROP_HEIGHT_MM
    eye = target + np.array([0, -math.sin(tilt), math.cos(tilt)]) * math.exp(log_focal) / scale
    return Camera.looking_at(target, eye, scale, size_px, math.atan2(-up_x, -up_y))


def _agreeing_spots(finder: Network, rgb: NDArray[np.uint8]) -> list[Spot]:
    """The confident marks, from passes at every scale, that agree best on how large the picture's things are."""
    spots = []
    for diagonal in _DIAGONALS_PX:
        zoom = diagonal / math.hypot(*rgb.shape[:2])
        if zoom < 2:
            seen = (spot for spot in find_at_zoom(finder, rgb, zoom) if spot.heat > _CONFIDENT)
            spots += [spot for spot in seen if abs(math.log(spot.px_per_mm * zoom / FINDER_PX_PER_MM)) < _JUDGED]
    if not spots:
        return []
    scales = np.log([spot.px_per_mm for spot in spots])
    votes = np.array([spot.heat**6 for spot in spots])
    agreed = scales[(np.exp(-((scales[:, None] - scales) ** 2) / (2 * 0.2**2)) @ votes).argmax()]
    near = [spot for spot, scale in zip(spots, scales, strict=True) if abs(scale - agreed) < 0.45]
    return sorted(near, key=lambda spot: -spot.heat)


def _fit_camera(spots: Sequence[Spot], size_px: tuple[int, int], focal_px: float | None) -> Floats:
    pixels, ups = np.array([spot.pixel for spot in spots]), np.array([spot.up for spot in spots]) / _HEDGED
    scales = np.log([spot.px_per_mm for spot in spots])
    weights, is_axis = np.array([spot.heat**2 for spot in spots]), np.array([spot.mark is Mark.AXIS for spot in spots])
    usual = math.log(focal_px or _USUAL_FOCAL * math.hypot(*size_px))

    def misses(unknowns: Floats) -> Floats:
        camera = _camera(size_px, unknowns)
        points = camera.at_height(pixels, CROP_HEIGHT_MM)
        expected = np.array([camera.px_per_mm(point) for point in points])
        expected_ups = (camera.project(points + UP) - camera.project(points)) / expected[:, None]
        # A stone shows how tilted the view is, but not which way.
        errors = np.column_stack([(expected_ups - ups) * is_axis[:, None] / 0.2, (np.log(expected) - scales) / 0.15])
        errors *= weights[:, None]
        return np.append(errors, (unknowns[3] - usual) / (0.02 if focal_px else 0.3))

    start = np.array([*np.average(ups, 0, weights).clip(-0.9, 0.9), np.average(scales, 0, weights), usual])
    bounds = [-1, -1, start[2] - 1, usual - 0.6], [1, 1, start[2] + 1, usual + 1.5]
    return np.asarray(least_squares(misses, start, bounds=bounds, loss="soft_l1", max_nfev=30).x)


def _credibility(reader: Network, rgb: NDArray[np.uint8], camera: Camera, spots: Sequence[Spot]) -> float:
    """How well pieces of the standard sizes, standing or lying on the table, explain some spots. From 0 to 1."""
    scores = []
    for sighting in look(reader, rgb, camera, spots):
        level = [each for each in beliefs.shapes(sighting) if each[1].posture is not Posture.LEANING]
        fits = [(chance, fit(sighting, shape)) for chance, shape in level[:2]]
        best = max((each.match * each.drawn * chance**0.1 for chance, each in fits), default=0.0)
        scores.append(best * beliefs.presence(sighting))
    return float(np.mean(scores))


def _probes(spots: Sequence[Spot]) -> list[Spot]:
    probes: list[Spot] = []
    for spot in spots:
        if spot.mark is Mark.AXIS and all(math.dist(spot.pixel, other.pixel) > 20 * spot.px_per_mm for other in probes):
            probes.append(spot)
    return probes


def estimate_camera(finder: Network, reader: Network, rgb: NDArray[np.uint8], focal_px: float | None) -> Camera:
    """The camera that best explains the pieces in a picture. With none in sight, one straight over a table.

    The finder gives a first guess. That is then varied, to find the view under which the reader is most at home.
    """
    size_px = rgb.shape[1], rgb.shape[0]
    if not (spots := _agreeing_spots(finder, rgb)):
        diagonal = math.hypot(*size_px)
        return _camera(size_px, (0, 0, math.log(diagonal / 700), math.log(focal_px or _USUAL_FOCAL * diagonal)))
    guess, probes = _fit_camera(spots, size_px, focal_px), _probes(spots)
    if not probes:
        # Stones alone won the vote. They come in one size, so the pieces are looked for at their scale.
        probes = _probes([spot for spot in find(finder, rgb, _camera(size_px, guess)) if spot.heat > _CONFIDENT])
    if not (probes := probes[:_MOST_PROBES]):
        return _camera(size_px, guess)

    def scored(unknowns: Floats) -> tuple[float, Floats]:
        # People hold a camera level. A few pieces often fit as well a size up or down, and then the finder decides.
        oddness = float((unknowns - guess * (0, 0, 1, 1)) ** 2 @ _STIFFNESS)
        return _credibility(reader, rgb, _camera(size_px, unknowns), probes) * (1 - oddness), unknowns

    level_views = (np.array([0, -sine, guess[2], guess[3]]) for sine in (0.05, 0.45, 0.68, 0.83))
    best = max(map(scored, [guess, *level_views]), key=itemgetter(0))
    for move in np.array(_MOVES):
        if not (focal_px and move[3]):
            best = max(best, scored(best[1] + move), scored(best[1] - move), key=itemgetter(0))
    return _camera(size_px, best[1])
