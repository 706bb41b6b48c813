"""A fixed, varied sample of graphs. It tells readings apart, and shows how lopsided a rule is."""

import random
from functools import cache
from itertools import pairwise, permutations

from companion.rules.graphs.world import GraphWorld
from companion.rules.logic.evaluate import PROBES
from koan.graphs import MAX_ARROWS, Graph, Shape
from koan.graphs.core import Arrow

#: Most graphs in play have two to five nodes.
_SIZES = (1, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 5, 5, 5, 6, 7, 9)


def _skeleton(rng: random.Random, size: int) -> list[Arrow]:
    """What people tend to draw first."""
    nodes = range(size)
    tree = [(rng.randrange(node), node) for node in nodes[1:]]
    options: list[list[Arrow]] = [
        *([],) * 4,
        list(pairwise(nodes)),
        [*pairwise(nodes), (size - 1, 0)] if size > 1 else [],
        tree,
        [rng.choice(((a, b), (b, a))) for a, b in tree],
        [(node, rng.randrange(size)) for node in nodes],
        [(a, b) for a, b in permutations(nodes, 2) if size < 5 and rng.random() < 0.8],
    ]
    return rng.choice(options)


def random_graph(rng: random.Random) -> Graph:
    """A random graph with odds of its own, so that plain ones turn up as well as those full of loops and repeats."""
    size = rng.choice(_SIZES)
    palette = rng.sample(list(Shape), rng.choice((1, 2, 2, 3, 3, 3, 3)))
    arrows = _skeleton(rng, size)
    weights = [1, *(rng.choice((0, 0, 0.3, 1)) for _ in range(3))]
    for _ in range(rng.randint(0, 2 if arrows else size + 2)):
        a, b = rng.sample(range(size), 2) if size > 1 else (0, 0)
        old = rng.choice(arrows) if arrows else (a, b)
        arrows += rng.choices([(a, b), (a, a), old, (old[1], old[0])], weights)
    return Graph(tuple(rng.choice(palette) for _ in range(size)), tuple(arrows[:MAX_ARROWS]))


@cache
def probe_graphs() -> tuple[GraphWorld, ...]:
    rng = random.Random(0)
    graphs: dict[Graph, None] = {}
    while len(graphs) < PROBES:
        graphs[random_graph(rng)] = None
    return tuple(map(GraphWorld, graphs))
