"""Pyramid koans that are drawn with no regard to any rule: small ones, and those one change from the table's."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

from companion.rules.koan_search import DrawnKoan
from companion.rules.pyramids.arranging import arrangements, changed_in_place
from companion.rules.pyramids.building import build, is_clear
from companion.rules.pyramids.changes import CHANGERS, Change
from companion.rules.pyramids.random_koans import RandomKoans
from companion.rules.pyramids.setting_out import built_for_any_rule
from koan.core import Koan
from koan.geometry.claims import overruled
from koan.posing.blueprint import blueprint_of
from koan.posing.layout import without_poses
from koan.stash import Stash

_CHANGES_IN_PLACE = 150


def small_candidates(stash: Stash, rng: random.Random, posed: bool) -> Iterator[DrawnKoan]:
    koans = RandomKoans(stash)
    while True:
        plan = koans.small(rng)
        if not posed:
            yield DrawnKoan(plan.koan, partial(built_for_any_rule, plan))
        elif koan := build(plan, without_poses):
            arranged = next(arrangements(koan, rng), koan)
            yield DrawnKoan.ready(_if_clear(arranged) or koan)


def near_candidates(table: Sequence[Koan], stash: Stash, rng: random.Random, posed: bool) -> Iterator[DrawnKoan]:
    if posed:
        for index, text, koan in changes_in_place(table, stash, rng):
            yield DrawnKoan(koan, partial(_if_clear, koan), index, text)
        return
    for index, (text, plan) in table_changes(table, stash, rng):
        if stash.can_build(plan.koan):
            yield DrawnKoan(plan.koan, partial(built_for_any_rule, plan), index, text)


def _if_clear(koan: Koan) -> Koan | None:
    return koan if is_clear(koan, without_poses) else None


def table_changes(table: Sequence[Koan], stash: Stash, rng: random.Random | None) -> Iterator[tuple[int, Change]]:
    """Each change with its koan's index: in order, or with `rng` from a koan and a kind picked afresh each time."""
    every = [(index, blueprint_of(koan)) for index, koan in reversed(list(enumerate(table)))]
    plans = [(index, plan) for index, plan in every if plan.koan == without_poses(table[index])]
    lists = [(index, changer(plan, stash.colours)) for changer in CHANGERS for index, plan in plans]
    if rng is None:
        yield from ((index, change) for index, changes in lists for change in changes)
        return
    left: dict[int, list[Change]] = {}
    places = list(range(len(lists)))
    while places:
        index, changes = lists[place := rng.choice(places)]
        if place not in left:
            left[place] = list(changes)
        if left[place]:
            yield index, left[place].pop(rng.randrange(len(left[place])))
        else:
            places.remove(place)


def changes_in_place(table: Sequence[Koan], stash: Stash, rng: random.Random) -> Iterator[tuple[int, str, Koan]]:
    """Random changes that leave the other pieces where they are, each with its koan's index and in words."""
    placed = [i for i, koan in enumerate(table) if koan.solids and not any(each.pose_unsure for each in koan)]
    for _ in range(_CHANGES_IN_PLACE if placed else 0):
        start = table[index := rng.choice(placed)]
        change = None if overruled(start) else changed_in_place(start, stash.colours, rng)
        if change and stash.can_build(change[1]):
            yield index, *change
