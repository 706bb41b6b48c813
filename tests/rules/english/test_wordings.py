import pytest

from companion.rules import AmbiguousRuleError, RuleError, parse_rule
from koan.notation import parse_koan
from koan.stash import ARCADE
from tests.rules.samples import REFERENCE, reference_koans, verdicts, wordings


@pytest.mark.parametrize("case", REFERENCE["rules"], ids=lambda case: case["text"])
def test_a_reference_rule_and_its_read_back_get_the_reference_verdicts(case):
    rule = parse_rule(case["text"])
    assert "".join(str(int(rule.holds(koan))) for koan in reference_koans()) == case["verdicts"]
    assert parse_rule(rule.reading) == rule


@pytest.mark.parametrize(("text", "meaning"), [each for each in wordings() if each[1] not in "?!"])
def test_a_wording_means_what_its_core_form_does(text, meaning):
    rule = parse_rule(text)
    assert verdicts(rule) == verdicts(parse_rule(meaning))
    assert parse_rule(rule.reading) == rule


@pytest.mark.parametrize(
    "text", [case["text"] for case in REFERENCE["ambiguous"]] + [text for text, mark in wordings() if mark == "?"]
)
def test_an_ambiguous_wording_gets_distinct_readings_that_parse(text):
    with pytest.raises(AmbiguousRuleError) as caught:
        parse_rule(text)
    readings = caught.value.readings
    assert len({parse_rule(reading) for reading in readings}) == len(readings) > 1


@pytest.mark.parametrize("text", [text for text, mark in wordings() if mark == "!"])
def test_a_wording_beyond_the_grammar_is_refused(text):
    with pytest.raises(RuleError):
        parse_rule(text)


@pytest.mark.parametrize(
    ("text", "white", "black"),
    [
        ("there is a tree", "g3/y2/r1", "g3/y1/r2"),
        ("there is a tree", "b3/g3/y2/r1/r1", "g3/y2, r1"),
        ("there is a nest", "r1/y2/g3", "r1/g3"),
        ("a red is above a green", "g3/y2/r1", "r3/g1"),
        ("a red is above a green", "g1/r3", "g3, r1"),
        ("a red is on top of a green", "g3^r1", "g3/y2/r1"),
        ("a red is on top of a green", "flat g3, r2 leans on 1", "flat g2/r2"),
        ("a red is stacked on a green", "flat g2/r2", "g1/r3"),
        ("a red is hooked on a green", "g3^r1", "g3/r1"),
        ("a green is partly inside a red", "g3/y3/r3", "g3/y1/y1/r1"),
        ("a green is partly inside a red", "g3^r2", "g3, r1; 1 touches 2"),
        ("a green is inside a red", "g1/r2", "g2/r2"),
        ("all the highest pieces are red", "y1/r1, g1, flat b3", "y1/r1, g3"),
        ("the largest reds are flat", "flat r2, r1, g3", "flat r1, r2"),
        ("there is exactly one cluster", "r1, g1, b2; 1 touches 2", "r1/r1, g1/g1"),
        ("a red is connected to a blue", "r3, g3, b3; 1 touches 2, 2 touches 3", "r3, g3, b3; 1 touches 2"),
        ("all reds are flat", "g1", "r1"),
        ("an even number of reds", "g1", "r1"),
        ("the pip total has exactly 3 prime factors, counting repeats", "r3, r3, r2", "r3, r3"),
        ("the average pip value of the reds is 2", "r1, r3, g3", "g2"),
        ("a flat points at a stack", "flat r1, g3/b1; 1 points at 2", "flat r1/r1"),
        ("a red is the same size as a piece", "r1, g1", "r1, g2"),
    ],
)
@pytest.mark.parametrize("posed", [True, False])
def test_the_meaning_of_each_word(text, white, black, posed):
    rule = parse_rule(text)
    assert (rule.holds(parse_koan(white, posed=posed)), rule.holds(parse_koan(black, posed=posed))) == (True, False)


def test_every_colour_means_those_in_play():
    four = parse_koan("r1, y1, g1, b1", posed=False)
    assert parse_rule("every colour is present").holds(four)
    assert not parse_rule("every colour is present", ARCADE).holds(four)
    assert parse_rule("exactly six colours are missing", ARCADE).holds(four)
    with pytest.raises(RuleError, match="10 colours in play, not 4"):
        parse_rule("all four colours are present", ARCADE)


def test_a_rule_may_redefine_a_word_and_counts_its_definitions():
    rule = parse_rule("a tower is a stack of at least 3 pieces; a keep is a red tower; there is no keep")
    assert rule.definitions == 2
    assert [rule.holds(parse_koan(koan)) for koan in ("r3/r2", "r3/r2/r1", "r3/r2/g1")] == [True, False, True]


@pytest.mark.parametrize(
    "text",
    [
        "THERE ARE AT LEAST TWO RED PYRAMIDS!",
        "  “there’re 2+ reds”  ",
        "reds ≥ 2",
        "\ufeffat\u00a0least \uff12 red\u200b pieces...",
        "AKHTBN iff\tthe # of reds is >= two",
    ],
)
def test_case_quotes_digits_and_spacing_do_not_matter(text):
    assert parse_rule(text) == parse_rule("at least 2 reds")
