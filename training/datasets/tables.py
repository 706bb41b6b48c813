"""Whole rendered tables with their truth, in the form that `zendo evaluate` reads."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from calibration.camera import Camera, towards_camera
from koan.geometry import derive
from training.render.picture import render
from training.render.sensor import to_jpeg
from training.scenes.arrangements import Scene, crowded_scene, snapshot_scene, table_scene
from training.scenes.misleading import coin_scene, tall_scene
from training.scenes.structures import solids_of
from vision.evaluation.labels import label_json

_SIZE_PX = (2304, 1296)


def truth_of(scene: Scene, camera: Camera) -> dict[str, Any]:
    """A scene's label, as `vision.evaluation.labels` reads it."""
    koans = [derive(solids_of(koan)) for koan in scene.koans]
    return label_json(zip(koans, scene.markers, strict=True), scene.colours, camera)


def _game(rng: Generator) -> tuple[Scene, Camera]:
    scene = table_scene(rng)
    tilt = math.radians(rng.uniform(0.5, 40))
    distance = rng.uniform(600, 800)
    eye = towards_camera(tilt) * distance
    return scene, Camera.looking_at((0, 0, 0), eye, rng.uniform(2.1, 2.4), _SIZE_PX, rng.normal(0, 0.03))


def _by_hand(rng: Generator, scene: Scene) -> tuple[Scene, Camera]:
    """A scene from a camera in the hand, up to 68° off vertical, with all of its pieces in the frame."""
    tilt = math.radians(rng.uniform(1, 68))
    px_per_mm = rng.uniform(1.9, 2.6)
    corners = np.vstack([solid.vertices for solid in solids_of(scene.axes)])
    target = np.append(corners.mean(0)[:2], 0)
    back = towards_camera(tilt)
    distance = max(float(np.linalg.norm(np.ptp(corners, axis=0))), 200) * rng.uniform(0.9, 1.7)
    aimed = partial(Camera.looking_at, target, target + back * distance, px_per_mm, roll_rad=rng.normal(0, 0.05))
    width, height = 2 * np.abs(aimed((1, 1)).project(corners)).max(0) + rng.uniform(60, 160, 2) * px_per_mm
    return scene, aimed((round(width), round(height)))


#: Koans well apart under a fixed camera, a few koans or a crowd of pieces, a full game, and two kinds that mislead.
KINDS: dict[str, Callable[[Generator], tuple[Scene, Camera]]] = {
    "tidy": _game,
    "snapshot": lambda rng: _by_hand(rng, snapshot_scene(rng)),
    "crowded": lambda rng: _by_hand(rng, crowded_scene(rng)),
    "tall": lambda rng: _by_hand(rng, tall_scene(rng)),
    "coins": lambda rng: _by_hand(rng, coin_scene(rng)),
}


def write_table(folder: Path, seed: int, number: int, kind: str = "tidy") -> None:
    """Writes NN.jpg, NN.camera.json and NN.truth.json, unless they are there. No seed shares a scene with a tile's."""
    picture = folder / f"{number:02}.jpg"
    if picture.exists():
        return
    rng = np.random.default_rng([seed, number, 1])
    scene, camera = KINDS[kind](rng)
    picture.with_suffix(".truth.json").write_text(json.dumps(truth_of(scene, camera)))
    picture.with_suffix(".camera.json").write_text(json.dumps(camera.to_json()))
    picture.write_bytes(to_jpeg(rng, render(rng, scene, camera)))
