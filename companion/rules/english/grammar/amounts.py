"""Quantities and sums, and what is said of them: "the number of reds plus twice the blue pips is odd"."""

from collections.abc import Callable
from dataclasses import replace

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import how_many
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.grammar.nouns import PIPS, union_of
from companion.rules.english.grammar.pronouns import owner, topic
from companion.rules.english.meaning import presence
from companion.rules.english.number_tests import compare_ratios, failing, joined_tests, limited, of_kind, whole_number
from companion.rules.english.phrases import Amount, Noun, NounPhrase, Ratio, Scope, Test
from companion.rules.english.readback import BOUNDS
from companion.rules.english.references import KOAN, Group
from companion.rules.english.tokens import LARGEST_NUMBER
from companion.rules.errors import MeaningError
from companion.rules.logic import Comparison, Formula, Operator
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import calculate, compare, conj, factors, is_number

grammar = Grammar()

PIECES_OR_PIPS = "Counting pieces, or pips?"

#: A Quantity is a noun, to be tallied.
grammar.add("Quantity", "number of Noun")
grammar.add("Quantity", "Noun", lambda noun: noun if noun.measure == "weight" else None)
grammar.add("Quantity", "Core count", lambda n: replace(n, plural=True) if n.measure == "count" else None)
grammar.add("Quantity", "(sum|total) of [all] [the] Noun", lambda n: n if n.measure == "weight" and n.tests else None)


def tally_of(noun: Noun, group: Callable[[Scope], Group] = lambda scope: KOAN, bare: bool = False) -> Amount:
    def value(scope: Scope) -> Ratio:
        counted = replace(noun, parts=())
        if bare and scope.in_pips and noun.sort is PIECE and noun.headless:
            weighed = not noun.plural or scope.either(PIECES_OR_PIPS)
            counted = replace(counted, measure="weight" if weighed else "count")
        return Ratio(how_many(scope, counted, presence(group(scope))))

    return Amount(value, (noun,), bare, pips=noun.measure == "weight")


def _constant(ratio: Ratio) -> Amount:
    return Amount(lambda scope: ratio, constant=True)


def _the_total(scope: Scope) -> Ratio:
    pips = any(pips_only for _, _, pips_only in scope.extras) or not scope.either(PIECES_OR_PIPS)
    return Ratio(scope.size(KOAN, "weight" if pips else "count"))


def _average(noun: Noun) -> Amount:
    def value(scope: Scope) -> Ratio:
        count = tally_of(replace(noun, measure="count")).value(scope).top
        return Ratio(tally_of(noun).value(scope).top, count, compare(">=", count, 1))

    return Amount(value, pips=True)


@grammar.rule("Atom", "NounPhrase 's Quantity")
def _possessed(phrase: NounPhrase, noun: Noun) -> Amount | None:
    return tally_of(noun, phrase.group) if phrase.group else None


@grammar.rule("Atom", "NounPhrase 's")
def _theirs(phrase: NounPhrase) -> Amount | None:
    """Interprets "red's pips outnumber yellow's"."""
    pips = _possessed(phrase, PIPS)

    def value(scope: Scope) -> Ratio:
        if pips is None or not scope.in_pips:
            raise MeaningError
        return pips.value(scope)

    return Amount(value) if phrase.kind == "bare" else None


@grammar.rule("Atom", "[the] Noun")
def _bare(noun: Noun) -> Amount | None:
    fits = noun.measure == "count" and (noun.plural or noun.headless) and not noun.name
    return tally_of(noun, bare=True) if fits else None


grammar.add("Atom", "Number", lambda number: _constant(Ratio(number)))
grammar.add("Atom", "[the|all [of] the] Quantity", tally_of)
grammar.add("Atom", "its [own] Quantity", lambda noun: tally_of(noun, owner))
grammar.add("Atom", "their Quantity", lambda noun: tally_of(noun, topic))
grammar.add("Atom", "the total", lambda: Amount(_the_total))
grammar.add("Atom", "average Quantity", lambda noun: _average(noun) if noun.measure == "weight" else None)
grammar.add("Atom", "{ Amount }", lambda amount: Amount(amount.value, pips=amount.pips, constant=amount.constant))


def combined(op: Operator, left: Amount, right: Amount) -> Amount:
    def value(scope: Scope) -> Ratio:
        scope = replace(scope, in_pips=scope.in_pips or left.pips or right.pips)
        if nouns and right.bare and scope.either("Does a piece of both kinds count twice, or once?"):
            return tally_of(union_of(nouns), bare=True).value(scope)
        a, b = left.value(scope), right.value(scope)
        tops = (a.top, b.top) if op == "*" else (calculate("*", b.bottom, a.top), calculate("*", a.bottom, b.top))
        return Ratio(calculate(op, *tops), calculate("*", a.bottom, b.bottom), conj(a.defined, b.defined))

    nouns = (*left.nouns, *right.nouns) if op == "+" and left.nouns and right.nouns else ()
    nouns = nouns if all(noun.sort is PIECE and noun.measure == "count" for noun in nouns) else ()
    bare = (left.bare or left.constant) and (right.bare or right.constant) and op == "+" and bool(nouns)
    return Amount(value, nouns, bare, left.pips or right.pips, left.constant and right.constant)


