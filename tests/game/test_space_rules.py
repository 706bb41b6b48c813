"""Rounds whose rule is about directions and distances."""

import json
import math
import random

import pytest

from companion.game import events, referee
from companion.game.advice import advise
from companion.game.errors import IllegalMoveError
from companion.game.history import History
from companion.game.moves import app_master, drafts, marking, rounds, submissions
from companion.game.moves.rule_choice import opening
from companion.game.sighting import Sighting
from companion.game.words import CallKind, Mode, Settings, new_id
from companion.rules import Level, Style, builtin_deck, generate, parse_rule
from companion.rules.logic import is_measured
from companion.teaching.analysis.debrief import debrief
from companion.teaching.analysis.hints import hints
from companion.teaching.analysis.progress import progress
from companion.teaching.quizzes import quiz
from koan.core import Relation
from koan.geometry import derive
from koan.geometry.claims import Related, with_claims
from koan.notation import parse_koan
from koan.posing.builders import flat
from koan.reading import Alternative, Fact, Reading
from koan.space.doubts import space_checks
from koan.space.outcomes import hangs_on_space
from koan.words import Colour, Size, Stone
from tests.game.playing import BLACK, WHITE, Play, sighting
from tests.rules.samples import no_hurry, reference_koans
from tests.teaching.stories import Story

RULE = "two flat pieces point the same way"


def turned(degrees):
    return derive([flat((Colour.RED, Size.SMALL)), flat((Colour.BLUE, Size.LARGE), (0, 70), math.radians(degrees))])


def photographed(degrees):
    return sighting(Reading((Alternative(turned(degrees), 0.98, (0, 1)),)))


def opened():
    play = Play(RULE)
    play.do(marking.mark, play.see(photographed(0)), WHITE)
    play.mark("b1", BLACK)
    return play


def test_the_master_alone_is_asked_about_a_close_call_even_once_the_drawing_is_confirmed():
    play = opened()
    koan = play.see(photographed(14))
    play.do(drafts.confirm, koan)
    ruling = referee.ruling(play.game, play.round.drafts[koan])
    assert not ruling.certain
    public = play.public()
    play.do(drafts.answer, koan, Fact(*json.loads(json.dumps(ruling.question.fact))), False)
    assert referee.certain_stone(play.game, play.round.drafts[koan]) is BLACK
    assert play.public() == public
    assert "space" in play.round.drafts[koan].facts.data
    assert "space" not in play.round.drafts[koan].public_facts.data


def test_an_answer_during_a_mondo_changes_nothing_that_students_have():
    play = opened()
    koan = play.see(photographed(14.123))
    play.do(marking.call, CallKind.MONDO, "a")
    play.vote(a=WHITE)
    public, facts = play.public(), play.round.called_koan.public_facts
    play.do(drafts.answer, koan, referee.ruling(play.game, play.round.called_koan).question.fact, False)
    assert public["call"]["koan"]["drawing"]
    assert (play.public(), play.round.called_koan.public_facts) == (public, facts)


def test_a_typed_koan_has_no_verdict_until_the_master_answers():
    play = opened()
    play.do(drafts.add, [parse_koan("flat r1, flat b1")])
    [draft] = play.round.drafts.values()
    assert referee.certain_stone(play.game, draft) is None
    assert "point the same way?" in json.dumps(play.private(draft.id))


def app_table(rule):
    play = Play(None)
    play.history = History().then(rounds.open_table(Settings(), Mode.FREE, "a", Level.EASY), False)
    play.take([events.RoundStarted(new_id(), Mode.FREE, by_app=True)])
    play.take([events.RuleSet(referee.state(rule, play.game))])
    return play


def test_the_app_as_master_judges_a_koan_on_a_screen_by_its_drawing():
    game, seen = app_table(RULE).game, Sighting.stated(parse_koan("flat r1, flat b1"))
    assert (referee.certain_stone(game, seen) is WHITE) == referee.rule_of(game.round.rule, game).holds(seen.facts.koan)
    assert referee.ruling(game, seen).certain


