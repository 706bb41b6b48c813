"""A koan's facts about direction and distance, and how far each can be trusted.

A koan does not state them. They follow from its other facts where they can, then from the master's answers, and are
otherwise measured on its poses.
"""

import math
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from koan.core import Koan, Relation, SpaceFact, SpaceWord
from koan.geometry import TOUCH_MM, ray_depth_mm
from koan.geometry.claims import Claim, Related, overruled, pieces_in
from koan.geometry.distances import gap_mm
from koan.geometry.space import ANGLE_DEG, TIE_MM, TIPS_MM, angle_deg, between_mm, centre_from_above, lines_through
from koan.posing.builders import upright
from koan.posing.stated import solids_as_stated
from koan.solid import UP, Solid
from koan.space.scattering import scattered
from koan.words import Colour, Orientation, Size

#: The angle between two axes that each word of direction names.
DIRECTIONS = {SpaceWord.SAME_WAY: 0.0, SpaceWord.RIGHT_ANGLES: 90.0, SpaceWord.OPPOSITE_WAYS: 180.0}
# How far a photograph, or a careful hand, may misplace a piece: in millimetres, and in degrees. These are two to three
# of the standard deviations in `vision.pipeline.doubt.close_calls`.
_UPRIGHT_SLACK, _FLAT_SLACK, _HOOKED_SLACK, _LEANING_SLACK = (0.8, 0.0), (0.8, 3.0), (2.0, 9.0), (8.0, 26.0)
# A view that was estimated stretches the table by about this share.
_STRETCH = 0.03
# A touch or ray that is overruled by more than this, and a ray by this share of its length too, was no close call.
_OVERRULED_MM, _OVERRULED_SHARE = 4.0, 0.1


class Poses(Enum):
    """How far a koan's poses are believed."""

    #: The drawing is the koan, whoever placed its pieces.
    AS_DRAWN = auto()
    #: They are exact, but for pieces that the app placed or whose facts were overruled.
    EXACT = auto()
    #: Those too are only as good as a photograph or a careful hand, so some facts are close calls.
    ROUGH = auto()


class Finding(NamedTuple):
    """Whether a fact holds at the poses that there are, and whether that can be relied on."""

    holds: bool
    sure: bool = True


class Span(NamedTuple):
    """A measurement, with the least and the most that it could really be."""

    value: float
    low: float
    high: float

    def within(self, low: float, high: float) -> "Span":
        return Span(*(min(max(each, low), high) for each in self))


def _positive(margin: float, slack: float) -> Finding:
    return Finding(margin >= 0, abs(margin) >= slack)


@lru_cache(maxsize=256)
def _coaxial_gap_mm(first: Size, second: Size, rise_mm: float) -> float:
    """The gap between two pieces on one axis, of which the second's tip is so much further along it."""
    other = upright((Colour.RED, second)).moved(UP * (first.height_mm + rise_mm - second.height_mm))
    return gap_mm(upright((Colour.RED, first)), other)


