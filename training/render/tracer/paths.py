"""Follows rays from the camera through the plastic."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from koan.solid import Floats
from training.render.tracer.bodies import FAR, Records, detail, is_dotted, meet, misses
from training.render.tracer.lighting import diffuse, room
from training.render.tracer.vectors import Vector, compiled, dot, inlined, mapped, scaled, step, times, unit


@inlined
def _table(floor: NDArray[np.float32], px_per_mm: float, x: float, y: float) -> Vector:
    last = floor.shape[0] - 1
    u = min(max(x * px_per_mm + last / 2, 0.0), last - 1e-3)
    v = min(max(y * px_per_mm + last / 2, 0.0), last - 1e-3)
    column, row = int(u), int(v)
    colour = (0.0, 0.0, 0.0)
    for down in range(2):
        for right in range(2):
            texel = (
                floor[row + down, column + right, 0],
                floor[row + down, column + right, 1],
                floor[row + down, column + right, 2],
            )
            colour = step(colour, texel, (1 - abs(v - row - down)) * (1 - abs(u - column - right)))
    return colour


@inlined
def _push(stack: Floats, depth: int, origin: Vector, way: Vector, weight: Vector, within: int) -> int:
    """Puts a side branch by for later. Faint ones are kept at random, and strengthened to match."""
    strength = max(weight[0], weight[1], weight[2])
    chance = min(1.0, strength / 0.08)
    if depth == len(stack) or np.random.random() > chance:
        return depth
    for k in range(3):
        stack[depth, k], stack[depth, 3 + k], stack[depth, 6 + k] = origin[k], way[k], weight[k] / chance
    stack[depth, 9] = within
    return depth + 1


@compiled
def _radiance(
    bodies: Records,
    lights: Records,
    floor: NDArray[np.float32],
    px_per_mm: float,
    polish: float,
    bounce: Vector,
    stack: Floats,
    origin: Vector,
    way: Vector,
) -> tuple[Vector, bool]:
    """The light that comes back along a ray, and whether the ray met a body before the table."""
    colour, weight = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
    within = -1  # The body that the ray is in, if any.
    depth = 0
    met = False
    for event in range(64):
        nearest, normal, plane = (-origin[2] / way[2] if way[2] < -1e-6 else FAR), way, 0
        hit = -1
        for index in range(len(bodies)):
            if index == within or (within < 0 and not misses(bodies[index], origin, way)):
                distance, its_normal, its_plane = meet(bodies[index], origin, way)
                if distance < nearest:
                    nearest, normal, plane = distance, its_normal, its_plane
                    hit = index
        point = step(origin, way, nearest)
        ended = hit < 0
        if hit < 0 and nearest >= FAR:
            colour = step(colour, times(weight, room(lights, way)), 1.0)
        elif hit < 0:
            colour = step(colour, times(weight, _table(floor, px_per_mm, point[0], point[1])), 1.0)
            if event == 0 and polish > 0:
                origin, way = (point[0], point[1], 0.01), (way[0], way[1], -way[2])
                ended = False
                weight = scaled(weight, polish * (0.04 + 0.96 * (1 - way[2]) ** 5))
        else:
            body: Any = bodies[hit]
            met = met or event == 0
            leaving = dot(way, normal) > 0
            bent, edge = detail(body, point, normal, plane)
            normal, bent = (scaled(normal, -1.0), scaled(bent, -1.0)) if leaving else (normal, bent)
            bent = bent if dot(way, bent) < -0.02 else normal
            cosine = -dot(way, bent)
            ratio = body.index if leaving else 1 / body.index
            refracted = 1 - ratio * ratio * (1 - cosine * cosine)
            grazing = 1 - (math.sqrt(max(refracted, 0.0)) if leaving else cosine)
            mirrored = min(1.0, 0.046 * body.gloss + 0.954 * grazing**5)
            mirror = step(way, bent, 2 * cosine)
            if not body.is_glass:
                albedo = scaled(body.colour, 1.0 if plane >= 0 else 0.5)
                if body.dots > 0 and is_dotted(body, point, plane):
                    albedo = (0.02, 0.02, 0.02) if albedo[1] > 0.25 else (0.8, 0.8, 0.8)
                lit = times(albedo, diffuse(bodies, lights, bounce, point, bent, True))
                mirrored *= min(1.0, body.gloss)
                colour = step(colour, times(weight, lit), 1 - mirrored)
                origin, way, weight = step(point, normal, 0.01), mirror, scaled(weight, mirrored)
            else:
                if leaving:
                    colour = step(colour, times(weight, body.colour), body.glow * min(nearest, 8.0))
                    absorb = scaled(body.absorb, -nearest)
                    weight = times(weight, (math.exp(absorb[0]), math.exp(absorb[1]), math.exp(absorb[2])))
                else:
                    lit = times(body.colour, diffuse(bodies, lights, bounce, point, bent, False))
                    colour = step(colour, times(weight, lit), body.haze)
                    weight = scaled(weight, 1 - body.haze)
                if edge > 0:
                    sparkle = math.sin(point[0] * 2.3 + point[2] * 1.7) * math.sin(point[1] * 2.1 + normal[0] * 7)
                    shine = step((0.15, 0.15, 0.15), body.colour, 1.0)
                    colour = step(colour, times(weight, shine), body.glint * edge * (0.1 + max(sparkle, 0.0) ** 2))
                if refracted <= 0:
                    origin, way, weight = point, mirror, scaled(weight, body.trapped)
                else:
                    depth = _push(stack, depth, point, mirror, scaled(weight, mirrored), within)
                    way = unit(step(scaled(way, ratio), bent, ratio * cosine - math.sqrt(refracted)))
                    origin = point
                    within = -1 if leaving else hit
                    weight = scaled(times(weight, body.film), 1 - mirrored)
        if ended or max(weight[0], weight[1], weight[2]) < 0.012:
            if depth == 0:
                break
            depth -= 1
            branch = stack[depth]
            origin, way = (branch[0], branch[1], branch[2]), (branch[3], branch[4], branch[5])
            weight = (branch[6], branch[7], branch[8])
            within = int(branch[9])
    return colour, met


@compiled
def trace(
    bodies: Records,
    lights: Records,
    floor: NDArray[np.float32],
    px_per_mm: float,
    polish: float,
    eye: Vector,
    pixel_to_ray: Floats,
    size_px: tuple[int, int],
    seed: int,
) -> NDArray[np.float32]:
    """(height, width, 3) linear RGB. `floor` is the lit table, centred on the origin; `polish` is its gloss."""
    np.random.seed(seed)
    width, height = size_px
    image = np.zeros((height, width, 3), np.float32)
    met = np.zeros((height + 2, width + 2), np.bool_)
    stack = np.empty((8, 10))
    bounce = _table(floor, px_per_mm, 70.0, 70.0)
    offsets = np.array([[0.125, 0.375], [-0.375, 0.125], [-0.125, -0.375], [0.375, -0.125]])
    # One ray for every pixel, then three more wherever a body is in it or next to it.
    for sample in range(4):
        for row in range(height):
            for column in range(width):
                edge = (
                    met[row, column + 1] or met[row + 2, column + 1] or met[row + 1, column] or met[row + 1, column + 2]
                )
                if sample and not (edge or met[row + 1, column + 1]):
                    continue
                pixel = (column + offsets[sample, 0], row + offsets[sample, 1], 1.0)
                way = mapped(pixel_to_ray, pixel)
                colour, hit = _radiance(bodies, lights, floor, px_per_mm, polish, bounce, stack, eye, unit(way))
                if sample == 0:
                    met[row + 1, column + 1] = hit
                for channel in range(3):
                    image[row, column, channel] += (min(colour[channel], 4.0) - image[row, column, channel]) / (
                        sample + 1
                    )
    return image
