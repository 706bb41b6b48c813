"""Turns and spaces a koan's pieces at random, in the ways that rules about direction and distance are made of."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from companion.rules.pyramids.changes import piece_name
from koan.core import Koan, Relation
from koan.geometry import derive, heading_rad
from koan.posing.builders import beside, flat, towards, upright
from koan.solid import Floats, Solid
from koan.words import Colour, Orientation, Size

#: Eighths of a turn from another piece's heading. Each is well clear of the edge of every word's tolerance.
_TURNS = (0, 4, 2, 1)
#: Equal gaps tie, and unequal ones clearly do not.
_GAPS_MM = (5.0, 5.0, 16.0, 30.0, 46.0)
_TOUCHING_MM = 0.3


def _lies(solid: Solid) -> bool:
    return bool(solid.tip[2] < 1)


class _Style:
    """One arrangement's own odds, so that pieces that all point one way, or all stand in a row, turn up often."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._turns = [rng.random() ** 4 for _ in _TURNS]
        self._moves = [rng.random() ** 4 for _ in range(3)]
        self._row_rad = rng.choice((1, 2, 2, 3)) * math.tau / 8

    def put(self, group: Sequence[Solid], placed: Sequence[Solid]) -> list[Solid]:
        """The group tip to tip with a piece, at the end of a row, or beside a piece."""
        rng = self._rng
        handle = next((solid for solid in reversed(group) if _lies(solid)), group[0])
        if not placed:
            return _moved(group, handle, handle.centre, np.zeros(3), 0.0)
        lying = [solid for solid in placed if _lies(solid)]
        [turn] = rng.choices(_TURNS, self._turns)
        anchor = rng.choice(lying if lying and _lies(handle) else placed)
        heading = heading_rad(anchor) + rng.choice((-1, 1)) * turn * math.tau / 8
        [move] = rng.choices(("tips", "row", "beside"), self._moves)
        if move == "tips" and _lies(handle) and _lies(anchor):
            heading = heading_rad(anchor) + rng.choice((1, 2, 2, 3)) * math.tau / 4
            spot = anchor.tip + (towards(heading_rad(anchor)) - towards(heading)) * _TOUCHING_MM / 2
            return _moved(group, handle, handle.tip, spot, heading)
        start = placed[0] if move == "row" else rng.choice(placed)
        bearing = self._row_rad + math.tau / 8 * (rng.choice((0, 4)) if move == "row" else rng.randrange(8))
        return beside(
            _moved(group, handle, handle.centre, start.centre, heading), placed, bearing, rng.choice(_GAPS_MM)
        )

    def tie(
        self, koan: Koan, members: Sequence[int], group: Sequence[Solid], placed: dict[int, Solid]
    ) -> list[Solid] | None:
        """The group where it keeps one of its touches or rays with the pieces that are placed, if it has any."""
        rng = self._rng
        pairs = [(i, j) for i in members for j in placed]
        ties = [
            (i, j)
            for i, j in pairs
            if j in koan.pieces[i].touches | koan.pieces[i].points_at or i in koan.pieces[j].points_at
        ]
        if not ties:
            return None
        i, j = rng.choice(ties)
        own, other = group[members.index(i)], placed[j]
        heading = heading_rad(other) + rng.choice((-1, 1)) * rng.choices(_TURNS, self._turns)[0] * math.tau / 8
        if i in koan.pieces[j].points_at:
            bearing = heading_rad(other)
        else:
            bearing = heading + math.pi if j in koan.pieces[i].points_at else rng.randrange(8) * math.tau / 8
        gap_mm = _TOUCHING_MM if j in koan.pieces[i].touches else rng.choice(_GAPS_MM)
        return beside(_moved(group, own, own.centre, other.centre, heading), list(placed.values()), bearing, gap_mm)


def _moved(group: Sequence[Solid], handle: Solid, pivot: Floats, spot: Floats, heading: float) -> list[Solid]:
    """The group with its handle turned to a heading about a pivot, and that pivot over a spot."""
    return [solid.turned(heading - heading_rad(handle), pivot).moved((spot - pivot) * (1, 1, 0)) for solid in group]


def arrangements(koan: Koan, rng: Random) -> Iterator[Koan]:
    """Other ways to set out a posed koan's stacks and loose pieces, without end. Touches and rays may come and go."""
    solids = koan.solids or ()
    # What moves as one: the pieces that are built together, or also those that touch or point.
    choices = koan.groups(), koan.groups(Relation)
    while len(choices[0]) > 1:
        style = _Style(rng)
        groups = rng.choice(choices)
        keeps_ties = rng.random() < 0.7
        placed: dict[int, Solid] = {}
        for members in rng.sample(groups, len(groups)):
            group = [solids[index] for index in members]
            tied = style.tie(koan, members, group, placed) if keeps_ties else None
            placed.update(zip(members, tied or style.put(group, list(placed.values())), strict=True))
        yield derive([placed[index] for index in range(len(solids))])


def changed_in_place(koan: Koan, colours: Sequence[Colour], rng: Random) -> tuple[str, Koan] | None:
    """A posed koan with one random change, and the change in words. Every other piece stays where it is."""
    solids = list(koan.solids or ())
    members = rng.choice(koan.groups())
    rest = [solid for index, solid in enumerate(solids) if index not in members]
    index = rng.choice(members)
    name = piece_name([(solid.colour, solid.size) for solid in solids], index)
    colour, size = rng.choice(colours), rng.choice(list(Size))
    change = rng.choice(("recolour", "remove", "turn", "move", "move", "add", "add"))
    if change == "recolour" and colour is not solids[index].colour:
        solids[index] = replace(solids[index], colour=colour)
        return f"make {name} {colour}", derive(solids)
    if change == "add":
        lies = rng.random() < 0.5
        added = _Style(rng).put([(flat if lies else upright)((colour, size))], solids)
        return f"add {'a flat' if lies else 'an upright'} {size} {colour} as drawn", derive([*solids, *added])
    if len(members) > 1 or not rest:
        return None
    if change == "remove":
        return f"take away {name}", derive(rest)
    if change == "turn" and koan.pieces[index].orientation is Orientation.FLAT:
        heading = heading_rad(rng.choice(solids)) + rng.randrange(8) * math.tau / 8
        [solids[index]] = _moved([solids[index]], solids[index], solids[index].centre, solids[index].centre, heading)
        return f"turn {name} as drawn", derive(solids)
    [solids[index]] = _Style(rng).put([solids[index]], rest)
    return f"move {name} as drawn", derive(solids)
