"""The data of other wordings fits the grammar that it is written for."""

import pytest

from companion.rules import parse_rule
from companion.rules.english.chart import Grammar, Several
from companion.rules.pyramids.english import PyramidEnglish
from companion.rules.wording.paraphrases import with_paraphrases


def test_the_grammar_parses_what_every_paraphrase_means():
    shapes = Grammar()
    for symbol, productions in PyramidEnglish.core._productions.items():
        for pattern, _ in productions:
            shapes.add_branch(symbol, pattern, lambda *_: True)
    found = {
        (symbol, pattern): action(*[True] * 6) if action.__name__ == "action" else True
        for symbol, productions in with_paraphrases(shapes, PyramidEnglish.__module__, {})._productions.items()
        for pattern, action in productions
    }
    assert sum(isinstance(each, Several) for each in found.values()) > 300
    assert [place for place, parses in found.items() if not parses] == []


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("between 2 and 4 reds", "at least 2 reds and at most 4 reds"),
        ("the pip total mod 3 is 2", "the pip total minus 2 is a multiple of 3"),
        ("a large hides a small", "a small is inside a large"),
        ("a piece is supplying at least 3 pips", "a piece has at least 3 pips"),
        ("every stack narrows from bottom to top", "every stack gets smaller going up"),
        ("call a red stack a spire; no spires", "no stack is red"),
    ],
)
def test_a_paraphrase_puts_its_phrases_in_their_places(text, meaning):
    rule, meant = parse_rule(text), parse_rule(meaning)
    assert all(rule.truth(world, {}) == meant.truth(world, {}) for world in rule.vocabulary.language.probes)
