import pytest

from companion.game import events
from companion.game.words import Outcome
from companion.teaching.analysis.debrief import debrief
from companion.teaching.analysis.hints import hints
from companion.teaching.analysis.progress import progress
from koan.variants import any_notation
from tests.teaching.stories import GRAPHS, OTHER_THINGS, PYRAMIDS, Story

RULE = "there is a red piece"


def hints_for(story):
    return hints(story.masters, progress(story.game.round), story.game.round.intervention)


def photos(stones, **options):
    story = Story("it is shiny", OTHER_THINGS).photo("white").photo("black")
    for stone in stones:
        story.photo({"w": "white", "b": "black"}[stone], **options)
    return story


@pytest.mark.parametrize(
    ("stones", "idle_s", "state", "reason"),
    [
        ("", 0, "moving", None),
        ("wbwb", 179, "moving", None),
        ("wbwb", 180, "slowing", "Nothing has happened for 3 minutes."),
        ("wbwb", 400, "stuck", "Nothing has happened for 6 minutes."),
        ("wbbbbbb", 0, "slowing", "The last 6 koans were all black."),
        ("wbbbbbb", 200, "stuck", "The last 6 koans were all black."),
        ("wb" * 10, 0, "slowing", "20 koans have not been enough."),
        ("wb" * 15, 0, "stuck", "30 koans have not been enough."),
    ],
)
def test_progress(stones, idle_s, state, reason):
    going = progress(photos(stones).game.round, idle_s)
    assert (going.state, going.koans) == (state, len(stones))
    assert reason in going.reasons if reason else not going.reasons


def test_votes_and_careless_guesses_count_against_a_table():
    story = photos("wb" * 4, votes={"a": "white", "b": "black"})
    assert progress(story.game.round).reasons == ("The latest votes are no better than chance.",)
    assert progress(story.guess("tall", Outcome.REFUNDED).guess("short", Outcome.REFUNDED).game.round).stuck


def test_a_table_that_is_not_playing_is_not_stuck():
    assert progress(Story(RULE).game.round, 9999).state == "waiting"
    assert progress(photos("b" * 12).resign().game.round, 9999).state == "done"


def test_the_students_probably_believe_the_simplest_rule_that_fits():
    story = Story("there is a small red piece").koans("r1", "b1", "r1, g3", "g3, y2", "flat r1, b2", "y1, flat b2")
    first = hints_for(story).beliefs[0]
    assert (first.reading, first.right) == ("There is at least one red piece.", False)
    assert first.share > 0.5


def test_the_words_of_their_last_guess_tip_the_balance():
    story = Story(RULE).koans("r3", "b1")
    assert "red" in hints_for(story).beliefs[0].reading
    assert "large" in hints_for(story.guess("there are exactly 2 large pieces")).beliefs[0].reading


@pytest.mark.parametrize(
    ("rule", "settings", "koans"),
    [
        ("there is a small red piece", PYRAMIDS, ("r1", "b1", "r1, g3", "g3, y2")),
        ("a circle points at a square", GRAPHS, ("c1>s2", "t1")),
    ],
)
def test_the_suggested_koans_teach_what_they_promise(rule, settings, koans):
    story = Story(rule, settings).koans(*koans)
    suggestions = hints_for(story).suggestions
    added = debrief(story.koans(*(any_notation(each.idea.koan) for each in suggestions)).resign().record).findings
    left = 1.0
    for finding, suggestion in zip(added[len(koans) :], suggestions, strict=True):
        assert finding.koan.stone is suggestion.stone
        assert finding.ruled_out * left == pytest.approx(suggestion.rules_out, abs=0.05)
        left *= 1 - finding.ruled_out
    assert 1 - left > 0.5


def test_the_rule_has_no_say_in_the_suggested_koans_but_by_their_stones():
    rules = (RULE, "there is a small piece", "there is no blue piece", "a red piece, or two pieces are tip to tip")
    following = {}
    for rule in rules:
        stones = ()
        for suggestion in hints_for(Story(rule).koans("r1", "b3")).suggestions:
            assert following.setdefault(stones, suggestion.idea) == suggestion.idea
            stones += (suggestion.stone,)
    assert len(following) > 2


def test_with_a_rule_that_the_app_cannot_state_it_suggests_an_even_split():
    suggestion = hints_for(Story(RULE, stated=False).koans("r1", "b3")).suggestion
    assert suggestion.stone is None
    assert 0.4 < suggestion.rules_out <= 0.5


def test_the_intervention_comes_after_a_helpful_koan():
    story = Story("there is a small red piece").koans("r1", "b1")
    assert hints_for(story).advice == "Not yet. The round is moving."
    assert hints_for(story.koans(*["b1"] * 10)).advice == "Add the koans first. The last 10 koans were all black."
    assert hints_for(story.koans(*["b1"] * 20)).intervene
    assert not hints_for(story.tell(events.InterventionOffered())).intervene


def test_with_only_photos_there_is_still_advice():
    found = hints_for(photos("b" * 10))
    assert (found.left, found.beliefs, found.suggestion, found.intervene) == (None, (), None, True)
