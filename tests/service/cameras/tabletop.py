"""A painted table with a camera over it, and a recogniser that reads it without fault unless it is told to err."""

import math
from dataclasses import replace

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.device import Device
from calibration.setup import Setup
from koan.geometry import derive, is_inside
from koan.posing import builders
from koan.reading import Alternative, Reading
from koan.words import Colour, Size, Stone
from vision.networks.axis import axes_of
from vision.pictures import Picture
from vision.pipeline.grouping.groups import group
from vision.sources import CameraError, Frame, Source
from vision.table import SeenKoan, SeenStone, Table, outline_px, overlap

SIZE_PX = (768, 432)
CAMERA = Camera.looking_at((0, 0, 0), (0, -60, 620), 1.25, SIZE_PX)
SETUP = Setup(CAMERA)
WHITE, BLACK = Stone.WHITE, Stone.BLACK
_COLOURS = {"r": Colour.RED, "y": Colour.YELLOW, "g": Colour.GREEN, "b": Colour.BLUE, "k": Colour.BLACK}
_PAINT = {"red": (170, 40, 40), "yellow": (200, 185, 40), "green": (50, 140, 60), "blue": (50, 70, 170)}
_RNG = np.random.default_rng(0)
_GRAIN = cv2.resize(_RNG.normal(0, 7, (150, 200)), (1000, 750), interpolation=cv2.INTER_CUBIC)
_WOOD = (np.array([185, 165, 135]) + _GRAIN[..., None]).astype(np.uint8)
_NOISE = _RNG.normal(0, 2.5, (3, *SIZE_PX[::-1], 3)).round().astype(np.int8)


def kind(code):
    return _COLOURS[code[0]], list(Size)[int(code[1]) - 1]


def up(code, x, y):
    return builders.upright(kind(code), (x, y))


def flat(code, x, y, degrees=0):
    return builders.flat(kind(code), (x, y), math.radians(degrees))


def slid(solids, x, y, degrees=0):
    return [solid.turned(math.radians(degrees), solids[0].base * (1, 1, 0)).moved((x, y, 0)) for solid in solids]


class Tabletop(Source):
    """`things` maps a name to a list of pieces, or to (stone, x, y). `hand` is where the fingertips are."""

    live, needs_restart = True, False

    def __init__(self):
        self.things, self.hand, self.shadow, self.light, self.camera = {}, None, None, 1.0, CAMERA
        self.failure, self.covered, self.cloth, self.relocks = None, False, None, 0
        #: Each is (left, near, right, far) in millimetres: slabs such as phones, and with its tint a sharp shadow.
        self.slabs, self.sharp_shadow = (), None
        #: Such a rectangle, which changes its colour in every frame.
        self.flicker = None
        #: Each is the pieces that an arm reaches for, and the bearing in degrees of where its owner sits.
        self.arms = ()
        #: Turns the true koan into what is read.
        self.misread = Reading.certain
        self.readings = []
        self.time_s, self._frames, self._painted = 0.0, 0, (None, None)

    def read(self, period_s=0.0):
        self.time_s += max(period_s, 0.1)
        if self.failure:
            raise CameraError(self.failure)
        self.device, self._frames = Device("file", "tabletop", SIZE_PX), self._frames + 1
        state = (dict(self.things), self.hand, self.shadow, self.light, self.camera, self.covered, self.cloth)
        state += (self.slabs, self.sharp_shadow, self.arms)
        if state != self._painted[0]:
            self._painted = state, self._paint()
        rgb = cv2.add(self._painted[1], _NOISE[self._frames % 3], dtype=cv2.CV_8U)
        if self.flicker:
            cv2.fillConvexPoly(rgb, self._corners_px(*self.flicker), (self._frames % 3 * 100, 90, 220), 8, 4)
        return Frame.of(self.time_s, Picture(rgb))

    def relock(self, focus=False, mains_hz=None):
        self.relocks += 1

    def close(self):
        pass

    @property
    def solids(self):
        return [solid for thing in self.things.values() if isinstance(thing, list) for solid in thing]

    @property
    def stones(self):
        return [SeenStone(t[0], np.array([*t[1:], 4.0])) for t in self.things.values() if isinstance(t, tuple)]

    def _px(self, points_mm):
        return (self.camera.project(np.array(points_mm, float)) * 16).round().astype(np.int32)

    def _corners_px(self, left, near, right, far):
        return self._px([(left, near, 0), (right, near, 0), (right, far, 0), (left, far, 0)])

    def _paint(self):
        corners = np.array([[0, 0], [1000, 0], [1000, 750], [0, 750]], np.float32)
        seen = self.camera.project(np.column_stack([corners - (500, 375), np.zeros(4)])).astype(np.float32)
        rgb = cv2.warpPerspective(_WOOD, cv2.getPerspectiveTransform(corners, seen), SIZE_PX)
        rgb[:] = self.cloth or rgb
        for solid in sorted(self.solids, key=lambda each: each.tip[2]):
            paint = _PAINT.get(solid.colour, (20, 20, 20))
            cv2.fillConvexPoly(rgb, cv2.convexHull(self._px(solid.vertices)), paint, cv2.LINE_AA, 4)
        for each in self.stones:
            paint = (240, 240, 240) if each.stone is WHITE else (25, 25, 25)
            cv2.circle(rgb, self._px(each.position_mm).tolist(), 11 * 16, paint, -1, cv2.LINE_AA, 4)
        for slab in self.slabs:
            cv2.fillConvexPoly(rgb, self._corners_px(*slab), (35, 38, 48), cv2.LINE_AA, 4)
        if self.sharp_shadow:
            shaded = cv2.fillConvexPoly(
                np.zeros(rgb.shape[:2], np.uint8), self._corners_px(*self.sharp_shadow[0]), 1, 8, 4
            )
            rgb[shaded > 0] = rgb[shaded > 0] * self.sharp_shadow[1]
        if self.hand:
            x, y = self.hand
            cv2.line(rgb, *self._px([(x, y - 35, 0), (x, -300, 0)]).tolist(), (150, 100, 80), 95, cv2.LINE_AA, 4)
        for solids, degrees in self.arms:
            grip = np.mean([solid.base for solid in solids], axis=0)
            shoulder = grip + 700 * np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), 0])
            cv2.line(rgb, *self._px([grip, shoulder]).tolist(), (150, 100, 80), 80, cv2.LINE_AA, 4)
        light = np.full(SIZE_PX[::-1], self.light, np.float32)
        if self.shadow is not None:
            light[:, self.shadow : self.shadow + 250] *= 0.72
        lit = (rgb * cv2.blur(light, (91, 1))[..., None]).clip(0, 255).astype(np.uint8)
        return np.full_like(rgb, (60, 90, 200)) if self.covered else lit


