"""Marking stones of the players' own colours, found by their colour, size and roundness."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Bitmap, Bools, Camera
from koan.errors import InputError
from koan.solid import Floats
from koan.words import Stone

Rgb = tuple[int, int, int]

#: Rough colours for those who name one. A colour taken from the picture of a stone does better.
NAMED: dict[str, Rgb] = {
    "red": (190, 40, 40),
    "orange": (230, 125, 30),
    "yellow": (225, 200, 45),
    "green": (45, 145, 65),
    "cyan": (50, 175, 195),
    "blue": (40, 75, 185),
    "purple": (120, 55, 160),
    "pink": (230, 115, 165),
    "white": (230, 230, 230),
    "black": (30, 30, 30),
}
HEIGHT_MM = 4.0
_RADIUS_MM = (6.0, 13.0)
_WORKING_PX_PER_MM = 1.0
# Distances between colours are in CIELAB, with lightness counting for little since shading changes it most.
_LIGHTNESS = 0.4
_NEAR, _APART = 26.0, 24.0
# How far the outline departs from an ellipse, as a share of the radius: a stone's, and a blurred square's.
_ROUND, _ANGULAR = 0.03, 0.075
_MOST_OVAL = 0.14
_ANGLES = np.linspace(0, 2 * math.pi, 48, endpoint=False)
_RADII_MM = np.arange(0.25, 17, 0.5)


@dataclass(frozen=True)
class StoneColours:
    """The colour of the stones that stand for white and for black. None is the usual pale, or dark, stone."""

    white: Rgb | None = None
    black: Rgb | None = None

    def __post_init__(self) -> None:
        if not all(0 <= level <= 255 for colour in self.chosen.values() for level in colour):
            raise InputError("A stone’s red, green and blue each run from 0 to 255; choose its colour again.")
        white, black = _lab(self.white or NAMED["white"]), _lab(self.black or NAMED["black"])
        if np.linalg.norm((white - black) * (_LIGHTNESS, 1, 1)) < _APART:
            raise InputError("The camera could mistake these two stones for each other; choose colours further apart.")

    @property
    def chosen(self) -> dict[Stone, Rgb]:
        return {stone: rgb for stone, rgb in ((Stone.WHITE, self.white), (Stone.BLACK, self.black)) if rgb}


@dataclass(frozen=True)
class FoundStone:
    """A stone found by its colour. `confidence` runs from 0 to 1, and is over a half where it is likelier than not."""

    stone: Stone
    pixel: Floats
    confidence: float


def parse_stone_colour(text: str, stone: Stone) -> Rgb | None:
    """The colour with a name or #rrggbb. The stone's own name, or "usual", gives None. Raises `InputError`."""
    word = text.strip().lower()
    if word in ("usual", stone):
        return None
    if word in NAMED:
        return NAMED[word]
    try:
        red, green, blue = bytes.fromhex(word.removeprefix("#"))
    except ValueError:
        raise InputError(f"“{text}” is not a stone’s colour; give one of {', '.join(NAMED)}, or #rrggbb.") from None
    return red, green, blue


def stone_colour_at(rgb: Bitmap, camera: Camera, pixel: ArrayLike) -> Rgb:
    """The colour of the stone at or right beside a pixel. Raises `InputError` if no stone can be made out there."""
    place = camera.at_height(pixel, HEIGHT_MM)
    nudges = [(0, 0, 0), *(r * np.array([math.cos(a), math.sin(a), 0]) for r in (7, 14) for a in _ANGLES[::6])]
    discs = [disc for nudge in nudges if (disc := _disc(rgb, camera, place + nudge))]
    best = max(discs, key=lambda disc: disc.roundness - math.dist(disc.place, place) / 100, default=None)
    if not best or best.roundness < 0.5:
        raise InputError("No round stone stands out there; lay one by itself on the bare table, and tap its middle.")
    red, green, blue = (round(level) for level in best.rgb)
    return red, green, blue


def find_stones(rgb: Bitmap, camera: Camera, colours: StoneColours) -> list[FoundStone]:
    """The stones of the chosen colours in a white-balanced picture, surest first. Usual stones are not looked for."""
    if not colours.chosen:
        return []
    zoom = min(1.0, _WORKING_PX_PER_MM / camera.px_per_mm(camera.middle_mm))
    view = camera.resized((max(1, round(rgb.shape[1] * zoom)), max(1, round(rgb.shape[0] * zoom))))
    lab = _lab(cv2.resize(rgb, view.size_px, interpolation=cv2.INTER_AREA))
    table = np.median(lab[::4, ::4], axis=(0, 1))
    from_table = np.linalg.norm((lab - table) * (_LIGHTNESS, 1, 1), axis=-1)
    found: list[tuple[FoundStone, Floats]] = []
    for stone, colour in colours.chosen.items():
        rival = colours.chosen.get(Stone.BLACK if stone is Stone.WHITE else Stone.WHITE)
        unlike = _unlikeness(lab, colour)
        for place in _blobs((unlike < 1.3 * _NEAR) & (unlike < 1.5 * from_table), view):
            disc = _disc(rgb, camera, place)
            if not disc:
                continue
            own = float(_unlikeness(_lab(disc.rgb), colour))
            if not rival or own < _unlikeness(_lab(disc.rgb), rival):
                confidence = min(disc.roundness, float(np.clip(0.5 + (_NEAR - own) / _NEAR, 0, 1)))
                found.append((FoundStone(stone, camera.project(disc.place), confidence), disc.place))
    kept: list[tuple[FoundStone, Floats]] = []
    for each, place in sorted(found, key=lambda pair: -pair[0].confidence):
        if each.confidence > 0.2 and all(math.dist(place, other) > 1.5 * _RADIUS_MM[0] for _, other in kept):
            kept.append((each, place))
    return [each for each, _ in kept]


