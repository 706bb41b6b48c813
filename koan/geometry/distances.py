"""Distances between pyramids, and from rays to them. `koan.geometry` turns these into the game's facts."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from koan.geometry import effort
from koan.solid import EDGES, FACES, STACK_STEP_MM, Floats, Solid

_TINY = 1e-9
#: A koan's alternatives share most of their pieces, so the same pairs are measured again and again.
cache_measurement = lru_cache(maxsize=512)


def _cross(a: Floats, b: Floats) -> Floats:
    # Several times faster than np.cross on arrays this small.
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray((a * b).sum(-1))


def _edge_vectors(solid: Solid) -> Floats:
    """(6, 3): one for each direction that an edge has."""
    return np.asarray(solid.vertices[EDGES[2:, 1]] - solid.vertices[EDGES[2:, 0]])


def _separating_axes(a: Solid, b: Solid) -> Floats:
    """(n, 3) unit vectors. Two pyramids are apart exactly when their shadows on one of these are."""
    effort.count()
    crossed = _cross(_edge_vectors(a)[:, None], _edge_vectors(b)[None]).reshape(-1, 3)
    lengths = np.linalg.norm(crossed, axis=1)
    axes = np.vstack([a.planes[0], b.planes[0], crossed[lengths > 1e-3] / lengths[lengths > 1e-3, None]])
    return np.vstack([axes, -axes])


@cache_measurement
def overlap_mm(a: Solid, b: Solid) -> float:
    """How deep two pieces, taken as filled, reach into each other. Negative when they are apart."""
    axes = _separating_axes(a, b)
    return float(((a.vertices @ axes.T).max(0) - (b.vertices @ axes.T).min(0)).min())


def slide_mm(moving: Solid, direction: Floats, obstacles: Iterable[Solid], gap_mm: float = 0.0) -> float:
    """How far along the unit `direction` a piece must go to have passed every obstacle by `gap_mm`.

    Negative if it could come back that far before touching one; minus infinity if none is on its line.
    """
    furthest = -np.inf
    for obstacle in obstacles:
        axes = _separating_axes(moving, obstacle)
        depth = (obstacle.vertices @ axes.T).max(0) - (moving.vertices @ axes.T).min(0) + gap_mm
        speed = axes @ direction
        ahead, behind = speed > _TINY, speed < -_TINY
        leaves, enters = (depth[ahead] / speed[ahead]).min(), (depth[behind] / speed[behind]).max()
        if enters < leaves and (depth[~ahead & ~behind] > 0).all():
            furthest = max(furthest, float(leaves))
    return furthest


def depth_mm(points: Floats, solid: Solid) -> Floats:
    """How far each of (n, 3) points lies within a piece's outline. Negative outside."""
    normals, offsets = solid.planes
    return np.asarray((offsets - points @ normals.T).min(-1))


def _nearest_on_segments(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The nearest points, each (n * m, 3), of every pair from (n, 2, 3) and (m, 2, 3) segments."""
    p, u = first[:, None, 0], (first[:, 1] - first[:, 0])[:, None]
    q, v = second[None, :, 0], (second[:, 1] - second[:, 0])[None]
    uu, vv, uv, up, vp = _dot(u, u), _dot(v, v), _dot(u, v), _dot(u, p - q), _dot(v, p - q)
    s = np.clip((uv * vp - up * vv) / np.maximum(uu * vv - uv**2, _TINY), 0, 1)
    t = np.clip((uv * s + vp) / vv, 0, 1)
    s = np.clip((uv * t - up) / uu, 0, 1)
    return (p + s[..., None] * u).reshape(-1, 3), (q + t[..., None] * v).reshape(-1, 3)


def _nearest_on_faces(edges: Floats, triangles: Floats) -> tuple[Floats, Floats]:
    """Edge ends that lie over a triangle and edges' crossings through one, (k, 3), and their feet on it."""
    corner = triangles[:, 0]
    normals = _cross(triangles[:, 1] - corner, triangles[:, 2] - corner)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    heights = _dot(edges[:, :, None] - corner, normals)
    start, end = heights[:, 0], heights[:, 1]
    share = np.clip(start / np.where(abs(start - end) < _TINY, _TINY, start - end), 0, 1)
    points = edges[:, None, 0] + share[..., None] * (edges[:, 1] - edges[:, 0])[:, None]
    points = np.concatenate(
        [points, np.broadcast_to(edges[:, :, None], (*heights.shape, 3)).reshape(-1, *corner.shape)]
    )
    feet = points - _dot(points - corner, normals)[..., None] * normals
    inward = _cross(normals[:, None], np.roll(triangles, -1, axis=1) - triangles)
    over = (_dot(feet[:, :, None] - triangles, inward) >= 0).all(-1)
    return points[over], feet[over]


def _walls(solid: Solid) -> Floats:
    """(8, 3, 3): the outer faces, then those of the hollow, which is the outline drawn back by one stacking step."""
    hollow = solid.base + (solid.vertices - solid.base) * (1 - STACK_STEP_MM / solid.size.height_mm)
    return np.concatenate([solid.vertices[FACES], hollow[FACES]])


def nearest_points(a: Solid, b: Solid) -> tuple[Floats, Floats]:
    """The point on each of two hollow pieces that is nearest to the other. They coincide where walls cross."""
    effort.count(7)
    edges_a, edges_b = a.vertices[EDGES], b.vertices[EDGES]
    a1, b1 = _nearest_on_segments(edges_a, edges_b)
    a2, b2 = _nearest_on_faces(edges_a, _walls(b))
    b3, a3 = _nearest_on_faces(edges_b, _walls(a))
    on_a, on_b = np.vstack([a1, a2, a3]), np.vstack([b1, b2, b3])
    best = int(_dot(on_a - on_b, on_a - on_b).argmin())
    return on_a[best], on_b[best]


@cache_measurement
def gap_mm(a: Solid, b: Solid) -> float:
    """The least distance between the walls of two pieces; 0 where they meet or cross."""
    on_a, on_b = nearest_points(a, b)
    return float(np.linalg.norm(on_a - on_b))


def deepest_mm(start: Floats, end: Floats, solid: Solid, *, level_base: bool = True) -> tuple[float, float]:
    """How deep a segment passes into a piece's outline (negative: by how much it misses), and how far along it does.

    With `level_base` false, the base only bounds the outline: being near it does not make a hit shallow.
    """
    effort.count()
    normals, offsets = solid.planes
    length = float(np.linalg.norm(end - start))
    at_start, slope = offsets - normals @ start, -normals @ (end - start) / max(length, _TINY)
    if not level_base:
        at_start[4], slope[4] = at_start[4] * 1e3, slope[4] * 1e3
    # Depth is the least of five linear functions, so it peaks at an end or where two of them cross.
    closing = slope[None] - slope[:, None]
    crossings = (at_start[:, None] - at_start[None]) / np.where(abs(closing) < _TINY, np.inf, closing)
    along = np.clip(np.append(crossings, length), 0, length)
    depths = (at_start + along[:, None] * slope).min(1)
    return float(depths.max()), float(along[depths.argmax()])
