"""Turns a table's grouped axes into koans, each with everything that is in doubt about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibration.camera import Camera
from koan.solid import Floats, Solid
from koan.words import Colour
from vision.networks.encoding import SLOTS
from vision.pipeline.candidates import Candidate, in_colour
from vision.pipeline.doubt import hiding, quality
from vision.pipeline.doubt.alternatives import ViewDoubt, read_koan
from vision.pipeline.doubt.unexplained import UNEXPLAINED, has_unexplained_plastic
from vision.pipeline.doubt.whole_koan import chance_of_none_behind
from vision.pipeline.grouping.groups import Group
from vision.table import SeenKoan, outline_px


@dataclass(frozen=True)
class PictureContext:
    """What holds for all the koans of a picture. `view` is the camera as it was read, and `shown` at its own size."""

    view: Camera
    shown: Camera
    colours: Sequence[Colour]
    view_doubt: ViewDoubt
    flaws: Sequence[str]
    obstacles_px: Floats
    pieces: Sequence[Solid]
    has_stones: bool


def seen_koan(group: Group, candidates: Sequence[Candidate], context: PictureContext) -> SeenKoan:
    """One koan with its flaws and doubts. `candidates` are as `vision.pipeline.candidates.koans_of` gives them."""
    likely = [each for each in candidates if each.is_likely]
    axes = [in_colour(each, context.colours) for each in likely]
    own = {id(solid) for each in likely for solid in each.axis.solids}
    others = [solid for solid in context.pieces if id(solid) not in own]
    flaws = [
        *group.flaws,
        *[hiding.COVERED] * hiding.is_covered(axes, context.view, context.obstacles_px),
        *[hiding.BEHIND] * hiding.is_behind(axes, others, context.view),
        *quality.foreign_colours(candidates, context.colours),
        *context.flaws,
        *quality.flaws(candidates, context.view),
    ]
    reading = read_koan(candidates, context.colours, flaws, context.view_doubt)
    if has_unexplained_plastic([each.prediction for each in likely], reading, others, context.colours):
        reading = replace(reading, flaws=(*reading.flaws, UNEXPLAINED))
    hidden = hiding.hidden_share(axes, context.pieces, context.view)
    reading = reading.scaled(group.chance * chance_of_none_behind(hidden))
    apart = {group.axes.index(axis) for axis in group.may_part}
    lacks_stone = not group.marker and context.has_stones
    return SeenKoan(
        reading,
        group.marker,
        outline_px(reading.koan.solids or (), context.shown),
        group.marker_is_sure and not (lacks_stone and hidden > hiding.COULD_HIDE_A_STONE),
        group.may_join,
        frozenset(key for key in reading.alternatives[0].keys if key // SLOTS in apart),
    )
