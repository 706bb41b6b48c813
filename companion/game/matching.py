"""Which koans in a new picture are ones that the log already has."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from companion.game.sighting import Sighting
from companion.game.state import MarkedKoan
from koan.core import Koan, Relation

#: Under a fixed camera, a koan whose centre is this near where one was is in its place. Koans are 40 mm apart or more.
SAME_PLACE_MM = 25.0


def find_twins(seen: Sequence[Sighting], on_table: Sequence[MarkedKoan]) -> list[Sighting]:
    """`seen`, with `twin` set on each that seems to be a koan on the table. No koan is the twin of two.

    A student's new koan is often nearly a copy of an old one, so likeness alone never makes a twin: the koan must
    also be in the old one's place, or have a stone beside it.
    """
    pairs = [
        (score, index, koan.id)
        for index, sighting in enumerate(seen)
        for koan in on_table
        if (score := _likeness(sighting, koan))
    ]
    twins: dict[int, str] = {}
    for _, index, koan_id in sorted(pairs, key=lambda pair: -pair[0]):
        if index not in twins and koan_id not in twins.values():
            twins[index] = koan_id
    return [replace(sighting, twin=twins.get(index)) for index, sighting in enumerate(seen)]


def seen_before(seen: Sighting, earlier: Sighting) -> bool:
    """Whether it seems to be an unmarked koan of an earlier picture, unchanged."""
    new, old = seen.reading, earlier.reading
    if not new or not old or not _alike(new.koan, old.koan):
        return False
    fixed = all(each.place and each.place.calibrated for each in (seen, earlier))
    return not fixed or _distance_mm(new.koan, old.koan) <= SAME_PLACE_MM


def _likeness(seen: Sighting, koan: MarkedKoan) -> int:
    """0 for no twin; otherwise the higher, the likelier."""
    new, old = seen.reading, koan.sighting.reading
    if not new or not old:
        return 0
    fixed = all(each.place and each.place.calibrated for each in (seen, koan.sighting))
    in_place = fixed and _distance_mm(new.koan, old.koan) <= SAME_PLACE_MM
    if not (in_place or seen.marker):
        return 0
    alike = any(_alike(a.koan, b.koan) for a in new.plausible for b in old.plausible)
    if not alike and not (in_place and seen.marker):
        return 0
    return 4 * in_place + 2 * alike + (seen.marker is koan.stone)


def _alike(a: Koan, b: Koan) -> bool:
    return len(a) == len(b) and _signature(a) == _signature(b)


def _signature(koan: Koan) -> Counter[object]:
    kinds = [(piece.colour, piece.size, piece.orientation) for piece in koan]
    return Counter(
        (kind, frozenset((relation, kinds[other]) for relation in Relation for other in piece.related(relation)))
        for kind, piece in zip(kinds, koan, strict=True)
    )


def _distance_mm(a: Koan, b: Koan) -> float:
    if not a.solids or not b.solids:
        return math.inf
    first, second = (np.mean([solid.centre[:2] for solid in solids], axis=0) for solids in (a.solids, b.solids))
    return math.dist(first, second)
