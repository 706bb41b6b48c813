"""Formulas compiled to closures over sets of items, held as bit masks. Variables must be numbered by depth.

Each closure raises `TooCostlyError` once it has used up its `budget`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from companion.rules.budget import FREE_STEPS, charge
from companion.rules.logic import (
    SAME,
    Arithmetic,
    Compare,
    Const,
    Every,
    Factors,
    Formula,
    Is,
    Join,
    Link,
    Measure,
    MultiRel,
    Node,
    NumberIs,
    Rel,
    Sort,
    Tally,
    Term,
    Trait,
    Var,
    children,
    depth,
    free_vars,
    is_measured,
    signature,
)
from companion.rules.logic.arithmetic import COMPARISONS, OPERATORS, factor_count, number_is
from companion.rules.logic.base_vocabulary import BEFORE
from koan.variants import AnyKoan

#: The item that each variable stands for, by the variable's number; and under `_STEPS`, the steps taken so far.
Env: TypeAlias = dict[int, int]
_STEPS = -1
# On up to this many pieces, no definition takes long enough to count.
_FEW = 6
# The steps that a measured relation, and the search for a line, are as slow as.
_MEASURING_STEPS, _LINE_STEPS = 20, 1000
#: How many worlds a vocabulary keeps as its fixed sample.
PROBES = 500
Truth: TypeAlias = Callable[["World", Env], bool]
Value: TypeAlias = Callable[["World", Env], int]
#: Which of the items in a mask satisfy a formula.
Filter: TypeAlias = Callable[["World", Env, int], int]


def mask(items: Iterable[int]) -> int:
    """The bit mask of some items, which must all differ."""
    return sum(1 << item for item in items)


def bits(items: int) -> Iterator[int]:
    while items:
        lowest = items & -items
        yield lowest.bit_length() - 1
        items ^= lowest


class Unsure(NamedTuple):
    """A number that is only known to be one of `values`. `error` says what would have to be known."""

    values: frozenset[int]
    error: Exception


class World(ABC):
    """One koan as the logic sees it. Items are numbered: first the `size` pieces, then values and the rest.

    A vocabulary supplies the primitive facts; the rest are worked out when first needed.
    """

    koan: AnyKoan
    #: Whether a verdict must not rest on a measurement that is in doubt. See `three_valued`.
    is_doubted = False

    def __init__(self, size: int, extent: int) -> None:
        self.size = size
        self.extent = extent
        self.selections: dict[object, int] = {}
        self._rows: dict[Link, list[int]] = {}
        self._columns: dict[Link, list[int]] = {}

    @abstractmethod
    def stated_trait(self, trait: Trait) -> int:
        """The items that have a primitive trait."""

    @abstractmethod
    def stated_link(self, link: Link) -> list[int]:
        """For each item, from the first, the items to which it has a primitive link. The list may stop short."""

    def weight(self, items: int) -> int:
        return items.bit_count()

    def measure(self, link: Link, items: tuple[int, ...]) -> bool:
        """Whether a measured link holds between some items."""
        raise NotImplementedError

    def doubt(self, link: Link, items: tuple[int, ...]) -> Exception | None:
        """What to raise if a verdict hangs on that measurement, or None if it is sure."""
        return None

    def longest_line(self, items: int) -> int:
        raise NotImplementedError

    def line_doubt(self, items: int) -> Unsure | None:
        return None

    @abstractmethod
    def name(self, item: int) -> str:
        """What a reason calls it: "the small red"."""

    def having(self, trait: Trait) -> int:
        found = self.selections.get(trait)
        if found is None:
            if trait.definition is None:
                found = self.stated_trait(trait)
            else:
                found = _defined(trait.definition, 0)(self, {}, (1 << self.size) - 1)
            self.selections[trait] = found
        return found

    def rows(self, link: Link) -> list[int]:
        """For each item a, the items b such that link(a, b)."""
        rows = self._rows.get(link)
        if rows is None:
            rows = self._work_out(link)
            rows = self._rows[link] = rows + [0] * (self.extent - len(rows))
        return rows

    def columns(self, link: Link) -> list[int]:
        """For each item b, the items a such that link(a, b)."""
        if link.symmetric:
            return self.rows(link)
        columns = self._columns.get(link)
        if columns is None:
            columns = self._columns[link] = [0] * self.extent
            for a, row in enumerate(self.rows(link)):
                for b in bits(row) if row else ():
                    columns[b] |= 1 << a
        return columns

    def _work_out(self, link: Link) -> list[int]:
        items = range(self.size)
        if link is SAME:
            return [1 << item for item in range(self.extent)]
        if link is BEFORE:
            return [mask(items[item + 1 :]) for item in items]
        if link.definition is not None:
            select = _defined(link.definition, 1)
            if self.size > _FEW and is_measured(link.definition):
                charge(0, self.size ** (2 + depth(link.definition)) * _MEASURING_STEPS)
            return [select(self, {0: a}, (1 << self.size) - 1) for a in items]
        if link.measured:
            return [mask(b for b in items if self.measure(link, (a, b))) for a in items]
        if link.closure is None:
            return self.stated_link(link)
        rows = self.rows(link.closure)[: self.size]
        for through in items:
            if onward := rows[through]:
                rows = [row | onward if row >> through & 1 else row for row in rows]
        return rows if link.loops else [row & ~(1 << a) for a, row in enumerate(rows)]


@cache
def _defined(definition: Formula, number: int) -> Filter:
    return compile_filter(definition, next(var for var in free_vars(definition) if var.id == number))


def compile_truth(formula: Formula) -> Truth:
    match formula:
        case Const(value):
            return lambda world, env: value
        case Is(trait, var, positive):
            return lambda world, env: (world.having(trait) >> env[var.id] & 1) == positive
        case Rel(link, a, b, positive):
            return lambda world, env: (world.rows(link)[env[a.id]] >> env[b.id] & 1) == positive
        case MultiRel(link, args, positive):
            return lambda world, env: world.measure(link, tuple(env[var.id] for var in args)) == positive
        case Every(var, among, body):
            select = compile_selection(var, among)
            passing = compile_filter(body, var)
            return lambda world, env: passing(world, env, chosen := select(world, env)) == chosen
        case Compare(op, left, right):
            holds = COMPARISONS[op]
            first = compile_value(left)
            second = compile_value(right)
            return lambda world, env: holds(first(world, env), second(world, env))
        case NumberIs(kind, term, divisor, positive):
            first, second = compile_value(term), compile_value(divisor)
            return lambda world, env: number_is(kind, first(world, env), second(world, env)) == positive
    parts = [compile_truth(part) for part in formula.parts]
    if formula.op in ("and", "or"):
        combine = all if formula.op == "and" else any
        return lambda world, env: combine(part(world, env) for part in parts)
    relation = COMPARISONS["<=" if formula.op == "if" else "=" if formula.op == "iff" else "!="]
    return lambda world, env: relation(parts[0](world, env), parts[1](world, env))


def compile_value(term: Term) -> Value:
    match term:
        case Arithmetic(op, left, right):
            apply = OPERATORS[op]
            first = compile_value(left)
            second = compile_value(right)
            return lambda world, env: apply(first(world, env), second(world, env))
        case Factors(inner, distinct):
            first = compile_value(inner)
            return lambda world, env: factor_count(first(world, env), distinct)
        case Tally(measure, var, body):
            select = compile_selection(var, body)
            if measure == "count":
                return lambda world, env: select(world, env).bit_count()
            return lambda world, env: total(world, measure, select(world, env))
    return lambda world, env: term


def total(world: World, measure: Measure, items: int) -> int:
    """What a tally makes of some items."""
    if isinstance(measure, Sort):
        return sum(1 for value in measure.values if world.having(value) & items)
    if measure == "line":
        return world.longest_line(items)
    return world.weight(items) if measure == "weight" else items.bit_count()


def compile_selection(var: Var, formula: Formula) -> Value:
    """The mask of the items of the variable's sort that satisfy a formula."""
    keep = compile_filter(formula, var)
    domain = var.sort.domain
    return lambda world, env: keep(world, env, world.having(domain))


