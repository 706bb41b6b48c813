"""An unknown graph for the solver. Its models are exactly the graphs with so many nodes, loops and repeats included."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product

from companion.rules.graphs import words
from companion.rules.graphs.words import ARROW, CYCLE, ROUTES, SHAPE
from companion.rules.graphs.world import PARTS, Route, routes
from companion.rules.logic import Link, Sort, Trait
from companion.rules.logic.base_vocabulary import BEFORE
from companion.rules.solver import smt
from companion.rules.solver.grounding import Item, PossibleItem, Universe
from companion.rules.solver.smt import Bool, all_of, and_, any_of, implies, number
from koan.graphs import MAX_ARROWS, Graph, Shape


@dataclass(frozen=True)
class _Arrow:
    """One of the arrows between two nodes. They can be told apart only by being named."""

    nodes: tuple[int, int]
    which: int


class UnknownGraph(Universe):
    """Exactly `most` nodes. With `counted` false each pair has one arrow or none, which is all that most rules see."""

    def __init__(self, most: int, counted: bool) -> None:
        super().__init__(most)
        script = self.script
        nodes = range(most)
        for node in nodes:
            flags = [script.flag(f"{shape}{node}") for shape in Shape]
            script.require(and_(any_of(flags), smt.at_most(1, flags)))
        for node in nodes[1:]:
            # Nodes can be renumbered at will, so they may as well be in the order of their shapes.
            script.require(implies(f"triangle{node}", f"triangle{node - 1}"))
            script.require(implies(f"square{node - 1}", f"square{node}"))
        self._names = {(a, b): f"arrows{a}_{b}" for a, b in product(nodes, nodes)}
        self._points: dict[tuple[int, int], Bool] = {}
        self._copies = {}
        for pair, name in self._names.items():
            if counted:
                self._copies[pair] = script.integer(name, 0, MAX_ARROWS)
                self._points[pair] = script.name(smt.compare(">=", self._copies[pair], number(1)))
            else:
                self._points[pair] = script.flag(name)
        script.require(self.has_at_most(MAX_ARROWS))

    def has_at_most(self, arrows: int) -> Bool:
        if self._copies:
            return smt.compare("<=", smt.total(self._copies.values()), number(arrows))
        return smt.at_most(arrows, self._points.values())

    @property
    def unknowns(self) -> list[str]:
        """All that `graph` needs of a model."""
        return [*self._names.values(), *(f"{shape}{node}" for shape in Shape for node in range(self.most))]

    def graph(self, model: Mapping[str, int]) -> Graph:
        shapes = (next(shape for shape in Shape if model[f"{shape}{node}"]) for node in range(self.most))
        return Graph(tuple(shapes), tuple(pair for pair, name in self._names.items() for _ in range(model[name])))

    def candidates(self, known: Sequence[Item]) -> Iterable[PossibleItem]:
        return map(PossibleItem, range(self.most))

    def of_sort(self, sort: Sort, known: Sequence[Item]) -> Iterable[PossibleItem]:
        if sort in ROUTES:
            own = (route for route in self._routes if route.closed == (sort is CYCLE))
            return (PossibleItem(route, all_of(self._points[step] for step in route.steps)) for route in own)
        return self._arrows(known) if sort is ARROW else super().of_sort(sort, known)

    def most_of(self, sort: Sort) -> int | None:
        return MAX_ARROWS if sort is ARROW else None

    @cached_property
    def _routes(self) -> list[Route]:
        return list(routes(self.most, self._names))

    def _arrows(self, known: Sequence[Item]) -> Iterator[PossibleItem]:
        named = list(dict.fromkeys(item for item in known if isinstance(item, _Arrow)))
        yield from map(PossibleItem, named)
        for pair, copies in self._copies.items():
            taken = sum(arrow.nodes == pair for arrow in named)
            fresh = next(arrow for which in count() if (arrow := _Arrow(pair, which)) not in named)
            rest = smt.total((copies, number(-taken)))._replace(low=0)
            yield PossibleItem(fresh, smt.compare(">", copies, number(taken)) if taken else self._points[pair], rest)

    def trait(self, trait: Trait, item: Item) -> Bool:
        if not isinstance(item, _Arrow):
            return f"{trait}{item}"
        a, b = item.nodes
        if trait is words.REPEATED:
            return smt.compare(">=", self._copies[a, b], number(2))
        return a == b if trait is words.LOOP else a != b and self._points[b, a]

    def link(self, link: Link, a: Item, b: Item) -> Bool:
        if isinstance(b, Trait):
            return self.trait(b, a)
        if isinstance(a, _Arrow) and isinstance(b, Route):
            return a.nodes in b.steps
        if isinstance(b, _Arrow | Route):
            return a in b.nodes[PARTS[link]]
        assert isinstance(a, int) and isinstance(b, int)
        if link is SHAPE.alike:
            return any_of(and_(f"{shape}{a}", f"{shape}{b}") for shape in Shape)
        return a < b if link is BEFORE else self._points[a, b]
