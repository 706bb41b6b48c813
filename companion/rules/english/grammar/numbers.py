"""Numbers, and conditions on them: "at least two", "3 to 5", "odd", "a multiple of 3", "more than half"."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from math import gcd

from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.phrases import Ratio, Test
from companion.rules.english.scope import Misfit, Scope
from companion.rules.logic import TRUE, Comparison, Connective, Formula, NumberKind, Term
from companion.rules.logic.normal import calculate, compare, conj, factors, is_number, join, negate

grammar = Grammar()

_LONGEST_MENU = 4
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def compare_ratios(op: Comparison, a: Ratio, b: Ratio) -> Formula:
    holds = compare(op, calculate("*", b.bottom, a.top), calculate("*", a.bottom, b.top))
    return conj(a.defined, b.defined, holds)


def limited(op: Comparison | None, limit: Ratio) -> Test:
    return Test(lambda scope, value: compare_ratios(op or "=", value, limit), op, limit, share=limit.bottom != 1)


def bounded(op: Comparison, test: Test) -> Test:
    assert test.limit is not None
    return limited(op, test.limit)


def resolved(scope: Scope, test: Test) -> Test:
    """A bare number takes the bound that the sentence gives it elsewhere; failing that, the player is asked."""
    if not test.bare or test.limit is None or test.limit.top == 0:
        return test
    if scope.bound_op:
        scope.run.bounds_borrowed += 1
        return bounded(scope.bound_op, test)
    top, bottom, _ = test.limit
    assert isinstance(top, int)
    word = f"{top}/{bottom}" if test.share else _SMALL_NUMBERS[top] if top < len(_SMALL_NUMBERS) else str(top)
    options: tuple[Comparison, ...] = ("=", ">=")
    return bounded(scope.choose(f"Exactly {word}, or at least {word}?", *options, firm=top > 1), test)


def whole_number(value: Ratio) -> Term:
    if value.bottom != 1:
        raise Misfit("That can only be said of a whole number, not of a fraction.")
    return value.top


def of_kind(kind: NumberKind, divisor: Callable[[Scope], Term] = lambda scope: 1, positive: bool = True) -> Test:
    return Test(lambda scope, value: is_number(kind, whole_number(value), divisor(scope), positive))


def multiple_of(number: int, positive: bool = True) -> Test:
    return of_kind("multiple", lambda scope: number, positive)


def failing(test: Test) -> Test:
    return Test(lambda scope, value: conj(value.defined, negate(test.check(scope, value))), share=test.share)


def joined_tests(op: Connective, parts: Sequence[Test], comma: bool = False) -> Test | None:
    if len({part.share for part in parts}) > 1 or (op == "xor" and len(parts) > 2):
        return None
    if op == "and" and any(part.bare for part in parts):
        return None
    return Test(lambda scope, value: join(op, [part.check(scope, value) for part in parts]), share=parts[0].share)


def so_many_of(scope: Scope, test: Test, formulas: Sequence[Formula]) -> Formula:
    """That the number of these formulas that hold passes a test."""
    if len(formulas) > _LONGEST_MENU or test.share:
        raise Misfit(f"Give a whole number, and at most {_LONGEST_MENU} things to choose from.")
    test = resolved(scope, test)
    fitting = (
        held for held in product((True, False), repeat=len(formulas)) if test.check(scope, Ratio(sum(held))) == TRUE
    )
    cases = [conj(*(f if holds else negate(f) for f, holds in zip(formulas, held, strict=True))) for held in fitting]
    return join("xor", formulas) if (len(formulas), test.op, test.limit) == (2, "=", Ratio(1)) else join("or", cases)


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
