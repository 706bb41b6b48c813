import random

import pytest

from companion.rules import Rule, parse_rule
from companion.rules.english.parsing import MAX_CHARACTERS
from koan.notation import parse_koan
from koan.stash import CLASSIC
from tests.rules.formulas import Formulas


@pytest.mark.parametrize("seed", range(6))
def test_a_random_formula_reads_back_to_itself(seed):
    formulas = Formulas(random.Random(seed))
    for count in range(30):
        rule = Rule("", formulas.closed(depth=2 + (count % 5 == 0)), CLASSIC)
        if len(rule.reading) <= MAX_CHARACTERS:
            assert parse_rule(rule.reading) == rule, rule.reading


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("no greens", "There is no green piece."),
        ("all reds are flat", "Every red piece (if any) is flat."),
        ("a red points at a blue", "At least one red piece points at a blue piece."),
        ("a tower", "There is at least one stack (a nest is not a stack)."),
        ("pip total 4 or 7", "The pip total is 4 or 7."),
        ("the biggest pieces are red", "Every piece that is among the largest pieces is red."),
        ("two pieces point at each other", "At least one piece X points at a piece that points at X."),
        (
            "a green, or a red and a blue",
            "There is at least one green piece, or "
            "(there is at least one red piece, and there is at least one blue piece).",
        ),
    ],
)
def test_read_backs(text, reading):
    assert parse_rule(text).reading == reading


@pytest.mark.parametrize(
    ("text", "koan", "verdict", "reason", "pieces"),
    [
        ("an even number of green pips", "g1, r3, g2", False, "3 green pips; needs an even number", {0, 2}),
        ("no greens", "r1", True, "no green piece; needs none", set()),
        ("all reds are flat", "flat r1, r2, g3", False, "1 non-flat red piece; needs none", {1}),
        ("all reds are flat", "g3", True, "no red piece, so none breaks the rule", set()),
        ("all reds are flat", "flat r1, g3", True, "every red piece is flat", {0}),
        (
            "a red points at a blue",
            "g1, flat r1, b2, b3; 2 points at 4",
            True,
            "1 red piece points at a blue piece (the small flat red); needs at least 1",
            {1, 3},
        ),
        ("a red and no blue", "r1, b2", False, "1 blue piece; needs none", {1}),
        ("a red or a blue", "y1, b2", True, "1 blue piece; needs at least 1", {1}),
        ("if there's a red there's a blue", "y1", True, "no red piece, so the rule asks nothing more", set()),
        (
            "more reds than blues",
            "r1, b2, y3",
            False,
            "1 red piece, against 1 blue piece; needs the first to be more than the second",
            {0, 1},
        ),
        (
            "some stack is one colour",
            "y1, r3/r1, g3/b1",
            True,
            "1 stack has at most one colour; needs at least 1",
            {1, 2},
        ),
        (
            "yellow beats blue by 2 pips or more",
            "y3, b2",
            False,
            "3 yellow pips and 2 blue pips, which makes 1; needs at least 2",
            {0, 1},
        ),
    ],
)
def test_reasons_give_the_counts_and_the_pieces(text, koan, verdict, reason, pieces):
    found = parse_rule(text).explain(parse_koan(koan, posed=False))
    assert (found.verdict, found.text, found.pieces) == (verdict, reason, pieces)


def test_a_read_back_that_the_grammar_could_take_two_ways_keeps_its_own_meaning():
    reading = "No upright piece is smaller than a flat piece that is red or blue."
    assert parse_rule(reading).reading == reading
