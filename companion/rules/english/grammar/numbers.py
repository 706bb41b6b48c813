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
    multiple_of,
    of_kind,
    resolved,
    whole_number,
)
from companion.rules.english.phrases import Ratio, Scope, Test
from companion.rules.logic import Formula
from companion.rules.logic.normal import compare, factors

grammar = Grammar()


def _fraction(top: int, bottom: int) -> Ratio | None:
    return Ratio(top // gcd(top, bottom), bottom // gcd(top, bottom)) if 0 < top < bottom else None


grammar.add("Number", "#number")
grammar.words("Number", {"one": 1, "a dozen": 12})
grammar.words("Denominator", {"half|halves": 2, "third|thirds": 3, "quarter|quarters|fourth": 4, "fifth|fifths": 5})
grammar.add("Fraction", "(a|Number) Denominator", lambda top, bottom: _fraction(top or 1, bottom))
grammar.add("Fraction", "half", lambda: Ratio(1, 2))
grammar.add("Fraction", "Number / Number", _fraction)
grammar.add("Fraction", "Number (%|percent|per cent)", lambda number: _fraction(number, 100))
grammar.add("Limit", "Number", Ratio)
grammar.add("Limit", "Fraction")

grammar.words(
    "Bound",
    {
        "exactly|precisely|just|only|=|equal to|exactly equal to": "=",
        "at least|>=|[a] minimum [of]|(no|not) (fewer|less|smaller|lower) than|not under": ">=",
        "(more|greater|larger|higher) than or equal to|equal to or (more|greater|larger|higher) than": ">=",
        "at most|<=|up to|[a] maximum [of]|(no|not) (more|greater|larger|higher) than|not over|at the most": "<=",
        "(fewer|less|smaller|lower) than or equal to|equal to or (fewer|less|smaller|lower) than": "<=",
        ">|[strictly] (more|greater|larger|higher) than|over|above|in excess of": ">",
        "<|[strictly] (fewer|less|smaller|lower) than|under|below": "<",
        "!=|other than|different (from|to|than)|(anything|any number) (but|except|other than)": "!=",
    },
)
grammar.words(
    "Trailing",
    {
        "or (more|greater|higher|larger|over|above)|and (up|above|over)|at least|minimum": ">=",
        "or (fewer|less|lower|smaller|under|below)|at [the] most|maximum|tops": "<=",
        "exactly|precisely|no more [,] [and] no (fewer|less)|neither more nor (fewer|less)": "=",
    },
)
grammar.add("Afterthought", "[,] Trailing|{ Trailing }")
grammar.add("Afterthought", "([,] (and|but)|,) no more|{ no more }", lambda: "=")
grammar.words("Zero", {"none": 0})
grammar.add("Zero", "Number", lambda number: None if number else 0)
grammar.add("ZeroCounts", "(including|counting) Zero|Zero (counts [as even]|is (even|fine|allowed)|included)", bool)
grammar.add("NotZero", "(not|excluding|non|not counting) Zero|Zero (does not count|excluded|is not allowed)", bool)

#: A Count can stand before a noun.
grammar.add("Count", "Limit", lambda limit: limited(None, limit))
grammar.add("Count", "Bound Limit", limited)
grammar.add("Count", "Limit Trailing", lambda limit, op: limited(op, limit))
grammar.add("Count", "Limit +", lambda limit: limited(">=", limit))
grammar.words(
    "Count",
    {
        "one and only one|(just|only|exactly) a single|[just|only] a (lone|unique|solitary)": limited("=", Ratio(1)),
        # "It doesn't have a single red" denies that it has any.
        "a single|one single": Test(
            lambda scope, value: compare_ratios(">=" if scope.denied else "=", value, Ratio(1)), "=", Ratio(1)
        ),
        "multiple": limited(">=", Ratio(2)),
    },
)


@grammar.rule(
    "Count",
    "between Limit and Limit [[,] inclusive|{ inclusive }]",
)
@grammar.rule("Count", "[from|in the range [of|from]] Limit (to|-) Limit [inclusive]")
def _between(low: Ratio, high: Ratio) -> Test | None:
    return joined_tests("and", [limited(">=", low), limited("<=", high)])


add_lists(grammar, "Counts", "Count", joined_tests, failing)

#: A NumberKind can stand before "number of".
grammar.words(
    "NumberWord",
    {
        "even": multiple_of(2),
        "odd|uneven": multiple_of(2, positive=False),
        "prime": of_kind("prime"),
        "[perfect] square": of_kind("square"),
        "positive|non Zero": limited(">=", Ratio(1)),
        "composite": Test(lambda scope, value: compare(">=", factors(whole_number(value), distinct=False), 2)),
    },
)
grammar.add("NumberWord", "non NumberWord", failing)
grammar.add("NumberKind", "NumberWord")
grammar.add("NumberKind", "NumberKind [,|and] NumberWord", lambda a, b: joined_tests("and", [a, b]))
grammar.add("NumberKind", "NumberKind or NumberWord", lambda a, b: joined_tests("or", [a, b]))


@grammar.rule("Factors", "Counts [FactorCounting] prime (factors|factor|divisors|divisor) [[,] FactorCounting]")
@grammar.rule("Factors", "Counts [FactorCounting] prime (factors|factor) { FactorCounting }")
def _prime_factors(count: Test, before: str | None, after: str | None) -> Test | None:
    def check(scope: Scope, value: Ratio) -> Formula:
        counted = before or after or scope.choose("Distinct primes, or counting repeats?", "distinct", "all", firm=True)
        return resolved(scope, count).check(scope, Ratio(factors(whole_number(value), counted == "distinct")))

    return None if count.share or (before and after) else Test(check)


grammar.words(
    "FactorCounting",
    {
        "distinct|different|unique|(ignoring|without|not counting) (repeats|multiplicity|repetition)": "distinct",
        "[counted] with (repeats|multiplicity|repetition)|(counting|including) (repeats|multiplicity)": "all",
        "(repeats|duplicates) (included|count|counted|allowed)|not necessarily (distinct|different)": "all",
    },
)

#: What can follow a counted noun to narrow the count: "pips, and not zero".
grammar.add("Proviso", "[,] (and|but) (not|never) Count", failing)
grammar.add("Proviso", "[,] (and|but) Count", lambda test: test if test.op not in (None, "=") else None)
grammar.add("Proviso", "[,] (except|other than|apart from) Counts", failing)
grammar.add("Proviso", "{ [but] NotZero }|, NotZero", lambda _: limited(">=", Ratio(1)))
grammar.add("Proviso", "{ ZeroCounts }|, ZeroCounts", lambda _: limited(">=", Ratio(0)))


def with_proviso(test: Test, proviso: Test) -> Test | None:
    return None if test.bare else joined_tests("and", [test, replace(proviso, share=test.share)])
