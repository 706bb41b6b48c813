"""Players' English about pyramids. Each module adds constructions, and their meanings, to one grammar."""

from companion.rules.chart import Grammar
from companion.rules.english import (
    amounts,
    clauses,
    comparisons,
    definitions,
    having,
    lists,
    noun_phrases,
    nouns,
    numbers,
    of_phrases,
    phrase_lists,
    predicates,
    pronouns,
    relations,
    sentences,
    traits,
)

_MODULES = (
    *(lists, numbers, traits, nouns, pronouns, noun_phrases, of_phrases, phrase_lists),
    *(relations, having, predicates, amounts, comparisons, clauses, sentences, definitions),
)
GRAMMAR = Grammar(*(module.grammar for module in _MODULES))
