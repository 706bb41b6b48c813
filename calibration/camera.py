"""A camera over the table: OpenCV's pinhole model, in millimetres, with the table at z = 0 and z up."""

import json
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from koan.errors import InputError
from koan.solid import UP, Floats

#: An 8-bit picture: (height, width, 3) RGB, unless its name says that it is grey or BGR.
Bitmap: TypeAlias = NDArray[np.uint8]
Bools: TypeAlias = NDArray[np.bool_]

MAX_BYTES = 8_000_000
_REMEDY = "use a calibration file made for this camera, or leave it out to have the view estimated"


@dataclass(frozen=True, eq=False)
class Camera:
    """A lens and its place. `rotation` (3, 3) and `translation_mm` take table points to its frame: x right, y down."""

    size_px: tuple[int, int]
    matrix: Floats
    distortion: Floats
    rotation: Floats
    translation_mm: Floats

    @classmethod
    def looking_at(
        cls, target_mm: ArrayLike, eye_mm: ArrayLike, px_per_mm: float, size_px: tuple[int, int], roll_rad: float = 0.0
    ) -> Self:
        """An ideal camera with `target_mm` at the centre of its picture. With no roll, uprights point up in it."""
        eye = np.asarray(eye_mm, float)
        distance = math.dist(eye, np.asarray(target_mm, float))
        x, y, z = ((target_mm - eye) / distance).tolist()
        level = math.hypot(x, y)
        right_x, right_y = (y / level, -x / level) if level > 1e-9 else (1.0, 0.0)
        cos, sin = math.cos(roll_rad), math.sin(roll_rad)
        unrolled = [[right_x, right_y, 0], [-z * right_y, z * right_x, x * right_y - y * right_x], [x, y, z]]
        rotation = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ unrolled
        focal = px_per_mm * distance
        width, height = size_px
        matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return cls(size_px, matrix, np.zeros(5), rotation, -rotation @ eye)

    @classmethod
    def parse(cls, content: bytes | str) -> Self:
        """The camera in a calibration file's content. Raises `InputError`."""
        return cls.from_json(parse_json(content))

    @classmethod
    def from_json(cls, data: object) -> Self:
        """The inverse of `to_json`. Raises `InputError`."""
        size = _numbers(data, "image_size", 2)
        matrix = _numbers(data, "camera_matrix", 9).reshape(3, 3)
        if size.min() < 1 or (size % 1).any() or min(matrix[0, 0], matrix[1, 1]) < 1 or list(matrix[2]) != [0, 0, 1]:
            raise InputError(f"The calibration's image_size or camera_matrix is not that of any camera; {_REMEDY}.")
        rotation = np.asarray(cv2.Rodrigues(_numbers(data, "rvec", 3))[0], float)
        distortion = _numbers(data, "dist_coeffs", 4, 5, 8, 12, 14)
        camera = cls((int(size[0]), int(size[1])), matrix, distortion, rotation, _numbers(data, "tvec", 3))
        if not 50 < camera.eye_mm[2] < 10_000 or rotation[2, 2] > -0.2:
            raise InputError(
                f"The calibration's camera does not look down on the table (z up, in millimetres); {_REMEDY}."
            )
        return camera

    def to_json(self) -> dict[str, Any]:
        return {
            "image_size": list(self.size_px),
            "camera_matrix": self.matrix.tolist(),
            "dist_coeffs": self.distortion.tolist(),
            "rvec": cv2.Rodrigues(self.rotation)[0].ravel().tolist(),
            "tvec": self.translation_mm.tolist(),
        }

    @cached_property
    def eye_mm(self) -> Floats:
        return -self.rotation.T @ self.translation_mm

    @property
    def middle_mm(self) -> Floats:
        """The point of the table in the middle of the picture."""
        return self.at_height(np.divide(self.size_px, 2))

    @property
    def focal_px(self) -> float:
        return float(self.matrix[0, 0])

    @cached_property
    def _is_distorted(self) -> bool:
        return bool(self.distortion.any())

    @cached_property
    def _projection(self) -> tuple[Floats, Floats]:
        """The matrix and the offset that take table points to homogeneous pixels, but for distortion."""
        return (self.matrix @ self.rotation).T, self.matrix @ self.translation_mm

    def project(self, points_mm: Floats) -> Floats:
        """The pixels (..., 2) of table points (..., 3)."""
        if self._is_distorted and np.size(points_mm):
            local = points_mm @ self.rotation.T + self.translation_mm
            pixels = cv2.projectPoints(local.reshape(-1, 3), np.zeros(3), np.zeros(3), self.matrix, self.distortion)[0]
            return np.asarray(pixels, float).reshape(*local.shape[:-1], 2)
        scaled = points_mm @ self._projection[0] + self._projection[1]
        return np.asarray(scaled[..., :2] / scaled[..., 2:])

    def hull_px(self, points_mm: Floats) -> cv2.typing.MatLike:
        """The convex outline of some points in the picture, as an OpenCV contour."""
        return cv2.convexHull(self.project(points_mm).astype(np.float32))

    def rays(self, pixels: ArrayLike) -> Floats:
        """The unit directions (..., 3), in the table's frame, in which pixels (..., 2) look."""
        given = np.asarray(pixels, float)
        if self._is_distorted and given.size:
            ideal = _undistorted(given.reshape(-1, 1, 2), self.matrix, self.distortion).reshape(given.shape)
        else:
            ideal = (given - self.matrix[:2, 2]) / self.matrix.diagonal()[:2]
        directions = ideal @ self.rotation[:2] + self.rotation[2]
        return np.asarray(directions / np.hypot.reduce(directions, -1, keepdims=True))

    def at_height(self, pixels: ArrayLike, height_mm: float = 0.0) -> Floats:
        """The points (..., 3) that pixels (..., 2) show at a height. Those near or over the horizon come out far."""
        rays = self.rays(pixels)
        return np.asarray(self.eye_mm + rays * (height_mm - self.eye_mm[2]) / np.minimum(rays[..., 2:], -0.05))

    def px_per_mm(self, point_mm: Floats) -> float:
        """The picture's scale for a small thing at a point, across the line of sight."""
        return self.focal_px / max(float(self.rotation[2] @ point_mm + self.translation_mm[2]), 1.0)

    def tilt_rad(self, point_mm: Floats) -> float:
        """How far from straight down the camera looks at a point."""
        back = self.eye_mm - point_mm
        return math.acos(min(1.0, float(back @ UP / np.linalg.norm(back))))

    def resized(self, size_px: tuple[int, int]) -> Self:
        """The camera of the same picture scaled to another size."""
        scale = np.divide(size_px, self.size_px)
        matrix = self.matrix.copy()
        matrix[:2] *= scale[:, None]
        matrix[:2, 2] += (scale - 1) / 2
        return type(self)(size_px, matrix, self.distortion, self.rotation, self.translation_mm)


