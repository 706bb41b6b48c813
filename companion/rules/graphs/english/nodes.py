"""Words for nodes: "circle", "a different shape", "sink", "neighbour"."""

from dataclasses import replace

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.nouns import modify
from companion.rules.english.grammar.relations import back, holder_of, no_object, one_of, with_object
from companion.rules.english.grammar.traits import alike, non, uniform
from companion.rules.english.meaning import attach, describe
from companion.rules.english.phrases import Each, Noun, NounPhrase, Pair, Predicate, RelationPhrase, Scope
from companion.rules.errors import MeaningError
from companion.rules.graphs import words
from companion.rules.graphs.english.relations import ADJOINS, POINTS_AT, REACH
from companion.rules.graphs.phrasebook import ADJECTIVES
from companion.rules.graphs.words import ARROW, END, HEAD, NODE, SHAPE, TAIL
from companion.rules.logic import Formula, Is, Link, Trait, Var
from companion.rules.logic.normal import compare, conj, negate

grammar = Grammar()

NO_SHAPE = "An arrow has no shape; say which shapes it starts and ends at, as in “an arrow from a circle to a square”."


def _shaped(trait: Trait) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        if var.sort not in (NODE, SHAPE):
            raise MeaningError(NO_SHAPE if var.sort is ARROW else "")
        return Is(trait, var)

    return Predicate(each=each, trait=trait, generic=True)


for _shape, _adjective in ADJECTIVES.items():
    grammar.words("Trait", {_shape.name: _shaped(_shape)})
    grammar.words("PluralTrait", {f"{_shape}s": _shaped(_shape)})
    grammar.words("ShapeWord", {} if _adjective == _shape.name else {_adjective: _shaped(_shape)})
grammar.words("ShapeWord", {"round": _shaped(words.CIRCLE)})
grammar.add("ShapeWord", "non ShapeWord", non)
grammar.add("Adjective", "Trait [shaped]|ShapeWord")

_TYPES = Noun(SHAPE, plural=True)

# "Shapes" are nodes or their types, unless the word before has settled it.
grammar.words("Head", {"shape|piece": Noun(), "shapes|pieces": Noun(plural=True)})
grammar.words("Head", {"shape|[node] type": Noun(SHAPE), "shapes|[node] types": Noun(SHAPE, plural=True)})
grammar.add(
    "Counted", "Counts of the #number types", lambda test, n: (test, _TYPES) if n == len(SHAPE.values) else None
)
grammar.words("Aspect", {"shape|shapes|(type|types)": SHAPE})
grammar.words("Attributive", {"(same|like) (shaped|type)": alike(SHAPE)})
grammar.words("Attributive", {"(different|differently) shaped": alike(SHAPE, same=False)})
grammar.words("Adjective", {"uniform|homogeneous|single type": uniform(SHAPE)})


def _compared(same: bool) -> NounPhrase:
    """In "points at a different shape", a node of a different shape."""
    noun = Noun(mutual=alike(SHAPE, same))

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        if predicate.role not in ("object", "goal"):
            raise MeaningError
        return determiners.indefinite(scope, noun, predicate)

    return NounPhrase(determiner, noun, "a")


grammar.words("NounPhrase", {"(the same|(its|their) own|a matching) type": _compared(True)})
grammar.words("NounPhrase", {"a different type": _compared(False)})


def _arrows(link: Link, count: int = 0) -> Each:
    return lambda scope, var: compare("=", words.arrows_at(link, var, scope.fresh(ARROW)), count)


def _kind_of_node(singular: str, plural: str, each: Each) -> None:
    predicate = Predicate(each=each, generic=True)
    for word, many in ((singular, False), (plural, True)):
        grammar.words("NodeKind", {word: attach(Noun(plural=many), predicate)})
    grammar.add("Core", f"({singular}) Core", lambda noun: attach(noun, predicate) if noun.sort is NODE else None)


_kind_of_node("source", "sources", _arrows(HEAD))
_kind_of_node("sink", "sinks", _arrows(TAIL))
_LEAF = one_of("Is a leaf a node with no arrow out, or with one arrow in all?", _arrows(TAIL), _arrows(END, 1))
_kind_of_node("leaf", "leaves", _LEAF)
grammar.add("Head", "NodeKind")
grammar.add(
    "Head",
    "non NodeKind",
    lambda noun: replace(noun, tests=(lambda scope, var: negate(noun.tests[0](scope, var)),)),
)
ISOLATED = Predicate(each=_arrows(END), generic=True)
grammar.words("Adjective", {"isolated|unattached": ISOLATED})
grammar.words("Attributive", {"unconnected|disconnected|lonely|lone|solitary": ISOLATED})
grammar.words("Complement", {"on its own|by itself|alone": ISOLATED})


@grammar.rule("Nominal", "[both] (a|an) Core and (a|an) Core")
def _both(*nouns: Noun) -> Predicate | None:
    """Interprets "is both a source and a sink"."""
    fits = all(noun.sort is NODE and not noun.plural for noun in nouns) and not all(noun.traits for noun in nouns)
    said = Predicate(each=lambda scope, var: conj(*(describe(scope, noun, var) for noun in nouns)), generic=True)
    return said if fits else None


# What the other node is to the one that has it.
_KIN: dict[tuple[str, str], Pair] = {
    ("neighbour", "neighbours"): ADJOINS,
    ("child|successor|target|out neighbour", "children|successors|targets|out neighbours"): back(POINTS_AT),
    ("parent|predecessor|in neighbour", "parents|predecessors|in neighbours"): POINTS_AT,
    ("descendant", "descendants"): back(REACH),
    ("ancestor", "ancestors"): REACH,
}
for (_one, _many), _tie in _KIN.items():
    grammar.words("Kin", {_one: (_tie, False), _many: (_tie, True)})


@grammar.rule("Head", "Kin")
def _kin(kin: tuple[Pair, bool]) -> Noun:
    tie, plural = kin
    return Noun(plural=plural, kin=lambda scope, var: tie(scope, var, holder_of(scope, var)))


@grammar.rule("Noun", "[Adjective] Kin of Objects")
def _kin_of(adjective: Predicate | None, kin: tuple[Pair, bool], phrase: NounPhrase) -> Noun | None:
    tie, plural = kin
    noun = attach(Noun(plural=plural), adjective) if adjective else Noun(plural=plural)
    # "All the neighbours of every circle" are not those that the circles share.
    fits = noun and phrase.kind in ("a", "bare", "it", "pronoun")
    return modify(noun, with_object(RelationPhrase(tie), phrase)) if noun and fits else None


grammar.words("Attributive", {"adjacent|neighbouring": no_object(ADJOINS, ADJOINS)})
