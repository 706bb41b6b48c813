"""The unit that the networks find and describe: all the pieces that share one axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from koan.core import Koan
from koan.geometry import TOUCH_MM, are_near, share_axis
from koan.solid import Floats, Solid
from koan.words import Orientation


class Posture(IntEnum):
    """How an axis lies. The values index the reader's posture output."""

    NONE = 0
    UPRIGHT = 1
    FLAT = 2
    LEANING = 3
    HOOKED = 4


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
        return max(reversed(self.solids), key=lambda solid: round(float((self.top.tip - solid.base) @ solid.axis)))

    @property
    def middle(self) -> Floats:
        """(3,): halfway from the foot's base to the top's tip. The finder marks this point, and crops centre on it."""
        return (self.foot.base + self.top.tip) / 2


def axes_of(koan: Koan) -> list[Axis]:
    """The axes of a koan that has poses."""
    chains: list[tuple[Posture, list[Solid]]] = []
    for piece, solid in zip(koan, koan.solids or (), strict=False):
        weird = Posture.LEANING if piece.grounded else Posture.HOOKED
        posture = {Orientation.UPRIGHT: Posture.UPRIGHT, Orientation.FLAT: Posture.FLAT}.get(piece.orientation, weird)
        joined = [chain for chain in chains if any(share_axis(solid, other) for other in chain[1])]
        chains = [chain for chain in chains if chain not in joined]
        chains.append((joined[0][0] if joined else posture, [*(each for _, chain in joined for each in chain), solid]))
    return [Axis(posture, tuple(sorted(chain, key=lambda s: float(s.tip @ s.axis)))) for posture, chain in chains]


def supports_of(axes: Sequence[Axis]) -> list[Axis]:
    """The upright and flat axes that a leaning piece touches."""
    leaning = [axis.top for axis in axes if axis.posture is Posture.LEANING]
    level = (axis for axis in axes if axis.posture in (Posture.UPRIGHT, Posture.FLAT))
    return [axis for axis in level if any(are_near(axis.top, piece, TOUCH_MM) for piece in leaning)]
