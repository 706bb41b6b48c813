"""Counterexamples that tell as little as can be beyond their stones."""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from companion.rules.balancing import RAREST, Bools, Pool, Weights, balanced, suspects
from companion.rules.budget import SecondsLeft
from companion.rules.koan_search import BUILD_S, DrawnKoan
from companion.rules.levels import Level, difficulty
from companion.rules.logic import is_measured
from companion.rules.logic.evaluate import World
from companion.rules.pyramids.setting_out import has_close_call
from companion.rules.rule import Rule
from koan.space.outcomes import hangs_on_space
from koan.variants import AnyKoan, AnySet

#: A pool has this many pieces in all, which is about 250 koans. If they must have poses, it has fewer.
_PIECES, _POSED_PIECES = 800, 160
#: A far koan's weight beside a near one's, before they are balanced.
_FAR = 0.0001
#: The same for a koan that has its poses already, and a close call for some rule, beside one that has none.
_CLOSE = 0.01
#: Pairs of easy rules that are joined, to stand for those outside the deck, and how much they count beside the deck.
_PAIRS, _OUTSIDE = 1000, 0.03
#: Koans that may turn out not to suit once they are built. Only for a rule about space do many.
_MOST_DRAWS = 30


def pooled(guess: Rule, table: Sequence[AnyKoan], rng: random.Random) -> Iterator[DrawnKoan]:
    """A pool's worth of koans: each one change from a koan of the table, or with no table small ones."""
    vocabulary = guess.vocabulary
    posed = is_measured(guess.formula)
    left = _POSED_PIECES if posed else _PIECES
    for each in vocabulary.near_koans(table, rng, posed) if table else vocabulary.small_koans(rng, posed):
        if (left := left - len(each.koan)) < 0:
            return
        if not (posed and hangs_on_space(each.koan, guess.holds)):
            yield each


def weighted(pool: Pool, guess: Rule, marked: Sequence[tuple[AnyKoan, bool]]) -> Weights:
    """A weight for each koan as a counterexample to the guess, given the verdicts that students have seen."""
    seen = [(guess.vocabulary.world(koan), verdict) for koan, verdict in marked]
    priors = suspects(guess.stash)
    rules = [rule for rule in priors if all(rule.truth(world, {}) == verdict for world, verdict in seen)]
    joined = _joined(pool, guess.stash, seen)
    shares = np.array([priors[rule] for rule in rules])
    outside = np.full(len(joined), _OUTSIDE * (shares.sum() or 1) / max(len(joined), 1))
    suits = np.vstack([pool.verdicts(rules), joined]) != pool.verdicts([guess])
    start = np.array([_FAR if each.based_on is None else 1.0 for each in pool.candidates])
    start[[has_close_call(each.koan) for each in pool.candidates]] *= _CLOSE
    return balanced(start, np.append(shares, outside), suits)


@cache
def _easy_rules(stash: AnySet) -> list[Rule]:
    return [rule for rule in suspects(stash) if difficulty(rule) is Level.EASY]


def _joined(pool: Pool, stash: AnySet, seen: Sequence[tuple[World, bool]]) -> Bools:
    """The verdicts on the pool of rules such as "A and not B" and "A or B", of those that fit what was seen."""
    easy = _easy_rules(stash)
    stones = np.array([[rule.truth(world, {}) for world, _ in seen] for rule in easy], np.bool_)
    clauses = np.hstack([stones.reshape(len(easy), len(seen)), pool.verdicts(easy)])
    clauses = np.vstack([clauses, ~clauses])
    both = clauses[np.random.default_rng(0).integers(len(clauses), size=(2, _PAIRS if easy else 0))].all(axis=0)
    on_seen, on_pool = np.hsplit(np.vstack([both, ~both]), [len(seen)])
    fits = (on_seen == [verdict for _, verdict in seen]).all(axis=1)
    is_varied = np.minimum(on_pool.sum(axis=1), (~on_pool).sum(axis=1)) > RAREST * len(pool.candidates)
    found: Bools = on_pool[fits & is_varied]
    return found


def balanced_counterexample(
    rule: Rule,
    guess: Rule,
    table: Sequence[AnyKoan],
    candidates: Iterable[DrawnKoan],
    rng: random.Random,
    seconds_left: SecondsLeft,
) -> DrawnKoan | None:
    """One of the candidates on which the rule and the guess disagree, as built. Raises `TooCostlyError`."""
    pool = Pool(candidates, rule.stash)
    guessed = pool.verdicts([guess])[0]
    weights = weighted(pool, guess, [(koan, rule.holds(koan)) for koan in table]) * pool.may_get(rule, ~guessed)
    for _ in range(_MOST_DRAWS):
        if not weights.any() or seconds_left() <= BUILD_S:
            return None
        [index] = rng.choices(range(len(weights)), weights.tolist())
        if koan := pool.gets(index, guess, guessed[index]) and pool.gets(index, rule, not guessed[index]):
            break
        weights[index] = 0
    else:
        return None
    _, _, based_on, change = pool.candidates[index]
    # Keeping the other pieces in place, only when the rule is about their places, would tell that it is.
    is_moved = change and is_measured(rule.formula) and not is_measured(guess.formula)
    return DrawnKoan.ready(koan, based_on, f"{change}, and lay it out as drawn" if is_moved else change)
