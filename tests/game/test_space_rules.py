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
from companion.game.words import CallKind, Mode, Settings
from companion.rules import Level, Style
from companion.teaching.analysis.debrief import debrief
from companion.teaching.analysis.hints import hints
from companion.teaching.analysis.progress import progress
from companion.teaching.quizzes import quiz
from koan.geometry import derive
from koan.notation import parse_koan
from koan.posing.builders import flat
from koan.reading import Alternative, Fact, Reading
from koan.space.outcomes import hangs_on_space
from koan.words import Colour, Size, Stone
from tests.game.playing import BLACK, WHITE, Play, sighting
from tests.rules.samples import no_hurry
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
    play.take([events.RuleSet(referee.state(rule, play.game))])
    return play


@pytest.mark.parametrize("seen", [photographed(14), Sighting.stated(parse_koan("flat r1, flat b1"))])
def test_the_app_as_master_gives_its_stone_by_the_drawing(seen):
    game = app_table(RULE).game
    assert (referee.certain_stone(game, seen) is WHITE) == referee.rule_of(game.round.rule, game).holds(seen.facts.koan)
    assert referee.ruling(game, seen).certain


def test_a_student_cannot_state_a_direction_that_the_drawing_does_not_show():
    play = app_table(RULE)
    play.take(app_master.begin(play.game, play.round.rule, turned(0), turned(90)))
    play.do(submissions.submit, "a", [built := Sighting.stated(turned(90))])
    with pytest.raises(IllegalMoveError, match="no such question"):
        play.do(submissions.answer, "a", built.id, Fact("same_way 0 1", 0), True)


@pytest.mark.parametrize("rule", [RULE, "a piece is between two others"])
def test_the_app_as_master_shows_no_close_call(rule):
    play = app_table(rule)
    play.take(app_master.begin(play.game, *opening(play.game, random.Random(0), no_hurry)))
    made = play.guess("a", f"{rule}, or a red is tip to tip with a green")
    guess = play.round.guesses[made]
    play.take(app_master.answer_guess(play.game, guess, advise(play.game, guess, Style.HELPFUL, no_hurry)))
    holds = referee.rule_of(play.round.rule, play.game).holds
    assert len(play.round.koans) == 3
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
