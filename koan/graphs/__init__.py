"""The koans of Graph Zendo: triangles, circles and squares, joined by one-way arrows."""

from koan.graphs.core import GRAPHS, MAX_ARROWS, MAX_NODES, Graph, GraphSet, Shape
from koan.graphs.describing import describe_graph
from koan.graphs.drawing import draw_graph
from koan.graphs.notation import graph_notation, parse_graph
from koan.graphs.serial import graph_from_json, graph_to_json

__all__ = [
    "GRAPHS",
    "MAX_ARROWS",
    "MAX_NODES",
    "Graph",
    "GraphSet",
    "Shape",
    "describe_graph",
    "draw_graph",
    "graph_from_json",
    "graph_notation",
    "graph_to_json",
    "parse_graph",
]
