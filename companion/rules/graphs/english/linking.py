"""Clauses in which the nodes are chosen before the arrow or path: "there is a path from every circle to a square"."""

from dataclasses import replace

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.clauses import denial
from companion.rules.english.grammar.relations import back, is_single, no_object, one_of, with_object
from companion.rules.english.meaning import different, either
from companion.rules.english.number_tests import limited
from companion.rules.english.phrases import Clause, Noun, NounPhrase, Pair, Predicate, RelationPhrase, Scope, Test
from companion.rules.errors import MeaningError
from companion.rules.graphs.english.ends import so_many
from companion.rules.graphs.english.relations import ADJOINS, CONNECTED_TO, LEADS_TO, POINTS_AT, REACH
from companion.rules.graphs.words import ARROW
from companion.rules.logic import Formula, Var, free_vars
from companion.rules.logic.normal import conj

grammar = Grammar()

grammar.words("Linking", {"[There|Has] AnArrow": (POINTS_AT, True), "[There|Has] APath": (REACH, True)})
grammar.words("Linking", {"[There|Has] no (path|paths|way [to (get|go)])|ThereIsNot APath": (REACH, False)})
grammar.words("Linking", {"[There|Has] no (arrow|arrows)|ThereIsNot AnArrow": (POINTS_AT, False)})
grammar.words("Linking", {"(you|one) can (get|go|travel|walk)|it is possible to (get|go|travel)": (REACH, True)})
grammar.words("Linking", {"(you|one) can (not|never) (get|go|travel|walk)": (REACH, False)})


def _said_of(phrase: NounPhrase, predicate: Predicate, positive: bool = True) -> Clause | None:
    clause = Clause(lambda scope: phrase.apply(scope, replace(predicate, role="goal")), ends_listing=True)
    return clause if positive else denial(clause)


def _from_to(link: tuple[Pair, bool], first: NounPhrase, second: NounPhrase, backwards: bool = False) -> Clause | None:
    holds, positive = link
    way = RelationPhrase(back(holds) if backwards else holds, role="goal", loops=holds is POINTS_AT)
    return _said_of(first, with_object(way, second), positive)


grammar.add("Clause", "Linking From Objects To Objects", lambda link, _, a, __, b: _from_to(link, a, b))
grammar.add("Clause", "Linking To Objects From Objects", lambda link, _, b, __, a: _from_to(link, b, a, backwards=True))


@grammar.rule("Clause", "[There] AnArrow To Objects")
def _to(_: object, __: object, ___: object, end: NounPhrase) -> Clause | None:
    return None if is_single(end) else _said_of(end, no_object(back(POINTS_AT)))


@grammar.rule("Clause", "[There] AnArrow (From|leaving) Objects")
def _from(_: object, __: object, ___: object, start: NounPhrase) -> Clause | None:
    return None if is_single(start) else _said_of(start, no_object(POINTS_AT))


_ANY_PATH = one_of(
    "A path in one direction, in both, or ignoring direction?",
    either(LEADS_TO),
    lambda scope, a, b: conj(LEADS_TO(scope, a, b), LEADS_TO(scope, b, a)),
    CONNECTED_TO,
)


def _between(pair: Pair, phrase: NounPhrase, positive: bool = True) -> Clause | None:
    if phrase.kind in ("bare", "no") or (phrase.parts and phrase.connective != "and"):
        return None
    clause = Clause(lambda scope: phrase.apply(scope, Predicate(pair=pair)), ends_listing=True)
    return clause if positive else denial(clause)


@grammar.rule("Clause", "Linking between Objects")
def _linked(link: tuple[Pair, bool], phrase: NounPhrase) -> Clause | None:
    holds, positive = link
    return _between(ADJOINS if holds is POINTS_AT else _ANY_PATH, phrase, positive)


@grammar.rule("Clause", "[There] SoMany between Objects")
def _counted_between(_: object, test: Test, phrase: NounPhrase) -> Clause | None:
    """Interprets "at most one arrow between two nodes", which may be about every two."""
    pair = so_many(test)
    if phrase.kind != "number":
        return _between(pair, phrase)

    def truth(scope: Scope) -> Formula:
        every_two = scope.either("Between some two nodes, or every two?")
        return determiners.several(scope, phrase.noun, Predicate(pair=pair), universal=every_two)

    return Clause(truth, ends_listing=True) if phrase.op is None and phrase.noun.plural else None


grammar.add("Reachably", "[starting] From Objects [,] (you|one) can (reach|get to) Objects", lambda _, a, b: (a, b))
grammar.add("Reachably", "(you|one) can (reach|get to) Objects from Objects", lambda b, a: (a, b))
grammar.add(
    "Clause",
    "(you|one) can (not|never) (reach|get to) Objects from Objects",
    lambda end, start: _from_to((REACH, False), start, end),
)
grammar.add("Clause", "Reachably", lambda ends: _from_to((REACH, True), *ends))
grammar.add(
    "Modifier",
    "from which (Objects (can be reached|(is|are) reachable)|(you|one) can (reach|get to) Objects)",
    lambda phrase: with_object(RelationPhrase(REACH, role="goal"), phrase),
)


@grammar.rule("Clause", "Twice between the same (pair of|Two) nodes")
def _twice_between(link: bool, _: object) -> Clause | None:
    def truth(scope: Scope) -> Formula:
        pair = so_many(limited(">=", 2), scope.either("Must they run the same way?"))
        return scope.some(lambda a: scope.some(lambda b: conj(different(a, b), pair(scope, a, b))))

    return Clause(truth) if link else denial(Clause(truth))


grammar.add("Twice", "[There] (Two|multiple|more than one) (arrow|arrows)", lambda *_: True)
grammar.add("Twice", "[There] no (Two|multiple) arrows", lambda *_: False)


@grammar.rule("NounPhrase", "NounPhrase 's Noun|all [of] NounPhrase 's Noun")
def _owned(owners: NounPhrase, noun: Noun) -> NounPhrase | None:
    """Interprets "every circle's neighbours", "a square's outgoing arrows"."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        def each(inner: Scope, owner: Var) -> Formula:
            formula = determiners.generic(replace(inner, holder=owner), noun, predicate)
            if owner not in free_vars(formula) or predicate.role != "subject":
                raise MeaningError
            return formula

        return owners.apply(scope, Predicate(each=each, law=True, generic=True))

    theirs = noun.kin or (noun.sort is ARROW and noun.tests)
    return NounPhrase(determiner, noun, "other") if theirs and noun.plural and owners.kind in ("a", "all") else None


@grammar.rule("Clause", "[There] (a loop|loops) (on|at) Objects")
def _loop_on(_: object, nodes: NounPhrase) -> Clause | None:
    return None if is_single(nodes) else _said_of(nodes, Predicate(each=lambda s, node: POINTS_AT(s, node, node)))
