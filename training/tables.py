"""Whole rendered tables with their truth, in the form that `zendo evaluate` reads."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from calibration.camera import Camera
from koan.geometry import derive
from koan.reading import Reading
from training.render import render
from training.scenes import Scene, solids_of, table_scene
from training.sensor import develop
from vision.table import SeenKoan, Table, outline_px, table_to_json

_SIZE_PX = (2304, 1296)


def truth_of(scene: Scene, camera: Camera) -> dict[str, Any]:
    """A scene's label, as `vision.labels` reads it."""
    koans = (
        SeenKoan(Reading.certain(derive(solids_of(koan))), marker, outline_px(solids_of(koan), camera))
        for koan, marker in zip(scene.koans, scene.markers, strict=True)
    )
    return {"colours": scene.colours, "koans": table_to_json(Table(tuple(koans), camera, True))["koans"]}


def write_table(folder: Path, seed: int, number: int) -> None:
    """Writes NN.jpg, NN.camera.json and NN.truth.json, unless they are there. No seed shares a scene with a tile's."""
    picture = folder / f"{number:02}.jpg"
    if picture.exists():
        return
    rng = np.random.default_rng([seed, number, 1])
    scene, tilt, distance = table_scene(rng), math.radians(rng.uniform(0.5, 40)), rng.uniform(600, 800)
    eye = np.array([0, -math.sin(tilt), math.cos(tilt)]) * distance
    camera = Camera.looking_at((0, 0, 0), eye, rng.uniform(2.1, 2.4), _SIZE_PX, rng.normal(0, 0.03))
    picture.with_suffix(".truth.json").write_text(json.dumps(truth_of(scene, camera)))
    picture.with_suffix(".camera.json").write_text(json.dumps(camera.to_json()))
    picture.write_bytes(develop(rng, render(rng, scene, camera)))
