"""Joining and parting the koans of a picture, and settling the doubt whether they are one or two.

A koan's other doubts stay, so none becomes trusted by it. The koans that these functions make have no photo yet.
"""

import math
from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product, takewhile

import numpy as np

from companion.game.identity.matching import is_fixed
from companion.game.sighting import Facts, Overview, PlacedStone, Sighting
from companion.game.words import Origin, new_id
from companion.service.photos.joining import UNSEEN_MEETING, joined_reading, key_offset
from companion.service.photos.outlines import around, camera_of, lies_as_read, pictured_solids, solids_in
from koan.editing.joining import split_reading
from koan.errors import InputError
from koan.reading import Reading
from koan.words import Stone
from vision.pipeline.doubt.alternatives import with_own_flaws
from vision.table import SUPPLY, UNCLEAR_GROUPING, outline_px
from vision.watching.tracking.sliding import Slide

# A stone whose centre is further than this from every piece's centre does not mark that koan.
_STONE_REACH_MM = 60.0
# One way to share out stones is plainly the best if its squared distances add up to this much less than another's.
_PLAINLY_MM2 = 600.0


@dataclass(frozen=True)
class Question:
    """“One koan or two?”, about a koan and the draft `other`, or about its pieces that have `keys`.

    With neither, the other pieces can no longer be named, and the question is whether the koan is whole.
    """

    other: str | None = None
    keys: frozenset[int] = frozenset()


def is_unclear(koan: Sighting) -> bool:
    return bool(koan.facts and UNCLEAR_GROUPING in koan.facts.data.get("flaws", ()))


def question_about(koan: Sighting, drafts: Mapping[str, Sighting]) -> Question | None:
    """The next question about where a koan ends. It does not depend on the rule."""
    if not is_unclear(koan):
        return None
    return next(iter(_questions(koan, drafts) if koan.id in drafts else ()), Question())


def _questions(koan: Sighting, drafts: Collection[str]) -> list[Question]:
    keys = frozenset(_reading(koan).alternatives[0].keys)
    parts = [Question(keys=keys & {*part}) for part in koan.may_part if frozenset() < keys & {*part} < keys]
    return [*parts, *(Question(other) for other in koan.may_join if other in drafts)]


def settled(koan: Sighting, drafts: Collection[str], *answered: Question) -> Sighting:
    """The koan without those questions, and without the flaw if no other is open."""
    keys = frozenset(_reading(koan).alternatives[0].keys)
    closed = [*answered, *(Question(keys=keys - each.keys) for each in answered if each.keys)]
    left = [each for each in _questions(koan, drafts) if each not in closed and is_unclear(koan)]
    koan = replace(
        koan,
        may_join=tuple(each.other for each in left if each.other),
        may_part=tuple(tuple(sorted(each.keys)) for each in left if each.keys),
        regrouped=True,
    )
    return koan if left else _without(koan, UNCLEAR_GROUPING)


def whole(koan: Sighting) -> Sighting:
    """The koan with no doubt left about where it ends."""
    return settled(replace(koan, may_join=(), may_part=()), ())


def as_koan(spare: Sighting) -> Sighting:
    """A group of the supply, which the master says is a koan."""
    return replace(_without(spare, SUPPLY), regrouped=True)


def may_be_joined(a: Sighting, b: Sighting) -> bool:
    """Whether they are known to lie on one table."""
    if not (a.place and b.place and a.facts and b.facts) or a.id == b.id:
        return False
    return a.place.picture == b.place.picture or is_fixed(a, b)


def joined(a: Sighting, b: Sighting, drafts: Collection[str]) -> Sighting:
    """One koan of two. It has their stone, unless they have one of each colour."""
    if not may_be_joined(a, b):
        raise InputError("Choose two koans of one picture; others are merged in the editor.")
    assert a.place and b.place and a.facts and a.first_reading and b.first_reading
    first, second = (in_its_place(each) for each in (a, b))
    reading = joined_reading(first, second, a.place.calibrated)
    if not (lies_as_read(a) and lies_as_read(b)):
        reading = replace(reading, flaws=tuple(dict.fromkeys((*reading.flaws, UNSEEN_MEETING))))
    as_read = joined_reading(a.first_reading, b.first_reading, a.place.calibrated) if a.as_read or b.as_read else None
    unclear = [(each, offset) for each, offset in ((a, 0), (b, key_offset(first))) if is_unclear(each)]
    markers = {a.marker, b.marker} - {None}
    koan = Sighting(
        new_id(),
        Origin.PICTURE,
        Facts.of(reading).seen_from(a.facts.bearing_deg),
        trusted=a.trusted and b.trusted and reading.sure,
        place=replace(a.place, box_px=around([a.place.box_px, b.place.box_px])),
        marker=markers.pop() if len(markers) == 1 else None,
        marker_in_doubt=(a.marker_in_doubt or b.marker_in_doubt) and not (a.plain_marker or b.plain_marker),
        as_read=Facts.of(as_read) if as_read else None,
        may_join=tuple(dict.fromkeys(other for each, _ in unclear for other in each.may_join)),
        may_part=tuple(tuple(key + offset for key in part) for each, offset in unclear for part in each.may_part),
    )
    return settled(koan, drafts, Question(a.id), Question(b.id))


