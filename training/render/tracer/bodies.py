"""The solid things in a scene, and where rays meet them."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from koan.solid import Floats
from training.render.tracer.vectors import Vector, compiled, dot, inlined, mapped, row_of, scaled, step, unit

Records: TypeAlias = NDArray[np.void]

MAX_PLANES = 20
#: A body is an ellipsoid (`frame` maps it to the unit ball) unless it has planes. A pyramid has `hollow` ones too.
BODY = np.dtype(
    [
        ("centre", "f8", 3),
        ("reach", "f8"),
        ("plane_count", "i8"),
        ("planes", "f8", (MAX_PLANES, 4)),
        ("is_hollow", "i8"),
        ("hollow", "f8", (4, 4)),
        ("frame", "f8", (3, 3)),
        ("is_glass", "i8"),
        ("colour", "f8", 3),  # albedo, or the colour of the haze in glass
        ("absorb", "f8", 3),  # per millimetre
        ("film", "f8", 3),  # transmittance of each surface
        ("shadow", "f8", 3),  # transmittance of one wall, for light on its way to the table
        ("haze", "f8"),
        ("glow", "f8"),  # haze per millimetre travelled
        ("gloss", "f8"),
        ("bevel", "f8"),
        ("glint", "f8"),
        ("ripple", "f8"),
        ("frost", "f8"),  # how far the normal is scattered, in radians
        ("index", "f8"),  # of refraction
        ("trapped", "f8"),  # what a total internal reflection keeps
        ("pips", "i8"),
        ("dots", "f8"),
    ]
)
FAR = 1e9
_NUDGE = 1e-3


@inlined
def clip(planes: Floats, count: int, origin: Vector, way: Vector) -> tuple[float, int, float, int]:
    """Where a line enters and leaves a convex solid, and through which planes."""
    near, far, first, last = -FAR, FAR, 0, 0
    for k in range(count):
        speed = dot(row_of(planes, k), way)
        room = planes[k, 3] - dot(row_of(planes, k), origin)
        t = room / (speed + 1e-12)
        if speed < -1e-12:
            if t > near:
                near, first = t, k
        elif t < far:
            far, last = t, k
    return near, first, far, last


@inlined
def misses(body: Any, origin: Vector, way: Vector) -> bool:
    offset = step(body.centre, origin, -1.0)
    along = max(dot(offset, way), 0.0)
    return bool(dot(offset, offset) - along * along > body.reach * body.reach)


@inlined
def meet(body: Any, origin: Vector, way: Vector) -> tuple[float, Vector, int]:
    """The distance to a body's next surface, its outward normal, and its plane (negative within the hollow)."""
    if body.plane_count == 0:
        frame = body.frame
        p = mapped(frame, step(origin, body.centre, -1.0))
        v = mapped(frame, way)
        a, b = dot(v, v), dot(p, v)
        root = b * b - a * (dot(p, p) - 1)
        if root > 0:
            for t in ((-b - math.sqrt(root)) / a, (-b + math.sqrt(root)) / a):
                if t > _NUDGE:
                    q = step(p, v, t)
                    normal = step(step(scaled(row_of(frame, 0), q[0]), row_of(frame, 1), q[1]), row_of(frame, 2), q[2])
                    return t, unit(normal), 0
        return FAR, way, 0
    near, first, far, last = clip(body.planes, body.plane_count, origin, way)
    if near >= far or far <= _NUDGE:
        return FAR, way, 0
    opens, inner_first, closes, inner_last = FAR, 0, FAR, 0
    if body.is_hollow:
        opens, inner_first, closes, inner_last = clip(body.hollow, 4, origin, way)
        if opens >= closes:
            opens = closes = FAR
    if near > _NUDGE and not opens < near < closes:
        return near, row_of(body.planes, first), first
    if max(near, _NUDGE) < opens < far:
        return opens, scaled(row_of(body.hollow, inner_first), -1.0), -1
    if max(near, _NUDGE) < closes < far:
        return closes, scaled(row_of(body.hollow, inner_last), -1.0), -1
    return (FAR if opens < far < closes else far), row_of(body.planes, last), last


@compiled
def detail(body: Any, point: Vector, normal: Vector, plane: int) -> tuple[Vector, float]:
    """The normal as rounded edges, pips, ripples and frost bend it, and how much of an edge the point is on."""
    if body.frost > 0:
        scatter = (np.random.random() - 0.5, np.random.random() - 0.5, np.random.random() - 0.5)
        normal = unit(step(normal, scatter, 3.5 * body.frost))
    if plane < 0 or body.plane_count == 0:
        return normal, 0.0
    edge = 0.0
    planes = body.planes
    for k in range(body.plane_count):
        closeness = 1 - (planes[k, 3] - dot(row_of(planes, k), point)) / body.bevel
        if k != plane and closeness > 0:
            normal = step(normal, row_of(planes, k), closeness)
            edge = max(edge, closeness)
    if body.pips and plane < 4:
        side = row_of(planes, (plane + 1) % 4)
        up = (planes[4, 3] - dot(row_of(planes, 4), point) - 3.0) / 1.1
        along = planes[(plane + 1) % 4, 3] - dot(side, point) - 1.8
        if abs(up) < 1 and 0 < along < 2.6 * body.pips:
            across = (along % 2.6 - 1.3) / 0.8
            if across * across + up * up < 1:
                normal, edge = step(step(normal, side, -0.7 * across), row_of(planes, 4), -0.7 * up), 0.5
    wave = (math.sin(point[1] * 0.9 + point[2] * 0.5), math.sin(point[2] * 0.8 + point[0] * 0.6), 0.0)
    return unit(step(normal, wave, body.ripple)), edge


@inlined
def is_dotted(body: Any, point: Vector, plane: int) -> bool:
    offset = step(point, body.centre, -1.0)
    distance = 0.0
    cell = plane
    for k in (0, 1, 4):
        if abs(dot(row_of(body.planes, k), row_of(body.planes, plane))) < 0.5:
            along = dot(row_of(body.planes, k), offset) / body.dots
            distance += (along - round(along)) ** 2
            cell = cell + round(along) if abs(along) < 1.5 else 99
    return distance < 0.1 and cell < 50 and cell % 2 == 0
