"""The unit that the networks find and describe: all the pieces that share one axis."""

from dataclasses import dataclass
from enum import IntEnum

from koan.solid import Floats, Solid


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

    @property
    def foot(self) -> Solid:
        """The piece whose base is furthest from the top's tip; of those level with each other, the outermost."""
        return max(reversed(self.solids), key=lambda solid: round(float((self.top.tip - solid.base) @ solid.axis)))

    @property
    def middle(self) -> Floats:
        """(3,): halfway from the foot's base to the top's tip. The finder marks this point, and crops centre on it."""
        return (self.foot.base + self.top.tip) / 2
