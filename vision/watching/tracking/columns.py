"""A reading as its columns: the pieces on one axis, which come and go together and are told apart by their places."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from koan.core import Piece, Relation
from koan.geometry import share_axis
from koan.reading import Reading
from koan.solid import Floats, Solid
from koan.words import Colour, Orientation, Size
from vision.pipeline.grouping.gaps import connected_sets
from vision.table import UNCLEAR_GROUPING

#: A column's pieces, innermost first.
Kinds: TypeAlias = tuple[tuple[Colour, Size, Orientation], ...]
#: The reader gave a column's other looks at least this chance, or they are not taken for the same pieces misread.
_CONCEIVABLE = 0.004


def solid_of(piece: Piece) -> Solid:
    assert piece.solid, "The camera's readings have poses."
    return piece.solid


def solids_of(reading: Reading) -> list[Solid]:
    return [solid_of(piece) for piece in reading.koan]


def kinds_of(pieces: Sequence[Piece]) -> Kinds:
    return tuple((piece.colour, piece.size, piece.orientation) for piece in pieces)


@dataclass(frozen=True, eq=False)
class Column:
    """The pieces on one axis. `members` has their indices, innermost first, in each of the reading's alternatives."""

    reading: Reading
    members: tuple[tuple[int, ...], ...]

    def pieces(self, alternative: int = 0) -> list[Piece]:
        return [self.reading.alternatives[alternative].koan.pieces[index] for index in self.members[alternative]]

    @cached_property
    def solids(self) -> list[Solid]:
        return [solid_of(piece) for piece in self.pieces()]

    @property
    def keys(self) -> frozenset[int]:
        return frozenset(self.reading.alternatives[0].keys[index] for index in self.members[0])

    @cached_property
    def at_mm(self) -> Floats:
        """(2,): where it is on the table."""
        return self.solids[-1].centre[:2]

    @cached_property
    def heading_rad(self) -> float | None:
        x, y, _ = self.solids[-1].axis
        return math.atan2(y, x) if math.hypot(x, y) > 0.3 else None

    @cached_property
    def vertices(self) -> Floats:
        return np.vstack([solid.vertices for solid in self.solids])

    @cached_property
    def appearances(self) -> list[Kinds]:
        """What it may look like from outside, likeliest first."""
        return [
            kinds_of([piece for piece in self.pieces(index) if not piece.inside])
            for index, each in enumerate(self.reading.alternatives)
            if not index or each.probability >= _CONCEIVABLE
        ]

    def may_be(self, other: "Column") -> bool:
        return self.appearances[0] in other.appearances or other.appearances[0] in self.appearances

    @property
    def name(self) -> str:
        """Such as "small red piece" or "stack with the small red piece on top"."""
        top = self.pieces()[-1]
        piece = f"{top.size} {top.colour} piece"
        return piece if len(self.appearances[0]) <= 1 else f"stack that ends in the {piece}"


def columns_of(reading: Reading) -> list[Column]:
    solids = solids_of(reading)
    keys = reading.alternatives[0].keys
    groups = connected_sets(np.array([[a is b or share_axis(a, b) for b in solids] for a in solids]))
    by_key = {keys[index]: number for number, group in enumerate(groups) for index in group}
    places = np.array([solids[group[0]].centre[:2] for group in groups])
    members: list[list[tuple[int, ...]]] = [[] for _ in groups]
    for each in reading.alternatives:
        theirs = [solid_of(piece) for piece in each.koan]
        homes = [
            by_key[key] if key in by_key else int(np.linalg.norm(places - solid.centre[:2], axis=1).argmin())
            for key, solid in zip(each.keys, theirs, strict=True)
        ]
        outwards = sorted(range(len(theirs)), key=[float(solid.tip @ solid.axis) for solid in theirs].__getitem__)
        for number, listed in enumerate(members):
            listed.append(tuple(index for index in outwards if homes[index] == number))
    return [Column(reading, tuple(listed)) for listed in members]


def reading_of(columns: Collection[Column]) -> Reading:
    """The reading of some columns of one reading, without the rest. Time has settled where this koan ends."""
    whole = next(iter(columns)).reading
    parts = []
    for number, each in enumerate(whole.alternatives):
        if kept := sorted(index for column in columns for index in column.members[number]):
            parts.append(each.only(kept))
    is_part = len(parts[0].koan) < len(whole.koan)
    flaws = [flaw for flaw in whole.flaws if not (is_part and flaw == UNCLEAR_GROUPING)]
    return Reading.of(parts, flaws) if is_part else whole


class Form(NamedTuple):
    """One way for some columns to be. In `ties`, a column goes by its place among them."""

    kinds: tuple[Kinds, ...]
    ties: frozenset[tuple[int, Relation, int]]


def forms(columns: Sequence[Column]) -> list[Form]:
    """The plausible forms of some columns of one reading, likeliest first. They compare across readings."""
    found = []
    for number, each in enumerate(columns[0].reading.plausible):
        home = {index: place for place, column in enumerate(columns) for index in column.members[number]}
        ties = frozenset(
            (place, relation, home[other])
            for index, place in home.items()
            for relation in Relation
            for other in each.koan.pieces[index].related(relation)
            if home.get(other, place) != place
        )
        found.append(Form(tuple(kinds_of(column.pieces(number)) for column in columns), ties))
    return found


def are_tied_alike(old: Sequence[Column], new: Sequence[Column]) -> bool:
    """Whether the new columns may touch, point at and rest on each other as the old ones did, taken in order."""
    if any(column.reading is not new[0].reading for column in new):
        return True
    return bool({form.ties for form in forms(old)} & {form.ties for form in forms(new)})
