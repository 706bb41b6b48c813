"""A graph in words, for those who cannot see its drawing."""

from collections import Counter

from koan.describing import join_with_and
from koan.graphs.core import Graph


def node_name(graph: Graph, node: int) -> str:
    """A node's name: "the circle" if there is only one, and else with its number in the notation: "circle 3"."""
    shape = graph.nodes[node]
    return f"the {shape}" if graph.nodes.count(shape) == 1 else f"{shape} {node + 1}"


def describe_graph(graph: Graph) -> str:
    """A graph in sentences, such as "1 circle and 2 squares. The circle points at itself and square 2 (twice)."."""
    sentences = [
        join_with_and([f"{count} {shape}{'s' * (count > 1)}" for shape, count in Counter(graph.nodes).items()])
    ]
    for node in range(len(graph)):
        targets = [
            ("itself" if end == node else node_name(graph, end))
            + {1: "", 2: " (twice)"}.get(count, f" ({count} times)")
            for end, count in Counter(end for start, end in graph.arrows if start == node).items()
        ]
        if targets:
            sentences.append(f"{node_name(graph, node).capitalize()} points at {join_with_and(targets)}")
        elif graph.arrows and not any(node in arrow for arrow in graph.arrows):
            sentences.append(f"{node_name(graph, node).capitalize()} has no arrows")
    return ". ".join(sentences) + ("." if graph.arrows else ", with no arrows.")
