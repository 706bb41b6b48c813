"""The unit that the networks find and describe: all the pieces that share one axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from koan.core import Koan, Piece
from koan.geometry import TOUCH_MM, are_near, has_tip_within, share_axis
from koan.solid import Floats, Solid
from koan.words import Orientation


class Posture(IntEnum):
    """How an axis lies. The values index the reader's posture output.

    A leaning piece touches the table. A hooked one does not: it hangs on a tip, or lies in any way across others.
    """

    NONE = 0
    UPRIGHT = 1
    FLAT = 2
    LEANING = 3
    HOOKED = 4

    @property
    def orientation(self) -> Orientation:
        return {Posture.UPRIGHT: Orientation.UPRIGHT, Posture.FLAT: Orientation.FLAT}.get(self, Orientation.WEIRD)


#: The postures that stand by themselves.
LEVEL = (Posture.UPRIGHT, Posture.FLAT)


@dataclass(frozen=True)
class Axis:
    """A lone piece, a stack, a nest or a lying stack. `solids` runs from the innermost tip to the outermost."""

    posture: Posture
    solids: tuple[Solid, ...]

    @property
    def top(self) -> Solid:
        return self.solids[-1]

    @cached_property
    def foot(self) -> Solid:
        """The piece whose base is furthest from the top's tip; of those level with each other, the outermost."""
        if len(self.solids) == 1:
            return self.top
        return max(reversed(self.solids), key=lambda solid: round(float((self.top.tip - solid.base) @ solid.axis)))

    @cached_property
    def middle(self) -> Floats:
        """(3,): halfway from the foot's base to the top's tip. The finder marks this point, and crops centre on it."""
        return (self.foot.base + self.top.tip) / 2


def axes_of(koan: Koan) -> list[Axis]:
    """The axes of a koan that has poses."""
    solids = koan.solids or ()
    chains: list[list[int]] = []
    for index, solid in enumerate(solids):
        joined = [chain for chain in chains if any(share_axis(solid, solids[other]) for other in chain)]
        chains = [chain for chain in chains if chain not in joined]
        chains.append([*(each for chain in joined for each in chain), index])
    return [
        Axis(_posture([koan.pieces[i] for i in chain]), tuple(sorted((solids[i] for i in chain), key=_tip_along_axis)))
        for chain in chains
    ]


def _tip_along_axis(solid: Solid) -> float:
    return float(solid.tip @ solid.axis)


def _posture(pieces: Sequence[Piece]) -> Posture:
    level = {Orientation.UPRIGHT: Posture.UPRIGHT, Orientation.FLAT: Posture.FLAT}
    return next((level.get(piece.orientation, Posture.LEANING) for piece in pieces if piece.grounded), Posture.HOOKED)


def supports_of(axes: Sequence[Axis]) -> list[Axis]:
    """The upright and flat axes that a leaning piece touches."""
    leaning = [axis.top for axis in axes if axis.posture is Posture.LEANING]
    level = (axis for axis in axes if axis.posture in LEVEL)
    return [axis for axis in level if any(are_near(axis.top, piece, TOUCH_MM) for piece in leaning)]


def carriers_of(axes: Sequence[Axis]) -> list[Axis]:
    """The axes that hold up a hooked piece: the one whose tip is within it, or else all that it touches."""
    found = []
    for hooked in (axis for axis in axes if axis.posture is Posture.HOOKED):
        others = [axis for axis in axes if axis is not hooked]
        tips = [axis for axis in others if has_tip_within(axis.top, hooked.foot)]
        found += tips or [axis for axis in others if are_near(axis.top, hooked.foot, TOUCH_MM)]
    return found
