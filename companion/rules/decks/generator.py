"""New rules at a chosen level, put together from the language's regular core."""

import random

from companion.rules.errors import RuleError
from companion.rules.levels import LOPSIDED, Level, difficulty, is_lopsided
from companion.rules.logic import Join
from companion.rules.logic.evaluate import compile_truth
from companion.rules.parse import parse_rule
from companion.rules.rule import Rule
from companion.rules.vocabularies import RuleParts, vocabulary_of
from koan.errors import InputError
from koan.stash import CLASSIC
from koan.variants import AnySet

_TRIES = 400


def _wording(level: Level, parts: RuleParts, rng: random.Random) -> str:
    if level is Level.EASY:
        return parts.simple()
    if level is Level.VERY_HARD:
        return f"{parts.amount()} is {rng.choice(('more than', 'equal to', 'at least'))} {parts.amount()}"
    if rng.choice((True, False)):
        return parts.subtle()
    clauses = parts.simple(), parts.simple() if level is Level.MEDIUM else parts.subtle()
    return rng.choice(("{}, and {}", "{}, or {}", "either {}, or {}, but not both")).format(*clauses)


def generate(level: Level, rng: random.Random, stash: AnySet = CLASSIC) -> Rule:
    """A well-balanced rule of that level, worded as its read-back. Raises `InputError` if the set allows none."""
    for _ in range(_TRIES):
        try:
            rule = parse_rule(_wording(level, vocabulary_of(stash).rule_parts(rng), rng), stash)
        except RuleError:
            continue
        if difficulty(rule) is level and not is_lopsided(rule) and not _has_idle_clause(rule):
            return Rule(rule.reading, rule.formula, stash)
    raise InputError(f"No {level} rule was found for this set; choose another level, or type a rule.")


def _has_idle_clause(rule: Rule) -> bool:
    """Whether one part of a rule gives nearly all its verdicts, so that no student could find the other."""
    worlds = rule.vocabulary.language.probes
    parts = rule.formula.parts if isinstance(rule.formula, Join) else ()
    verdicts = [rule.truth(world, {}) for world in worlds]
    for truth in map(compile_truth, parts):
        agreement = sum(truth(world, {}) == verdict for world, verdict in zip(worlds, verdicts, strict=True))
        if not LOPSIDED <= agreement / len(worlds) <= 1 - LOPSIDED:
            return True
    return False
