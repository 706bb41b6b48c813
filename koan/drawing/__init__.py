"""A koan as an SVG from which a person could rebuild it: a view from the side, a plan, and a key."""

import math
import textwrap
from collections.abc import Set

import numpy as np

from koan.core import Koan
from koan.describing import describe, join_with_and
from koan.drawing import shapes
from koan.drawing.panel import Panel
from koan.drawing.projection import OBLIQUE_DEG, Box, View, clearest_bearing_deg, lined_up, overlap_shares
from koan.drawing.scene import Scene, scene_of
from koan.drawing.shapes import INK, tag
from koan.geometry.claims import claim_in_words
from koan.posing.blueprint import blueprint_of
from koan.posing.clusters import cluster_members
from koan.posing.shown import poses_for

# At 150 px wide, the key's 19 units are 9 px.
_WIDTH = 320
_KEY_FONT_SIZE = 19
_ROW_HEIGHT = 26
_SIDE = Box(0, 0, _WIDTH, 204)
_COMPACT_SIDE, _COMPACT_PLAN = Box(0, 0, 240, 204), Box(242, 12, 140, 180)
#: Room for the numbers, at the sides of a view and at its ends.
_MARGINS = (24, 15)
_PLAN_TOP = 208
_PLAN_WIDTH = 166
_KEY_LEFT = 176
#: The plan is as tall as this many rows of the key, at least and at most.
_PLAN_ROWS = (5, 8)
#: Units to the millimetre. Koans that fit are all drawn to one scale, so that sizes can be compared.
_SIDE_SCALE, _PLAN_SCALE, _PARTS_SCALE = 3.0, 1.7, 1.9
#: Once this share of a stacked, hooked or leaning piece is lost among other pieces, such parts are also shown apart.
_CROWDED = 0.3
_PARTS_IN_A_ROW = 3
_PARTS_HEIGHT = 138
_NOTES_SHOWN = 8
_NOTE_CHARACTERS = 32


def view_bearing_deg(koan: Koan) -> float:
    """The bearing from which a koan is clearest. At 0 the viewer looks along +y, and at 90 along -x."""
    return clearest_bearing_deg(poses_for(koan), _SIDE.shrunk(*_MARGINS))


def draw_svg(
    koan: Koan, highlight: Set[int] = frozenset(), *, bearing_deg: float | None = None, compact: bool = False
) -> str:
    """An SVG for a file or to put inline, where it is as wide as its container and in the colour of the text.

    Pieces are numbered index + 1, and their elements have `data-piece="index"`. Those in `highlight` are ringed, and
    the rest are dimmed. A `compact` drawing has just the two views, side by side, for a page that lists the pieces
    and overruled facts itself.
    """
    scene = scene_of(koan)
    everything = range(len(koan))
    marked = frozenset(highlight).intersection(everything)
    bearing = clearest_bearing_deg(scene.solids, _SIDE.shrunk(*_MARGINS)) if bearing_deg is None else bearing_deg

    def panel(elevation_deg: float, box: Box, scale: float, size: float) -> Panel:
        view = View(bearing, elevation_deg).fitted(scene.solids, box.shrunk(*(m * size for m in _MARGINS)), scale)
        return Panel(koan, everything, scene.solids, marked, view, box, size, scene.arrows, scene.contacts)

    rows = min(max(len(koan), _PLAN_ROWS[0]), _PLAN_ROWS[1])
    plan = _COMPACT_PLAN if compact else Box(1, _PLAN_TOP, _PLAN_WIDTH, _ROW_HEIGHT * rows)
    side = panel(OBLIQUE_DEG, _COMPACT_SIDE if compact else _SIDE, _SIDE_SCALE, 1)
    picture = tag("g", side.side_view(), class_="koan-side")
    picture += tag("g", _backdrop(plan), panel(90, plan, _PLAN_SCALE, 0.75).plan_view(), class_="koan-plan")
    width = plan.left + plan.width + 1
    bottom = side.box.height
    if not compact:
        key, bottom = _key(koan, marked, plan)
        parts, bottom = _parts(koan, side, bottom)
        notes, bottom = _notes(scene, bottom)
        picture = picture + key + parts + notes
        width = _WIDTH
    label = describe(koan)
    if marked:
        label += f" Highlighted: {join_with_and([str(index + 1) for index in sorted(marked)])}."
    return shapes.svg_document(tag("g", picture, aria_hidden="true"), f"0 0 {width} {math.ceil(bottom) + 2}", label)