class Recogniser:
    """It tells koans apart as the real one does. It cannot see inside a piece."""

    def __init__(self, top):
        self.top = top

    def read(self, picture, camera=None, colours=None, *, within=None, ignored=None, earlier=None, **options):
        top, koans = self.top, {}
        solids = [
            a for a in top.solids if not any(is_inside(a, b) for b in top.solids) and self._shows(a.centre, ignored)
        ]
        seen = tuple(stone for stone in top.stones if self._shows(stone.position_mm, ignored))
        axes = axes_of(derive(solids)) if solids else []
        for number, each in enumerate(group(axes, seen, earlier and earlier.followed)):
            own = [solid for solid in solids if any(solid in axes[index].solids for index in each.axes)]
            if within is None or any(overlap(outline_px(own, camera), box) for box in within):
                reading = top.misread(derive(own))
                reading = replace(reading, flaws=(*each.flaws, *reading.flaws))
                part = frozenset(own.index(solid) for index in each.may_part for solid in axes[index].solids)
                koans[number] = SeenKoan(reading, None, outline_px(own, camera), True, each.may_join, part)
        top.readings.append(len(koans))
        places = {number: place for place, number in enumerate(koans)}
        return Table(tuple(replace(it, may_join=places.get(it.may_join)) for it in koans.values()), camera, True, seen)

    def _shows(self, point_mm, ignored):
        hand = self.top.hand
        is_covered = self.top.covered or (hand and abs(point_mm[0] - hand[0]) < 38 and point_mm[1] < hand[1])
        x, y, _ = point_mm
        is_covered = is_covered or any(a < x < c and b < y < d for a, b, c, d in self.top.slabs)
        return not is_covered and not (ignored and ignored(point_mm[None])[0])


def recoloured(koan, old, new):
    return replace(koan, pieces=tuple(replace(p, colour=new) if p.colour is old else p for p in koan))


def mistaking(old, new, chance=1.0):
    """A misreading: with this chance, every piece of one colour is taken for another."""

    def misread(koan):
        keys = tuple(range(len(koan)))
        wrong, right = Alternative(recoloured(koan, old, new), chance, keys), Alternative(koan, 1 - chance, keys)
        return Reading.of([wrong, right] if chance < 1 else [wrong])

    return misread
