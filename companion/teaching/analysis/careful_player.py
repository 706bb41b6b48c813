"""Plays a finished round again as a careful player would, to give a real one something to measure against."""

import random
from dataclasses import dataclass

import numpy as np

from companion.game.words import Purpose
from companion.rules.budget import shared_budget
from companion.teaching.analysis.evidence import FittingRules, number_in_space, updates
from companion.teaching.analysis.rule_space import space_for
from companion.teaching.analysis.suggested_koans import KoanIdeas
from companion.teaching.records import RoundRecord

#: The simplest rules that fit stand in for them all when a koan is chosen.
_WEIGHED = 2000
#: It guesses a rule once that has this share of the weight.
_SURE = 0.5


@dataclass(frozen=True)
class Score:
    """The koans after the opening, counterexamples included, that a round `took` and a `careful` player needs.

    If the rule is not a simple one, `careful` is what it takes to find that out, and so `is_lower_bound`.
    """

    took: int
    careful: int
    is_lower_bound: bool


@shared_budget()
def score(record: RoundRecord) -> Score:
    """Starts from the round's opening koans, and tests whichever small koan best halves the rules that still fit."""
    record.require_revealed("score")
    rule = record.known_rule
    assert rule, "The app is master only of rules that it can judge."
    space = space_for(record.stash)
    own = number_in_space(rule, space)
    stones = np.array([rule.truth(world, {}) for world in space.probes])
    small = KoanIdeas((), record.stash, random.Random(0))
    probe_of = {world.koan: index for index, world in enumerate(space.probes)}
    testable = [probe_of[each.koan] for each in small.all]
    openers = sum(koan.purpose is Purpose.OPENING for koan in record.koans)
    fitting = updates(record, space)[openers - 1].after
    koans = 0
    while len(fitting):
        probe = _best_test(fitting, testable)
        if probe is None:
            if fitting.rules[0] == own:
                break
            # A wrong guess. No two rules of the space agree on every probe, so one is a counterexample.
            probe = int(np.argmax(space.verdicts_on_probes(fitting.rules[:1])[0] != stones))
        fitting = fitting.after([space.probes[probe]], bool(stones[probe]))
        koans += 1
    return Score(len(record.koans) - openers, koans, own is None)


def _best_test(fitting: FittingRules, testable: list[int]) -> int | None:
    """The probe to test next, or None if it is time to guess the likeliest rule."""
    likely = fitting.simplest(_WEIGHED)
    if likely.weights[0] > _SURE * fitting.weight:
        return None
    verdicts = likely.space.verdicts_on_probes(likely.rules)[:, testable]
    lesser_share = np.minimum(likely.weights @ verdicts, likely.weights @ ~verdicts)
    return testable[int(lesser_share.argmax())] if lesser_share.any() else None
