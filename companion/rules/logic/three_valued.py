"""Judges a formula when some measurements are in doubt, so that a doubt matters only if the verdict could hang on it.

A part is true, false, or the error that names a fact which it waits for. A number is a plain one, or `Unsure`.
"""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from typing import TypeAlias

from companion.rules.logic import (
    Arithmetic,
    Compare,
    Every,
    Factors,
    Formula,
    Join,
    MultiRel,
    NumberIs,
    Rel,
    Tally,
    Term,
    conjuncts,
    is_measured,
)
from companion.rules.logic.arithmetic import COMPARISONS, OPERATORS, factor_count, number_is
from companion.rules.logic.evaluate import (
    Env,
    Truth,
    Unsure,
    World,
    bits,
    compile_selection,
    compile_truth,
    compile_value,
    steps_of,
    take_steps,
    total,
)
from companion.rules.logic.normal import breakers, conj, negate

_Maybe: TypeAlias = bool | Exception
_Part: TypeAlias = Callable[[World, Env], _Maybe]
_Number: TypeAlias = Callable[[World, Env], int | Unsure]
# More pairs of possible values than this are not tried.
_MOST_PAIRS = 20_000


def compile_sure(formula: Formula) -> Truth:
    """The formula's verdict, which raises the world's error for a doubtful fact if it cannot do without that fact."""
    part = _compile(formula)

    def holds(world: World, env: Env) -> bool:
        if isinstance(found := part(world, env), Exception):
            raise found
        return found

    return holds


def _signed(found: _Maybe, positive: bool) -> _Maybe:
    return found if isinstance(found, Exception) else found == positive


def _settled_by(decisive: bool, found: Iterable[_Maybe]) -> _Maybe:
    """The "or" of some parts if `decisive` is true, and otherwise their "and"."""
    waiting = None
    for each in found:
        if isinstance(each, Exception):
            waiting = waiting or each
        elif each == decisive:
            return decisive
    return waiting or not decisive


def _applied(operation: Callable[[int, int], int], first: int | Unsure, second: int | Unsure) -> int | Unsure:
    errors = [each.error for each in (first, second) if isinstance(each, Unsure)]
    left, right = (each.values if isinstance(each, Unsure) else {each} for each in (first, second))
    if len(left) * len(right) > _MOST_PAIRS:
        raise errors[0]
    results = frozenset(operation(a, b) for a, b in product(left, right))
    return Unsure(results, errors[0]) if len(results) > 1 else min(results)


def _tested(test: Callable[[int, int], bool], left: Term, right: Term) -> _Part:
    first, second = _number(left), _number(right)

    def holds(world: World, env: Env) -> _Maybe:
        found = _applied(test, first(world, env), second(world, env))
        return found.error if isinstance(found, Unsure) else bool(found)

    return holds


def _related(atom: Rel | MultiRel) -> _Part:
    link = atom.link
    args = atom.args if isinstance(atom, MultiRel) else (atom.a, atom.b)

    def holds(world: World, env: Env) -> _Maybe:
        items = tuple(env[var.id] for var in args)
        if link.definition:
            inner = env | dict(enumerate(items))
            found = _definition(link.definition)(world, inner)
            # Of the inner variables, only the count of steps is kept.
            env.update({key: value for key, value in inner.items() if key < 0})
            return _signed(found, atom.positive)
        return world.doubt(link, items) or world.measure(link, items) == atom.positive

    return holds


def _compile(formula: Formula) -> _Part:
    if not is_measured(formula):
        return compile_truth(formula)
    match formula:
        case Rel() | MultiRel():
            return _related(formula)
        case Every():
            return _compile(Compare("=", breakers(formula), 0))
        case Compare(op, left, right):
            return _tested(COMPARISONS[op], left, right)
        case NumberIs(kind, term, divisor, positive):
            return _tested(lambda value, by: number_is(kind, value, by) == positive, term, divisor)
    assert isinstance(formula, Join)
    if formula.op == "if":
        return _compile(Join("or", (negate(formula.parts[0]), formula.parts[1])))
    parts = [_compile(part) for part in formula.parts]
    if formula.op in ("and", "or"):
        return lambda world, env: _settled_by(formula.op == "or", (part(world, env) for part in parts))

    def agree(world: World, env: Env) -> _Maybe:
        first = parts[0](world, env)
        return first if isinstance(first, Exception) else _signed(parts[1](world, env), first == (formula.op == "iff"))

    return agree


_definition = cache(_compile)


def _number(term: Term) -> _Number:
    if not is_measured(term):
        return compile_value(term)
    if isinstance(term, Arithmetic):
        first, second = _number(term.left), _number(term.right)
        return lambda world, env: _applied(OPERATORS[term.op], first(world, env), second(world, env))
    if isinstance(term, Factors):
        inner = _number(term.term)
        return lambda world, env: _applied(lambda value, _: factor_count(value, term.distinct), inner(world, env), 0)
    assert isinstance(term, Tally)
    return _tally(term)


def _tally(tally: Tally) -> _Number:
    """A tally's possible values. Each grows with the items, so the sure ones and all that may fit bound it."""
    parts = conjuncts(tally.body)
    select = compile_selection(tally.var, conj(*(part for part in parts if not is_measured(part))))
    rest = conj(*filter(is_measured, parts))
    fits = _compile(rest)
    steps = steps_of(rest)

    def value(world: World, env: Env) -> int | Unsure:
        candidates = select(world, env)
        take_steps(env, steps * candidates.bit_count())
        sure = possible = 0
        waiting = None
        for item in bits(candidates):
            env[tally.var.id] = item
            found = fits(world, env)
            waiting = waiting or (found if isinstance(found, Exception) else None)
            sure |= (found is True) << item
            possible |= (found is not False) << item
        low, high = (total(world, tally.measure, items) for items in (sure, possible))
        if tally.measure == "line":
            fewest, most = world.line_doubt(sure), world.line_doubt(possible)
            low = min(fewest.values) if fewest else low
            high = max(most.values) if most else high
            waiting = waiting or (most and most.error)
        return Unsure(frozenset(range(low, high + 1)), waiting) if waiting and low < high else low

    return value
