"""Rules about space on koans whose poses are rough, chosen by the app, overruled or missing."""

import math
import random
from dataclasses import replace
from unittest.mock import Mock

import pytest

from companion.rules import Outcome, Style, TooCostlyError, parse_rule, review, settle
from companion.rules.logic.normal import join
from companion.rules.openings import split_pair
from companion.rules.pyramids import setting_out
from companion.rules.pyramids.building import can_stand
from companion.rules.pyramids.search.smallest_koan import PyramidProblem, _SmallestKoan
from companion.rules.solver.process import solving
from koan import editing
from koan.core import Koan, Relation, SpaceFact
from koan.editing.joining import join_in_place, split_reading
from koan.errors import InputError
from koan.geometry import derive, effort
from koan.geometry.claims import Oriented, Related, with_claims
from koan.notation import parse_koan
from koan.posing.builders import flat, upright
from koan.questions import checks, weigh
from koan.reading import Alternative, Reading, reading_from_json, reading_to_json
from koan.serial import koan_from_json, koan_to_json
from koan.space import Poses
from koan.space.describing import describe_space, spacing_steps
from koan.words import Colour, Orientation, Size
from tests.rules.samples import no_hurry

RED, BLUE, GREEN = ((colour, Size.MEDIUM) for colour in (Colour.RED, Colour.BLUE, Colour.GREEN))
SAME_WAY = parse_rule("two flat pieces point the same way")


def turned(degrees):
    return derive([flat(RED), flat(BLUE, (0, 70), math.radians(degrees))])


def row(*places):
    return derive([upright(kind, at) for kind, at in zip((RED, BLUE, GREEN), places, strict=True)])


def photographed(*koans, chances=(0.98,)):
    return Reading.of(Alternative(k, p, (4, 8, 12)[: len(k)]) for k, p in zip(koans, chances, strict=True))


def tips_apart(mm):
    reach = flat(RED).tip[0]
    return derive([flat(RED, (-reach, 0)), flat(BLUE, (reach + mm, 0), math.pi)])


@pytest.mark.parametrize(
    ("text", "koan_at", "clear_yes", "just_yes", "just_no", "clear_no", "question"),
    [
        (
            SAME_WAY.text,
            turned,
            9,
            14.5,
            15.5,
            21,
            "Do the medium flat red piece and the medium flat blue piece point the same way?",
        ),
        ("two pieces point opposite ways", turned, 172, 165.5, 164.5, 158, "point opposite ways?"),
        ("two pieces are at right angles", turned, 90, 104.5, 105.5, 112, "at right angles?"),
        ("two pieces are tip to tip", tips_apart, 1, 3.8, 4.2, 7, "tip to tip?"),
        (
            "a red is closer to a blue than to a green",
            lambda mm: row((0, 0), (-30, 0), (30 + mm, 0)),
            8,
            3.2,
            2.8,
            -2,
            "Is the medium red piece clearly closer to the medium blue piece than to the medium green piece?",
        ),
        (
            "a red is between a blue and a green",
            lambda mm: row((0, mm), (-50, 0), (50, 0)),
            7,
            9.7,
            10.1,
            13,
            "Is the medium red piece between",
        ),
        ("three pieces are in a line", lambda mm: row((0, mm), (-50, 0), (50, 0)), 16, 19.5, 20.1, 25, "in a line?"),
    ],
)
def test_a_close_call_is_a_question_in_a_picture_only(text, koan_at, clear_yes, just_yes, just_no, clear_no, question):
    rule = parse_rule(text)
    for amount, verdict, clear in (
        (clear_yes, True, True),
        (just_yes, True, False),
        (just_no, False, False),
        (clear_no, False, True),
    ):
        stated, seen = (weigh(make(koan_at(amount)), rule.holds) for make in (Reading.certain, photographed))
        assert (stated.verdict, stated.certain) == (verdict, True)
        assert (seen.verdict, seen.certain) == (verdict, clear)
        assert clear or (question in seen.question.text and seen.question.answers == (verdict, not verdict))


