"""Every offer is plain English, and is taken with the meaning that it was written for."""

import random
import re
from itertools import product

import pytest

from companion.rules import AmbiguousRuleError, Rule, parse_rule
from companion.rules.vocabularies import vocabulary_of
from companion.rules.wording.as_typed import Sense, as_typed
from companion.rules.wording.offers import MOST_OFFERS, in_plain_english
from koan.graphs import GRAPHS
from koan.stash import CLASSIC
from tests.rules.formulas import Formulas

REMARKS = r"\((a nest is not a stack|self-loops count|ignoring direction|counting repeats)\)"
#: Subjects, verbs and objects that the grammar can take in several ways.
PARTS = {
    CLASSIC: (
        ("the red", "reds", "two pieces", "any flat", "the largest piece", "the piece closest to each red"),
        ("must touch", "must only point at", "must not point at", "must be the same size as", "must be closest to"),
        ("the blues", "two smalls", "a larger piece", "a blue or a green that points at it", "all the other reds"),
    ),
    GRAPHS: (
        ("the circle", "circles", "two nodes", "any square", "the node with the most outgoing arrows"),
        ("must point at", "must only point at", "must not reach", "must be connected to"),
        ("the squares", "two triangles", "every node", "a node of the same shape", "a circle that points at it"),
    ),
}


def verdicts(rule):
    return [rule.truth(world, {}) for world in rule.vocabulary.language.probes[:120]]


def assert_plain(offer):
    assert not re.search(r"\b[XYZUVWPQ]\b|such that|if any|[()<>_]", re.sub(REMARKS, "", offer)), offer


@pytest.mark.parametrize("stash", PARTS)
def test_each_meaning_of_a_generated_wording_is_offered_plainly(stash):
    language = vocabulary_of(stash).language
    asked = 0
    for words in random.Random(0).sample(list(product(*PARTS[stash])), 30):
        senses = as_typed(" ".join(words), language).senses
        asked += len(senses) > 1
        for sense in senses[:MOST_OFFERS] if len(senses) > 1 else ():
            offer = in_plain_english(sense, language)
            assert offer, Rule("", sense.formula, stash).reading
            assert_plain(offer)
            assert verdicts(parse_rule(offer, stash, guess=False)) == verdicts(Rule("", sense.formula, stash))
    assert asked >= 15


def test_a_random_formula_is_put_plainly_or_not_at_all():
    formulas = Formulas(random.Random(0))
    rules = [Rule("", formulas.closed(), CLASSIC) for _ in range(60)]
    offers = {rule: in_plain_english(Sense(rule.formula), rule.vocabulary.language) for rule in rules}
    for rule, offer in offers.items():
        if offer:
            assert_plain(offer)
            assert verdicts(parse_rule(offer, guess=False)) == verdicts(rule)
    assert sum(map(bool, offers.values())) >= 0.7 * len(offers)


def test_a_tie_for_closest_is_asked_about_in_words():
    with pytest.raises(AmbiguousRuleError) as caught:
        parse_rule("the red closest to each blue is large")
    assert caught.value.readings[:2] == (
        "For every blue piece, every red piece closest to it is large.",
        "For every blue piece, some red piece closest to it is large.",
    )
