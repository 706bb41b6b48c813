"""Which koans in a new picture are ones that the log already has."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, product

import numpy as np

from companion.game.sighting import Facts, Sighting
from companion.game.state.koans import MarkedKoan
from koan.core import Koan, Relation
from koan.reading import Reading
from koan.space.comparing import lie_alike

#: Under a fixed camera, a koan whose centre is this near where one was is in its place.
SAME_PLACE_MM = 25.0


def find_twins(seen: Sequence[Sighting], on_table: Sequence[MarkedKoan]) -> list[Sighting]:
    """`seen`, with `twin` set on each that seems to be a koan on the table. No koan is the twin of two.

    A student's new koan is often nearly a copy of an old one, so likeness alone never makes a twin: the koan must
    also be in the old one's place, or have a stone beside it.
    """
    pairs = [
        (score, -_distance_apart_mm(sighting, koan.sighting), index, koan.id)
        for index, sighting in enumerate(seen)
        for koan in on_table
        if (score := _likeness(sighting, koan))
    ]
    twins: dict[int, str] = {}
    for _, _, index, koan_id in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if index not in twins and koan_id not in twins.values():
            twins[index] = koan_id
    return [replace(sighting, twin=twins.get(index)) for index, sighting in enumerate(seen)]


def seen_before(seen: Sighting, earlier: Sighting) -> bool:
    """Whether it seems to be an unmarked koan of an earlier picture, unchanged."""
    if not looks_like(seen, earlier):
        return False
    return not is_fixed(seen, earlier) or _distance_apart_mm(seen, earlier) <= SAME_PLACE_MM


def looks_like(seen: Sighting, earlier: Sighting) -> bool:
    """Whether its likeliest reading is the earlier koan's, as that was read or as it was corrected."""
    return any(alike(new.koan, old.koan) for new in _readings(seen) for old in _readings(earlier))


def is_redrawn(seen: Sighting, earlier: Sighting) -> bool:
    """Whether everyone was shown a drawing of a koan, and would now be shown a different one."""
    if not (seen.trusted and earlier.trusted and seen.reading and earlier.reading):
        return False
    return not _is_same(earlier.reading.koan, seen.reading.koan)


def is_changed(seen: Sighting, earlier: Sighting) -> bool:
    """Whether a new picture of a koan shows it changed, and not just read otherwise.

    It is unchanged if what either picture plausibly shows is among what the other may. The master's answers play no
    part, since what was asked depends on the rule.
    """
    new, first = seen.first_reading, earlier.first_reading
    if not (new and first and earlier.reading):
        return False
    olds = (first, earlier.reading) if earlier.trusted else (first,)
    return is_redrawn(seen, earlier) or not any(_may_agree(old, new) for old in olds)


def _may_agree(old: Reading, new: Reading) -> bool:
    if old.sure and new.sure:
        return _is_same(old.koan, new.koan)
    pairs = chain(product(old.plausible, new.alternatives), product(old.alternatives, new.plausible))
    return any(_is_same(a.koan, b.koan) for a, b in pairs)


def may_show(seen: Sighting, facts: Facts) -> bool:
    """Whether the facts are a plausible reading of a koan's picture, as that was before the master's answers."""
    first, stated = seen.first_reading, facts.reading
    return bool(first and stated and any(_is_same(each.koan, stated.koan) for each in first.plausible))


def _is_same(old: Koan, new: Koan) -> bool:
    return alike(old, new) and lie_alike(old, new)


def is_fixed(*koans: Sighting) -> bool:
    """Whether a calibration puts their poses on one table, whichever pictures they are from."""
    return all(each.place and each.place.calibrated for each in koans)


def _likeness(seen: Sighting, koan: MarkedKoan) -> int:
    """0 for no twin; otherwise the higher, the likelier. A koan that was misread once may be misread so again."""
    new, old = seen.reading, _readings(koan.sighting)
    in_place = _distance_apart_mm(seen, koan.sighting) <= SAME_PLACE_MM
    if not new or not old or not (in_place or seen.marker):
        return 0
    is_alike = any(alike(a.koan, b.koan) for a in new.plausible for each in old for b in each.plausible)
    if not is_alike and not (in_place and seen.marker):
        return 0
    return 4 * in_place + 2 * is_alike + (seen.marker is koan.stone)


def _readings(koan: Sighting) -> list[Reading]:
    return [each for each in (koan.reading, koan.as_read and koan.as_read.reading) if each]


def alike(a: Koan, b: Koan) -> bool:
    """Whether two koans have the same kinds of pieces in the same relations, in whatever order."""
    return len(a) == len(b) and _signature(a) == _signature(b)


def _signature(koan: Koan) -> Counter[object]:
    kinds = [(piece.colour, piece.size, piece.orientation) for piece in koan]
    return Counter(
        (kind, frozenset((relation, kinds[other]) for relation in Relation for other in piece.related(relation)))
        for kind, piece in zip(kinds, koan, strict=True)
    )


def _distance_apart_mm(a: Sighting, b: Sighting) -> float:
    """Between the koans' centres. It is infinite unless a calibration fixes both."""
    if not is_fixed(a, b):
        return math.inf
    return min((_distance_mm(new.koan, old.koan) for new in _readings(a) for old in _readings(b)), default=math.inf)


def _distance_mm(a: Koan, b: Koan) -> float:
    if not a.solids or not b.solids:
        return math.inf
    first, second = (np.mean([solid.centre[:2] for solid in solids], axis=0) for solids in (a.solids, b.solids))
    return math.dist(first, second)
