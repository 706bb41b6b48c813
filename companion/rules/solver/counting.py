"""Counts over a koan of unknown size, for the solver.

Items are sorted into cells by which of the counted descriptions they fit. Each cell has an unknown number of items,
which is positive exactly when some item is in it, and each count is a sum of cells. So two descriptions that always
agree have equal counts, and the counts of two that never overlap add up.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

from companion.rules.solver import smt
from companion.rules.solver.smt import Bool, and_

#: Descriptions that would make more cells than this are counted each by itself, which proves less.
_MOST_CELLS = 200

#: Conditions on the item `x`, of which exactly one holds.
_Split: TypeAlias = tuple[str, ...]


class Description(NamedTuple):
    """A function in the solver that says whether an item of some sort fits, given the items named in `params`."""

    name: str
    sort: str
    params: tuple[tuple[str, str], ...]

    def fits(self, item: str, outer: Sequence[str]) -> str:
        return applied(self.name, [item, *outer])


def applied(function: str, arguments: Iterable[str]) -> str:
    listed = " ".join(arguments)
    return f"({function} {listed})" if listed else function


def _typed(items: Iterable[tuple[str, str]]) -> str:
    return f"({' '.join(f'({name} {sort})' for name, sort in items)})"


def for_all(items: Sequence[tuple[str, str]], claim: Bool) -> Bool:
    return f"(forall {_typed(items)} {claim})" if items and isinstance(claim, str) else claim


def at_least(
    number: int, sort: str, fits: Callable[[str], Bool], cue: Callable[[str], str] = "(named {})".format
) -> Bool:
    """That so many different items fit.

    Each is also said to be `named`, which every real item is. Z3 tries a denial on each item for which it has met
    the `cue`, and so by default on all that are named.
    """
    found: Bool = True
    for place in reversed(range(number)):
        item = f"y{place}"
        apart = (f"(distinct {item} y{earlier})" for earlier in range(place))
        if (claim := and_(f"(named {item})", *apart, fits(item), found)) is False:
            return False
        found = f"(exists (({item} {sort})) (! {claim} :pattern ({cue(item)})))"
    return found


class Counts:
    def __init__(self) -> None:
        self._most: dict[Description, int | None] = {}
        self._splits: defaultdict[Description, list[_Split]] = defaultdict(list)

    def add(self, description: Description, most: int | None) -> None:
        self._most[description] = most

    def of(self, description: Description, outer: Sequence[str]) -> str:
        """How many items fit a description that has been added."""
        return applied(f"count_{description.name}", outer)

    def split(self, description: Description, outer: Sequence[str], split: _Split) -> list[str]:
        """How many of those meet each condition."""
        splits = self._splits[description]
        if split not in splits:
            splits.append(split)
        return [applied(f"count_{description.name}_{splits.index(split)}_{i}", outer) for i in range(len(split))]

    def written(self, linked: int) -> tuple[list[str], list[Bool]]:
        """The declarations and the facts. Up to `linked`, a count is reached exactly when so many items fit."""
        lines: list[str] = []
        facts: list[Bool] = []
        for number, group in enumerate(self._groups()):
            self._write(f"cell{number}", group, linked, lines, facts)
        for description, most in self._most.items():
            names = [name for name, _ in description.params]
            count = self.of(description, names)
            if most is not None:
                facts.append(for_all(description.params, f"(<= {count} {most})"))
            for least in range(2, linked + 1):
                items = at_least(least, description.sort, partial(description.fits, outer=names))
                facts.append(for_all(description.params, smt.same(f"(>= {count} {least})", items)))
        return lines, facts

    def _splits_of(self, group: Sequence[Description]) -> list[_Split]:
        return list(dict.fromkeys(split for each in group for split in self._splits[each]))

    def _groups(self) -> Iterator[list[Description]]:
        alike: defaultdict[object, list[Description]] = defaultdict(list)
        for description in self._most:
            alike[description.sort, description.params].append(description)
        for group in alike.values():
            if 2 ** len(group) * prod(map(len, self._splits_of(group))) <= _MOST_CELLS:
                yield group
            else:
                yield from ([each] for each in group)

    def _write(
        self, prefix: str, group: Sequence[Description], linked: int, lines: list[str], facts: list[Bool]
    ) -> None:
        sort = group[0].sort
        params = group[0].params
        splits = self._splits_of(group)
        names = [name for name, _ in params]
        cells: dict[tuple[tuple[bool, ...], _Split], str] = {}
        for fitting, met in product(product((True, False), repeat=len(group)), product(*splits)):
            if any(fitting):
                name = f"{prefix}_{len(cells)}"
                lines.append(f"(declare-fun {name} ({' '.join(sort for _, sort in params)}) Int)")
                size = cells[fitting, met] = applied(name, names)
                fits = (smt.same(fit, each.fits("x", names)) for each, fit in zip(group, fitting, strict=True))
                within = partial("(let ((x {1})) {0})".format, and_(*fits, *met))
                reached = (smt.same(f"(>= {size} {least})", at_least(least, sort, within)) for least in (1, 2)[:linked])
                facts.append(for_all(params, and_(f"(>= {size} 0)", *reached)))

        def define(name: str, place: int, *conditions: str) -> None:
            sizes = (size for (fitting, met), size in cells.items() if fitting[place] and {*conditions} <= {*met})
            lines.append(f"(define-fun {name} {_typed(params)} Int (+ 0 {' '.join(sizes)}))")

        for place, description in enumerate(group):
            define(f"count_{description.name}", place)
            for number, split in enumerate(self._splits[description]):
                for index, condition in enumerate(split):
                    define(f"count_{description.name}_{number}_{index}", place, condition)
