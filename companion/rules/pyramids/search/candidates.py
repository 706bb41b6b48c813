"""The pyramid koans that are one change from the table's, drawn with no regard to any rule."""

import random
from collections.abc import Iterator, Sequence

from companion.rules.pyramids.arranging import changed_in_place
from companion.rules.pyramids.changes import CHANGERS, Change
from koan.core import Koan
from koan.geometry.claims import overruled
from koan.posing.blueprint import blueprint_of
from koan.posing.layout import without_poses
from koan.stash import Stash

_CHANGES_IN_PLACE = 150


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
