"""Warps parts of the picture to the views that the networks expect."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Bitmap, Camera
from koan.solid import Floats
from vision.networks.encoding import CROP_HEIGHT_MM, CROP_PX, CROP_PX_PER_MM, Query

#: What lies beyond the picture's edge.
OUTSIDE_RGB = (128, 128, 128)
_CORNERS_PX = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * (CROP_PX - 1)
# The finest pictures in training have this many pixels to a millimetre.
_FINEST_PX_PER_MM = 2.45


def crop_camera(camera: Camera, pixel: ArrayLike, zoom: float = 1.0, roll_rad: float = 0.0) -> Camera:
    """A camera at the same spot that looks straight at a pixel, at the reader's scale, with uprights pointing up."""
    target = camera.at_height(pixel, CROP_HEIGHT_MM)
    return Camera.looking_at(target, camera.eye_mm, CROP_PX_PER_MM * zoom, (CROP_PX, CROP_PX), roll_rad)


def view_input(crop: Camera, query: Query) -> tuple[float, float, float]:
    """The reader's `view` for a crop."""
    tilt = math.acos(-crop.rotation[2, 2])
    return math.sin(tilt), math.cos(tilt), query


def warp(rgb: Bitmap, camera: Camera, crop: Camera) -> Bitmap:
    """What `crop` sees in the picture `rgb` that `camera` took. Lens distortion is matched at the crop's corners."""
    corners = camera.project(crop.eye_mm + crop.rays(_CORNERS_PX))
    shrink = math.dist(corners[2], corners[0]) / math.hypot(*_CORNERS_PX[2])
    # Sampling a much finer picture directly would alias, so warp to a multiple of the size and average down.
    factor = max(1, math.ceil(min(shrink / 1.45, 6)))
    fine = (_CORNERS_PX + 0.5) * factor - 0.5
    homography = cv2.getPerspectiveTransform(fine.astype(np.float32), corners.astype(np.float32))
    size = (CROP_PX * factor, CROP_PX * factor)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(rgb, homography, size, flags=flags, borderValue=OUTSIDE_RGB)
    return np.asarray(cv2.resize(warped, (CROP_PX, CROP_PX), interpolation=cv2.INTER_AREA), np.uint8)


def sampled(rgb: Bitmap, camera: Camera, crop: Camera, points_mm: Floats) -> Bitmap:
    """The picture's colours at a (rows, columns, 3) grid of points in or near a `crop`."""
    corners = camera.project(crop.eye_mm + crop.rays(_CORNERS_PX))
    homography = cv2.getPerspectiveTransform(_CORNERS_PX, corners.astype(np.float32))
    pixels = cv2.perspectiveTransform(crop.project(points_mm).astype(np.float32), homography)
    left, top, width, height = cv2.boundingRect(
        pixels.reshape(-1, 2).clip(0, np.subtract(camera.size_px, 1), dtype="f")
    )
    part = rgb[top : top + height + 1, left : left + width + 1]
    # As in `warp`, a much finer picture is averaged down first.
    size_px = np.array(part.shape[1::-1])
    smaller_px = np.ceil(size_px * min(1.0, _FINEST_PX_PER_MM / camera.px_per_mm(points_mm[0, 0]))).astype(int)
    small = cv2.resize(part, smaller_px.tolist(), interpolation=cv2.INTER_AREA)
    x, y = np.moveaxis((pixels - (left, top) + 0.5) * (smaller_px / size_px) - 0.5, 2, 0).astype(np.float32)
    return np.asarray(cv2.remap(small, x, y, cv2.INTER_LINEAR, borderValue=OUTSIDE_RGB), np.uint8)
