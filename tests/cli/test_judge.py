import json

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.rules import parse_rule
from companion.rules.pyramids.world import needs_poses
from koan.notation import parse_koan
from koan.reading import Alternative, Reading, reading_to_json
from koan.serial import koan_to_json


def judge(*arguments, **options):
    return CliRunner().invoke(main, ["judge", *map(str, arguments)], catch_exceptions=False, **options)


@pytest.fixture
def koans(tmp_path):
    path = tmp_path / "koans.json"
    path.write_text(json.dumps({"koans": [koan_to_json(parse_koan(text)) for text in ("r1, b2", "g3/y2/r1")]}))
    return path


def test_a_file_of_rules_gets_an_entry_each_even_if_some_fail(tmp_path, koans):
    rules = tmp_path / "rules.txt"
    rules.write_bytes("no greens\r\ntwo smalls\r\n\r\nit points north\r\nno grens\r\n".encode("utf-16"))
    result = judge("--rules", rules, koans, "--json")
    good, ambiguous, forbidden, misspelt = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (good["rule"], good["reading"], good["verdicts"]) == ("no greens", "There is no green piece.", [True, False])
    assert good["reasons"][1] == {"text": "1 green piece; needs none", "pieces": [0]}
    assert len(ambiguous["readings"]) == 2 and "verdicts" not in ambiguous
    assert "compass directions" in forbidden["error"]
    assert (misspelt["position"], misspelt["suggestion"]) == (3, "no greens")


def test_notation_is_judged_for_people():
    assert judge("an even number of green pips", "g3/y2/r1").stdout.splitlines() == [
        "Rule: The pip total of the green pieces is even.",
        "Koan 1: black  [g3/y2/r1]",
        "  3 green pips; needs an even number",
    ]


def test_koans_can_come_one_a_line_on_standard_input():
    result = judge("a flat", "-", "--json", input="# today\nflat r1\n\ng2\n")
    assert json.loads(result.stdout)[0]["verdicts"] == [True, False]


def test_doubt_is_reported_only_where_it_changes_the_verdict(tmp_path):
    options = (("r1, b2", 0.7), ("y1, b2", 0.3))
    reading = Reading.of(Alternative(parse_koan(text), chance, (0, 1)) for text, chance in options)
    path = tmp_path / "read.json"
    path.write_text(json.dumps({"koans": [reading_to_json(reading)]}))
    [red], [blue] = (json.loads(judge(rule, path, "--json").stdout) for rule in ("a red", "a blue"))
    assert (red["verdicts"], red["certain"]) == ([True], [False])
    assert red["questions"] == ["Is the small piece red or yellow?"]
    assert (blue["certain"], blue["questions"]) == ([True], [None])
    assert "white, but not certain" in judge("a red", path).stdout


def test_an_ambiguous_rule_lists_its_readings():
    result = judge("two smalls", "r1")
    assert result.exit_code == 1
    assert "Exactly two, or at least two?\n  - There are exactly 2 small pieces." in result.output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"", "There are no koans"),
        (b'{"koans": [', "not valid JSON; fix line 1"),
        (b'{"koans": 3}', "Write the koans as"),
        (b'{"koans": [{"pieces": [{"colour": "mauve", "size": "small"}]}]}', "Koan 1: A piece's colour"),
        (b'// mine\n{"koans": []}', "not valid JSON; fix line 1"),
        (b'[{"pieces": [{"color": "red", "size": "small"}]}]', 'give it a "colour"'),
        (b"[" * 100_000, "nested too deeply"),
        (b"\0\0\0\x01", "not plain text"),
    ],
    ids=["missing", "empty", "cut", "shape", "colour", "comment", "key", "deep", "binary"],
)
def test_a_bad_file_of_koans_gets_one_sentence(tmp_path, content, message):
    path = tmp_path / "koans.json"
    if content is not None:
        path.write_bytes(content)
    result = judge("a red", path)
    assert result.exit_code == 1 and message in result.output and len(result.output.splitlines()) == 1


def test_a_file_that_is_no_picture_is_refused(tmp_path):
    path = tmp_path / "table.jpg"
    path.write_bytes(b"\xff\xd8\xff not really")
    result = judge("a red", path)
    assert result.exit_code == 1 and len(result.output.splitlines()) == 1


def test_an_unquoted_rule_is_explained():
    result = judge("no", "greens", "r1")
    assert result.exit_code == 2 and "in quotes" in result.output


def test_koans_saved_by_a_spreadsheet_are_read():
    result = judge("a flat", "-", "--json", input='"flat r1, b2",,\r\n,,\r\ng2,,\r\n')
    assert json.loads(result.stdout)[0]["verdicts"] == [True, False]


def test_notation_gets_poses_if_a_rule_needs_them():
    text = "flat g3, r2 leans on 1"
    for rule in ("a red is higher than a green", "a green is higher than a red", "a green is partly inside a red"):
        assert json.loads(judge(rule, text, "--json").stdout)[0]["verdicts"] == [
            parse_rule(rule).holds(parse_koan(text))
        ]
    assert needs_poses(parse_rule("the highest pieces are red").formula)
    assert not needs_poses(parse_rule("a red is above a green that points at a stack").formula)
