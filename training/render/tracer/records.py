"""What the tracer is told of a scene. Its C++ structures are written from these, so the two cannot differ."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Records: TypeAlias = NDArray[np.void]

MAX_PLANES = 20
MAX_LIGHTS = 4
#: A body is an ellipsoid (`frame` maps it to the unit ball) unless it has planes. A pyramid has `hollow` ones too.
BODY = np.dtype(
    [
        ("centre", "f4", 3),
        ("reach", "f4"),
        ("plane_count", "i4"),
        ("planes", "f4", (MAX_PLANES, 4)),
        ("is_hollow", "i4"),
        ("hollow", "f4", (4, 4)),
        ("frame", "f4", (3, 3)),
        ("is_glass", "i4"),
        ("is_obstacle", "i4"),
        ("colour", "f4", 3),  # albedo, or the colour of the haze in glass
        ("absorb", "f4", 3),  # per millimetre
        ("film", "f4", 3),  # transmittance of each surface
        ("shadow", "f4", 3),  # transmittance of one wall, for light on its way to the table
        ("deflected", "f4"),  # what that light loses where it grazes a wall, or runs along inside one
        ("haze", "f4"),
        ("glow", "f4"),  # haze per millimetre travelled
        ("gloss", "f4"),
        ("bevel", "f4"),
        ("glint", "f4"),
        ("ripple", "f4"),
        ("frost", "f4"),  # how far the normal is scattered, in radians
        ("index", "f4"),  # of refraction
        ("trapped", "f4"),  # what a total internal reflection keeps
        ("wear", "f4"),  # how much of its colour an edge has lost
        ("wear_mm", "f4"),
        ("wear_shade", "f4"),
        ("pips", "i4"),
        ("dots", "f4"),
    ]
)
#: `colour` is the light's share of the table's illumination; `radius` is angular. The first is the sky, whose
#: `spots` are the brightness of many small lamps on the ceiling, which show only where they are mirrored.
LIGHT = np.dtype([("direction", "f4", 3), ("radius", "f4"), ("colour", "f4", 3), ("spots", "f4")])
#: One picture's camera, the gloss of its table, and how many of the bodies and lights given with it are used.
SHOT = np.dtype(
    [
        ("eye", "f4", 3),
        ("pixel_to_ray", "f4", (3, 3)),
        ("polish", "f4"),
        ("seed", "i4"),
        ("body_count", "i4"),
        ("light_count", "i4"),
    ]
)


def _member(name: str, field: np.dtype[np.generic]) -> str:
    if not field.shape:
        return f"{'int' if field.kind == 'i' else 'float'} {name};"
    *counts, width = field.shape
    return f"{'Vector' if width == 3 else 'Plane'} {name}{''.join(f'[{count}]' for count in counts)};"


def declarations() -> str:
    """The records as C++. Three numbers are a `Vector`, and four a `Plane`."""
    records = {"Body": BODY, "Light": LIGHT, "Shot": SHOT}
    return "".join(
        f"struct {title} {{ {' '.join(_member(name, record[name]) for name in record.names or ())} }};\n"
        for title, record in records.items()
    )


def fill(record: np.void, **fields: ArrayLike) -> None:
    for name, value in fields.items():
        record[name] = value
