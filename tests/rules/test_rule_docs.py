"""The examples in docs/reference/rules.md do what it says."""

import re
from pathlib import Path

import pytest

from companion.rules import AmbiguousRuleError, builtin_deck, parse_rule

MANUAL = (Path(__file__).parents[2] / "docs/reference/rules.md").read_text(encoding="utf-8")


def examples(start, end):
    found = re.findall(r"`([^`]+)`", MANUAL[MANUAL.index(start) : MANUAL.index(end)])
    assert found
    return found


@pytest.mark.parametrize("text", examples("## The regular core", "## Beyond the core"))
def test_a_core_example_is_its_own_read_back(text):
    assert parse_rule(text).reading == text


@pytest.mark.parametrize("text", examples("## Beyond the core", "These are questioned"))
def test_another_example_is_understood(text):
    rule = parse_rule(text)
    assert parse_rule(rule.reading) == rule


@pytest.mark.parametrize("text", examples("These are questioned", "## Choosing a rule"))
def test_a_questioned_example_is_questioned(text):
    with pytest.raises(AmbiguousRuleError):
        parse_rule(text)


def test_the_size_of_the_deck():
    assert f"The deck has {len(builtin_deck().rules)} rules." in MANUAL
