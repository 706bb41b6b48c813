"""A node's degrees, and the length of a path or cycle: "in-degree 2", "a cycle of length 3", "the longest path"."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import TypeAlias

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.comparisons import Comparer, comparing
from companion.rules.english.grammar.nouns import modify
from companion.rules.english.meaning import WHICH, attach
from companion.rules.english.number_tests import failing, limited, resolved
from companion.rules.english.phrases import Amount, Clause, Form, Noun, NounPhrase, Predicate, Ratio, Scope, Test
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.graphs.words import ARROW, CYCLE, HEAD, NODE, PATH, ROUTES, TAIL, arrows_at
from companion.rules.logic import (
    TRUE,
    Arithmetic,
    Compare,
    Comparison,
    Const,
    Formula,
    Join,
    Link,
    NumberIs,
    Term,
    Var,
    free_vars,
)
from companion.rules.logic.normal import calculate, compare, conj, disj, is_number, join, negate
from koan.graphs import MAX_ARROWS

grammar = Grammar()

#: A number that a node, path, cycle or component has.
Metric: TypeAlias = Callable[[Scope, Var], Term]


def _degree(*links: Link) -> Metric:
    def metric(scope: Scope, var: Var) -> Term:
        if var.sort is not NODE:
            raise MeaningError("Only a node has a degree.")
        total: Term = 0
        for link in links:
            total = calculate("+", total, arrows_at(link, var, scope.fresh(ARROW)))
        return total

    return metric


def _size(scope: Scope, var: Var) -> Term:
    if not var.sort.is_structure:
        raise MeaningError
    return scope.size(Group.of(var))


def _length(scope: Scope, var: Var) -> Term:
    if var.sort not in ROUTES:
        raise MeaningError("Only a path or a cycle has a length.")
    return calculate("-", _size(scope, var), int(var.sort is PATH))


def _in_nodes(formula: Formula) -> Formula:
    """A test on a path's length, as one on its number of nodes."""
    match formula:
        case Join(op, parts):
            return join(op, map(_in_nodes, parts))
        case Compare(sign, Arithmetic("-", nodes, 1), int(number)):
            return compare(sign, nodes, number + 1)
        case NumberIs("multiple", Arithmetic("-", nodes, 1), 2, positive):
            return is_number("multiple", nodes, 2, not positive)
    return formula


def measured(metric: Metric, test: Test) -> Predicate:
    return Predicate(each=lambda scope, var: _in_nodes(test.check(scope, Ratio(metric(scope, var)))), generic=True)


def _related(first: Metric, relation: Comparer, second: Metric) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        return relation(scope, Ratio(first(scope, var)), Ratio(second(scope, var)))

    return Predicate(each=each, generic=True)


_IN, _OUT, _BOTH = _degree(HEAD), _degree(TAIL), _degree(HEAD, TAIL)
grammar.words("Metric", {"indegree": _IN, "outdegree": _OUT, "[total] degree": _BOTH, "length": _length, "size": _size})
grammar.words("Metrics", {"indegrees": _IN, "outdegrees": _OUT, "degrees": _BOTH})
grammar.words(
    "Higher",
    {"higher|greater|larger|bigger": comparing(">"), "lower|smaller": comparing("<"), "different": comparing("!=")},
)

grammar.add("Measured", "[a|an] Metric [of|that is] Tests", measured)
grammar.add("Measured", "[a|an] NumberKind Metric", lambda test, metric: measured(metric, test))
grammar.add("Measured", "[a|an] Higher Metric (than|from) [its] Metric", lambda how, a, b: _related(a, how, b))
grammar.add("Measured", "(the same|equal) Metric (and|as) [its] Metric", lambda a, b: _related(a, comparing("="), b))
grammar.add("Measured", "(the same|equal) in and (outdegree|outdegrees)", lambda: _related(_IN, comparing("="), _OUT))
grammar.add("Verbal", "Have Measured", lambda form, said: replace(said, form=form))
grammar.add("Complement", "of Measured")
grammar.add("Modifier", "with Measured")
grammar.add("Stated", "(Is|Equals) Tests", lambda positive, test: test if positive else failing(test))
grammar.add("Modifier", "whose Metric Stated", measured)
grammar.add("Attributive", "Metric Number", lambda metric, number: measured(metric, limited("=", number)))
grammar.add("Attributive", "NumberKind Metric", lambda test, metric: measured(metric, test))
grammar.add("Attributive", "#length", lambda number: measured(_length, limited("=", number)))


