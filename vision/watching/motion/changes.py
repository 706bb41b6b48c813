"""What has changed since the table was last read, and which parts of that can be read now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats
from vision.pictures import Picture
from vision.table import Box, overlap, scaled_box
from vision.watching.motion import pixels
from vision.watching.motion.pixels import Mask
from vision.watching.tracking.tracks import Track

# Fine enough to show a piece that has moved by a millimetre.
_DETAIL_PX_PER_MM = 1.1
# A small piece that has moved by a millimetre changes about twice this.
_LEAST_MM2 = 12.0
# What is read around a change, and around a koan. That is more around one that is being built, which may spread.
_MARGIN_MM, _OPEN_MARGIN_MM = 20.0, 45.0


def scale_of(camera: Camera, like: Bitmap | Mask) -> float:
    """Pixels a millimetre in the middle of a reduced picture."""
    return camera.px_per_mm(camera.middle_mm) * float(like.shape[1]) / camera.size_px[0]


@dataclass(frozen=True)
class ScaledFrame:
    """One picture of the table at two sizes: `small` for hands, and `detail` for pieces."""

    small: Bitmap
    detail: Bitmap

    @classmethod
    def of(cls, small: Bitmap, picture: Picture, camera: Camera) -> Self:
        # A whole factor is several times quicker than any other.
        zoom = 1 / max(1, round(scale_of(camera, picture.rgb) / _DETAIL_PX_PER_MM))
        detail = cv2.resize(picture.rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        return cls(small, pixels.softened(np.asarray(detail, np.uint8)))

    def sized_like(self, other: Self) -> Self:
        detail = cv2.resize(self.detail, other.detail.shape[1::-1], interpolation=cv2.INTER_AREA)
        return type(self)(self.small, np.asarray(detail, np.uint8))

    def keeping(self, old: Self, unread: Mask, camera: Camera) -> Self:
        """This picture, but the old one wherever the table has not been read."""
        if not unread.any():
            return self
        gain = np.median(pixels.gains(self.small, old.small, scale_of(camera, self.small)), axis=(0, 1), keepdims=True)

        def mixed(new: Bitmap, kept: Bitmap) -> Bitmap:
            return np.where(pixels.fitted(unread, new)[..., None], pixels.relit(kept, gain.astype(np.float32)), new)

        return type(self)(mixed(self.small, old.small), mixed(self.detail, old.detail))

    def seen_by(self, new: Camera, old: Camera, fill: Self) -> Self:
        """The table's plane as the camera sees it since it was bumped. What was out of view is taken from `fill`."""
        corners = np.array([(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)])

        def warped(rgb: Bitmap, into: Bitmap) -> Bitmap:
            size = rgb.shape[1], rgb.shape[0]
            moved = new.resized(size).project(old.resized(size).at_height(corners * size))
            warp = cv2.getPerspectiveTransform((corners * size).astype(np.float32), moved.astype(np.float32))
            return np.asarray(cv2.warpPerspective(rgb, warp, size, into.copy(), borderMode=cv2.BORDER_TRANSPARENT))

        return type(self)(warped(self.small, fill.small), warped(self.detail, fill.detail))


class Change:
    """A mask of changed pixels, in terms of the things on the table. An outline is (n, 3) points in millimetres."""

    def __init__(self, mask: Mask, camera: Camera) -> None:
        self.mask = mask
        self._view = camera.resized((mask.shape[1], mask.shape[0]))
        self._zoom = camera.size_px[0] / mask.shape[1]
        self._px_per_mm = scale_of(camera, mask)

    def share(self, outline_mm: Floats) -> float:
        """How much of an outline has changed, from 0 to 1."""
        left, top, right, bottom = self._box(outline_mm)
        inside = np.zeros((bottom - top, right - left), np.uint8)
        if not inside.size:
            return 0.0
        corners = (self._view.project(outline_mm) - (left, top)).round().astype(np.int32)
        cv2.fillConvexPoly(inside, cv2.convexHull(corners), (255,))
        return int(np.count_nonzero(inside & self.mask[top:bottom, left:right])) / max(1, int(np.count_nonzero(inside)))

    def parts(self, tracks: Sequence[Track]) -> list[Box]:
        """A box of the mask around each patch of change, widened to take in the known koans that it may be part of."""
        margin = round(_MARGIN_MM * self._px_per_mm)
        wide = round(_OPEN_MARGIN_MM * self._px_per_mm)
        known = [self._box(track.outline, wide if track.is_open else margin) for track in tracks]
        found = []
        for contour in cv2.findContours(pixels.grown(self.mask, margin), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, width, height = cv2.boundingRect(contour)
            box = left, top, left + width, top + height
            if np.count_nonzero(self.mask[box_slices(box)]) >= _LEAST_MM2 * self._px_per_mm**2:
                lefts, tops, rights, bottoms = zip(box, *(each for each in known if overlap(each, box)), strict=True)
                found.append((min(lefts), min(tops), max(rights), max(bottoms)))
        return found

    def add(self, mask: Mask) -> None:
        """Counts as changed all of a mask of any size."""
        self.mask |= pixels.fitted(mask, self.mask)

    def clear(self, box: Box) -> None:
        self.mask[box_slices(box)] = 0

    def in_picture(self, box: Box) -> Box:
        return scaled_box(box, self._zoom)

    def _box(self, outline_mm: Floats, margin: int = 1) -> Box:
        corners = self._view.project(outline_mm)
        left, top = (corners.min(0) - margin).clip(0, self._view.size_px).astype(int).tolist()
        right, bottom = (corners.max(0) + margin + 1).clip(0, self._view.size_px).astype(int).tolist()
        return left, top, right, bottom


def outlined(outlines_mm: Iterable[Floats], camera: Camera, like: Mask) -> Mask:
    """A mask of what lies within some outlines."""
    mask = np.zeros_like(like)
    view = camera.resized((like.shape[1], like.shape[0]))
    for outline_mm in outlines_mm:
        cv2.fillConvexPoly(mask, cv2.convexHull(view.project(outline_mm).round().astype(np.int32)), (255,))
    return mask


def box_slices(box: Box) -> tuple[slice, slice]:
    return slice(box[1], box[3]), slice(box[0], box[2])
