"""A pyramid at a pose. The table is the plane z = 0, z is up, and lengths are millimetres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koan.words import Colour, Size

Floats: TypeAlias = NDArray[np.float64]
Triple: TypeAlias = tuple[float, float, float]

UP = np.array([0.0, 0.0, 1.0])
#: How far a stacked piece's tip is from the tip that it sits on. Photographs show 7 to 10 mm.
STACK_STEP_MM = 8.5

#: Indices into `Solid.vertices`: the base's four edges, then the four that meet at the tip.
EDGES = np.array([[0, 1], [1, 2], [2, 3], [3, 0], [0, 4], [1, 4], [2, 4], [3, 4]])
#: The four triangular faces, anticlockwise from outside. The first faces the piece's +x.
FACES = np.array([[3, 0, 4], [0, 1, 4], [1, 2, 4], [2, 3, 4]])
_UNIT_VERTICES = np.array([[0.5, 0.5, 0], [-0.5, 0.5, 0], [-0.5, -0.5, 0], [0.5, -0.5, 0], [0, 0, 1]])


def local_vertices(size: Size) -> Floats:
    """(5, 3): the base's corners and then the tip, in the piece's own frame."""
    return np.asarray(_UNIT_VERTICES * (size.base_mm, size.base_mm, size.height_mm))


def _triple(values: Sequence[float]) -> Triple:
    x, y, z = values
    return x, y, z


@dataclass(frozen=True)
class Pose:
    """Where a piece is: its base's centre, and the rotation from its own frame to the table's.

    In its own frame the tip is on +z and the base's edges run along x and y.
    """

    position_mm: Triple
    rotation: tuple[Triple, Triple, Triple]

    @classmethod
    def of(cls, position_mm: ArrayLike, rotation: ArrayLike) -> Self:
        """A pose from arrays of shape (3,) and (3, 3)."""
        first, second, third = map(_triple, np.asarray(rotation, float).tolist())
        return cls(_triple(np.asarray(position_mm, float).tolist()), (first, second, third))


@dataclass(frozen=True)
class Solid:
    """One piece in space, before anything is said about its neighbours."""

    colour: Colour
    size: Size
    pose: Pose

    @cached_property
    def base(self) -> Floats:
        """(3,): the centre of the open base."""
        return np.array(self.pose.position_mm)

    @cached_property
    def rotation(self) -> Floats:
        return np.array(self.pose.rotation)

    @property
    def axis(self) -> Floats:
        """(3,): the unit vector from base to tip."""
        return self.rotation[:, 2]

    @cached_property
    def vertices(self) -> Floats:
        """(5, 3): the base's corners, then the tip."""
        return local_vertices(self.size) @ self.rotation.T + self.base

    @property
    def tip(self) -> Floats:
        return self.vertices[4, :]

    @cached_property
    def centre(self) -> Floats:
        """(3,): the centre of mass of the four walls."""
        return self.base + self.axis * (self.size.height_mm / 3)

    @property
    def lowest_mm(self) -> float:
        return float(self.vertices[:, 2].min())

    @cached_property
    def planes(self) -> tuple[Floats, Floats]:
        """Outward normals (5, 3) and offsets (5,) of the four faces and the base: `normals @ p <= offsets` inside."""
        rise, run = self.size.height_mm, self.size.base_mm / 2
        out, up = np.array([rise, run]) / np.hypot(rise, run)
        normals = np.array([[out, 0, up], [0, out, up], [-out, 0, up], [0, -out, up], [0, 0, -1]]) @ self.rotation.T
        return normals, np.append(normals[:4] @ self.tip, normals[4] @ self.base)

    def moved(self, shift_mm: ArrayLike) -> Self:
        return replace(self, pose=Pose.of(self.base + np.asarray(shift_mm), self.rotation))

    def turned(self, angle_rad: float, about_mm: ArrayLike = (0, 0, 0)) -> Self:
        """This piece turned anticlockwise about the vertical line through a point."""
        turn = rotation_z(angle_rad)
        pivot = np.asarray(about_mm, float)
        return replace(self, pose=Pose.of(turn @ (self.base - pivot) + pivot, turn @ self.rotation))


def rotation_z(angle_rad: float) -> Floats:
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def rotation_by(turn_rad: Floats) -> Floats:
    """The rotation about a vector, by its length."""
    x, y, z = turn_rad
    angle = max(math.hypot(x, y, z), 1e-12)
    spin = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + math.sin(angle) / angle * spin + (1 - math.cos(angle)) / angle**2 * spin @ spin)


def aimed(heading_rad: float, tilt_rad: float, roll_rad: float = 0.0) -> Floats:
    """The rotation of a piece whose axis is `tilt_rad` from vertical, towards `heading_rad`.

    With no roll, the piece's +x face is the lowest.
    """
    cos, sin = np.cos(tilt_rad), np.sin(tilt_rad)
    return np.asarray(
        rotation_z(heading_rad) @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) @ rotation_z(roll_rad)
    )