@dataclass(frozen=True)
class _Disc:
    place: Floats
    rgb: Floats
    roundness: float


def _lab(rgb: ArrayLike) -> Floats:
    levels = np.asarray(rgb, np.float32) / np.float32(255)
    return np.asarray(cv2.cvtColor(levels.reshape(1, -1, 3), cv2.COLOR_RGB2Lab), float).reshape(levels.shape)


def _unlikeness(lab: Floats, colour: Rgb) -> Floats:
    """How far some colours are from a stone's. It may be paler or deeper than its colour, but not of another hue."""
    light, a, b = _lab(colour)
    chroma = math.hypot(a, b)
    if chroma < _NEAR:
        return np.asarray(np.linalg.norm((lab - (light, a, b)) * (0.7, 1.5, 1.5), axis=-1))
    along, across = (lab[..., 1] * a + lab[..., 2] * b) / chroma, (lab[..., 2] * a - lab[..., 1] * b) / chroma
    hue = np.degrees(np.arctan2(across, along))
    depth = np.minimum(np.hypot(along, across) / chroma - 1, 0) * 36
    return np.asarray(np.sqrt((_LIGHTNESS * (lab[..., 0] - light)) ** 2 + hue**2 + depth**2))


def _blobs(mask: Bools, view: Camera) -> list[Floats]:
    """The places where a circle of about a stone's size just fits within the mask."""
    filled = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    outlines = cv2.findContours(filled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    for outline in outlines:
        if cv2.contourArea(outline) < (_RADIUS_MM[1] * _WORKING_PX_PER_MM) ** 2:
            cv2.drawContours(filled, [outline], 0, (1,), cv2.FILLED)  # A highlight leaves a hole.
    depth = cv2.GaussianBlur(cv2.distanceTransform(filled, cv2.DIST_L2, 5), (0, 0), 0.8)
    peaks = np.argwhere((depth > 2) & (depth == cv2.dilate(depth, np.ones((9, 9)))))
    places = view.at_height(peaks[:, ::-1], HEIGHT_MM)
    radii = [depth[row, column] / view.px_per_mm(place) for (row, column), place in zip(peaks, places, strict=True)]
    return [place for place, radius in zip(places, radii, strict=True) if 3.5 < radius < 1.2 * _RADIUS_MM[1]][:300]


def _disc(rgb: Bitmap, camera: Camera, place: Floats) -> _Disc | None:
    """The patch of one colour around a place, if it is of a stone's size, by where the colour changes along rays."""
    rays = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    waves = np.column_stack([np.ones_like(_ANGLES), rays, np.cos(2 * _ANGLES), np.sin(2 * _ANGLES)])
    for _ in range(3):
        here, *steps = camera.project(place + np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]]))
        at = (here + (rays[:, None] * _RADII_MM[:, None]) @ (np.array(steps) - here)).astype(np.float32)
        polar = cv2.remap(rgb, at[..., 0], at[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        colour = np.median(polar[:, (_RADII_MM > 2) & (_RADII_MM < 5.5)], axis=(0, 1))
        lab = cv2.blur(_lab(polar), (2, 1)) * (_LIGHTNESS, 1, 1)
        away = np.linalg.norm(lab - _lab(colour) * (_LIGHTNESS, 1, 1), axis=-1)
        contrast = float(np.median(away[:, _RADII_MM.searchsorted(_RADIUS_MM[1] + 1) :]))
        if contrast < 8:
            return None
        # Each ray's edge is where it best divides into the disc's colour within and another without.
        inside = 0.5 - np.minimum(away / contrast, 1)
        radii = _RADII_MM[np.cumsum(inside, axis=1).argmax(1)] + 0.25
        shape = np.linalg.lstsq(waves, radii, rcond=None)[0]
        # A shadow, a highlight or a piece that it touches spoils a few rays, and those are left out.
        best = np.argsort(np.abs(radii - waves @ shape))[: len(radii) * 7 // 8]
        shape = np.linalg.lstsq(waves[best], radii[best], rcond=None)[0]
        place = place + np.array([*shape[1:3], 0])
        if math.hypot(*shape[1:3]) < 0.4:
            break
    if not _RADIUS_MM[0] < shape[0] < _RADIUS_MM[1] or math.hypot(*shape[3:]) > _MOST_OVAL * shape[0]:
        return None
    ragged = float((radii - waves @ shape)[best].std() / shape[0])
    return _Disc(place, colour, float(np.clip((_ANGULAR - ragged) / (_ANGULAR - _ROUND), 0, 1)))
