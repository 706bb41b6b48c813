"""New rules at a chosen level, put together from the language's regular core."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable

from companion.rules.errors import RuleError
from companion.rules.graphs.menus import FORMS, THINGS
from companion.rules.levels import Level, difficulty
from companion.rules.logic import Join
from companion.rules.logic.evaluate import compile_truth
from companion.rules.parse import parse_rule
from companion.rules.reviews import LOPSIDED, is_lopsided
from companion.rules.rule import Rule
from koan.errors import InputError
from koan.stash import CLASSIC, Stash
from koan.variants import AnySet
from koan.words import Size

_TRIES = 400


class _Words(ABC):
    """Random parts of one rule."""

    def __init__(self, rng: random.Random) -> None:
        self.pick = rng.choice

    @abstractmethod
    def amount(self) -> str: ...

    @abstractmethod
    def simple(self) -> str: ...

    @abstractmethod
    def subtle(self) -> str: ...

    def joined(self, first: str, second: str) -> str:
        return self.pick(("{}, and {}", "{}, or {}", "either {}, or {}, but not both")).format(first, second)

    def rule(self, level: Level) -> str:
        if level is Level.EASY:
            return self.simple()
        if level is Level.VERY_HARD:
            return f"{self.amount()} is {self.pick(('more than', 'equal to', 'at least'))} {self.amount()}"
        if self.pick((True, False)):
            return self.subtle()
        return self.joined(self.simple(), self.simple() if level is Level.MEDIUM else self.subtle())


class _GraphWords(_Words):
    def amount(self) -> str:
        return f"the number of {self.pick(THINGS)}"

    def simple(self) -> str:
        return self.pick(self.pick(FORMS).wordings)

    subtle = simple


class _PyramidWords(_Words):
    """No two of its adjectives are the same."""

    def __init__(self, rng: random.Random, stash: Stash) -> None:
        super().__init__(rng)
        self._unused = [*stash.colours, *Size, "upright", "flat", "ungrounded"]
        rng.shuffle(self._unused)

    def adjective(self) -> str:
        return str(self._unused.pop())

    def count(self) -> str:
        return self.pick(("at least 2", "exactly 1", "exactly 2", "at least 3", "at most 1"))

    def verb(self) -> str:
        return self.pick(("touches", "points at", "rests on", "is larger than", "is pointed at by"))

    def aspect(self) -> str:
        return self.pick(("colour", "size", "orientation"))

    def amount(self) -> str:
        return self.pick(("the number of {} pieces", "the pip total of the {} pieces")).format(self.adjective())

    def simple(self) -> str:
        forms: tuple[Callable[[], str], ...] = (
            lambda: f"there is {self.pick(('at least one', 'no'))} {self.adjective()} piece",
            lambda: f"there is at least one {self.adjective()} {self.adjective()} piece",
            lambda: f"there are {self.count()} {self.adjective()} pieces",
            lambda: f"every piece is {self.adjective()}",
            lambda: f"the number of {self.aspect()}s is {self.pick(('exactly 1', 'exactly 2', 'at least 3'))}",
            lambda: f"{self.pick(('some', 'no'))} piece {self.verb()} a piece",
        )
        return self.pick(forms)()

    def subtle(self) -> str:
        forms: tuple[Callable[[], str], ...] = (
            lambda: f"{self.amount()} is {self.pick(('odd', 'even', 'at least 4', 'exactly 3'))}",
            lambda: f"every {self.adjective()} piece is {self.adjective()}",
            lambda: f"some {self.adjective()} piece {self.verb()} a piece",
            lambda: f"some {self.adjective()} piece {self.verb()} some {self.adjective()} piece",
            lambda: f"every {self.adjective()} piece {self.verb()} a piece",
            lambda: f"some piece {self.pick(('touches', 'points at'))} a piece of the same {self.aspect()}",
            lambda: f"{self.amount()} is {self.pick(('prime', 'a multiple of 3'))}",
            lambda: f"all the {self.pick(('largest', 'smallest'))} pieces are {self.adjective()}",
        )
        return self.pick(forms)()


def generate(level: Level, rng: random.Random, stash: AnySet = CLASSIC) -> Rule:
    """A well-balanced rule of that level, worded as its read-back. Raises `InputError` if the set allows none."""
    for _ in range(_TRIES):
        try:
            words = _PyramidWords(rng, stash) if isinstance(stash, Stash) else _GraphWords(rng)
            rule = parse_rule(words.rule(level), stash)
        except RuleError:
            continue
        if difficulty(rule) is level and not is_lopsided(rule) and not _has_idle_clause(rule):
            return Rule(rule.reading, rule.formula, stash)
    raise InputError(f"No {level} rule was found for this set; choose another level, or type a rule.")


def _has_idle_clause(rule: Rule) -> bool:
    """Whether one part of a rule gives nearly all its verdicts, so that no student could find the other."""
    worlds = rule.variant.probes
    parts = rule.formula.parts if isinstance(rule.formula, Join) else ()
    verdicts = [rule.truth(world, {}) for world in worlds]
    for truth in map(compile_truth, parts):
        agreement = sum(truth(world, {}) == verdict for world, verdict in zip(worlds, verdicts, strict=True))
        if not LOPSIDED <= agreement / len(worlds) <= 1 - LOPSIDED:
            return True
    return False
