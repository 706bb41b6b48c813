from dataclasses import replace
from itertools import pairwise

import pytest

from companion.game import referee
from companion.game.state import Game
from companion.game.words import Mode, Settings
from companion.rules import parse_rule
from companion.rules.pyramids.building import can_stand
from companion.teaching.lessons.model import Format, Lesson, PlannedRule
from companion.teaching.lessons.swaps import recoloured, rule_for_table, swap_for
from companion.teaching.plans import plans
from koan.notation import parse_koan
from koan.words import CLASSIC_COLOURS, Colour

LESSON = Lesson("", "", "", "", Format.APP, Mode.FREE, (), swapped=True)


def at_table(text, table, openers=(), colours=CLASSIC_COLOURS):
    lesson = replace(LESSON, settings=Settings(colours=colours))
    return rule_for_table(lesson, PlannedRule("", referee.state(text, Game(lesson.settings)), openers=openers), table)


@pytest.mark.parametrize("plan", plans().values(), ids=lambda plan: plan.key)
def test_a_plan_fits_a_period_and_its_openers_are_white_then_black_at_every_table(plan):
    assert 45 <= plan.minutes <= 50
    for planned in plan.rules:
        assert all(can_stand(parse_koan(each)) for each in planned.openers)
        for table in range(1, 9):
            played = at_table(planned.text, table, planned.openers)
            assert [parse_rule(played.rule.reading).holds(koan) for koan in played.openers] == [True, False]


def test_what_the_plans_tell_the_teacher_about_their_rules_is_so():
    trap, either = plans()["confirmation-bias"].rules[0], plans()["one-thing-at-a-time"].rules[2]
    for tempting in ("there is a stack", "there are exactly 3 sizes"):
        assert [parse_rule(tempting).holds(parse_koan(each)) for each in trap.openers] == [True, False]
    pieces = either.openers[0].split(", ")
    for gone in pieces:
        assert parse_rule(either.text).holds(parse_koan(", ".join(each for each in pieces if each != gone)))


@pytest.mark.parametrize("size", range(2, 11))
def test_neighbouring_tables_share_no_colour(size):
    colours = list(Colour)[:size]
    swaps = [swap_for(colours, table) for table in range(1, 21)]
    assert all(key == value for key, value in swaps[0].items())
    assert all(sorted(swap.values()) == sorted(colours) for swap in swaps)
    assert all(one[colour] != next_one[colour] for one, next_one in pairwise(swaps) for colour in colours)


@pytest.mark.parametrize("text", ["Reds outnumber greens", "a blue touches a small yellow", "no green is flat"])
def test_a_variant_judges_recoloured_koans_as_the_rule_judges_the_originals(text):
    koans = [parse_koan(each, posed=False) for each in ("r1, r2, g1", "flat g1", "b2 touches y1", "y2 touches b1")]
    expected = [parse_rule(text).holds(koan) for koan in koans]
    assert len(set(expected)) == 2
    for table in range(1, 9):
        rule, swap = parse_rule(at_table(text, table).rule.reading), swap_for(Settings().colours, table)
        assert [rule.holds(recoloured(koan, swap)) for koan in koans] == expected


def test_the_teachers_wording_is_kept_where_it_still_means_the_same():
    assert at_table("It has a red piece", 2, colours=(Colour.RED, Colour.ORANGE)).rule.text == "It has an orange piece"
    odd = at_table("A koan is white if it has a red piece", 2, colours=(Colour.WHITE, Colour.BLACK, Colour.RED))
    assert odd.rule.text == odd.rule.reading
    assert "white piece" in odd.rule.text
