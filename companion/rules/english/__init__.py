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
    phrase_lists,
    predicates,
    relations,
    sentences,
    traits,
)

_MODULES = (
    *(lists, numbers, traits, nouns, noun_phrases, phrase_lists, relations, having, predicates),
    *(amounts, comparisons, clauses, sentences, definitions),
)
GRAMMAR = Grammar(*(module.grammar for module in _MODULES))
