"""Gives a scene its plastic, lights and table, all drawn at random, and traces it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from calibration.camera import Camera
from koan.solid import UP, Floats, Solid
from koan.words import Colour
from training.render import surfaces
from training.render.surfaces import Map
from training.render.tracer.bodies import BODY, Records
from training.render.tracer.lighting import LIGHT, illuminate
from training.render.tracer.paths import trace
from training.scenes.arrangements import Scene
from training.scenes.props import Prop
from training.scenes.structures import solids_of
from vision.networks.axis import Axis

#: Linear RGB: the albedo of the opaque colours, and what two walls of the others let through.
_PLASTIC = {
    Colour.RED: (0.84, 0.045, 0.055),
    Colour.YELLOW: (0.92, 0.79, 0.09),
    Colour.GREEN: (0.09, 0.6, 0.14),
    Colour.BLUE: (0.08, 0.19, 0.72),
    Colour.ORANGE: (0.95, 0.43, 0.04),
    Colour.PURPLE: (0.42, 0.09, 0.58),
    Colour.CYAN: (0.1, 0.64, 0.78),
    Colour.CLEAR: (0.93, 0.94, 0.95),
    Colour.BLACK: (0.015, 0.015, 0.016),
    Colour.WHITE: (0.82, 0.82, 0.8),
}
_LIFT_MM = 0.04  # Keeps each base off the table's plane, where rays could not tell the two apart.
_LIGHT_MM_PER_PX, _HARD_LIGHT_MM_PER_PX = 1.25, 0.7
# The share of pictures that are lit by one bare lamp, whose sharp, coloured shadows look much like pieces.
_BARE_LAMP_SHARE = 0.18
# The shares that are lit by the camera's flash, and of sets that look as they do in photographs.
_FLASH_SHARE, _VIVID_SHARE = 0.1, 0.45


def sky_direction(turn_rad: float, slant_rad: float) -> tuple[float, float, float]:
    """The unit direction at a bearing, and this far from straight up."""
    return math.sin(slant_rad) * math.cos(turn_rad), math.sin(slant_rad) * math.sin(turn_rad), math.cos(slant_rad)


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


@dataclass(frozen=True)
class Moulding:
    """What the pieces of one set have in common."""

    density: dict[Colour, Floats]
    surface_share: float
    shadow_tint: float
    shadow_grey: float
    wall_mm: float
    blunt_mm: float
    stretch: Floats
    finish: dict[str, float]
    has_pips: bool
    trapped: float = 1.0


def random_moulding(rng: Generator) -> Moulding:
    depth = _log_uniform(rng, 0.6, 2.0)
    smoke = 0.35 * rng.random() ** 2
    purity = 0.8 * rng.random() ** 2

    def density(rgb: tuple[float, float, float]) -> Floats:
        dye = -np.log(rgb) * depth * np.exp(rng.normal(0, 0.17) + rng.normal(0, 0.13, 3))
        return np.asarray(dye - purity * dye.min() + smoke)

    # Edges that are paler than the faces, or a deep shadow seen through them, also mark a nest. The reader must meet
    # both in lone pieces, or it imagines nests. A tint at the surface gives such edges.
    return Moulding(
        density={colour: density(rgb) for colour, rgb in _PLASTIC.items()},
        surface_share=float(np.clip(rng.uniform(-0.4, 2.4), 0, 1)),
        shadow_tint=_log_uniform(rng, 0.55, 2.0),
        shadow_grey=1 - 0.55 * rng.random() ** 3,
        wall_mm=rng.triangular(1.5, 2.25, 2.35),
        blunt_mm=1.8 * rng.random() ** 1.5,
        stretch=rng.normal(1, (0.01, 0.015)),
        finish={
            "haze": _log_uniform(rng, 0.003, 0.14),
            "glow": _log_uniform(rng, 0.0003, 0.02),
            "gloss": _log_uniform(rng, 0.7, 2.0),
            "bevel": _log_uniform(rng, 0.06, 0.7),
            "glint": _log_uniform(rng, 0.002, 3),
            "ripple": 0.025 * rng.random() ** 3,
            "frost": 0.04 * rng.random() ** 3,
            "index": rng.uniform(1.45, 1.6),
        },
        has_pips=rng.random() < 0.85,
        trapped=1 - 0.15 * rng.random() ** 6,
    )


def vivid_moulding(rng: Generator) -> Moulding:
    """Plastic that is dyed deeply and right through, so that its walls show as dark bands. Its blue tends to violet."""
    usual = random_moulding(rng)
    depth = _log_uniform(rng, 0.8, 2.2)
    tints = _PLASTIC | {Colour.BLUE: (0.13, rng.uniform(0.12, 0.2), rng.uniform(0.5, 0.75))}
    dyes = {hue: -np.log(rgb) * np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.1, 3)) for hue, rgb in tints.items()}
    finish = {"glint": _log_uniform(rng, 0.002, 0.4), "haze": _log_uniform(rng, 0.01, 0.3), "frost": 0.0}
    return replace(
        usual,
        density={hue: (dye - rng.uniform(0, 0.7) * dye.min()) * depth for hue, dye in dyes.items()},
        surface_share=rng.uniform(0, 0.5),
        shadow_tint=_log_uniform(rng, 0.3, 1.0),
        shadow_grey=rng.uniform(0.5, 1),
        finish=usual.finish | finish,
        trapped=rng.uniform(0.6, 1),
    )


def _fill(record: np.void, **fields: ArrayLike) -> None:
    for name, value in fields.items():
        record[name] = value


def _bound(body: np.void, planes: Floats) -> None:
    body["planes"][: len(planes)] = planes
    body["plane_count"] = len(planes)


def fill_piece(rng: Generator, body: np.void, solid: Solid, moulding: Moulding) -> None:
    half, height = moulding.stretch * (solid.size.base_mm / 2, solid.size.height_mm)
    out, up = np.array([height, half]) / math.hypot(height, half)
    normals = np.array([[out, 0, up], [0, out, up], [-out, 0, up], [0, -out, up], -UP, UP]) @ solid.rotation.T
    base = solid.base + UP * _LIFT_MM
    planes = np.column_stack([normals, normals @ base + [*[half * out] * 4, 0, height - moulding.blunt_mm]])
    reach = (height**2 + 2 * half**2) / (2 * height)
    _bound(body, planes)
    _fill(body, is_hollow=True, hollow=planes[:4] - (0, 0, 0, moulding.wall_mm))
    _fill(body, reach=reach, centre=base + solid.axis * (height - reach))
    _fill(body, pips=solid.size.pips * moulding.has_pips, **moulding.finish)
    if solid.colour.is_opaque:
        shade = rng.uniform(0.8, 1.1) if solid.colour is Colour.WHITE else _log_uniform(rng, 0.4, 2.5)
        body["colour"] = np.multiply(_PLASTIC[solid.colour], shade)
        return
    density = moulding.density[solid.colour] * rng.uniform(0.93, 1.07)
    _fill(body, is_glass=True, colour=np.exp(-density * 0.8), trapped=moulding.trapped)
    body["absorb"] = density * (1 - moulding.surface_share) / (2.5 * moulding.wall_mm)
    body["film"] = np.exp(-density * moulding.surface_share / 4)
    body["shadow"] = np.exp(-density * moulding.shadow_tint / 2) * moulding.shadow_grey * 0.95


def _room_for_wall_mm(axis: Axis, solid: Solid) -> float:
    """The thickest wall that clears the piece inside this one. A ray cannot be followed through two bodies at once."""
    inner = axis.solids[: axis.solids.index(solid)]
    normals, offsets = (each[:4] for each in solid.planes)
    return min((float((offsets - each.vertices @ normals.T).min()) - 0.03 for each in inner[-1:]), default=math.inf)


def fill_prop(body: np.void, prop: Prop) -> None:
    centre = prop.centre_mm + UP * _LIFT_MM
    _fill(body, centre=centre, frame=(prop.rotation / prop.radii_mm).T, reach=prop.radii_mm.max())
    _fill(body, colour=prop.colour, gloss=prop.gloss, dots=prop.dots, bevel=0.8, index=1.55, trapped=1)
    if prop.sides:
        turns = np.arange(prop.sides) * 2 * math.pi / prop.sides
        local = np.vstack([np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]), UP, -UP])
        normals = local @ prop.rotation.T
        offsets = normals @ centre + np.linalg.norm(local * prop.radii_mm, axis=1)
        _bound(body, np.column_stack([normals, offsets]))
        body["reach"] = np.linalg.norm(prop.radii_mm)
    if prop.glass:
        _fill(body, is_glass=True, film=1, haze=0.03, glow=0.01)
        _fill(body, absorb=-np.log(prop.colour + 1e-3) / 9, shadow=prop.colour**0.6 * 0.8)


def _glare_direction(rng: Generator, solids: Sequence[Solid], eye_mm: Floats) -> Floats | None:
    """Where a lamp would wash out one face of one piece, if there is such a place above the table."""
    directions = []
    for solid in solids:
        view = (solid.centre - eye_mm) / np.linalg.norm(solid.centre - eye_mm)
        normals = solid.planes[0][:4]
        mirrored = view - 2 * (normals @ view)[:, None] * normals
        directions += list(mirrored[(normals @ view < 0) & (mirrored[:, 2] > 0.4)])
    return directions[int(rng.integers(len(directions)))] if directions else None


def _random_lights(rng: Generator, glare: Floats | None) -> Records:
    lights = np.zeros(1 + rng.choice([1, 2, 3], p=[0.55, 0.35, 0.1]), LIGHT)
    for light in lights:
        light["direction"] = sky_direction(rng.uniform(0, 2 * math.pi), rng.uniform(0.05, 1.15))
        light["radius"] = _log_uniform(rng, 0.025, 0.5)
        light["colour"] = rng.uniform(0.2, 1) * np.exp(rng.normal(0, 0.12) * np.array([1, 0, -1.3]))
    if glare is not None:
        _fill(lights[1], direction=glare, radius=rng.uniform(0.1, 0.35))
    _fill(lights[0], direction=UP, radius=1.3)
    lights["colour"][0] *= _log_uniform(rng, 0.2, 2)
    lights["colour"] /= lights["colour"].sum(0)
    return lights


def _bare_lamp(rng: Generator) -> Records:
    lights = np.zeros(2, LIGHT)
    lights["direction"] = UP, sky_direction(rng.uniform(0, 2 * math.pi), rng.uniform(0.35, 1.1))
    lights["radius"] = 1.3, _log_uniform(rng, 0.008, 0.08)
    lights["colour"] = np.full(3, rng.uniform(0.05, 0.6)), np.exp(rng.normal(0, 0.08) * np.array([1, 0, -1.3]))
    lights["colour"] /= lights["colour"].sum(0)
    return lights


def _flash(rng: Generator, eye_mm: Floats) -> Records:
    lights = _bare_lamp(rng)
    way = eye_mm / np.linalg.norm(eye_mm) + UP * 0.06 + rng.normal(0, 0.04, 3)
    _fill(lights[1], direction=way / np.linalg.norm(way), radius=rng.uniform(0.05, 0.3))
    return lights


@dataclass(frozen=True)
class Room:
    """One set of pieces, its lamps and its table, for pictures that must look alike."""

    moulding: Moulding
    lights: Records
    surface_seed: int


def random_room(rng: Generator) -> Room:
    return Room(random_moulding(rng), _random_lights(rng, None), int(rng.integers(2**31)))


def render(rng: Generator, scene: Scene, camera: Camera, room: Room | None = None) -> Map:
    """(height, width, 3) linear RGB of a scene, in which white paper would be 1. The lens must have no distortion."""
    solids = solids_of(scene.axes)
    mm_per_px = _LIGHT_MM_PER_PX
    if room:
        moulding, lights = room.moulding, room.lights
    else:
        moulding = (vivid_moulding if rng.random() < _VIVID_SHARE else random_moulding)(rng)
        draw = rng.random()
        if draw < _BARE_LAMP_SHARE:
            moulding = replace(moulding, shadow_grey=rng.uniform(0.7, 1.04))
            lights = _bare_lamp(rng)
            mm_per_px = _HARD_LIGHT_MM_PER_PX
        elif draw < _BARE_LAMP_SHARE + _FLASH_SHARE:
            lights = _flash(rng, camera.eye_mm)
        else:
            lights = _random_lights(rng, _glare_direction(rng, solids, camera.eye_mm) if rng.random() < 0.2 else None)
    bodies = np.zeros(len(solids) + len(scene.props), BODY)
    walls_mm = (_room_for_wall_mm(axis, solid) for axis in scene.axes for solid in axis.solids)
    for body, solid, wall_mm in zip(bodies, solids, walls_mm, strict=False):
        fill_piece(rng, body, solid, replace(moulding, wall_mm=min(moulding.wall_mm, max(wall_mm, 1.0))))
    for body, prop in zip(bodies[len(solids) :], scene.props, strict=True):
        fill_prop(body, prop)

    width, height = camera.size_px
    seen = camera.at_height([(0, 0), (width, 0), (0, height), (width, height)])
    side_mm = min(2 * float(abs(seen[:, :2]).max()), 2.2 * width / camera.px_per_mm(np.zeros(3)))
    albedo = surfaces.random_surface(np.random.default_rng(room.surface_seed) if room else rng, side_mm)
    cells = int(side_mm / mm_per_px)
    seed = int(rng.integers(2**31))
    light = illuminate(bodies, lights, cells, side_mm / cells, 8, seed).astype(np.float32)
    smooth = cv2.GaussianBlur(light, (0, 0), 0.6 + 1.5 * float(lights["radius"][1:].min()))
    floor = np.asarray(albedo * cv2.resize(smooth, albedo.shape[:2]), np.float32)
    polish = rng.uniform(0.3, 1.5) if rng.random() < 0.12 else 0.0
    return trace_through(camera, bodies, lights, floor, polish, seed)


def trace_through(camera: Camera, bodies: Records, lights: Records, floor: Map, polish: float, seed: int) -> Map:
    pixel_to_ray = camera.rotation.T @ np.linalg.inv(camera.matrix)
    x, y, z = camera.eye_mm
    return trace(bodies, lights, floor, surfaces.PX_PER_MM, polish, (x, y, z), pixel_to_ray, camera.size_px, seed)
