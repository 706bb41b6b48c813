"""Conditions on numbers, as formulas. Determiners and the grammar both build on them."""

from collections.abc import Callable, Sequence
from itertools import product

from companion.rules.english.phrases import Ratio, Scope, Test
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Comparison, Connective, Formula, NumberKind, Term
from companion.rules.logic.normal import calculate, compare, conj, is_number, join, negate

_LONGEST_MENU = 4
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def compare_ratios(op: Comparison, a: Ratio, b: Ratio) -> Formula:
    holds = compare(op, calculate("*", b.bottom, a.top), calculate("*", a.bottom, b.top))
    return conj(a.defined, b.defined, holds)


def limited(op: Comparison | None, limit: Ratio | int) -> Test:
    ratio = Ratio(limit) if isinstance(limit, int) else limit
    return Test(lambda scope, value: compare_ratios(op or "=", value, ratio), op, ratio, share=ratio.bottom != 1)


def bounded(op: Comparison, test: Test) -> Test:
    assert test.limit is not None
    return limited(op, test.limit)


def resolved(scope: Scope, test: Test) -> Test:
    """Gives a bare number the bound that the sentence has elsewhere; failing that, the player is asked."""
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
        raise MeaningError("That can only be said of a whole number, not of a fraction.")
    return value.top


def of_kind(kind: NumberKind, divisor: Callable[[Scope], Term] = lambda scope: 1, positive: bool = True) -> Test:
    return Test(lambda scope, value: is_number(kind, whole_number(value), divisor(scope), positive))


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
        raise MeaningError(f"Give a whole number, and at most {_LONGEST_MENU} things to choose from.")
    test = resolved(scope, test)
    if (test.op, test.limit) == (">=", Ratio(1)):
        return join("or", formulas)
    fitting = (
        held for held in product((True, False), repeat=len(formulas)) if test.check(scope, Ratio(sum(held))) == TRUE
    )
    cases = [conj(*(f if holds else negate(f) for f, holds in zip(formulas, held, strict=True))) for held in fitting]
    return join("xor", formulas) if (len(formulas), test.op, test.limit) == (2, "=", Ratio(1)) else join("or", cases)
