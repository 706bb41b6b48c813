"""Things on the table that are not pieces: stones, dice, pencils, coins, mugs, blocks and hands."""

import colorsys
import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from koan.solid import UP, Floats, aimed, rotation_z
from koan.words import Stone


@dataclass(frozen=True)
class Prop:
    """An ellipsoid, or with `sides` a prism along its own z. `colour` is linear RGB; `dots` is a pip spacing in mm."""

    centre_mm: Floats
    radii_mm: Floats
    rotation: Floats
    colour: Floats
    sides: int = 0
    glass: bool = False
    gloss: float = 1.0
    dots: float = 0.0
    stone: Stone | None = None

    @property
    def could_hide(self) -> bool:
        """Whether it is opaque, and large enough to hide a piece."""
        return not self.glass and (self.girth_mm > 17 or bool(self.centre_mm[2] > 8.5 and self.radii_mm.max() > 25))

    @property
    def girth_mm(self) -> float:
        """How far its outline, seen from above, reaches from its `spine`."""
        return float(np.sort(self.radii_mm)[1]) * (1.3 if self.sides == 4 else 1)

    @property
    def spine(self) -> Floats:
        longest = int(self.radii_mm.argmax())
        reach = max(0.0, float(self.radii_mm[longest]) - self.girth_mm)
        along = np.linspace(-reach, reach, 2 + int(reach // 5))
        return np.asarray(self.centre_mm + along[:, None] * self.rotation[:, longest])


def random_colour(
    rng: Generator, saturation: tuple[float, float] = (0, 1), value: tuple[float, float] = (0.1, 1)
) -> Floats:
    """Linear RGB of any hue."""
    return np.power(colorsys.hsv_to_rgb(rng.random(), rng.uniform(*saturation), rng.uniform(*value)), 2.2)


def _standing(rng: Generator, spot_mm: Floats, radii: tuple[float, float, float]) -> tuple[Floats, Floats, Floats]:
    return spot_mm + UP * radii[2], np.array(radii), rotation_z(rng.uniform(0, math.pi))


def _oval(rng: Generator, spot_mm: Floats) -> tuple[Floats, Floats, Floats]:
    radius = rng.uniform(7.5, 11)
    return _standing(rng, spot_mm, (radius, radius * rng.uniform(0.88, 1), rng.uniform(3, 5.5)))


def marking_stone(rng: Generator, stone: Stone, spot_mm: Floats) -> Prop:
    shade = rng.uniform(0.6, 0.92) if stone is Stone.WHITE else rng.uniform(0.004, 0.035)
    return Prop(*_oval(rng, spot_mm), shade * rng.uniform(0.92, 1.05, 3), gloss=rng.uniform(0.4, 2.2), stone=stone)


def coin(rng: Generator, spot_mm: Floats, most_tinted: float = 1.5) -> Prop:
    """A coin of any metal from silver to copper, or with less `most_tinted` a pale one."""
    radius = rng.uniform(8, 15)
    metal = np.array([0.8, 0.6, 0.3]) ** rng.uniform(0, most_tinted) * rng.uniform(0.2, 1.5)
    return Prop(*_standing(rng, spot_mm, (radius, radius, 0.9)), metal, 18, gloss=rng.uniform(1, 8))


def skin_colour(rng: Generator) -> Floats:
    return np.asarray(np.power([0.75, 0.45, 0.33], rng.uniform(0.6, 3)) * rng.uniform(0.4, 1))


def _hand(rng: Generator, spot_mm: Floats) -> list[Prop]:
    skin = skin_colour(rng)
    heading = math.atan2(spot_mm[1], spot_mm[0]) + rng.normal(0, 0.4)
    turn = rotation_z(heading)
    parts = [Prop(spot_mm + turn @ (100, 0, 16), np.array([48.0, 42, 16]), turn, skin, gloss=0.1)]
    for finger in range(-2, 2):
        splay = rotation_z(heading - (finger + 0.5) * rng.uniform(0.02, 0.2))
        centre = spot_mm + turn @ (42 + rng.uniform(0, 12), (finger + 0.5) * 19, 9)
        parts.append(Prop(centre, np.array([42.0, 9, 8]), splay, skin * rng.uniform(0.9, 1.1), gloss=0.1))
    return parts


def reaching_arm(rng: Generator, spot_mm: Floats) -> list[Prop]:
    """A hand and its sleeve held over the pieces, with the fingers at a spot."""
    lift = UP * rng.uniform(45, 90)
    hand = _hand(rng, spot_mm)
    palm = hand[0]
    radius = rng.uniform(28, 45)
    centre = palm.centre_mm + palm.rotation @ (150, 0, 20)
    sleeve = Prop(centre, np.array([140, radius, radius]), palm.rotation, random_colour(rng, (0, 0.8)), gloss=0.02)
    return [replace(part, centre_mm=part.centre_mm + lift) for part in (*hand, sleeve)]


def random_clutter(rng: Generator, spot_mm: Floats) -> list[Prop]:
    """The parts of one thing that might lie on a game table."""
    names = ["marker", "glass", "bead", "die", "pencil", "coin", "mug", "block", "hand"]
    match rng.choice(names, p=[0.2, 0.17, 0.05, 0.14, 0.1, 0.12, 0.04, 0.12, 0.06]):
        case "marker" if np.abs(spot_mm).max() < 60:
            return [marking_stone(rng, Stone.WHITE if rng.random() < 0.5 else Stone.BLACK, spot_mm)]
        case "glass" | "marker":
            green = np.array([0.2, 0.8, 0.3]) ** rng.uniform(0.5, 2)
            colour = green if rng.random() < 0.6 else random_colour(rng, (0, 0.8), (0.8, 1))
            return [Prop(*_oval(rng, spot_mm), colour, glass=True)]
        case "bead":
            return [Prop(*_oval(rng, spot_mm), random_colour(rng, (0.5, 1), (0.5, 1)))]
        case "die":
            half = rng.uniform(6, 9.5)
            colour = np.full(3, rng.uniform(0.6, 0.9)) if rng.random() < 0.4 else random_colour(rng)
            dots = half * 0.55 * (rng.random() < 0.6)
            return [Prop(*_standing(rng, spot_mm, (half, half, half)), colour, 4, dots=dots)]
        case "pencil":
            radius = rng.uniform(3, 5.5)
            lie = aimed(rng.uniform(0, math.pi), math.pi / 2)
            radii = np.array([radius, radius, rng.uniform(30, 85)])
            return [Prop(spot_mm + UP * radius, radii, lie, random_colour(rng), int(rng.choice([6, 12])))]
        case "coin":
            return [coin(rng, spot_mm)]
        case "mug":
            radius = rng.uniform(18, 40)
            return [Prop(*_standing(rng, spot_mm * 1.5, (radius, radius, rng.uniform(8, 20))), random_colour(rng), 18)]
        case "block":
            halves = (rng.uniform(5, 32), rng.uniform(4, 20), rng.uniform(1, 8))
            return [Prop(*_standing(rng, spot_mm, halves), random_colour(rng), 4, gloss=rng.random())]
        case _:
            return _hand(rng, spot_mm)
