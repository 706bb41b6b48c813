"""Players' English. Each module adds constructions, and their meanings, to one grammar.

`SHARED` has all that does not depend on what a koan is made of; the language of graphs is built on it too.
"""

import re
from collections.abc import Sequence

from companion.rules.english.chart import Grammar, Token
from companion.rules.english.forbidden import off_limits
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
    of_phrases,
    phrase_lists,
    predicates,
    pronouns,
    relations,
    sentences,
    traits,
)
from companion.rules.english.language import Language
from companion.rules.english.meaning import relate
from companion.rules.english.scope import Scope
from companion.rules.english.tokens import Lexicon
from companion.rules.errors import RuleError
from companion.rules.logic import Formula, Var
from companion.rules.pyramids.english import appearance, placement
from companion.rules.pyramids.words import ASPECTS, COLOUR, INSIDE, SIZE, TRAITS

_MODULES = (
    *(lists, numbers, appearance, traits, nouns, pronouns, noun_phrases, of_phrases, phrase_lists),
    *(placement, relations, having, predicates, amounts, comparisons, clauses, sentences, definitions),
)
GRAMMAR = Grammar(*(module.grammar for module in _MODULES))
SHARED = Grammar(*(module.grammar for module in _MODULES if module not in (appearance, placement)))

_SPELLINGS = {
    "piece": "pyramid pyr object item peice",
    "pieces": "pyramids pyrs objects items peices",
    "colour": "color hue",
    "colours": "colors hues",
    "coloured": "colored",
    "multicoloured": "multicolored multicolour multicolor",
    "oriented": "orientated",
    "totalling": "totaling",
    "large": "big queen",
    "larges": "bigs queens",
    "larger": "bigger",
    "largest": "biggest",
    "medium": "med drone midsize midsized",
    "mediums": "meds drones",
    "small": "little tiny pawn",
    "smalls": "littles pawns",
    "smaller": "littler",
    "smallest": "littlest tiniest",
    "purple": "violet",
    "pip": "spot dot",
    "pips": "spots dots",
    "pip count": "pipcount",
    "stack": "tower pile",
    "stacks": "towers piles",
    "lying": "laying",
    "weird": "wierd",
}


def _points_as_pips(text: str, tokens: list[Token]) -> list[Token]:
    """After a number, and with no "at" to follow, "points" is a noun."""
    for index, token in enumerate(tokens[1:], 1):
        counted = token.key == "points" and tokens[index - 1].key in ("#number", "many", "more", "total", "of")
        if counted and not re.match(r"\s*(at|to|towards?|only)\b", text[token.end :], re.IGNORECASE):
            tokens[index] = token._replace(key="pips", value="pips")
    return tokens


class _Pyramids(Language):
    grammar = GRAMMAR
    lexicon = Lexicon(_SPELLINGS, (*TRAITS, "stack", "piece"), _points_as_pips)
    common = (
        "piece pieces is are touches points at least most exactly a no every more than the of there red yellow green"
        " blue orange purple cyan clear black white small medium large upright flat weird grounded pips number odd even"
        " and or not that has stack colour colours size sizes same another on stacked touching pointing inside above"
        " below table"
    )
    examples = ("a red piece points at a blue piece", "no red touches a blue")
    likenesses = ((COLOUR, SIZE), ASPECTS)

    def off_limits(self, tokens: Sequence[Token], start: int = 0) -> RuleError | None:
        return off_limits(tokens[start:])

    def inside(self, scope: Scope, a: Var, b: Var) -> Formula:
        return relate(scope, INSIDE, a, b)


PYRAMID_ENGLISH = _Pyramids()
