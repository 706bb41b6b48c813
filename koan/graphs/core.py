"""A graph koan: shapes, and the arrows between them. Where they are drawn is no part of it."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import Self, TypeAlias

from koan.errors import ImpossibleKoanError, InputError

#: As much as can be made out on a phone, and little enough that a rule can look at every path and cycle.
MAX_NODES, MAX_ARROWS = 12, 24

#: The indices of the nodes at which an arrow starts and ends.
Arrow: TypeAlias = tuple[int, int]


class Shape(StrEnum):
    TRIANGLE = "triangle"
    CIRCLE = "circle"
    SQUARE = "square"


@dataclass(frozen=True)
class GraphSet:
    """What is in play in Graph Zendo, in place of a set of pyramids. Nothing ever runs out."""


GRAPHS = GraphSet()


def check_size(nodes: int, arrows: int) -> None:
    """Raises `InputError` if a graph with so many would be too large."""
    for count, most, things in ((nodes, MAX_NODES, "nodes"), (arrows, MAX_ARROWS, "arrows")):
        if count > most:
            raise InputError(f"A graph may have at most {most} {things}; take some away.")


@dataclass(frozen=True)
class Graph:
    """Loops and repeated arrows are allowed, and `arrows` are kept sorted.

    Raises `InputError` if it has no node, is too large, or has an arrow to a node that it lacks.
    """

    nodes: tuple[Shape, ...]
    arrows: tuple[Arrow, ...] = ()

    def __post_init__(self) -> None:
        check_size(len(self.nodes), len(self.arrows))
        if not self.nodes:
            raise ImpossibleKoanError("A graph needs at least one node; add a triangle, a circle or a square.")
        if not all(0 <= end < len(self.nodes) for arrow in self.arrows for end in arrow):
            raise ImpossibleKoanError("Make each arrow start and end at a node of the same graph.")
        object.__setattr__(self, "arrows", tuple(sorted(self.arrows)))

    def __len__(self) -> int:
        return len(self.nodes)

    def without(self, node: int) -> Self:
        """The graph less one node and its arrows."""
        arrows = ((a - (a > node), b - (b > node)) for a, b in self.arrows if node not in (a, b))
        return type(self)(self.nodes[:node] + self.nodes[node + 1 :], tuple(arrows))

    def components(self) -> list[list[int]]:
        """The nodes of each connected part, whichever way its arrows run."""
        parts = [[node] for node in range(len(self))]
        for a, b in self.arrows:
            if parts[a] is not parts[b]:
                merged = sorted(parts[a] + parts[b])
                parts = [merged if node in merged else part for node, part in enumerate(parts)]
        return [part for node, part in enumerate(parts) if part[0] == node]

    def _kinds(self) -> list[int]:
        """For each node, a number that renumbering does not change, and that tells most unlike nodes apart."""
        kinds = [hash(shape) for shape in self.nodes]
        for _ in self.nodes:
            around: list[list[tuple[bool, bool, int]]] = [[] for _ in self.nodes]
            for a, b in self.arrows:
                around[a].append((True, a == b, kinds[b]))
                around[b].append((False, a == b, kinds[a]))
            kinds = [hash((kind, *sorted(near))) for kind, near in zip(kinds, around, strict=True)]
        return kinds

    def is_like(self, other: "Graph") -> bool:
        """Whether the two are one graph, but for the order in which their nodes are numbered."""
        mine, theirs = self._kinds(), other._kinds()
        sizes = [sorted(map(len, graph.components())) for graph in (self, other)]
        if sorted(mine) != sorted(theirs) or sizes[0] != sizes[1]:
            return False
        here, there = Counter(self.arrows), Counter(other.arrows)
        order = [node for part in sorted(self.components(), key=len, reverse=True) for node in part]

        def extend(pairs: dict[int, int]) -> bool:
            if len(pairs) == len(order):
                return True
            node = order[len(pairs)]
            for twin, kind in enumerate(theirs):
                if kind == mine[node] and twin not in pairs.values() and other.nodes[twin] == self.nodes[node]:
                    more = pairs | {node: twin}
                    fits = (
                        here[node, a] == there[twin, b] and here[a, node] == there[b, twin] for a, b in more.items()
                    )
                    if all(fits) and extend(more):
                        return True
            return False

        return extend({})
