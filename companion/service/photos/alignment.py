"""Which pieces of a new picture are which of an earlier one, though it was taken from another side.

With no calibration each picture has its own table frame, turned, scaled and a little skewed from the other's. Places
here are complex numbers, x + yj, in millimetres.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from koan.solid import Floats, Solid
from koan.words import Colour
from vision.matching import cheapest_pairs

Places: TypeAlias = NDArray[np.complex128]

# An estimated view may be out by a whole size, either way.
_MOST_SCALE = 1.6
# How far a piece may be from where the whole table's layout puts it, and from where its own koan's does.
_ROUGH_MM, _SAME_MM = 22.0, 10.0
_SAME_WAY = math.cos(math.radians(30))
# Two pieces nearer than this do not show which way the table is turned.
_LEAST_BASE_MM = 12.0
_PAIRS_TRIED = 40
_MOST_GUESSES = 4000
_GUESSES_REFINED = 12
# Another layout that fits this nearly as well makes what it disputes unknown.
_RIVAL_SHARE = 0.9


class Seen(NamedTuple):
    """A piece, by its koan and its key in that koan's reading. `colours` are those that it was or may be read as."""

    koan: str
    key: int
    solid: Solid
    colours: frozenset[Colour]


@dataclass(frozen=True)
class Match:
    """One piece in both pictures. The new table frame is turned by `turn_rad` there."""

    old: Seen
    new: Seen
    turn_rad: float

    @property
    def is_unmoved(self) -> bool:
        return bool(self.old.solid.turned(self.turn_rad).axis @ self.new.solid.axis > _SAME_WAY)

    @property
    def agrees(self) -> bool:
        return self.is_unmoved and bool(self.old.colours & self.new.colours)


class _Layout(NamedTuple):
    """Where the old pieces would be in the new frame."""

    fit: float
    places: Places
    turn_rad: float


def in_one_frame(old: Sequence[Seen], new: Sequence[Seen]) -> list[Match]:
    """The pieces that are in the same places under a calibrated camera."""
    return _matches(old, new, _places(old), 0.0) if old and new else []


def aligned(old: Sequence[Seen], new: Sequence[Seen]) -> list[Match]:
    """The pieces that the best overlay of two pictures brings together. Even unrelated pictures have a few."""
    if not old or not new:
        return []
    here = _places(old)
    there = _places(new)
    likeness = _likeness(old, new)
    guesses = np.array(_guesses(old, new))
    if not len(guesses):
        return []
    headings = _headings(old), _headings(new)
    fits = np.array([_fit(turn * here + shift, there, likeness * _aims(*headings, turn)) for turn, shift in guesses])
    layouts = [
        _refined(old, new, likeness, *guesses[index]) for index in np.argsort(-fits, kind="stable")[:_GUESSES_REFINED]
    ]
    layouts.sort(key=lambda each: -each.fit)
    best, *rivals = (
        _matches(old, new, _nudged(old, each.places, there, likeness), each.turn_rad)
        for each in layouts
        if each.fit >= _RIVAL_SHARE * layouts[0].fit
    )
    successors = {(each.old.koan, each.new.koan) for each in best}
    disputed = {
        each.old.koan
        for rival in rivals
        for each in rival
        if (each.old.koan, each.new.koan) not in successors and each.agrees
    }
    return [each for each in best if each.old.koan not in disputed]


def _places(pieces: Sequence[Seen]) -> Places:
    return np.array([complex(*each.solid.centre[:2]) for each in pieces])


def _headings(pieces: Sequence[Seen]) -> Places:
    return np.array([complex(*each.solid.axis[:2]) for each in pieces])


def _likeness(old: Sequence[Seen], new: Sequence[Seen]) -> Floats:
    """How alike each pair is, (old, new), up to 1. Colours are seldom misread, and sizes often."""
    return np.array(
        [[0.2 + 0.65 * bool(a.colours & b.colours) + 0.15 * (a.solid.size is b.solid.size) for b in new] for a in old]
    )


def _aims(old: Places, new: Places, turn: complex) -> Floats:
    """How nearly pieces with these headings would point the same way, (old, new), up to 1."""
    return np.asarray(1 - 0.25 * abs(old[:, None] * turn / abs(turn) - new))


