"""Rules about space, as a club's master would word them, against a calculation that shares no code with the engine."""

import random
from functools import cache
from itertools import combinations, islice, permutations

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial import ConvexHull

from companion.rules import AmbiguousRuleError, RuleError, parse_rule
from companion.rules.pyramids.arranging import arrangements
from companion.rules.pyramids.building import can_stand
from companion.rules.pyramids.search.axioms import SPACE_AXIOMS
from koan.notation import parse_koan
from koan.serial import koan_to_json
from tests.rules.samples import reference_koans

SIZES = {"small": (14.3, 25.4), "medium": (19.8, 34.925), "large": (25.4, 44.45)}


class Piece:
    """From a piece's JSON alone."""

    def __init__(self, data):
        vars(self).update(data)
        base, self.height = SIZES[self.size]
        origin, turn = np.array(self.position_mm), np.array(self.rotation)
        corners = [(x * base / 2, y * base / 2, 0) for x in (-1, 1) for y in (-1, 1)]
        self.points = origin + np.array([*corners, (0, 0, self.height)]) @ turn.T
        self.axis, self.tip = turn[:, 2], self.points[4]
        self.centre = (origin + self.axis * self.height / 3)[:2]
        self.edges = ConvexHull(self.points[:, :2]).equations

    def covers(self, points):
        return (points @ self.edges[:, :2].T + self.edges[:, 2] <= 0).all(-1)


def at(a, b, degrees):
    one, other = (p.axis * (1, 1, 0) if a.orientation == b.orientation == "flat" else p.axis for p in (a, b))
    return abs(np.degrees(np.arctan2(np.linalg.norm(np.cross(one, other)), one @ other)) - degrees) <= 15


def tips(a, b):
    return np.linalg.norm(a.tip - b.tip) <= 4


def one_axis(a, b):
    return a.axis @ b.axis > 0.99 and np.linalg.norm(np.cross(a.tip - b.tip, a.axis)) < 1


@cache
def gap(a, b):
    if one_axis(a, b) and (step := np.linalg.norm(a.tip - b.tip)) < 34:
        return (step - 8.5) * np.sin(np.arctan(0.285))
    # The least distance between two convex hulls, as least squares over their corners' weights.
    sums = 1e3 * np.array([[1] * 5 + [0] * 5, [0] * 5 + [1] * 5])
    return nnls(
        np.vstack([np.hstack([a.points.T - a.tip[:, None], a.tip[:, None] - b.points.T]), sums]), [0, 0, 0, 1e3, 1e3]
    )[1]


def closest(k, a, to):
    return a is not to and all(gap(to, a) <= gap(to, other) + 3 for other in k if other is not to)


def furthest(k, a, to):
    return a is not to and all(gap(to, a) >= gap(to, other) - 3 for other in k if other is not to)


@cache
def between(middle, a, b):
    covered = middle.covers(np.linspace(a.centre, b.centre, 2000))
    return (
        covered.any()
        and not covered[0]
        and not covered[-1]
        and not (one_axis(a, b) or one_axis(middle, a) or one_axis(middle, b))
    )