def compile_filter(formula: Formula, var: Var) -> Filter:
    free = free_vars(formula)
    if var not in free:
        holds = compile_truth(formula)
        return lambda world, env, among: among if among and holds(world, env) else 0
    match formula:
        case Is(trait, _, positive):
            flip = 0 if positive else -1
            return lambda world, env, among: among & (world.having(trait) ^ flip)
        case Rel(link, a, b, positive) if a != b:
            flip = 0 if positive else -1
            if a == var:
                return lambda world, env, among: among & (world.columns(link)[env[b.id]] ^ flip)
            return lambda world, env, among: among & (world.rows(link)[env[a.id]] ^ flip)
        case Join("and" | "or" as op, parts):
            return _combined([compile_filter(part, var) for part in parts], narrowing=op == "and")
    return _one_by_one(formula, var, f"{var.sort} {signature(formula)}" if var.id > 1 and free == {var} else None)


def _combined(parts: list[Filter], narrowing: bool) -> Filter:
    def keep(world: World, env: Env, among: int) -> int:
        left = among
        for part in parts:
            left = part(world, env, left) if narrowing else left & ~part(world, env, left)
        return left if narrowing else among & ~left

    return keep


def steps_of(node: Node) -> int:
    """The steps that it takes to try a formula once, apart from its loops."""
    own = _MEASURING_STEPS if isinstance(node, MultiRel) or (isinstance(node, Rel) and node.link.measured) else 1
    own = _LINE_STEPS if isinstance(node, Tally) and node.measure == "line" else own
    return own + sum(map(steps_of, children(node)))


def take_steps(env: Env, steps: int) -> None:
    before = env.get(_STEPS, 0)
    after = env[_STEPS] = before + steps
    if after >= FREE_STEPS:
        charge(before, after)


def _one_by_one(formula: Formula, var: Var, remembered: str | None) -> Filter:
    """A filter that tries each item in turn. It is the only loop that a rule can nest, so work is counted here."""
    holds = compile_truth(formula)
    steps = steps_of(formula)

    def keep(world: World, env: Env, among: int) -> int:
        take_steps(env, steps * among.bit_count())
        kept = 0
        for item in bits(among):
            env[var.id] = item
            if holds(world, env):
                kept |= 1 << item
        return kept

    def keep_remembered(world: World, env: Env, among: int) -> int:
        # A part that needs no outer variable is worked out once, so chains of relative clauses take linear time.
        found = world.selections.get(remembered)
        if found is None:
            found = world.selections[remembered] = keep(world, env, world.having(var.sort.domain))
        return found & among

    return keep_remembered if remembered else keep
