import json

import pytest
from click.testing import CliRunner

from companion.cli import main
from koan.notation import parse_koan


def rule(*arguments):
    unhurried = [] if arguments == ("words",) else ["--seconds", "120"]
    return CliRunner().invoke(main, ["rule", *map(str, arguments), *unhurried], catch_exceptions=False)


def test_check_gives_the_reading_level_warnings_and_opening():
    found = json.loads(rule("check", "prime number of pips", "--json").stdout)
    assert (found["reading"], found["level"]) == ("The pip total is prime.", "hard")
    assert {each["verdict"] for each in found["opening"]} == {True, False}
    assert "number theory" in found["warnings"][0]


def test_check_refuses_a_rule_that_cannot_go_either_way():
    result = rule("check", "a red", "--colours", "mauve")
    assert result.exit_code == 1 and "no colour called 'mauve'" in result.output
    result = rule("check", "at least 0 reds")
    assert result.exit_code == 1 and "Every koan" in result.output


def test_dealing_from_a_users_deck_reports_its_bad_lines(tmp_path):
    deck = tmp_path / "deck.txt"
    deck.write_text("no reds\ntwo blues\n")
    result = rule("deal", "--deck", deck)
    assert "Line 2: Exactly two, or at least two?" in result.output and "Rule:    no reds" in result.output
    assert {line.split(":")[0] for line in result.output.splitlines() if "(to open)" in line} == {"White", "Black"}


@pytest.mark.parametrize(
    ("text", "opening", "pair"),
    [("there is a red", ["r1", "b1"], 2), ("there is a yellow", ["r1", "b1", "g1", "y1"], 0)],
)
def test_the_koans_to_open_with_are_the_whole_opening_and_never_two_out_of_it(monkeypatch, text, opening, pair):
    monkeypatch.setattr("companion.rules.reviews.koans_to_try", lambda *_: map(parse_koan, ("r1", "b1", "g1", "y1")))
    assert [line.split()[1] for line in rule("check", text).stdout.splitlines() if "(to open)" in line] == opening
    found = json.loads(rule("check", text, "--json").stdout)
    assert found["openers"] == [each["koan"] for each in found["opening"]][:pair]
    assert len(found["opening"]) == len(opening)


def test_a_seed_fixes_the_generated_rule():
    first, second = (rule("deal", "--generate", "--level", "medium", "--seed", 3).stdout for _ in range(2))
    assert first == second and "Level:   medium" in first


def test_the_words_are_listed():
    assert "A large over a medium over a small." in rule("words").stdout
