"""Pyramids, as a `vocabularies.Vocabulary`."""

import random
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from importlib.resources import files

from companion.rules.english.phrases import Language
from companion.rules.koan_search import DrawnKoan, SearchProblem
from companion.rules.logic import Sort
from companion.rules.logic.evaluate import World
from companion.rules.pyramids.arranging import arrangements
from companion.rules.pyramids.building import build, is_clear
from companion.rules.pyramids.english import PyramidEnglish
from companion.rules.pyramids.random_koans import RandomKoans
from companion.rules.pyramids.random_rules import PyramidRuleParts
from companion.rules.pyramids.search.candidates import changes_in_place, table_changes
from companion.rules.pyramids.search.counterexamples import PyramidSearch
from companion.rules.pyramids.setting_out import built_for_any_rule
from companion.rules.pyramids.space_words import SPACE_DEFINITIONS
from companion.rules.pyramids.words import DEFINITIONS
from companion.rules.pyramids.world import KoanWorld
from koan.core import Koan
from koan.errors import InputError
from koan.posing.layout import without_poses
from koan.stash import Stash
from koan.variants import AnyKoan
from koan.words import CLASSIC_COLOURS


def _if_clear(koan: Koan) -> Koan | None:
    return koan if is_clear(koan, without_poses) else None


class PyramidVocabulary:
    noun = "koan"
    definitions: Mapping[str, str] = DEFINITIONS | SPACE_DEFINITIONS
    extent = "that this set can make"
    hard_sorts: Collection[Sort] = ()

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self.language: Language = PyramidEnglish(stash)
        self.most_pieces = len(stash)

    def world(self, koan: AnyKoan) -> World:
        if not isinstance(koan, Koan):
            raise InputError("That rule is about pyramids, and this is a graph; give a rule and koans of one kind.")
        return KoanWorld(koan, self._stash.colours)

    def search(self, problem: SearchProblem, table: Sequence[AnyKoan], pieces_run_out: bool) -> PyramidSearch:
        return PyramidSearch(problem, self._stash, table, pieces_run_out)

    def small_koans(self, rng: random.Random, posed: bool = False) -> Iterator[DrawnKoan]:
        koans = RandomKoans(self._stash)
        while True:
            plan = koans.small(rng)
            if not posed:
                yield DrawnKoan(plan.koan, partial(built_for_any_rule, plan))
            elif koan := build(plan, without_poses):
                arranged = next(arrangements(koan, rng), koan)
                yield DrawnKoan.ready(_if_clear(arranged) or koan)

    def near_koans(self, table: Sequence[Koan], rng: random.Random, posed: bool) -> Iterator[DrawnKoan]:
        if posed:
            for index, text, koan in changes_in_place(table, self._stash, rng):
                yield DrawnKoan(koan, partial(_if_clear, koan), index, text)
            return
        for index, (text, plan) in table_changes(table, self._stash, rng):
            if self._stash.can_build(plan.koan):
                yield DrawnKoan(plan.koan, partial(built_for_any_rule, plan), index, text)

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
