"""Whether some columns are an earlier koan, slid or turned as a whole."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from typing import NamedTuple, Self

import numpy as np

from koan.core import Koan
from koan.reading import Reading
from koan.solid import Floats, Solid, rotation_z
from vision.matching import cheapest_pairs
from vision.watching.tracking.columns import Column, are_tied_alike


class Tolerance(NamedTuple):
    mm: float
    degrees: float


#: Two readings of a piece that has not moved agree to within this.
TIGHT = Tolerance(2.5, 9.0)
#: A marked koan's piece may move this much before the master is told, and is back in place when it is this near.
LOOSE = Tolerance(5.0, 20.0)
#: However a piece is misread or jogged, it is read within this of where it was.
ROUGH = Tolerance(11.0, 180.0)
_NUDGE_TURNS_RAD = [math.radians(sign * degrees) for degrees in range(8, 48, 8) for sign in (1, -1)]


@dataclass(frozen=True)
class Slide:
    """A turn about the table's origin, and then a shift."""

    turn_rad: float = 0.0
    shift_mm: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def between(cls, old: Sequence[Column], new: Sequence[Column]) -> Self:
        """The one that best takes each old column to its new one."""
        before, after = (np.array([column.at_mm for column in each]) for each in (old, new))
        a, b = before - before.mean(0), after - after.mean(0)
        turn = math.atan2((a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]).sum(), (a * b).sum())
        if len(old) == 1:
            first, second = old[0].heading_rad, new[0].heading_rad
            turn = 0.0 if first is None or second is None else second - first
        x, y = after.mean(0) - rotation_z(turn)[:2, :2] @ before.mean(0)
        return cls(turn, (float(x), float(y)))

    @property
    def inverse(self) -> "Slide":
        x, y = -rotation_z(-self.turn_rad)[:2, :2] @ self.shift_mm
        return Slide(-self.turn_rad, (float(x), float(y)))

    def point(self, at_mm: Floats) -> Floats:
        return np.asarray(rotation_z(self.turn_rad)[:2, :2] @ at_mm + self.shift_mm)

    def solid(self, solid: Solid) -> Solid:
        return solid.turned(self.turn_rad).moved((*self.shift_mm, 0))

    def reading(self, reading: Reading) -> Reading:
        """The same facts, with the poses moved."""

        def moved(koan: Koan) -> Koan:
            return Koan(tuple(replace(p, pose=self.solid(p.solid).pose) if p.solid else p for p in koan))

        if self == Slide():
            return reading
        return replace(reading, alternatives=tuple(replace(a, koan=moved(a.koan)) for a in reading.alternatives))

    def takes(self, old: Column, new: Column, within: Tolerance) -> bool:
        is_near = math.dist(self.point(old.at_mm), new.at_mm) <= within.mm
        return is_near and abs(self.twist_deg(old, new)) <= within.degrees

    def twist_deg(self, old: Column, new: Column) -> float:
        """How far anticlockwise the new column has turned, beyond this slide's turn."""
        if old.heading_rad is None or new.heading_rad is None:
            return 0.0
        return math.degrees(math.remainder(new.heading_rad - old.heading_rad - self.turn_rad, math.tau))


def paired(old: Sequence[Column], new: Sequence[Column], slide: Slide, within: Tolerance) -> dict[Column, Column]:
    """Each old column that the slide takes to a new one, with that one."""
    if not old or not new:
        return {}
    apart = np.array([[math.dist(at, each.at_mm) for each in new] for at in (slide.point(c.at_mm) for c in old)])
    pairs = cheapest_pairs(np.minimum(apart, within.mm + 1))
    return {old[i]: new[j] for i, j in pairs if slide.takes(old[i], new[j], within)}


class Match(NamedTuple):
    """Where a koan lies now. `columns` has the new one for each old one, and `unlike` counts those of other pieces.

    The koan is `rigid` if its pieces have kept their distances and headings among themselves.
    """

    slide: Slide
    columns: list[Column]
    unlike: int
    moved_mm: float
    rigid: bool


def matches(old: Sequence[Column], new: Sequence[Column], within: Tolerance) -> list[Match]:
    """Every way in which all of `old` lies roughly among `new`: the likest first, and of those the nearest."""
    found = []
    for guess in _guesses(old, new):
        if len(pairs := paired(old, new, guess, ROUGH)) == len(old):
            columns = [pairs[column] for column in old]
            in_place = all(Slide().takes(a, b, TIGHT) for a, b in pairs.items())
            slide = Slide() if in_place else Slide.between(old, columns)
            unlike = sum(not a.may_be(b) for a, b in pairs.items())
            moved_mm = max(math.dist(a.at_mm, b.at_mm) for a, b in pairs.items())
            found.append(Match(slide, columns, unlike, moved_mm, is_rigid(pairs, slide, within)))
    return sorted(found, key=lambda match: (match.unlike, not match.rigid, match.moved_mm))


def slides_despite_misreading(old: Sequence[Column], new: Sequence[Column], within: Tolerance) -> Iterator[Slide]:
    """The slides that take most of `old` to `new`. There is none if those read as before have moved among themselves.

    One upright column does not show a turn, so each that a nudge may give is then a slide.
    """
    guesses = (*_guesses(old, new), *(Slide.between([a], [b]) for a, b in product(old, new)))
    ways = (paired(old, new, guess, ROUGH) for guess in guesses)
    pairs = max(ways, key=lambda way: (len(way), sum(a.may_be(b) for a, b in way.items())))
    alike = {a: b for a, b in pairs.items() if a.may_be(b)}
    fitted = alike if len(alike) > 1 else pairs
    slide = Slide.between(list(fitted), list(fitted.values()))
    if len(alike) < 2 or is_rigid(alike, slide, within):
        yield slide
    for a, b in pairs.items() if len(pairs) == 1 else ():
        for turn_rad in _NUDGE_TURNS_RAD if None in (a.heading_rad, b.heading_rad) else ():
            x, y = b.at_mm - Slide(turn_rad).point(a.at_mm)
            yield Slide(turn_rad, (float(x), float(y)))


def is_rigid(pairs: Mapping[Column, Column], slide: Slide, within: Tolerance) -> bool:
    strained = any(
        abs(math.dist(a.at_mm, b.at_mm) - math.dist(pairs[a].at_mm, pairs[b].at_mm)) > within.mm
        for a, b in combinations(pairs, 2)
    )
    return not strained and all(slide.takes(a, b, within) for a, b in pairs.items())


def is_intact(logged: Sequence[Column], match: Match) -> bool:
    """Whether a marked koan is still what it was marked as."""
    return match.rigid and not match.unlike and are_tied_alike(logged, match.columns)


def _guesses(old: Sequence[Column], new: Sequence[Column]) -> Iterator[Slide]:
    yield Slide()
    if len(old) == 1:
        yield from (Slide.between(old, [column]) for column in new)
        return
    ends = max(combinations(old, 2), key=lambda pair: math.dist(pair[0].at_mm, pair[1].at_mm))
    span = math.dist(ends[0].at_mm, ends[1].at_mm)
    for pair in permutations(new, 2):
        if abs(math.dist(pair[0].at_mm, pair[1].at_mm) - span) <= 2 * ROUGH.mm:
            yield Slide.between(ends, pair)
