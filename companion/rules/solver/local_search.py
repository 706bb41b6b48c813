"""Finding a large koan that satisfies a formula, by random changes that bring its counts nearer to what is asked.

The solver slows down sharply with each piece. This does not, but it can only find a koan and never rule one out.
"""

import random
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from typing import Generic, TypeAlias, TypeVar

from companion.rules.budget import SecondsLeft
from companion.rules.errors import TooCostlyError
from companion.rules.logic import TRUE, Compare, Every, Formula, Join, Node, NumberIs, Tally, children, conjuncts
from companion.rules.logic.evaluate import Env, World, bits, compile_selection, compile_truth, compile_value
from companion.rules.logic.normal import breakers, cases, conj

_State = TypeVar("_State")
#: How far a koan is from satisfying a formula: 0 exactly when it does.
_Gap: TypeAlias = Callable[[World, Env], float]

#: Changes in a row that bring a koan no nearer, after which it is dropped for a fresh one.
_MOST_STALLS = 50
#: Random parts that koans are put together from, and how many copies of one a koan may start with.
_PARTS = 100
_COPIES = (0, 0, 1, 3, 5, 9)
#: The share of changes that add a part, and the share of those that are kept when they make no difference.
_ADDING_SHARE = 0.3
_KEPT_SHARE = 0.3
#: Connectives and quantifiers are looked into this deep. Below that, a part simply holds or fails.
_LEVELS = 5
#: Near misses are weighed among this many items, which is all the pieces but not all of a graph's paths.
_MOST_WEIGHED = 40
#: The gap of a number that only needs to be another. It is less than any shortfall, so that a count can pass through.
_NEAR_MISS = 0.25


class RandomChanges(ABC, Generic[_State]):
    """Random koans of one kind, in whatever form is easy to change."""

    @abstractmethod
    def part(self, rng: random.Random) -> _State:
        """A few pieces that belong together."""

    @abstractmethod
    def beside(self, state: _State, other: _State, rng: random.Random) -> _State:
        """The two as one koan, or the first alone if there is no room."""

    @abstractmethod
    def changed(self, state: _State, rng: random.Random) -> _State: ...

    @abstractmethod
    def smaller(self, state: _State) -> Iterable[_State]:
        """Each way to take something away, the largest items first."""

    @abstractmethod
    def world(self, state: _State) -> World: ...


def local_search(
    formula: Formula, changes: RandomChanges[_State], rng: random.Random, tries: int, seconds_left: SecondsLeft
) -> Iterator[_State]:
    """Koans that satisfy the formula, and from which nothing can be taken, found in about `tries` changes.

    It leaves half the time for whatever is done next.
    """
    reserve = seconds_left() / 2
    holds = compile_truth(formula)

    def spare_s() -> float:
        return seconds_left() - reserve

    def measured(gap: _Gap, state: _State) -> tuple[float, int]:
        world = changes.world(state)
        return gap(world, {}), world.size

    def shrunk(state: _State) -> _State:
        for smaller in changes.smaller(state):
            if spare_s() <= 0:
                break
            if holds(changes.world(smaller), {}):
                return shrunk(smaller)
        return state

    with suppress(TooCostlyError):
        kinds = _kinds_of_part(formula, changes, rng)
        # Each way in which the formula can hold has its turn, since some are impossible.
        for gap in cycle([_gap(case, _LEVELS) for case in cases(formula)]):
            if tries <= 0 or spare_s() <= 0:
                return
            state = part = rng.choice(rng.choice(kinds))
            for _ in range(rng.choice(_COPIES)):
                state = changes.beside(state, part, rng)
            left, size = measured(gap, state)
            stalls_left = _MOST_STALLS
            tries = tries - 1
            # A koan that keeps coming nearer is followed to the end.
            while left and stalls_left and spare_s() > 0:
                if rng.random() < _ADDING_SHARE:
                    near = changes.beside(state, rng.choice(rng.choice(kinds)), rng)
                else:
                    near = changes.changed(state, rng)
                after, grown = measured(gap, near)
                stalls_left = _MOST_STALLS if after < left else stalls_left - 1
                tries = tries - 1
                if after < left or (after == left and (grown <= size or rng.random() < _KEPT_SHARE)):
                    state = near
                    left = after
                    size = grown
            if not left:
                yield shrunk(state)


def _kinds_of_part(formula: Formula, changes: RandomChanges[_State], rng: random.Random) -> list[list[_State]]:
    """Random parts, sorted by what they add to the formula's counts, so that a rare kind is picked as often."""
    counts = [compile_value(tally) for tally in _outermost_tallies(formula)]
    kinds: defaultdict[tuple[bool, ...], list[_State]] = defaultdict(list)
    for _ in range(_PARTS):
        world = changes.world(part := changes.part(rng))
        kinds[tuple(count(world, {}) > 0 for count in counts)].append(part)
    return list(kinds.values())


def _outermost_tallies(node: Node) -> list[Tally]:
    if isinstance(node, Every):
        return [Tally("count", node.var, conj(node.among, node.body)), breakers(node)]
    return (
        [node] if isinstance(node, Tally) else [each for child in children(node) for each in _outermost_tallies(child)]
    )


def _gap(formula: Formula, levels: int) -> _Gap:
    match formula if levels else None:
        case Join("and", parts):
            gaps = [_gap(part, levels - 1) for part in parts]
            return lambda world, env: sum(gap(world, env) for gap in gaps)
        case Join():
            gaps = [_gap(case, levels - 1) for case in cases(formula)]
            return lambda world, env: min(gap(world, env) for gap in gaps)
        case Every() as every:
            return _gap(Compare("=", breakers(every), 0), levels)
        case Compare() as comparison:
            return _shortfall(comparison, levels)
    holds = compile_truth(formula)
    miss = _NEAR_MISS if isinstance(formula, NumberIs) else 1.0
    return lambda world, env: 0.0 if holds(world, env) else miss


def _shortfall(formula: Compare, levels: int) -> _Gap:
    """By how much the numbers miss. A count that is too low gets some credit for the item that most nearly counts."""
    left = compile_value(formula.left)
    right = compile_value(formula.right)
    op = formula.op
    nearest = _nearest(formula.left, levels - 1) if isinstance(formula.left, Tally) else None

    def gap(world: World, env: Env) -> float:
        excess = left(world, env) - right(world, env)
        misses = {
            "=": abs(excess),
            "!=": _NEAR_MISS * (excess == 0),
            "<": excess + 1,
            "<=": excess,
            ">": 1 - excess,
            ">=": -excess,
        }
        miss = max(misses[op], 0)
        return miss - 0.5 / (1 + nearest(world, env)) if miss and excess < 0 and nearest else miss

    return gap


def _nearest(tally: Tally, levels: int) -> _Gap | None:
    """The least gap of the items that do not count. It is worked out only where a count is nested in this one."""
    if not any(isinstance(part, Compare) for part in conjuncts(tally.body)):
        return None
    var = tally.var
    gap = _gap(tally.body, levels)
    everything = compile_selection(var, TRUE)
    counted = compile_selection(var, tally.body)

    def nearest(world: World, env: Env) -> float:
        least = float("inf")
        for item in islice(bits(everything(world, env) & ~counted(world, env)), _MOST_WEIGHED):
            env[var.id] = item
            least = min(least, gap(world, env))
        return least

    return nearest if var.id == 0 else None
