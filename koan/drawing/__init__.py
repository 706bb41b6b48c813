"""A koan as an SVG from which a person could rebuild it: a view from the side, and a plan if that hides something."""

import math
import textwrap
from collections.abc import Set

import numpy as np

from koan.core import Koan
from koan.describing import describe, join_with_and
from koan.drawing import shapes
from koan.drawing.panel import Panel
from koan.drawing.projection import OBLIQUE_DEG, Box, View, clearest_bearing_deg, lined_up, needs_plan, overlap_shares
from koan.drawing.scene import Scene, scene_of
from koan.drawing.shapes import INK, tag
from koan.geometry.claims import claim_in_words, pieces_in
from koan.posing.blueprint import blueprint_of
from koan.posing.shown import poses_for

# At 150 px wide, the key's 19 units are 9 px.
_WIDTH = 320
_KEY_FONT_SIZE = 19
_ROW_HEIGHT = 26
_SIDE = Box(0, 0, _WIDTH, 204)
#: Every compact drawing has this one frame, so that they tile.
_COMPACT = Box(0, 0, 383, 204)
_COMPACT_SIDE, _COMPACT_PLAN = Box(0, 0, 240, 204), Box(242, 12, 140, 180)
_PLAN = Box(1, 208, _WIDTH - 2, 130)
#: Room at the sides of a view and at its ends, without numbers and with them.
_MARGINS, _NUMBER_MARGINS = (8, 7), (26, 15)
#: Units to the millimetre. Koans that fit are all drawn to one scale, so that sizes can be compared.
_SIDE_SCALE, _PLAN_SCALE, _PARTS_SCALE = 3.6, 1.9, 1.9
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
    koan: Koan,
    highlight: Set[int] = frozenset(),
    *,
    bearing_deg: float | None = None,
    compact: bool = False,
    numbered: bool | None = None,
) -> str:
    """An SVG for a file or to put inline, where it is as wide as its container and in the colour of the text.

    Pieces' elements have `data-piece="index"`. Those in `highlight` are ringed, and the rest are dimmed. A `compact`
    drawing has only the picture, for a page that gives overruled facts itself. In a `numbered` one, which by default
    is any other, pieces are labelled index + 1 for a text that refers to them.
    """
    scene = scene_of(koan)
    everything = range(len(koan))
    marked = frozenset(highlight).intersection(everything)
    numbered = not compact if numbered is None else numbered
    noted = () if compact else (index for claim in scene.notes for index in pieces_in(claim))
    numbers = frozenset(everything if numbered else noted)
    bearing = clearest_bearing_deg(scene.solids, _SIDE.shrunk(*_MARGINS)) if bearing_deg is None else bearing_deg
    held = {(index, other) for index, piece in enumerate(koan) for other in piece.rests_on}
    with_plan = needs_plan(scene.solids, View(bearing, OBLIQUE_DEG), held)

    def panel(elevation_deg: float, box: Box, scale: float, size: float, shown: frozenset[int]) -> Panel:
        room = box.shrunk(*(_NUMBER_MARGINS if shown else _MARGINS))
        view = View(bearing, elevation_deg).fitted(scene.solids, room, scale)
        return Panel(koan, everything, scene.solids, marked, shown, view, box, size, scene.arrows, scene.contacts)

    frame = _COMPACT if compact else _SIDE
    side = panel(OBLIQUE_DEG, _COMPACT_SIDE if compact and with_plan else frame, _SIDE_SCALE, 1, numbers)
    picture = tag("g", side.side_view(), class_="koan-side")
    bottom = frame.height
    if with_plan:
        box = _COMPACT_PLAN if compact else _PLAN
        plan = panel(90, box, _PLAN_SCALE, 0.75, frozenset())
        picture += tag("g", _backdrop(box), plan.plan_view(), class_="koan-plan")
        bottom = max(bottom, box.top + box.height)
    if not compact:
        parts, bottom = _parts(koan, side, bottom)
        key, bottom = _key(koan, marked, bottom) if numbered else ("", bottom)
        notes, bottom = _notes(scene, bottom)
        picture += parts + key + notes
    label = describe(koan)
    if marked:
        label += f" Highlighted: {join_with_and([str(index + 1) for index in sorted(marked)])}."
    view_box = f"0 0 {frame.width} {math.ceil(bottom) + 2}"
    return shapes.svg_document(tag("g", picture, aria_hidden="true"), view_box, label)


def _backdrop(box: Box) -> str:
    return tag("rect", x=box.left, y=box.top, width=box.width, height=box.height, rx=10, fill=INK, fill_opacity=0.07)


def _key(koan: Koan, marked: frozenset[int], top: float) -> tuple[str, float]:
    """Each piece's number, colour in words and pips, in two columns."""
    rows = []
    for index, piece in enumerate(koan):
        row, column = divmod(index, 2)
        left = 8 + column * _WIDTH / 2
        y = top + _ROW_HEIGHT * (row + 0.5) + 4
        badge = shapes.badge(index, np.array([left + 13, y]), 13)
        name = tag("text", piece.colour, x=left + 33, y=y + 6, font_weight=700 if index in marked else 400)
        first_pip = left + 47 + 10.5 * len(piece.colour)
        pips = [tag("circle", cx=first_pip + 11.5 * pip, cy=y + 0.5, r=4.2) for pip in range(piece.size.pips)]
        rows.append(tag("g", badge, name, *pips, data_piece=str(index)))
    bottom = top + _ROW_HEIGHT * math.ceil(len(koan) / 2) + 4
    return tag("g", *rows, fill=INK, font_size=_KEY_FONT_SIZE, class_="koan-key"), bottom


def _parts(koan: Koan, side: Panel, top: float) -> tuple[str, float]:
    """The stacks, nests, hooks and leans one by one, if the side view is too crowded to make them out."""
    groups = [list(members) for members in blueprint_of(koan).clusters if len(members) > 1]
    shares = overlap_shares(side.solids, side.view)
    if not any(np.delete(shares[:, group], group, axis=0).sum(0).max() > _CROWDED for group in groups):
        return "", top
    rows = []
    for start in range(0, len(groups), _PARTS_IN_A_ROW):
        row = groups[start : start + _PARTS_IN_A_ROW]
        solids = lined_up([[side.solids[i] for i in group] for group in row], gap_mm=22)
        box = Box(1, top + 6, _WIDTH - 2, _PARTS_HEIGHT)
        view = View(0, OBLIQUE_DEG / 2).fitted(solids, box.shrunk(28, 10), _PARTS_SCALE)
        shown = [i for group in row for i in group]
        panel = Panel(koan, shown, solids, side.highlight, side.numbered, view, box, 0.85)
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