def in_line(pieces):
    """If any line passes through some convex outlines, one through two of their corners does."""
    corners = np.array([piece.points[:, :2] for piece in pieces])
    starts, ends = np.array(
        [pair for pair in combinations(corners.reshape(-1, 2), 2) if (pair[0] != pair[1]).any()]
    ).transpose(1, 0, 2)
    normals = (ends - starts)[:, ::-1] * (1, -1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    sides = corners @ normals.T - (starts * normals).sum(1)
    return ((sides.min(1) <= 1e-6) & (sides.max(1) >= -1e-6)).all(0).any()


def stacks(k):
    """Each stack's pieces, from the bottom."""
    over = {piece.stacked_on: piece for piece in k}
    for bottom in k:
        stack = [bottom]
        while bottom.stacked_on is None and stack[-1].id in over:
            stack.append(over[stack[-1].id])
        yield from [stack] if len(stack) > 1 else ()


def of(k, word):
    return [piece for piece in k if word in (piece.colour, piece.size, piece.orientation)]


def pairs(k, first, second):
    return [(a, b) for a in of(k, first) for b in of(k, second) if a is not b]


def steps(stack):
    return np.diff([piece.height for piece in stack])


RULES = {
    "two flat pieces point the same way": lambda k: any(at(a, b, 0) for a, b in pairs(k, "flat", "flat")),
    "all the flat pieces point the same way": lambda k: all(at(a, b, 0) for a, b in pairs(k, "flat", "flat")),
    "a red points the same way as a blue": lambda k: any(at(a, b, 0) for a, b in pairs(k, "red", "blue")),
    "two pieces point in opposite directions": lambda k: any(at(a, b, 180) for a, b in combinations(k, 2)),
    "two flat pieces are parallel": lambda k: any(at(a, b, 0) or at(a, b, 180) for a, b in pairs(k, "flat", "flat")),
    "two pieces are at right angles to each other": lambda k: any(at(a, b, 90) for a, b in combinations(k, 2)),
    "two pieces are tip to tip": lambda k: any(tips(a, b) for a, b in combinations(k, 2)),
    "no red is tip to tip with another piece": lambda k: (
        not any(tips(a, b) for a in of(k, "red") for b in k if a is not b)
    ),
    "a red is the closest piece to a blue": lambda k: any(closest(k, a, b) for a, b in pairs(k, "red", "blue")),
    "every piece closest to a large is small": lambda k: all(
        a.size == "small" for b in of(k, "large") for a in k if closest(k, a, b)
    ),
    "a small is the furthest piece from a large": lambda k: any(
        furthest(k, a, b) for a, b in pairs(k, "small", "large")
    ),
    "a red is closer to a blue than to a green": lambda k: any(
        gap(a, b) < gap(a, c) - 3 for a, b in pairs(k, "red", "blue") for c in of(k, "green")
    ),
    "a piece is between two others": lambda k: any(between(*three) for three in permutations(k, 3)),
    "a small lies between two pieces of the same colour": lambda k: any(
        m.size == "small" and a.colour == b.colour and between(m, a, b) for m, a, b in permutations(k, 3)
    ),
    "no red is between two other pieces": lambda k: (
        not any(m.colour == "red" and between(m, a, b) for m, a, b in permutations(k, 3))
    ),
    "there are three pieces in a row": lambda k: any(map(in_line, combinations(k, 3))),
    "all the pieces are in a straight line": in_line,
    "no three upright pieces are in a line": lambda k: not any(map(in_line, combinations(of(k, "upright"), 3))),
    "a red is on top of a stack": lambda k: any(stack[-1].colour == "red" for stack in stacks(k)),
    "every stack has a large at the bottom": lambda k: all(stack[0].size == "large" for stack in stacks(k)),
    "there is a stack that gets smaller going up": lambda k: any((steps(stack) < 0).all() for stack in stacks(k)),
    "there is a stack that gets larger going up": lambda k: any((steps(stack) > 0).all() for stack in stacks(k)),
}


@cache
def koans():
    """Stored koans, and some that are set out to be about space. Each comes with its pieces for the calculation."""
    found = [koan for koan in reference_koans() if len(koan) <= 5][:90]
    for seed, text in enumerate(("flat r1, flat b2, flat g3", "g1, b2, b3, flat r2", "flat r1/b2, flat r3, y3/r1")):
        found += islice(filter(can_stand, arrangements(parse_koan(text), random.Random(seed))), 16)
    return [(koan, [Piece(each) for each in koan_to_json(koan)["pieces"]]) for koan in found]


@pytest.mark.parametrize("text", RULES)
def test_a_masters_rule_gets_the_verdicts_of_the_calculation(text):
    rule = parse_rule(text)
    verdicts = [rule.holds(koan) for koan, _ in koans()]
    assert verdicts == [bool(RULES[text](pieces)) for _, pieces in koans()]
    assert len(set(verdicts)) == 2
    assert parse_rule(rule.reading) == rule


@pytest.mark.parametrize("axiom", SPACE_AXIOMS)
def test_each_axiom_holds_of_every_koan(axiom):
    rule = parse_rule(axiom)
    assert all(rule.holds(koan) for koan, _ in koans())


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("it has two pieces with their points together", "At least one piece is tip to tip with a piece."),
        ("the tips of two pieces touch", "At least one piece is tip to tip with a piece."),
        ("a red is perpendicular to a blue", "At least one red piece is at right angles to a blue piece."),
        ("exactly two pieces face the same direction", "Exactly 2 pieces point the same way as a piece."),
        (
            "a red is further from a blue than from a green",
            "At least one red piece is further from a blue piece than from a green piece.",
        ),
        (
            "a red is closer to a blue than a green is",
            "At least one red piece is closer to a blue piece than a green piece is.",
        ),
        ("some red is not between two blues", "At least one red piece is not between a blue piece and a blue piece."),
        ("there are between 3 and 5 pieces", "There are at least 3 pieces, and there are at most 5 pieces."),
        ("the pieces are not in a line", "Not all the pieces are in a line."),
        ("exactly three pieces are in a line", "The longest line of pieces has exactly 3 pieces."),
        ("it contains a row of at least 4 reds", "At least 4 red pieces are in a line."),
        (
            "a stack gets bigger from top to bottom",
            "At least one stack is smaller at each step going up (a nest is not a stack).",
        ),
    ],
)
def test_other_wordings_are_read_back_plainly(text, reading):
    assert parse_rule(text).reading == reading
    assert parse_rule(reading) == parse_rule(text)


@pytest.mark.parametrize(
    "text",
    [
        "a red, a blue and a green are in a line",
        "no three pieces of the same size are in a line",
        "every red is closer to a blue than to any other piece",
        "a red is closer to a blue than a green is to a yellow",
        "a red is between two stacks",
        "every red is not between two blues and touches a green",
    ],
)
def test_a_long_read_back_is_the_same_rule(text):
    assert parse_rule(parse_rule(text).reading) == parse_rule(text)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a red is closest to a blue", 2),
        ("a red is closer to a blue than a green", 2),
        ("the piece closest to each red is blue", 3),
        ("the red closest to each blue is large", 3),
        ("the two closest pieces are the same colour", 2),
        ("the flats don't point the same way", 2),
        ("stacks never get larger going up", 2),
    ],
)
def test_a_wording_with_several_meanings_is_questioned(text, count):
    with pytest.raises(AmbiguousRuleError) as caught:
        parse_rule(text)
    assert len({parse_rule(reading) for reading in caught.value.readings}) == count


def test_two_pieces_in_a_line_is_refused_as_always_true():
    with pytest.raises(RuleError, match="three or more"):
        parse_rule("a red and a blue are in a line")
