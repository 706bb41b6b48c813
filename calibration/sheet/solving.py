"""From views of the sheet to a camera, with its error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np

from calibration.camera import Bools, Camera
from calibration.polygons import within_any
from calibration.sheet import accuracy, bundle
from calibration.sheet.bundle import Bundle, Known
from calibration.sheet.detection import LEAST_CORNERS, SheetView
from koan.errors import InputError
from koan.solid import Floats

GOAL_MM = 1.0
#: With the focal length less certain than this, the pieces' heights would be misjudged.
MOST_FOCAL_DOUBT = 0.06
_SAME_PLANE_DEG = 5.0
_FIRST_NOISE_PX, _LEAST_NOISE_PX, _MOST_NOISE_MM = 0.15, 0.04, 0.5
# Ripples in the paper move neighbouring corners alike, so a sheet's corners are worth fewer than their number.
_CORRELATED = 2.0
# Laying a sheet flat takes six freedoms from it. A rise in strain of this much for each sheet is no accident.
_STRAINED = 40.0
_UNSOLVED = "These views do not fit one camera; keep the camera still and the sheet flat, and start again."


@dataclass(frozen=True, eq=False)
class Solution:
    """A solved camera, with the expected error on the table at each of `probes_px`, and what a tip adds to it.

    `flat` tells which views lay on the table. `focal_doubt` is the focal length's relative standard deviation.
    `height_doubted` is set when the measured height contradicted the rest, and was left out.
    """

    camera: Camera
    views: tuple[SheetView, ...]
    flat: tuple[bool, ...]
    probes_px: Floats
    errors_mm: Floats
    tip_errors_mm: Floats
    residual_mm: float
    focal_doubt: float
    height_doubted: bool

    @property
    def flat_views(self) -> list[SheetView]:
        return list(compress(self.views, self.flat))

    @property
    def error_mm(self) -> float:
        return float(self.errors_mm.max())

    @property
    def tip_error_mm(self) -> float:
        return float(self.tip_errors_mm.max())

    @property
    def knows_focal(self) -> bool:
        return self.focal_doubt <= MOST_FOCAL_DOUBT


def solve(views: Sequence[SheetView], known: Known, off_table_px: Sequence[Floats] = ()) -> Solution:
    """The camera that saw all these views. The plane that most of them share is the table; if none, the first's.

    The error is not reckoned within the outlines `off_table_px`, except where a sheet has lain. Raises `InputError`.
    """
    try:
        with np.errstate(all="ignore"):
            return _solve(list(views), known, off_table_px)
    except (np.linalg.LinAlgError, cv2.error, OverflowError, ValueError) as error:
        raise (error if isinstance(error, InputError) else InputError(_UNSOLVED)) from None


def _solve(views: list[SheetView], known: Known, off_table_px: Sequence[Floats]) -> Solution:
    by_eye = replace(known, height_mm=None)
    first = [index == 0 for index in range(len(views))]
    loose = bundle.fit(views, first, by_eye, _FIRST_NOISE_PX)
    views = [_without_strays(view, misses) for view, misses in zip(views, loose.misses_px, strict=True)]
    loose = bundle.fit(views, first, by_eye, _noise_px(loose), loose.shared)
    noise_px = _noise_px(loose)
    loose = bundle.fit(views, first, by_eye, noise_px, loose.shared)
    flat, fit = _laid_flat(views, by_eye, noise_px, loose)

    height_doubted = False
    if known.height_mm:
        measured = bundle.fit(views, flat, known, noise_px, fit.shared)
        height_doubted = measured.strain - fit.strain > 16
        fit, known = (fit, by_eye) if height_doubted else (measured, known)
    careful = fit
    for stiffness in (3, 10, 100, 10_000):
        if _reaches_corners(fit):
            break
        fit = bundle.fit(views, flat, known, noise_px, None, stiffness)

    camera = Camera.from_json(fit.camera.to_json())
    px_per_mm = np.mean([camera.px_per_mm(place) for place in fit.own[:, :3]])
    residual_mm = float(np.sqrt(np.mean(np.concatenate(fit.misses_px) ** 2)) / px_per_mm)
    if not residual_mm < _MOST_NOISE_MM:
        raise InputError(_UNSOLVED)
    probes = accuracy.probes_px(camera)
    probes = probes[~_within(probes, off_table_px) | _within(probes, [view.pixels for view in compress(views, flat)])]
    on_table, at_tips = accuracy.expected_errors_mm(replace(fit, covariance=careful.covariance), probes)
    focal_doubt = math.sqrt(careful.covariance[bundle.FOCAL, bundle.FOCAL])
    if not np.isfinite([*on_table, *at_tips, focal_doubt]).all():
        raise InputError(_UNSOLVED)
    return Solution(
        _centred(camera), tuple(views), tuple(flat), probes, on_table, at_tips, residual_mm, focal_doubt, height_doubted
    )


def _noise_px(fit: Bundle) -> float:
    # The median distance of a round Gaussian is 1.18 of its standard deviation.
    return _CORRELATED * max(_LEAST_NOISE_PX, float(np.median(np.concatenate(fit.misses_px))) / 1.18)


def _without_strays(view: SheetView, misses_px: Floats) -> SheetView:
    kept = misses_px < max(0.3, 4 * float(np.median(misses_px)))
    if kept.sum() < LEAST_CORNERS:
        return view
    return replace(view, sheet_mm=view.sheet_mm[kept], pixels=view.pixels[kept])


def _laid_flat(views: list[SheetView], known: Known, noise_px: float, loose: Bundle) -> tuple[list[bool], Bundle]:
    """Which sheets lie on the table, and the fit that holds them to it. One that lay on something is let go."""
    parallel = loose.normals @ loose.normals.T > math.cos(math.radians(_SAME_PLANE_DEG))
    flat = parallel[parallel.sum(1).argmax()].tolist()
    fit = bundle.fit(views, flat, known, noise_px, loose.shared)
    while sum(flat) > 1 and fit.strain - loose.strain > _STRAINED + 6 * sum(flat):
        fewer = [[f and i != index for i, f in enumerate(flat)] for index in reversed(range(len(flat))) if flat[index]]
        # Of two sheets, either fits alone, and the first is taken.
        tried = [
            (each, bundle.fit(views, each, known, noise_px, loose.shared))
            for each in fewer[: 1 if sum(flat) == 2 else None]
        ]
        flat, fit = min(tried, key=lambda pair: pair[1].strain)
    return flat, fit


def _reaches_corners(fit: Bundle) -> bool:
    """Whether the distortion can be undone all over the picture. Far from any sheet, a polynomial may fold back."""
    width, height = fit.size_px
    corners = np.array([[0.0, 0], [width, 0], [width, height], [0, height]])
    camera = fit.camera
    return bool(np.abs(camera.project(camera.eye_mm + camera.rays(corners)) - corners).max() < 0.05)


def _within(pixels: Floats, outlines: Sequence[Floats]) -> Bools:
    hulls = (cv2.convexHull(np.asarray(outline, np.float32)).reshape(-1, 2) for outline in outlines)
    return within_any(hulls, pixels)


def _centred(camera: Camera) -> Camera:
    """The camera, with the table's origin in the middle of the picture."""
    return replace(camera, translation_mm=camera.translation_mm + camera.rotation @ camera.middle_mm)
