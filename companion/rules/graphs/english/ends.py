"""What is said of both ends at once: "from a circle to a square", "between two triangles"."""

from dataclasses import replace

from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.relations import with_object
from companion.rules.english.grammar.traits import alike
from companion.rules.english.meaning import about, about_pair, describe, different, joined
from companion.rules.english.number_tests import resolved
from companion.rules.english.phrases import Form, Noun, NounPhrase, Pair, Predicate, Ratio, RelationPhrase, Scope, Test
from companion.rules.errors import MeaningError
from companion.rules.graphs.english.relations import ENDS_AT, ONE_EACH, STARTS_AT, VISITING
from companion.rules.graphs.words import ARROW, HEAD, NODE, SHAPE, TAIL
from companion.rules.logic import SAME, TRUE, Formula, Term, Var, conjuncts
from companion.rules.logic.normal import conj, disj, exists, rel, tally, witness

grammar = Grammar()


def _from_to(form: Form | None, start: NounPhrase, end: NounPhrase) -> Predicate:
    """The end is read in the start's scope, so that it can be "itself" or "another node"."""

    def each(scope: Scope, var: Var) -> Formula:
        def ends(inner: Scope, _: Var, first: Var) -> Formula:
            arriving = with_object(RelationPhrase(ENDS_AT, loops=True, single=ONE_EACH), end)
            return conj(STARTS_AT(inner, var, first), about(inner, arriving, var))

        both = conjuncts(about(scope, with_object(RelationPhrase(ends, single=ONE_EACH), start), var))
        return conj(*both[::-1]) if len(both) == 2 and witness(both[1]) else conj(*both)

    return Predicate(each=each, form=form or "other", open=end.kind not in ("pronoun", "it"))


grammar.add("Relating", "[Go|Point|Lead] from Objects To Objects", lambda form, a, _, b: _from_to(form, a, b))
grammar.add("Relating", "[Go|Point|Lead] to Objects from Objects", lambda form, b, a: _from_to(form, a, b))
grammar.add("Relating", "Start and Finish (at|on|in|with) Objects", lambda form, _, ends: _at_both_ends(form, ends))
grammar.add("Relating", "Have Objects (at|on) (both ends|each end)", lambda form, ends: _at_both_ends(form, ends))
grammar.add("Relating", "Join Objects to Objects", lambda form, a, b: _either_way(form, a, b, asked=True))


@grammar.rule("Relating", "[Go|Lead] from Objects To Objects [passing|going|that (passes|goes)] (through|via) Objects")
def _by_way_of(form: Form | None, start: NounPhrase, _: object, end: NounPhrase, between: NounPhrase) -> Predicate:
    return joined("and", [_from_to(form, start, end), with_object(VISITING, between)])


def _at_both_ends(form: Form, ends: NounPhrase) -> Predicate | None:
    return _from_to(form, ends, ends) if ends.kind in ("a", "bare") and ends.noun.tests and not ends.parts else None


def _either_way(form: Form | None, first: NounPhrase, second: NounPhrase, asked: bool = False) -> Predicate:
    there, back_again = _from_to(form, first, second), _from_to(form, second, first)

    def each(scope: Scope, var: Var) -> Formula:
        if asked and not scope.either("In that direction, or either?"):
            return about(scope, there, var)
        if second.noun.other or second.kind in ("pronoun", "it"):
            if first.noun.tests and not second.noun.proform and second.noun.traits != first.noun.traits:
                raise MeaningError
            return about(scope, there, var)
        return disj(about(scope, there, var), about(scope, back_again, var))

    return replace(there, each=each)


def _ends(form: Form | None, pair: Pair) -> Predicate:
    """That an arrow's or a path's two ends are related."""

    def each(scope: Scope, var: Var) -> Formula:
        a, b = scope.fresh(), scope.fresh()
        return exists(a, conj(STARTS_AT(scope, var, a), exists(b, conj(ENDS_AT(scope, var, b), pair(scope, a, b)))))

    return Predicate(each=each, form=form or "other", open=True)


