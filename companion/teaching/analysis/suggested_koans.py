"""Koans that a round did not have: to split rival rules, to teach with, and to ask about."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from companion.rules import Rule
from companion.rules.logic.evaluate import World
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.clauses import Bools
from companion.teaching.analysis.evidence import FittingRules
from companion.teaching.analysis.rule_space import Weights
from companion.teaching.analysis.vocabularies import analysis_vocabulary
from companion.teaching.records import LoggedKoan
from koan.space.outcomes import hangs_on_space
from koan.variants import AnyKoan, AnySet

#: Koans that are one change from the round's are drawn from this many of its latest, up to this many in all.
_BASES, _NEAR = 12, 180
#: Larger koans are tedious to build, and bury their point.
_MOST_THINGS = 6
# A koan that is like none of the round's must do this much better to be preferred, and each piece costs a little.
_FAR = 0.6
_PER_THING = 0.92
_MOST_LAYOUTS = 8


@dataclass(frozen=True)
class KoanIdea:
    """A koan to suggest. It may be that numbered `based_on` with one `change`, such as "make the small red blue"."""

    koan: AnyKoan
    based_on: int | None = None
    change: str | None = None


class KoanIdeas:
    """Ideas that the set can make: some of the koans one change from `bases`, then the small probes.

    Pyramid koans among them have no poses until they are `built`.
    """

    def __init__(self, bases: Sequence[LoggedKoan], stash: AnySet, rng: random.Random) -> None:
        self._vocabulary = vocabulary_of(stash)
        self._analysis = analysis_vocabulary(stash)
        known = [koan for koan in bases if len(koan.readings) == 1 and len(koan.readings[0]) <= _MOST_THINGS][-_BASES:]
        near = [idea for koan in known for idea in _near(koan, stash, _NEAR // len(known), rng)]
        self._worlds = [self._vocabulary.world(idea.koan) for idea in near]
        self._probes = [
            index
            for index, world in enumerate(self._vocabulary.language.probes)
            if len(world.koan) < _MOST_THINGS and self._analysis.can_make(stash, world.koan)
        ]
        self.all = [*near, *(KoanIdea(self._vocabulary.language.probes[index].koan) for index in self._probes)]
        self.appeal = np.array([(1 if i.change else _FAR) * _PER_THING ** len(i.koan) for i in self.all])

    def verdicts(self, fitting: FittingRules) -> Bools:
        """The rules' verdicts, with shape (rules, candidates)."""
        far = fitting.space.verdicts_on_probes(fitting.rules)[:, self._probes]
        return np.hstack([fitting.space.verdicts(self._worlds, fitting.rules), far]) if self._worlds else far

    def following(self, rule: Rule) -> Bools:
        worlds: list[World] = [*self._worlds, *(self._vocabulary.language.probes[index] for index in self._probes)]
        return np.array([rule.truth(world, {}) for world in worlds], np.bool_)

    def built(self, index: int, verdicts: Callable[[AnyKoan], object]) -> KoanIdea | None:
        """The idea as a koan that stands, if one is found on which no close call could change the `verdicts`."""
        idea = self.all[index]
        koan = self._analysis.lay_out(idea.koan, verdicts)
        if koan and hangs_on_space(idea.koan, verdicts):
            # Its pieces have been turned and spaced afresh, which is more than the one change.
            return KoanIdea(koan)
        return KoanIdea(koan, idea.based_on, idea.change) if koan else None

    def best(self, merit: Weights, verdicts: Callable[[AnyKoan], object]) -> KoanIdea | None:
        """The idea of most merit that can be built, if any has merit at all."""
        order = np.argsort(-merit * self.appeal, kind="stable")[:_MOST_LAYOUTS]
        return next((idea for index in order if merit[index] > 0 and (idea := self.built(index, verdicts))), None)


def _near(base: LoggedKoan, stash: AnySet, most: int, rng: random.Random) -> list[KoanIdea]:
    """Koans that are one change from `base`, and that the set can make."""

    def by_turns(sorts: list[object]) -> list[int]:
        # The first of each sort, then the second, and so on, or the many ways to add a piece would crowd out the rest.
        order = list(range(len(sorts)))
        rng.shuffle(order)
        turns: defaultdict[object, Iterator[int]] = defaultdict(count)
        return sorted(order, key=lambda index: next(turns[sorts[index]]))[:most]

    vocabulary = analysis_vocabulary(stash)
    changes = vocabulary.changes(stash, base.readings[0], by_turns)
    return [KoanIdea(koan, base.number, text) for text, koan in changes if vocabulary.can_make(stash, koan)]
