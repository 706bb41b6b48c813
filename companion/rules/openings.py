"""Opening koans that tell no more than their stones do: with the same luck, every rule that fits them shows them."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from companion.rules.balancing import Pool, suspects
from companion.rules.koan_search import DrawnKoan
from companion.rules.pyramids.setting_out import has_close_call
from companion.rules.rule import Rule
from companion.rules.vocabularies import vocabulary_of
from koan.core import Koan
from koan.stash import Stash, pieces_used
from koan.variants import AnyKoan, AnySet

_POOL = 100
#: Koans with one stone that are shown before one with the other is searched for.
MOST_TRIED = 6


def split_pair(rule: Rule, rng: random.Random) -> tuple[AnyKoan, AnyKoan] | None:
    """Two small koans drawn at random, white first, if the rule happens to give them different stones."""
    first, second = islice(filter(None, map(_built, rule.vocabulary.small_koans(rng))), 2)
    if rule.holds(first) == rule.holds(second):
        return None
    return (first, second) if rule.holds(first) else (second, first)


def _built(drawn: DrawnKoan) -> AnyKoan | None:
    """With no close call for any rule. One that was let through would show that this rule does not hang on it."""
    koan = drawn.build()
    return koan if koan and not has_close_call(koan) else None


def can_build_together(koans: Iterable[AnyKoan], stash: AnySet) -> bool:
    pyramids = (koan for koan in koans if isinstance(koan, Koan))
    return not isinstance(stash, Stash) or pieces_used(pyramids) <= stash.free()


def koans_to_try(stash: AnySet, rng: random.Random) -> Iterator[AnyKoan]:
    """Small koans, each the likeliest to get another stone than all before it, until the set's pieces run out."""
    pool = Pool(islice(vocabulary_of(stash).small_koans(rng), _POOL), stash)
    white = pool.verdicts([*suspects(stash)])
    unsplit = np.array([*suspects(stash).values()])
    # The first is the one that the most rules tell from some other.
    gains = np.einsum("r,rij->ij", unsplit, white[:, :, None] != white[:, None]).max(axis=1)
    left = np.ones(_POOL, np.bool_)
    splits = None
    tried: list[AnyKoan] = []
    while left.any():
        index = int(np.where(left, gains, -1).argmax())
        left[index] = False
        drawn = pool.candidates[index]
        if can_build_together([*tried, drawn.koan], stash) and (koan := _built(drawn)):
            yield koan
            tried.append(koan)
            splits = white != white[:, [index]] if splits is None else splits
            unsplit = unsplit * ~splits[:, index]
            gains = unsplit @ splits


def opening_from(koans: Iterable[AnyKoan], rule: Rule) -> tuple[AnyKoan, ...]:
    """Which of the `koans_to_try` to show for a rule that is fixed. They may all have one stone.

    If the first three differ, then going round them a white is followed by a black at just one place, whichever stone
    the third has. Only those two are shown. Otherwise every koan that was tried is, as leaving one out would tell its
    stone to whoever knew that.
    """
    left = iter(koans)
    tried = list(islice(left, 3))
    for first, second in zip(tried, tried[1:] + tried[:1], strict=True):
        if rule.holds(first) and not rule.holds(second):
            return first, second
    for koan in islice(left, MOST_TRIED - len(tried)):
        tried.append(koan)
        if rule.holds(koan) != rule.holds(tried[0]):
            break
    return tuple(tried)
