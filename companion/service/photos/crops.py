"""A koan's own photo, cut from a picture of the table. Students see it, so its neighbours are painted out."""

import io
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from companion.game.sighting import Overview, Sighting
from companion.game.words import new_id
from companion.service.photos.outlines import Outline, camera_of, outlines_of
from koan.solid import Floats

CROP_PX = 640
# Of the box's longer side: enough to show a rim that the box just misses.
_MARGIN = 0.12
# Of a piece's length: how far it may reach beyond its outline, if it was read a size too small.
_OUTLINE_SLACK = 0.22


def with_photos(
    koans: Sequence[Sighting], beside: Sequence[Sighting], overview: Overview, image: Image.Image
) -> tuple[list[Sighting], dict[str, bytes]]:
    """The koans, each with a photo, and the JPEG of each new photo by its id.

    `image` is the overview at any scale. Its supply, and the koans `beside` these, are kept out of the photos too.
    """
    camera = camera_of(overview)
    zoom = image.width / overview.size_px[0]
    shown = {each.id: outlines_of(each, camera) for each in (*overview.supply, *beside, *koans) if overview.shows(each)}
    pictured = []
    photos = {}
    for koan in koans:
        if not koan.photo and koan.place and koan.id in shown:
            others = [each for other, outlines in shown.items() if other != koan.id for each in outlines]
            photos[photo := new_id()] = _crop(image, zoom, np.array(koan.place.box_px, float), shown[koan.id], others)
            koan = replace(koan, photo=photo)
        pictured.append(koan)
    return pictured, photos


def _crop(image: Image.Image, zoom: float, box_px: Floats, own: Sequence[Outline], others: Sequence[Outline]) -> bytes:
    low, high = box_px.reshape(2, 2) * zoom
    margin = max(4, _MARGIN * (high - low).max())
    left, top = np.clip(low - margin, 0, np.subtract(image.size, 1)).round().astype(int).tolist()
    right, bottom = np.clip(high + margin, (left + 1, top + 1), image.size).round().astype(int).tolist()
    rgb = np.array(within(image.crop((left, top, right, bottom)), CROP_PX).convert("RGB"))

    def in_crop(outlines: Sequence[Outline]) -> list[Outline]:
        scale = rgb.shape[1] / (right - left)
        return [replace(each, corners_px=(each.corners_px * zoom - (left, top)) * scale) for each in outlines]

    return jpeg(Image.fromarray(_painted_out(rgb, in_crop(own), in_crop(others))))


def _painted_out(rgb: NDArray[np.uint8], own: Sequence[Outline], others: Sequence[Outline]) -> NDArray[np.uint8]:
    """The crop, with the colour of the table wherever another's piece is and no piece of its own stands before it."""
    hidden, kept = np.zeros((2, *rgb.shape[:2]), np.uint8)
    for each in others:
        _fill(hidden, each, 1, _OUTLINE_SLACK)
    if not hidden.any():
        return rgb
    for each in own:
        _fill(kept, each, 1, _OUTLINE_SLACK / 5)
    table = rgb[(hidden | kept) == 0]
    for each, is_own in sorted(
        [(each, each in own) for each in (*own, *others)], key=lambda pair: -pair[0].distance_mm
    ):
        _fill(kept, each, int(is_own))
    colour = np.median(table, axis=0) if len(table) else np.full(3, 128)
    hidden[kept > 0] = 0
    # The paint fades outwards only, so that all that is hidden stays so.
    fading = np.minimum(2 * cv2.GaussianBlur(hidden.astype(np.float32), (0, 0), max(rgb.shape) / 80), 1) * (kept == 0)
    share = np.maximum(fading, hidden)[..., None]
    return np.asarray((rgb * (1 - share) + colour * share).round(), np.uint8)


def _fill(mask: NDArray[np.uint8], outline: Outline, value: int, slack: float = 0.0) -> None:
    corners = outline.corners_px.clip(-30 * CROP_PX, 30 * CROP_PX).round().astype(np.int32)
    cv2.fillPoly(mask, [corners], value)
    if slack:
        reach_px = slack * float(np.ptp(corners, axis=0).max())
        cv2.polylines(mask, [corners], True, value, max(1, round(2 * reach_px)))


def within(image: Image.Image, side_px: int) -> Image.Image:
    scale = side_px / max(image.size)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2) if scale < 1 else image


def jpeg(image: Image.Image) -> bytes:
    """Photos are encoded anew, so they carry no metadata."""
    content = io.BytesIO()
    image.save(content, "JPEG", quality=88)
    return content.getvalue()


def opened(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content))
