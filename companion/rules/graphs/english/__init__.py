"""Players' English about graphs: the shared grammar, with words for nodes and arrows."""

import re
from collections.abc import Sequence

from companion.rules.english.chart import Grammar, Token
from companion.rules.english.forbidden import off_limits
from companion.rules.english.grammar import CLAUSE_GRAMMAR, NOUN_GRAMMAR
from companion.rules.english.phrases import Language
from companion.rules.errors import RuleError
from companion.rules.graphs import words
from companion.rules.graphs.english import arrows, ends, linking, measures, nodes, relations, simplifying, structures
from companion.rules.graphs.english.refusals import BANNED, UNSAID
from companion.rules.graphs.english.tokens import LEXICON, senses_of_loop
from companion.rules.graphs.phrasebook import GRAPH_PHRASES
from companion.rules.graphs.probes import probe_graphs
from companion.rules.logic import TRUE, Formula, Is, Var
from companion.rules.logic.evaluate import World
from companion.rules.wording.paraphrases import with_paraphrases

_RENAMED = {"piece": "node", "pieces": "nodes", "koan": "graph", "koans": "graphs"}
#: Words of the shared grammar that mean nothing of a graph, or something else.
_DROPPED = (
    "colours size sizes pip pips value values worth high tall deep height heights taller shorter higher left outweigh"
    " outweighs outweighing outscore outscores average mean repeated duplicate duplicated partner companion"
)


class GraphEnglish(Language):
    lexicon = LEXICON
    phrasebook = GRAPH_PHRASES
    common = (
        "node nodes arrow arrows is are has points at least most exactly a no every more than the of there circle"
        " circles square squares triangle triangles incoming outgoing cycle path loop source sink graph connected can"
        " reach number odd even and or not that to from itself same shape another"
    )
    examples = ("a circle points at a square", "every circle has an outgoing arrow")
    likenesses = ((words.SHAPE,),)
    absent_words = ("white", "black")
    redefinable = ("pair", "group", "tree", "cluster")
    connected = words.CONNECTED
    self_relating = True
    terse = True
    overlapping = (words.ARROW, *words.ROUTES)
    indivisible = (words.SHAPE,)
    closed = (words.COMPONENT,)
    senses = staticmethod(senses_of_loop)
    holding = staticmethod(arrows.holding)
    simplified = staticmethod(simplifying.simplified)

    def __init__(self) -> None:
        self.values = {words.SHAPE: words.SHAPE.values}
        own = Grammar(*(module.grammar for module in (relations, nodes, arrows, ends, linking, measures, structures)))
        renamed = {**dict.fromkeys(_DROPPED.split()), **_RENAMED, "square": "squared"}
        self.core = Grammar(NOUN_GRAMMAR, CLAUSE_GRAMMAR).reworded(renamed, own)
        self.grammar = with_paraphrases(self.core, __name__, renamed)

    @property
    def probes(self) -> Sequence[World]:
        return probe_graphs()

    def off_limits(self, tokens: Sequence[Token], start: int = 0) -> RuleError | None:
        telling = [token for token in tokens if token.key != "round"]
        return off_limits(telling, BANNED, UNSAID, "shapes, arrows, paths or cycles")

    def returns_to_itself(self, var: Var) -> Formula:
        return Is(words.LOOP, var) if var.sort is words.ARROW else TRUE

    def reworded(self, message: str) -> str:
        message = re.sub(r", as in “[^”]*\b(red|small|touch\w*|size|stack|colour)\b[^”]*”", "", message)
        if re.search(r"\b(pips?|stacks?|colours?)\b", message):
            return ""
        return re.sub(r"\b(pieces?|koans?)\b(?<!in one piece)", lambda found: _RENAMED[found[0]], message)
