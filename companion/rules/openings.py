"""Opening koans that are drawn with no regard to the rule, and so tell no more than their stones do."""

import random

from companion.rules.rule import Rule
from koan.space.outcomes import hangs_on_space
from koan.variants import AnyKoan


def split_pair(rule: Rule, rng: random.Random) -> tuple[AnyKoan, AnyKoan] | None:
    """Two small koans drawn at random, white first, if the rule happens to give them different stones."""
    pair = rule.vocabulary.random_pair(rng, lambda first, second: rule.holds(first) != rule.holds(second))
    by_verdict = {rule.holds(koan): koan for koan in pair if not hangs_on_space(koan, rule.holds)}
    return (by_verdict[True], by_verdict[False]) if len(by_verdict) == 2 else None
