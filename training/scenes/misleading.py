"""Tables that are made to mislead, to train the stone checker on, and to check that the reading is in doubt."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from koan.posing import builders
from koan.words import CLASSIC_COLOURS, Size, Stone
from training.scenes.arrangements import (
    Scene,
    add_clutter,
    add_marker,
    is_apart,
    is_clear,
    random_palette,
    random_structures,
    table_scene,
)
from training.scenes.props import coin, marking_stone
from training.scenes.structures import middle_of, placed, random_koan
from vision.networks.axis import Axis, Posture


def tall_scene(rng: Generator) -> Scene:
    """Eight stacks of see-through pieces: upright ones of 4 to 10, and lying ones of 3 to 6."""
    scene = Scene(random_palette(rng))
    colours, sizes = [each for each in scene.colours if not each.is_opaque], list(Size)
    for column, row in np.ndindex(4, 2):
        is_upright = rng.random() < 0.6
        count = rng.choice([4, 4, 5, 6, 7, 10]) if is_upright else rng.integers(3, 7)
        tapers = is_upright and rng.random() < 0.6
        ranks = sorted(rng.integers(3, size=count), reverse=True) if tapers else [rng.integers(3)] * count
        kinds = [(colours[rng.integers(len(colours))], sizes[rank]) for rank in ranks]
        build, posture = (builders.tower, Posture.UPRIGHT) if is_upright else (builders.lying, Posture.FLAT)
        koan = [Axis(posture, tuple(build(kinds, heading_rad=rng.uniform(0, math.tau))))]
        scene.koans.append(placed(koan, 0, np.array([column - 1.5, row - 0.5, 0]) * 165 - middle_of(koan)))
    scene.markers = [add_marker(rng, scene, koan) for koan in scene.koans]
    return scene


def coin_scene(rng: Generator) -> Scene:
    """Six koans, of which most have a pale coin where a stone would lie."""
    scene = table_scene(rng, 3, 2, 140)
    scene.props = []
    scene.markers = [add_marker(rng, scene, koan) if rng.random() < 0.4 else None for koan in scene.koans]
    for koan, marker in zip(scene.koans, scene.markers, strict=True):
        spots = (middle_of(koan) + builders.towards(rng.uniform(0, math.tau)) * rng.uniform(22, 42) for _ in range(20))
        coins = [each for spot in spots if is_clear(scene, each := coin(rng, spot, 0.6), 1)]
        scene.props += [] if marker else coins[:1]
    return scene


def stone_scene(rng: Generator) -> Scene:
    """A training tile with a few koans among many stones, pale coins, and other things as dark or pale as stones."""
    scene, reach_mm = Scene(CLASSIC_COLOURS), np.array([115.0, 115.0])
    for _ in range(5):
        koan = random_koan(rng, scene.colours, random_structures(rng, 2), 14)
        koan = placed(koan, 0, np.append(rng.uniform(-95, 95, 2), 0))
        scene.koans += [koan] * is_apart(scene, koan, 6)
    add_clutter(rng, scene, 14, reach_mm)
    for index, prop in enumerate(scene.props):
        if prop.sides and rng.random() < 0.6:
            like = marking_stone(rng, Stone.BLACK if rng.random() < 0.7 else Stone.WHITE, prop.centre_mm)
            scene.props[index] = replace(prop, colour=like.colour)
    scene.markers = [add_marker(rng, scene, koan) for koan in scene.koans]
    for koan in scene.koans * 2:
        add_marker(rng, scene, koan)
    for stone in (None, Stone.WHITE, Stone.BLACK) * 5:
        spot = np.append(rng.uniform(-reach_mm, reach_mm), 0)
        prop = marking_stone(rng, stone, spot) if stone else coin(rng, spot, 0.5)
        scene.props += [prop] * is_clear(scene, prop, 0)
    # Light spreads within white glass, so a real stone often shows less shading than a painted one.
    glow = 1 + rng.uniform(0, 0.6) * (rng.random() < 0.4)
    scene.props = [replace(p, colour=p.colour * glow) if p.stone is Stone.WHITE else p for p in scene.props]
    return scene
