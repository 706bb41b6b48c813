"""The koans that the app shows tell no more than their stones do."""

import random

import pytest

from companion.rules import Style, parse_rule, review, settle
from companion.rules.openings import split_pair
from koan.graphs import GRAPHS, parse_graph
from koan.notation import parse_koan
from koan.reading import Reading
from koan.stash import CLASSIC
from koan.variants import any_notation
from tests.rules.samples import no_hurry


@pytest.mark.parametrize(
    ("stash", "texts"),
    [
        (CLASSIC, ("there is a red", "an odd number of reds", "the red pieces have at least 2 pips")),
        (GRAPHS, ("there is a circle", "an odd number of circles", "there are more circles than squares")),
    ],
    ids=["pyramids", "graphs"],
)
def test_every_rule_that_fits_the_stones_would_have_opened_with_the_very_same_koans(stash, texts):
    rules, compared = [parse_rule(text, stash) for text in texts], 0
    for seed in range(20):
        pairs = [split_pair(rule, random.Random(seed)) for rule in rules]
        for white, black in filter(None, pairs):
            fitting = [
                pair for rule, pair in zip(rules, pairs, strict=True) if rule.holds(white) and not rule.holds(black)
            ]
            assert fitting == [(white, black)] * len(fitting)
            compared += len(fitting) - 1
    assert compared >= 10


@pytest.mark.parametrize(
    ("text", "stash"),
    [("there is a red", CLASSIC), ("at least 4 reds and a blue", CLASSIC), ("there is a cycle", GRAPHS)],
)
def test_a_rule_has_no_fixed_examples(text, stash):
    reviews = [review(parse_rule(text, stash), seconds_left=no_hurry, rng=random.Random(seed)) for seed in range(3)]
    assert len({any_notation(each.white[0]) for each in reviews}) == 3


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize(
    ("stash", "texts", "koan"),
    [
        (
            CLASSIC,
            ("an odd number of greens", "there is a green"),
            Reading.certain(parse_koan("g3, y2, r1", posed=False)),
        ),
        (
            GRAPHS,
            ("there are at least 3 nodes", "there are at least 3 nodes and at most 2 arrows"),
            parse_graph("c1>s2>t3"),
        ),
    ],
    ids=["pyramids", "graphs"],
)
def test_a_counterexample_is_any_of_those_that_would_do(stash, texts, koan, style):
    rule, guess = (parse_rule(text, stash) for text in texts)
    found = [
        settle(rule, guess, [koan], style=style, seconds_left=no_hurry, rng=random.Random(seed)).counterexample
        for seed in range(6)
    ]
    assert all(rule.holds(each.koan) != guess.holds(each.koan) for each in found)
    assert len({any_notation(each.koan) for each in found}) >= 3
