"""A round's stones applied to the simple rules, one koan at a time: what a careful student could still believe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np

from companion.rules import Rule
from companion.rules.logic.evaluate import World
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.rule_space import Indices, RuleSpace, Weights
from companion.teaching.records import LoggedKoan, RoundRecord
from koan.words import Stone

#: Why a koan cannot count: its pieces are not on record, or as recorded they do not get its stone from the rule.
Gap: TypeAlias = Literal["unrecorded", "at odds"]


@dataclass(frozen=True, eq=False)
class FittingRules:
    """The `rules` that fit, as numbers in the space, simplest first."""

    space: RuleSpace
    rules: Indices

    @classmethod
    def at_first(cls, space: RuleSpace) -> Self:
        return cls(space, np.arange(len(space)))

    def __len__(self) -> int:
        return len(self.rules)

    @cached_property
    def weights(self) -> Weights:
        return self.space.weights[self.rules]

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    def after(self, readings: Sequence[World], white: bool) -> Self:
        """Those that give a koan its stone in any of its plausible readings."""
        fitting = (self.space.verdicts(readings, self.rules) == white).any(axis=1)
        return type(self)(self.space, self.rules[fitting])

    def simplest(self, most: int, without: int | None = None) -> Self:
        return type(self)(self.space, self.rules[self.rules != without][:most])


@dataclass(frozen=True)
class Update:
    koan: LoggedKoan
    gap: Gap | None
    before: FittingRules
    after: FittingRules

    @property
    def ruled_out(self) -> float | None:
        """The share of the weight that the koan removed, if it counted and any was left."""
        return 1 - self.after.weight / self.before.weight if len(self.before) and not self.gap else None


def updates(record: RoundRecord, space: RuleSpace) -> list[Update]:
    """What each koan ruled out. One at odds with the rule is skipped, since it would throw out the rule itself."""
    vocabulary = vocabulary_of(record.stash)
    rule = record.known_rule
    fitting = FittingRules.at_first(space)
    found = []
    for koan in record.koans:
        white = koan.stone is Stone.WHITE
        before = fitting
        worlds = [vocabulary.world(each) for each in koan.readings]
        agreeing = [world for world in worlds if not rule or rule.truth(world, {}) == white]
        gap: Gap | None = "unrecorded" if not worlds else None if agreeing else "at odds"
        fitting = fitting if gap else fitting.after(worlds, white)
        found.append(Update(koan, gap, before, fitting))
    return found


def number_in_space(rule: Rule | None, space: RuleSpace) -> int | None:
    """The number of the simple rule that is this one, as far as the probes can tell."""
    return space.find([rule.truth(world, {}) for world in space.probes]) if rule else None
