"""The lamps, and the light that reaches the table and other matt surfaces."""

import math
from typing import Any

import numpy as np

from koan.solid import Floats
from training.render.tracer.bodies import FAR, Records, clip, meet, misses
from training.render.tracer.vectors import Vector, compiled, dot, inlined, row_of, scaled, step, times, unit

#: `colour` is the light's share of the table's illumination; `radius` is angular. The first is the sky.
LIGHT = np.dtype([("direction", "f8", 3), ("radius", "f8"), ("colour", "f8", 3)])
_BRIGHTEST = 30.0


@compiled
def transmitted(bodies: Records, origin: Vector, way: Vector) -> Vector:
    """How much light reaches a point from a direction."""
    light = (1.0, 1.0, 1.0)
    for index in range(len(bodies)):
        body: Any = bodies[index]
        if misses(body, origin, way):
            continue
        if body.is_hollow and body.is_glass:
            near, first, far, last = clip(body.planes, 5, origin, way)
            if near < far and far > 0:
                light = times(light, body.shadow)
                if near > 0 and first != 4 and last != 4:
                    light = times(light, body.shadow)
        elif meet(body, origin, way)[0] < FAR:
            light = times(light, body.shadow)
    return light


@compiled
def illuminate(bodies: Records, lights: Records, size: int, mm_per_px: float, samples: int, seed: int) -> Floats:
    """(size, size, 3): the light on a square of table centred on the origin, 1 where nothing shades it."""
    np.random.seed(seed)
    result = np.zeros((size, size, 3))
    near = np.empty_like(bodies)
    jitter = np.random.random((61, 2))
    for source in range(len(lights)):
        light: Any = lights[source]
        count = samples if light.radius > 0.12 else samples // 2
        ways = np.empty((61, count, 3))
        for variant in range(61):
            for k in range(count):
                spread = math.sqrt((k + jitter[variant, 0]) / count) * light.radius
                turn = k * 2.39996 + jitter[variant, 1] * 6.2832
                way = step(light.direction, (math.cos(turn), math.sin(turn), 0.0), spread)
                ways[variant, k] = unit(way)
        slope = (math.hypot(light.direction[0], light.direction[1]) + light.radius) / light.direction[2]
        for top in range(0, size, 8):
            for left in range(0, size, 8):
                middle = ((left + 4 - size / 2) * mm_per_px, (top + 4 - size / 2) * mm_per_px, 0.0)
                kept = 0
                for index in range(len(bodies)):
                    body: Any = bodies[index]
                    foot = step(body.centre, light.direction, -body.centre[2] / light.direction[2])
                    blur = body.centre[2] * light.radius / light.direction[2]
                    reach = body.reach * math.sqrt(1 + slope * slope) + blur + 6 * mm_per_px
                    if math.hypot(foot[0] - middle[0], foot[1] - middle[1]) < reach:
                        near[kept] = bodies[index]
                        kept += 1
                shading = near[:kept]
                for row in range(top, min(top + 8, size)):
                    for column in range(left, min(left + 8, size)):
                        point = ((column + 0.5 - size / 2) * mm_per_px, (row + 0.5 - size / 2) * mm_per_px, 0.0)
                        total = (0.0, 0.0, 0.0) if kept else (float(count), float(count), float(count))
                        pattern = ways[(row * 17 + column * 23) % 61]
                        for k in range(count if kept else 0):
                            total = step(total, transmitted(shading, point, row_of(pattern, k)), 1.0)
                        for channel in range(3):
                            result[row, column, channel] += total[channel] * light.colour[channel] / count
    return result


@inlined
def room(lights: Records, way: Vector) -> Vector:
    """The room as plastic mirrors it: a blotchy glow, and the lamps."""
    sky: Any = lights[0]
    lamp: Any = lights[1]
    blotch = math.sin(5 * way[0] + 9 * lamp.direction[0]) * math.sin(4 * way[1] + 3 * way[2] + 9 * lamp.direction[1])
    colour = scaled(sky.colour, 1 + 0.6 * blotch)
    for source in range(1, len(lights)):
        lamp = lights[source]
        within = 1.3 - 2 * (1 - dot(way, lamp.direction)) / (lamp.radius * lamp.radius)
        if within > 0:
            power = min(_BRIGHTEST, 1 / (lamp.radius * lamp.radius * lamp.direction[2]))
            colour = step(colour, lamp.colour, min(1.0, within * 1.6) * power)
    return colour


@compiled
def diffuse(bodies: Records, lights: Records, bounce: Vector, point: Vector, normal: Vector, shaded: bool) -> Vector:
    """The light on a matt surface."""
    total = scaled(bounce, 0.4 * (1 - normal[2]))
    start = step(point, normal, 0.02)
    for source in range(len(lights)):
        light: Any = lights[source]
        way = unit(step(normal, light.direction, 1.05)) if source == 0 else scaled(light.direction, 1.0)
        facing = 0.5 + 0.5 * normal[2] if source == 0 else max(0.0, dot(normal, way) + 0.3 * light.radius) / way[2]
        if facing > 0:
            passed = step((0.2, 0.2, 0.2), transmitted(bodies, start, way), 0.8) if shaded else (1.0, 1.0, 1.0)
            total = step(total, times(passed, light.colour), min(facing, 1.5))
    return total
