"""Weights for choosing one koan that suits a fixed rule, so that it tells as little as can be beyond its stone.

The first random koan that suits would tell more: the fewer that suit a rule, the likelier it is to have chosen this
one. So a pool of koans is drawn with no regard to the rule, and is weighted so that those that suit each rule that a
student may suspect weigh the same in all. Any of those rules that a koan suits then chooses it equally often.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from companion.rules.decks import builtin_deck
from companion.rules.koan_search import DrawnKoan
from companion.rules.levels import share_white
from companion.rules.logic import Formula, Is, Trait, is_measured
from companion.rules.logic.normal import rebuild
from companion.rules.rule import Rule
from companion.rules.vocabularies import vocabulary_of
from koan.space.outcomes import hangs_on_space
from koan.variants import AnyKoan, AnySet

Bools: TypeAlias = NDArray[np.bool_]
Weights: TypeAlias = NDArray[np.float64]

#: With these, totals that can be made equal are within about 1% of each other.
_ROUNDS, _MOMENTUM = 100, 0.9
#: No choice's weight falls below this, so a rule that nobody suspects has choices too.
_LEAST_WEIGHT = 1e-10
#: A variant with a rarer stone than this is left out, since it would have every rule show its few odd koans.
RAREST = 0.04
#: How much a variant in size or posture counts beside a rule of the deck, where not all totals can be equal.
_LESSER = 0.02


@cache
def suspects(stash: AnySet) -> dict[Rule, float]:
    """The rules to balance, with how much each counts: the deck's, and those with their colours or the like swapped."""
    deck = builtin_deck(stash).rules
    found = dict.fromkeys(deck, 1.0)
    for place, values in enumerate(vocabulary_of(stash).language.values.values()):
        # These are the swaps that a lesson gives its tables.
        for order in (each[i:] + each[:i] for each in ([*values], [*values][::-1]) for i in range(len(values))):
            swap = dict(zip(values, order, strict=True))
            for rule in deck:
                variant = Rule("", rebuild(rule.formula, {}, atom=partial(_swapped, swap)), stash)
                if variant not in found and RAREST < share_white(variant) < 1 - RAREST:
                    found[variant] = _LESSER if place else 1.0
    return found


def _swapped(swap: dict[Trait, Trait], atom: Formula) -> Formula:
    return replace(atom, trait=swap.get(atom.trait, atom.trait)) if isinstance(atom, Is) else atom


def balanced(start: Weights, priors: Weights, suits: Bools) -> Weights:
    """Weights near `start`, under which the koans that suit each rule add up alike, or as nearly as can be.

    Koan `i` suits rule `r` if `suits[r, i]`. It scales iteratively, which minimises what the choice tells of the rule
    beyond that it suits, given the `priors`.
    """
    served = suits.any(axis=1)
    rows, shares = suits[served].astype(np.float32), priors[served].astype(np.float32)
    wanted = shares @ rows + 1e-12
    weights = start.astype(np.float32)
    step = np.zeros_like(wanted)
    for _ in range(_ROUNDS):
        step = _MOMENTUM * step + np.log((shares / (rows @ weights) @ rows + 1e-12) / wanted)
        weights = np.clip(weights * np.exp(step.clip(-5, 5)), _LEAST_WEIGHT, 1e6)
    return weights.astype(np.float64)


class Pool:
    """Koans that were drawn with no regard to the rule. One is built only when it is chosen."""

    def __init__(self, candidates: Iterable[DrawnKoan], stash: AnySet) -> None:
        self.candidates = list(candidates)
        self._worlds = [vocabulary_of(stash).world(each.koan) for each in self.candidates]
        self._built: dict[int, AnyKoan | None] = {}

    def verdicts(self, rules: Sequence[Rule]) -> Bools:
        """The rules' verdicts, with shape (rules, koans)."""
        found = [[rule.truth(world, {}) for world in self._worlds] for rule in rules]
        return np.array(found, np.bool_).reshape(len(rules), len(self._worlds))

    def may_get(self, rule: Rule, verdicts: Bools | bool) -> Bools:
        """Which koans get these verdicts, or might once their pieces have places."""
        found: Bools = self.verdicts([rule])[0] == verdicts
        if is_measured(rule.formula):
            found |= np.array([hangs_on_space(each.koan, rule.holds) for each in self.candidates], np.bool_)
        return found

    def _build(self, index: int) -> AnyKoan | None:
        if index not in self._built:
            self._built[index] = self.candidates[index].build()
        return self._built[index]

    def gets(self, index: int, rule: Rule, verdict: bool) -> AnyKoan | None:
        """A koan as built, if it can be, and clearly gets the verdict."""
        koan = self._build(index)
        return koan if koan and rule.holds(koan) == verdict and not hangs_on_space(koan, rule.holds) else None
