"""Numbers, and conditions on them: "at least two", "3 to 5", "odd", "a multiple of 3", "more than half"."""

from dataclasses import replace
from math import gcd

from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.number_tests import (
    compare_ratios,
    failing,
    joined_tests,
    limited,
    of_kind,
    resolved,
    whole_number,
)
from companion.rules.english.phrases import Ratio, Scope, Test
from companion.rules.english.readback import BOUNDS
from companion.rules.logic import Formula
from companion.rules.logic.normal import compare, factors

grammar = Grammar()


def _fraction(top: int, bottom: int) -> Ratio | None:
    return Ratio(top // gcd(top, bottom), bottom // gcd(top, bottom)) if 0 < top < bottom else None


grammar.add("Number", "#number")
grammar.words("Number", {"one": 1})
grammar.words("Denominator", {"half|halves": 2, "third|thirds": 3, "quarter|quarters": 4, "fifth|fifths": 5})
grammar.add("Fraction", "(a|Number) Denominator", lambda top, bottom: _fraction(top or 1, bottom))
grammar.add("Fraction", "Number / Number", _fraction)
grammar.add("Limit", "Number", Ratio)
grammar.add("Limit", "Fraction")

grammar.words("Bound", {words: op for op, words in BOUNDS.items()})
grammar.words("Trailing", {"or more": ">=", "or fewer": "<=", "exactly": "="})
grammar.add("Afterthought", "[,] Trailing|{ Trailing }")
grammar.add("Zero", "Number", lambda number: None if number else 0)

#: A Count can stand before a noun.
grammar.add("Count", "Limit", lambda limit: limited(None, limit))
grammar.add("Count", "Bound Limit", limited)
grammar.add("Count", "Limit Trailing", lambda limit, op: limited(op, limit))
# "It doesn't have a single red" denies that it has any.
_SINGLE = Test(lambda scope, value: compare_ratios(">=" if scope.denied else "=", value, Ratio(1)), "=", Ratio(1))
grammar.words("Count", {"a single": _SINGLE})


add_lists(grammar, "Counts", "Count", joined_tests, failing)

#: A NumberKind can stand before "number of".
grammar.words(
    "NumberWord",
    {
        "even": of_kind("multiple", lambda scope: 2),
        "odd": of_kind("multiple", lambda scope: 2, positive=False),
        "prime": of_kind("prime"),
        "square": of_kind("square"),
        "composite": Test(lambda scope, value: compare(">=", factors(whole_number(value), distinct=False), 2)),
    },
)
grammar.add("NumberWord", "non NumberWord", failing)
grammar.add("NumberKind", "NumberWord")
grammar.add("NumberKind", "NumberKind [,|and] NumberWord", lambda a, b: joined_tests("and", [a, b]))
grammar.add("NumberKind", "NumberKind or NumberWord", lambda a, b: joined_tests("or", [a, b]))


@grammar.rule("Factors", "Counts [FactorCounting] prime (factors|factor) [[,] FactorCounting|{ FactorCounting }]")
def _prime_factors(count: Test, before: str | None, after: str | None) -> Test | None:
    def check(scope: Scope, value: Ratio) -> Formula:
        counted = before or after or scope.choose("Distinct primes, or counting repeats?", "distinct", "all", firm=True)
        return resolved(scope, count).check(scope, Ratio(factors(whole_number(value), counted == "distinct")))

    return None if count.share or (before and after) else Test(check)


grammar.words("FactorCounting", {"distinct": "distinct", "counting repeats": "all"})

#: What can follow a counted noun to narrow the count: "pips, and not zero".
grammar.add("Proviso", "[,] (and|but) (not|never) Count", failing)
grammar.add("Proviso", "[,] (and|but) Count", lambda test: test if test.op not in (None, "=") else None)
grammar.add("Proviso", "[,] except Counts", failing)


def with_proviso(test: Test, proviso: Test) -> Test | None:
    return None if test.bare else joined_tests("and", [test, replace(proviso, share=test.share)])
