"""Players' English about graphs: the shared grammar, less its words for pyramids, with those for nodes and arrows."""

import re
from collections.abc import Sequence
from functools import cache

from companion.rules.english import SHARED
from companion.rules.english.chart import Grammar, Token
from companion.rules.english.forbidden import off_limits
from companion.rules.english.language import Language
from companion.rules.english.phrases import NounPhrase
from companion.rules.english.scope import Scope
from companion.rules.errors import RuleError
from companion.rules.graphs import words
from companion.rules.graphs.english import arrows, ends, linking, measures, nodes, relations, simplifying, structures
from companion.rules.graphs.english.refusals import BANNED, UNSAID
from companion.rules.graphs.english.tokens import LEXICON, senses_of_loop
from companion.rules.logic import TRUE, Formula, Is, Var
from companion.rules.pyramids.words import ASPECTS, STRUCTURES, TRAITS

_RENAMED = {"piece": "node", "pieces": "nodes", "koan": "graph", "koans": "graphs"}
_ONLY_PYRAMIDS = (
    *(f"{sort}{ending}" for sort in (*ASPECTS, *STRUCTURES) for ending in ("", "s")),
    *(f"{name}s" for name in (*TRAITS, "ungrounded")),
    *(
        "pip",
        "pips",
        "value",
        "values",
        "worth",
        "high",
        "tall",
        "deep",
        "height",
        "heights",
        "taller",
        "shorter",
        "higher",
    ),
    *("largest", "smallest", "highest", "topmost", "uppermost", "lowest", "left", "off"),
    *("touching", "contact", "pointing", "stacking", "nesting"),
    *("outweigh", "outweighs", "outweighing", "outscore", "outscores"),
    *("average", "mean", "repeated", "duplicate", "duplicated", "partner", "companion"),
)


class _Graphs(Language):
    lexicon = LEXICON
    common = (
        "node nodes arrow arrows is are has points at least most exactly a no every more than the of there circle"
        " circles square squares triangle triangles incoming outgoing cycle path loop source sink graph connected can"
        " reach number odd even and or not that to from itself same shape another"
    )
    examples = ("a circle points at a square", "every circle has an outgoing arrow")
    likenesses = ((words.SHAPE,),)
    self_relating = terse = True
    overlapping = (words.ARROW, *words.ROUTES)
    indivisible = (words.SHAPE,)
    closed = (words.COMPONENT,)

    def __init__(self) -> None:
        own = Grammar(*(module.grammar for module in (relations, nodes, arrows, ends, linking, measures, structures)))
        renamed = {**dict.fromkeys(_ONLY_PYRAMIDS), **_RENAMED, "square": "squared"}
        self.grammar = SHARED.reworded(renamed, own)

    def off_limits(self, tokens: Sequence[Token], start: int = 0) -> RuleError | None:
        telling = [token for token in tokens if token.key != "round"]
        return off_limits(telling, BANNED, UNSAID, "shapes, arrows, paths or cycles")

    def senses(self, tokens: list[Token]) -> tuple[str, list[list[Token]]]:
        return senses_of_loop(tokens)

    def holding(self, scope: Scope, things: NounPhrase, piece: Var) -> Formula:
        return arrows.holding(scope, things, piece)

    def circling(self, var: Var) -> Formula:
        return Is(words.LOOP, var) if var.sort is words.ARROW else TRUE

    def finished(self, formula: Formula) -> Formula:
        return simplifying.finished(formula)

    def reworded(self, message: str) -> str:
        message = re.sub(r", as in “[^”]*\b(red|small|touch\w*|size|stack|colour)\b[^”]*”", "", message)
        if re.search(r"\b(pips?|stacks?|colours?)\b", message):
            return ""
        return re.sub(r"\b(pieces?|koans?)\b(?<!in one piece)", lambda found: _RENAMED[found[0]], message)


@cache
def graph_english() -> Language:
    return _Graphs()
