"""Pictures of one table under fixed lights. Each thing on it is traced once, alone, in a window of the picture."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from calibration.camera import Camera
from koan.solid import UP
from training import render, surfaces
from training.props import marking_stone
from training.surfaces import Map
from training.tracer.bodies import BODY, Records
from training.tracer.lighting import LIGHT, illuminate
from training.tracer.paths import trace
from training.video_story import Pebble, Thing

_SIDE_MM, _LIGHT_CELLS = 1000.0, 800
# Wide enough for the longest shadow.
_WINDOW_MM = 85.0
_LAMP = np.array([1.08, 1, 0.84], np.float32)
_TABLE_SEED, _PLASTIC_SEED = 5, 3


def _lights(evening: bool) -> Records:
    lights = np.zeros(2, LIGHT)
    turn, slant = (2.6, 0.55) if evening else (0.7, 0.45)
    lights["direction"] = UP, (math.sin(slant) * math.cos(turn), math.sin(slant) * math.sin(turn), math.cos(slant))
    lights["radius"] = 1.3, 0.2 if evening else 0.35
    lights["colour"] = np.array([[0.5] * 3, [0.5] * 3] if evening else [[0.6] * 3, [0.4] * 3])
    return lights


def _bodies(thing: Thing) -> Records:
    rng = np.random.default_rng(_PLASTIC_SEED)
    moulding = render.random_moulding(rng)
    bodies = np.zeros(1 if isinstance(thing, Pebble) else len(thing), BODY)
    if isinstance(thing, Pebble):
        render.shape(bodies[0], marking_stone(rng, thing.stone, np.array([*thing.at_mm, 0])))
    else:
        for body, solid in zip(bodies, thing, strict=True):
            render.mould(rng, body, solid, moulding)
    return bodies


class Stage:
    """The table through one camera, by daylight or by a warm lamp to one side. Traced windows are kept in `cache`."""

    def __init__(self, camera: Camera, evening: bool, cache: Path) -> None:
        self._camera, self._evening, self._cache = camera, evening, cache
        self._lights = _lights(evening)
        wood = surfaces.wood(np.random.default_rng(_TABLE_SEED), int(_SIDE_MM * surfaces.PX_PER_MM))
        self._albedo = np.asarray(wood / wood.mean((0, 1)) * (0.56, 0.45, 0.32), np.float32)
        self._bare = self._trace(np.zeros(0, BODY), self._albedo, camera)

    def picture(self, things: Iterable[Thing]) -> Map:
        """(height, width, 3) linear RGB."""
        light = self._bare.copy()
        for thing in things:
            window, factor = self._window(thing)
            light[window] *= factor
        if self._evening:
            light *= np.linspace(0.85, 0.6, light.shape[1], dtype=np.float32)[:, None] * _LAMP
        return light

    def _window(self, thing: Thing) -> tuple[tuple[slice, slice], Map]:
        """Where in the picture a thing and its shadow lie, and what they multiply the bare table by."""
        bodies, camera = _bodies(thing), self._camera
        middle = bodies["centre"].mean(0)
        reach = _WINDOW_MM * camera.px_per_mm(middle) * (0.3 if isinstance(thing, Pebble) else 1)
        (left, top), (right, bottom) = (
            (camera.project(middle) + side).clip(0, camera.size_px).astype(int).tolist() for side in (-reach, reach)
        )
        window = np.s_[top:bottom, left:right]
        key = hashlib.sha256(repr((thing, camera.to_json(), self._lights.tolist())).encode()).hexdigest()[:20]
        if not (path := self._cache / f"{key}.npy").exists():
            shade = illuminate(bodies, self._lights, _LIGHT_CELLS, _SIDE_MM / _LIGHT_CELLS, 8, 0).astype(np.float32)
            floor = self._albedo * cv2.resize(cv2.GaussianBlur(shade, (0, 0), 1.0), self._albedo.shape[:2])
            matrix = camera.matrix - np.array([[0, 0, left], [0, 0, top], [0, 0, 0]])
            traced = self._trace(bodies, floor, replace(camera, size_px=(right - left, bottom - top), matrix=matrix))
            np.save(path, traced / self._bare[window])
        return window, np.load(path)

    def _trace(self, bodies: Records, floor: Map, camera: Camera) -> Map:
        x, y, z = camera.eye_mm
        pixel_to_ray = camera.rotation.T @ np.linalg.inv(camera.matrix)
        return trace(bodies, self._lights, floor, surfaces.PX_PER_MM, 0.0, (x, y, z), pixel_to_ray, camera.size_px, 0)