def _agreeing(form: Form, metric: Metric, op: Comparison) -> Predicate:
    return Predicate(
        pair=lambda scope, a, b: compare(op, metric(scope, a), metric(scope, b)), form=form, compares=True, generic=True
    )


grammar.add("Verbal", "Have (the same|equal) (Metric|Metrics)", lambda form, metric: _agreeing(form, metric, "="))
grammar.add("Verbal", "Have [a] different (Metric|Metrics)", lambda form, metric: _agreeing(form, metric, "!="))


grammar.words(
    "Traffic", {"incoming arrows|arrows [coming|going] in": _IN, "outgoing arrows|arrows [coming|going] out": _OUT}
)
grammar.add("Verbal", "Have (the same|an equal) number of Traffic", lambda form, metric: _agreeing(form, metric, "="))
grammar.add(
    "Verbal", "Have (a different number|different numbers) of Traffic", lambda f, metric: _agreeing(f, metric, "!=")
)


def _so_many_arrows(form: Form, metric: Metric, test: Test) -> Predicate:
    return Predicate(each=lambda scope, var: resolved(scope, test).check(scope, Ratio(metric(scope, var))), form=form)


grammar.add("Verbal", "Receive SoMany", lambda form, test: _so_many_arrows(form, _IN, test))
grammar.add("Verbal", "Send SoMany", lambda form, test: _so_many_arrows(form, _OUT, test))


@grammar.rule("Atom", "[its|their|the] Metric")
def _own(metric: Metric) -> Amount:
    def value(scope: Scope) -> Ratio:
        known = [var for var in scope.known if (var.sort is NODE) == (metric not in (_length, _size))]
        if not known:
            raise MeaningError("Say whose it is, as in “every node has in-degree 1”.")
        return Ratio(metric(scope, scope.choose(WHICH, *known)))

    return Amount(value)


def _each_of(phrase: NounPhrase, said: Predicate) -> Clause | None:
    return None if phrase.kind == "koan" else Clause(lambda scope: phrase.apply(scope, said), starts="the")


grammar.add("Clause", "[the] Metric of NounPhrase Stated", lambda g, phrase, test: _each_of(phrase, measured(g, test)))
grammar.add("Clause", "NounPhrase 's Metric Stated", lambda phrase, g, test: _each_of(phrase, measured(g, test)))


@grammar.rule("Clause", "(all [the] Metrics|(every|each) Metric) Stated")
def _all_degrees(metric: Metric, test: Test) -> Clause:
    return Clause(lambda scope: determiners.generic(scope, Noun(), measured(metric, test)))


@grammar.rule("Clause", "Amount Stated (for|at) NounPhrase")
def _for_each(amount: Amount, test: Test, phrase: NounPhrase) -> Clause | None:
    def each(scope: Scope, var: Var) -> Formula:
        formula = test.check(scope, amount.value(scope))
        if var not in free_vars(formula):
            raise MeaningError
        return formula

    return _each_of(phrase, Predicate(each=each)) if phrase.noun.sort is NODE else None