@pytest.mark.parametrize("answer", [True, False])
def test_the_masters_answer_decides_and_is_stored(answer):
    reading = photographed(turned(14))
    answered = reading_from_json(reading_to_json(reading.given(weigh(reading, SAME_WAY.holds).question.fact, answer)))
    ruling = weigh(answered, SAME_WAY.holds)
    assert (ruling.verdict, ruling.certain) == (answer, True)
    assert SAME_WAY.explain(answered.koan).verdict == answer
    assert reading_to_json(answered)["pieces"] == reading_to_json(reading)["pieces"]


@pytest.mark.parametrize(
    "text",
    [
        "it has a red",
        "two pieces are at right angles",
        "it has a red, or two pieces point the same way",
        "a green points the same way as a piece",
        "if two pieces point the same way, then two pieces are parallel",
    ],
)
def test_a_close_call_that_cannot_change_the_verdict_is_not_asked(text):
    reading = photographed(turned(14))
    assert weigh(reading, parse_rule(text).holds).certain
    assert reading.sure
    assert not checks(reading)


def test_alternatives_that_differ_only_in_a_heading_give_no_certain_verdict():
    reading = photographed(turned(0), turned(180), chances=(0.7, 0.28))
    for each in (reading, reading_from_json(reading_to_json(reading))):
        assert not weigh(each, SAME_WAY.holds).certain
    assert weigh(photographed(turned(0), turned(180), chances=(0.97, 0.01)), SAME_WAY.holds).certain


def test_a_close_call_in_a_less_likely_alternative_is_asked():
    other = derive([flat((Colour.RED, Size.SMALL)), flat(BLUE, (0, 70), math.radians(14))])
    ruling = weigh(photographed(turned(5), other, chances=(0.7, 0.28)), SAME_WAY.holds)
    assert "point the same way" in ruling.question.text


@pytest.mark.parametrize("posed", [True, False])
@pytest.mark.parametrize(
    ("text", "notation", "verdict"),
    [
        ("two pieces point the same way", "flat r1, flat b2", None),
        ("two pieces point the same way", "r1, b2, flat g1, flat g2", True),
        ("two pieces point the same way", "flat r1/b2", True),
        ("two pieces are at right angles", "r1, flat b2", False),
        ("two pieces are tip to tip", "r1, b2, flat g1", False),
        ("two pieces are tip to tip", "flat r1, flat b2", None),
        ("a red is the closest piece to a blue", "r1, b2", True),
        ("a red is the closest piece to a blue", "r1, b2, g3", None),
        ("a red is the closest piece to a blue", "r1, b2, g3; 1 touches 2", True),
        ("a red is the closest piece to a blue", "r1, b2, r3", True),
        ("a piece is between two others", "g3/y2/r1", False),
        ("a piece is between two others", "r1, b2, g3", None),
        ("three pieces are in a line", "r3/b2, g3", True),
        ("three pieces are in a line", "r1, b2, g3", None),
        ("four pieces are in a line", "r1, b2, g3", False),
        ("every stack gets smaller going up", "g3/y2/r1", True),
    ],
)
def test_notation_gets_only_the_verdicts_that_its_facts_give(text, notation, verdict, posed):
    koan = koan_from_json(koan_to_json(parse_koan(notation, posed=posed)))
    ruling = weigh(Reading.certain(koan), parse_rule(text).holds)
    assert (ruling.verdict if ruling.certain else None) == verdict
    assert ruling.certain or ruling.question


