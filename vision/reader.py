"""The whole way from a picture to its koans."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.camera import Camera
from calibration.setup import Setup
from calibration.stones import StoneColours
from koan.errors import InputError
from koan.solid import Floats
from koan.words import Colour
from models.networks import SHIPPED, Network
from vision import grouping, quality, selection
from vision.alternatives import read_koan
from vision.candidates import resolve
from vision.finder import find
from vision.pictures import Picture
from vision.stones import with_stones
from vision.survey import survey
from vision.table import Box, Earlier, SeenKoan, Table, outline_px, overlap
from vision.viewpoint import estimate_camera

_WORKING_SIDE_PX = 3200
_UNCALIBRATED = "With no calibration the sizes and gaps are estimates; check this koan against the table."


class PictureReader(Protocol):
    """The recogniser, as `Reader` is."""

    def read(
        self,
        picture: Picture,
        camera: Camera | None = None,
        colours: Sequence[Colour] | None = None,
        *,
        within: Sequence[Box] | None = None,
        ignored: selection.Ignored | None = None,
        stones: StoneColours | None = None,
        earlier: Earlier | None = None,
    ) -> Table: ...


class Reader:
    """Reads pictures with the networks in `folder`. One reader may serve several threads."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.finder, self.reader = Network(folder / "finder.onnx"), Network(folder / "reader.onnx")
        self.shipped = self.reader

    def adapt(self, correction: Floats | None) -> None:
        """Reads from now on with a correction from `vision.adaptation`, or with none."""
        self.reader = self.shipped if correction is None else self.shipped.corrected(correction)

    def read(
        self,
        picture: Picture,
        camera: Camera | None = None,
        colours: Sequence[Colour] | None = None,
        on_stage: Callable[[str], None] = lambda stage: None,
        *,
        within: Sequence[Box] | None = None,
        ignored: selection.Ignored | None = None,
        stones: StoneColours | None = None,
        earlier: Earlier | None = None,
    ) -> Table:
        """The koans in a picture, as pieces of the given `colours` (by default, any).

        With no `camera`, the view is estimated and no koan is sure. `on_stage` is told as each stage ends.
        Given `within`, only the koans that reach into those boxes are read. What lies in `ignored` areas never is.
        `stones` gives the marking stones' colours, if they are not the usual pale and dark ones.
        Raises `InputError` if the camera is that of a picture of another size.
        """
        if camera:
            require_same_size(picture, camera)
        colours, rgb = colours or tuple(Colour), reduced(picture.rgb)
        size_px = rgb.shape[1], rgb.shape[0]
        if camera:
            view = camera.resized(size_px)
        else:
            focal_px = picture.focal_px and picture.focal_px * size_px[0] / picture.size_px[0]
            view = estimate_camera(self.finder, self.reader, rgb, focal_px)
            on_stage("viewpoint")
        spots = with_stones(find(self.finder, rgb, view), rgb, view, stones)
        if ignored:
            spots = selection.outside(spots, view, ignored)
        stones_seen = tuple(grouping.likely_stones(spots, view))
        if within is not None:
            zoom = size_px[0] / picture.size_px[0]
            spots = selection.around(spots, view, [_scaled(box, zoom) for box in within])
        on_stage("find")
        sightings = survey(self.reader, rgb, view, spots, colours)
        on_stage("look")
        groups = grouping.group(resolve(sightings))
        grouping.mark(groups, spots, view)
        on_stage("fit")
        shown, koans = view.resized(picture.size_px), []
        for group in groups:
            solids = [solid for each in group.candidates if each.is_likely for solid in each.axis.solids]
            if within is not None and not any(overlap(outline_px(solids, shown), box) for box in within):
                continue
            flaws = [*quality.flaws(group.candidates, view), *group.flaws, *([] if camera else [_UNCALIBRATED])]
            reading = read_koan(group.candidates, colours, list(dict.fromkeys(flaws)))
            box_px = outline_px(reading.koan.solids or (), shown)
            koans.append(SeenKoan(reading, group.marker, box_px, group.marker_is_sure))
        on_stage("doubt")
        return Table(_in_reading_order(koans), shown, camera is not None, stones_seen)


def read_as_set_up(
    reader: PictureReader,
    picture: Picture,
    setup: Setup | None,
    colours: Sequence[Colour] | None,
    *,
    within: Sequence[Box] | None = None,
    ignored: selection.Ignored | None = None,
    earlier: Earlier | None = None,
) -> Table:
    """Reads with all of a calibration, if there is one: its camera, white reference, ignored areas and stones.

    `within` is as for `Reader.read`, and `ignored` takes the place of the calibration's areas.
    """
    if not setup:
        return reader.read(picture, None, colours, within=within, ignored=ignored, earlier=earlier)
    require_same_size(picture, setup.camera)
    balanced = replace(picture, rgb=setup.balanced(picture.rgb))
    ignored = ignored or setup.ignores
    return reader.read(
        balanced, setup.camera, colours, within=within, ignored=ignored, stones=setup.stones, earlier=earlier
    )


def require_same_size(picture: Picture, camera: Camera) -> None:
    if camera.size_px != picture.size_px:
        made_for, given = ("{} × {}".format(*size) for size in (camera.size_px, picture.size_px))
        raise InputError(
            f"The calibration is for pictures of {made_for} pixels but this one is {given}; "
            "use the calibration made for this camera, or leave it out."
        )


def _scaled(box: Box, zoom: float) -> Box:
    left, top, right, bottom = (round(edge * zoom) for edge in box)
    return left, top, right, bottom


def reduced(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    zoom = _WORKING_SIDE_PX / max(rgb.shape)
    if zoom >= 1:
        return rgb
    size = max(1, round(rgb.shape[1] * zoom)), max(1, round(rgb.shape[0] * zoom))
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), np.uint8)


def _in_reading_order(koans: Sequence[SeenKoan]) -> tuple[SeenKoan, ...]:
    """Row by row from the top, and left to right. A koan starts a new row if it lies below the row's first."""
    rows: list[list[SeenKoan]] = []
    for koan in sorted(koans, key=lambda each: each.box_px[1] + each.box_px[3]):
        if not rows or koan.box_px[1] > rows[-1][0].box_px[3]:
            rows.append([])
        rows[-1].append(koan)
    return tuple(koan for row in rows for koan in sorted(row, key=lambda each: each.box_px[0]))
