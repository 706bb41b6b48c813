"""Sets of pieces and lamps unlike any in training, on which "learn my set" can be tried."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from calibration.camera import Camera
from koan.solid import Floats
from koan.words import CLASSIC_COLOURS, Colour
from training.render import Room, random_room, render
from training.scenes import Scene, table_scene
from training.sensor import develop
from training.structures import placed
from vision.beliefs import Description
from vision.fitting import coloured, template
from vision.pictures import Picture, decode_picture

COLOURS = CLASSIC_COLOURS
#: What two walls let through. Training varies a tint's depth, purity and smoke widely, and its hue less. Each of these
#: has a hue that under one set in a thousand there reaches.
TINTS = {
    Colour.RED: [(0.85, 0.1, 0.4), (0.9, 0.3, 0.07)],
    Colour.YELLOW: [(0.55, 0.85, 0.07), (0.93, 0.5, 0.05)],
    Colour.GREEN: [(0.05, 0.55, 0.5), (0.45, 0.7, 0.06)],
    Colour.BLUE: [(0.06, 0.52, 0.7), (0.36, 0.1, 0.7)],
}
#: Lamps that the camera has not balanced. Training's casts have a standard deviation of 0.09, in the log of red.
_CASTS = ((1.35, 1.0, 0.62), (0.72, 1.0, 1.4), (0.85, 1.2, 0.78))
_SIZE_PX, _PITCH_MM = (1280, 880), 115.0


@dataclass(frozen=True)
class OddSet:
    room: Room
    cast: Floats
    camera: Camera
    seed: int

    @classmethod
    def of(cls, seed: int, odd: bool = True) -> Self:
        """With `odd` false, a set and lamps from within the range of training."""
        rng = np.random.default_rng([seed, 2])
        room, tilt = random_room(rng), math.radians(rng.uniform(10, 30))
        camera = Camera.looking_at((0, 0, 0), (0, -620 * math.sin(tilt), 620 * math.cos(tilt)), 2.2, _SIZE_PX)
        if not odd:
            return cls(room, np.ones(3), camera, seed)
        tints = {colour: choices[rng.integers(len(choices))] for colour, choices in TINTS.items()}
        return cls(room, np.array(_CASTS[seed % len(_CASTS)]), camera, seed).tinted(tints)

    def tinted(self, tints: Mapping[Colour, tuple[float, float, float]]) -> Self:
        density = {colour: -np.log(tint) for colour, tint in tints.items()}
        return replace(self, room=replace(self.room, moulding=replace(self.room.moulding, density=density)))

    def jpeg(self, rng: Generator, scene: Scene) -> bytes:
        light = render(rng, scene, self.camera, self.room) * self.cast.astype(np.float32)
        return develop(np.random.default_rng(self.seed), light)

    def picture(self, rng: Generator, scene: Scene) -> Picture:
        return decode_picture(self.jpeg(rng, scene))

    def game(self, rng: Generator) -> Scene:
        return table_scene(rng, 3, 2, colours=COLOURS)


def laid_out(rng: Generator, things: Sequence[Description]) -> Scene:
    """A step of the guide as a person would lay it out: a loose grid, in any order."""
    spots = [np.array([column - 1.5, row - 1, 0]) * _PITCH_MM for column, row in np.ndindex(4, 3)]
    koans = []
    for thing, spot in zip(things, rng.permutation(spots), strict=False):
        axis = coloured(template(thing.shape), thing.colours)
        koans.append(placed([axis], rng.uniform(0, 2 * math.pi), spot + np.append(rng.uniform(-12, 12, 2), 0)))
    return Scene(COLOURS, koans, [None] * len(koans))