def _backdrop(box: Box) -> str:
    return tag("rect", x=box.left, y=box.top, width=box.width, height=box.height, rx=10, fill=INK, fill_opacity=0.07)


def _key(koan: Koan, marked: frozenset[int], plan: Box) -> tuple[str, float]:
    """Each piece's number, colour in words and pips: beside the plan, and then in two columns below it."""
    rows = []
    bottom = plan.top + plan.height
    beside = min(len(koan), _PLAN_ROWS[1])
    first_y = plan.top + (plan.height - _ROW_HEIGHT * (beside - 1)) / 2
    for index, piece in enumerate(koan):
        left, y = _KEY_LEFT, first_y + _ROW_HEIGHT * index
        if index >= beside:
            row, column = divmod(index - beside, 2)
            left, y = (14, _KEY_LEFT)[column], first_y + _ROW_HEIGHT * (beside + row) + 4
        bottom = max(bottom, y + _ROW_HEIGHT / 2)
        badge = shapes.badge(index, piece.colour, np.array([left + 12, y]), 10, ringed=index in marked)
        name = tag("text", piece.colour, x=left + 28, y=y + 6, font_weight=700 if index in marked else 400)
        pips = [tag("circle", cx=left + 113 + 11.5 * pip, cy=y + 0.5, r=4.2) for pip in range(piece.size.pips)]
        rows.append(tag("g", badge, name, *pips, data_piece=str(index)))
    return tag("g", *rows, fill=INK, font_size=_KEY_FONT_SIZE, class_="koan-key"), bottom


def _parts(koan: Koan, side: Panel, top: float) -> tuple[str, float]:
    """The stacks, nests, hooks and leans one by one, if the side view is too crowded to make them out."""
    blueprint = blueprint_of(koan)
    groups = [members for column in blueprint.columns if len(members := cluster_members(blueprint, column)) > 1]
    shares = overlap_shares(side.solids, side.view)
    if not any(np.delete(shares[:, group], group, axis=0).sum(0).max() > _CROWDED for group in groups):
        return "", top
    rows = []
    for start in range(0, len(groups), _PARTS_IN_A_ROW):
        row = groups[start : start + _PARTS_IN_A_ROW]
        solids = lined_up([[side.solids[i] for i in group] for group in row], gap_mm=22)
        box = Box(1, top + 6, _WIDTH - 2, _PARTS_HEIGHT)
        view = View(0, OBLIQUE_DEG / 2).fitted(solids, box.shrunk(28, 10), _PARTS_SCALE)
        panel = Panel(koan, [i for group in row for i in group], solids, side.highlight, view, box, 0.85)
        rows.append(_backdrop(box) + panel.side_view())
        top = box.top + box.height
    return tag("g", *rows, class_="koan-parts"), top


def _notes(scene: Scene, top: float) -> tuple[str, float]:
    """The facts that the picture alone would get wrong, in words."""
    notes = [claim_in_words(claim) for claim in scene.notes]
    if not notes:
        return "", top
    if len(notes) > _NOTES_SHOWN:
        notes[_NOTES_SHOWN - 1 :] = [f"{len(notes) - _NOTES_SHOWN + 1} more"]
    unbroken = "; ".join(note.replace(" ", "_") for note in notes)
    lines = [line.replace("_", " ") for line in textwrap.wrap(f"Note: {unbroken}.", _NOTE_CHARACTERS)]
    texts = [tag("text", line, x=3, y=top + 22 * (count + 1)) for count, line in enumerate(lines)]
    return tag("g", *texts, fill=INK, font_size=17, font_style="italic", class_="koan-notes"), top + 22 * len(lines) + 6
