"""Finding a graph that fits a formula, with the fewest nodes and then the fewest arrows, or proving there is none."""

import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from companion.rules.graphs.axioms import axiom_sets
from companion.rules.graphs.changes import neighbours
from companion.rules.graphs.probes import probe_graphs
from companion.rules.graphs.random_graphs import RandomGraphs
from companion.rules.graphs.universe import UnknownGraph
from companion.rules.graphs.words import ARROW, CYCLE, PATH, ROUTES, SHAPE
from companion.rules.koan_search import (
    BRIEF_EFFORT,
    DRAWS,
    FIRST_TRIES,
    LAST_TRIES,
    VARIATIONS,
    Impossible,
    KoanSearch,
    SearchProblem,
)
from companion.rules.logic import primitives
from companion.rules.solver import smt
from companion.rules.solver.grounding import Grounder
from companion.rules.solver.local_search import local_search
from companion.rules.solver.process import GaveUpError, Solver, solving
from companion.rules.solver.proving import is_impossible
from companion.rules.solver.translation import SetLimits
from koan.graphs import MAX_ARROWS, MAX_NODES, Graph
from koan.variants import AnyKoan

#: Most counterexamples have no more nodes than this, and are found sooner than a proof would fail.
_QUICK_SIZE = 4
# Every possible path or cycle is written out: 1,950 paths on six nodes, and 2,372 cycles on seven.
_MOST_NODES = {PATH: 6, CYCLE: 7}
# An unhelpful graph is this many random changes from the smallest, and has at most this many more nodes and arrows.
_FAR_TRIES = 5
_FAR_CHANGES = 10
_EXTRA_SIZE = 7
_LIMITS = SetLimits(
    {SHAPE: SHAPE.values}, lambda sort, _: None if sort in ROUTES else MAX_ARROWS if sort is ARROW else MAX_NODES
)


def _size(graph: Graph) -> tuple[int, int]:
    return len(graph), len(graph.arrows)


class GraphSearch(KoanSearch[Graph]):
    def __init__(self, problem: SearchProblem, table: Sequence[AnyKoan]) -> None:
        self._problem = problem
        self._words = primitives(problem.formula)
        self._table = [graph for graph in table if isinstance(graph, Graph)]
        self._rng = random.Random(0)

    @staticmethod
    def features(koan: Graph) -> Counter[object]:
        return Counter([*koan.nodes, *((koan.nodes[a], koan.nodes[b], a == b) for a, b in koan.arrows)])

    def smallest(self) -> Graph | Impossible | None:
        """Finds the smallest graph. If the solver gives up, one that cannot be cut down stands in for it."""
        known = self._by_trial() or self._large(FIRST_TRIES)
        limit = min((most for sort, most in _MOST_NODES.items() if sort in self._words), default=MAX_NODES)
        with solving(self._problem.seconds_left) as solver, suppress(GaveUpError):
            for nodes in range(1, min(len(known) if known else MAX_NODES, limit) + 1):
                if nodes == _QUICK_SIZE + 1 and not known:
                    if is_impossible(self._problem.formula, _LIMITS, axiom_sets(self._problem.formula), solver):
                        return Impossible(MAX_NODES)
                    known = self._large(LAST_TRIES)
                effort = BRIEF_EFFORT if known and nodes > _QUICK_SIZE else 0
                if graph := self._with_nodes(nodes, solver, effort):
                    return graph
            if not known and limit == MAX_NODES:
                return Impossible(MAX_NODES)
        return known

    def _large(self, tries: int) -> Graph | None:
        found = local_search(self._problem.formula, RandomGraphs(), self._rng, tries, self._problem.seconds_left)
        return next(filter(self._problem.fits, found), None)

    def _with_nodes(self, nodes: int, solver: Solver, effort: int) -> Graph | None:
        """A graph with exactly so many nodes, or None if there is none. Raises `GaveUpError` if that is not known."""
        unknown = UnknownGraph(nodes, counted=ARROW in self._words)
        Grounder(unknown, solver.seconds_left).require(self._problem.formula)
        solver.load(str(unknown.script))
        model = solver.solve(unknown.unknowns, share=0.3 if effort else 0.8, effort=effort)
        if model is None:
            return None
        best, low = self._shrunk(unknown.graph(model)), 0
        with suppress(GaveUpError):
            while low < len(best.arrows):
                most = (low + len(best.arrows) - 1) // 2
                model = solver.solve(unknown.unknowns, smt.text_of(unknown.has_at_most(most)), share=0.5, effort=effort)
                best, low = (unknown.graph(model), low) if model else (best, most + 1)
        if not self._problem.fits(best):
            raise GaveUpError
        return best

    def _by_trial(self) -> Graph | None:
        """A graph that fits, from the table or the probes."""
        for graph in sorted((*self._table, *(world.koan for world in probe_graphs())), key=_size):
            if self._problem.seconds_left() <= 0:
                break
            if self._problem.fits(graph):
                return self._shrunk(graph)
        return None

    def _shrunk(self, graph: Graph) -> Graph:
        smaller = (each for _, each in neighbours(graph) if _size(each) < _size(graph))
        found = next((each for each in smaller if self._problem.fits(each)), None)
        return self._shrunk(found) if found and self._problem.seconds_left() > 0 else found or graph

    def one_change_away(self, rng: random.Random | None) -> tuple[Graph, int, str] | None:
        table = list(enumerate(self._table))[::-1]
        for index, old in rng.sample(table, len(table)) if rng else table:
            near = list(neighbours(old))
            for change, graph in rng.sample(near, len(near)) if rng else near:
                if self._problem.seconds_left() <= 0:
                    return None
                if self._problem.fits(graph):
                    return graph, index, change
        return None

    def random_small(self, rng: random.Random) -> Graph | None:
        graphs = (RandomGraphs().small(rng) for _ in range(DRAWS) if self._problem.seconds_left() > 0)
        return next(filter(self._problem.fits, graphs), None)

    def varied(self, start: Graph, rng: random.Random) -> Graph:
        for _ in range(VARIATIONS * len(start)):
            if self._problem.seconds_left() > 0:
                near = rng.choice([each for _, each in neighbours(start) if _size(each) == _size(start)])
                start = near if self._problem.fits(near) else start
        return start

    def unlike_table(self, start: Graph, rng: random.Random) -> Graph:
        most = sum(_size(start)) + _EXTRA_SIZE

        def changed(graph: Graph) -> Graph:
            for _ in range(_FAR_CHANGES if self._problem.seconds_left() > 0 else 0):
                near = [each for _, each in neighbours(graph) if sum(_size(each)) <= most]
                graph = next(filter(self._problem.fits, rng.sample(near, min(len(near), 20))), graph)
            return graph

        found = [changed(start) for _ in range(_FAR_TRIES)]
        return max(found, key=lambda graph: min(self.distance(graph, old) for old in (*self._table, start)))
