"""From which sides arms have reached each part of the table. That tells one builder's pieces from two builders'."""

import math

import cv2
import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats
from vision.watching.motion import pixels
from vision.watching.motion.changes import outlined, scale_of
from vision.watching.motion.covers import find_unshaded
from vision.watching.motion.pixels import Mask
from vision.watching.tracking.builders import SIDES

# A piece is put down this near to where a hand was seen.
_REACH_MM = 20.0
# What is thinner than this at the edge is a finger or a thumb, which may point anywhere.
_WRIST_MM = 35.0
# What reaches in less far is only fingertips, and a second crossing this near to an arm's middle is its hand's side.
_HALF_HAND_MM = 65.0


class Arms:
    """Keeps the sides for each pixel of the small frame, one bit each, until that part of the table has been read."""

    def __init__(self) -> None:
        self._sides = np.zeros((1, 1), np.uint32)

    def see(self, small: Bitmap, known: Bitmap, px_per_mm: float) -> None:
        """Notes whatever crosses the edge of a frame, and is not in the `known` one."""
        half_px = round(_WRIST_MM / 2 * px_per_mm)
        deep_px = round(_HALF_HAND_MM * px_per_mm)
        for blob in find_unshaded(small, known, px_per_mm):
            edge = pixels.at_edge(pixels.shrunk(blob, half_px), half_px)
            if not edge.any() or not blob[deep_px:-deep_px, deep_px:-deep_px].any():
                continue
            moments = cv2.moments(blob)
            middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
            ways_mm = (cv2.connectedComponentsWithStats(edge)[3][1:] - middle) / px_per_mm
            lengths_mm = np.linalg.norm(ways_mm, axis=1)
            for x, y in ways_mm[lengths_mm >= min(lengths_mm.max(), _HALF_HAND_MM)]:
                side = round(math.atan2(y, x) / math.tau * SIDES) % SIDES
                self._sides = self._sides | (blob > 0) * np.uint32(1 << side)

    def sides_at(self, camera: Camera, small: Bitmap, outline_mm: Floats) -> frozenset[int]:
        near = pixels.grown(outlined([outline_mm], camera, small[..., 0]), _REACH_MM * scale_of(camera, small))
        bits = int(np.bitwise_or.reduce(self._sides * (near > 0), axis=None))
        return frozenset(side for side in range(SIDES) if bits >> side & 1)

    def keep_only(self, unread: Mask) -> None:
        self._sides = self._sides * (unread > 0)