grammar.words(
    "EndsAre",
    {
        "[Two] (different|distinct) types|a different type": alike(SHAPE, same=False).pair,
        "[Two of] the same (type|types)|[Two] (matching|same) types": alike(SHAPE).pair,
        "[Two] (different|distinct) nodes": lambda scope, a, b: different(a, b),
        "the same node": lambda scope, a, b: rel(SAME, a, b),
    },
)
grammar.add("Spanning", "Join|[Go] between", lambda form: form or "other")
grammar.add("Relating", "Spanning EndsAre", _ends)
grammar.add("Relating", "Start and Finish (at|on|in|with) EndsAre", lambda form, _, pair: _ends(form, pair))
grammar.add("Relating", "Have EndsAre (at|on) (both|its|its Two|the Two) ends", lambda form, pair, _: _ends(form, pair))


grammar.add("Relating", "(Spanning|[Go] amid) NounPhrase and NounPhrase", _either_way)


@grammar.rule("Relating", "Spanning [Two|a pair of] Plural")
def _between_some(form: Form, two: bool | None, noun: Noun) -> Predicate | None:
    """Interprets "between two circles", which takes two, and "between circles", which a self-loop is."""
    single = replace(noun, mutual=None, plural=False)

    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        related = about_pair(scope, noun.mutual, a, b) if noun.mutual else TRUE
        fits = (describe(scope, single, var) for var in (a, b))
        return conj(*fits, different(a, b) if two else TRUE, related)

    said = two or noun.tests or noun.mutual
    return _ends(form, pair) if noun.sort is NODE and said and not noun.parts else None


@grammar.rule(
    "Relating", "[Go|Point] from the same node to the same node|(Have|with) the same start and [the same] end"
)
def _twins(form: Form | None) -> Predicate:
    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        def share(end: Pair) -> Formula:
            return scope.some(lambda node: conj(end(scope, a, node), end(scope, b, node)))

        return conj(share(STARTS_AT), share(ENDS_AT))

    return Predicate(pair=pair, form=form or "other", compares=True)


def _arrows_between(scope: Scope, a: Var, b: Var, both_ways: bool) -> Term:
    arrow = scope.fresh(ARROW)
    ways = [(a, b), (b, a)][: 1 + both_ways]
    return tally("count", arrow, disj(*(conj(rel(TAIL, x, arrow), rel(HEAD, y, arrow)) for x, y in ways)))


def so_many(test: Test, both_ways: bool = True) -> Pair:
    return lambda scope, a, b: resolved(scope, test).check(scope, Ratio(_arrows_between(scope, a, b, both_ways)))


grammar.add("SoMany", "Counts (arrow|arrows)", lambda test: None if test.share else test)
grammar.add("Complement", "(connected|joined|linked) by SoMany", lambda test: Predicate(pair=so_many(test)))
grammar.add("Verbal", "Have SoMany between them", lambda form, test: Predicate(pair=so_many(test), form=form))


@grammar.rule("Relating", "Having SoMany To (the same node|a single node|one node)")
def _to_one_node(form: Form, test: Test, _: object) -> Predicate:
    return Predicate(each=lambda scope, a: scope.some(lambda b: so_many(test, False)(scope, a, b)), form=form)


@grammar.rule("Only", "only (Go|Point|Lead) from Objects To Objects")
def _only_from_to(form: Form, start: NounPhrase, _: object, end: NounPhrase) -> Predicate:
    return replace(_from_to(form, start, end), generic=True, limits=True)


grammar.add("Only", "only Spanning EndsAre", lambda form, pair: replace(_ends(form, pair), generic=True, limits=True))


grammar.add("FromTo", "from Objects To Objects", lambda start, _, end: _from_to(None, start, end))
grammar.add("Verbal", "(Go|Point|Lead) [either] FromTo or FromTo", lambda f, *ways: replace(joined("or", ways), form=f))