def disputed():
    return sighting(Reading.of([Alternative(turned(0), 0.6, (0, 1)), Alternative(turned(180), 0.38, (0, 1))]))


def overruled():
    koan = with_claims(turned(0), [Related(0, Relation.POINTS_AT, 1, True)])
    return sighting(Reading((Alternative(koan, 0.98, (0, 1)),)))


@pytest.mark.parametrize("seen", [photographed(14), disputed(), overruled()], ids=["close", "disputed", "overruled"])
def test_the_app_as_master_gives_no_stone_by_a_heading_in_doubt_and_asks_the_same_for_any_rule(seen):
    game, other = app_table(RULE).game, app_table("it has a red piece").game
    assert (seen.trusted, referee.certain_stone(game, seen), referee.is_ready(other, seen)) == (True, None, False)
    assert "As drawn, no. 1 and no. 2 point the same way" in referee.drawing_checks(game, seen)
    assert referee.drawing_checks(game, seen) == referee.drawing_checks(other, seen)


def test_a_picture_with_nothing_to_check_has_a_certain_verdict_for_every_word_of_space():
    texts = (RULE, "two pieces are tip to tip", "a piece is between two others", "three pieces are in a line")
    rules = [parse_rule(text) for text in (*texts, "a red is among the pieces closest to a blue")]
    koans = [koan for koan in reference_koans()[:120] if len(koan) > 2 and not space_checks(koan)]
    assert len(koans) > 5
    assert not any(hangs_on_space(koan, rule.holds) for koan in koans for rule in rules)


def test_the_rules_that_the_app_deals_itself_are_not_about_space_so_it_does_not_ask():
    made = [generate(level, random.Random(seed)) for level in Level for seed in range(3)]
    assert not any(is_measured(rule.formula) for rule in (*builtin_deck().rules, *made))
    game = History().then(rounds.open_table(Settings(), Mode.FREE, "a", Level.EASY)).game
    assert referee.is_ready(game, photographed(14))


def test_a_student_cannot_state_a_direction_that_the_drawing_does_not_show():
    play = app_table(RULE)
    play.take(app_master.begin(play.game, play.round.rule, [turned(0), turned(90)]))
    play.do(submissions.submit, "a", [built := Sighting.stated(turned(90))])
    with pytest.raises(IllegalMoveError, match="no such question"):
        play.do(submissions.answer, "a", built.id, Fact("same_way 0 1", 0), True)


@pytest.mark.parametrize("rule", [RULE, "a piece is between two others"])
def test_the_app_as_master_shows_no_close_call(rule):
    play = app_table(rule)
    play.take(app_master.begin(play.game, *opening(play.game, random.Random(0), no_hurry)))
    opened = len(play.round.koans)
    made = play.guess("a", f"{rule}, or a red is tip to tip with a green")
    guess = play.round.guesses[made]
    play.take(app_master.answer_guess(play.game, guess, advise(play.game, guess, Style.HELPFUL, no_hurry)))
    holds = referee.rule_of(play.round.rule, play.game).holds
    assert len(play.round.koans) == opened + 1
    for koan in play.round.koans.values():
        assert holds(koan.sighting.facts.koan) == (koan.stone is WHITE)
        assert not hangs_on_space(koan.sighting.facts.koan, holds)


def test_a_round_about_space_has_hints_a_debrief_and_a_quiz():
    story = Story(RULE).marked(Sighting.stated(turned(0)), "white").koans("r1, b3")
    story.guess("two pieces are parallel").marked(Sighting.stated(turned(4)), "white").koans("flat r1, flat g1")
    suggested = hints(story.masters, progress(story.game.round), None).suggestion
    found = debrief(story.resign().record)
    assert [bool(each.trial) for each in found.findings[-2:]] == [True, False]
    questions = quiz(story.record, 4).questions
    assert {each.stone for each in questions} == set(Stone)
    for koan, stone in [(each.new, each.stone) for each in questions] + [(suggested.idea.koan, suggested.stone)]:
        assert story.rule.holds(koan) == (stone is WHITE)
        assert not hangs_on_space(koan, story.rule.holds)
