"""Games as full as real ones, on which the telling apart of koans is measured."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from koan.geometry.distances import slide_mm
from koan.words import Colour
from training.scenes.arrangements import Scene, add_clutter, add_marker, is_apart, random_palette, random_structures
from training.scenes.heaps import random_heap
from training.scenes.structures import direction, placed, random_koan, solids_of
from vision.networks.axis import Axis

#: Habits of building: the widest gap within a koan, and the range of gaps from a koan to its nearest neighbour.
HABITS_MM = ((4, 8, 25), (8, 12, 40), (10, 18, 57), (20, 30, 70), (32, 45, 100))
_HEAP_SHARE = 0.18
_MARKED_SHARES = (0.0, 0.6, 0.85, 0.85, 0.95, 1.0)


def _koan(rng: Generator, colours: Sequence[Colour], spread_mm: float) -> list[Axis]:
    if rng.random() < _HEAP_SHARE:
        return random_koan(rng, colours, [], 0, random_heap(rng, colours))
    others = rng.choice(["upright", "flat"], rng.choice(4, p=[0.3, 0.36, 0.25, 0.09]))
    return random_koan(rng, colours, [*random_structures(rng, 1), *others], spread_mm)


def crowded_scene(rng: Generator) -> Scene:
    """Koans that were put down one after another in no pattern, by players of one habit, with stones and clutter."""
    scene = Scene(random_palette(rng))
    spread_mm, least_mm, most_mm = HABITS_MM[rng.integers(len(HABITS_MM))]
    marked_share = rng.choice(_MARKED_SHARES)
    for _ in range(rng.integers(3, 19 if spread_mm < 15 else 10)):
        koan = _koan(rng, scene.colours, spread_mm)
        gap_mm = rng.uniform(least_mm, most_mm)
        others = solids_of(scene.axes)
        ways = [direction(bearing) for bearing in rng.uniform(0, math.tau, 3)]
        slides = [max(0, *(slide_mm(solid, way, others, gap_mm) for solid in solids_of(koan))) for way in ways]
        koan = placed(koan, 0, ways[np.argmin(slides)] * min(slides))
        if is_apart(scene, koan, least_mm - 0.1):
            scene.koans.append(koan)
    scene.markers = [add_marker(rng, scene, koan) if rng.random() < marked_share else None for koan in scene.koans]
    add_clutter(rng, scene, 5, np.array([220.0, 200.0]))
    return scene
