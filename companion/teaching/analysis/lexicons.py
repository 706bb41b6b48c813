"""The words from which simple rules are put together, with how long each makes a rule: the sooner that students
think of it, the shorter.
"""

import threading
from functools import lru_cache

from companion.rules import parse_rule
from companion.rules.graphs import words
from companion.rules.logic import SAME, TRUE, Formula, Is, Link, NumberIs, Term, Var
from companion.rules.logic.normal import conj, exists, negate, rel, tally, witness
from companion.rules.pyramids import words as pyramids
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.clauses import Lexicon
from companion.teaching.analysis.rule_space import RuleSpace
from koan.graphs import GRAPHS, Shape
from koan.stash import Stash
from koan.variants import AnySet
from koan.words import Colour

_ADJECTIVE = 3
_building = threading.Lock()


def space_for(stash: AnySet) -> RuleSpace:
    """It is made when first asked for, which takes a moment, and then kept. Only the colours of a set matter."""
    with _building:
        return _space(Stash(tuple(c for c in Colour if c in stash.colours)) if isinstance(stash, Stash) else stash)


@lru_cache(maxsize=4)
def _space(stash: AnySet) -> RuleSpace:
    return RuleSpace(lexicon_of(stash), vocabulary_of(stash).probes)


def lexicon_of(stash: AnySet) -> Lexicon:
    return _of_pyramids(stash) if isinstance(stash, Stash) else _of_graphs()


def _related(thing: Var, link: Link, described: Formula = TRUE, backwards: bool = False) -> Formula:
    """That the thing has the link to another, the variable numbered 1, or from it."""
    other = Var(1, thing.sort)
    return exists(other, conj(rel(link, other, thing) if backwards else rel(link, thing, other), described))


def _of_pyramids(stash: Stash) -> Lexicon:
    piece, other = Var(0, pyramids.PIECE), Var(1, pyramids.PIECE)
    plain = [*(pyramids.TRAITS[colour] for colour in stash.colours), *pyramids.SIZE.values]
    plain += [pyramids.UPRIGHT, pyramids.FLAT]
    adjectives: dict[Formula, int] = {Is(trait, piece): _ADJECTIVE for trait in plain}
    adjectives |= {Is(pyramids.WEIRD, piece): _ADJECTIVE + 1, Is(pyramids.GROUNDED, piece, False): _ADJECTIVE + 1}

    predicates: dict[Formula, int] = {}
    for link, backwards, length in (
        (pyramids.TOUCHES, False, 4),
        (pyramids.POINTS_AT, False, 4),
        (pyramids.RESTS_ON, False, 5),
        (pyramids.POINTS_AT, True, 6),
        (pyramids.RESTS_ON, True, 6),
    ):
        predicates[_related(piece, link, backwards=backwards)] = length
        if not backwards:
            predicates |= {_related(piece, link, Is(trait, other)): length + _ADJECTIVE for trait in plain}
            for alike in (pyramids.ALIKE[pyramids.COLOUR], pyramids.ALIKE[pyramids.SIZE]):
                predicates |= {
                    _related(piece, link, rel(alike, piece, other, same)): length + 4 for same in (True, False)
                }
            for larger, smaller in ((piece, other), (other, piece)):
                predicates[_related(piece, link, rel(pyramids.LARGER, larger, smaller))] = length + 4
    predicates[_related(piece, pyramids.STACKED_ON)] = 6
    predicates[_related(piece, pyramids.INSIDE)] = 6
    for aspect in (pyramids.COLOUR, pyramids.SIZE):
        predicates[_related(piece, pyramids.ALIKE[aspect], rel(SAME, piece, other, False))] = 6
    for backwards in (True, False):
        predicates[negate(_related(piece, pyramids.LARGER, backwards=backwards))] = 6

    totals: dict[Term, int] = {tally(aspect, piece, TRUE): 3 for aspect in pyramids.ASPECTS}
    totals[tally("count", Var(0, pyramids.STACK), TRUE)] = 4
    for aspect in (pyramids.COLOUR, pyramids.SIZE):
        apart = (trait for trait in plain if trait.family != aspect.name)
        totals |= {tally(aspect, piece, Is(trait, piece)): 4 + _ADJECTIVE for trait in apart}
    statements = {exists(Var(0, sort), TRUE): 7 for sort in (pyramids.TREE, pyramids.NEST)}
    return Lexicon(piece, adjectives, predicates, totals, statements, weighed=True)


def _of_graphs() -> Lexicon:
    """Most words for graphs stand for long formulas, so they are given in the grammar's English."""

    def predicate(text: str) -> Formula:
        some = witness(parse_rule(f"some node {text}", GRAPHS).formula)
        assert some
        return some.body

    def total(things: str) -> Term:
        odd = parse_rule(f"the number of {things} is odd", GRAPHS).formula
        assert isinstance(odd, NumberIs)
        return odd.term

    adjectives = {f"is a {shape}": _ADJECTIVE for shape in Shape} | {"is a source": 5, "is a sink": 5}
    predicates = {"has an outgoing arrow": 3, "has an incoming arrow": 3, "points at itself": 3, "is isolated": 4}
    predicates |= {"points at another node": 5, "is pointed at by another node": 5, "is on a cycle": 5}
    predicates |= {"points at another node of the same shape": 6, "points at a different shape": 6}
    predicates |= {"leads by one or more arrows to every other node": 8}
    for way in ("incoming", "outgoing"):
        predicates |= {f"has {bound} {way} arrows": 6 for bound in ("at least 2", "exactly 1")}
        predicates |= {f"has {bound} {way} arrows": 8 for bound in ("at least 3", "exactly 2")}
    for contrast in ("more incoming arrows than", "fewer incoming arrows than", "as many incoming arrows as"):
        predicates[f"has {contrast} outgoing arrows"] = 9
    for verb, length in (("points at", 2), ("is pointed at by", 3), ("leads by one or more arrows to", 5)):
        predicates |= {f"{verb} a {shape}": length + _ADJECTIVE for shape in Shape}
    totals = {"arrows": 2, "shape types": 3, "self-loops": 4, "cycles": 4, "connected components": 5}
    for shape in Shape:
        totals |= {f"arrows that {end} at a {shape}": 7 for end in ("start", "end")}
    statements = {"the graph is connected": 4, "the graph is strongly connected": 7}
    statements |= {"there is a repeated arrow": 5, "there is a two-way arrow": 5}
    statements |= {f"there is a path of length {steps}": 4 + steps for steps in (2, 3, 4)}
    statements |= {f"there is a cycle of {bound} nodes": 7 for bound in ("at least 2", "at least 3", "exactly 3")}
    return Lexicon(
        Var(0, words.NODE),
        {predicate(text): length for text, length in adjectives.items()},
        {predicate(text): length for text, length in predicates.items()},
        {total(text): length for text, length in totals.items()},
        {parse_rule(text, GRAPHS).formula: length for text, length in statements.items()},
    )
