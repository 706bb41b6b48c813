import pytest

from companion.game import events
from companion.game.words import Mode, Outcome, Settings, Weather
from companion.teaching.records import records_of
from companion.teaching.search import Query, RoundSummary
from koan.words import Colour
from tests.game.playing import reading
from tests.teaching.stories import NAMES, Story

RULE = "there is a weird piece"


def played(mode=Mode.FREE):
    story = Story(RULE, mode=mode).koans("r3^b1", "b1").guess("there is a large piece")
    return story.koans("g3", by="b", votes={"a": "white", "b": "black"}).photo("black", reading("y2", "y3"))


def test_a_finished_round_is_told_in_order():
    record = played().guess("some piece is weird", Outcome.RIGHT, by="b").record
    assert (record.rule.text, [person.name for person in record.winners]) == (RULE, ["Student 2"])
    assert [(guess.after, guess.outcome) for guess in record.guesses] == [(2, "countered"), (4, "right")]
    assert [(koan.number, koan.right, koan.voters) for koan in record.koans] == [
        (1, 0, 0),
        (2, 0, 0),
        (3, 1, 2),
        (4, 0, 0),
    ]
    assert len(record.koans[3].readings) == 2


def test_a_live_round_has_no_rule_and_no_unconfirmed_reading():
    story = played()
    assert story.record.rule is story.record.koans[3].facts is None
    assert story.record.guesses[0].statement.text == "there is a large piece"
    assert story.masters.rule.text == RULE


def test_an_open_asynchronous_round_shows_only_the_weather():
    story = played(Mode.ASYNC).guess("some piece is weird", Outcome.RIGHT).guess("no reds", Outcome.OPEN, by="b")
    told = [(guess.statement, guess.outcome, guess.weather) for guess in story.record.guesses]
    assert told == [(None, None, Weather.BRIGHT), (None, None, Weather.SUNNY)]
    assert story.record.rule is None
    assert story.resign().record.rule.text == RULE


def test_a_lessons_rule_and_guesses_wait_for_the_teacher():
    story = played()
    story.tell(events.RoundPlanned(story.game.round.id, "first")).guess("some piece is weird", Outcome.RIGHT)
    assert story.record.over
    assert [story.record.rule, *(guess.statement for guess in story.record.guesses)] == [None] * 3
    assert Query.of("some").match(RoundSummary.of(story.record)) is None
    story.tell(events.RuleReleased(story.game.round.id))
    assert Query.of("some").match(RoundSummary.of(story.record)) == ["Zoë guessed “some piece is weird”"]


def test_undoing_the_end_makes_the_rule_secret_again():
    story = played().resign()
    story.tell(*story.history.undo(len(story.history.steps)))
    assert story.record.rule is None


def test_a_round_keeps_the_pieces_that_it_was_played_with():
    story = played().resign().tell(events.TableSet(Settings(colours=(Colour.CYAN, Colour.RED)))).begin("no cyan pieces")
    assert [len(record.settings.colours) for record in records_of(story.history, NAMES)] == [4, 2]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("", []),
        ("WEIRD", []),
        ("room round 1", []),
        ("zoe", ["Zoë guessed “there is a large piece”"]),
        ('"large green"', ["Koan 3: large green"]),
        ("“green large”", None),
        ("eird", None),
        ("weird purple", None),
        ("%' _ \\ (", []),
    ],
)
def test_search(typed, found):
    assert Query.of(typed).match(RoundSummary.of(played().resign().record), "Room 4") == found
