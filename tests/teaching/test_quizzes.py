from itertools import combinations

import pytest

from companion.game.errors import IllegalMoveError
from companion.rules.pyramids.building import can_stand
from companion.teaching.analysis.debrief import debrief
from companion.teaching.analysis.variation import single_change
from companion.teaching.quizzes import quiz
from koan.variants import any_notation
from koan.words import Stone
from tests.teaching.stories import GRAPHS, OTHER_THINGS, PYRAMIDS, Story

RULE = "there is a red piece"
KOANS = ("r1, b2", "g3", "y1, b2", "flat r3, g1, g1", "r2", "flat b1, y3, g2, g2", "b3/r1", "y2/g1")


@pytest.mark.parametrize(
    ("rule", "settings", "koans"),
    [(RULE, PYRAMIDS, KOANS), ("there is a circle", GRAPHS, ("c1>s2", "t1", "s1>t2>t2", "c1", "t1, s2, c3>c4"))],
)
def test_questions_are_new_koans_with_the_rules_answers(rule, settings, koans):
    story = Story(rule, settings).koans(*koans).resign()
    made = quiz(story.record)
    assert (len(made.evidence), len(made.questions)) == (len(koans), 8)
    assert all((each.stone is Stone.WHITE) == story.rule.holds(each.new) and each.reason for each in made.questions)
    assert 3 <= sum(each.stone is Stone.WHITE for each in made.questions) <= 5
    assert all(each.fair for each in made.questions)
    every = [*(koan.readings[0] for koan in made.evidence), *(each.new for each in made.questions)]
    assert all(single_change(a, b) != () for a, b in combinations(every, 2))
    assert settings.graphs or all(can_stand(each.new) for each in made.questions)


def test_a_version_is_always_the_same_and_another_differs():
    record = Story(RULE).koans(*KOANS[:3]).resign().record
    first, again, second = ([any_notation(q.new) for q in quiz(record, 3, version).questions] for version in (1, 1, 2))
    assert first == again != second


def test_a_known_rule_makes_new_koans_even_if_the_log_has_only_photos():
    made = quiz(Story(RULE).photo("white").photo("black").resign().record, 2)
    assert (len(made.evidence), [each.new and each.fair for each in made.questions]) == (2, [True, True])


def test_a_rule_that_no_simple_one_resembles_still_makes_a_quiz():
    story = Story("the number of small pieces plus the number of red pieces plus the number of flat pieces is prime")
    record = (
        story.koans(*KOANS, *(f"{a}, {b}" for a in ("r1", "flat r1", "b1", "r3", "g2") for b in KOANS[:4]))
        .resign()
        .record
    )
    assert debrief(record).left == 0
    assert [story.rule.holds(each.new) == (each.stone is Stone.WHITE) for each in quiz(record, 2).questions] == [
        True
    ] * 2


def test_a_koan_at_odds_with_the_rule_is_no_evidence():
    made = quiz(Story(RULE).koans("r1", "b1").koans("g1", stone="white").resign().record, 1)
    assert [koan.number for koan in made.evidence] == [1, 2]


def test_a_long_round_is_cut_down_to_the_koans_that_taught_most():
    made = quiz(Story(RULE).koans("r1", "b1", *["b1"] * 30, "g1").resign().record, 1)
    assert [koan.number for koan in made.evidence] == [*range(1, 24), 33]


def test_if_only_the_master_can_judge_koans_are_held_back_from_the_log():
    story = Story("it is shiny", OTHER_THINGS).photo("white").photo("black").photo("white", marker=Stone.WHITE)
    made = quiz(story.photo("black").photo("white").photo("black").resign().record)
    assert [koan.number for koan in made.evidence] == [1, 2, 3]
    assert {each.held_back.number: each.stone for each in made.questions} == {4: "black", 5: "white", 6: "black"}


@pytest.mark.parametrize(
    ("story", "message"),
    [
        (lambda: Story(RULE).koans(*KOANS), "when the round is over"),
        (lambda: Story(RULE).resign(), "too few koans"),
        (lambda: Story(RULE, stated=False).koans("r1", "b1").resign(), "too few koans"),
    ],
)
def test_refusals(story, message):
    with pytest.raises(IllegalMoveError, match=message):
        quiz(story().record)