@pytest.mark.parametrize(
    "text", ["four pieces are in a line", "a red is between two blues", "exactly two pieces point the same way"]
)
@pytest.mark.parametrize("answer", [True, False])
def test_questions_about_a_koan_without_poses_come_to_an_end(text, answer):
    rule, reading = parse_rule(text), Reading.certain(parse_koan("flat r1, flat b1, flat b2, g1, flat b3", posed=False))
    asked = []
    while question := weigh(reading, rule.holds).question:
        assert question.fact not in asked
        asked.append(question.fact)
        reading = reading.given(question.fact, answer)
    assert weigh(reading, rule.holds).certain
    assert 1 <= len(asked) <= 6


@pytest.mark.parametrize(
    ("koan", "claim", "text", "certain"),
    [
        (derive([flat(RED), upright(BLUE, (0, 70))]), Oriented(1, Orientation.FLAT), SAME_WAY.text, False),
        (turned(0), Oriented(1, Orientation.UPRIGHT), "two pieces point the same way", True),
        (turned(0), Related(0, Relation.POINTS_AT, 1, True), SAME_WAY.text, False),
        (row((0, 0), (-50, 0), (50, 0)), Related(1, Relation.TOUCHES, 2, True), "a piece is between two others", False),
        (
            row((0, 0), (-22.5, 0), (50, 0)),
            Related(0, Relation.TOUCHES, 1, True),
            "a piece is between two others",
            True,
        ),
    ],
)
def test_a_pose_that_the_master_has_overruled_is_not_believed(koan, claim, text, certain):
    assert weigh(Reading.certain(with_claims(koan, [claim])), parse_rule(text).holds).certain == certain


def with_a_third(koan):
    return derive([*koan.solids, upright(GREEN, (0, -90))])


def test_a_disputed_heading_stays_in_doubt_when_its_koan_is_parted_or_joined():
    reading = photographed(with_a_third(turned(0)), with_a_third(turned(180)), chances=(0.7, 0.28))
    pair, third = split_reading(reading, {12})
    for each in (pair, photographed(join_in_place(pair.koan, third.koan, []))):
        assert not weigh(each, SAME_WAY.holds).certain


@pytest.mark.parametrize(
    "edit",
    [
        lambda koan: editing.set_size(koan, 2, Size.SMALL),
        lambda koan: editing.remove(koan, 2),
        lambda koan: editing.add(koan, *GREEN),
        lambda koan: editing.slide(koan, 2, 5, 0),
        lambda koan: editing.place(koan, {3: upright(GREEN, (300, 300))}),
        lambda koan: editing.split(koan, {2})[0],
        lambda koan: editing.merge(koan, derive([upright(GREEN, (300, 300))])),
        editing.clear_overrules,
    ],
)
def test_an_edit_of_one_piece_makes_the_others_poses_no_surer_and_no_less_sure(edit):
    for koan, certain in ((parse_koan("flat r2, flat b2, g2"), False), (with_a_third(turned(0)), True)):
        assert weigh(Reading.certain(edit(koan)), SAME_WAY.holds).certain == certain


def test_pieces_that_a_person_has_turned_are_where_they_were_put():
    koan = editing.turn(editing.turn(parse_koan("flat r2, flat b2"), 0, 15), 1, 15)
    assert weigh(Reading.certain(koan), SAME_WAY.holds).certain


def test_the_app_does_not_know_how_two_koans_lie_once_it_has_put_one_beside_the_other():
    koan = editing.merge(derive([flat(RED)]), derive([flat(BLUE)]))
    assert not weigh(Reading.certain(koan), SAME_WAY.holds).certain


