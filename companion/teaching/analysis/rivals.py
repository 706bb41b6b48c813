"""The simplest rules that a round never ruled out, and koans that would have."""

import random
from dataclasses import dataclass

import numpy as np

from companion.game.words import stone_for
from companion.rules import Rule
from companion.teaching.analysis.evidence import FittingRules
from companion.teaching.analysis.suggested_koans import KoanIdea, KoanIdeas
from companion.teaching.records import RoundRecord
from koan.variants import AnyKoan, AnySet
from koan.words import Stone

RIVALS = 5
_SPLITS = 3


@dataclass(frozen=True)
class Rival:
    """A rule that was never ruled out, and the `letter` that a debrief calls it by."""

    letter: str
    rule: Rule


@dataclass(frozen=True)
class Split:
    """A koan, the rivals that make it `white` and `black`, and its `stone` if the engine knows the round's rule."""

    idea: KoanIdea
    stone: Stone | None
    white: tuple[Rival, ...]
    black: tuple[Rival, ...]

    @property
    def refuted(self) -> tuple[Rival, ...]:
        return () if self.stone is None else self.black if self.stone is Stone.WHITE else self.white


def rules_of(fitting: FittingRules, stash: AnySet) -> list[Rule]:
    return [Rule("", fitting.space.formula(number), stash) for number in fitting.rules]


def rivals_and_splits(
    record: RoundRecord, fitting: FittingRules, own: int | None
) -> tuple[tuple[Rival, ...], tuple[Split, ...]]:
    """The rivals of the round's rule, which is number `own` in the space, and koans that tell them apart.

    Each koan refutes as many of the rivals still left as one can. If the engine does not know the rule, there is one
    koan, which divides them most evenly.
    """
    simplest = fitting.simplest(RIVALS, without=own)
    rule = record.known_rule
    rivals = tuple(Rival(chr(ord("A") + i), each) for i, each in enumerate(rules_of(simplest, record.stash)))
    if not rivals:
        return (), ()

    def verdicts(koan: AnyKoan) -> list[bool]:
        return [each.holds(koan) for each in (*(rival.rule for rival in rivals), *filter(None, [rule]))]

    def split(idea: KoanIdea) -> Split:
        white = tuple(rival for rival in rivals if rival.rule.holds(idea.koan))
        stone = stone_for(rule.holds(idea.koan)) if rule else None
        return Split(idea, stone, white, tuple(rival for rival in rivals if rival not in white))

    candidates = KoanIdeas(record.koans, record.stash, random.Random(0))
    white = candidates.verdicts(simplest)
    if not rule:
        idea = candidates.best(np.minimum(white.sum(axis=0), (~white).sum(axis=0)).astype(np.float64), verdicts)
        return rivals, (split(idea),) if idea else ()
    splits: list[Split] = []
    wrong = white != candidates.following(rule)
    standing = np.ones(len(rivals))
    while len(splits) < _SPLITS and (idea := candidates.best(standing @ wrong, verdicts)):
        splits.append(split(idea))
        standing[[rivals.index(rival) for rival in splits[-1].refuted]] = 0
    return rivals, tuple(splits)
