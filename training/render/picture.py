"""Gives a scene its plastic, lights and table, all drawn at random, and traces it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator

from calibration.camera import Camera
from koan.solid import UP, Floats, Solid
from koan.words import Colour
from training.render import surfaces
from training.render.lamps import bare_lamp, flash, glare_direction, random_lights
from training.render.plastic import PLASTIC, Moulding, log_uniform, random_moulding, vivid_moulding
from training.render.surfaces import Map
from training.render.tracer.records import BODY, SHOT, Records, fill
from training.render.tracer.tracing import as_bytes, trace
from training.scenes.arrangements import Scene
from training.scenes.props import Prop
from training.scenes.structures import solids_of
from vision.networks.axis import Axis

_LIFT_MM = 0.04  # Keeps each base off the table's plane, where rays could not tell the two apart.
_LIGHT_PX_PER_MM = 1.2
_LONGEST_SHADOW_MM = 130.0
# The share of pictures that are lit by one bare lamp, whose sharp, coloured shadows look much like pieces.
_BARE_LAMP_SHARE = 0.18
# The shares that are lit by the camera's flash, and of sets that look as they do in photographs.
_FLASH_SHARE, _VIVID_SHARE = 0.1, 0.45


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
    fill(body, is_hollow=True, hollow=planes[:4] - (0, 0, 0, moulding.wall_mm))
    fill(body, reach=reach, centre=base + solid.axis * (height - reach))
    fill(body, pips=solid.size.pips * moulding.has_pips, **moulding.finish)
    if solid.colour.is_opaque:
        shade = rng.uniform(0.8, 1.1) if solid.colour is Colour.WHITE else log_uniform(rng, 0.4, 2.5)
        body["colour"] = np.multiply(PLASTIC[solid.colour], shade)
        return
    density = moulding.density[solid.colour] * rng.uniform(0.93, 1.07)
    fill(body, is_glass=True, colour=np.exp(-density * 0.8), trapped=moulding.trapped)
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
    fill(body, centre=centre, frame=(prop.rotation / prop.radii_mm).T, reach=prop.radii_mm.max())
    fill(body, colour=prop.colour, gloss=prop.gloss, dots=prop.dots, bevel=0.8, index=1.55, trapped=1)
    body["is_obstacle"] = prop.could_hide
    if prop.sides:
        turns = np.arange(prop.sides) * 2 * math.pi / prop.sides
        local = np.vstack([np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]), UP, -UP])
        normals = local @ prop.rotation.T
        offsets = normals @ centre + np.linalg.norm(local * prop.radii_mm, axis=1)
        _bound(body, np.column_stack([normals, offsets]))
        body["reach"] = np.linalg.norm(prop.radii_mm)
    if prop.glass:
        fill(body, is_glass=True, film=1, haze=0.03, glow=0.01)
        fill(body, absorb=-np.log(prop.colour + 1e-3) / 9, shadow=prop.colour**0.6 * 0.8)


@dataclass(frozen=True)
class Room:
    """One set of pieces, its lamps and its table, for pictures that must look alike."""

    moulding: Moulding
    lights: Records
    surface_seed: int


def random_room(rng: Generator) -> Room:
    return Room(random_moulding(rng), random_lights(rng, None), int(rng.integers(2**31)))


def _any_moulding(rng: Generator) -> Moulding:
    return (vivid_moulding if rng.random() < _VIVID_SHARE else random_moulding)(rng)


def random_look(rng: Generator, solids: Sequence[Solid], eye_mm: Floats) -> tuple[Moulding, Records]:
    """Plastic and lights of any kind, with those that mislead most well represented."""
    moulding = _any_moulding(rng)
    draw = rng.random()
    if draw < _BARE_LAMP_SHARE:
        return replace(moulding, shadow_grey=rng.uniform(0.7, 1.04)), bare_lamp(rng)
    if draw < _BARE_LAMP_SHARE + _FLASH_SHARE:
        return moulding, flash(rng, eye_mm)
    return moulding, random_lights(rng, glare_direction(rng, solids, eye_mm) if rng.random() < 0.2 else None)


def bodies_of(rng: Generator, scene: Scene, moulding: Moulding) -> Records:
    solids = solids_of(scene.axes)
    bodies = np.zeros(len(solids) + len(scene.props), BODY)
    pieces = iter(bodies)
    for axis in scene.axes:
        own = moulding if scene.is_one_set else _any_moulding(rng)
        for solid in axis.solids:
            wall_mm = min(own.wall_mm, max(_room_for_wall_mm(axis, solid), 1.0))
            fill_piece(rng, next(pieces), solid, replace(own, wall_mm=wall_mm))
    for body, prop in zip(bodies[len(solids) :], scene.props, strict=True):
        fill_prop(body, prop)
    return bodies


def random_polish(rng: Generator) -> float:
    return rng.uniform(0.3, 1.5) if rng.random() < 0.12 else 0.0


def shot_of(camera: Camera, bodies: Records, lights: Records, polish: float, seed: int) -> Records:
    """One record. The lens must have no distortion."""
    pixel_to_ray = camera.rotation.T @ np.linalg.inv(camera.matrix)
    return np.array([(camera.eye_mm, pixel_to_ray, polish, seed, len(bodies), len(lights))], SHOT)


def render(rng: Generator, scene: Scene, camera: Camera, room: Room | None = None) -> Map:
    """(height, width, 3) linear RGB of a scene, in which white paper would be 1."""
    moulding, lights = (room.moulding, room.lights) if room else random_look(rng, solids_of(scene.axes), camera.eye_mm)
    bodies = bodies_of(rng, scene, moulding)
    width, height = camera.size_px
    seen = camera.at_height([(0, 0), (width, 0), (0, height), (width, height)])
    side_mm = min(2 * float(abs(seen[:, :2]).max()), 2.2 * width / camera.px_per_mm(np.zeros(3)))
    albedo = surfaces.random_surface(np.random.default_rng(room.surface_seed) if room else rng, side_mm)
    return trace_through(camera, bodies, lights, albedo, random_polish(rng), int(rng.integers(2**31)))


def trace_through(camera: Camera, bodies: Records, lights: Records, albedo: Map, polish: float, seed: int) -> Map:
    records = as_bytes(shot_of(camera, bodies, lights, polish, seed)), as_bytes(bodies[None]), as_bytes(lights[None])
    lit_mm = 2 * (float(np.abs(bodies["centre"]).max(initial=0)) + _LONGEST_SHADOW_MM)
    albedos = torch.from_numpy(albedo).permute(2, 0, 1)[None]
    [image] = trace(records, albedos, surfaces.PX_PER_MM, lit_mm, _LIGHT_PX_PER_MM, camera.size_px)
    return np.ascontiguousarray(image[:3].permute(1, 2, 0), np.float32)
