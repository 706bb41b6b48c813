"""Tiles that are full of upright pieces, stacks and nests, to train the stack checker on."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from koan.posing.builders import towards
from koan.words import CLASSIC_COLOURS, Size
from training.scenes.arrangements import Scene, add_clutter, add_marker, is_apart
from training.scenes.structures import placed, random_structure
from vision.networks.axis import Axis

_STRUCTURES = {"upright": 0.35, "stack": 0.24, "nest": 0.29, "flat": 0.06, "hook": 0.04, "lean": 0.02}
_REACH_MM = 132.0
# A small piece has this much room each way within a large one.
_PLAY_MM = 2.0


def _loosened(rng: Generator, axis: Axis) -> Axis:
    """The axis with its innermost piece off centre, if that has room."""
    inner, *others = axis.solids
    if not others or (inner.size, others[0].size) != (Size.SMALL, Size.LARGE):
        return axis
    shift_mm = np.append(rng.uniform(-_PLAY_MM, _PLAY_MM, 2), 0) * rng.random()
    return replace(axis, solids=(inner.moved(shift_mm), *others))


def stack_scene(rng: Generator) -> Scene:
    """A training tile of upright axes, with a few other pieces, stones and clutter among them."""
    scene = Scene(CLASSIC_COLOURS, is_one_set=False)
    gap_mm = rng.choice([0, 4, 9])
    for name in rng.choice(list(_STRUCTURES), rng.integers(26, 40), p=list(_STRUCTURES.values())):
        axes = [_loosened(rng, axis) for axis in random_structure(rng, scene.colours, name)]
        spots = (towards(rng.uniform(0, math.tau)) * _REACH_MM * math.sqrt(rng.random()) for _ in range(12))
        tries = (placed(axes, rng.uniform(0, math.tau), spot) for spot in spots)
        scene.koans += islice((each for each in tries if is_apart(scene, each, gap_mm)), 1)
    scene.markers = [add_marker(rng, scene, koan) if rng.random() < 0.15 else None for koan in scene.koans]
    add_clutter(rng, scene, 2, np.array([_REACH_MM, _REACH_MM]))
    return scene
