"""What the reader hands on: the koans in one picture, and where they are in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from calibration.camera import Camera
from koan.reading import Reading, reading_to_json
from koan.words import Stone


@dataclass(frozen=True)
class SeenKoan:
    """One koan in a picture. `box_px` is (left, top, right, bottom) around its pieces, within the picture."""

    reading: Reading
    marker: Stone | None
    box_px: tuple[int, int, int, int]


@dataclass(frozen=True)
class Table:
    """The koans in a picture, in reading order. `camera` is the calibration, or else the view as estimated."""

    koans: tuple[SeenKoan, ...]
    camera: Camera
    calibrated: bool


def table_to_json(table: Table) -> dict[str, Any]:
    """What `zendo read --json` prints: each reading's JSON, with its stone, its box and its pieces' pixels."""
    koans = []
    for seen in table.koans:
        entry = {"marker": seen.marker, **reading_to_json(seen.reading), "box_px": list(seen.box_px)}
        for piece, solid in zip(entry["pieces"], seen.reading.koan.solids or (), strict=True):
            piece["tip_px"], piece["base_px"] = (
                table.camera.project(np.array([solid.tip, solid.base])).round(1).tolist()
            )
        koans.append(entry)
    return {"koans": koans, "calibrated": table.calibrated, "camera": table.camera.to_json()}
