"""SMT-LIB terms as text, with constants folded as they are built."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from companion.rules.logic import Comparison
from companion.rules.logic.arithmetic import COMPARISONS

Bool: TypeAlias = str | bool


class Num(NamedTuple):
    """An integer term, and bounds on its value."""

    text: str
    low: int
    high: int

    @property
    def values(self) -> range:
        return range(self.low, self.high + 1)


def number(value: int) -> Num:
    return Num(str(value) if value >= 0 else f"(- {-value})", value, value)


def text_of(term: Bool) -> str:
    return term if isinstance(term, str) else str(term).lower()


def not_(term: Bool) -> Bool:
    return not term if isinstance(term, bool) else f"(not {term})"


def _connect(word: str, neutral: bool, terms: Iterable[Bool]) -> Bool:
    kept = []
    for term in terms:
        if isinstance(term, str):
            kept.append(term)
        elif term != neutral:
            return term
    return f"({word} {' '.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def all_of(terms: Iterable[Bool]) -> Bool:
    return _connect("and", True, terms)


def any_of(terms: Iterable[Bool]) -> Bool:
    return _connect("or", False, terms)


def and_(*terms: Bool) -> Bool:
    return all_of(terms)


def or_(*terms: Bool) -> Bool:
    return any_of(terms)


def implies(condition: Bool, result: Bool) -> Bool:
    return or_(not_(condition), result)


def same(a: Bool, b: Bool) -> Bool:
    if isinstance(a, bool):
        return b if a else not_(b)
    return same(b, a) if isinstance(b, bool) else f"(= {a} {b})"


def at_most(limit: int, terms: Iterable[Bool]) -> Bool:
    listed = list(terms)
    open_terms = [term for term in listed if isinstance(term, str)]
    limit = limit - listed.count(True)
    return limit >= 0 and (len(open_terms) <= limit or f"((_ at-most {limit}) {' '.join(open_terms)})")


def choice(condition: Bool, then: Num, otherwise: Num) -> Num:
    if isinstance(condition, bool):
        return then if condition else otherwise
    return Num(
        f"(ite {condition} {then.text} {otherwise.text})", min(then.low, otherwise.low), max(then.high, otherwise.high)
    )


def total(terms: Iterable[Num]) -> Num:
    kept = [term for term in terms if (term.low, term.high) != (0, 0)]
    low, high = sum(term.low for term in kept), sum(term.high for term in kept)
    if low == high:
        return number(low)
    return kept[0] if len(kept) == 1 else Num(f"(+ {' '.join(term.text for term in kept)})", low, high)


def times(factor: int, term: Num) -> Num:
    low, high = sorted((factor * term.low, factor * term.high))
    return number(low) if low == high else Num(f"(* {number(factor).text} {term.text})", low, high)


def compare(op: Comparison, a: Num, b: Num) -> Bool:
    holds = COMPARISONS[op]
    if (a.low == a.high and b.low == b.high) or a.high < b.low or b.high < a.low:
        return holds(a.low, b.low)
    return f"(not (= {a.text} {b.text}))" if op == "!=" else f"({op} {a.text} {b.text})"


class Script:
    """Declarations and assertions, in order."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self._lines)

    def flag(self, name: str) -> str:
        self._lines.append(f"(declare-const {name} Bool)")
        return name

    def integer(self, name: str, low: int, high: int) -> Num:
        self._lines.append(f"(declare-const {name} Int)(assert (<= {low} {name} {high}))")
        return Num(name, low, high)

    def require(self, condition: Bool) -> None:
        if condition is not True:
            self._lines.append(f"(assert {text_of(condition)})")

    def _define(self, text: str, sort: str) -> str:
        if not text.startswith("("):
            return text
        name = f"d{len(self._lines)}"
        self._lines.append(f"(define-const {name} {sort} {text})")
        return name

    def name(self, term: Bool) -> Bool:
        """A short name for a term that will be used again."""
        return term if isinstance(term, bool) else self._define(term, "Bool")

    def name_number(self, term: Num) -> Num:
        return term._replace(text=self._define(term.text, "Int"))
