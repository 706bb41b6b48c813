"""Decides where the reader network looks: at each axis, at what may be hooked on one, and again where in doubt."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.camera import Camera
from koan.solid import Floats
from koan.words import Colour
from models import encoding as enc
from models.encoding import Mark
from models.networks import Network
from vision import beliefs
from vision.finder import Spot
from vision.grouping import chains
from vision.sightings import CROPS_PER_LOOK, Sighting, look

#: Second looks stop once a koan has had this many crops, which keeps it under 4 GFLOP.
CROPS_PER_KOAN = 14
#: A full Pyramid Arcade set has 90 pieces. Past this many marks, the faintest are left out.
MAX_AXES = 150
# A hooked piece's middle is within this distance of the tip that carries it.
_HOOK_REACH_MM = 20.0
# The logits of "carries" at which a hooked piece is looked for: where the finder marked one, and where it did not.
_CARRIES_MARKED, _CARRIES_UNMARKED = -5.0, -2.5
_UNMARKED_HEAT = 0.15
# A small piece covers about nine cells. What the finder overlooked is given the heat of a doubtful mark.
_LEAST_LOOSE_CELLS, _OVERLOOKED_HEAT = 3, 0.35
_CLUSTER_MM = 75.0


def survey(
    reader: Network, rgb: NDArray[np.uint8], camera: Camera, spots: Sequence[Spot], colours: Sequence[Colour]
) -> list[Sighting]:
    """A sighting of everything that may be an axis."""
    sightings = look(reader, rgb, camera, [spot for spot in spots if spot.mark is Mark.AXIS][:MAX_AXES])
    sightings += look(reader, rgb, camera, _overlooked(sightings, camera))
    # The finder often marks a hooked piece as an axis like any other, which the reader then denies.
    denied = [
        replace(each.spot, mark=Mark.HOOKED) for each in sightings if each.spot.heat > 0.3 > beliefs.presence(each)
    ]
    hooks = _hooks(sightings, [spot for spot in spots if spot.mark is Mark.HOOKED] + denied, camera)
    seen = look(reader, rgb, camera, [spot for spot, _ in hooks])
    sightings += [replace(each, carried=carried) for each, (_, carried) in zip(seen, hooks, strict=True)]

    chosen = _worth_another_look(sightings, camera, colours)
    centred = [
        replace(sightings[i].spot, pixel=_in_picture(sightings[i], sightings[i].middle_px, camera)) for i in chosen
    ]
    for index, second in zip(chosen, look(reader, rgb, camera, centred), strict=True):
        # The classes are pooled. The geometry is the second look's alone, as it is measured in that crop.
        facts = second.facts.copy()
        facts[: enc.POINTS.start] += 0.4 * (sightings[index].facts - facts)[: enc.POINTS.start]
        sightings[index] = replace(second, facts=facts, carried=sightings[index].carried)
    return sightings


def _in_picture(sighting: Sighting, crop_pixel: Floats, camera: Camera) -> Floats:
    return camera.project(sighting.crop.at_height(crop_pixel))


def _overlooked(sightings: Sequence[Sighting], camera: Camera) -> list[Spot]:
    """Spots where the reader saw plastic that belongs to no axis yet. The finder loses some pieces beside others."""
    outlines, cells = [], []
    for each in sightings:
        drawn = (np.argwhere(each.lines.max(0) > 0.25)[:, ::-1] + 0.5) * enc.LINE_STRIDE - 0.5
        if len(drawn) > 2 and beliefs.presence(each) > 0.5:
            outlines.append(cv2.convexHull(_in_picture(each, drawn, camera).astype(np.float32)))
        covered = (np.argwhere(each.covered > 0.45)[:, ::-1] + 0.5) * enc.COVER_STRIDE - 0.5
        cells.append(_in_picture(each, covered, camera) if len(covered) else covered)
    found: list[Spot] = []
    middles = np.array([outline.mean((0, 1)) for outline in outlines]).reshape(-1, 2)
    for each, pixels in zip(sightings, cells, strict=True):
        px_per_mm = camera.px_per_mm(camera.at_height(each.spot.pixel, enc.CROP_HEIGHT_MM))
        near = np.flatnonzero(np.linalg.norm(middles - each.spot.pixel, axis=1) < _CLUSTER_MM * px_per_mm)
        loose = np.array(
            [p for p in pixels if all(cv2.pointPolygonTest(outlines[i], tuple(p), True) < -px_per_mm for i in near)]
        ).reshape(-1, 2)
        together = np.linalg.norm(loose[:, None] - loose, axis=2) < 11 * px_per_mm
        if len(loose) and together.sum(1).max() >= _LEAST_LOOSE_CELLS:
            pixel = loose[together[together.sum(1).argmax()]].mean(0)
            tried = [(other.spot, 4) for other in sightings] + [(spot, 10) for spot in found]
            inside = (pixel > 0).all() and (pixel < camera.size_px).all()
            if inside and all(math.dist(pixel, spot.pixel) > mm * px_per_mm for spot, mm in tried):
                found.append(replace(each.spot, pixel=pixel, heat=_OVERLOOKED_HEAT))
    return found


def _hooks(sightings: Sequence[Sighting], marked: Sequence[Spot], camera: Camera) -> list[tuple[Spot, float]]:
    """Where to look for hooked pieces, each with the logit that the axis beneath carries one."""
    found: list[tuple[Spot, float]] = []
    for each in sorted(sightings, key=lambda each: -each.facts[enc.CARRIES]):
        carries, tip_px = float(each.facts[enc.CARRIES]), _in_picture(each, each.ends_px[0], camera)
        if carries < _CARRIES_MARKED or beliefs.presence(each) < 0.1:
            continue
        reach_px = _HOOK_REACH_MM * camera.px_per_mm(camera.at_height(tip_px, enc.CROP_HEIGHT_MM))
        near = [spot for spot in marked if math.dist(spot.pixel, tip_px) < reach_px]
        if not near and carries > _CARRIES_UNMARKED:
            near = [replace(each.spot, mark=Mark.HOOKED, pixel=tip_px, heat=_UNMARKED_HEAT)]
        found += [(spot, carries) for spot in near[:2] if all(spot is not other for other, _ in found)]
    return found


def _worth_another_look(sightings: Sequence[Sighting], camera: Camera, colours: Sequence[Colour]) -> list[int]:
    """The most doubtful or badly centred sightings of each cluster, as far as its share of crops goes."""
    if not sightings:
        return []
    needs = []
    for each in sightings:
        off_centre = math.dist(each.middle_px, [enc.CROP_PX / 2] * 2) > 2 * enc.CROP_PX_PER_MM
        needs.append(beliefs.doubt(each, colours) + 0.03 * off_centre * beliefs.presence(each))
    places = camera.at_height([each.spot.pixel for each in sightings], enc.CROP_HEIGHT_MM)
    chosen = []
    for cluster in chains(np.linalg.norm(places[:, None] - places, axis=2) < _CLUSTER_MM):
        spare = max(0, CROPS_PER_KOAN // CROPS_PER_LOOK - len(cluster))
        chosen += [i for i in sorted(cluster, key=needs.__getitem__, reverse=True)[:spare] if needs[i] > 0.02]
    return chosen
