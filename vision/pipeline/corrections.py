"""How the checkers move the shapes that were fitted to the reader's lines."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from koan.solid import UP, Floats, Pose
from koan.words import Size
from vision.networks import faces
from vision.networks.axis import LEVEL, Axis, Posture


@dataclass(frozen=True)
class Slide:
    """A turn and a shift on the table, for every fit of one level posture."""

    posture: Posture
    pivot_mm: Floats
    turn_rad: float
    shift_mm: Floats

    def suits(self, axis: Axis) -> bool:
        return axis.posture is self.posture

    def applied(self, axis: Axis) -> Axis:
        solids = (each.turned(self.turn_rad, self.pivot_mm).moved(self.shift_mm) for each in axis.solids)
        return replace(axis, solids=tuple(solids))


@dataclass(frozen=True)
class FreePose:
    """A weird piece's rotation, and the `ray` that its pivot is on. `on_table` is the logit that it reaches that."""

    size: Size
    rotation: Floats
    pivot_mm: Floats
    ray: Floats
    on_table: float

    def suits(self, axis: Axis) -> bool:
        return axis.posture not in LEVEL and axis.top.size is self.size

    def applied(self, axis: Axis) -> Axis:
        """A leaning piece still touches the table, and a hooked one keeps its height."""
        base = self.pivot_mm - self.rotation @ (faces.PIVOT_MM + UP * self.size.height_mm)
        piece = replace(axis.top, pose=Pose.of(base, self.rotation))
        rise_mm = -piece.lowest_mm if axis.posture is Posture.LEANING else axis.top.centre[2] - piece.centre[2]
        return replace(axis, solids=(piece.moved(self.ray * rise_mm / self.ray[2]),))


Correction: TypeAlias = Slide | FreePose
