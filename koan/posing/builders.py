"""Ways to put pieces down so that they stand: alone, stacked, nested, lying in one another, hooked or resting."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from koan.errors import ImpossibleKoanError
from koan.geometry import orientation
from koan.geometry.distances import slide_mm
from koan.geometry.stability import is_propped
from koan.solid import STACK_STEP_MM, UP, Floats, Pose, Solid, aimed, local_vertices
from koan.words import Colour, Orientation, Size

PieceKind: TypeAlias = tuple[Colour, Size]
Spot: TypeAlias = tuple[float, float]

#: Slants from vertical, in degrees, at which a piece stays hooked on a tip.
HOOK_SLANT_DEG = (25.0, 62.0)
_CAP_TILT_DEG = 15.0
_LEANING_DEG = 65.0
#: Of pieces that lean together, the smallest is tilted this far. At under 41 degrees it would stand up again.
_TOGETHER_TILT_DEG = 48.0
_STEEPEST_BRIDGE_DEG = 45.0
#: A tip that is a hair within a bridge would count as hooking it.
_CLEARANCE_MM = 0.05


def towards(bearing_rad: float) -> Floats:
    """The level unit vector at a bearing, which runs anticlockwise from +x."""
    return np.array([math.cos(bearing_rad), math.sin(bearing_rad), 0])


def bearing_of(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def flat_tilt_rad(size: Size) -> float:
    """The angle from vertical of a flat piece's axis. It dips, since the tip lies on the table."""
    return math.pi / 2 + math.atan2(size.base_mm / 2, size.height_mm)


def usual_tilt_rad(size: Size, lie: Orientation) -> float:
    """The angle from vertical of a piece's axis, when nothing is known but its orientation."""
    return {Orientation.UPRIGHT: 0.0, Orientation.FLAT: flat_tilt_rad(size)}.get(lie, math.radians(_LEANING_DEG))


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
    heading = bearing_of(support.rotation[:, 0]) + side * math.pi / 2
    base = support.tip + np.array([out * math.cos(heading), out * math.sin(heading), up])
    return Solid(colour, size, Pose.of(base, aimed(heading, slant, roll_rad)))


def beside(group: Sequence[Solid], others: Sequence[Solid], bearing_rad: float, gap_mm: float = 0.0) -> list[Solid]:
    """`group` slid along the table towards `bearing_rad` until it is just clear of `others`, by at least `gap_mm`.

    It stays where it is if nothing lies on that line.
    """
    direction = towards(bearing_rad)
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
        bearing_rad = bearing_of(support.rotation[:, 1])
    heading = bearing_rad + (math.pi if tilt_deg < 105 else 0)
    piece = on_table(kind, aimed(heading, math.radians(tilt_deg), roll_rad), (support.centre[0], support.centre[1]))
    [piece] = beside([piece], [support], bearing_rad)
    if orientation(piece) is not Orientation.WEIRD or not is_propped(piece, support):
        raise ImpossibleKoanError(f"A {kind[1]} piece would not stay leaning there; try another angle or side.")
    return piece


def cap(kind: PieceKind, support: Solid) -> Solid:
    """A piece stood over a flat one's tip, with one side of its rim on that piece and the other on the table."""
    heading = bearing_of(support.axis)
    piece = on_table(kind, aimed(heading, math.radians(_CAP_TILT_DEG)), (support.centre[0], support.centre[1]))
    return beside([piece], [support], heading)[0]


def together(kinds: Sequence[PieceKind]) -> list[Solid]:
    """Pieces on their rims, leaning in from all sides until their tips meet over the origin."""

    def slant_mm(size: Size) -> float:
        return math.hypot(size.height_mm, size.base_mm / 2)

    def taper_rad(size: Size) -> float:
        return flat_tilt_rad(size) - math.pi / 2

    least = min((size for _, size in kinds), key=slant_mm)
    height_mm = slant_mm(least) * math.cos(math.radians(_TOGETHER_TILT_DEG) - taper_rad(least))
    solids = []
    for count, kind in enumerate(kinds):
        tilt = math.acos(height_mm / slant_mm(kind[1])) + taper_rad(kind[1])
        piece = on_table(kind, aimed(0, tilt))
        solids.append(piece.moved((-piece.tip[0] - 0.2, 0, 0)).turned(math.tau * count / len(kinds)))
    return solids


def bridge(kind: PieceKind, supports: Sequence[Solid], roll_rad: float = 0.0, tilt_rad: float | None = None) -> Solid:
    """A piece lowered onto others, clear of the table. Raises `ImpossibleKoanError` if it does not reach them.

    It lies from the first to the last, at the slope at which both bear it, unless it is given a `tilt_rad`.
    """
    x, y, _ = supports[-1].centre - supports[0].centre if len(supports) > 1 else supports[0].rotation[:, 1]
    middle = np.mean([support.centre for support in supports], axis=0)

    def lowered(tilt: float) -> tuple[Solid, list[float]]:
        piece = on_table(kind, aimed(math.atan2(y, x), tilt, roll_rad))
        balance = (piece.base + piece.tip) / 2 if len(supports) > 1 else piece.centre
        piece = piece.moved((middle - balance) * (1, 1, 0))
        return piece, [slide_mm(piece, UP, [support]) for support in supports]

    level = flat_tilt_rad(kind[1])
    if tilt_rad is None and len(supports) > 1:
        low, high = level - math.radians(_STEEPEST_BRIDGE_DEG), level + math.radians(_STEEPEST_BRIDGE_DEG)
        for _ in range(9):
            tilt_rad = (low + high) / 2
            lifts = lowered(tilt_rad)[1]
            low, high = (tilt_rad, high) if lifts[0] > lifts[-1] else (low, tilt_rad)
    piece, lifts = lowered(level if tilt_rad is None else tilt_rad)
    if min(lifts) <= 0:
        raise ImpossibleKoanError(f"A {kind[1]} piece would not reach across; put its supports closer.")
    return piece.moved(UP * (max(lifts) + _CLEARANCE_MM))
