"""Seeded arrangements of koans, stones and clutter on a table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, product

import numpy as np
from numpy.random import Generator

from koan.geometry.distances import overlap_mm, slide_mm
from koan.posing.builders import towards
from koan.solid import Floats
from koan.words import CLASSIC_COLOURS, Colour, Stone
from training.scenes.heaps import random_heap
from training.scenes.props import Prop, marking_stone, random_clutter, reaching_arm
from training.scenes.structures import HIDING_SHARE, STRUCTURES, covers, middle_of, placed, random_koan, solids_of
from vision.networks.axis import Axis, Posture

#: Habits of building: the widest gap within a koan, and the range of gaps from a koan to its nearest neighbour.
HABITS_MM = ((4, 8, 25), (8, 12, 40), (10, 18, 57), (20, 30, 70), (32, 45, 100))
_TILE_HEAP_SHARE, _GAME_HEAP_SHARE = 0.25, 0.18
_MARKED_SHARES = (0.0, 0.6, 0.85, 0.85, 0.95, 1.0)
_ARM_SHARE = 0.2
_STRAY_STONE_SHARE = 0.15


@dataclass
class Scene:
    """What is on a table. `markers` holds each koan's stone, if it has one; the stones are among the `props`."""

    colours: tuple[Colour, ...]
    koans: list[list[Axis]] = field(default_factory=list)
    markers: list[Stone | None] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    #: Whether the pieces are of one plastic. If not, each axis has its own, which teaches more from one picture.
    is_one_set: bool = True

    @property
    def axes(self) -> list[Axis]:
        return [axis for koan in self.koans for axis in koan]


def random_structures(rng: Generator, count: int) -> list[str]:
    return list(rng.choice(list(STRUCTURES), count, p=list(STRUCTURES.values())))


def random_palette(rng: Generator) -> tuple[Colour, ...]:
    return CLASSIC_COLOURS if rng.random() < 0.6 else tuple(Colour)


def is_clear(scene: Scene, prop: Prop, margin_mm: float) -> bool:
    """Whether a prop keeps clear of the pieces and of the other props."""
    solids = solids_of(scene.axes)
    taken = [
        (s.base + s.axis * s.size.height_mm * t, s.size.base_mm * 0.7 * (1 - t)) for s in solids for t in (0, 0.5, 1)
    ]
    taken += [(point, other.girth_mm) for other in scene.props for point in other.spine]
    if not taken:
        return True
    centres, radii = np.array([centre for centre, _ in taken]), np.array([radius for _, radius in taken])
    distances = np.linalg.norm(prop.spine[:, None, :2] - centres[:, :2], axis=2)
    return bool((distances - radii).min() > prop.girth_mm + margin_mm)


def add_marker(rng: Generator, scene: Scene, koan: Sequence[Axis]) -> Stone | None:
    stone = Stone.WHITE if rng.random() < 0.5 else Stone.BLACK
    for _ in range(24):
        spot = middle_of([koan[int(rng.integers(len(koan)))]])
        prop = marking_stone(rng, stone, spot + towards(rng.uniform(0, math.tau)) * rng.uniform(17, 40))
        # People put a stone where it is plainly nearest to its own koan.
        nearest = min(
            scene.axes, key=lambda axis: min(math.dist(s.centre[:2], prop.centre_mm[:2]) for s in axis.solids)
        )
        if is_clear(scene, prop, 0) and (nearest in koan or rng.random() < _STRAY_STONE_SHARE):
            scene.props.append(prop)
            return stone
    return None


def add_clutter(rng: Generator, scene: Scene, count: int, reach_mm: Floats) -> None:
    for _ in range(count):
        for _ in range(3):
            parts = random_clutter(rng, np.append(rng.uniform(-reach_mm, reach_mm), 0))
            if all(is_clear(scene, part, 1) for part in parts):
                scene.props += parts
                break


def _tile_koan(rng: Generator, colours: Sequence[Colour], draw: float) -> list[Axis]:
    """A koan, or for the highest draws from 0 to 1 a crowd of pieces."""
    if draw < _TILE_HEAP_SHARE:
        return random_koan(
            rng, colours, random_structures(rng, rng.choice(3, p=[0.5, 0.3, 0.2])), 14, random_heap(rng, colours)
        )
    crowd = draw > 0.88
    count = int(rng.integers(5, 9) if crowd else rng.choice([1, 2, 3, 4], p=[0.05, 0.2, 0.35, 0.4]))
    names = list(rng.choice(["upright", "stack"], count)) if draw > 0.94 else random_structures(rng, count)
    return random_koan(rng, colours, names, 8 if crowd else rng.choice([10, 22]))


def is_apart(scene: Scene, koan: Sequence[Axis], gap_mm: float) -> bool:
    pairs = product(solids_of(koan), solids_of(scene.axes))
    return all(math.dist(a.centre, b.centre) > gap_mm + 70 or overlap_mm(a, b) < -gap_mm for a, b in pairs)


