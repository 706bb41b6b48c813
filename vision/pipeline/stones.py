"""The marking stones in a picture: the pale and dark ones that the finder knows, or those of the players' colours."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from calibration.camera import Bitmap, Camera
from calibration.stones import StoneColours, find_stones
from koan.words import Stone
from vision.networks import encoding as enc
from vision.networks.encoding import Mark
from vision.networks.runner import Network
from vision.pipeline.crop import crop_camera, warp
from vision.pipeline.find import Spot
from vision.table import SeenStone

_MARKS = {Stone.WHITE: Mark.WHITE_STONE, Stone.BLACK: Mark.BLACK_STONE}
_STONES = {mark: stone for stone, mark in _MARKS.items()}
# The logit of a stone has these weights on the finder's heat, on the checker's logit up to `_MOST_LOGIT`, and on 1.
# They are a logistic fit on validation tables, with 0.5 added to the last since those have more coins than real ones.
_WEIGHTS, _MOST_LOGIT = (7.6, 0.78, -4.4), 8.0
_MIDDLE = slice((enc.CROP_PX - enc.STONE_CROP_PX) // 2, (enc.CROP_PX + enc.STONE_CROP_PX) // 2)
_HEIGHT_MM = 4.0
_SAME_THING_MM = 9.0
# Where the finder is this sure of a piece, something round of a stone's colour is at most a doubtful stone.
_PIECE_HEAT = 0.6
_DOUBTFUL = 0.3
# A stone that is found by its colour is as likely as not at this confidence. The odds rise by e with each spread more.
_EVEN_CONFIDENCE, _CONFIDENCE_SPREAD = 0.38, 0.05


def checked(checker: Network, spots: Sequence[Spot], rgb: Bitmap, camera: Camera) -> list[Spot]:
    """`spots`, with each stone's heat made the chance that it is one. The finder cannot tell a stone from a coin."""
    stones = [spot for spot in spots if spot.mark in _STONES]
    if not stones:
        return list(spots)
    crops = np.array([warp(rgb, camera, crop_camera(camera, spot.pixel))[_MIDDLE, _MIDDLE] for spot in stones])
    [answers] = checker.run(np.concatenate([crops, crops[:, :, ::-1]]))
    found = [spot for spot in spots if spot.mark not in _STONES]
    for spot, logits in zip(stones, answers.reshape(2, len(stones), -1).mean(0), strict=True):
        own = enc.STONE_ANSWERS.index(_STONES[spot.mark])
        logit = np.clip(logits[own] - np.logaddexp.reduce(np.delete(logits, own)), -_MOST_LOGIT, _MOST_LOGIT)
        found.append(replace(spot, heat=float(scipy.special.expit(np.dot(_WEIGHTS, (spot.heat, logit, 1))))))
    return found


def with_stones(spots: Sequence[Spot], rgb: Bitmap, camera: Camera, colours: StoneColours | None) -> list[Spot]:
    """`checked` spots, with the stones of each chosen colour in place of the usual ones. Pieces keep their order."""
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
    own = [replace(s, heat=float(scipy.special.expit((s.heat - _EVEN_CONFIDENCE) / _CONFIDENCE_SPREAD))) for s in own]
    return sorted([*pieces, *usual, *own], key=lambda spot: -spot.heat)


def _coincide(stone: Spot, other: Spot) -> bool:
    return math.dist(stone.pixel, other.pixel) < _SAME_THING_MM * stone.px_per_mm


def seen_stones(spots: Sequence[Spot], camera: Camera) -> list[SeenStone]:
    """The stones among the marks that `with_stones` gives, faint ones included."""
    stones = (spot for spot in spots if spot.mark in _STONES)
    return [SeenStone(_STONES[spot.mark], camera.at_height(spot.pixel, _HEIGHT_MM), spot.heat) for spot in stones]
