"""What a picture cannot show: pieces under a hand, inside an opaque one or behind another koan, and hidden stones."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from calibration.camera import Camera
from koan.solid import Floats, Solid
from koan.words import Size
from vision.matching import distances
from vision.networks.axis import Axis, Posture
from vision.pipeline.grouping.gaps import footprint

COVERED = "Something here could hide a piece; take away any hand or thing that is over or beside the koan."
BEHIND = "Another koan stands in front of this one; check its pieces, or photograph it from higher up."
# The share of a piece's outline that another koan may cover.
_MOST_COVERED = 0.2
# A piece of a koan seldom lies further than this from the others.
_REACH_MM = 30.0
# The centre of a marking stone, or of a further small piece, lies about these distances from a koan, and this high.
_BESIDE_MM, _HEIGHT_MM = (10.0, 24.0), 4.0
#: A koan that seems to have no stone may have one, if its `hidden_share` is more than this.
COULD_HIDE_A_STONE = 0.02
_GRID_MM = np.stack(np.meshgrid(*[np.arange(-70, 71, 5.0)] * 2), axis=2).reshape(-1, 2)


def is_covered(axes: Sequence[Axis], camera: Camera, obstacles_px: Floats) -> bool:
    """Whether something near a koan could hide a piece of it. `obstacles_px` (n, 2) lie on such things."""
    if not len(obstacles_px):
        return False
    corners = camera.project(np.vstack([solid.vertices for axis in axes for solid in axis.solids]))
    return bool(distances(corners, obstacles_px).min() < _REACH_MM * camera.px_per_mm(axes[0].middle))


def is_behind(own: Sequence[Axis], others: Sequence[Solid], camera: Camera) -> bool:
    """Whether any of the `others` hides much of a piece. A piece whose foot is hidden is easily misplaced."""
    pieces = [solid for axis in own for solid in axis.solids]
    centres = np.array([solid.centre for solid in (*pieces, *others)])
    depths_mm = np.linalg.norm(centres - camera.eye_mm, axis=1)
    pixels = camera.project(centres)
    count = len(pieces)
    near = distances(pixels[:count], pixels[count:]) < Size.LARGE.height_mm * camera.px_per_mm(centres[0])
    for piece, other in np.argwhere(near & (depths_mm[count:] < depths_mm[:count, None])):
        hull = camera.hull_px(pieces[piece].vertices)
        covered, _ = cv2.intersectConvexConvex(hull, camera.hull_px(others[other].vertices))
        if covered > _MOST_COVERED * cv2.contourArea(hull):
            return True
    return False


def could_hold_a_piece(axis: Axis, eye_mm: Floats) -> bool:
    """Whether the innermost piece of an axis is opaque, and has room for another that would not show from `eye_mm`."""
    piece = axis.solids[0]
    if not piece.colour.is_opaque or piece.size is Size.SMALL or axis.posture is Posture.HOOKED:
        return False
    shows_hollow = piece.axis @ (piece.base - eye_mm) > 0.6 * math.dist(eye_mm, piece.base)
    return axis.posture is Posture.UPRIGHT or not shows_hollow


def hidden_share(own: Sequence[Axis], pieces: Sequence[Solid], camera: Camera) -> float:
    """The share of the places for a koan's stone, or for one more piece, that lie behind the table's `pieces`."""
    middle = np.mean([axis.middle for axis in own], axis=0)
    places = _GRID_MM + middle[:2]
    outline = np.vstack([footprint(axis.solids) for axis in own])
    gaps = distances(places, outline).min(1)
    places = places[(gaps > _BESIDE_MM[0]) & (gaps < _BESIDE_MM[1])]
    pixels = camera.project(np.column_stack([places, np.full(len(places), _HEIGHT_MM)]))
    behind = np.zeros(len(pixels), bool)
    for hull in (camera.hull_px(piece.vertices) for piece in pieces if math.dist(piece.centre, middle) < 200):
        for index in np.flatnonzero(((pixels > hull.min(0)) & (pixels < hull.max(0))).all(1)):
            behind[index] |= cv2.pointPolygonTest(hull, pixels[index].tolist(), False) > 0
    return float(behind.sum() / max(len(pixels), 1))
