"""What the table looks like: wood, cloth, paper, print and photographs, as maps of linear albedo."""

import string
from functools import cache
from typing import TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from skimage import data

from training.scenes.props import random_colour

Map: TypeAlias = NDArray[np.float32]

PX_PER_MM = 2.0
# All are CC0 or in the public domain, and come inside scikit-image's wheel.
_PHOTOGRAPHS = ("brick", "grass", "gravel", "coffee", "chelsea", "rocket", "text", "immunohistochemistry")


@cache
def _photograph(name: str) -> Map:
    pixels = np.atleast_3d(getattr(data, name)()) * np.ones(3)
    return np.asarray((pixels / 255) ** 2.2, np.float32)


def _spread(rng: Generator, source: Map, size: int, stretch: tuple[float, float], angle: float) -> Map:
    """A square cut at random from the mirrored tiling of `source`, with each source pixel `stretch` pixels big."""
    cos, sin = np.cos(angle), np.sin(angle)
    warp = np.column_stack([np.array([[cos, sin], [-sin, cos]]) / np.array(stretch)[:, None], rng.uniform(0, 400, 2)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(source, warp, (size, size), flags=flags, borderMode=cv2.BORDER_REFLECT))


@cache
def _smooth_noise() -> Map:
    noise = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((1024, 1024), np.float32), (0, 0), 1.2)
    return np.asarray(noise / noise.std(), np.float32)


def _noise(rng: Generator, size: int, along_mm: float, across_mm: float, angle: float = 0.0) -> Map:
    return _spread(rng, _smooth_noise(), size, (along_mm * PX_PER_MM / 4, across_mm * PX_PER_MM / 4), angle)


def _paint(shade: Map, colour: NDArray[np.float64], depth: tuple[float, float, float] = (1, 1, 1)) -> Map:
    return np.asarray(cv2.merge([cv2.exp(shade * d) * np.float32(c) for c, d in zip(colour, depth, strict=True)]))


def wood(rng: Generator, size: int) -> Map:
    angle = rng.uniform(0, np.pi)
    width = rng.uniform(2, 14)
    grain = _noise(rng, size, width * rng.uniform(6, 30), width, angle)
    if rng.random() < 0.4:
        grain = np.sin(grain * np.float32(rng.uniform(2, 6)))
    shade = grain * rng.uniform(0.03, 0.2) + _noise(rng, size, rng.uniform(8, 60), 1.2, angle) * rng.uniform(0, 0.12)
    if rng.random() < 0.3:
        shade += np.sign(_noise(rng, size, 5000, 35, angle)) * rng.uniform(0.03, 0.15)
    colour = np.array([0.66, rng.uniform(0.36, 0.48), rng.uniform(0.14, 0.27)]) ** rng.uniform(0.6, 1.8)
    return _paint(shade, colour * rng.uniform(0.45, 1.05), (1, 1.25, 1.5))


def _plain(rng: Generator, size: int) -> Map:
    draw = rng.random()
    if draw < 0.78:
        colour = rng.uniform(0.2, 0.88) * np.exp(rng.normal(0, 0.05, 3))
    elif draw < 0.91:
        colour = np.array([0.03, 0.2, 0.06]) * np.exp(rng.normal(0, 0.4, 3))
    else:
        colour = random_colour(rng, (0.05, 0.75), (0.2, 0.85))
    fibre = rng.uniform(0.6, 2.5)
    shade = _noise(rng, size, fibre, fibre) * rng.choice([0.01, 0.04, 0.15]) * rng.random()
    if rng.random() < 0.08:
        pitch = rng.uniform(1, 25)
        angle = rng.uniform(0, np.pi)
        weave = sum(np.sign(_noise(rng, size, 5000, pitch, angle + turn)) for turn in (0, np.pi / 2))
        shade += weave * np.float32(rng.uniform(0.03, 0.3))
    return _paint(shade + _noise(rng, size, 50, 50) * rng.uniform(0, 0.04), colour)


def photographic(rng: Generator, size: int) -> Map:
    zoom = rng.uniform(0.6, 3)
    photo = _spread(rng, _photograph(str(rng.choice(_PHOTOGRAPHS))), size, (zoom, zoom), rng.uniform(0, np.pi))
    photo = cv2.pow(photo / (photo.mean() + 1e-3) + 0.02, rng.uniform(0.25, 0.9))
    return np.asarray(photo * random_colour(rng, (0, 0.5), (0.45, 0.85)), np.float32)


def _card(rng: Generator) -> Map:
    """A playing card or a note, with a border, lettering and shapes."""
    height, width = (int(rng.uniform(low, high) * PX_PER_MM) for low, high in ((55, 110), (45, 90)))

    def ink(*saturation_and_value: tuple[float, float]) -> list[float]:
        return list(random_colour(rng, *saturation_and_value) ** (1 / 2.2) * 255)

    card = np.full((height, width, 3), ink((0, 0.2), (0.8, 0.95)), np.uint8)
    if rng.random() < 0.55:
        edge = int(rng.choice([0, 5, 9]))
        cv2.rectangle(card, (edge, edge), (width - edge, height - edge), ink((0.2, 1), (0.35, 0.95)), -1)
    for _ in range(rng.choice([0, 0, 1, 3])):
        corners = rng.uniform(0, 1, 2) * (width, height) + rng.normal(0, rng.uniform(4, 25), (rng.integers(3, 7), 2))
        if rng.random() < 0.5:
            cv2.fillPoly(card, [corners.astype(np.int32)], ink(), cv2.LINE_AA)
        else:
            cv2.polylines(card, [corners.astype(np.int32)], True, ink(), 1, cv2.LINE_AA)
    colour = ink((0, 1), (0, 0.25)) if rng.random() < 0.5 else ink((0, 1), (0.7, 1))
    scale = rng.uniform(0.25, 0.9)
    for line in range(rng.choice([0, 2, 4, 12])):
        words = "".join(rng.choice(list(string.ascii_letters + " " * 9), rng.integers(4, 26)))
        origin = (10, int(20 + line * scale * rng.uniform(38, 42)))
        cv2.putText(card, words, origin, int(rng.integers(8)), scale, colour, 1 + int(scale > 0.55), cv2.LINE_AA)
    return np.asarray((card / np.float32(255)) ** 2.2, np.float32)


def random_surface(rng: Generator, side_mm: float, cards_factor: int = 1) -> Map:
    """(n, n, 3) albedo at `PX_PER_MM`, centred on the origin. Rows run along y."""
    size = int(side_mm * PX_PER_MM)
    albedo = [wood, _plain, photographic][rng.choice(3, p=[0.4, 0.55, 0.05])](rng, size)
    for _ in range(rng.choice([0, 1, 2, 4], p=[0.85, 0.09, 0.04, 0.02]) * cards_factor):
        card = _card(rng)
        place = cv2.getRotationMatrix2D((card.shape[1] / 2, card.shape[0] / 2), rng.uniform(0, 360), 1)
        place[:, 2] += rng.uniform(0.1, 0.9, 2) * size - np.array(card.shape[1::-1]) / 2
        cover = cv2.warpAffine(np.ones_like(card), place, (size, size))
        albedo = np.asarray(albedo * (1 - cover) + cv2.warpAffine(card, place, (size, size)), np.float32)
    return np.asarray(np.clip(albedo, 0.004, 0.95), np.float32)
