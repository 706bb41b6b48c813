"""Where a picture shows a koan's pieces, and from which side."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from calibration.camera import Camera
from companion.game.sighting import Overview, Sighting
from koan.drawing.projection import convex_hull
from koan.errors import InputError
from koan.reading import Reading
from koan.solid import Floats, Solid
from vision.table import Box, outline_px, overlap
from vision.watching.corrections import EDITED_MM


@dataclass(frozen=True, eq=False)
class Outline:
    """A convex polygon (n, 2) in a picture, and how far what it outlines is from the camera."""

    corners_px: Floats
    distance_mm: float = 0.0


def camera_of(overview: Overview) -> Camera | None:
    with suppress(InputError):
        return Camera.from_json(overview.camera)
    return None


def solids_in(reading: Reading | None) -> tuple[Solid, ...]:
    return (reading.koan.solids if reading else None) or ()


def lies_as_read(koan: Sighting) -> bool:
    """Whether its poses are where the picture showed it. Those of a koan that was typed afresh are not."""
    solids, seen = solids_in(koan.reading), solids_in(koan.first_reading)
    near = sum(any(math.dist(each.centre, other.centre) <= EDITED_MM for other in seen) for each in solids)
    return bool(near) and 2 * near >= min(len(solids), len(seen))


def outline_of(solid: Solid, camera: Camera) -> Outline:
    return Outline(convex_hull(camera.project(solid.vertices)), math.dist(solid.centre, camera.eye_mm))


def pictured_solids(koan: Sighting, camera: Camera | None) -> tuple[Solid, ...]:
    """The pieces as the picture shows them, or none if only their box is known."""
    solids = solids_in(koan.reading if lies_as_read(koan) else koan.first_reading)
    return solids if solids and camera and koan.place and overlap(outline_px(solids, camera), koan.place.box_px) else ()


def outlines_of(koan: Sighting, camera: Camera | None) -> list[Outline]:
    """One for each piece, or else one for the koan's box."""
    if camera and (solids := pictured_solids(koan, camera)):
        return [outline_of(solid, camera) for solid in solids]
    assert koan.place
    left, top, right, bottom = koan.place.box_px
    return [Outline(np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float))]


def around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def bearing_deg(camera: Camera, box: Box) -> int:
    """The bearing at which a drawing's right and up are most nearly the picture's, within a box of it."""
    middle = np.array([box[0] + box[2], box[1] + box[3]]) / 2
    here, *beside = (complex(x, y) for x, y, _ in camera.at_height(middle + np.array([[0, 0], [1, 0], [0, -1]])))
    right, up = ((each - here) / abs(each - here) for each in beside)
    return round(float(np.angle(right - 1j * up, deg=True)))
