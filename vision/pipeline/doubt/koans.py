"""Turns a table's grouped axes into koans, each with everything that is in doubt about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibration.camera import Camera
from koan.solid import Floats, Solid
from koan.words import Colour
from vision.networks.encoding import SLOTS
from vision.pipeline.candidates import Candidate, in_colour
from vision.pipeline.doubt import hiding, quality
from vision.pipeline.doubt.alternatives import Looseness, read_koan
from vision.pipeline.grouping import Group
from vision.table import SeenKoan, outline_px


@dataclass(frozen=True)
class Circumstances:
    """What holds for all the koans of a picture. `view` is the camera as it was read, and `shown` at its own size."""

    view: Camera
    shown: Camera
    colours: Sequence[Colour]
    loose: Looseness
    flaws: Sequence[str]
    obstacles_px: Floats
    pieces: Sequence[Solid]
    is_mostly_marked: bool


def seen_koan(group: Group, candidates: Sequence[Candidate], table: Circumstances) -> SeenKoan:
    """One koan with its flaws and doubts. `candidates` are as `vision.pipeline.candidates.koans_of` gives them."""
    likely = [each for each in candidates if each.is_likely]
    axes = [in_colour(each, table.colours) for each in likely]
    own = {solid for each in likely for solid in each.axis.solids}
    flaws = [
        *group.flaws,
        *hiding.flaws(axes, table.view, table.obstacles_px),
        *quality.foreign_colours(candidates, table.colours),
        *table.flaws,
        *quality.flaws(candidates, table.view, [solid for solid in table.pieces if solid not in own]),
    ]
    reading = read_koan(candidates, table.colours, flaws, table.loose)
    apart = {group.axes.index(axis) for axis in group.may_part}
    lacks_stone = not group.marker and table.is_mostly_marked
    return SeenKoan(
        reading,
        group.marker,
        outline_px(reading.koan.solids or (), table.shown),
        group.marker_is_sure and not (lacks_stone and hiding.could_hide_a_stone(axes, table.pieces, table.view)),
        group.may_join,
        frozenset(key for key in reading.alternatives[0].keys if key // SLOTS in apart),
    )
