"""The constructions of English that pyramids and graphs share. Each module adds some, with their meanings.

Interpretations are offered in the order of their productions, so a vocabulary can put its own between the two parts.
"""

from companion.rules.english.chart import Grammar
from companion.rules.english.grammar import (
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
    pronouns,
    relations,
    sentences,
    traits,
)

NOUN_GRAMMAR = Grammar(
    *(part.grammar for part in (lists, numbers, traits, nouns, pronouns, noun_phrases, phrase_lists))
)
CLAUSE_GRAMMAR = Grammar(
    *(part.grammar for part in (relations, having, predicates, amounts, comparisons, clauses, sentences, definitions))
)