def _guesses(old: Sequence[Seen], new: Sequence[Seen]) -> list[tuple[complex, complex]]:
    """Each (turn, shift) takes one or two old pieces onto new ones of their colours. A turn's length is its scale."""
    here = _places(old)
    there = _places(new)
    headings = (_headings(old), _headings(new))
    like = [[k for k, other in enumerate(new) if other.colours & each.colours] for each in old]
    pairs = [(i, j) for i, j in combinations(range(len(old)), 2) if abs(here[i] - here[j]) >= _LEAST_BASE_MM]
    guesses = []
    for i, j in Random(0).sample(pairs, min(len(pairs), _PAIRS_TRIED)):
        turns = ((k, (there[m] - there[k]) / (here[j] - here[i])) for k in like[i] for m in like[j])
        guesses += [
            (turn, there[k] - turn * here[i]) for k, turn in turns if 1 / _MOST_SCALE <= abs(turn) <= _MOST_SCALE
        ]
        if len(guesses) > _MOST_GUESSES:
            break
    if guesses:
        return guesses[:_MOST_GUESSES]
    for i, alike in enumerate(like):
        for k in alike or range(len(new)):
            before = headings[0][i]
            after = headings[1][k]
            turn = cmath.rect(1, cmath.phase(after / before) if min(abs(before), abs(after)) > 0.3 else 0)
            guesses.append((turn, there[k] - turn * here[i]))
    return guesses[:_MOST_GUESSES]


def _closeness(here: Places, there: Places, likeness: Floats, within_mm: float = _ROUGH_MM) -> Floats:
    return np.asarray(likeness * np.maximum(1 - (abs(here[:, None] - there) / within_mm) ** 2, 0))


def _fit(here: Places, there: Places, likeness: Floats) -> float:
    closeness = _closeness(here, there, likeness)
    return float(min(closeness.max(0).sum(), closeness.max(1).sum()))


def _refined(old: Sequence[Seen], new: Sequence[Seen], likeness: Floats, turn: complex, shift: complex) -> _Layout:
    """A guess, stretched and skewed a little to fit all the pieces that it brings near each other."""
    here = _places(old)
    there = _places(new)
    likeness = likeness * _aims(_headings(old), _headings(new), turn)
    start = places = turn * here + shift
    arms = (start - start.mean()) / 100
    terms = np.stack(
        [np.ones(len(here)), arms.real, arms.imag, arms.real**2, arms.real * arms.imag, arms.imag**2], axis=1
    )
    stiffness = np.diag([0.01, 0.3, 0.3, 3.0, 3.0, 3.0])
    for _ in range(4):
        closeness = _closeness(places, there, likeness**2, 1.5 * _ROUGH_MM)
        weighed = terms.T * closeness.max(1)
        places = start + terms @ np.linalg.solve(
            weighed @ terms + stiffness, weighed @ (there[closeness.argmax(1)] - start)
        )
    return _Layout(_fit(places, there, likeness), places, cmath.phase(turn))


def _nudged(old: Sequence[Seen], places: Places, there: Places, likeness: Floats) -> Places:
    """The places, with each koan's shifted as a whole to where its own pieces fit best."""
    nudged = places.copy()
    for koan in {each.koan for each in old}:
        own = np.array([each.koan == koan for each in old])
        offsets = (there - places[own, None]).ravel()
        shifts = [0j, *offsets[abs(offsets) <= _ROUGH_MM]]
        fits = [
            _closeness(places[own] + shift, there, likeness[own], _SAME_MM).max(1).sum() - 0.3 * abs(shift) / _ROUGH_MM
            for shift in shifts
        ]
        nudged[own] += shifts[int(np.argmax(fits))]
    return nudged


def _matches(old: Sequence[Seen], new: Sequence[Seen], places: Places, turn_rad: float) -> list[Match]:
    apart = abs(places[:, None] - _places(new))
    heights = abs(np.subtract.outer(*([each.solid.tip[2] for each in side] for side in (old, new))))
    costs = np.where(apart <= _SAME_MM, apart + 0.3 * heights + _SAME_MM * (1 - _likeness(old, new)), 1000.0)
    pairs = cheapest_pairs(costs)
    return [Match(old[i], new[k], turn_rad) for i, k in pairs if apart[i, k] <= _SAME_MM]
