"""Seeded arrangements of pieces, stones and clutter on a table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, product

import numpy as np
from numpy.random import Generator

from koan import builders
from koan.builders import Kind
from koan.distances import overlap_mm, slide_mm
from koan.errors import ImpossibleKoanError
from koan.solid import Floats, Solid
from koan.words import CLASSIC_COLOURS, Colour, Size, Stone
from models.axis import Axis, Posture
from training.props import Prop, marking_stone, random_clutter

STRUCTURES = {"upright": 0.19, "flat": 0.17, "stack": 0.22, "nest": 0.11, "lying": 0.06, "hook": 0.1, "lean": 0.15}
# A piece that is let go over a flat one mostly comes to rest across it, with their middles less than this apart.
_ACROSS_SHARE, _ACROSS_MM = 0.65, 15.0
_SIZES, _TURN = list(Size), 2 * math.pi
_NESTS = ["sm", "sl", "ml"] * 3 + ["sml", "sml", "sms", "mlm", "sls", "mls", "ssl", "lsl", "msl", "lml", "smm"]


@dataclass
class Scene:
    """`markers` holds each koan's stone, if it has one; the stones themselves are among the `props`."""

    colours: tuple[Colour, ...]
    koans: list[list[Axis]] = field(default_factory=list)
    markers: list[Stone | None] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)

    @property
    def axes(self) -> list[Axis]:
        return [axis for koan in self.koans for axis in koan]


def solids_of(axes: Sequence[Axis]) -> list[Solid]:
    return [solid for axis in axes for solid in axis.solids]


def _kind(rng: Generator, colours: Sequence[Colour], size: Size | None = None) -> Kind:
    return colours[int(rng.integers(len(colours)))], size or _SIZES[rng.integers(3)]


def _tower(rng: Generator, colours: Sequence[Colour], sizes: Sequence[Size]) -> Axis:
    step = rng.triangular(7.6, 8.6, 9.7)
    solids = builders.tower([_kind(rng, colours, size) for size in sizes], step_mm=step)
    # Players seldom hide a piece under an opaque one. Drawn evenly, a third of the black larges would cover one.
    hides = any(b.colour.is_opaque and b.base[2] <= a.base[2] + 0.1 for a, b in pairwise(solids))
    if hides and rng.random() < 0.85:
        return _tower(rng, [colour for colour in colours if not colour.is_opaque], sizes)
    return Axis(Posture.UPRIGHT, tuple(solid.turned(rng.normal(0, 0.005)) for solid in solids))


def _stack_sizes(rng: Generator) -> list[Size]:
    sizes = [int(rng.choice(3, p=[0.22, 0.35, 0.43]))]
    for _ in range(rng.choice([1, 2, 3, 4], p=[0.66, 0.26, 0.06, 0.02])):
        sizes.append(int(rng.integers(sizes[-1] + 1)))
    return [_SIZES[size] for size in sizes]


def _hooked(rng: Generator, colours: Sequence[Colour]) -> list[Axis]:
    support = _tower(rng, colours, _stack_sizes(rng)[: 1 if rng.random() < 0.85 else 2])
    askew = rng.random() < 0.3
    while True:
        slant, roll = rng.uniform(*builders.HOOK_SLANT_DEG), rng.uniform(-0.8, 0.8) if askew else rng.normal(0, 0.03)
        piece = builders.hook(_kind(rng, colours), support.top, slant, 0, roll)
        piece = piece.moved(-piece.axis * rng.uniform(0, 1.5)).turned(rng.uniform(-0.8, 0.8) * askew)
        if piece.lowest_mm > 2:
            return [support, Axis(Posture.HOOKED, (piece,))]


def _leaning(rng: Generator, colours: Sequence[Colour]) -> list[Axis]:
    on_flat = rng.random() < 0.85
    support = (builders.flat if on_flat else builders.upright)(_kind(rng, colours))
    within_mm = _ACROSS_MM if on_flat and rng.random() < _ACROSS_SHARE else math.inf
    while True:
        tilt = rng.uniform(30, 92) if rng.random() < 0.45 else rng.uniform(116, 150)
        roll = rng.normal(0, 0.1) if rng.random() < 0.6 else rng.uniform(-0.8, 0.8)
        bearing = rng.uniform(0, _TURN) if rng.random() < 0.6 else rng.normal(math.pi / 2, 0.3) * rng.choice([-1, 1])
        offset = support.axis * (1, 1, 0) * rng.uniform(-5, 5)
        try:
            piece = builders.lean(_kind(rng, colours), support, bearing, tilt, roll)
        except ImpossibleKoanError:
            continue
        [piece] = builders.beside([piece.moved(offset)], [support], bearing)
        axes = [Axis(Posture.FLAT if on_flat else Posture.UPRIGHT, (support,)), Axis(Posture.LEANING, (piece,))]
        if math.dist(*(axis.middle[:2] for axis in axes)) < within_mm and builders.is_propped(piece, support):
            return axes
        within_mm += 0.1


