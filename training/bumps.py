"""A picture as it would be after its camera was bumped. The table is taken as flat, so pieces show no parallax."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from calibration.camera import Camera

_STEP_PX = 8


def bumped(rng: Generator, camera: Camera, turn_deg: float, shift_mm: float) -> Camera:
    """The camera turned about any axis, and shifted in any direction."""
    axis, way = (each / np.linalg.norm(each) for each in rng.normal(size=(2, 3)))
    rotation = Rotation.from_rotvec(axis * math.radians(turn_deg)).as_matrix() @ camera.rotation
    return replace(camera, rotation=rotation, translation_mm=-rotation @ (camera.eye_mm + way * shift_mm))


def seen_again(rng: Generator, rgb: NDArray[np.uint8], camera: Camera, moved: Camera) -> NDArray[np.uint8]:
    """By `moved`, under another light, with fresh noise, an arm in view and one patch of the table slid along."""
    width, height = camera.size_px
    changed, side = rgb.copy(), height // 5
    left, top = int(rng.integers(width - 2 * side)), int(rng.integers(height - 2 * side))
    changed[top : top + side, left + side // 4 : left + side // 4 + side] = rgb[top : top + side, left : left + side]
    steps = (np.arange(-1, each // _STEP_PX + 2) * _STEP_PX + (_STEP_PX - 1) / 2 for each in camera.size_px)
    coarse = camera.project(moved.at_height(np.stack(np.meshgrid(*steps), axis=-1))).astype(np.float32)
    where = cv2.resize(coarse, None, fx=_STEP_PX, fy=_STEP_PX)[_STEP_PX:, _STEP_PX:][:height, :width]
    seen = cv2.remap(changed, where[..., 0], where[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    hand = int(rng.integers(width)), int(rng.integers(height // 3, height))
    cv2.line(seen, (hand[0] + side, height), hand, (205, 155, 125), side)
    light = np.linspace(rng.uniform(0.6, 1.15), rng.uniform(0.6, 1.15), width)[:, None] * np.exp(rng.normal(0, 0.05, 3))
    noise = rng.standard_normal((height, width, 1), np.float32) * 2.5
    return np.asarray(np.clip(seen * light.astype(np.float32) + noise, 0, 255), np.uint8)
