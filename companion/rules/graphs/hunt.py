"""Finding a graph that fits a formula, with the fewest nodes and then the fewest arrows, or proving there is none."""

import random
from collections.abc import Sequence
from contextlib import suppress

from companion.rules.graphs.changes import neighbours
from companion.rules.graphs.probes import probe_graphs
from companion.rules.graphs.universe import UnknownGraph
from companion.rules.graphs.words import ARROW, CYCLE, PATH
from companion.rules.hunts import Hunt, Wanted
from companion.rules.logic import primitives
from companion.rules.proof import smt
from companion.rules.proof.bounds import bound_for
from companion.rules.proof.grounding import Grounder
from companion.rules.proof.solver import GaveUpError, Solver, solving
from companion.rules.search import Impossible
from companion.rules.variants import distance
from koan.graphs import MAX_NODES, Graph
from koan.variants import AnyKoan

#: No two rules are called the same on a proof for fewer nodes than this.
LEAST_PROOF = 5
# A proof goes on to this many nodes for as long as that takes no more than this.
_FURTHER, _FURTHER_S = 8, 1.0
# Every possible path or cycle is written out: 1,950 paths on six nodes, and 2,372 cycles on seven.
_MOST_NODES = {PATH: 6, CYCLE: 7}
# An unhelpful graph is this many random changes from the smallest, and has at most this many more nodes and arrows.
_WANDERS, _WANDER, _CLUTTER = 5, 10, 7


def _size(graph: Graph) -> tuple[int, int]:
    return len(graph), len(graph.arrows)


class GraphHunt(Hunt):
    def __init__(self, wanted: Wanted, table: Sequence[AnyKoan]) -> None:
        self._wanted, self._words = wanted, primitives(wanted.formula)
        self._table = [graph for graph in table if isinstance(graph, Graph)]

    @property
    def most_pieces(self) -> int:
        return MAX_NODES

    def smallest(self) -> AnyKoan | Impossible | None:
        """If time runs out, a graph that cannot be cut down any further stands in for the smallest."""
        formulas, seconds_left = [rule.formula for rule in self._wanted.rules], self._wanted.seconds_left
        needed = min(bound_for(*formulas, least=LEAST_PROOF, spare=1, free=(ARROW,)), MAX_NODES)
        known = self._by_trial()
        limit = min((most for sort, most in _MOST_NODES.items() if sort in self._words), default=MAX_NODES)
        proved, to_spare = 0, 0.0
        with solving(seconds_left) as solver, suppress(GaveUpError):
            for nodes in range(1, min(len(known) if known else max(needed, _FURTHER), limit) + 1):
                if nodes == needed + 1 and not known:
                    to_spare = max(seconds_left() - _FURTHER_S, 0)
                if graph := self._with_nodes(nodes, solver, to_spare):
                    return graph
                proved = nodes
        return known or (Impossible(proved, whole_set=proved == MAX_NODES) if proved >= needed else None)

    def _with_nodes(self, nodes: int, solver: Solver, to_spare: float) -> Graph | None:
        """Raises `GaveUpError` if it has found none when only `to_spare` seconds are left."""
        unknown = UnknownGraph(nodes, counted=ARROW in self._words)
        Grounder(unknown, lambda: solver.seconds_left() - to_spare).require(self._wanted.formula)
        solver.load(str(unknown.script))
        model = solver.solve(unknown.unknowns, share=max(1 - to_spare / max(solver.seconds_left(), 1e-3), 0))
        if model is None:
            return None
        best, low = self._shrunk(unknown.graph(model)), 0
        with suppress(GaveUpError):
            while low < len(best.arrows):
                most = (low + len(best.arrows) - 1) // 2
                model = solver.solve(unknown.unknowns, smt.text_of(unknown.has_at_most(most)), share=0.5)
                best, low = (unknown.graph(model), low) if model else (best, most + 1)
        if not self._wanted.fits(best):
            raise GaveUpError
        return best

    def _by_trial(self) -> Graph | None:
        """A graph that fits, from the table or the probes, some of which are larger than a proof reaches."""
        for graph in sorted((*self._table, *(world.koan for world in probe_graphs())), key=_size):
            if self._wanted.seconds_left() <= 0:
                break
            if self._wanted.fits(graph):
                return self._shrunk(graph)
        return None

    def _shrunk(self, graph: Graph) -> Graph:
        smaller = (each for _, each in neighbours(graph) if _size(each) < _size(graph))
        found = next((each for each in smaller if self._wanted.fits(each)), None)
        return self._shrunk(found) if found and self._wanted.seconds_left() > 0 else found or graph

    def one_change_away(self) -> tuple[AnyKoan, int, str] | None:
        for index, old in reversed(list(enumerate(self._table))):
            for change, graph in neighbours(old):
                if self._wanted.seconds_left() <= 0:
                    return None
                if self._wanted.fits(graph):
                    return graph, index, change
        return None

    def far_away(self, start: AnyKoan) -> AnyKoan:
        assert isinstance(start, Graph)
        rng, most = random.Random(len(self._table)), sum(_size(start)) + _CLUTTER

        def wander(graph: Graph) -> Graph:
            for _ in range(_WANDER if self._wanted.seconds_left() > 0 else 0):
                near = [each for _, each in neighbours(graph) if sum(_size(each)) <= most]
                graph = next(filter(self._wanted.fits, rng.sample(near, min(len(near), 20))), graph)
            return graph

        found = [wander(start) for _ in range(_WANDERS)]
        return max(found, key=lambda graph: min(distance(graph, old) for old in (*self._table, start)))
