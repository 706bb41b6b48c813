"""The koans that the app shows tell no more than their stones do."""

import random
from itertools import islice, product
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.leaks import counterexamples, openings
from companion.rules import Style, builtin_deck, parse_rule, review, settle
from companion.rules.balancing import balanced
from companion.rules.openings import MOST_TRIED, koans_to_try, opening_from, split_pair
from companion.rules.pyramids.setting_out import built_for_any_rule
from koan.graphs import GRAPHS, parse_graph
from koan.notation import parse_koan
from koan.posing.blueprint import blueprint_of
from koan.reading import Reading
from koan.space.doubts import space_checks
from koan.space.outcomes import hangs_on_space
from koan.stash import CLASSIC, Stash, pieces_used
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


def test_for_a_fixed_rule_too_every_rule_that_fits_the_stones_shows_the_very_same_koans():
    """On graphs of one to six nodes, every way to give out stones is a rule."""
    koans = [parse_graph(", ".join(f"c{n + 1}" for n in range(size + 1))) for size in range(MOST_TRIED)]
    shown = {}
    for stones in product((True, False), repeat=MOST_TRIED):
        rule = SimpleNamespace(holds=dict(zip(koans, stones, strict=True)).get)
        shown[stones] = [(koans.index(koan), rule.holds(koan)) for koan in opening_from(koans, rule)]
    for (stones, opening), (others, theirs) in product(shown.items(), repeat=2):
        assert (opening == theirs) == all(others[index] == stone for index, stone in opening)
        assert {stone for _, stone in opening} == set(stones)
    assert sum(len(each) == 2 for each in shown.values()) == 0.75 * len(shown)


def test_an_opening_is_of_the_koans_that_were_tried_and_has_both_stones_even_if_they_do_not(monkeypatch):
    koans = list(islice(koans_to_try(GRAPHS, random.Random(0)), MOST_TRIED))
    monkeypatch.setattr("companion.rules.reviews.koans_to_try", lambda *_: koans)
    usual, rare = (parse_rule(text, GRAPHS) for text in ("there is a circle", "there are at least 6 nodes"))
    assert review(usual, seconds_left=no_hurry).opening == opening_from(koans, usual)
    *tried, last = review(rare, seconds_left=no_hurry).opening
    assert (tried, rare.holds(last)) == (koans, True)


def test_no_koan_that_is_tried_is_a_close_call_for_any_rule_about_space():
    texts = ("two pieces are at right angles", "a piece is between two others", "all the pieces are in a line")
    koans = [koan for seed in range(3) for koan in islice(koans_to_try(CLASSIC, random.Random(seed)), MOST_TRIED)]
    assert not any(map(space_checks, koans)) and max(map(len, koans)) == 4
    assert not any(hangs_on_space(koan, parse_rule(text).holds) for text in texts for koan in koans)


@pytest.mark.parametrize("copies", [1, 2])
def test_the_set_has_the_pieces_for_all_the_koans_that_are_tried_at_once(copies):
    stash = Stash(copies=copies)
    for seed in range(3):
        koans = list(islice(koans_to_try(stash, random.Random(seed)), MOST_TRIED))
        assert len(koans) >= 3 * copies and pieces_used(koans) <= stash.free()


@pytest.mark.parametrize("stash", [CLASSIC, GRAPHS], ids=["pyramids", "graphs"])
@pytest.mark.parametrize(("game", "draws"), [(openings, 2), (counterexamples, 5)], ids=["opening", "counterexample"])
def test_for_a_fixed_rule_the_best_guesser_does_no_better_than_the_stones(stash, game, draws):
    trials = list(islice(game(builtin_deck(stash).rules, stash, random.Random(0)), draws))
    mean = {key: np.mean([each[key] for each in trials]) for key in trials[0]}
    assert mean["named"] - mean["by stones"] < 0.006
    assert mean["pairs"] > 0.7 if game is openings else mean["gain if unbalanced"] > 0.04 and mean["near"] > 0.4


def test_totals_that_cannot_be_equal_come_as_near_as_they_can():
    suits = np.array([[1, 0], [0, 1], [1, 1]], bool)
    weights = balanced(np.array([9.0, 1.0]), np.ones(3), suits)
    assert weights / weights.sum() == pytest.approx([0.5, 0.5], abs=0.01)


def test_a_counterexample_is_drawn_by_the_weights(monkeypatch):
    rule, guess = parse_rule("there is a circle", GRAPHS), parse_rule("there is a self-loop", GRAPHS)
    favoured = []

    def weighted(pool, *_):
        index = np.flatnonzero(pool.verdicts([rule]) != pool.verdicts([guess]))[-1]
        favoured.append(pool.candidates[index].koan)
        return np.where(np.arange(len(pool.candidates)) == index, 1, 1e-9)

    monkeypatch.setattr("companion.rules.counterexample_pool.weighted", weighted)
    table = [parse_graph("c1>c1, s2"), parse_graph("t1>s2")]
    example = settle(rule, guess, table, seconds_left=no_hurry, rng=random.Random(0)).counterexample
    assert favoured == [example.koan] and example.change


def test_a_counterexample_is_laid_out_alike_whether_or_not_the_rule_is_about_space():
    table, guess = [Reading.certain(parse_koan("r1, b2"))], parse_rule("there is a red")
    for text in ("two pieces point the same way", "at least two pieces are upright"):
        koan = settle(parse_rule(text), guess, table, seconds_left=no_hurry, rng=random.Random(0)).counterexample.koan
        assert koan == built_for_any_rule(blueprint_of(koan))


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
