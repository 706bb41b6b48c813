"""What an axis checker sees: the four faces of an axis's top piece, each spread out into a strip.

A strip runs from the tip down past the base, as if the face went on. Pieces on one axis have parallel faces, so each
shows at the same rows from any side and at any turn.
"""

import numpy as np

from koan.solid import rotation_z
from koan.words import Size

#: The size of a strip. The checker's `image` has the four side by side.
ROWS, COLUMNS = 96, 20
#: How far below the tip the first and last rows are. That reaches the table under a stack of three larges.
_DEPTHS_MM = (-2.0, 62.0)
_SLOPE = Size.LARGE.base_mm / 2 / Size.LARGE.height_mm
# A strip takes in this much beyond each edge of its face.
_MARGIN_MM = 2.0

#: The point, from the tip and in the piece's frame, whose place a checker corrects.
PIVOT_MM = np.array([0, 0, -20.0])
#: (4, 3, 3): from each face's frame, in which it looks along +x, to the piece's.
TURNS = np.array([rotation_z(quarter * np.pi / 2) for quarter in range(4)])

_depths, _across = np.meshgrid(np.linspace(*_DEPTHS_MM, ROWS), np.linspace(-1, 1, COLUMNS), indexing="ij")
_first = np.stack([_SLOPE * _depths, _across * (_SLOPE * _depths.clip(0) + _MARGIN_MM), -_depths], axis=2)
#: (ROWS, 4 * COLUMNS, 3): the point that each pixel shows, from the tip and in the piece's frame.
POINTS_MM = np.hstack([_first @ turn.T for turn in TURNS])
