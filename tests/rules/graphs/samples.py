"""Graphs and rules that several tests share."""

import random
from functools import cache
from pathlib import Path

import networkx as nx

from companion.rules import parse_rule
from companion.rules.graphs.probes import random_graph
from companion.rules.graphs.world import GraphWorld
from koan.graphs import GRAPHS, MAX_ARROWS, MAX_NODES, Graph, Shape


@cache
def rule(text):
    return parse_rule(text, GRAPHS)


@cache
def graphs():
    """Seeded, and apart from the engine's own probes: half as people draw them, half uniform up to the size limit."""
    rng = random.Random(8)

    def uniform():
        size = rng.randint(1, rng.choice((4, 6, MAX_NODES)))
        arrows = [(rng.randrange(size), rng.randrange(size)) for _ in range(rng.randint(0, min(3 * size, MAX_ARROWS)))]
        return Graph(tuple(rng.choices(list(Shape), k=size)), tuple(arrows))

    return [make() for _ in range(150) for make in (uniform, lambda: random_graph(rng))]


@cache
def worlds():
    return [GraphWorld(graph) for graph in graphs()]


def verdicts(parsed):
    return [parsed.truth(world, {}) for world in worlds()]


def in_networkx(graph):
    other = nx.MultiDiGraph()
    other.add_nodes_from((node, {"shape": shape.value}) for node, shape in enumerate(graph.nodes))
    other.add_edges_from(graph.arrows)
    return other


def wordings():
    """Each line of wordings.txt, as the wording and its meaning."""
    lines = Path(__file__).with_name("wordings.txt").read_text(encoding="utf-8").splitlines()[2:]
    return [tuple(line.rsplit(" => ", 1)) for line in lines if line]