def parted(koan: Sighting, keys: Set[int], drafts: Mapping[str, Sighting], overview: Overview | None) -> list[Sighting]:
    """The koan without the pieces that have `keys`, and a koan of them. `overview` is the last picture."""
    if not koan.place or not koan.facts:
        raise InputError("Choose a koan that was read from a picture; others are split in the editor.")
    shown = overview if overview and overview.shows(koan) else None
    camera = camera_of(shown) if shown else None
    readings = split_reading(in_its_place(koan), keys)
    parts = []
    for reading, as_read in zip(readings, _parts_as_read(koan, readings), strict=True):
        facts = Facts.of(reading if koan.trusted else with_own_flaws(reading)).seen_from(koan.facts.bearing_deg)
        part = replace(koan, id=new_id(), facts=facts, photo=None, twin=None, as_read=as_read)
        if camera and (solids := pictured_solids(part, camera)):
            part = replace(part, place=replace(koan.place, box_px=outline_px(solids, camera)))
        parts.append(part)
    others = [each for each in drafts.values() if shown and shown.shows(each) and each.id != koan.id]
    markers = _shared_stones(koan.marker, parts, others, shown.stones if shown else ())
    neighbours = [drafts[other] for other in koan.may_join if other in drafts]
    return [
        settled(
            replace(
                part,
                marker=marker,
                marker_in_doubt=koan.marker_in_doubt or not is_plain,
                may_join=tuple(each.id for each in neighbours if _nearest(each, parts) is part),
            ),
            drafts,
        )
        for part, (marker, is_plain) in zip(parts, markers, strict=True)
    ]


def relinked(drafts: Mapping[str, Sighting], old: Collection[str], new: Sequence[Sighting]) -> list[Sighting]:
    """The other drafts that may have been part of an `old` one, now naming the `new` one that took its place."""
    return [
        replace(each, may_join=(*(other for other in each.may_join if other not in old), _successor(each, new).id))
        for each in drafts.values()
        if each.id not in old and any(other in old for other in each.may_join)
    ]


def _successor(neighbour: Sighting, new: Sequence[Sighting]) -> Sighting:
    return next((each for each in new if neighbour.id in each.may_join), None) or _nearest(neighbour, new)


def _reading(koan: Sighting) -> Reading:
    if not koan.reading:
        raise InputError("That koan’s pieces are not recorded; enter them in the editor.")
    return koan.reading


def _without(koan: Sighting, flaw: str) -> Sighting:
    assert koan.facts
    flaws = [each for each in koan.facts.data["flaws"] if each != flaw]
    sure = replace(_reading(koan), flaws=tuple(flaws)).sure
    return replace(koan, facts=Facts.from_json({**koan.facts.data, "flaws": flaws, "sure": sure}))


def in_its_place(koan: Sighting) -> Reading:
    """Its reading, moved to where the picture shows the koan if it was typed afresh."""
    solids, seen = solids_in(koan.reading), solids_in(koan.first_reading)
    if not solids or not seen or lies_as_read(koan):
        return _reading(koan)
    x, y, _ = np.mean([each.centre for each in seen], axis=0) - np.mean([each.centre for each in solids], axis=0)
    return Slide(0.0, (float(x), float(y))).reading(_reading(koan))


def _parts_as_read(koan: Sighting, parts: Sequence[Reading]) -> Sequence[Facts | None]:
    """What the picture said of each part. Where it does not come apart as they do, each part stands for itself."""
    raw = koan.first_reading
    (rest, taken) = map(solids_in, parts)
    if not koan.as_read:
        return None, None
    if raw and rest and taken and (solids := solids_in(raw)):
        keys = {
            key
            for key, solid in zip(raw.alternatives[0].keys, solids, strict=True)
            if min((*rest, *taken), key=lambda each: math.dist(each.centre, solid.centre)) in taken
        }
        with suppress(InputError):
            return [Facts.of(each) for each in split_reading(raw, keys)]
    return [Facts.of(each) for each in parts]


def _distance_mm(point_mm: Sequence[float], koan: Sighting) -> float:
    return min((math.dist(point_mm, solid.centre[:2]) for solid in solids_in(koan.first_reading)), default=math.inf)


def _nearest(koan: Sighting, among: Sequence[Sighting]) -> Sighting:
    places = [solid.centre[:2].tolist() for solid in solids_in(koan.first_reading)]
    return min(among, key=lambda each: min((_distance_mm(place, each) for place in places), default=0.0))


def _shared_stones(
    marker: Stone | None, parts: Sequence[Sighting], others: Sequence[Sighting], stones: Sequence[PlacedStone]
) -> list[tuple[Stone | None, bool]]:
    """The stone of each part, and whether that is plain.

    Each has one at most, from those that mark no other koan, and the nearer the better. Where the picture's stones
    are not known, the koan's stays with the first part.
    """
    if not stones:
        return [(marker, True), (None, True)]
    free = list(stones)
    claims = sorted(
        (_distance_mm(stone.position_mm, other), index, rank)
        for (index, stone), (rank, other) in product(enumerate(stones), enumerate(others))
        if stone.stone is other.marker
    )
    served = set[int]()
    for distance_mm, index, rank in claims:
        if distance_mm < _STONE_REACH_MM and rank not in served and stones[index] in free:
            served.add(rank)
            free.remove(stones[index])

    def cost(choice: Sequence[PlacedStone | None]) -> float:
        pairs = zip(choice, parts, strict=True)
        return sum((_distance_mm(each.position_mm, part) if each else _STONE_REACH_MM) ** 2 for each, part in pairs)

    choices = [pair for pair in product([None, *free], repeat=2) if pair[0] is None or pair[0] is not pair[1]]
    choices.sort(key=cost)
    most_mm2 = cost(choices[0]) + _PLAINLY_MM2
    close = takewhile(lambda each: cost(each) < most_mm2, choices)
    by_part = ([each.stone if each else None for each in own] for own in zip(*close, strict=True))
    return [(own[0], len(set(own)) == 1) for own in by_part]
