"""Random graphs up to the largest that can be drawn, and random changes to them."""

import random
from collections.abc import Iterator

from companion.rules.graphs.probes import random_graph
from companion.rules.graphs.world import GraphWorld
from companion.rules.solver.local_search import RandomChanges
from koan.graphs import MAX_ARROWS, MAX_NODES, Graph, Shape

_MOST_SMALL_NODES, _MOST_SMALL_ARROWS = 4, 6


class RandomGraphs(RandomChanges[Graph]):
    """Makes and changes random graphs, with no regard to any rule."""

    def small(self, rng: random.Random) -> Graph:
        """A graph of one to four nodes, such as a master would open with."""
        graph = random_graph(rng)
        return graph if len(graph) <= _MOST_SMALL_NODES and len(graph.arrows) <= _MOST_SMALL_ARROWS else self.small(rng)

    def part(self, rng: random.Random) -> Graph:
        return self.small(rng)

    def beside(self, state: Graph, other: Graph, rng: random.Random) -> Graph:
        start = len(state)
        if start + len(other) > MAX_NODES or len(state.arrows) + len(other.arrows) > MAX_ARROWS:
            return state
        return Graph(state.nodes + other.nodes, (*state.arrows, *((a + start, b + start) for a, b in other.arrows)))

    def changed(self, state: Graph, rng: random.Random) -> Graph:
        nodes = state.nodes
        arrows = state.arrows
        roll = rng.random()
        a = rng.randrange(len(nodes))
        b = rng.randrange(len(nodes))
        shape = rng.choice(list(Shape))
        place = rng.randrange(len(arrows) or 1)
        new = len(nodes)
        rest = arrows[:place] + arrows[place + 1 :]
        if roll < 0.1:
            return self.beside(state, state.only(rng.choice(state.components())), rng)
        if roll < 0.2:
            return self.beside(state, Graph((shape,)), rng)
        if roll < 0.35:
            return Graph((*nodes[:a], shape, *nodes[a + 1 :]), arrows)
        if roll < 0.5:
            return state.without(a) if len(nodes) > 1 else state
        if roll < 0.65 or len(arrows) == MAX_ARROWS:
            return Graph(nodes, rest)
        if roll < 0.85 or new == MAX_NODES:
            return Graph(nodes, (*arrows, (a, b)))
        if roll < 0.92 and arrows:
            return Graph((*nodes, shape), (*rest, (arrows[place][0], new), (new, arrows[place][1])))
        return Graph((*nodes, shape), (*arrows, rng.choice(((a, new), (new, a)))))

    def smaller(self, state: Graph) -> Iterator[Graph]:
        parts = state.components()
        yield from (state.without(*part) for part in parts if len(parts) > 1)
        yield from map(state.without, range(len(state)) if len(state) > 1 else ())
        for place in range(len(state.arrows)):
            yield Graph(state.nodes, state.arrows[:place] + state.arrows[place + 1 :])

    def world(self, state: Graph) -> GraphWorld:
        return GraphWorld(state)
