"""A picture becomes sightings, with a photo cropped to each. Photos are encoded anew, so they carry no metadata."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image

from calibration.camera import Camera
from companion.game.sighting import Facts, Overview, Place, Sighting
from companion.game.words import Origin, new_id
from koan.core import Koan
from koan.errors import InputError
from vision.pictures import Picture
from vision.table import Box as Box
from vision.table import SeenKoan, overlap

_OVERVIEW_PX, _CROP_PX = 2400, 640
# Enough to show a rim that the box just misses, and too little to reach a neighbour 40 mm away.
_MARGIN = 0.12


@dataclass(frozen=True)
class Reception:
    """One picture as the game takes it: `photos` holds the JPEG of the overview and of each sighting, by id."""

    overview: Overview
    sightings: tuple[Sighting, ...]
    photos: dict[str, bytes]

    def anew(self) -> Self:
        """The same with new koans' ids, so that one picture can be given to a game more than once."""
        return replace(self, sightings=tuple(replace(each, id=new_id()) for each in self.sightings))


def receive(picture: Picture, koans: Sequence[SeenKoan], camera: Camera | None, calibrated: bool) -> Reception:
    """With no `koans`, the whole picture is taken as one whose pieces are unknown."""
    full = Image.fromarray(picture.rgb)
    shrunk = _within(full, _OVERVIEW_PX)
    overview = Overview(new_id(), shrunk.size, camera.resized(shrunk.size).to_json() if camera else None)
    photos, sightings = {overview.id: _jpeg(shrunk)}, []
    for seen in koans:
        left, top, right, bottom = (round(edge * shrunk.width / full.width) for edge in seen.box_px)
        place, photo = Place(overview.id, (left, top, right, bottom), calibrated), new_id()
        photos[photo] = _crop(full, seen.box_px)
        sightings.append(
            Sighting(new_id(), Origin.PICTURE, Facts.of(seen.reading), seen.reading.sure, photo, place, seen.marker)
        )
    if not koans:
        photos[photo := new_id()] = _jpeg(_within(shrunk, 2 * _CROP_PX))
        sightings.append(Sighting(new_id(), Origin.PICTURE, photo=photo))
    return Reception(overview, tuple(sightings), photos)


def crop_again(overview: Overview, jpeg: bytes, koan: Koan, sources: Sequence[Box]) -> tuple[Box, bytes] | None:
    """The box and photo of a koan merged or split from `sources`, or None if its poses do not put it among them."""
    try:
        camera = Camera.from_json(overview.camera)
    except InputError:
        return None
    if not koan.solids:
        return None
    corners = camera.project(np.concatenate([solid.vertices for solid in koan.solids])).clip(0, overview.size_px)
    left, top, right, bottom = (round(edge) for edge in (*corners.min(0), *corners.max(0)))
    if not any(overlap((left, top, right, bottom), box) for box in sources):
        return None
    with Image.open(io.BytesIO(jpeg)) as image:
        return (left, top, right, bottom), _crop(image, (left, top, right, bottom))


def _crop(image: Image.Image, box: Box) -> bytes:
    left, top, right, bottom = box
    margin = max(4, round(_MARGIN * max(right - left, bottom - top)))
    right, bottom = min(image.width, right + margin), min(image.height, bottom + margin)
    return _jpeg(_within(image.crop((max(0, left - margin), max(0, top - margin), right, bottom)), _CROP_PX))


def _within(image: Image.Image, side_px: int) -> Image.Image:
    scale = side_px / max(image.size)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2) if scale < 1 else image


def _jpeg(image: Image.Image) -> bytes:
    content = io.BytesIO()
    image.save(content, "JPEG", quality=88)
    return content.getvalue()
