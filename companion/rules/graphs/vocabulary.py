"""Graphs, as a `vocabularies.Vocabulary`."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.resources import files

from companion.rules.english.phrases import Language
from companion.rules.graphs.changes import neighbours
from companion.rules.graphs.english import GraphEnglish
from companion.rules.graphs.menus import GraphRuleParts
from companion.rules.graphs.random_graphs import RandomGraphs
from companion.rules.graphs.search import GraphSearch
from companion.rules.graphs.words import DEFINITIONS, ROUTES
from companion.rules.graphs.world import GraphWorld
from companion.rules.koan_search import DrawnKoan, SearchProblem
from companion.rules.logic import Sort
from companion.rules.logic.evaluate import World
from koan.errors import InputError
from koan.graphs import MAX_NODES, Graph
from koan.variants import AnyKoan

#: Listing the changes of more graphs would take longer than weighing them.
_MOST_BASES = 8


class GraphVocabulary:
    noun = "graph"
    definitions: Mapping[str, str] = DEFINITIONS
    most_pieces = MAX_NODES
    extent = f"of up to {MAX_NODES} nodes"
    hard_sorts: Collection[Sort] = ROUTES

    def __init__(self) -> None:
        self.language: Language = GraphEnglish()

    def world(self, koan: AnyKoan) -> World:
        if not isinstance(koan, Graph):
            raise InputError("That rule is about graphs, and this is pyramids; give a rule and koans of one kind.")
        return GraphWorld(koan)

    def search(self, problem: SearchProblem, table: Sequence[AnyKoan], pieces_run_out: bool) -> GraphSearch:
        return GraphSearch(problem, table)

    def small_koans(self, rng: random.Random, posed: bool = False) -> Iterator[DrawnKoan]:
        while True:
            yield DrawnKoan.ready(RandomGraphs().small(rng))

    def near_koans(self, table: Sequence[Graph], rng: random.Random, posed: bool) -> Iterator[DrawnKoan]:
        bases = rng.sample(range(len(table)), min(len(table), _MOST_BASES))
        near = [DrawnKoan.ready(graph, index, text) for index in bases for text, graph in neighbours(table[index])]
        yield from rng.sample(near, len(near))

    def deck_text(self) -> str:
        return files(__package__).joinpath("deck.txt").read_text(encoding="utf-8")

    def rule_parts(self, rng: random.Random) -> GraphRuleParts:
        return GraphRuleParts(rng)
