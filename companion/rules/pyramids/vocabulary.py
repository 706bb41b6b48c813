"""Pyramids, as a `vocabularies.Vocabulary`."""

import random
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib.resources import files

from companion.rules.english.phrases import Language
from companion.rules.koan_search import SearchProblem
from companion.rules.logic import Sort
from companion.rules.logic.evaluate import World
from companion.rules.pyramids.building import build
from companion.rules.pyramids.english import PyramidEnglish
from companion.rules.pyramids.random_koans import RandomKoans
from companion.rules.pyramids.random_rules import PyramidRuleParts
from companion.rules.pyramids.search.counterexamples import PyramidSearch
from companion.rules.pyramids.space_words import SPACE_DEFINITIONS
from companion.rules.pyramids.words import DEFINITIONS
from companion.rules.pyramids.world import KoanWorld
from koan.core import Koan
from koan.errors import InputError
from koan.posing.layout import without_poses
from koan.stash import Stash, pieces_used
from koan.variants import AnyKoan
from koan.words import CLASSIC_COLOURS


class PyramidVocabulary:
    noun = "koan"
    definitions: Mapping[str, str] = DEFINITIONS | SPACE_DEFINITIONS
    extent = "that this set can make"
    hard_sorts: Collection[Sort] = ()

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self.language: Language = PyramidEnglish(stash)
        self.most_pieces = len(stash)

    @property
    def probes(self) -> Sequence[World]:
        return self.language.probes

    def world(self, koan: AnyKoan) -> World:
        if not isinstance(koan, Koan):
            raise InputError("That rule is about pyramids, and this is a graph; give a rule and koans of one kind.")
        return KoanWorld(koan, self._stash.colours)

    def search(self, problem: SearchProblem, table: Sequence[AnyKoan], pieces_run_out: bool) -> PyramidSearch:
        return PyramidSearch(problem, self._stash, table, pieces_run_out)

    def can_build(self, koans: Iterable[Koan]) -> bool:
        return not pieces_used(koans) - self._stash.free()

    def random_pair(self, rng: random.Random, wanted: Callable[[AnyKoan, AnyKoan], bool]) -> list[Koan]:
        """Builds them with no close call at all, since one that was let through would show that the rule ignores it."""
        plans = [RandomKoans(self._stash).small(rng) for _ in range(2)]
        if not wanted(plans[0].koan, plans[1].koan):
            return []
        return [koan for plan in plans if (koan := build(plan, without_poses))]

    def deck_text(self) -> str:
        """Replaces any classic colour that the set lacks by one that it has."""
        colours = self._stash.colours
        text = files(__package__).joinpath("deck.txt").read_text(encoding="utf-8")
        spare = (colour for colour in colours if colour not in CLASSIC_COLOURS)
        for missing, colour in zip((c for c in CLASSIC_COLOURS if c not in colours), spare, strict=False):
            text = re.sub(rf"\b{missing}(?=s?\b)", colour, text)
        return text

    def rule_parts(self, rng: random.Random) -> PyramidRuleParts:
        return PyramidRuleParts(rng, self._stash)
