"""A graph koan: shapes, and the arrows between them. Where they are drawn is no part of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self, TypeAlias

from koan.core import connected_groups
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
    """Shapes and the arrows between them. Loops and repeats are allowed, and `arrows` are kept sorted.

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

    def only(self, nodes: Sequence[int]) -> Self:
        """The graph of some of these nodes, and of the arrows among them."""
        arrows = ((nodes.index(a), nodes.index(b)) for a, b in self.arrows if a in nodes and b in nodes)
        return type(self)(tuple(self.nodes[node] for node in nodes), tuple(arrows))

    def without(self, *nodes: int) -> Self:
        return self.only([node for node in range(len(self)) if node not in nodes])

    def components(self) -> list[list[int]]:
        """The nodes of each connected part, whichever way its arrows run."""
        return connected_groups(len(self), self.arrows)
