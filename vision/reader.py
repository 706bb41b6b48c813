"""The whole way from a picture to its koans."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from calibration.camera import Camera
from koan.errors import InputError
from koan.words import Colour
from models import encoding as enc
from models.encoding import Mark
from models.networks import SHIPPED, Network
from vision import beliefs, grouping, quality
from vision.alternatives import read_koan
from vision.candidates import resolve
from vision.finder import Spot, find
from vision.pictures import Picture
from vision.sightings import CROPS_PER_LOOK, Sighting, look
from vision.table import SeenKoan, Table, outline_px
from vision.viewpoint import estimate_camera

#: Second looks stop once a koan has had this many crops, which keeps it under 4 GFLOP.
CROPS_PER_KOAN = 14
#: A full Pyramid Arcade set has 90 pieces. Past this many marks, the faintest are left out.
MAX_AXES = 200
_WORKING_SIDE_PX = 3200
_UNCALIBRATED = "With no calibration the sizes and gaps are estimates; check this koan against the table."


class Reader:
    """Reads pictures with the networks in `folder`. One reader may serve several threads."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.finder, self.reader = Network(folder / "finder.onnx"), Network(folder / "reader.onnx")

    def read(
        self,
        picture: Picture,
        camera: Camera | None = None,
        colours: Sequence[Colour] | None = None,
        on_stage: Callable[[str], None] = lambda stage: None,
    ) -> Table:
        """The koans in a picture, as pieces of the given `colours` (by default, any).

        With no `camera`, the view is estimated and no koan is sure. `on_stage` is told as each stage ends.
        Raises `InputError` if the camera is that of a picture of another size.
        """
        if camera and camera.size_px != picture.size_px:
            made_for, given = ("{} × {}".format(*size) for size in (camera.size_px, picture.size_px))
            raise InputError(
                f"The calibration is for pictures of {made_for} pixels but this one is {given}; "
                "use the calibration made for this camera, or leave it out."
            )
        colours, rgb = colours or tuple(Colour), _reduced(picture.rgb)
        size_px = rgb.shape[1], rgb.shape[0]
        if camera:
            view = camera.resized(size_px)
        else:
            focal_px = picture.focal_px and picture.focal_px * size_px[0] / picture.size_px[0]
            view = estimate_camera(self.finder, self.reader, rgb, focal_px)
            on_stage("viewpoint")
        spots = find(self.finder, rgb, view)
        on_stage("find")
        sightings = self.sight(rgb, view, spots, colours)
        on_stage("look")
        groups = grouping.group(resolve(sightings))
        grouping.mark(groups, spots, view)
        on_stage("fit")
        shown, koans = view.resized(picture.size_px), []
        for group in groups:
            flaws = [*quality.flaws(group.candidates, view), *group.flaws, *([] if camera else [_UNCALIBRATED])]
            reading = read_koan(group.candidates, colours, list(dict.fromkeys(flaws)))
            koans.append(SeenKoan(reading, group.marker, outline_px(reading.koan.solids or (), shown)))
        on_stage("doubt")
        return Table(_in_reading_order(koans), shown, calibrated=camera is not None)

    def sight(
        self, rgb: NDArray[np.uint8], camera: Camera, spots: Sequence[Spot], colours: Sequence[Colour]
    ) -> list[Sighting]:
        """A look at each axis that was marked, at any hooked piece that those hint at, and a second where in doubt."""
        marked = [spot for spot in spots if spot.mark in (Mark.AXIS, Mark.HOOKED)][:MAX_AXES]
        sightings = look(self.reader, rgb, camera, marked)
        sightings += look(self.reader, rgb, camera, _unmarked_hooks(sightings, camera))
        chosen = _worth_another_look(sightings, camera, colours)
        centred = [_centred(sightings[index], camera) for index in chosen]
        for index, second in zip(chosen, look(self.reader, rgb, camera, centred), strict=True):
            # The classes are pooled. The geometry is the second look's alone, as it is measured in that crop.
            facts = second.facts.copy()
            facts[: enc.POINTS.start] += 0.4 * (sightings[index].facts - facts)[: enc.POINTS.start]
            sightings[index] = replace(second, facts=facts)
        return sightings


def _reduced(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    zoom = _WORKING_SIDE_PX / max(rgb.shape)
    if zoom >= 1:
        return rgb
    size = max(1, round(rgb.shape[1] * zoom)), max(1, round(rgb.shape[0] * zoom))
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), np.uint8)


def _centred(sighting: Sighting, camera: Camera) -> Spot:
    return replace(sighting.spot, pixel=camera.project(sighting.crop.at_height(sighting.middle_px)))


def _unmarked_hooks(sightings: Sequence[Sighting], camera: Camera) -> list[Spot]:
    """Spots over the tips that the reader thinks carry a piece, where the finder marked none."""
    hooks = [each.spot for each in sightings if each.spot.mark is Mark.HOOKED]
    found: list[Spot] = []
    for each in sightings:
        chance, tip = float(expit(each.facts[enc.CARRIES])), each.crop.at_height(each.ends_px[0], enc.CROP_HEIGHT_MM)
        pixel = camera.project(tip)
        if chance > 0.1 and all(math.dist(pixel, hook.pixel) > 18 * camera.px_per_mm(tip) for hook in hooks + found):
            found.append(replace(each.spot, mark=Mark.HOOKED, pixel=pixel, heat=0.15 + 0.25 * chance))
    return found


def _worth_another_look(sightings: Sequence[Sighting], camera: Camera, colours: Sequence[Colour]) -> list[int]:
    """The most doubtful or badly centred sightings of each cluster, as far as its share of crops goes."""
    if not sightings:
        return []
    off_centre_mm = [math.dist(each.middle_px, [enc.CROP_PX / 2] * 2) / enc.CROP_PX_PER_MM for each in sightings]
    needs = [
        beliefs.doubt(each, colours) + 0.02 * (off > 2) for each, off in zip(sightings, off_centre_mm, strict=True)
    ]
    places = camera.at_height([each.spot.pixel for each in sightings], enc.CROP_HEIGHT_MM)
    chosen = []
    for cluster in grouping.chains(np.linalg.norm(places[:, None] - places, axis=2) < 75):
        spare = max(0, CROPS_PER_KOAN // CROPS_PER_LOOK - len(cluster))
        chosen += [
            index for index in sorted(cluster, key=needs.__getitem__, reverse=True)[:spare] if needs[index] > 0.01
        ]
    return chosen


def _in_reading_order(koans: Sequence[SeenKoan]) -> tuple[SeenKoan, ...]:
    """Row by row from the top, and left to right. A koan starts a new row if it lies below the row's first."""
    rows: list[list[SeenKoan]] = []
    for koan in sorted(koans, key=lambda each: each.box_px[1] + each.box_px[3]):
        if not rows or koan.box_px[1] > rows[-1][0].box_px[3]:
            rows.append([])
        rows[-1].append(koan)
    return tuple(koan for row in rows for koan in sorted(row, key=lambda each: each.box_px[0]))
