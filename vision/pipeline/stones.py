"""The marking stones in a picture: the pale and dark ones that the finder knows, or those of the players' colours."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from calibration.camera import Bitmap, Camera
from calibration.stones import StoneColours, find_stones
from koan.words import Stone
from vision.networks.encoding import Mark
from vision.pipeline.find import Spot
from vision.table import SeenStone

_MARKS = {Stone.WHITE: Mark.WHITE_STONE, Stone.BLACK: Mark.BLACK_STONE}
_STONES = {mark: stone for stone, mark in _MARKS.items()}
#: The finder's heat at which a stone is as likely as not. The odds rise by e with each `_HEAT_SPREAD` more.
STONE_HEAT = 0.38
_HEAT_SPREAD = 0.05
_HEIGHT_MM = 4.0
_SAME_THING_MM = 9.0
# Where the finder is this sure of a piece, something round of a stone's colour is at most a doubtful stone.
_PIECE_HEAT = 0.6
_DOUBTFUL = 0.3


def with_stones(spots: Sequence[Spot], rgb: Bitmap, camera: Camera, colours: StoneColours | None) -> list[Spot]:
    """`spots`, with the stones of each chosen colour in place of the usual ones. Strongest first."""
    if not colours or not colours.chosen:
        return list(spots)
    own = []
    for found in find_stones(rgb, camera, colours):
        px_per_mm = camera.px_per_mm(camera.at_height(found.pixel))
        heat = found.confidence if found.confidence >= 0.5 else min(found.confidence, _DOUBTFUL)
        own.append(Spot(_MARKS[found.stone], found.pixel, heat, px_per_mm, np.zeros(2)))
    kept = {mark for mark, stone in _STONES.items() if stone not in colours.chosen}
    pieces = [spot for spot in spots if spot.mark not in _STONES]
    # The finder takes a yellow stone for a white one, and a deep blue one for a black one.
    usual = [spot for spot in spots if spot.mark in kept and not any(s.heat > 0.5 and _coincide(s, spot) for s in own)]
    own = [
        replace(stone, heat=min(stone.heat, _DOUBTFUL))
        if any(piece.heat > _PIECE_HEAT and _coincide(stone, piece) for piece in pieces)
        else stone
        for stone in own
    ]
    return sorted([*pieces, *usual, *own], key=lambda spot: -spot.heat)


def _coincide(stone: Spot, other: Spot) -> bool:
    return math.dist(stone.pixel, other.pixel) < _SAME_THING_MM * stone.px_per_mm


def seen_stones(spots: Sequence[Spot], camera: Camera) -> list[SeenStone]:
    """The stones among the marks, faint ones included."""
    found = []
    for spot in spots:
        if spot.mark in _STONES:
            chance = float(scipy.special.expit((spot.heat - STONE_HEAT) / _HEAT_SPREAD))
            found.append(SeenStone(_STONES[spot.mark], camera.at_height(spot.pixel, _HEIGHT_MM), chance))
    return found
