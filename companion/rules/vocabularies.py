"""The interface behind which pyramids and graphs stand. The engine asks it, and never tests which kind a koan is."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Protocol

from companion.rules.english.phrases import Language
from companion.rules.graphs.vocabulary import GraphVocabulary
from companion.rules.koan_search import DrawnKoan, KoanSearch, SearchProblem
from companion.rules.logic import Sort
from companion.rules.logic.evaluate import World
from companion.rules.pyramids.vocabulary import PyramidVocabulary
from koan.stash import Stash
from koan.variants import AnyKoan, AnySet


class RuleParts(Protocol):
    """Random wordings that the generator puts together: a quantity, an easy clause and a harder one."""

    def amount(self) -> str: ...
    def simple(self) -> str: ...
    def subtle(self) -> str: ...


class Vocabulary(Protocol):
    """One kind of koan, for the set in play."""

    #: What a koan is called.
    noun: str
    language: Language
    #: What the words of a rule mean, to show to players.
    definitions: Mapping[str, str]
    #: The size of the largest koan, and the words that follow "every koan" to say which there can be.
    most_pieces: int
    extent: str
    #: The sorts that make a rule harder by being in it at all.
    hard_sorts: Collection[Sort]

    def world(self, koan: AnyKoan) -> World:
        """A koan as the logic sees it. Raises `InputError` for one of the other kind."""

    def search(self, problem: SearchProblem, table: Sequence[AnyKoan], pieces_run_out: bool) -> KoanSearch[Any]: ...

    def small_koans(self, rng: random.Random, posed: bool = False) -> Iterator[DrawnKoan]:
        """Small koans drawn at random, without end. If `posed`, their pieces are turned and spaced at random."""

    def near_koans(self, table: Sequence[Any], rng: random.Random, posed: bool) -> Iterator[DrawnKoan]:
        """Koans one change from those on the table, in random order. If `posed`, the other pieces stay in place."""

    def deck_text(self) -> str:
        """The built-in deck, one rule a line."""

    def rule_parts(self, rng: random.Random) -> RuleParts: ...


@cache
def vocabulary_of(stash: AnySet) -> Vocabulary:
    return PyramidVocabulary(stash) if isinstance(stash, Stash) else GraphVocabulary()


def definitions_for(stash: AnySet) -> Mapping[str, str]:
    """What the words of a rule mean, to show to players."""
    return vocabulary_of(stash).definitions
