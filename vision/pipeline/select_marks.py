"""Which of the finder's marks are worth the reader's time, when only part of the table is wanted."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from calibration.camera import Bools, Camera
from koan.solid import Floats
from vision.networks.encoding import CROP_HEIGHT_MM, Mark
from vision.pipeline.find import Spot
from vision.pipeline.grouping.gaps import connected_sets
from vision.table import Box

#: Says of (n, 3) points on the table, in millimetres, which lie in an area that is not part of the game.
Ignored: TypeAlias = Callable[[Floats], Bools]

# Neighbours in one koan have their middles at most about this far apart, even where it is spread out.
_LINK_MM = 88.0
_SLACK_MM = 20.0


def _places(spots: Sequence[Spot], camera: Camera) -> Floats:
    return camera.at_height([spot.pixel for spot in spots], CROP_HEIGHT_MM)


def outside(spots: Sequence[Spot], camera: Camera, ignored: Ignored) -> list[Spot]:
    if not spots:
        return []
    return [spot for spot, dropped in zip(spots, ignored(_places(spots, camera)), strict=True) if not dropped]


def around(spots: Sequence[Spot], camera: Camera, boxes: Sequence[Box]) -> list[Spot]:
    """The marks that may belong to a koan that reaches into one of the boxes, with the stones nearest to those."""
    is_piece = np.array([spot.mark in (Mark.AXIS, Mark.HOOKED) for spot in spots], bool)
    if not is_piece.any():
        return []
    pieces = np.flatnonzero(is_piece)
    places = _places(spots, camera)
    apart_mm = np.linalg.norm(places[:, None] - places[pieces], axis=2)
    wanted = np.zeros(len(pieces), bool)
    for chain in connected_sets(apart_mm[pieces] < _LINK_MM):
        wanted[chain] = any(
            _is_near(spots[index].pixel, box, _SLACK_MM * camera.px_per_mm(places[index]))
            for index in pieces[chain]
            for box in boxes
        )
    return [spot for spot, nearest in zip(spots, apart_mm.argmin(1), strict=True) if wanted[nearest]]


def _is_near(pixel: Floats, box: Box, slack_px: float) -> bool:
    return bool((pixel > np.subtract(box[:2], slack_px)).all() and (pixel < np.add(box[2:], slack_px)).all())