def random_structure(rng: Generator, colours: Sequence[Colour], name: str) -> list[Axis]:
    """One of the `STRUCTURES`, near the origin and facing +x."""
    match name:
        case "upright":
            return [Axis(Posture.UPRIGHT, (builders.upright(_kind(rng, colours)),))]
        case "flat":
            return [Axis(Posture.FLAT, (builders.flat(_kind(rng, colours)),))]
        case "stack":
            return [_tower(rng, colours, _stack_sizes(rng))]
        case "nest":
            return [_tower(rng, colours, [_SIZES["sml".index(letter)] for letter in rng.choice(_NESTS)])]
        case "lying":
            size = _kind(rng, colours)[1]
            kinds = [_kind(rng, colours, size) for _ in range(2 if rng.random() < 0.92 else 3)]
            if rng.random() < 0.12:
                kinds[0] = _kind(rng, colours, _SIZES[max(size.pips - 2, 0)])
            return [Axis(Posture.FLAT, tuple(builders.lying(kinds, step_mm=rng.uniform(7.6, 10.2))))]
        case "hook":
            return _hooked(rng, colours)
        case _:
            return _leaning(rng, colours)


def placed(axes: Sequence[Axis], turn_rad: float, shift_mm: Floats) -> list[Axis]:
    return [replace(axis, solids=tuple(s.turned(turn_rad).moved(shift_mm) for s in axis.solids)) for axis in axes]


def _middle(axes: Sequence[Axis]) -> Floats:
    return np.asarray(np.mean([axis.middle for axis in axes], axis=0) * (1, 1, 0))


def _direction(angle_rad: float) -> Floats:
    return np.array([math.cos(angle_rad), math.sin(angle_rad), 0])


def random_koan(rng: Generator, colours: Sequence[Colour], structures: Sequence[str], spread_mm: float) -> list[Axis]:
    """The named structures, centred on the origin. Some touch, and some flat ones are aimed at a neighbour."""
    axes: list[Axis] = []
    for name in structures:
        bearing = rng.uniform(0, _TURN)
        aims = name in ("flat", "lying") and rng.random() < 0.4
        turn = bearing + math.pi + rng.normal(0, 0.15) if aims else rng.uniform(0, _TURN)
        group = placed(random_structure(rng, colours, name), turn, np.zeros(3))
        if axes:
            group = placed(group, 0, _middle([axes[rng.integers(len(axes))]]) - _middle(group))
            gap = 0.0 if rng.random() < 0.3 else rng.uniform(0, spread_mm)
            distance = max(slide_mm(solid, _direction(bearing), solids_of(axes), gap) for solid in solids_of(group))
            if not math.isfinite(distance):
                continue
            group = placed(group, 0, _direction(bearing) * distance)
        axes += group
    return placed(axes, 0, -_middle(axes))


def _structures(rng: Generator, count: int) -> list[str]:
    return list(rng.choice(list(STRUCTURES), count, p=list(STRUCTURES.values())))


def _palette(rng: Generator) -> tuple[Colour, ...]:
    return CLASSIC_COLOURS if rng.random() < 0.45 else tuple(Colour)


def _is_clear(scene: Scene, prop: Prop, margin_mm: float) -> bool:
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


def _add_marker(rng: Generator, scene: Scene, koan: Sequence[Axis]) -> Stone | None:
    stone = Stone.WHITE if rng.random() < 0.5 else Stone.BLACK
    for _ in range(12):
        spot = _middle([koan[int(rng.integers(len(koan)))]]) + _direction(rng.uniform(0, _TURN)) * rng.uniform(20, 42)
        prop = marking_stone(rng, stone, spot)
        if _is_clear(scene, prop, 0):
            scene.props.append(prop)
            return stone
    return None


