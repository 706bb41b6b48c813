"""Readings with alternatives, and the questions that settle them."""

import json

import pytest

from koan.errors import InputError
from koan.notation import koan_notation, parse_koan
from koan.questions import checks, doubts, weigh
from koan.reading import Alternative, Fact, Reading, reading_from_json, reading_to_json


def reading(chances, flaws=()):
    koans = {parse_koan(text, posed=False): chance for text, chance in chances.items()}
    return Reading.of((Alternative(koan, chance, tuple(range(len(koan)))) for koan, chance in koans.items()), flaws)


def has(**facts):
    return lambda koan: any(all(getattr(piece, name) == value for name, value in facts.items()) for piece in koan)


def touching(koan):
    return any(piece.touches for piece in koan)


def test_alternatives_are_sorted_and_those_with_the_same_facts_are_merged():
    red, again, blue = parse_koan("r1"), parse_koan("r1", posed=False), parse_koan("b1")
    merged = Reading.of([Alternative(blue, 0.4, (0,)), Alternative(again, 0.25, (0,)), Alternative(red, 0.3, (0,))])
    assert [each.koan for each in merged.alternatives] == [red, blue]
    assert [each.probability for each in merged.alternatives] == pytest.approx([0.55, 0.4])


@pytest.mark.parametrize(("chance", "plausible"), [(0.049, 1), (0.051, 2)])
def test_the_least_likely_alternatives_are_plausible_from_a_share_between_them(chance, plausible):
    assert len(reading({"r1": 0.9, "b1": chance}).plausible) == plausible
    assert len(reading({"r1": 0.9, "b1": chance / 2, "g1": chance / 2}).plausible) == plausible


@pytest.mark.parametrize(("chance", "sure"), [(0.965, False), (0.97, True)])
def test_slight_doubts_add_up_to_a_koan_that_is_not_sure_though_they_hold_up_no_verdict(chance, sure):
    seen = reading({"r1": chance, "b1": 0.02})
    assert seen.sure is sure
    assert weigh(seen, has(colour="red")).certain


def test_a_flaw_makes_a_reading_unsure_and_leaves_nothing_to_ask():
    flawed = reading({"r1": 1.0}, ["The frame cuts the koan."])
    ruling = weigh(flawed, has(colour="red"))
    assert (flawed.sure, ruling.verdict, ruling.certain, ruling.question) == (False, True, False, None)


def test_facts_go_by_key_and_not_by_index():
    alternative = Alternative(parse_koan("flat r1 touches b2; 1 points at 2", posed=False), 1.0, (7, 3))
    assert alternative.answer(Fact("colour", 3)) == "blue"
    assert alternative.answer(Fact("points_at", 7, 3)) is True
    assert alternative.answer(Fact("points_at", 3, 7)) is False
    assert alternative.answer(Fact("touches", 3, 7)) is True
    assert alternative.answer(Fact("present", 0)) is False
    assert alternative.answer(Fact("colour", 0)) is None


def test_an_answer_keeps_what_agrees_and_the_share_left_for_the_unforeseen():
    given = reading({"r1": 0.6, "b1": 0.2, "b2": 0.1}).given(Fact("colour", 0), "blue")
    assert [koan_notation(each.koan) for each in given.alternatives] == ["b1", "b2"]
    assert [each.probability for each in given.alternatives] == pytest.approx([0.6, 0.3])
    with pytest.raises(InputError, match="correct the koan by hand"):
        given.given(Fact("colour", 0), "red")


def test_readings_survive_json():
    original = reading({"r1/b3": 0.5, "b3": 0.25}, ["A hand is in the way."])
    data = json.loads(json.dumps(reading_to_json(original)))
    assert (data["sure"], data["pieces"][0]["colour"]) == (False, "red")
    assert reading_from_json(data) == original
    assert reading_from_json({"pieces": data["pieces"]}) == Reading.certain(original.koan)


@pytest.mark.parametrize(
    "changes",
    [
        *({"probability": value} for value in (0, 1.1, "1", True, float("nan"))),
        *({"keys": value} for value in ([0], [1, 1], [0, "1"], [0, []], "01")),
        {"alternatives": {}},
        {"alternatives": [1]},
        {"flaws": "none"},
        {"flaws": [1]},
    ],
    ids=str,
)
def test_malformed_readings(changes):
    with pytest.raises(InputError):
        reading_from_json(reading_to_json(reading({"r1, b1": 1.0})) | changes)


def test_doubt_that_the_rule_ignores_asks_nothing():
    ruling = weigh(reading({"r1": 0.6, "r2": 0.39, "b1": 0.01}), has(colour="red"))
    assert (ruling.verdict, ruling.certain, ruling.question) == (True, True, None)


def test_the_question_is_the_one_that_settles_the_verdict():
    unsure = reading({"r1, b3": 0.4, "orange1, b3": 0.3, "r1 touches b3": 0.2, "orange1 touches b3": 0.1})
    by_colour, by_touch = weigh(unsure, has(colour="red")), weigh(unsure, touching)
    assert (by_colour.verdict, by_colour.certain) == (True, False)
    assert by_colour.question.text == "Is the small piece red or orange?"
    assert by_touch.question.text == "Does the small piece touch the large blue piece?"
    assert by_touch.question.answers == (False, True)
    settled = weigh(unsure.given(by_touch.question.fact, True), touching)
    assert (settled.verdict, settled.certain) == (True, True)


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("r1", "r2", "Is the red piece small or medium?"),
        ("r1", "flat r1", "Is the small red piece upright or flat?"),
        ("r1", "r1 but 1 not grounded", "Does the small red piece touch the table?"),
        ("b3", "b3 over r1", "Is there a small red piece inside the large blue piece?"),
        ("b3", "b3/r1", "Is there a small red piece on the large blue piece?"),
        ("b3", "b3 on r3", "Is there a large red piece under the large blue piece?"),
        ("b3", "b3, r1", "Is there a small red piece here?"),
        ("flat r1, b3", "flat r1 points at b3", "Does the small flat red piece point at the large blue piece?"),
        ("r1, r1", "r1 touches r1", "Does the small red piece (no. 1) touch the small red piece (no. 2)?"),
    ],
)
def test_how_questions_are_worded(first, second, text):
    assert [question.text for question in doubts(reading({first: 0.6, second: 0.4}))] == [text]


def test_checks_are_only_the_doubts_that_take_a_visible_act():
    assert checks(reading({"r1": 0.6, "b2": 0.4})) == []
    [lift] = checks(reading({"r1/black3": 0.6, "g1/black3": 0.4}))
    [peer] = checks(reading({"r1, b1": 0.6, "r1 touches b1": 0.4}))
    assert (lift.fact, peer.fact) == (Fact("colour", 0), Fact("touches", 0, 1))


def test_a_glance_is_preferred_to_a_check_that_settles_the_same_doubt():
    """The size tells the two apart at a glance, so the master need never be seen to peer at the gap."""
    unsure = reading({"r1, b1": 0.6, "r2 touches b1": 0.4})
    assert checks(unsure) == []
    assert weigh(unsure, touching).question.fact == Fact("size", 0)