def scaled(ratio: Ratio, amount: Amount) -> Amount:
    return combined("*", _constant(ratio), amount)


@grammar.rule("Atom", "[the] number of [FactorCounting] prime factors (of|in) Atom [{ FactorCounting }]")
def _factor_count(before: str | None, amount: Amount, after: str | None) -> Amount:
    def value(scope: Scope) -> Ratio:
        counted = before or after or scope.choose("Distinct primes, or counting repeats?", "distinct", "all", firm=True)
        return Ratio(factors(whole_number(amount.value(scope)), counted == "distinct"))

    return Amount(value)


grammar.add("Atom", "the difference between Product and Product", lambda a, b: combined("apart", a, b))
grammar.words("Multiplier", {"twice": Ratio(2), "triple": Ratio(3)})
grammar.add("Multiplier", "Fraction [of]")
grammar.add("Product", "Atom")
grammar.add("Product", "Multiplier Atom", lambda ratio, amount: None if amount.constant else scaled(ratio, amount))
grammar.add("Product", "Product times Atom", lambda left, right: combined("*", left, right))
grammar.add("Product", "Product / Number", lambda a, n: scaled(Ratio(1, n), a) if n and not a.constant else None)
grammar.add("Amount", "Product")
grammar.add("Amount", "Amount plus Product", lambda left, right: combined("+", left, right))
grammar.add("Amount", "Amount minus Product", lambda left, right: combined("-", left, right))


def against(op: Comparison, amount: Amount) -> Test:
    return Test(lambda scope, value: compare_ratios(op, value, amount.value(scope)))


@grammar.rule("Test", "[Bound] Amount")
def _compared(op: Comparison | None, amount: Amount) -> Test | None:
    return None if amount.constant or amount.bare else against(op or "=", amount)


grammar.words("Counting", {op: op for op in BOUNDS})
grammar.add("Test", "Counting Amount", lambda op, amount: against(op, amount) if amount.bare else None)
grammar.add("Test", "Count")
grammar.add("Test", "[a|an] NumberKind [number]")
grammar.add("Test", "a number with Factors")
grammar.add("Test", "not Test", lambda test: failing(test))
grammar.add("Test", "Test Proviso", lambda test, proviso: joined_tests("and", [test, proviso]))
grammar.words("Direction", {"more": 1, "fewer": -1})


@grammar.rule("Test", "a multiple of Product")
def _multiple(divisor: Amount) -> Test:
    return of_kind("multiple", lambda scope: whole_number(divisor.value(scope)))


@grammar.rule("Test", "a power of Number")
def _power(base: int) -> Test | None:
    powers = [base**exponent for exponent in range(12) if base**exponent <= LARGEST_NUMBER] if base > 1 else []
    return joined_tests("or", [limited("=", power) for power in powers]) if powers else None


def margin(scope: Scope, test: Test, larger: Ratio, smaller: Ratio) -> Formula:
    """That one quantity is above another, by an amount that passes a test."""
    gap = combined("-", _constant(larger), _constant(smaller)).value(scope)
    implied = test.op in (None, "=", ">=", ">") and test.limit is not None
    return conj(*([] if implied else [compare_ratios(">", larger, smaller)]), test.check(scope, gap))


@grammar.rule("Test", "Count Direction than Amount")
def _more_than(test: Test, direction: int, amount: Amount) -> Test:
    return Test(lambda scope, value: margin(scope, test, *(value, amount.value(scope))[::direction]))


def leaving(remainder: int, divisor: int) -> Test:
    return Test(lambda scope, value: is_number("multiple", calculate("-", whole_number(value), remainder), divisor))


grammar.add("Test", "[exactly] Number mod Number", leaving)


@grammar.rule("Test", "within Number of Amount")
def _within(limit: int, amount: Amount) -> Test:
    def check(scope: Scope, value: Ratio) -> Formula:
        return compare_ratios("<=", combined("apart", _constant(value), amount).value(scope), Ratio(limit))

    return Test(check)


@grammar.rule("Atom", "[the] (difference in Unit|Unit difference) between Product and Product")
def _difference_in(unit: Noun, left: Amount, right: Amount) -> Amount | None:
    if not all(side.bare and len(side.nouns) == 1 for side in (left, right)):
        return None
    return combined("apart", *(tally_of(replace(side.nouns[0], measure=unit.measure)) for side in (left, right)))


@grammar.rule("Test", "[exactly] Number Direction than a multiple of Number")
def _near_multiple(offset: int, direction: int, divisor: int) -> Test | None:
    return leaving(direction * offset % divisor, divisor) if divisor else None


add_lists(grammar, "Tests", "Test", joined_tests, failing)
