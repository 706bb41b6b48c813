"""Opening koans that are drawn with no regard to the rule, and so tell no more than their stones do."""

import random

from companion.rules.graphs.random_graphs import RandomGraphs
from companion.rules.pyramids.building import build
from companion.rules.pyramids.random_koans import RandomKoans
from companion.rules.rule import Rule
from koan.posing.layout import without_poses
from koan.stash import Stash
from koan.variants import AnyKoan


def split_pair(rule: Rule, rng: random.Random) -> tuple[AnyKoan, AnyKoan] | None:
    """Two small koans drawn at random, white first, if the rule happens to give them different stones.

    Pyramids must stand with no close call at all, since one that was let through would show that the rule ignores it.
    """
    pair: list[AnyKoan]
    if isinstance(rule.stash, Stash):
        plans = [RandomKoans(rule.stash).small(rng) for _ in range(2)]
        if rule.holds(plans[0].koan) == rule.holds(plans[1].koan):
            return None
        pair = [koan for plan in plans if (koan := build(plan, without_poses))]
    else:
        pair = [RandomGraphs().small(rng) for _ in range(2)]
    by_verdict = {rule.holds(koan): koan for koan in pair}
    return (by_verdict[True], by_verdict[False]) if len(by_verdict) == 2 else None
