"""A formula written out for the solver, with its quantifiers expanded over a finite universe."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from companion.rules.budget import SecondsLeft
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
    MultiRel,
    Node,
    NumberIs,
    Rel,
    Sort,
    Tally,
    Term,
    Trait,
    Var,
    free_vars,
)
from companion.rules.logic.arithmetic import factor_count, number_is
from companion.rules.solver import smt
from companion.rules.solver.process import GaveUpError
from companion.rules.solver.smt import Bool, Num, Script, all_of, and_, any_of, number

#: A real item, in whatever form its universe likes, or the trait that is a value.
Item: TypeAlias = Hashable
_Env: TypeAlias = dict[Var, Item]
# A range of values that is written out one by one may be no longer than this.
_LONGEST_RANGE = 5000


class PossibleItem(NamedTuple):
    """An item that a variable could stand for, whether it exists, and how many items it stands for if so."""

    item: Item
    exists: Bool = True
    copies: Num = number(1)


class Universe(ABC):
    """The unknown koan: its items and their primitive facts. It writes the rules that they obey into `script`."""

    def __init__(self, most: int) -> None:
        self.script = Script()
        self.most = most
        self._unknowns: dict[Hashable, Num] = {}

    @abstractmethod
    def candidates(self, known: Sequence[Item]) -> Iterable[PossibleItem]:
        """Each real item once, given those that the formula can already tell apart from the rest."""

    def of_sort(self, sort: Sort, known: Sequence[Item]) -> Iterable[PossibleItem]:
        """What a variable of some sort could stand for."""
        return map(PossibleItem, self.values(sort)) if sort.values else self.candidates(known)

    def most_of(self, sort: Sort) -> int | None:
        """A limit on how many items of a sort there are, if there is one that their candidates do not show."""
        return None if sort.values else self.most

    def values(self, sort: Sort) -> Sequence[Trait]:
        return sort.values

    @abstractmethod
    def trait(self, trait: Trait, item: Item) -> Bool: ...

    @abstractmethod
    def link(self, link: Link, a: Item, b: Item) -> Bool: ...

    def unknown(self, key: Hashable, high: int) -> Num:
        """A number from 0 to `high`, which is the same whenever the key is."""
        if key not in self._unknowns:
            self._unknowns[key] = self.script.integer(f"unknown{len(self._unknowns)}", 0, high)
        return self._unknowns[key]

    def multi_link(self, link: Link, items: tuple[Item, ...]) -> Bool:
        """A link of three or more items. Unless a universe knows better, it may hold or not."""
        swapped = (frozenset((items[i], items[j])) for i, j in link.swappable)
        fixed = (item for place, item in enumerate(items) if not any(place in pair for pair in link.swappable))
        return smt.compare("=", self.unknown((link, *fixed, *swapped), 1), number(1))

    def weights(self, item: Item) -> Iterable[tuple[int, Bool]]:
        """Each weight that an item could have, with the condition that it does."""
        return [(1, True)]


class Grounder:
    """Writes formulas into a universe's script. Raises `GaveUpError` if time runs out or a range is too long."""

    def __init__(self, universe: Universe, seconds_left: SecondsLeft) -> None:
        self._universe = universe
        self._script = universe.script
        self._seconds_left = seconds_left
        self._free: dict[int, tuple[Node, tuple[Var, ...]]] = {}
        self._truths: dict[Hashable, Bool] = {}
        self._closures: dict[Link, dict[tuple[Item, Item], Bool]] = {}

    def require(self, formula: Formula) -> None:
        self._script.require(self.truth(formula, {}))

    def _free_in(self, node: Node) -> tuple[Var, ...]:
        # Hashing a formula is slow, so nodes go by identity; holding on to each keeps its id from being reused.
        if id(node) not in self._free:
            self._free[id(node)] = node, tuple(sorted(free_vars(node), key=lambda var: var.id))
        return self._free[id(node)][1]

    def _known(self, node: Node, env: _Env) -> tuple[Item, ...]:
        return tuple(env[var] for var in self._free_in(node))

    def truth(self, formula: Formula, env: _Env) -> Bool:
        match formula:
            case Const(value):
                return value
            case Is(trait, var, positive):
                return smt.same(positive, self._trait(trait, env[var]))
            case Rel(link, a, b, positive):
                return smt.same(positive, self._link(link, env[a], env[b]))
            case MultiRel(link, args, positive):
                items = tuple(env[var] for var in args)
                apart = all(items[i] != items[j] for i, j in link.apart)
                return smt.same(positive, apart and self._universe.multi_link(link, items))
        key = id(formula), self._known(formula, env)
        if key not in self._truths:
            if len(self._truths) % 256 == 0 and self._seconds_left() <= 0:
                raise GaveUpError
            self._truths[key] = self._script.name(self._compound(formula, env))
        return self._truths[key]

    def _compound(self, formula: Join | Every | Compare | NumberIs, env: _Env) -> Bool:
        match formula:
            case Join("and" | "or" as op, parts):
                return (all_of if op == "and" else any_of)(self.truth(part, env) for part in parts)
            case Join(op, parts):
                first, second = (self.truth(part, env) for part in parts)
                return smt.implies(first, second) if op == "if" else smt.same(op == "iff", smt.same(first, second))
            case Every(var, among, body):
                return all_of(
                    smt.implies(fits, self.truth(body, env | {var: each.item}))
                    for each, fits in self._matches(formula, among, env)
                )
            case Compare(">=", Tally("count") as tally, 1) | Compare("=", Tally("count") as tally, 0):
                return smt.same(formula.op == ">=", any_of(fits for _, fits in self._matches(tally, tally.body, env)))
            case Compare(comparison, left, right):
                return smt.compare(comparison, self._number(left, env), self._number(right, env))
        return smt.same(formula.positive, self._number_is(formula, env))

    def _matches(self, binder: Every | Tally, body: Formula, env: _Env) -> Iterable[tuple[PossibleItem, Bool]]:
        """Each item that might satisfy a quantifier's `body`, with the condition that it exists and does."""
        sort = binder.var.sort
        known = self._known(binder, env)
        real = [item for item in known if not isinstance(item, Trait)]
        for each in self._universe.of_sort(sort, real):
            domain = self._trait(sort.domain, each.item) if sort.domain.definition else True
            fits = and_(each.exists, domain, self.truth(body, env | {binder.var: each.item}))
            if fits is not False:
                yield each, fits

    def _defined(self, definition: Formula, *items: Item) -> Bool:
        return self.truth(definition, {var: items[var.id] for var in self._free_in(definition)})

    def _trait(self, trait: Trait, item: Item) -> Bool:
        if isinstance(item, Trait):
            return item is trait
        return self._defined(trait.definition, item) if trait.definition else self._universe.trait(trait, item)

    def _link(self, link: Link, a: Item, b: Item) -> Bool:
        if link is SAME:
            return a == b
        if link.definition:
            return self._defined(link.definition, a, b)
        if a == b and not link.loops:
            return link.reflexive
        return self._closure(link, link.closure)[a, b] if link.closure else self._universe.link(link, a, b)

    def _closure(self, link: Link, step: Link) -> dict[tuple[Item, Item], Bool]:
        """Warshall's algorithm, on conditions."""
        if link not in self._closures:
            items = list(self._universe.candidates(()))
            pairs = [(a.item, b.item) for a, b in product(items, items) if link.loops or a.item != b.item]
            reach = {pair: self._link(step, *pair) for pair in pairs}
            for through, exists, _ in items:
                if self._seconds_left() <= 0:
                    raise GaveUpError
                for a, b in pairs:
                    if through not in (a, b):
                        onward = and_(exists, reach[a, through], reach[through, b])
                        reach[a, b] = self._script.name(smt.or_(reach[a, b], onward))
            self._closures[link] = reach
        return self._closures[link]

    def _number(self, term: Term, env: _Env) -> Num:
        match term:
            case Tally():
                return self._script.name_number(self._tally(term, env))
            case Factors(inner, distinct):
                value = self._number(inner, env)
                counts = ((each, factor_count(each, distinct)) for each in _listed(value))
                return self._by_cases(value, ((each, number(count)) for each, count in counts if count))
            case Arithmetic(op, left, right):
                a, b = self._number(left, env), self._number(right, env)
                if op == "*":
                    few, many = sorted((a, b), key=lambda each: len(each.values))
                    return self._by_cases(few, ((each, smt.times(each, many)) for each in _listed(few)))
                result = smt.total((a, b if op == "+" else smt.times(-1, b)))
                if op == "apart":
                    result = Num(f"(abs {result.text})", 0, max(-result.low, result.high))
                return self._script.name_number(result)
        return number(term)

    def _by_cases(self, value: Num, cases: Iterable[tuple[int, Num]]) -> Num:
        """The result that goes with a value, or 0 if none does."""
        terms = [smt.choice(smt.compare("=", value, number(each)), result, number(0)) for each, result in cases]
        if not terms:
            return number(0)
        bounded = smt.total(terms)._replace(low=min(t.low for t in terms), high=max(t.high for t in terms))
        return self._script.name_number(bounded)

    def _tally(self, tally: Tally, env: _Env) -> Num:
        matches = list(self._matches(tally, tally.body, env))
        zero = number(0)
        if isinstance(tally.measure, Sort):
            seen = (
                any_of(and_(fits, self._trait(value, each.item)) for each, fits in matches)
                for value in self._universe.values(tally.measure)
            )
            return smt.total(smt.choice(found, number(1), zero) for found in seen)
        weighing = tally.measure == "weight"
        found = smt.total(
            smt.choice(and_(fits, condition), smt.times(weight, each.copies), zero)
            for each, fits in matches
            for weight, condition in (self._universe.weights(each.item) if weighing else [(1, True)])
        )
        most = None if weighing else self._universe.most_of(tally.var.sort)
        found = found if most is None else found._replace(high=min(found.high, most))
        return self._longest_line(matches, found) if tally.measure == "line" else found

    def _longest_line(self, matches: Sequence[tuple[PossibleItem, Bool]], count: Num) -> Num:
        """Any number from 2 to the count, or the count itself if that is less."""
        free = self._universe.unknown(tuple((each.item, fits) for each, fits in matches), count.high)
        count = self._script.name_number(count)
        line = smt.total((free, number(2)))
        return smt.choice(smt.compare("<", line, count), line, count)

    def _number_is(self, formula: NumberIs, env: _Env) -> Bool:
        value, divisor = self._number(formula.term, env), self._number(formula.divisor, env)
        if formula.kind != "multiple":
            fitting = (each for each in _listed(value) if number_is(formula.kind, each, 1))
            return any_of(smt.compare("=", value, number(each)) for each in fitting)
        return any_of(
            and_(
                smt.compare("=", divisor, number(each)),
                f"(= (mod {value.text} {abs(each)}) 0)" if each else smt.compare("=", value, number(0)),
            )
            for each in _listed(divisor)
        )


def _listed(value: Num) -> range:
    if len(value.values) > _LONGEST_RANGE:
        raise GaveUpError
    return value.values
