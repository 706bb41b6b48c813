"""The picture glossary."""

import re

import pytest

from companion.game.words import Settings
from companion.rules import parse_rule
from companion.web import glossary
from koan.graphs import parse_graph
from koan.notation import parse_koan
from tests.web.devices import Device

KINDS = pytest.mark.parametrize("graphs", [False, True])


def holds(text, notation, graphs):
    return parse_rule(text, Settings(graphs=graphs).components).holds((parse_graph if graphs else parse_koan)(notation))


@KINDS
def test_every_word_of_a_rule_has_a_picture_of_which_its_caption_is_true(graphs):
    entries = glossary.rule_words(graphs)
    assert [entry.word for entry in entries if not entry.examples] == []
    examples = [example for entry in entries for example in entry.examples]
    assert [each for each in examples if not holds(each.caption, each.notation, graphs)] == []


@KINDS
def test_the_games_words_have_pictures_with_the_stones_that_their_rule_gives(graphs):
    entries = {entry.word: entry.examples for entry in glossary.game_words(graphs)}
    [rule] = re.findall("“(.*)”", entries["Buddha-nature"][0].caption)
    marked = [example for examples in entries.values() for example in examples if example.stone]
    assert all(entries.values())
    assert all(holds(rule, each.notation, graphs) == (each.stone == "white") for each in marked)
    [disproof] = entries["counterexample"]
    assert not holds(re.findall("“(.*)”", disproof.caption)[0], disproof.notation, graphs)


@KINDS
def test_every_linked_word_leads_to_its_entry(app, graphs):
    page = Device(app).get("/glossary?graphs" if graphs else "/glossary").text
    for slug, forms in glossary.linked_words(graphs).items():
        assert page.count(f'id="{slug}"') == 1
        assert re.compile(forms).groups == 0  # The page's script numbers its own groups.
