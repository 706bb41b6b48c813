"""The two kinds of koan, as the one engine sees them. What is in play says which kind a game has."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from companion.rules.english import PYRAMID_ENGLISH, phrasebook
from companion.rules.english.language import Language
from companion.rules.graphs import words
from companion.rules.graphs.english import graph_english
from companion.rules.graphs.phrasebook import GRAPH_PHRASES
from companion.rules.graphs.probes import probe_graphs
from companion.rules.graphs.world import GraphWorld
from companion.rules.logic.evaluate import World
from companion.rules.pyramids import words as pyramids
from companion.rules.pyramids.probes import probe_worlds
from companion.rules.pyramids.world import KoanWorld
from koan.core import Koan
from koan.errors import InputError
from koan.graphs import Graph
from koan.stash import Stash
from koan.variants import AnyKoan, AnySet


def _features(koan: AnyKoan) -> Counter[object]:
    if isinstance(koan, Graph):
        return Counter([*koan.nodes, *((koan.nodes[a], koan.nodes[b], a == b) for a, b in koan.arrows)])
    return Counter((piece.colour, piece.size, piece.orientation) for piece in koan)


def distance(first: AnyKoan, second: AnyKoan) -> int:
    """How many pieces, or nodes and arrows, of the larger koan have no match of their own kind in the other."""
    one, other = _features(first), _features(second)
    return max((one - other).total(), (other - one).total())


class Variant(ABC):
    #: What a koan is called.
    koan: str
    phrases: phrasebook.Phrasebook
    definitions: Mapping[str, str]

    @property
    @abstractmethod
    def language(self) -> Language: ...

    @property
    @abstractmethod
    def probes(self) -> Sequence[World]:
        """A fixed, varied sample of koans."""

    @abstractmethod
    def world(self, koan: AnyKoan) -> World:
        """Raises `InputError` for a koan of the other kind."""


class _Pyramids(Variant):
    koan, phrases, definitions = "koan", phrasebook.PYRAMIDS, pyramids.DEFINITIONS

    def __init__(self, stash: Stash) -> None:
        self._colours = stash.colours

    @property
    def language(self) -> Language:
        return PYRAMID_ENGLISH

    @property
    def probes(self) -> Sequence[World]:
        return probe_worlds(self._colours)

    def world(self, koan: AnyKoan) -> World:
        if not isinstance(koan, Koan):
            raise InputError("That rule is about pyramids, and this is a graph; give a rule and koans of one kind.")
        return KoanWorld(koan, self._colours)


class _Graphs(Variant):
    koan, phrases, definitions = "graph", GRAPH_PHRASES, words.DEFINITIONS

    @property
    def language(self) -> Language:
        return graph_english()

    @property
    def probes(self) -> Sequence[World]:
        return probe_graphs()

    def world(self, koan: AnyKoan) -> World:
        if not isinstance(koan, Graph):
            raise InputError("That rule is about graphs, and this is pyramids; give a rule and koans of one kind.")
        return GraphWorld(koan)


@cache
def variant_of(stash: AnySet) -> Variant:
    return _Pyramids(stash) if isinstance(stash, Stash) else _Graphs()


def definitions_for(stash: AnySet) -> Mapping[str, str]:
    """What the words of a rule mean, to show to players."""
    return variant_of(stash).definitions
