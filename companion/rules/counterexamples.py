"""Choosing among counterexamples: near a koan on the table or far from all, and from the pieces that are free."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from companion.rules.pyramids.changes import CHANGERS, Change, contacts, moves, recolourings, resizings
from companion.rules.pyramids.random_koans import RandomKoans
from companion.rules.pyramids.search import Quest
from companion.rules.vocabularies import distance
from koan.core import Koan
from koan.posing.blueprint import Blueprint, blueprint_of
from koan.posing.builders import Kind
from koan.posing.layout import without_poses
from koan.stash import pieces_used
from koan.variants import AnyKoan

# Changes looked at, at a fifth of a millisecond each, and layouts tried, before the smallest counterexample will do.
_MOST_CHANGES, _MOST_LAYOUTS = 3000, 5
# An unhelpful koan is this many random changes from the smallest, and has at most this many more pieces.
_WANDER, _CLUTTER = 6, 3
#: Small koans drawn at random before one is sought in earnest, and random changes to that one, for each of its pieces.
DRAWS, VARIATIONS = 400, 8


class Style(StrEnum):
    HELPFUL = "helpful"
    SMALLEST = "smallest"
    UNHELPFUL = "unhelpful"


@dataclass(frozen=True)
class Counterexample:
    """A graph, or a koan with poses, on which the rule and the guess disagree.

    `break_down` are the koans whose pieces it needs, and `based_on` the one that it is a single `change` from, as
    indices into the table.
    """

    koan: AnyKoan
    follows_rule: bool
    break_down: tuple[int, ...] = ()
    based_on: int | None = None
    change: str | None = None


def _lacking(kinds: Sequence[Kind], free: Counter[Kind]) -> int:
    return (Counter(kinds) - free).total()


def _changes(
    quest: Quest, plans: Sequence[tuple[int, Blueprint]], rng: random.Random | None
) -> Iterator[tuple[int, Change]]:
    """In order; or with `rng`, from a koan and a kind of change that are picked afresh each time."""
    lists = [(index, changer(plan, quest.stash.colours)) for changer in CHANGERS for index, plan in plans]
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


def one_change_away(quest: Quest, table: Sequence[Koan], rng: random.Random | None) -> tuple[Koan, int, str] | None:
    """A koan that fits, the koan on the table that it comes from, and the change."""
    plans = [(index, blueprint_of(koan)) for index, koan in reversed(list(enumerate(table)))]
    changes = _changes(quest, [(i, plan) for i, plan in plans if plan.koan == without_poses(table[i])], rng)
    layouts = 0
    short_of_pieces: list[tuple[int, Change]] = []
    for looked_at, (index, change) in enumerate(changes):
        if looked_at > _MOST_CHANGES or layouts == _MOST_LAYOUTS or not quest.has_time_for(len(change.result.kinds)):
            break
        if not quest.fits(change.result.koan):
            continue
        if _lacking(change.result.kinds, quest.free):
            short_of_pieces.append((index, change))
        elif koan := quest.built(change.result):
            return koan, index, change.text
        else:
            layouts += 1
    short_of_pieces.sort(key=lambda found: _lacking(found[1].result.kinds, quest.free))
    for index, change in short_of_pieces[:_MOST_LAYOUTS]:
        if koan := quest.built(change.result):
            return koan, index, change.text
    return None


def drawn(quest: Quest, rng: random.Random) -> Koan | None:
    """The first of some small koans, drawn at random, that fits and can be built from the free pieces."""
    koans = RandomKoans(quest.stash)
    for _ in range(DRAWS):
        plan = koans.small(rng)
        if not quest.has_time_for(len(plan.kinds)):
            break
        if not _lacking(plan.kinds, quest.free) and (koan := quest.built(plan)):
            return koan
    return None


def varied(quest: Quest, start: Koan, rng: random.Random) -> Koan:
    """A koan of the same size that fits, after random changes. If they cannot be built, only its colours change."""
    for changers in ((recolourings, recolourings, resizings, moves, contacts), (recolourings,)):
        plan = blueprint_of(start)
        for _ in range(VARIATIONS * len(start)):
            changes = (
                list(rng.choice(changers)(plan, quest.stash.colours)) if quest.has_time_for(2 * len(start)) else []
            )
            result = rng.choice(changes).result if changes else plan
            affordable = _lacking(result.kinds, quest.free) <= _lacking(plan.kinds, quest.free)
            if affordable and quest.stash.can_build(result.koan) and quest.fits(result.koan):
                plan = result
        if koan := quest.built(plan):
            return koan
    return start


def far_away(quest: Quest, start: Koan, table: Sequence[Koan], rng: random.Random) -> Koan:
    """A cluttered koan that fits and is unlike those on the table, found by wandering from one that fits."""
    origin = blueprint_of(start)

    def wander() -> Blueprint:
        plan = origin
        for _ in range(_WANDER):
            changes = [change.result for changer in CHANGERS for change in changer(plan, quest.stash.colours)]
            for result in rng.sample(changes, min(len(changes), 20)):
                affordable = _lacking(result.kinds, quest.free) <= _lacking(plan.kinds, quest.free)
                if affordable and len(result.kinds) <= len(start) + _CLUTTER and quest.fits(result.koan):
                    plan = result
                    break
        return plan

    plans = [wander() for _ in range(_MOST_LAYOUTS) if quest.has_time_for(2 * len(start))]
    plans.sort(key=lambda plan: -min(distance(plan.koan, koan) for koan in (*table, start)))
    return next((koan for plan in plans if (koan := quest.built(plan))), start)


def to_break_down(koan: Koan, free: Counter[Kind], table: Sequence[Koan], spare: int | None) -> tuple[int, ...]:
    """Few koans that free enough pieces: the older before the newer, and the one to `spare` last of all."""
    lacking, chosen = pieces_used([koan]) - free, []
    while lacking:
        gains = {i: (pieces_used([old]) & lacking).total() for i, old in enumerate(table) if i not in chosen}
        best = max((i for i in gains if gains[i]), key=lambda i: (i != spare, gains[i], -i))
        chosen.append(best)
        lacking -= pieces_used([table[best]])
    return tuple(sorted(chosen))
