"""Notices plastic that no plausible reading accounts for. The reader's cover maps show pieces that it does not list."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from koan.reading import Reading
from koan.solid import Floats, Pose, Solid
from koan.words import Colour, Size
from vision.networks.encoding import COLOURS
from vision.pipeline.classify import Prediction

UNEXPLAINED = "A piece here was perhaps not read; count the pieces."
# The most that may be left over: of one colour in any four cells, and in cells of any plastic beside the pieces.
_MOST_OF_A_COLOUR, _MOST_CELLS = 0.7, 1.2
# The cover maps are soft, and this much in a cell is only their haze.
_HAZE = 0.25
# From a low camera, a crop shows pieces that lie this far behind its own.
_IN_CROP_MM = 200.0
# A learnt correction changes the colours that are read but not the maps, which then have under this share of one.
_LEAST_OWN_COLOUR = 0.3
# Light that has passed through two colours looks like a third.
_BLENDS = {
    Colour.ORANGE: {Colour.RED, Colour.YELLOW},
    Colour.GREEN: {Colour.BLUE, Colour.YELLOW},
    Colour.PURPLE: {Colour.BLUE, Colour.RED},
}
_NEXT_CELLS, _NEARBY_CELLS = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)


def has_unexplained_plastic(
    predictions: Sequence[Prediction], reading: Reading, others: Sequence[Solid], colours: Sequence[Colour]
) -> bool:
    """Whether any crop of a koan shows a piece that is neither in its reading nor among its neighbours' `others`.

    A blend of the koan's own colours is no sign of one, unless it is among the `colours` in play.
    """
    own = {piece.colour for piece in reading.koan}
    blends = [COLOURS.index(each) for each, parts in _BLENDS.items() if parts <= own and each not in colours]
    forms: dict[tuple[Size, Pose], set[Solid]] = {}
    for solid in {solid for each in reading.plausible for solid in each.koan.solids or ()}:
        forms.setdefault((solid.size, solid.pose), set()).add(solid)
    centre = (reading.koan.solids or ())[0].centre
    for prediction in predictions:
        left = _left_over(prediction, [list(each) for each in forms.values()])
        left[blends] = 0
        if _is_a_piece(left):
            near = [prediction.outline(solid) for solid in others if math.dist(solid.centre, centre) < _IN_CROP_MM]
            if not near or _is_a_piece(left * (1 - np.minimum(2 * cv2.dilate(np.max(near, 0), _NEXT_CELLS), 1))):
                return True
    return False


def _left_over(prediction: Prediction, forms: Sequence[Sequence[Solid]]) -> Floats:
    """Maps of the unexplained plastic of each colour, and then of any. Each form is one piece, in all its colours."""
    seen = np.concatenate([prediction.cover[: len(COLOURS)], prediction.covered[None]])
    within = np.array([prediction.outline(solids[0]) for solids in forms])
    shares = within.reshape(len(forms), -1) @ seen[:-1].reshape(len(COLOURS), -1).T
    is_own = np.zeros(shares.shape, bool)
    for number, solids in enumerate(forms):
        is_own[number, [COLOURS.index(solid.colour) for solid in solids]] = True
    is_recoloured = (shares * is_own).sum(1) < _LEAST_OWN_COLOUR * within.sum((1, 2))
    is_own[is_recoloured, shares.argmax(1)[is_recoloured]] = True
    widened = 2 * within + np.array([cv2.dilate(each, _NEXT_CELLS) for each in within]) / 2
    explained = np.concatenate([(is_own[..., None, None] * widened[:, None]).max(0), 2 * within.max(0)[None]])
    return np.asarray(np.maximum(seen - explained, 0) * cv2.dilate((explained[-1] > 0.4) * 1.0, _NEARBY_CELLS))


def _is_a_piece(left: Floats) -> bool:
    rows = left[:-1, 1:] + left[:-1, :-1]
    most = (rows[..., 1:] + rows[..., :-1]).max() / 4
    return bool(most > _MOST_OF_A_COLOUR or np.maximum(left[-1] - _HAZE, 0).sum() > _MOST_CELLS)
