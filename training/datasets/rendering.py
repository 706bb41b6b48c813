"""Makes tiles in two parts. Processors lay out scenes, and then the training device traces many tiles at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch.nn import functional
from torch.utils.data import Dataset

from calibration.camera import Camera
from koan.solid import Floats
from training.datasets import overlays, tiles
from training.datasets.tiles import TILE_PX, Arrays, Tiles
from training.render import picture, sensor, surfaces
from training.render.lamps import sky_direction
from training.render.tracer.records import MAX_LIGHTS, Records
from training.render.tracer.tracing import as_bytes, trace
from training.scenes.arrangements import Scene, recoloured, tile_scene
from training.scenes.structures import solids_of

_MAX_BODIES = 110
_SURFACE_MM, _CARDS_FACTOR = 400, 3
_LIT_MM, _LIGHT_PX_PER_MM = 400, 1.25
# The share of scenes that are seen as coarsely as the far side of a table, or a picture that was made small.
_COARSE_SHARE = 0.18
_OBSTACLE_SHARE, _ROOM_SHARE = 0.3, 0.18


def _random_camera(rng: Generator, px_per_mm: float) -> Camera:
    tilt = math.radians(rng.uniform(2, 46) if rng.random() < 0.68 else rng.uniform(40, 74))
    # The camera stands back far enough to keep the horizon away from the pieces.
    distance = max(rng.uniform(300, 900), 110 * math.tan(min(tilt + 0.22, 1.42)))
    target = np.array([0, 0, 14.0])
    back = np.array(sky_direction(rng.uniform(0, math.tau), tilt))
    return Camera.looking_at(target, target + back * distance, px_per_mm, (TILE_PX, TILE_PX), rng.uniform(0, math.tau))


def _scene_that_fits(rng: Generator, random_scene: Callable[[Generator], Scene]) -> Scene:
    while True:
        scene = random_scene(rng)
        pieces, stones = len(solids_of(scene.axes)), sum(prop.stone is not None for prop in scene.props)
        counts = (pieces, len(scene.axes), stones, pieces + len(scene.props))
        if np.less_equal(counts, (tiles.MAX_PIECES, tiles.MAX_AXES, tiles.MAX_STONES, _MAX_BODIES)).all():
            return scene


def _clutter_mm(rng: Generator, scene: Scene) -> Floats:
    """The middles of some props other than stones, and as many other points of the table as fill the list."""
    middles = rng.permutation([prop.centre_mm for prop in scene.props if not prop.stone]).reshape(-1, 3)
    anywhere = rng.uniform(-130, 130, (tiles.CLUTTER_SPOTS, 3)) * (1, 1, 0)
    return np.vstack([middles[: tiles.CLUTTER_SPOTS - 3], anywhere])[: tiles.CLUTTER_SPOTS]


def _in_room_for(count: int, records: Records) -> NDArray[np.uint8]:
    return as_bytes(np.concatenate([records, np.zeros(count - len(records), records.dtype)])).numpy()


def _tile_layout(rng: Generator, scene: Scene, px_per_mm: float) -> Arrays:
    camera = _random_camera(rng, px_per_mm)
    moulding, lights = picture.random_look(rng, solids_of(scene.axes), camera.eye_mm)
    scene = recoloured(rng, scene)
    bodies = picture.bodies_of(rng, scene, moulding)
    shot = picture.shot_of(camera, bodies, lights, picture.random_polish(rng), int(rng.integers(2**31)))
    return tiles.tile_truth(scene.axes, camera) | {
        "shot": as_bytes(shot)[0].numpy(),
        "bodies": _in_room_for(_MAX_BODIES, bodies),
        "lights": _in_room_for(MAX_LIGHTS, lights),
        "is_painted": rng.random(2) < (_OBSTACLE_SHARE, _ROOM_SHARE),
    }


@dataclass(frozen=True)
class Layouts(Dataset[Tiles]):
    """For each number, one scene in several colourings, lights and views. Its tiles share a table and overlays."""

    seed: int
    tiles_per_scene: int
    random_scene: Callable[[Generator], Scene] = tile_scene

    def __getitem__(self, number: int) -> Tiles:
        cv2.setNumThreads(1)
        rng = np.random.default_rng([self.seed, number])
        scene = _scene_that_fits(rng, self.random_scene)
        stones = [(prop.stone, prop.centre_mm) for prop in scene.props if prop.stone]
        truth = tiles.scene_truth(scene.axes, stones, _clutter_mm(rng, scene))
        px_per_mm = rng.uniform(0.75, 1.65) if rng.random() < _COARSE_SHARE else rng.uniform(1.7, 2.45)
        each = [truth | _tile_layout(rng, scene, px_per_mm) for _ in range(self.tiles_per_scene)]
        albedo = surfaces.random_surface(rng, _SURFACE_MM, _CARDS_FACTOR).transpose(2, 0, 1)
        painted = overlays.random_overlays(rng, TILE_PX // 2, px_per_mm / 2)
        shared = {"albedo": albedo.astype(np.float16, order="C"), "overlays": painted.astype(np.float16)}
        return tiles.stacked(each) | tiles.stacked([shared])


def rendered(layouts: Sequence[Tiles], device: torch.device) -> Tiles:
    """The tiles of some scenes, on a device."""
    made = tiles.joined([{name: each.to(device, non_blocking=True) for name, each in one.items()} for one in layouts])
    records = made.pop("shot"), made.pop("bodies"), made.pop("lights")
    traced = trace(records, made.pop("albedo"), surfaces.PX_PER_MM, _LIT_MM, _LIGHT_PX_PER_MM, (TILE_PX, TILE_PX))
    light, masks = traced[:, :3], functional.pad(traced[:, 3:], (0, 0, 0, 0, 0, 1))
    for kind, (layers, is_painted) in enumerate(
        zip(made.pop("overlays").unbind(1), made.pop("is_painted").T, strict=True)
    ):
        layers = functional.interpolate(layers.float(), scale_factor=2, mode="bilinear")
        layers = layers.repeat_interleave(len(light) // len(layers), 0) * is_painted[:, None, None, None]
        light = light * (1 - layers[:, overlays.DIMMING, None]) + layers[:, :3]
        masks[:, kind] = torch.maximum(masks[:, kind], layers[:, overlays.MASK])
    images = torch.cat([sensor.compressed(sensor.developed(light)), masks * 255], 1)
    return made | {"image": images.round().byte()}
