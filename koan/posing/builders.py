"""Ways to put pieces down so that they stand: alone, stacked, nested, lying in one another, hooked or leaning."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from koan.errors import ImpossibleKoanError
from koan.geometry import orientation
from koan.geometry.distances import slide_mm
from koan.geometry.stability import is_propped
from koan.solid import STACK_STEP_MM, Floats, Pose, Solid, aimed, local_vertices
from koan.words import Colour, Orientation, Size

PieceKind: TypeAlias = tuple[Colour, Size]
Spot: TypeAlias = tuple[float, float]

#: Slants from vertical, in degrees, at which a piece stays hooked on a tip.
HOOK_SLANT_DEG = (25.0, 62.0)


def flat_tilt_rad(size: Size) -> float:
    """The angle from vertical of a flat piece's axis. It dips, since the tip lies on the table."""
    return math.pi / 2 + math.atan2(size.base_mm / 2, size.height_mm)


def on_table(kind: PieceKind, rotation: Floats, at_mm: Spot = (0, 0)) -> Solid:
    """A piece with its lowest corner on the table, and its base's centre over `at_mm`."""
    colour, size = kind
    return Solid(colour, size, Pose.of((*at_mm, -(local_vertices(size) @ rotation[2]).min()), rotation))


def upright(kind: PieceKind, at_mm: Spot = (0, 0), heading_rad: float = 0.0) -> Solid:
    return on_table(kind, aimed(heading_rad, 0), at_mm)


def flat(kind: PieceKind, at_mm: Spot = (0, 0), heading_rad: float = 0.0) -> Solid:
    """A piece lying on a face, with its tip towards `heading_rad` (anticlockwise from +x)."""
    return on_table(kind, aimed(heading_rad, flat_tilt_rad(kind[1])), at_mm)


def stack(kind: PieceKind, below: Solid, step_mm: float = STACK_STEP_MM) -> Solid:
    """A piece dropped over an upright's tip. If it reaches the table first, it stands there and the two are a nest."""
    colour, size = kind
    x, y, z = below.tip
    return Solid(colour, size, Pose.of((x, y, max(0.0, z + step_mm - size.height_mm)), below.rotation))


def tower(
    kinds: Sequence[PieceKind], at_mm: Spot = (0, 0), heading_rad: float = 0.0, step_mm: float = STACK_STEP_MM
) -> list[Solid]:
    """Upright pieces dropped one over another, first to last: a stack, a nest or a mixture."""
    solids = [upright(kinds[0], at_mm, heading_rad)]
    for kind in kinds[1:]:
        solids.append(stack(kind, solids[-1], step_mm))
    return solids


def lying(
    kinds: Sequence[PieceKind], at_mm: Spot = (0, 0), heading_rad: float = 0.0, step_mm: float = STACK_STEP_MM
) -> list[Solid]:
    """A stack lying down, innermost piece first. The last lies on the table at `at_mm` and carries the others."""
    outer = flat(kinds[-1], at_mm, heading_rad)
    return [
        Solid(colour, size, Pose.of(outer.tip - outer.axis * (steps * step_mm + size.height_mm), outer.rotation))
        for steps, (colour, size) in zip(range(len(kinds) - 1, -1, -1), kinds, strict=True)
    ]


def hook(kind: PieceKind, support: Solid, slant_deg: float = 40.0, side: int = 0, roll_rad: float = 0.0) -> Solid:
    """A piece hung at a slant over an upright's tip, leaning out over one of that upright's four faces.

    Its lower rim bears on that face, and the tip bears on the inside of its upper wall.
    """
    colour, size = kind
    slant = math.radians(slant_deg)
    taper = support.size.base_mm / 2 / support.size.height_mm
    half = size.base_mm / 2
    wall = STACK_STEP_MM * taper
    # In the plane of the slant: the rim's inner edge is `drop` below the tip, on the support's face.
    across, along = np.array([math.cos(slant), -math.sin(slant)]), np.array([math.sin(slant), math.cos(slant)])
    upper_wall = -across + along * half / size.height_mm
    drop = 2 * (half - wall) / float(np.array([-taper, 1.0]) @ upper_wall)
    out, up = np.array([taper, -1.0]) * min(drop, 0.7 * support.size.height_mm) - across * (half - wall)
    heading = math.atan2(support.rotation[1, 0], support.rotation[0, 0]) + side * math.pi / 2
    base = support.tip + np.array([out * math.cos(heading), out * math.sin(heading), up])
    return Solid(colour, size, Pose.of(base, aimed(heading, slant, roll_rad)))


def beside(group: Sequence[Solid], others: Sequence[Solid], bearing_rad: float, gap_mm: float = 0.0) -> list[Solid]:
    """`group` slid along the table towards `bearing_rad` until it is just clear of `others`, by at least `gap_mm`.

    It stays where it is if nothing lies on that line.
    """
    direction = np.array([math.cos(bearing_rad), math.sin(bearing_rad), 0])
    distance = max(slide_mm(solid, direction, others, gap_mm) for solid in group)
    return [solid.moved(direction * distance) for solid in group] if math.isfinite(distance) else list(group)


def lean(
    kind: PieceKind, support: Solid, bearing_rad: float | None = None, tilt_deg: float = 65.0, roll_rad: float = 0.0
) -> Solid:
    """A piece with one end on the table and its side on `support`, from `bearing_rad` (by default, the side).

    With its axis under 90 degrees from vertical it stands on its rim; past about 115 it stands on its tip.
    Raises `ImpossibleKoanError` if it would not stay there.
    """
    if bearing_rad is None:
        bearing_rad = math.atan2(support.rotation[1, 1], support.rotation[0, 1])
    heading = bearing_rad + (math.pi if tilt_deg < 105 else 0)
    piece = on_table(kind, aimed(heading, math.radians(tilt_deg), roll_rad), (support.centre[0], support.centre[1]))
    [piece] = beside([piece], [support], bearing_rad)
    if orientation(piece) is not Orientation.WEIRD or not is_propped(piece, support):
        raise ImpossibleKoanError(f"A {kind[1]} piece would not stay leaning there; try another angle or side.")
    return piece
