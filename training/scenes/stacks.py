"""Tiles that are full of upright axes, or of lying ones, to train the axis checkers on."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from koan.posing.builders import towards
from koan.words import CLASSIC_COLOURS, Size
from training.scenes.arrangements import Scene, add_clutter, add_marker, is_apart
from training.scenes.heaps import random_heap
from training.scenes.structures import placed, random_structure
from vision.networks.axis import Axis, Posture

_UPRIGHT = {"upright": 0.33, "stack": 0.22, "nest": 0.27, "flat": 0.05, "hook": 0.04, "lean": 0.02, "heap": 0.07}
_LYING = {"upright": 0.05, "stack": 0.04, "nest": 0.04, "flat": 0.35, "lying": 0.2, "lean": 0.15, "heap": 0.17}
_REACH_MM = 132.0
# A small piece has this much room each way within a large one.
_PLAY_MM = 2.0


def _loosened(rng: Generator, axis: Axis) -> Axis:
    """The axis with its innermost piece off centre, if that has room."""
    inner, *others = axis.solids
    if axis.posture is not Posture.UPRIGHT or [each.size for each in axis.solids[:2]] != [Size.SMALL, Size.LARGE]:
        return axis
    shift_mm = np.append(rng.uniform(-_PLAY_MM, _PLAY_MM, 2), 0) * rng.random()
    return replace(axis, solids=(inner.moved(shift_mm), *others))


def _full_of(rng: Generator, shares: Mapping[str, float]) -> Scene:
    scene = Scene(CLASSIC_COLOURS, is_one_set=False)
    gap_mm = rng.choice([0, 4, 9])
    for name in rng.choice(list(shares), rng.integers(26, 40), p=list(shares.values())):
        built = random_heap(rng, scene.colours) if name == "heap" else random_structure(rng, scene.colours, name)
        axes = [_loosened(rng, axis) for axis in built]
        spots = (towards(rng.uniform(0, math.tau)) * _REACH_MM * math.sqrt(rng.random()) for _ in range(12))
        tries = (placed(axes, rng.uniform(0, math.tau), spot) for spot in spots)
        scene.koans += islice((each for each in tries if is_apart(scene, each, gap_mm)), 1)
    scene.markers = [add_marker(rng, scene, koan) if rng.random() < 0.15 else None for koan in scene.koans]
    add_clutter(rng, scene, 2, np.array([_REACH_MM, _REACH_MM]))
    return scene


def stack_scene(rng: Generator) -> Scene:
    """A training tile of upright axes, with a few other pieces, stones and clutter among them."""
    return _full_of(rng, _UPRIGHT)


def lying_scene(rng: Generator) -> Scene:
    """The same of flat axes, and of the leaning pieces that can pass for them."""
    return _full_of(rng, _LYING)
