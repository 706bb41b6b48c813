"""What the reader hands on: the koans in one picture, and where they are in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from calibration.camera import Camera
from koan.core import Koan
from koan.reading import Reading, reading_to_json
from koan.solid import Floats, Solid
from koan.words import Colour, Stone

#: (left, top, right, bottom) in pixels.
Box: TypeAlias = tuple[int, int, int, int]
#: The flaw of each koan that may be two, or part of its neighbour.
UNCLEAR_GROUPING = "It is not clear where this koan ends and the next begins."
#: The flaw of pieces that look like the supply.
SUPPLY = "These look like spare pieces, and not a koan."
#: For each colour, the flaw of a koan with a piece that looks like it when it is not in play.
NOT_IN_PLAY = {
    colour: f"A piece looks {colour}, a colour not in play; add it and take another picture, or correct the piece."
    for colour in Colour
}


@dataclass(frozen=True)
class SeenKoan:
    """One koan in a picture. `box_px` is (left, top, right, bottom) around its pieces, within the picture.

    Where the grouping is unclear, either `may_join` is the index in the table of a neighbour that may be part of this
    koan, or `may_part` has the keys of those pieces that may be a koan of their own.
    """

    reading: Reading
    marker: Stone | None
    box_px: Box
    marker_is_sure: bool = True
    may_join: int | None = None
    may_part: frozenset[int] = frozenset()

    @property
    def is_supply(self) -> bool:
        return SUPPLY in self.reading.flaws

    @property
    def sure(self) -> bool:
        """Whether nothing needs the master's check. Doubt about the stone alone does not touch a verdict."""
        return self.reading.sure and self.marker_is_sure


@dataclass(frozen=True, eq=False)
class SeenStone:
    """A marking stone where it lies. `chance` is the probability that it is a stone at all."""

    stone: Stone
    position_mm: Floats
    chance: float = 1.0


class Misfit(NamedTuple):
    """How far the lean (x, y) and the log of the scale of the axis at a place differ from the camera's."""

    place_mm: Floats
    miss: Floats
    #: The standard deviations that `miss` has under a true camera.
    spread: Floats


@dataclass(frozen=True)
class Table:
    """The koans that one picture shows, row by row. `camera` is the calibration, or else the view as estimated.

    `stones` are all the marking stones, whether or not they lie beside a koan. `misfits` are what the calibration was
    judged by, newest first.
    """

    koans: tuple[SeenKoan, ...]
    camera: Camera
    calibrated: bool
    stones: tuple[SeenStone, ...] = ()
    misfits: tuple[Misfit, ...] = ()


@dataclass(frozen=True)
class Followed:
    """A koan where a fixed camera last saw it."""

    koan: Koan
    #: Whether its pixels are as they were.
    is_untouched: bool = True
    #: Whether it has been called or marked, so that pieces put beside it are another koan's.
    is_finished: bool = False
    #: Whether the master has joined or parted it.
    is_settled: bool = False
    stone: SeenStone | None = None
    #: Whether it has stood unmarked while play went on, so that it is likely to be finished too.
    has_waited: bool = False
    #: Whether it is still in doubt where it ends, and the pieces that may be a koan of their own.
    is_unclear: bool = False
    may_part: frozenset[Solid] = frozenset()
    #: Whether only one person builds here, so that what is put beside it is nobody else's.
    has_one_builder: bool = False
    #: Whether the camera has been away since, so that what is new need not have come together.
    is_stale: bool = False
    #: Whether a piece of it seemed to have a colour that is not in play.
    looks_foreign: bool = False


@dataclass(frozen=True)
class Earlier:
    """What a round's earlier pictures have settled.

    From photographs, that is the `koans` that the master vouched for and the last `camera`. From a fixed camera, it is
    the koans that are being `followed`, and the `misfits` of its last reading with the same calibration.
    """

    koans: tuple[Koan, ...] = ()
    camera: Camera | None = None
    followed: tuple[Followed, ...] | None = None
    misfits: tuple[Misfit, ...] = ()


def looks_foreign(reading: Reading) -> bool:
    return any(flaw in reading.flaws for flaw in NOT_IN_PLAY.values())


def outline_px(solids: Sequence[Solid], camera: Camera) -> Box:
    """The box around some pieces, as far as it lies within the picture. It is at least a pixel wide and high."""
    corners = camera.project(np.vstack([solid.vertices for solid in solids]))
    left, top = np.clip(np.floor(corners.min(0)), 0, np.subtract(camera.size_px, 1))
    right, bottom = np.clip(np.ceil(corners.max(0)), (left + 1, top + 1), camera.size_px)
    return int(left), int(top), int(right), int(bottom)


def scaled_box(box: Box, zoom: float) -> Box:
    left, top, right, bottom = (round(edge * zoom) for edge in box)
    return left, top, right, bottom


def overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def table_to_json(table: Table) -> dict[str, Any]:
    """What `zendo read --json` prints: each reading's JSON, with its stone, its box and its pieces' pixels."""
    koans = []
    for seen in table.koans:
        entry = {"marker": seen.marker, **reading_to_json(seen.reading), "sure": seen.sure, "box_px": list(seen.box_px)}
        entry |= {"supply": seen.is_supply, "may_join": seen.may_join, "may_part": sorted(seen.may_part)}
        for piece, solid in zip(entry["pieces"], seen.reading.koan.solids or (), strict=True):
            ends_px = table.camera.project(np.array([solid.tip, solid.base]))
            piece["tip_px"], piece["base_px"] = ends_px.round(1).tolist()
        koans.append(entry)
    return {"koans": koans, "calibrated": table.calibrated, "camera": table.camera.to_json()}
