"""The simplest rules that a round never ruled out, and koans that would have."""

import random
from dataclasses import dataclass

import numpy as np

from companion.game.words import stone_for
from companion.rules import Rule
from companion.teaching.analysis.fitting_rules import Beliefs
from companion.teaching.analysis.suggested_koans import Idea, Ideas
from companion.teaching.records import RoundRecord
from koan.variants import AnyKoan, AnySet
from koan.words import Stone

RIVALS, _SPLITS = 5, 3


@dataclass(frozen=True)
class Rival:
    """`letter` is what a debrief calls it."""

    letter: str
    rule: Rule


@dataclass(frozen=True)
class Split:
    """A koan, the rivals that make it `white` and `black`, and its `stone` if the engine knows the round's rule."""

    idea: Idea
    stone: Stone | None
    white: tuple[Rival, ...]
    black: tuple[Rival, ...]

    @property
    def refuted(self) -> tuple[Rival, ...]:
        return () if self.stone is None else self.black if self.stone is Stone.WHITE else self.white


def rules_of(beliefs: Beliefs, stash: AnySet) -> list[Rule]:
    return [Rule("", beliefs.space.formula(number), stash) for number in beliefs.rules]


def rivals_and_splits(
    record: RoundRecord, beliefs: Beliefs, own: int | None, rng: random.Random
) -> tuple[tuple[Rival, ...], tuple[Split, ...]]:
    """`own` is the round's rule, as a number in the space.

    Each koan refutes as many of the rivals still left as one can. If the engine does not know the rule, there is one
    koan, which divides them most evenly.
    """
    simplest, rule = beliefs.simplest(RIVALS, without=own), record.known_rule
    rivals = tuple(Rival(chr(ord("A") + i), each) for i, each in enumerate(rules_of(simplest, record.stash)))
    if not rivals:
        return (), ()

    def verdicts(koan: AnyKoan) -> list[bool]:
        return [each.holds(koan) for each in (*(rival.rule for rival in rivals), *filter(None, [rule]))]

    def split(idea: Idea) -> Split:
        white = tuple(rival for rival in rivals if rival.rule.holds(idea.koan))
        stone = stone_for(rule.holds(idea.koan)) if rule else None
        return Split(idea, stone, white, tuple(rival for rival in rivals if rival not in white))

    ideas = Ideas(record.koans, record.stash, rng)
    white = ideas.verdicts(simplest)
    if not rule:
        idea = ideas.best(np.minimum(white.sum(axis=0), (~white).sum(axis=0)).astype(np.float64), verdicts)
        return rivals, (split(idea),) if idea else ()
    splits: list[Split] = []
    wrong, standing = white != ideas.following(rule), np.ones(len(rivals))
    while len(splits) < _SPLITS and (idea := ideas.best(standing @ wrong, verdicts)):
        splits.append(split(idea))
        standing[[rivals.index(rival) for rival in splits[-1].refuted]] = 0
    return rivals, tuple(splits)
