"""The simple rules that still fit the stones so far: what a careful student could still believe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from companion.rules.logic.evaluate import World
from companion.teaching.analysis.rule_space import Indices, RuleSpace, Weights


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
