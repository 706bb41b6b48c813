"""Koans that a round did not have: to split rival rules, to teach with, and to ask about."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from companion.rules import Rule
from companion.rules.graphs.changes import neighbours
from companion.rules.logic.evaluate import World
from companion.rules.pyramids.building import build
from companion.rules.pyramids.changes import CHANGERS
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.clauses import Bools
from companion.teaching.analysis.fitting_rules import Beliefs
from companion.teaching.analysis.rule_space import Weights
from companion.teaching.records import LoggedKoan
from koan.core import Koan
from koan.graphs import Graph
from koan.posing.blueprint import blueprint_of
from koan.posing.layout import without_poses
from koan.stash import Stash
from koan.variants import AnyKoan, AnySet

_T = TypeVar("_T")
#: Koans that are one change from the round's are drawn from this many of its latest, up to this many in all.
_BASES, _NEAR = 12, 180
#: Larger koans are tedious to build, and bury their point.
_MOST_THINGS = 6
# A koan that is like none of the round's must do this much better to be preferred, and each piece costs a little.
_FAR, _PER_THING = 0.6, 0.92
_MOST_LAYOUTS = 8


@dataclass(frozen=True)
class Idea:
    """It may be the koan numbered `based_on` with one `change`, such as "make the small red blue"."""

    koan: AnyKoan
    based_on: int | None = None
    change: str | None = None


class Ideas:
    """Candidates that the set can make: some of the koans one change from `bases`, then the small probes.

    Pyramid koans among them have no poses until they are `built`.
    """

    def __init__(self, bases: Sequence[LoggedKoan], stash: AnySet, rng: random.Random) -> None:
        self._vocabulary = vocabulary_of(stash)
        self._stash = stash
        known = [koan for koan in bases if len(koan.readings) == 1 and len(koan.readings[0]) <= _MOST_THINGS][-_BASES:]
        near = [idea for koan in known for idea in _near(koan, stash, _NEAR // len(known), rng)]
        self._worlds = [self._vocabulary.world(idea.koan) for idea in near]
        self._probes = [
            index
            for index, world in enumerate(self._vocabulary.probes)
            if len(world.koan) < _MOST_THINGS and _can_make(stash, world.koan)
        ]
        self.all = [*near, *(Idea(self._vocabulary.probes[index].koan) for index in self._probes)]
        self.appeal = np.array([(1 if i.change else _FAR) * _PER_THING ** len(i.koan) for i in self.all])

    def verdicts(self, beliefs: Beliefs) -> Bools:
        """Shape (rules, ideas)."""
        far = beliefs.space.verdicts_on_probes(beliefs.rules)[:, self._probes]
        return np.hstack([beliefs.space.verdicts(self._worlds, beliefs.rules), far]) if self._worlds else far

    def following(self, rule: Rule) -> Bools:
        worlds: list[World] = [*self._worlds, *(self._vocabulary.probes[index] for index in self._probes)]
        return np.array([rule.truth(world, {}) for world in worlds], np.bool_)

    def built(self, index: int, verdicts: Callable[[AnyKoan], object]) -> Idea | None:
        """The idea as a koan that stands, if one is found on which no close call could change the `verdicts`."""
        idea = self.all[index]
        if isinstance(idea.koan, Graph):
            return idea
        koan = build(blueprint_of(idea.koan), verdicts)
        return Idea(koan, idea.based_on, idea.change) if koan and verdicts(koan) == verdicts(idea.koan) else None

    def best(self, merit: Weights, verdicts: Callable[[AnyKoan], object]) -> Idea | None:
        """The idea of most merit that can be built, if any has merit at all."""
        order = np.argsort(-merit * self.appeal, kind="stable")[:_MOST_LAYOUTS]
        return next((idea for index in order if merit[index] > 0 and (idea := self.built(index, verdicts))), None)


def _can_make(stash: AnySet, koan: AnyKoan) -> bool:
    return not (isinstance(stash, Stash) and isinstance(koan, Koan)) or stash.can_build(koan)


def _near(base: LoggedKoan, stash: AnySet, most: int, rng: random.Random) -> Iterator[Idea]:
    """Every kind of change gets its turn, or the many ways to add a piece would crowd out the rest."""
    koan = base.readings[0]
    if isinstance(koan, Graph):
        changes = list(neighbours(koan))
        rng.shuffle(changes)
        for text, graph in _by_turns(changes, lambda change: change[0].split()[0])[:most]:
            yield Idea(graph, base.number, text)
    elif isinstance(stash, Stash) and (plan := blueprint_of(koan)).koan == without_poses(koan):
        plans = [(kind, change) for kind, changer in enumerate(CHANGERS) for change in changer(plan, stash.colours)]
        rng.shuffle(plans)
        for _, change in _by_turns(plans, lambda each: each[0])[:most]:
            if stash.can_build(change.result.koan):
                yield Idea(change.result.koan, base.number, change.text)


def _by_turns(items: Sequence[_T], kind: Callable[[_T], object]) -> list[_T]:
    """The first of each kind, then the second of each, and so on."""
    seen: Counter[object] = Counter()

    def turn(item: _T) -> int:
        seen[kind(item)] += 1
        return seen[kind(item)]

    return sorted(items, key=turn)
