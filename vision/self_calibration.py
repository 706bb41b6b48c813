"""Works a fixed camera out from the pieces that it sees, and improves it with each koan."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from calibration.camera import Camera
from calibration.device import Device
from calibration.from_pieces import MOST_MEASUREMENTS, FromPieces, Measurement
from calibration.setup import Setup
from calibration.sheet import accuracy
from koan.core import Koan
from koan.solid import Floats
from koan.words import Size
from vision.networks.axis import Posture, axes_of
from vision.networks.encoding import CROP_HEIGHT_MM, Mark
from vision.pictures import Picture
from vision.pipeline import decode
from vision.pipeline.classify import classify
from vision.pipeline.find import Spot, find
from vision.pipeline.viewpoint import kept
from vision.pipeline.viewpoint.clues import CONFIDENT_HEAT, Clue, measured_clues
from vision.pipeline.viewpoint.estimate import estimate_view
from vision.pipeline.viewpoint.solving import leans_and_scales
from vision.reader import Reader, reduced

_MOST_AT_FIRST, _MOST_AT_ONCE = 32, 8
_LEAST_WEIGHT, _PLAIN_WEIGHT = 0.15, 0.4
_SAME_PLACE_MM = 6.0
# A new camera moves every koan in the log a little, so the old one is kept until it is out by this much.
_LEAST_CHANGE = 0.012
# A piece plainly has its sizes if the reader gives them this chance, and it misses the camera by under so many standard
# deviations.
_SURE_OF_SIZES, _TRUE_TO_SIZE = 0.7, 2.0
# The sizes are alike in shape. So until a small piece has shown, every piece may be a size smaller than it is read,
# with at least this chance; and likewise until a large one has.
_UNPROVEN = 0.1
# The other scales at which a small and a large piece are looked for: about one size either way, and two sizes larger.
_ZOOMS = (0.75, 1.33, 0.56)


class _Attempt(NamedTuple):
    """A camera, what the pieces said of it, and the sizes that they plainly have."""

    camera: Camera
    measurements: tuple[Measurement, ...]
    sizes: frozenset[Size]

    @property
    def knows_sizes(self) -> bool:
        return {Size.SMALL, Size.LARGE} <= self.sizes


def work_out(reader: Reader, picture: Picture, device: Device | None, earlier: Setup | None = None) -> Setup | None:
    """The set-up that the pieces in one picture show, or None if it has none that can be measured.

    It has the choices of an `earlier` set-up, and its frame on the table as nearly as may be.
    """
    working = reduced(picture)
    view, doubt = estimate_view(reader.finder, reader.network, working.rgb, working.focal_px)
    guess = view.resized(picture.size_px)
    best = _attempt(reader, picture, guess, device)
    if best.sizes and not best.knows_sizes:
        others = (_attempt(reader, picture, _zoomed(best.camera, zoom), device) for zoom in _ZOOMS)
        best = next((each for each in others if each.knows_sizes), best)
    if not any(each.weight > _PLAIN_WEIGHT for each in best.measurements):
        return None
    smaller, larger = (
        0.0 if end in best.sizes else round(min(max(doubt.shifts.get(step, 0.0), _UNPROVEN), 0.45), 3)
        for step, end in ((-1, Size.SMALL), (1, Size.LARGE))
    )
    if not earlier or earlier.camera.size_px != picture.size_px:
        earlier = replace(earlier, camera=best.camera, ignored=()) if earlier else Setup(best.camera)
    before = replace(earlier, error_mm=None, device=device, white=None)
    setup = _refitted(before, FromPieces(best.measurements, smaller, larger), best.camera)
    return setup.moved(setup.camera, picture.rgb)


def improve(reader: Reader, picture: Picture, setup: Setup, koans: Sequence[Koan]) -> Setup:
    """The set-up with what some koans that it read in the picture add to it. If they add nothing, it is the same."""
    basis, camera = setup.from_pieces, setup.camera
    if not basis:
        return setup
    level = (axis for koan in koans for axis in axes_of(koan) if axis.posture in (Posture.UPRIGHT, Posture.FLAT))
    fresh = [axis.middle for axis in level if not any(_is_at(each, axis.middle, camera) for each in basis.measurements)]
    # The newest koans come last.
    spots = [_spot_at(each, camera) for each in fresh[-_MOST_AT_ONCE:]]
    new = kept.kept([clue for clue, _ in _measured(reader, picture, camera, spots)], camera)
    if not new:
        return setup
    found = None if basis.knows_sizes else work_out(reader, picture, setup.device, setup)
    if found and _unproven(found) <= _unproven(setup):
        return found
    basis = replace(basis, measurements=(*basis.measurements, *new)[-MOST_MEASUREMENTS:])
    refitted = _refitted(setup, basis, camera)
    return refitted if view_change(camera, refitted.camera) > _LEAST_CHANGE else replace(setup, from_pieces=basis)


def view_change(old: Camera, new: Camera) -> float:
    """The most by which two cameras of one picture differ: in the lean, in radians, or in the log of the scale."""
    pixels = accuracy.probes_px(old)
    return float(np.abs(leans_and_scales(old, pixels) - leans_and_scales(new, pixels)).max())


def _attempt(reader: Reader, picture: Picture, near: Camera, device: Device | None) -> _Attempt:
    spots = [each for each in find(reader.finder, picture.rgb, near) if each.mark is Mark.AXIS]
    measured = _measured(reader, picture, near, [each for each in spots if each.heat > CONFIDENT_HEAT][:_MOST_AT_FIRST])
    if not measured:
        return _Attempt(near, (), frozenset())
    clues = [clue for clue, _ in measured]
    camera = kept.fitted(clues, near, device)
    as_read = kept.kept([replace(clue, log_scales=clue.log_scales[:1]) for clue in clues], camera)
    are_true = np.abs(kept.misses(as_read)).max(1) < _TRUE_TO_SIZE
    plain = (sizes for (clue, sizes), is_true in zip(measured, are_true, strict=True) if is_true)
    return _Attempt(camera, kept.kept(clues, camera), frozenset(chain(*plain)))


def _measured(
    reader: Reader, picture: Picture, camera: Camera, spots: Sequence[Spot]
) -> list[tuple[Clue, Sequence[Size]]]:
    """The clues of the pieces at some spots, each with its sizes if the reader is sure of them."""
    measured: list[tuple[Clue, Sequence[Size]]] = []
    for prediction in classify(reader.network, picture.rgb, camera, spots):
        if (clue := next(iter(measured_clues([prediction], camera)), None)) and clue.weight > _LEAST_WEIGHT:
            chance, shape = decode.shapes(prediction)[0]
            is_alone = len(shape.sizes) == 1
            measured.append(
                (clue, shape.sizes if clue.weight > _PLAIN_WEIGHT and (is_alone or chance > _SURE_OF_SIZES) else ())
            )
    return measured


def _zoomed(camera: Camera, zoom: float) -> Camera:
    """The same view from a distance at which there are `zoom` times as many pixels to a millimetre."""
    return replace(camera, translation_mm=camera.translation_mm / zoom)


def _refitted(before: Setup, basis: FromPieces, camera: Camera) -> Setup:
    """The set-up with the camera that best fits `basis`, whose measurements are relative to `camera`."""
    clues = kept.clues_of(basis.measurements, camera)
    best = accuracy.aligned(kept.fitted(clues, camera, before.device), before.camera, accuracy.probes_px(camera))
    areas = (best.at_height(before.camera.project(np.pad(area, ((0, 0), (0, 1))))) for area in before.ignored)
    return replace(
        before,
        camera=best,
        ignored=tuple(tuple((x, y) for x, y, _ in area.round(1).tolist()) for area in areas),
        from_pieces=replace(basis, measurements=kept.kept(clues, best)),
    )


def _unproven(setup: Setup) -> int:
    """How many of the smallest size and the largest have yet to show."""
    return bool(setup.from_pieces.smaller) + bool(setup.from_pieces.larger) if setup.from_pieces else 0


def _is_at(measurement: Measurement, middle_mm: Floats, camera: Camera) -> bool:
    x, y, _ = camera.at_height(camera.project(middle_mm), CROP_HEIGHT_MM)
    return math.dist((measurement.x_mm, measurement.y_mm), (x, y)) < _SAME_PLACE_MM


def _spot_at(middle_mm: Floats, camera: Camera) -> Spot:
    return Spot(Mark.AXIS, camera.project(middle_mm), 1.0, camera.px_per_mm(middle_mm), np.zeros(2))
