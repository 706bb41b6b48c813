"""How a koan is set out tells students no more than its stones do."""

import random
from itertools import islice

import pytest

from companion.rules import Style, parse_rule, review, settle
from companion.rules.balancing import Pool
from companion.rules.counterexample_pool import weighted
from companion.rules.koan_search import DrawnKoan
from companion.rules.pyramids.building import build, is_clear
from companion.rules.pyramids.setting_out import built_for_any_rule, has_close_call, set_out
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.vocabularies.pyramids import lay_out
from koan.geometry import derive
from koan.notation import parse_koan
from koan.posing.blueprint import blueprint_of
from koan.posing.builders import flat
from koan.posing.layout import without_poses
from koan.reading import Reading
from koan.stash import CLASSIC
from koan.words import Colour, Size
from tests.rules.samples import no_hurry

OF_SPACE = (
    "two flat pieces point the same way",
    "a piece is between two others",
    "a red is the closest piece to a blue",
)


def plan(text):
    return blueprint_of(parse_koan(text, posed=False))


@pytest.mark.parametrize("text", ["r1, b2, g3, y2", "flat r2, flat b2, g3", "r1, b1, g1, y1"])
def test_every_rule_that_gives_a_koan_its_stone_sets_it_out_alike(text):
    shown = built_for_any_rule(plan(text))
    assert has_close_call(build(plan(text), without_poses)) and not has_close_call(shown)
    assert without_poses(shown) == plan(text).koan
    for rule in map(parse_rule, ("there is a red", *OF_SPACE)):
        found = build(plan(text), rule.holds, lambda koan, rule=rule: rule.holds(koan) == rule.holds(shown), seed=1)
        assert set_out(found, rule.holds) == shown


@pytest.mark.parametrize("text", ["y2/g2, r1", "r1, b1, g1, y1, r2, b2, g2"])
def test_a_koan_that_is_always_a_close_call_for_some_rule_is_still_shown(text):
    shown = built_for_any_rule(plan(text))
    assert has_close_call(shown) and set_out(shown, parse_rule("there is a red").holds) == shown


def test_a_stone_that_only_a_rare_layout_gets_is_kept():
    rule = parse_rule("at least five pieces are in a line")
    shown = set_out(build(plan("r1, b1, g1, y1, r2"), rule.holds, rule.holds), rule.holds)
    assert rule.holds(shown) and is_clear(shown, rule.holds)


def test_the_koans_of_a_pool_are_built_for_any_rule():
    rng = random.Random(0)
    near = vocabulary_of(CLASSIC).near_koans([parse_koan("r1, b2, g3")], rng, posed=False)
    drawn = [*islice(near, 20), *islice(vocabulary_of(CLASSIC).small_koans(rng, posed=False), 20)]
    apart = [each for each in drawn if len(each.koan) == len(each.koan.groups()) == 3]
    assert len(apart) >= 5 and not any(has_close_call(each.build()) for each in apart)


def test_of_koans_that_have_their_poses_one_with_a_close_call_is_seldom_chosen():
    red, blue = (Colour.RED, Size.MEDIUM), (Colour.BLUE, Size.MEDIUM)
    koans = [derive([flat(red), flat(blue, (0, 70), heading)]) for heading in (0.0, 0.25)]
    clear, close = weighted(Pool(map(DrawnKoan.ready, koans), CLASSIC), parse_rule("there is a green"), [])
    assert [*map(has_close_call, koans)] == [False, True] and clear > 50 * close


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize("text", ["there are exactly 3 pieces", "there are exactly 3 pieces and " + OF_SPACE[1]])
def test_a_counterexample_that_was_searched_for_is_set_out_for_any_rule(monkeypatch, text, style):
    monkeypatch.setattr("companion.rules.guesses.balanced_counterexample", lambda *_: None)
    rule, guess = parse_rule(text), parse_rule("there are at least 9 pieces")
    table = [Reading.certain(parse_koan("r1, b2"))]
    for seed in range(3):
        found = settle(rule, guess, table, style=style, seconds_left=no_hurry, rng=random.Random(seed)).counterexample
        assert rule.holds(found.koan) and is_clear(found.koan, rule.holds)
        assert found.koan == set_out(found.koan, rule.holds)


def test_so_is_the_last_koan_of_a_long_opening():
    rule = parse_rule("there are exactly 3 pieces, and every piece is a grounded upright large red")
    *tried, last = review(rule, seconds_left=no_hurry, rng=random.Random(0)).opening
    assert len(tried) == 6 and rule.holds(last) and not has_close_call(last)


def test_so_is_a_question_of_a_quiz():
    koan = parse_koan("r1, b1, g1", posed=False)
    shown = built_for_any_rule(blueprint_of(koan))
    texts = (
        "there is a red",
        "a piece is between two others",
        "a red is between two others",
        "a blue is between two others",
    )
    fitting = [rule for rule in map(parse_rule, texts) if rule.holds(koan) == rule.holds(shown)]
    assert len(fitting) > 1 and {lay_out(koan, rule.holds) for rule in fitting} == {shown}