def towards_camera(tilt_rad: float) -> Floats:
    """The unit direction from the table to a camera that is tilted this far from straight down, on the side of -y."""
    return np.array([0, -math.sin(tilt_rad), math.cos(tilt_rad)])


def parse_json(content: bytes | str) -> Any:
    """A calibration file's JSON. Raises `InputError`."""
    if len(content) > MAX_BYTES:
        raise InputError(f"A calibration may be at most {MAX_BYTES // 10**6} MB; {_REMEDY}.")
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"The calibration is not JSON at {place}; mend that, or {_REMEDY}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"The calibration is not JSON; {_REMEDY}.") from None


def _undistorted(pixels: Floats, matrix: Floats, distortion: Floats) -> Floats:
    """OpenCV's usual five steps leave millimetres of error in the corners of a strongly bent picture."""
    # OpenCV 4 takes the criteria only under another name.
    undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 60, 1e-4)
    return np.asarray(undistort(np.ascontiguousarray(pixels), matrix, distortion, R=None, P=None, criteria=criteria))


def _numbers(data: object, key: str, *counts: int) -> Floats:
    try:
        values = np.array(data[key] if isinstance(data, dict) else (), float).ravel()
    except (KeyError, TypeError, ValueError, OverflowError):
        values = np.array([])
    if values.size not in counts or not (abs(values) < 1e7).all():
        raise InputError(f"The calibration has no usable {key}; {_REMEDY}.")
    return values
