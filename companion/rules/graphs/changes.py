"""The graphs that are one change away from another."""

from collections.abc import Iterator
from itertools import product

from koan.graphs import MAX_ARROWS, MAX_NODES, Graph, Shape
from koan.graphs.core import Arrow
from koan.graphs.describing import node_name


def neighbours(graph: Graph) -> Iterator[tuple[str, Graph]]:
    """Each change in words, with its result. Those that are easiest to see come first."""
    nodes = graph.nodes
    arrows = graph.arrows
    indices = range(len(graph))
    names = [node_name(graph, node) for node in indices]

    def span(a: int, b: int) -> str:
        return f"from {names[a]} to {'itself' if a == b else names[b]}"

    def swapped(old: Arrow, *new: Arrow) -> Graph:
        place = arrows.index(old)
        return Graph(nodes, (*arrows[:place], *new, *arrows[place + 1 :]))

    old = {arrow: f"{'one' if arrows.count(arrow) > 1 else 'the'} arrow {span(*arrow)}" for arrow in arrows}
    for node, shape in product(indices, Shape):
        if shape is not nodes[node]:
            yield f"make {names[node]} a {shape}", Graph((*nodes[:node], shape, *nodes[node + 1 :]), arrows)
    for arrow, name in old.items():
        yield f"take away {name}", swapped(arrow)
    for pair in sorted(product(indices, indices), key=lambda pair: pair[0] == pair[1] or pair in arrows):
        if len(arrows) < MAX_ARROWS:
            yield f"add an{'other' * (pair in arrows)} arrow {span(*pair)}", Graph(nodes, (*arrows, pair))
    for (a, b), name in old.items():
        if a != b:
            yield f"reverse {name}", swapped((a, b), (b, a))
    for shape in Shape if len(graph) < MAX_NODES else ():
        yield f"add a {shape}", Graph((*nodes, shape), arrows)
    for node in indices if len(graph) > 1 else ():
        its_arrows = " and its arrows" * any(node in arrow for arrow in arrows)
        yield f"take away {names[node]}{its_arrows}", graph.without(node)
    for ((a, b), name), node in product(old.items(), indices):
        if node != b:
            yield f"make {name} end at {names[node]} instead", swapped((a, b), (a, node))
    for shape, node in product(Shape, indices) if len(graph) < MAX_NODES and len(arrows) < MAX_ARROWS else ():
        grown = (*nodes, shape)
        yield f"add a {shape} that {names[node]} points at", Graph(grown, (*arrows, (node, len(graph))))
        yield f"add a {shape} that points at {names[node]}", Graph(grown, (*arrows, (len(graph), node)))