def test_a_koan_past_the_limit_is_refused_before_anything_is_measured():
    solids = [upright((RED, BLUE)[index % 2], (index % 6 * 60, index // 6 * 60)) for index in range(37)]
    rule, koan = parse_rule("a red is the closest piece to a blue"), derive(solids)
    measurements = []
    with effort.counted(measurements.append), pytest.raises(TooCostlyError):
        weigh(Reading.certain(koan), rule.holds)
    assert not measurements
    assert parse_rule("it has a red").holds(koan)
    assert parse_rule("six pieces are in a line").holds(derive(solids[:36]))


@pytest.mark.parametrize(
    "space", [[], {"same_way 0": True}, {"same_way 0 7": True}, {"north 0 1": True}, {"same_way 0 1": 1}]
)
def test_malformed_answers_are_refused(space):
    with pytest.raises(InputError, match="space"):
        koan_from_json({**koan_to_json(turned(0)), "space": space})


def test_answers_go_by_the_pieces_ids():
    pieces = [{"id": number, "colour": "red", "size": "small", "orientation": "flat"} for number in (9, 5)]
    koan = koan_from_json({"pieces": pieces, "space": {"same_way 9 5": True}})
    assert koan.answers == {(SpaceFact.from_code("same_way 0 1"), True)}


def test_the_facts_are_listed_in_words():
    assert describe_space(tips_apart(3.5)) == ["1 and 2 point opposite ways.", "1 and 2 are tip to tip (only just)."]
    assert describe_space(row((0, 0), (-30, 0), (50, 0))) == [
        "1, 2 and 3 point the same way: up.",
        "1 is between 2 and 3.",
        "1, 2 and 3 are in a line.",
        "Closest to 1: 2. Furthest: 3.",
        "Closest to 2: 1. Furthest: 3.",
        "Closest to 3: 1. Furthest: 2.",
    ]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("a red is between a blue and a green", "1 is between 2 and 3"),
        ("a blue is between a red and a green", "2 is not between 1 and 3"),
        ("a red is closer to a blue than to a green", "1 is clearly closer to 2 than to 3"),
        ("two pieces point the same way", None),
    ],
)
def test_the_last_building_step_gives_the_facts_that_decide(text, facts):
    steps = spacing_steps(row((0, 0), (-30, 0), (50, 0)), parse_rule(text).holds)
    assert steps == ([f"Turn and space the pieces so that {facts}."] if facts else [])


def test_a_reason_names_the_pieces():
    koan = row((0, 0), (-30, 0), (50, 0))
    between = parse_rule("no piece is between two others").explain(koan)
    assert between.text == "1 piece is between a piece and a piece (the medium red); needs none"
    assert (
        parse_rule("four pieces are in a line").explain(koan).text
        == "the longest line of pieces has 3; needs at least 4"
    )


def assert_clear(koan, *rules):
    """Its verdicts outlast a hand that is half a millimetre and a degree and a half out."""
    assert can_stand(koan)
    assert derive(koan.solids) == koan
    rng = random.Random(0)
    for rule in rules:
        assert weigh(Reading.certain(koan), rule.holds, Poses.ROUGH).certain
        for _ in range(5):
            shaken = (
                s.turned(rng.uniform(-0.026, 0.026), s.centre).moved(
                    (rng.uniform(-0.35, 0.35), rng.uniform(-0.35, 0.35), 0)
                )
                for s in koan.solids
            )
            assert rule.holds(
                Koan(tuple(replace(p, pose=s.pose) for p, s in zip(koan, shaken, strict=True)))
            ) == rule.holds(koan)


@pytest.mark.parametrize(
    ("text", "guessed", "style"),
    [
        ("two pieces point the same way", "at least two pieces are upright", Style.SMALLEST),
        ("two pieces point opposite ways", "two pieces are at right angles", Style.UNHELPFUL),
        ("two pieces are tip to tip", "two pieces are tip to tip and point opposite ways", Style.HELPFUL),
        ("three pieces are in a line", "a piece is between two others", Style.SMALLEST),
        ("at least five pieces are in a line", "at least six pieces are in a line", Style.SMALLEST),
        ("a red is the closest piece to a blue", "a blue is the closest piece to a red", Style.HELPFUL),
        ("a red is closer to a blue than to a green", "a red is the closest piece to a blue", Style.SMALLEST),
    ],
)
def test_a_counterexample_shows_the_difference_clearly(text, guessed, style):
    rule, guess = parse_rule(text), parse_rule(guessed)
    koan = settle(rule, guess, style=style, seconds_left=no_hurry, rng=random.Random(1)).counterexample.koan
    assert rule.holds(koan) != guess.holds(koan)
    assert_clear(koan, rule, guess)


def test_a_helpful_counterexample_leaves_the_other_pieces_where_they_are():
    table = turned(90)
    example = settle(
        SAME_WAY, parse_rule("it has a stack"), [Reading.certain(table)], seconds_left=no_hurry
    ).counterexample
    assert example.based_on == 0
    assert len(set(example.koan.solids) - set(table.solids)) == 1
    assert_clear(example.koan, SAME_WAY)


@pytest.mark.parametrize(
    "reading", [photographed(turned(14)), Reading.certain(parse_koan("flat r1, flat b2", posed=False))]
)
def test_a_doubtful_koan_on_the_table_disproves_nothing(reading):
    found = settle(SAME_WAY, parse_rule("it has a green"), [reading], seconds_left=no_hurry)
    assert (found.on_table, found.doubtful) == (None, (0,))


@pytest.mark.parametrize(
    ("text", "guessed"),
    [
        ("all the flat pieces point the same way", "no two flat pieces point in different directions"),
        ("two upright pieces point the same way", "at least two pieces are upright"),
        ("all the reds are in a line", "there are at most two reds or all the reds are in a line"),
        ("a red is between a blue and a green", "a red is between a green and a blue"),
        ("three pieces are in a line", "three pieces are in a line or a piece is between two others"),
        ("three pieces are in a line", "three pieces are in a line or three reds are in a line"),
        ("all the reds are in a line", "all the reds are in a line or all the pieces are in a line"),
        ("every stack gets smaller going up", "every piece X is stacked on no piece that is no larger than X"),
    ],
)
def test_the_same_rule_in_other_words_is_proved(text, guessed):
    assert settle(parse_rule(text), parse_rule(guessed), seconds_left=no_hurry).outcome is Outcome.SAME


@pytest.mark.parametrize(
    ("text", "guessed"),
    [
        ("three pieces are in a line", "there are at least three pieces"),
        ("three reds are in a line", "at least three pieces are red, and three pieces are in a line"),
        ("all the pieces are in a line", "all the pieces are in a line or all the reds are in a line"),
        ("a red is between two blues", "a blue is between a red and a blue"),
        ("a red is closer to a blue than to a green", "a blue is closer to a red than to a green"),
    ],
)
def test_the_proof_alone_never_calls_different_rules_the_same(text, guessed):
    rule, guess = parse_rule(text), parse_rule(guessed)
    formula = join("xor", (rule.formula, guess.formula))
    problem = PyramidProblem(formula, rule.holds, rule.holds, no_hurry, rule.stash, rule.stash.free())
    with solving(no_hurry) as solver:
        assert not _SmallestKoan(problem, solver)._is_impossible()


@pytest.mark.parametrize(
    "text", ["two pieces are tip to tip", "a red is between two others", "all the pieces are in a line"]
)
def test_a_review_finds_clear_koans_of_both_kinds(text):
    rule = parse_rule(text)
    found = review(rule, seconds_left=no_hurry, rng=random.Random(0))
    assert {*map(rule.holds, found.opening)} == {True, False}
    for verdict, koans in ((True, found.white), (False, found.black)):
        for koan in koans:
            assert rule.holds(koan) == verdict
            assert_clear(koan, rule)


def test_an_opening_koan_that_is_a_close_call_is_set_out_again_whatever_the_rule(monkeypatch):
    for degrees, kept in ((5, True), (14, False)):
        pair = [turned(degrees), parse_koan("y1")]
        monkeypatch.setattr(setting_out, "build", Mock(side_effect=pair))
        white, _ = split_pair(parse_rule("there are at least 2 pieces"), random.Random(0))
        assert (white.solids[1].tip == pair[0].solids[1].tip).all() == kept
        assert_clear(white, SAME_WAY)
