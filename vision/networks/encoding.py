"""What the networks' tensors mean. Training and reading both take it from here.

The finder looks at a whole picture at about `FINDER_PX_PER_MM` and marks axes and stones. The reader looks at a crop
around one axis and describes it, and the stone checker at one around what may be a stone. All take RGB from 0 to 255,
as (batch, 3, height, width).
"""

from enum import IntEnum

from koan.words import Colour, Size, Stone
from vision.networks.axis import Posture

FINDER_PX_PER_MM = 0.9
FINDER_STRIDE = 4
#: The finder's input must be a multiple of this in height and width.
FINDER_MULTIPLE = 16


class Mark(IntEnum):
    """The finder's heat maps, as logits. A hooked piece has its own, since it can line up with the one beneath."""

    AXIS = 0
    HOOKED = 1
    WHITE_STONE = 2
    BLACK_STONE = 3


#: The finder's other channels, valid at a mark. The offset to it, in cells:
FINDER_OFFSET = slice(4, 6)
#: The natural log of the picture's scale over `FINDER_PX_PER_MM`:
FINDER_LOG_SCALE = 6
#: The picture of a vertical unit vector, whose length is the sine of the view's tilt:
FINDER_UP = slice(7, 9)
#: One more channel is valid everywhere. It is the logit that something lies there that could hide a piece:
FINDER_OBSTACLE = 9
FINDER_CHANNELS = 10

CROP_PX = 112
CROP_PX_PER_MM = 1.7
#: A crop has its scale where its line of sight is at this height, which is typical of an axis's middle.
CROP_HEIGHT_MM = 15.0


class Query(IntEnum):
    """Which axis at a crop's centre the reader is asked for, since two can lie in one place in a picture."""

    #: What a leaning piece there rests on.
    SUPPORT = -1
    #: Any but a hooked piece. Of a leaning piece and its support, the leaning one.
    USUAL = 0
    HOOKED = 1


#: The postures that can answer each query.
ANSWERS = {
    Query.SUPPORT: (Posture.UPRIGHT, Posture.FLAT),
    Query.USUAL: (Posture.UPRIGHT, Posture.FLAT, Posture.LEANING),
    Query.HOOKED: (Posture.HOOKED,),
}
#: The reader's `view` input is the sine and cosine of the tilt, then a `Query`.
VIEW_CHANNELS = 3
#: The reader lists up to this many pieces on an axis, outermost first.
SLOTS = 5
SIZES, COLOURS = tuple(Size), tuple(Colour)
#: Each slot's size logits end with one for "no more pieces". A slot assumes that the one before it has a piece.
NO_PIECE = len(SIZES)

#: The reader's `facts` output. Logits over `vision.networks.axis.Posture`:
POSTURE = slice(0, 5)
#: The logit that a piece is hooked on this axis:
CARRIES = 5
#: (SLOTS, 4) and (SLOTS, 10) logits:
SLOT_SIZES = slice(6, 6 + SLOTS * (NO_PIECE + 1))
SLOT_COLOURS = slice(SLOT_SIZES.stop, SLOT_SIZES.stop + SLOTS * len(COLOURS))
#: The top's tip and the foot's base, as (x, y) from the crop's centre in units of `POINT_UNIT_PX`:
POINTS = slice(SLOT_COLOURS.stop, SLOT_COLOURS.stop + 4)
POINT_UNIT_PX = 28.0
#: The axis's direction in the crop camera's frame:
DIRECTION = slice(POINTS.stop, POINTS.stop + 3)
FACT_CHANNELS = DIRECTION.stop


class Line(IntEnum):
    """The reader's `lines` output: logit maps of the axis's edges, hidden ones included."""

    TOP_BASE = 0
    FOOT_BASE = 1
    TOP_SLOPES = 2


LINE_STRIDE = 2
#: The standard deviation of a line's profile, in cells.
LINE_WIDTH = 0.8

#: The reader's `cover` output has logit maps of where any piece lies, on this axis or not. There is one for each
#: colour, then each size, then each posture, with `Posture.NONE` standing for a piece under another.
#: A cell is 8 pixels.
COVER_SIZES = slice(len(COLOURS), len(COLOURS) + len(SIZES))
COVER_CHANNELS = COVER_SIZES.stop + len(Posture)

#: The reader's `marks` output has logit maps of the middle of every axis in the crop, one for each of these.
READER_MARKS = (Mark.AXIS, Mark.HOOKED)
MARK_STRIDE = 4

#: The stone checker's crop is the middle of a reader's. Its output is logits of what lies at the centre.
STONE_CROP_PX = 48
STONE_ANSWERS = (None, Stone.WHITE, Stone.BLACK)

#: An axis checker sees `vision.networks.faces`. Its `view` input is (4, 6): in the frame of each face, the unit
#: directions to the camera and up. Its `slots` output has the meaning of this part of the reader's `facts`.
SLOT_CLASSES = slice(SLOT_SIZES.start, SLOT_COLOURS.stop)
SLOT_CHANNELS = SLOT_CLASSES.stop - SLOT_CLASSES.start
#: Its `pose` output corrects the fit, in the top piece's frame. The turn, as a vector in radians:
POSE_TURN = slice(0, 3)
#: The shift across the line of sight, in millimetres:
POSE_SHIFT = slice(3, 6)
#: The logs of the mean errors that are then left: in heading, in tilt and in place. Only training uses them.
POSE_ERRORS = slice(6, 9)
#: The logit that the axis is level, as it was fitted, and not weird. For a weird piece, that it reaches the table.
POSE_IS_LEVEL = 9
POSE_CHANNELS = 10