def tile_scene(rng: Generator) -> Scene:
    """A training tile: koans and crowds in no pattern, with stones and clutter, within about 140 mm of the origin."""
    # How crowded a table is must say little about its scale, so that varies widely.
    scene = Scene(CLASSIC_COLOURS)
    gap_mm = rng.choice([6, 20, 45])
    for _ in range(rng.integers(4, 12)):
        koan = _tile_koan(rng, scene.colours, rng.random())
        tries = (placed(koan, rng.uniform(0, math.tau), np.append(rng.uniform(-105, 105, 2), 0)) for _ in range(12))
        scene.koans += islice((each for each in tries if is_apart(scene, each, gap_mm)), 1)
    scene.markers = [add_marker(rng, scene, koan) if rng.random() < 0.8 else None for koan in scene.koans]
    add_clutter(rng, scene, int(rng.integers(1, 14)), np.array([125.0, 125.0]))
    if rng.random() < _ARM_SHARE:
        scene.props += reaching_arm(rng, np.append(rng.uniform(-90, 90, 2), 0))
    return scene


def recoloured(rng: Generator, scene: Scene) -> Scene:
    """The same scene, with its pieces' colours drawn again from any palette."""
    palette = random_palette(rng)
    see_through = [colour for colour in palette if not colour.is_opaque]

    def painted(axis: Axis) -> Axis:
        nests = (axis.posture is Posture.UPRIGHT and covers(*pair) for pair in pairwise(axis.solids))
        choices = [see_through if hides and rng.random() > HIDING_SHARE else palette for hides in (False, *nests)]
        hues = [each[rng.integers(len(each))] for each in choices]
        return replace(axis, solids=tuple(replace(s, colour=hue) for s, hue in zip(axis.solids, hues, strict=True)))

    return replace(scene, colours=palette, koans=[list(map(painted, koan)) for koan in scene.koans])


def table_scene(
    rng: Generator, columns: int = 5, rows: int = 3, pitch_mm: float = 165.0, colours: tuple[Colour, ...] = ()
) -> Scene:
    """A game in progress: a loose grid of koans, most of them marked, with clutter between."""
    scene = Scene(colours or random_palette(rng))
    for column, row in np.ndindex(columns, rows):
        spot = np.array([column - (columns - 1) / 2, row - (rows - 1) / 2, 0]) * pitch_mm
        while True:
            count = rng.choice([1, 2, 3, 4], p=[0.3, 0.3, 0.25, 0.15])
            special = random_structures(rng, 1) + list(rng.choice(["upright", "flat"], count - 1))
            koan = random_koan(rng, scene.colours, special, 24)
            koan = placed(koan, 0, spot + np.append(rng.uniform(-10, 10, 2), 0))
            near = [other for other in solids_of(scene.axes) if np.linalg.norm(other.base - spot) < 1.2 * pitch_mm]
            if all(overlap_mm(solid, other) < -48 for solid in solids_of(koan) for other in near):
                break
        scene.koans.append(koan)
    scene.markers = [add_marker(rng, scene, koan) if rng.random() < 0.85 else None for koan in scene.koans]
    add_clutter(rng, scene, columns * rows // 3, np.array([columns, rows]) * pitch_mm / 2)
    return scene


def snapshot_scene(rng: Generator) -> Scene:
    """What a person might point a phone at: a few koans, or a crowd of standing pieces and stacks with no stones."""
    if rng.random() < 0.7:
        return table_scene(rng, int(rng.integers(1, 4)), int(rng.integers(1, 3)), 140)
    scene = Scene(random_palette(rng))
    names = rng.choice(["upright", "stack"], rng.integers(6, 18), p=[0.8, 0.2])
    scene.koans.append(random_koan(rng, scene.colours, list(names), 35))
    scene.markers.append(None)
    return scene


def _game_koan(rng: Generator, colours: Sequence[Colour], spread_mm: float) -> list[Axis]:
    if rng.random() < _GAME_HEAP_SHARE:
        return random_koan(rng, colours, [], 0, random_heap(rng, colours))
    others = rng.choice(["upright", "flat"], rng.choice(4, p=[0.3, 0.36, 0.25, 0.09]))
    return random_koan(rng, colours, [*random_structures(rng, 1), *others], spread_mm)


def crowded_scene(rng: Generator) -> Scene:
    """Koans that were put down one after another in no pattern, by players of one habit, with stones and clutter."""
    scene = Scene(random_palette(rng))
    spread_mm, least_mm, most_mm = HABITS_MM[rng.integers(len(HABITS_MM))]
    marked_share = rng.choice(_MARKED_SHARES)
    for _ in range(rng.integers(3, 19 if spread_mm < 15 else 10)):
        koan = _game_koan(rng, scene.colours, spread_mm)
        gap_mm = rng.uniform(least_mm, most_mm)
        others = solids_of(scene.axes)
        ways = [towards(bearing) for bearing in rng.uniform(0, math.tau, 3)]
        slides = [max(0, *(slide_mm(solid, way, others, gap_mm) for solid in solids_of(koan))) for way in ways]
        koan = placed(koan, 0, ways[np.argmin(slides)] * min(slides))
        if is_apart(scene, koan, least_mm - 0.1):
            scene.koans.append(koan)
    scene.markers = [add_marker(rng, scene, koan) if rng.random() < marked_share else None for koan in scene.koans]
    add_clutter(rng, scene, 5, np.array([220.0, 200.0]))
    return scene
