"""The whole way from a picture to its koans."""

from collections.abc import Callable, Mapping, Sequence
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
from models.encoding import SLOTS
from models.networks import SHIPPED, Network
from vision import quality, selection
from vision.alternatives import Looseness, read_koan
from vision.candidates import koans_of, resolve
from vision.finder import find
from vision.pictures import Picture
from vision.stones import seen_stones, with_stones
from vision.survey import survey
from vision.table import Box, Earlier, SeenKoan, Table, outline_px, overlap
from vision.viewpoint import estimate_view

_WORKING_SIDE_PX = 3200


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

        With no `camera`, the view is estimated, with what `earlier` offers. `on_stage` is told as each stage ends.
        Given `within`, only the koans that reach into those boxes are read. What lies in `ignored` areas never is.
        `stones` gives the marking stones' colours, if they are not the usual pale and dark ones.
        Raises `InputError` if the camera is that of a picture of another shape.
        """
        colours, rgb, earlier = colours or tuple(Colour), reduced(picture.rgb), earlier or Earlier()
        size_px, loose = (rgb.shape[1], rgb.shape[0]), Looseness()
        if camera:
            view = camera_for(picture, camera).resized(size_px)
        else:
            focal_px = picture.focal_px and picture.focal_px * size_px[0] / picture.size_px[0]
            view, loose = estimate_view(self.finder, self.reader, rgb, focal_px, earlier)
            on_stage("viewpoint")
        spots = with_stones(find(self.finder, rgb, view), rgb, view, stones)
        if ignored:
            spots = selection.outside(spots, view, ignored)
        stones_seen = seen_stones(spots, view)
        if within is not None:
            zoom = size_px[0] / picture.size_px[0]
            spots = selection.around(spots, view, [_scaled(box, zoom) for box in within])
        on_stage("find")
        sightings = survey(self.reader, rgb, view, spots, colours)
        on_stage("look")
        grouped = koans_of(resolve(sightings), stones_seen, earlier.followed)
        on_stage("fit")
        shown, koans = view.resized(picture.size_px), {}
        pieces = [[solid for each in own if each.is_likely for solid in each.axis.solids] for _, own in grouped]
        for number, ((group, candidates), solids) in enumerate(zip(grouped, pieces, strict=True)):
            if within is None or any(overlap(outline_px(solids, shown), box) for box in within):
                others = [solid for each in pieces if each is not solids for solid in each]
                reading = read_koan(candidates, colours, group.flaws + quality.flaws(candidates, view, others), loose)
                slots = {group.axes.index(axis) for axis in group.may_part}
                may_part = frozenset(key for key in reading.alternatives[0].keys if key // SLOTS in slots)
                box_px = outline_px(reading.koan.solids or (), shown)
                koans[number] = SeenKoan(reading, group.marker, box_px, group.marker_is_sure, group.may_join, may_part)
        on_stage("doubt")
        likely = tuple(stone for stone in stones_seen if stone.chance >= 0.5)
        return Table(_in_reading_order(koans), shown, camera is not None, likely)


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
    camera_for(picture, setup.camera)
    balanced = replace(picture, rgb=setup.balanced(picture.rgb))
    ignored = ignored or setup.ignores
    return reader.read(
        balanced, setup.camera, colours, within=within, ignored=ignored, stones=setup.stones, earlier=earlier
    )


def camera_for(picture: Picture, camera: Camera) -> Camera:
    """The camera of a picture that may have been resized. Raises `InputError` if it has another shape."""
    zoom = picture.size_px[0] / camera.size_px[0]
    if abs(camera.size_px[1] * zoom - picture.size_px[1]) > 1:
        made_for, given = ("{} × {}".format(*size) for size in (camera.size_px, picture.size_px))
        raise InputError(
            f"The calibration is for pictures of {made_for} pixels but this one is {given}; "
            "use the calibration made for this camera, or leave it out."
        )
    return camera.resized(picture.size_px)


def _scaled(box: Box, zoom: float) -> Box:
    left, top, right, bottom = (round(edge * zoom) for edge in box)
    return left, top, right, bottom


def reduced(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    zoom = _WORKING_SIDE_PX / max(rgb.shape)
    if zoom >= 1:
        return rgb
    size = max(1, round(rgb.shape[1] * zoom)), max(1, round(rgb.shape[0] * zoom))
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), np.uint8)


def _in_reading_order(koans: Mapping[int, SeenKoan]) -> tuple[SeenKoan, ...]:
    """Row by row from the top, and left to right. A koan starts a new row if it lies below the row's first."""
    boxes = {number: each.box_px for number, each in koans.items()}
    rows: list[list[int]] = []
    for number in sorted(boxes, key=lambda each: boxes[each][1] + boxes[each][3]):
        if not rows or boxes[number][1] > boxes[rows[-1][0]][3]:
            rows.append([])
        rows[-1].append(number)
    order = [number for row in rows for number in sorted(row, key=lambda each: boxes[each][0])]
    places: dict[int | None, int] = {number: place for place, number in enumerate(order)}
    return tuple(replace(koans[number], may_join=places.get(koans[number].may_join)) for number in order)
