"""Graphs to and from the JSON that the commands print and the log stores."""

from collections.abc import Mapping
from typing import Any

from koan.errors import InputError
from koan.graphs.core import Graph, Shape, check_size
from koan.graphs.notation import parse_graph
from koan.json_keys import check_keys


def graph_to_json(graph: Graph) -> dict[str, Any]:
    """`{"nodes": ["circle", "square"], "arrows": [[0, 1]]}`, in which an arrow is from one index to another."""
    return {"nodes": [shape.value for shape in graph.nodes], "arrows": [list(arrow) for arrow in graph.arrows]}


def graph_from_json(data: object) -> Graph:
    """The graph in that JSON, or in a string of notation. Raises `InputError`, as for an unknown key."""
    if isinstance(data, str):
        return parse_graph(data)
    if not isinstance(data, Mapping) or not isinstance(nodes := data.get("nodes"), list):
        raise InputError('Write a graph as {"nodes": ["circle", "square"], "arrows": [[0, 1]]}.')
    if "arrows" not in data and data.keys() & {"edges", "links"}:
        raise InputError('List a graph\'s arrows under "arrows", as in "arrows": [[0, 1]].')
    check_keys(data, ("nodes", "arrows"), "The graph")
    arrows = [] if data.get("arrows") is None else data["arrows"]
    check_size(len(nodes), len(arrows) if isinstance(arrows, list) else 0)
    if not all(isinstance(node, str) and node.lower() in list(Shape) for node in nodes):
        raise InputError(f"Make each node one of {', '.join(Shape)}.")
    if not isinstance(arrows, list) or not all(map(_is_arrow, arrows)):
        raise InputError("Write each arrow as the indices of its two nodes, counting from 0, as in [0, 1].")
    return Graph(tuple(Shape(node.lower()) for node in nodes), tuple((a, b) for a, b in arrows))


def _is_arrow(data: object) -> bool:
    return isinstance(data, list | tuple) and len(data) == 2 and all(type(end) is int for end in data)
