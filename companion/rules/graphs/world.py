"""A graph's facts, in the form that the evaluator reads."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from companion.rules.graphs import words
from companion.rules.graphs.words import ARROW, CYCLE, NODE, PATH, SHAPE
from companion.rules.logic import Link, Trait
from companion.rules.logic.evaluate import World, mask
from koan.graphs import Graph, Shape
from koan.graphs.core import Arrow
from koan.graphs.describing import node_name


class Route(NamedTuple):
    """A path, or a cycle from its least node."""

    nodes: tuple[int, ...]
    closed: bool

    @property
    def steps(self) -> list[Arrow]:
        return list(zip(self.nodes, self.nodes[1:] + self.nodes[: self.closed], strict=False))


def routes(size: int, arrows: Collection[Arrow]) -> Iterator[Route]:
    """Every path and cycle that uses no node twice."""
    onward = [sorted({b for a, b in arrows if a == node}) for node in range(size)]
    trails: list[tuple[int, ...]] = [(node,) for node in range(size)]
    for trail in trails:  # The list grows as trails are extended.
        if len(trail) > 1:
            yield Route(trail, False)
        if trail[0] in onward[trail[-1]] and trail[0] == min(trail):
            yield Route(trail, True)
        trails += [(*trail, node) for node in onward[trail[-1]] if node not in trail]


class GraphWorld(World):
    """A graph as the logic sees it. Its items are, in order: nodes, shape types, arrows, and paths and cycles."""

    koan: Graph

    def __init__(self, graph: Graph) -> None:
        self.koan = graph
        self._routes = list(routes(len(graph), graph.arrows))
        self._first_arrow = len(graph) + len(SHAPE.values)
        self._first_route = self._first_arrow + len(graph.arrows)
        super().__init__(len(graph), self._first_route + len(self._routes))

    @cached_property
    def _types(self) -> list[int]:
        return [list(Shape).index(shape) for shape in self.koan.nodes]

    def _arrows(self, chosen: Iterable[bool]) -> int:
        return mask(index for index, fits in enumerate(chosen, self._first_arrow) if fits)

    def _among_routes(self, chosen: Iterable[bool]) -> int:
        return mask(index for index, fits in enumerate(chosen, self._first_route) if fits)

    def stated_trait(self, trait: Trait) -> int:
        arrows = self.koan.arrows
        if trait in SHAPE.values:
            kind = SHAPE.values.index(trait)
            return mask(node for node, each in enumerate(self._types) if each == kind) | 1 << self.size + kind
        if trait in (CYCLE.domain, PATH.domain):
            return self._among_routes(route.closed == (trait is CYCLE.domain) for route in self._routes)
        copies = Counter(arrows)
        return {
            NODE.domain: mask(range(self.size)),
            SHAPE.domain: mask(range(self.size, self._first_arrow)),
            ARROW.domain: mask(range(self._first_arrow, self._first_route)),
            words.LOOP: self._arrows(a == b for a, b in arrows),
            words.REPEATED: self._arrows(copies[arrow] > 1 for arrow in arrows),
            words.TWO_WAY: self._arrows(a != b and (b, a) in copies for a, b in arrows),
        }[trait]

    def stated_link(self, link: Link) -> list[int]:
        nodes = range(self.size)
        arrows = self.koan.arrows
        if link is words.POINTS:
            return [mask({b for a, b in arrows if a == node}) for node in nodes]
        if link is SHAPE.member:
            return [1 << self.size + kind for kind in self._types]
        if link is SHAPE.alike:
            return [self.having(SHAPE.values[kind]) & self.having(NODE.domain) for kind in self._types]
        if link is words.ALONG:
            steps = [set(route.steps) for route in self._routes]
            return [0] * self._first_arrow + [self._among_routes(arrow in each for each in steps) for arrow in arrows]
        part = PARTS[link]
        if words.END in (link, link.within):
            return [self._arrows(node in list(arrow)[part] for arrow in arrows) for node in nodes]
        closed = link is words.ON_CYCLE
        return [
            self._among_routes(r.closed == closed and node in r.nodes[part] for r in self._routes) for node in nodes
        ]

    def name(self, item: int) -> str:
        if item < self.size:
            return node_name(self.koan, item)
        if item < self._first_arrow:
            return SHAPE.values[item - self.size].name
        return " → ".join(self.name(node) for node in self.koan.arrows[item - self._first_arrow])


#: Which of an arrow's or a route's nodes each link is from.
PARTS: dict[Link, slice] = {
    **dict.fromkeys((words.END, words.ON_CYCLE, words.ON_PATH), slice(None)),
    **dict.fromkeys((words.TAIL, words.FIRST), slice(1)),
    **dict.fromkeys((words.HEAD, words.LAST), slice(-1, None)),
}
