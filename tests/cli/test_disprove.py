import json

from click.testing import CliRunner

from companion.cli import main
from companion.rules import parse_rule
from koan.geometry import derive
from koan.serial import koan_from_json


def disprove(*arguments):
    return CliRunner().invoke(main, ["disprove", "--seconds", "120", *map(str, arguments)], catch_exceptions=False)


def answer(*arguments):
    return json.loads(disprove(*arguments, "--json").stdout)


def test_the_same_rule():
    found = answer("even pip total", "an even number of non-mediums", "--set", "arcade")
    assert (found["outcome"], found["up_to"], found["whole_set"]) == ("same", 90, True)


def test_a_counterexample_has_poses_steps_and_a_drawing(tmp_path):
    found = answer("a red points at a blue", "a red touches a blue", "--draw", tmp_path / "koan.svg")
    koan = derive(koan_from_json(found["koan"]).solids)
    assert (found["outcome"], found["on_table"], len(koan)) == ("different", None, 2)
    assert found["follows_rule"] == parse_rule("a red points at a blue").holds(koan)
    assert found["follows_rule"] != parse_rule("a red touches a blue").holds(koan)
    assert len(found["steps"]) >= 2 and (tmp_path / "koan.svg").read_text().startswith("<svg")


def test_the_table_is_tried_first_and_then_changed():
    assert answer("a red", "a large red", "--table", "r1, b2")["on_table"] == 0
    assert "It is koan 1 with one change: swap the large red for a small one." in (
        disprove("a red", "a large red", "--table", "r3, b2").stdout
    )


def test_no_time_means_undecided():
    assert answer("a red touches a blue", "a blue touches a red", "--seconds", 0)["outcome"] == "undecided"


def test_a_guess_that_is_not_understood_has_no_outcome():
    result = disprove("a red", "two reds", "--json")
    assert result.exit_code == 1 and set(json.loads(result.stdout)) == {"guess", "error", "readings"}
    misspelt = disprove("a rad", "a red").output
    assert "In the rule:" in misspelt and "There is at least one red piece." in misspelt
