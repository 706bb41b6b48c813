"""The training set: small rendered pictures with their truth, kept in numbered shards of JSON lines."""

import base64
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Bitmap, Camera
from koan.files import write_atomically
from koan.solid import Floats, Pose, Solid
from koan.words import Colour, Size, Stone
from training.render.picture import render, sky_direction
from training.render.sensor import to_jpeg
from training.scenes.arrangements import tile_scene, wide_scene
from vision.adaptation.examples import Example
from vision.networks.axis import Axis, Posture, axes_of, carriers_of, supports_of
from vision.networks.encoding import CROP_HEIGHT_MM
from vision.pipeline.crop import OUTSIDE_RGB

TILES_PER_SHARD = 200
_FIELD_MM = 124
_WIDE_FIELD_MM = 260
_OWN_PX_PER_MM = 2.0


@dataclass(frozen=True)
class Tile:
    jpeg: bytes
    camera: Camera
    axes: list[Axis]
    stones: list[tuple[Stone, Floats]]
    #: A label says which stone a koan has but not where, so a tile made from one may show things that it does not list.
    has_all_stones: bool = True
    #: For each thing that could hide a piece, points (n, 3) whose convex hull it is.
    obstacles: Sequence[Floats] = ()

    @cached_property
    def supports(self) -> list[Axis]:
        return supports_of(self.axes)

    @cached_property
    def carriers(self) -> list[Axis]:
        return carriers_of(self.axes)

    @cached_property
    def middles(self) -> Floats:
        """(axes, 3)."""
        return np.array([axis.middle for axis in self.axes]).reshape(-1, 3)

    @property
    def rgb(self) -> Bitmap:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB), np.uint8)


def _random_camera(rng: Generator, is_wide: bool) -> Camera:
    tilt = math.radians(rng.uniform(2, 46) if rng.random() < 0.6 else rng.uniform(40, 76))
    turn = rng.uniform(0, 2 * math.pi)
    distance = rng.uniform(280, 900)
    px_per_mm = rng.uniform(1.7, 2.4)
    if is_wide:
        # The finder needs fewer pixels. The camera stands back far enough to keep the horizon out of the picture.
        px_per_mm = 0.82 * px_per_mm
        distance = max(distance, _WIDE_FIELD_MM / 2 * math.tan(min(tilt + 0.22, 1.42)))
    target = np.array([0, 0, 14.0])
    back = np.array(sky_direction(turn, tilt))
    side = int((_WIDE_FIELD_MM if is_wide else _FIELD_MM) * px_per_mm)
    return Camera.looking_at(target, target + back * distance, px_per_mm, (side, side), rng.uniform(0, 2 * math.pi))


def make_tile(seed: int, number: int, is_wide: bool = False) -> Tile:
    """The same tile for the same seed and number. Wide ones are for the finder, and the others for the reader."""
    rng = np.random.default_rng([seed, number, *[2] * is_wide])
    scene = wide_scene(rng) if is_wide else tile_scene(rng)
    camera = _random_camera(rng, is_wide)
    stones = [(prop.stone, prop.centre_mm) for prop in scene.props if prop.stone]
    obstacles = [prop.hull_mm for prop in scene.props if prop.could_hide and is_wide]
    return Tile(to_jpeg(rng, render(rng, scene, camera)), camera, scene.axes, stones, obstacles=obstacles)


def tile_of(example: Example) -> Tile:
    """A labelled koan as a tile: seen from where its camera was, but moved to the origin and looked at squarely."""
    axes = axes_of(example.koan)
    shift = np.mean([axis.middle for axis in axes], axis=0) * (-1, -1, 0)
    moved = replace(example.camera, translation_mm=example.camera.translation_mm - example.camera.rotation @ shift)
    side = int(_FIELD_MM * _OWN_PX_PER_MM)
    camera = Camera.looking_at((0, 0, CROP_HEIGHT_MM), moved.eye_mm, _OWN_PX_PER_MM, (side, side))
    pixels = np.stack(np.meshgrid(np.arange(side), np.arange(side)), axis=2)
    places = moved.project(camera.eye_mm + camera.rays(pixels)).astype(np.float32)
    rgb = cv2.remap(example.picture.rgb, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderValue=OUTSIDE_RGB)
    jpeg = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
    axes = [replace(axis, solids=tuple(solid.moved(shift) for solid in axis.solids)) for axis in axes]
    return Tile(jpeg, camera, axes, [], has_all_stones=False)


def tile_to_line(tile: Tile) -> str:
    def solid(each: Solid) -> list[Any]:
        return [each.colour, each.size, each.base.round(3).tolist(), each.rotation.round(5).tolist()]

    return json.dumps(
        {
            "camera": tile.camera.to_json(),
            "axes": [[axis.posture, [solid(each) for each in axis.solids]] for axis in tile.axes],
            "stones": [[stone, centre.tolist()] for stone, centre in tile.stones],
            "has_all_stones": tile.has_all_stones,
            "obstacles": [hull.round(1).tolist() for hull in tile.obstacles],
            "jpeg": base64.b64encode(tile.jpeg).decode(),
        }
    )


def tile_from_line(line: bytes | str) -> Tile:
    data = json.loads(line)
    axes = [
        Axis(Posture(posture), tuple(Solid(Colour(c), Size(s), Pose.of(at, turn)) for c, s, at, turn in solids))
        for posture, solids in data["axes"]
    ]
    stones = [(Stone(stone), np.array(centre)) for stone, centre in data["stones"]]
    obstacles = [np.array(hull) for hull in data["obstacles"]]
    camera = Camera.from_json(data["camera"])
    return Tile(base64.b64decode(data["jpeg"]), camera, axes, stones, data["has_all_stones"], obstacles)


def shard_path(folder: Path, seed: int, shard: int) -> Path:
    return folder / f"{seed}-{shard:05}.jsonl"


def write_shard(folder: Path, seed: int, shard: int, is_wide: bool = False) -> None:
    """Renders one shard. It appears whole or not at all, so a stopped run can be taken up again."""
    cv2.setNumThreads(1)
    numbers = range(shard * TILES_PER_SHARD, (shard + 1) * TILES_PER_SHARD)
    lines = "".join(tile_to_line(make_tile(seed, number, is_wide)) + "\n" for number in numbers)
    write_atomically(shard_path(folder, seed, shard), lines.encode())


class TileSet:
    """The tiles in a folder, each decoded when it is first drawn. `refresh` takes in shards rendered since."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loaded: set[Path] = set()
        self._tiles: list[Tile | bytes] = []
        self.refresh()

    def refresh(self) -> None:
        for path in sorted(set(self._folder.glob("*.jsonl")) - self._loaded):
            self._tiles += path.read_bytes().splitlines()
            self._loaded.add(path)

    def __len__(self) -> int:
        return len(self._tiles)

    def draw(self, rng: Generator) -> Iterator[Tile]:
        """Tiles at random, without end."""
        while True:
            index = rng.integers(len(self._tiles))
            held = self._tiles[index]
            self._tiles[index] = tile = held if isinstance(held, Tile) else tile_from_line(held)
            yield tile