def _add_clutter(rng: Generator, scene: Scene, count: int, reach_mm: Floats) -> None:
    for _ in range(count):
        for _ in range(3):
            parts = random_clutter(rng, np.append(rng.uniform(-reach_mm, reach_mm), 0))
            if all(_is_clear(scene, part, 1) for part in parts):
                scene.props += parts
                break


def _tile_koan(rng: Generator, colours: Sequence[Colour], draw: float) -> list[Axis]:
    """A koan, or for the highest draws from 0 to 1 a crowd of pieces."""
    crowd = draw > 0.92
    count = int(rng.integers(5, 9) if crowd else rng.choice([1, 2, 3, 4], p=[0.1, 0.25, 0.35, 0.3]))
    names = list(rng.choice(["upright", "stack"], count)) if draw > 0.96 else _structures(rng, count)
    return random_koan(rng, colours, names, 8 if crowd else 22)


def _is_apart(scene: Scene, koan: Sequence[Axis], gap_mm: float) -> bool:
    pairs = product(solids_of(koan), solids_of(scene.axes))
    return all(math.dist(a.centre, b.centre) > gap_mm + 70 or overlap_mm(a, b) < -gap_mm for a, b in pairs)


def tile_scene(rng: Generator) -> Scene:
    """One koan or crowd of pieces with stones and clutter, within about 60 mm of the origin: a training tile."""
    scene, draw = Scene(_palette(rng)), rng.random()
    if draw > 0.05:
        scene.koans.append(_tile_koan(rng, scene.colours, draw))
        scene.markers.append(_add_marker(rng, scene, scene.koans[0]) if rng.random() < 0.7 else None)
    _add_clutter(rng, scene, int(rng.integers(0, 4) if scene.koans else rng.integers(2, 8)), np.array([55.0, 55.0]))
    return scene


def wide_scene(rng: Generator) -> Scene:
    """Several koans and crowds, in no pattern, with stones and clutter, within about 130 mm of the origin."""
    # How crowded a table is must say little about its scale, so that varies widely.
    scene, gap_mm = Scene(_palette(rng)), rng.choice([8, 25, 60])
    for _ in range(rng.integers(2, 8)):
        koan = _tile_koan(rng, scene.colours, rng.random())
        tries = (placed(koan, 0, np.append(rng.uniform(-100, 100, 2), 0)) for _ in range(5))
        scene.koans += islice((each for each in tries if _is_apart(scene, each, gap_mm)), 1)
    scene.markers = [_add_marker(rng, scene, koan) if rng.random() < 0.7 else None for koan in scene.koans]
    _add_clutter(rng, scene, int(rng.integers(1, 12)), np.array([125.0, 125.0]))
    return scene


def table_scene(
    rng: Generator, columns: int = 5, rows: int = 3, pitch_mm: float = 165.0, colours: tuple[Colour, ...] = ()
) -> Scene:
    """A game in progress: a loose grid of koans, most of them marked, with clutter between."""
    scene = Scene(colours or _palette(rng))
    for column, row in np.ndindex(columns, rows):
        spot = np.array([column - (columns - 1) / 2, row - (rows - 1) / 2, 0]) * pitch_mm
        while True:
            count = rng.choice([1, 2, 3, 4], p=[0.3, 0.3, 0.25, 0.15])
            special = _structures(rng, 1) + list(rng.choice(["upright", "flat"], count - 1))
            koan = random_koan(rng, scene.colours, special, 24)
            koan = placed(koan, 0, spot + np.append(rng.uniform(-10, 10, 2), 0))
            near = [other for other in solids_of(scene.axes) if np.linalg.norm(other.base - spot) < 1.2 * pitch_mm]
            if all(overlap_mm(solid, other) < -48 for solid in solids_of(koan) for other in near):
                break
        scene.koans.append(koan)
    scene.markers = [_add_marker(rng, scene, koan) if rng.random() < 0.85 else None for koan in scene.koans]
    _add_clutter(rng, scene, columns * rows // 3, np.array([columns, rows]) * pitch_mm / 2)
    return scene


def snapshot_scene(rng: Generator) -> Scene:
    """What a person might point a phone at: a few koans, or a crowd of standing pieces and stacks with no stones."""
    if rng.random() < 0.7:
        return table_scene(rng, int(rng.integers(1, 4)), int(rng.integers(1, 3)), 140)
    scene, names = Scene(_palette(rng)), rng.choice(["upright", "stack"], rng.integers(6, 18), p=[0.8, 0.2])
    scene.koans.append(random_koan(rng, scene.colours, list(names), 35))
    scene.markers.append(None)
    return scene