def _extreme(noun: Noun, metric: Metric, greatest: bool, test: Test) -> Clause:
    """That the greatest or least of a metric passes a test: something reaches that far, and nothing goes further."""

    def some(scope: Scope, op: Comparison, number: int) -> Formula:
        return determiners.indefinite(scope, replace(noun, plural=False), measured(metric, limited(op, number)))

    def truth(scope: Scope) -> Formula:
        values = range(2 * MAX_ARROWS + 1)
        verdicts = [test.check(scope, Ratio(value)) for value in values]
        runs = [list(run) for passes, run in groupby(values, lambda value: verdicts[value] == TRUE) if passes]
        if len(runs) > 3 or not all(isinstance(verdict, Const) for verdict in verdicts):
            raise MeaningError("Give the greatest or the least a plain bound, such as “at least 3”.")
        cases = []
        for low, high in ((run[0], run[-1]) for run in runs):
            if greatest:
                reached, passed = (some(scope, ">=", low) if low else TRUE), some(scope, ">", high)
                cases.append(conj(reached, TRUE if high == values[-1] else negate(passed)))
            else:
                reached = some(scope, ">=", 0) if high == values[-1] else some(scope, "<=", high)
                cases.append(conj(reached, negate(some(scope, "<", low)) if low else TRUE))
        return disj(*cases)

    return Clause(truth, starts="the")


grammar.words("Greatest", {"maximum|at most|highest|largest|biggest|greatest": True})
grammar.words("Greatest", {"minimum|at least|lowest|smallest": False})
grammar.words("Longest", {"longest|largest|biggest": True, "shortest|smallest": False})
grammar.add("Clause", "[the] Greatest Metric Stated", lambda most, metric, test: _extreme(Noun(), metric, most, test))
grammar.add("Extent", "(Have|is of) [a] Metric [of] Tests", lambda _, metric, test: (metric, test))
grammar.add("Extent", "(Have|Contain|Visit|is) Counts Reckoning [long]", lambda _, test, metric: (metric, test))
grammar.add("Extent", "is Counts long", lambda test: (_length, test))


@grammar.rule("Clause", "the Longest Noun Extent")
@grammar.rule("Clause", "the length of the Longest Noun LengthIs")
def _longest(most: bool, noun: Noun, extent: tuple[Metric, Test]) -> Clause | None:
    # The shortest path from one node to another is the least for each pair, not the least of all.
    fits = noun.sort.is_structure and (most or not noun.modified)
    return _extreme(noun, extent[0], most, extent[1]) if fits else None


grammar.add("LengthIs", "Stated", lambda test: (_length, test))
grammar.words("Steps", {"arrow|arrows|step|steps|hop|hops": _length})
grammar.add("Reckoning", "Steps")
grammar.words("Reckoning", {"node|nodes": _size})


def _of_routes(test: Test, form: Form | None = None, exact: bool = False) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        if var.sort not in ROUTES:
            raise MeaningError
        return _in_nodes((test if exact else resolved(scope, test)).check(scope, Ratio(_length(scope, var))))

    return Predicate(each=each, form=form or "other", generic=True)


grammar.add("Verbal", "(Have|Contain|Use) Counts Steps", lambda form, test, _: _of_routes(test, form))
grammar.add("Verbal", "Have (a|an) NumberKind number of Steps", lambda form, test, _: _of_routes(test, form))
grammar.add("Modifier", "(of|with) Counts Steps", lambda test, _: _of_routes(test, exact=True))
grammar.add("Complement", "Counts [Steps] long", lambda test, _: _of_routes(test, exact=True))
grammar.add("Complement", "Counts nodes long", lambda test: measured(_size, test))
grammar.words("Longer", {"longer than": ">", "shorter than": "<", "no longer than": "<=", "no shorter than": ">="})
grammar.add("Complement", "Longer Number [Steps]", lambda op, n, _: _of_routes(limited(op, n)))
grammar.add("Complement", "Longer Number nodes", lambda op, n: measured(_size, limited(op, n)))


@grammar.rule("Core", "NumberKind Core")
def _odd_cycle(test: Test, noun: Noun) -> Noun | None:
    return attach(noun, measured(_length, test)) if noun.sort is CYCLE else None


_PROPER = measured(_length, limited(">=", 2))
grammar.add("Core", "(nontrivial|non trivial|proper) Core", lambda n: attach(n, _PROPER) if n.sort is CYCLE else None)
grammar.add(
    "Noun", "Noun (that|which) (is not a loop|are not loops)", lambda n: modify(n, _PROPER) if n.sort is CYCLE else None
)