class Space:
    """The facts of one koan, each worked out when it is asked for."""

    def __init__(self, koan: Koan, poses: Poses = Poses.AS_DRAWN) -> None:
        self._koan = koan
        self._pieces = koan.pieces
        self._poses = poses
        self._answers = dict(koan.answers)
        self._posed = koan.solids if koan.pieces[0].pose else None
        self._found: dict[SpaceFact, Finding] = {}
        self._gaps: dict[tuple[int, int], Span] = {}
        self._lines: dict[tuple[int, ...], Span] = {}

    @cached_property
    def solids(self) -> tuple[Solid, ...]:
        return self._posed or scattered(self._koan)

    @cached_property
    def axes(self) -> list[int]:
        """For each piece, a number that it shares with the others of its stack or nest."""
        axes = list(range(len(self._pieces)))
        for index, piece in enumerate(self._pieces):
            covers = piece.inside if piece.orientation is Orientation.UPRIGHT else ()
            for other in (*piece.related(Relation.STACKED_ON), *covers):
                if self._pieces[other].orientation is piece.orientation:
                    axes = [axes[other] if each == axes[index] else each for each in axes]
        return axes

    @cached_property
    def unplaced(self) -> set[int]:
        """The pieces whose poses say nothing of where they are."""
        if not self._posed:
            return set(range(len(self._pieces)))
        if self._poses is Poses.AS_DRAWN:
            return set()
        moved = (pieces_in(claim) for claim in overruled(Koan(self._pieces)) if self.moves_pieces(claim))
        return {index for index, piece in enumerate(self._pieces) if piece.pose_unsure}.union(*moved)

    def moves_pieces(self, claim: Claim) -> bool:
        """Whether an overruled fact is too far from the poses for both to be right."""
        if not isinstance(claim, Related) or claim.relation in (Relation.STACKED_ON, Relation.INSIDE):
            return True
        a, b = self.solids[claim.piece], self.solids[claim.other]
        if claim.relation is Relation.POINTS_AT:
            return abs(ray_depth_mm(a, b)) > _OVERRULED_MM + _OVERRULED_SHARE * math.dist(a.tip, b.centre) * claim.holds
        return gap_mm(a, b) > TOUCH_MM + _OVERRULED_MM

    @cached_property
    def _slacks(self) -> list[tuple[float, float]]:
        """How far each piece may be from its pose: any part of it in millimetres, and its axis in degrees."""
        return [self._slack(index) for index in range(len(self._pieces))]

    @cached_property
    def _centres(self) -> list[complex]:
        return [centre_from_above(solid) for solid in self.solids]

    def _slack(self, index: int) -> tuple[float, float]:
        piece = self._pieces[index]
        if index in self.unplaced:
            return math.inf, 0.0 if piece.orientation is Orientation.UPRIGHT else math.inf
        if self._poses is not Poses.ROUGH:
            return 0.0, 0.0
        weird = _LEANING_SLACK if piece.grounded else _HOOKED_SLACK
        place, aim = {Orientation.UPRIGHT: _UPRIGHT_SLACK, Orientation.FLAT: _FLAT_SLACK}.get(piece.orientation, weird)
        return math.hypot(place, math.radians(aim) * piece.size.height_mm / 2), aim

    def _slack_mm(self, *pieces: int) -> float:
        return math.hypot(*(self._slacks[index][0] for index in pieces))

    def find(self, fact: SpaceFact) -> Finding:
        """Whether a fact holds. It never does if it relates a piece to itself."""
        if fact not in self._found:
            self._found[fact] = self._find(fact)
        return self._found[fact]

    def holds(self, word: SpaceWord, pieces: tuple[int, ...]) -> bool:
        """Whether a fact holds, be it sure or not. Gaps are compared here, since a rule may ask for thousands."""
        if len(pieces) == 2 and not pieces[0] < pieces[1]:
            return pieces[0] != pieces[1] and self.holds(word, pieces[::-1])
        if word is not SpaceWord.CLOSER or self._answers:
            return self.find(SpaceFact(word, pieces)).holds
        a, b, c, d = pieces
        if a == b or c == d:
            return False
        return (self._gaps.get((c, d)) or self.gap(c, d))[0] - (self._gaps.get((a, b)) or self.gap(a, b))[0] > TIE_MM

    def _find(self, fact: SpaceFact) -> Finding:
        if fact.word is SpaceWord.IN_LINE:
            line = self.longest_line(fact.pieces)
            return Finding(line.value >= fact.least, not line.low < fact.least <= line.high)
        if fact.word is SpaceWord.CLOSER:
            found = self._closer(*fact.pieces)
        elif fact.word is SpaceWord.BETWEEN:
            found = self._between(*fact.pieces)
        elif fact.word is SpaceWord.TIP_TO_TIP:
            found = self._tip_to_tip(*fact.pieces)
        else:
            found = self._direction(fact.word, *fact.pieces)
        answer = self._answer(fact) if self._answers else None
        return found if answer is None else Finding(answer)

    def _answer(self, fact: SpaceFact) -> bool | None:
        """What the master has said of a fact, or of one that rules it out."""
        fact = fact.normalised()
        if fact.word in DIRECTIONS:
            rivals = [SpaceFact(word, fact.pieces) for word in DIRECTIONS]
        elif fact.word is SpaceWord.CLOSER:
            rivals = [SpaceFact(fact.word, fact.pieces[2:] + fact.pieces[:2])]
        else:
            rivals = []
        return self._answers.get(fact, False if any(map(self._answers.get, rivals)) else None)

    def _direction(self, word: SpaceWord, a: int, b: int) -> Finding:
        lies = {self._pieces[a].orientation, self._pieces[b].orientation}
        if self.axes[a] == self.axes[b] or lies == {Orientation.UPRIGHT}:
            return Finding(word is SpaceWord.SAME_WAY and a != b)
        if lies == {Orientation.UPRIGHT, Orientation.FLAT}:
            # A flat piece's axis dips by 16 degrees, which is past a right angle's tolerance.
            return Finding(False)
        angle = angle_deg(self.solids[a], self.solids[b], from_above=lies == {Orientation.FLAT})
        slack = math.hypot(self._slacks[a][1], self._slacks[b][1]) if self._posed else math.inf
        return _positive(ANGLE_DEG - abs(angle - DIRECTIONS[word]), slack)

    def _tip_to_tip(self, a: int, b: int) -> Finding:
        pair = self._pieces[a], self._pieces[b]
        uprights = sum(piece.orientation is Orientation.UPRIGHT for piece in pair)
        on_table = any(piece.orientation is Orientation.FLAT and piece.grounded for piece in pair)
        if self.axes[a] == self.axes[b] or uprights + on_table > 1:
            return Finding(False)
        return _positive(TIPS_MM - math.dist(self.solids[a].tip, self.solids[b].tip), self._slack_mm(a, b))

    def _between(self, middle: int, a: int, b: int) -> Finding:
        if a > b:
            return self.find(SpaceFact(SpaceWord.BETWEEN, (middle, b, a)))
        if len({self.axes[middle], self.axes[a], self.axes[b]}) < 3:
            return Finding(False)
        slack = math.hypot(self._slacks[middle][0], max(self._slacks[a][0], self._slacks[b][0]))
        # Most pieces are too far to one side of the line, or past one of its ends, to be worth measuring.
        start = self._centres[a]
        line = self._centres[b] - start
        offset = (self._centres[middle] - start) / line * abs(line) if line else 0j
        reach = self._pieces[middle].size.height_mm + slack
        if abs(offset.imag) > reach or not -reach <= offset.real <= abs(line) + reach:
            return Finding(False)
        return _positive(between_mm(self.solids[middle], self.solids[a], self.solids[b]), slack)

    def _closer(self, a: int, b: int, c: int, d: int) -> Finding:
        if a == b or c == d or {a, b} == {c, d}:
            return Finding(False)
        near, far = self.gap(a, b), self.gap(c, d)
        return Finding(far.value - near.value > TIE_MM, far.low - near.high > TIE_MM or far.high - near.low <= TIE_MM)

    def gap(self, a: int, b: int) -> Span:
        """The gap between two pieces in millimetres, held to whether they are said to touch."""
        if (a, b) not in self._gaps:
            self._gaps[a, b] = self._gaps[b, a] = self._measured_gap(min(a, b), max(a, b))
        return self._gaps[a, b]

    def _measured_gap(self, a: int, b: int) -> Span:
        touch = b in self._pieces[a].touches or a in self._pieces[b].touches
        if self.axes[a] == self.axes[b]:
            gap = 0.0 if touch else self._gap_on_axis(a, b)
            return Span(gap, gap, gap)
        if not self._posed:
            # Made-up places are not worth measuring well.
            gap = abs(self._centres[a] - self._centres[b]) / 2
            return Span(min(gap, TOUCH_MM), 0.0, TOUCH_MM) if touch else Span(max(gap, TOUCH_MM), TOUCH_MM, math.inf)
        gap = gap_mm(self.solids[a], self.solids[b])
        slack = math.hypot(self._slack_mm(a, b), _STRETCH * gap * (self._poses is Poses.ROUGH))
        span = Span(gap, gap - slack, gap + slack)
        return span.within(0.0, TOUCH_MM) if touch else span.within(TOUCH_MM, math.inf)

    def _gap_on_axis(self, a: int, b: int) -> float:
        """The gap within a stack or nest. It goes by sizes and tips alone, so most koans share a few measurements."""
        solids = solids_as_stated(Koan(self._pieces))
        rise_mm = float((solids[b].tip - solids[a].tip) @ solids[a].axis)
        return _coaxial_gap_mm(solids[a].size, solids[b].size, round(rise_mm, 2))

    def longest_line(self, pieces: Iterable[int]) -> Span:
        """The most of these pieces that one straight line passes through."""
        key = tuple(sorted(pieces))
        if key not in self._lines:
            line = self._measured_line(key)
            for fact, holds in self._answers.items():
                if fact.word is SpaceWord.IN_LINE and holds:
                    line = line.within(fact.least - len({*fact.pieces} - {*key}), len(key))
                elif fact.word is SpaceWord.IN_LINE:
                    line = line.within(0, fact.least - 1 + len({*key} - {*fact.pieces}))
            self._lines[key] = line
        return self._lines[key]

    def _measured_line(self, pieces: tuple[int, ...]) -> Span:
        # Some line passes through any two stacks.
        least = sum(count for _, count in Counter(self.axes[index] for index in pieces).most_common(2))
        if least == len(pieces):
            return Span(least, least, least)

        def longest(sign: int) -> int:
            grown = [sign * self._slack_mm(index) if sign else 0.0 for index in pieces]
            through = lines_through([self.solids[index] for index in pieces], grown, roughly=not self._posed)
            return max(least, int(through.sum(0).max()))

        value = longest(0)
        if not self._posed:
            return Span(value, least, len(pieces))
        return Span(value, longest(-1), longest(1)) if self._slack_mm(*pieces) else Span(value, value, value)
