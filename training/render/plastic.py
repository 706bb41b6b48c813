"""The plastic of a set of pieces, drawn at random."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from koan.solid import Floats
from koan.words import Colour

#: Linear RGB: the albedo of the opaque colours, and what two walls of the others let through.
PLASTIC = {
    Colour.RED: (0.84, 0.045, 0.055),
    Colour.YELLOW: (0.92, 0.79, 0.09),
    Colour.GREEN: (0.09, 0.6, 0.14),
    Colour.BLUE: (0.08, 0.19, 0.72),
    Colour.ORANGE: (0.95, 0.43, 0.04),
    Colour.PURPLE: (0.42, 0.09, 0.58),
    Colour.CYAN: (0.1, 0.64, 0.78),
    Colour.CLEAR: (0.93, 0.94, 0.95),
    Colour.BLACK: (0.015, 0.015, 0.016),
    Colour.WHITE: (0.82, 0.82, 0.8),
}


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


@dataclass(frozen=True)
class Moulding:
    """What the pieces of one set have in common."""

    density: dict[Colour, Floats]
    surface_share: float
    shadow_tint: float
    shadow_grey: float
    wall_mm: float
    blunt_mm: float
    stretch: Floats
    finish: dict[str, float]
    has_pips: bool
    trapped: float = 1.0


def random_moulding(rng: Generator) -> Moulding:
    depth = log_uniform(rng, 0.6, 2.0)
    smoke = 0.35 * rng.random() ** 2
    purity = 0.8 * rng.random() ** 2

    def density(rgb: tuple[float, float, float]) -> Floats:
        dye = -np.log(rgb) * depth * np.exp(rng.normal(0, 0.17) + rng.normal(0, 0.13, 3))
        return np.asarray(dye - purity * dye.min() + smoke)

    # Edges that are paler than the faces, or a deep shadow seen through them, also mark a nest. The reader must meet
    # both in lone pieces, or it imagines nests. A tint at the surface gives such edges.
    return Moulding(
        density={colour: density(rgb) for colour, rgb in PLASTIC.items()},
        surface_share=float(np.clip(rng.uniform(-0.4, 2.4), 0, 1)),
        shadow_tint=log_uniform(rng, 0.55, 2.0),
        shadow_grey=1 - 0.55 * rng.random() ** 3,
        wall_mm=rng.triangular(1.5, 2.25, 2.35),
        blunt_mm=1.8 * rng.random() ** 1.5,
        stretch=rng.normal(1, (0.01, 0.015)),
        finish={
            "haze": log_uniform(rng, 0.003, 0.14),
            "glow": log_uniform(rng, 0.0003, 0.02),
            "gloss": log_uniform(rng, 0.7, 2.0),
            "bevel": log_uniform(rng, 0.06, 0.7),
            "glint": log_uniform(rng, 0.002, 3),
            "ripple": 0.025 * rng.random() ** 3,
            "frost": 0.04 * rng.random() ** 3,
            "index": rng.uniform(1.45, 1.6),
            "deflected": float(np.clip(rng.uniform(-1.5, 1), 0, 1)),
            "wear": rng.uniform(0.1, 0.55) * (rng.random() < 0.2),
            "wear_mm": rng.uniform(0.25, 1.0),
            "wear_shade": rng.uniform(0.25, 1.05),
        },
        has_pips=rng.random() < 0.85,
        trapped=1 - 0.15 * rng.random() ** 6,
    )


def vivid_moulding(rng: Generator) -> Moulding:
    """Plastic that is dyed deeply and right through, so that its walls show as dark bands. Its blue tends to violet."""
    usual = random_moulding(rng)
    depth = log_uniform(rng, 0.8, 2.2)
    tints = PLASTIC | {Colour.BLUE: (0.13, rng.uniform(0.12, 0.2), rng.uniform(0.5, 0.75))}
    tints[Colour.YELLOW] = (0.92, rng.uniform(0.78, 0.92), 0.09)
    dyes = {hue: -np.log(rgb) * np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.1, 3)) for hue, rgb in tints.items()}
    finish = {"glint": log_uniform(rng, 0.002, 0.4), "haze": log_uniform(rng, 0.01, 0.3), "frost": 0.0}
    finish["deflected"] = rng.random() ** 0.5
    purities = {hue: rng.uniform(0, 0.7) for hue in dyes}
    # In most photographs the warm dyes are so pure that their edges are bright, while those of the others are dark.
    if is_bright := rng.random() < 0.6:
        purities |= {hue: rng.uniform(0.8, 1) for hue in (Colour.RED, Colour.ORANGE, Colour.YELLOW)}
        finish["glow"] = log_uniform(rng, 0.003, 0.04)
    return replace(
        usual,
        density={hue: (dye - purities[hue] * dye.min()) * depth for hue, dye in dyes.items()},
        surface_share=rng.uniform(0, 0.5),
        shadow_tint=log_uniform(rng, 0.3, 1.0),
        shadow_grey=rng.triangular(0.5, 1, 1.02),
        finish=usual.finish | finish,
        trapped=rng.uniform(0.9 if is_bright else 0.6, 1),
    )
