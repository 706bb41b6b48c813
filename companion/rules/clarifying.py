"""What to ask of someone who has worded a rule or a guess. Only their words decide it, never a rule in play."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from companion.rules.budget import SecondsLeft, deadline, shared_budget
from companion.rules.english.interpretations import constant_verdict
from companion.rules.errors import TooCostlyError
from companion.rules.koan_search import Impossible, KoanSearch, SearchProblem
from companion.rules.logic import Const, Formula
from companion.rules.logic.normal import disj, join, negate
from companion.rules.rule import Rule
from koan.variants import AnyKoan

#: The koan with the fewest pieces of so many is the one to ask about.
_DRAWS = 6


@dataclass(frozen=True)
class OneSided:
    """Every koan gets the same `verdict`. Unless that is `proved`, no koan was found that gets the other."""

    verdict: bool
    proved: bool


def seems_one_sided(rule: Rule) -> bool:
    """Whether the probe koans all get one verdict. It is quick, and only then has `one_sided` anything to search."""
    return _probes_verdict(rule) is not None


def one_sided(rule: Rule, *, seconds_left: SecondsLeft) -> OneSided | None:
    """Whether no koan follows a rule, or every koan does. Such a guess can never be right."""
    if (verdict := _probes_verdict(rule)) is None:
        return None
    if isinstance(rule.formula, Const):
        return OneSided(verdict, proved=True)
    formula = negate(rule.formula) if verdict else rule.formula
    problem = SearchProblem(formula, rule.holds, lambda koan: rule.holds(koan) != verdict, seconds_left)
    found = _found(rule.vocabulary.search(problem, (), pieces_run_out=False), seconds_left)
    return OneSided(verdict, proved=found is not None) if found is None or isinstance(found, Impossible) else None


def koan_telling_apart(rules: Sequence[Rule], *, seconds_left: SecondsLeft) -> AnyKoan | None:
    """A small koan that follows some of the rules and not the others, if one is found. It is the same each time."""

    def verdicts(koan: AnyKoan) -> tuple[bool, ...]:
        return tuple(rule.holds(koan) for rule in rules)

    first, *others = rules
    differ: Formula = disj(*(join("xor", (first.formula, other.formula)) for other in others))
    problem = SearchProblem(differ, verdicts, lambda koan: len(set(verdicts(koan))) > 1, seconds_left)
    found = _found(first.vocabulary.search(problem, (), pieces_run_out=False), seconds_left)
    return None if isinstance(found, Impossible) else found


def _probes_verdict(rule: Rule) -> bool | None:
    with shared_budget():
        return constant_verdict(rule.formula, rule.vocabulary.language)


def _found(search: KoanSearch[AnyKoan], seconds_left: SecondsLeft) -> AnyKoan | Impossible | None:
    with deadline(seconds_left), suppress(TooCostlyError):
        drawn = takewhile(bool, (search.random_small(random.Random(seed)) for seed in range(_DRAWS)))
        return min(filter(None, drawn), key=len, default=None) or search.smallest()
    return None
