"""Each property of a graph, from its English to its verdict, against NetworkX on seeded random graphs."""

from functools import cache
from itertools import permutations

import networkx as nx
import pytest

from tests.rules.graphs.samples import graphs, in_networkx, rule, verdicts


def of(g, shape):
    return [node for node, each in g.nodes(data="shape") if each == shape]


def cycles(g):
    return list(nx.simple_cycles(nx.DiGraph(g)))


@cache
def paths(g):
    simple = nx.DiGraph(g)
    return [path for a in g for path in nx.all_simple_paths(simple, a, set(g) - {a}) if len(path) > 1]


def loopless(g):
    return nx.DiGraph([(a, b) for a, b in g.edges() if a != b])


@cache
def others():
    return [in_networkx(graph) for graph in graphs()]


PROPERTIES = {
    "an odd number of arrows": lambda g: g.number_of_edges() % 2 == 1,
    "more arrows than nodes": lambda g: g.number_of_edges() > len(g),
    "exactly two different shapes": lambda g: len({shape for _, shape in g.nodes(data="shape")}) == 2,
    "exactly one self-loop": lambda g: nx.number_of_selfloops(g) == 1,
    "a repeated arrow": lambda g: g.number_of_edges() > nx.DiGraph(g).number_of_edges(),
    "a two-way arrow": lambda g: any(a != b and g.has_edge(b, a) for a, b in g.edges()),
    "some node has in-degree 2": lambda g: any(degree == 2 for _, degree in g.in_degree),
    "every node has out-degree at most 1": lambda g: all(degree <= 1 for _, degree in g.out_degree),
    "every node has an even degree": lambda g: all(degree % 2 == 0 for _, degree in g.degree),
    "the maximum in-degree is 2": lambda g: max(degree for _, degree in g.in_degree) == 2,
    "some node points at exactly 2 nodes": lambda g: any(len(g.succ[node]) == 2 for node in g),
    "some node has exactly 2 neighbours": lambda g: any(len({*nx.all_neighbors(g, n)} - {n}) == 2 for n in g),
    "exactly one source": lambda g: sum(degree == 0 for _, degree in g.in_degree) == 1,
    "every sink is a square": lambda g: all(node in of(g, "square") for node, d in g.out_degree if d == 0),
    "an isolated node": lambda g: nx.number_of_isolates(g) > 0,
    "a circle points at a circle": lambda g: g.subgraph(of(g, "circle")).number_of_edges() > 0,
    "exactly 2 arrows go from a circle to a square": lambda g: (
        sum(g.number_of_edges(a, b) for a in of(g, "circle") for b in of(g, "square")) == 2
    ),
    "it is acyclic": nx.is_directed_acyclic_graph,
    "no cycles, ignoring self-loops": lambda g: nx.is_directed_acyclic_graph(loopless(g)),
    "exactly 2 cycles": lambda g: len(cycles(g)) == 2,
    "an odd number of cycles": lambda g: len(cycles(g)) % 2 == 1,
    "a cycle of length 3": lambda g: any(len(cycle) == 3 for cycle in cycles(g)),
    "the shortest cycle has length 2": lambda g: min(map(len, cycles(g)), default=0) == 2,
    "every cycle contains a square": lambda g: nx.is_directed_acyclic_graph(g.subgraph({*g} - {*of(g, "square")})),
    "every node is on a cycle": lambda g: {node for cycle in cycles(g) for node in cycle} == {*g},
    "every arrow is on a cycle": lambda g: all(nx.has_path(g, b, a) for a, b in g.edges()),
    "a Hamiltonian cycle": lambda g: any(len(cycle) == len(g) for cycle in cycles(g)),
    "an odd number of paths": lambda g: len(paths(g)) % 2 == 1,
    "the longest path has length 2": lambda g: max(map(len, paths(g)), default=1) == 3,
    "a path through every node": lambda g: any(len(path) == len(g) for path in paths(g)),
    "a circle can reach a square": lambda g: any(
        nx.has_path(g, a, b) for a in of(g, "circle") for b in of(g, "square")
    ),
    "every node leads by zero or more arrows to a triangle": lambda g: all(
        any(nx.has_path(g, a, b) for b in of(g, "triangle")) for a in g
    ),
    "some node can reach every other node": lambda g: any(len(nx.descendants(g, node)) == len(g) - 1 for node in g),
    "the graph is connected": nx.is_weakly_connected,
    "the graph is strongly connected": nx.is_strongly_connected,
    "exactly 2 components": lambda g: nx.number_weakly_connected_components(g) == 2,
    "exactly 3 strongly connected components": lambda g: nx.number_strongly_connected_components(g) == 3,
    "every component has a circle": lambda g: all(c & {*of(g, "circle")} for c in nx.weakly_connected_components(g)),
    "no undirected cycle": nx.is_forest,
    "the graph is a rooted tree": nx.is_arborescence,
    "the graph is connected, and in-degree equals out-degree for every node": nx.is_eulerian,
    "every two nodes are adjacent": lambda g: all(g.has_edge(a, b) or g.has_edge(b, a) for a, b in permutations(g, 2)),
    "the graph is transitive": lambda g: {*nx.transitive_closure(nx.DiGraph(g)).edges} == {*g.edges()},
}


@pytest.mark.parametrize("text", PROPERTIES)
def test_a_property_agrees_with_networkx(text):
    expected = [PROPERTIES[text](g) for g in others()]
    assert set(expected) == {True, False}
    assert verdicts(rule(text)) == expected
