"""Constructors that keep formulas in normal form, so that wordings with one meaning tend to get one formula.

Negation sits on atoms only, constants are folded, and a number in a comparison stands on the right.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from companion.rules.logic import (
    FALSE,
    SAME,
    TRUE,
    Arithmetic,
    Compare,
    Comparison,
    Connective,
    Const,
    Every,
    Factors,
    Formula,
    Is,
    Join,
    Link,
    Measure,
    MultiRel,
    NumberIs,
    NumberKind,
    Operator,
    Rel,
    Tally,
    Term,
    Var,
    conjuncts,
    free_vars,
    signature,
)
from companion.rules.logic.arithmetic import COMPARISONS, OPERATORS, factor_count, number_is

OPPOSITE: dict[Comparison, Comparison] = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRROR: dict[Comparison, Comparison] = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


def rel(link: Link, a: Var, b: Var, positive: bool = True) -> Formula:
    if a == b and not link.loops:
        return Const(link.reflexive == positive)
    return Rel(link, b, a, positive) if link.symmetric and b.id < a.id else Rel(link, a, b, positive)


def multi_rel(link: Link, *args: Var, positive: bool = True) -> Formula:
    if any(args[i] == args[j] for i, j in link.apart):
        return Const(not positive)
    ordered = list(args)
    for i, j in link.swappable:
        ordered[i], ordered[j] = sorted((args[i], args[j]), key=lambda var: var.id)
    return MultiRel(link, tuple(ordered), positive)


def negate(formula: Formula) -> Formula:
    match formula:
        case Const(value):
            return Const(not value)
        case Is() | Rel() | MultiRel() | NumberIs():
            return replace(formula, positive=not formula.positive)
        case Compare(op, left, right):
            return compare(OPPOSITE[op], left, right)
        case Every(var, among, body):
            return exists(var, conj(among, negate(body)))
        case Join("if", (condition, result)):
            return conj(condition, negate(result))
        case Join("xor" | "iff" as op, parts):
            return Join("iff" if op == "xor" else "xor", parts)
    return join("or" if formula.op == "and" else "and", map(negate, formula.parts))


def conj(*parts: Formula) -> Formula:
    return join("and", parts)


def disj(*parts: Formula) -> Formula:
    return join("or", parts)


def join(op: Connective, formulas: Iterable[Formula]) -> Formula:
    if op not in ("and", "or"):
        return _join_two(op, *formulas)
    neutral = Const(op == "and")
    flat = (part for each in formulas for part in (each.parts if isinstance(each, Join) and each.op == op else [each]))
    parts = [part for part in dict.fromkeys(flat) if part != neutral]
    if Const(not neutral.value) in parts:
        return Const(not neutral.value)
    if op == "and":
        linked = [p for p in parts if isinstance(p, Rel) and p.positive]
        apart = [{p.a, p.b} for p in linked if not (p.link.reflexive or p.link.loops)]
        apart += [
            {p.args[i], p.args[j]} for p in parts if isinstance(p, MultiRel) and p.positive for i, j in p.link.apart
        ]
        implied = [Rel(p.link.within, p.a, p.b) for p in linked if p.link.within]
        parts = [p for p in parts if not (is_distinctness(p) and free_vars(p) in apart) and p not in implied]
    return Join(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else neutral


def cases(formula: Formula) -> tuple[Formula, ...]:
    """The ways in which a formula can hold, going by its outermost connective."""
    match formula:
        case Join("or", parts):
            return parts
        case Join("if", (first, second)):
            return negate(first), second
        case Join("xor" | "iff" as op, (first, second)):
            other = negate(second) if op == "xor" else second
            return conj(first, other), conj(negate(first), negate(other))
    return (formula,)


def is_distinctness(formula: Formula) -> bool:
    return isinstance(formula, Rel) and formula.link is SAME and not formula.positive


def _join_two(op: Connective, first: Formula, second: Formula) -> Formula:
    if not isinstance(first, Const) and not isinstance(second, Const):
        return Join(op, (first, second))
    if op == "if":
        return disj(negate(first), second)
    known, other = (first, second) if isinstance(first, Const) else (second, first)
    return other if known == Const(op == "iff") else negate(other)


def tally(measure: Measure, var: Var, body: Formula) -> Term:
    """A tally in normal form. A count of the values that some items have becomes one of their distinct values."""
    if body == FALSE:
        return 0
    if var.sort.values:
        parts = conjuncts(body)
        body = conj(*(p for i, p in enumerate(parts) if not any(_implies(q, p, j < i) for j, q in enumerate(parts))))
    about = [part for part in conjuncts(body) if var in free_vars(part)] if var.sort.values else []
    if measure == "count" and len(about) == 1 and (found := witness(about[0])):
        membership = Rel(var.sort.member or SAME, found.var, var)
        rest = conj(*(part for part in (*conjuncts(found.body), *conjuncts(body)) if part not in (membership, *about)))
        if membership in conjuncts(found.body) and var not in free_vars(rest):
            return Tally(var.sort, found.var, rest)
    return Tally(measure, var, body)


def _implies(first: Formula, second: Formula, or_equal: bool) -> bool:
    """Whether both say that something exists, and the first says more about it."""
    strong, weak = witness(first), witness(second)
    if strong is None or weak is None or strong.var.sort is not weak.var.sort:
        return False
    more, less = ({signature(part, (each.var,)) for part in conjuncts(each.body)} for each in (strong, weak))
    return less < more or (or_equal and less == more)


def witness(formula: Formula) -> Tally | None:
    """What is counted, if the formula says only that there is at least one."""
    match formula:
        case Compare(">=", Tally("count") as counted, 1):
            return counted
    return None


def exists(var: Var, body: Formula) -> Formula:
    return compare(">=", tally("count", var, body), 1)


def every(var: Var, among: Formula, body: Formula) -> Formula:
    """The universal quantifier. A negative body becomes "there is none"."""
    if among == FALSE or body == TRUE:
        return TRUE
    match body:
        case (
            Const()
            | Is(positive=False)
            | Rel(positive=False)
            | MultiRel(positive=False)
            | Compare("=", Tally("count"), 0)
        ):
            return negate(exists(var, conj(among, negate(body))))
    return Every(var, among, body)


def breakers(formula: Every) -> Tally:
    """The count of the items that break an "every"."""
    return Tally("count", formula.var, conj(formula.among, negate(formula.body)))


def compare(op: Comparison, left: Term, right: Term) -> Formula:
    if isinstance(left, int):
        return Const(COMPARISONS[op](left, right)) if isinstance(right, int) else compare(MIRROR[op], right, left)
    if not isinstance(right, int):
        return Compare(op, left, right)
    if op == ">" or (op == "<" and right > 0):
        op, right = (">=", right + 1) if op == ">" else ("<=", right - 1)
    if not isinstance(left, Tally):
        return Compare(op, left, right)
    if right < 0 or (right == 0 and op in ("<", ">=")):
        return Const(op in (">=", "!="))
    if right == 0:
        op, right = (">=", 1) if op == "!=" else ("=", 0)
    if (op, right) not in ((">=", 1), ("=", 0)):
        return Compare(op, left, right)
    if left.body == TRUE and left.var.sort.member is None:
        return Const(op == ">=")
    outer = [part for part in conjuncts(left.body) if left.var not in free_vars(part)]
    if outer:
        some = conj(*outer, exists(left.var, conj(*(part for part in conjuncts(left.body) if part not in outer))))
        return some if op == ">=" else negate(some)
    return Compare(op, replace(left, measure="count"), right)


def calculate(op: Operator, left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int) and (op != "-" or left >= right):
        return OPERATORS[op](left, right)
    if op == "*" and isinstance(right, int):
        left, right = right, left
    if (op, left) in (("*", 1), ("+", 0)):
        return right
    if op in ("+", "-") and right == 0:
        return left
    return 0 if (op, left) == ("*", 0) else Arithmetic(op, left, right)


def is_number(kind: NumberKind, term: Term, divisor: Term = 1, positive: bool = True) -> Formula:
    if isinstance(term, int) and isinstance(divisor, int):
        return Const(number_is(kind, term, divisor) == positive)
    return NumberIs(kind, term, divisor, positive)


def factors(term: Term, distinct: bool) -> Term:
    return factor_count(term, distinct) if isinstance(term, int) else Factors(term, distinct)


def _unchanged(atom: Formula) -> Formula:
    return atom


def rebuild(
    formula: Formula,
    names: Mapping[Var, Var],
    *,
    level: int | None = None,
    atom: Callable[[Formula], Formula] = _unchanged,
    comparison: Callable[[Formula], Formula] = _unchanged,
    among: Callable[[Var], Formula] = lambda var: TRUE,
) -> Formula:
    """The formula with its free variables renamed and its atoms passed through `atom`, back in normal form.

    With a `level`, each bound variable is numbered by its depth, counting from there. Each comparison and "every" is
    passed through `comparison`, and each quantifier ranges only over the items that `among` describes.
    """
    again = partial(rebuild, atom=atom, comparison=comparison, among=among)

    def bind(var: Var) -> tuple[Var, Callable[[Formula], Formula]]:
        new, deeper = (var, None) if level is None else (Var(level, var.sort), level + 1)
        return new, lambda inner: again(inner, {**names, var: new}, level=deeper)

    def number(term: Term) -> Term:
        match term:
            case Tally(measure, var, body):
                new, inside = bind(var)
                return tally(measure, new, conj(among(new), inside(body)))
            case Arithmetic(op, left, right):
                return calculate(op, number(left), number(right))
            case Factors(inner, distinct):
                return factors(number(inner), distinct)
        return term

    match formula:
        case Is(trait, var, positive):
            return atom(Is(trait, names.get(var, var), positive))
        case Rel(link, a, b, positive):
            return atom(rel(link, names.get(a, a), names.get(b, b), positive))
        case MultiRel(link, args, positive):
            return atom(multi_rel(link, *(names.get(var, var) for var in args), positive=positive))
        case Join(op, parts):
            return join(op, (again(part, names, level=level) for part in parts))
        case Every(var, described, body):
            new, inside = bind(var)
            return comparison(every(new, conj(among(new), inside(described)), inside(body)))
        case Compare(sign, left, right):
            return comparison(compare(sign, number(left), number(right)))
        case NumberIs(kind, term, divisor, positive):
            return is_number(kind, number(term), number(divisor), positive)
    return formula


def canonical(formula: Formula) -> Formula:
    """A closed formula with each variable numbered by its depth, as the evaluator and the solver need."""
    return rebuild(formula, {}, level=0)


def when_empty(formula: Formula, group: Var) -> Formula:
    """What a formula comes to if `group` has no members."""

    def atom(each: Formula) -> Formula:
        joins = isinstance(each, Rel) and each.link is group.sort.member and each.b == group
        return Const(not each.positive) if isinstance(each, Rel) and joins else each

    return rebuild(formula, {}, atom=atom)
