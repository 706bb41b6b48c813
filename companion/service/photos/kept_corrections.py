"""Carries what the master has corrected over to the same koans in a new picture.

The koan may have been changed between the pictures. So wherever the new reading goes against the master's word in a
way that the old one did not, both stay plausible, and the master is asked if it matters.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np

from companion.game.identity.matching import alike, looks_like
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.state import Round
from companion.service.photos import regrouping
from companion.service.photos.alignment import Match, Seen, aligned, in_one_frame
from companion.service.photos.cropped_koans import CroppedKoans
from companion.service.photos.crops import opened, with_photos
from companion.service.photos.joining import key_offset
from companion.service.photos.outlines import lies_as_read, solids_in
from koan.core import Koan
from koan.geometry.space import angle_deg
from koan.posing.layout import with_unsure
from koan.reading import Reading
from koan.solid import Solid
from vision.matching import cheapest_pairs
from vision.table import SUPPLY, UNCLEAR_GROUPING
from vision.watching.corrections import with_corrections_by_keys
from vision.watching.tracking.sliding import Slide

# Two pictures show one table if this share of the smaller one's pieces agree, and at least this many. Among more
# pieces than _FEW_PIECES, three can agree by chance.
_LEAST_SHARE = 0.5
_LEAST_AGREEING = 3
_FEW_PIECES = 12
_SAME_PLACE_MM = 12.0
# A piece that is further than this from where it was, or turned by more, may have other directions and distances.
_NUDGED_MM, _NUDGED_DEG = 2.0, 4.0
#: How likely a koan is to be as the master said, where a new picture differs: if it lies as it did, and if not.
_UNCHANGED, _UNCHANGED_THOUGH_MOVED = 0.6, 0.3


def with_corrections(round: Round, cropped: CroppedKoans) -> tuple[CroppedKoans, set[str]]:
    """The new picture with the corrections of the round's drafts, and the ids of the drafts that it now stands for."""
    corrected = [each for each in round.drafts.values() if each.is_corrected and each.place and each.reading]
    if not corrected:
        return cropped, set()
    everything = (*cropped.sightings, *cropped.overview.supply)
    table = _NewTable(everything, _find_again(round, corrected, everything), cropped.overview)
    found = [each for each in corrected if table.has(each)]
    for old in found:
        table.regroup_as(old)
    for old in found:
        table.correct_as(old)
    supply = tuple(each for each in table.koans.values() if each.reading and SUPPLY in each.reading.flaws)
    overview = replace(cropped.overview, supply=supply)
    offered = [each for each in table.koans.values() if each not in supply]
    sightings, crops = with_photos(offered, (), overview, opened(cropped.photos[overview.id]))
    used = {overview.id, *(each.photo for each in sightings)}
    photos = {key: jpeg for key, jpeg in cropped.photos.items() if key in used}
    return CroppedKoans(overview, tuple(sightings), photos | crops), {each.id for each in found}


def _pieces(koans: Iterable[Sighting]) -> list[Seen]:
    """The koans' pieces as they were read, with the colours that the master has given to those in their places."""
    found = []
    for koan in koans:
        if reading := koan.first_reading:
            said = solids_in(koan.reading) if koan.as_read and lies_as_read(koan) else ()
            for key, solid in zip(reading.alternatives[0].keys, solids_in(reading), strict=False):
                read = (each.koan.pieces[each.keys.index(key)] for each in reading.plausible if key in each.keys)
                there = (each for each in said if math.dist(each.centre, solid.centre) < _SAME_PLACE_MM / 2)
                colours = {each.colour for each in read} | {each.colour for each in there}
                found.append(Seen(koan.id, key, solid, frozenset(colours)))
    return found


def _find_again(round: Round, corrected: Sequence[Sighting], new: Sequence[Sighting]) -> list[Match]:
    """The old koans' pieces in the new picture: by the table's layout, or else as the only koans of their look."""
    frames: dict[str | None, list[Sighting]] = defaultdict(list)
    twinned = {each.twin for each in round.drafts.values()}
    logged = (each.sighting for each in round.on_table if each.id not in twinned)
    for each in (*round.drafts.values(), *logged):
        if each.place:
            frames[None if each.place.calibrated else each.place.picture].append(each)
    matches: list[Match] = []
    is_calibrated = all(each.place and each.place.calibrated for each in new)
    for frame, koans in frames.items():
        if any(each in corrected for each in koans):
            old = _pieces(koans)
            taken = {each.new for each in matches}
            free = [each for each in _pieces(new) if each not in taken]
            if frame is None and is_calibrated:
                matches += in_one_frame(old, free)
            elif _shows_one_table(found := aligned(old, free), old, free, round):
                matches += found
    for koan in corrected:
        # Once a stone has been given, a koan like it is as likely to be a student's copy.
        if koan.id in round.unmarked.recent and all(each.old.koan != koan.id for each in matches):
            alikes = [each for each in new if looks_like(each, koan)]
            is_free = len(alikes) == 1 and all(each.new.koan != alikes[0].id for each in matches)
            others = (each for koans in frames.values() for each in koans if each is not koan)
            if is_free and not any(looks_like(alikes[0], each) for each in others):
                matches += aligned(_pieces([koan]), _pieces(alikes))
    return matches


def _shows_one_table(matches: Sequence[Match], old: Sequence[Seen], new: Sequence[Seen], round: Round) -> bool:
    agreeing = [each for each in matches if each.agrees]
    koans = {each.old.koan for each in agreeing}
    if len(koans) == 1 and koans <= round.unmarked.recent.keys() & round.drafts.keys():
        return len(matches) == len(old) == len(new)
    fewest, most = sorted((len(old), len(new)))
    enough = max(_LEAST_AGREEING + (most > _FEW_PIECES), _LEAST_SHARE * fewest)
    return len(koans) > 1 and (len(agreeing) >= enough or len(agreeing) == most)


class _NewTable:
    """The new picture's koans as they are corrected. Their pieces keep their poses, by which they are known."""

    def __init__(self, koans: Sequence[Sighting], matches: Sequence[Match], overview: Overview) -> None:
        self.koans = {each.id: each for each in koans}
        self._overview = overview
        self._matches = {each.new.solid: each for each in matches}

    def has(self, old: Sighting) -> bool:
        """Whether it shows at least half of an old koan's pieces."""
        own = (each for each in self._matches.values() if each.old.koan == old.id)
        found = sum(bool(each.old.colours & each.new.colours) for each in own)
        return found > 0 and 2 * found >= len(solids_in(old.first_reading))

    def regroup_as(self, old: Sighting) -> None:
        """Gives its pieces the bounds that the master gave them, if the master did."""
        if not (old.regrouped or old.trusted):
            return
        is_settled = not regrouping.is_unclear(old)
        for koan in self._successors(old) if is_settled else ():
            if strangers := self._foreign_keys(koan, old):
                self._replace([koan], regrouping.parted(koan, strangers, self.koans, self._overview))
        if successors := self._successors(old):
            reduce(self._join, successors)
        for koan in self._successors(old):
            self.koans[koan.id] = koan = regrouping.as_koan(koan)
            if is_settled:
                self._settle(koan)
            elif koan.reading and koan.facts and not regrouping.is_unclear(koan):
                facts = Facts.of(replace(koan.reading, flaws=(*koan.reading.flaws, UNCLEAR_GROUPING)))
                self.koans[koan.id] = replace(koan, facts=facts.seen_from(koan.facts.bearing_deg), trusted=False)

    def correct_as(self, old: Sighting) -> None:
        for koan in self._successors(old) if old.as_read else ():
            matches = [
                replace(match, new=piece)
                for piece in _pieces([koan])
                if (match := self._matches.get(piece.solid)) and match.old.koan == old.id
            ]
            self.koans[koan.id] = _corrected(old, koan, matches)

    def _owner(self, solid: Solid) -> str | None:
        return match.old.koan if (match := self._matches.get(solid)) else None

    def _successors(self, old: Sighting) -> list[Sighting]:
        return [each for each in self.koans.values() if old.id in map(self._owner, solids_in(each.first_reading))]

    def _foreign_keys(self, koan: Sighting, old: Sighting) -> set[int]:
        """The keys of the pieces that were other koans', with any new piece that is nearer to one of those."""
        assert koan.reading
        pieces = _pieces([koan])
        known = [each.solid for each in pieces if self._owner(each.solid)]
        owners = [
            self._owner(min(known, key=lambda other: math.dist(other.centre, each.solid.centre))) for each in pieces
        ]
        groups = koan.reading.koan.groups()
        return {pieces[index].key for group in groups if all(owners[i] != old.id for i in group) for index in group}

    def _join(self, a: Sighting, b: Sighting) -> Sighting:
        self._replace([a, b], [whole := regrouping.joined(self.koans[a.id], self.koans[b.id], self.koans)])
        return whole

    def _replace(self, old: Sequence[Sighting], new: Sequence[Sighting]) -> None:
        """The new koans take the first old one's place in the order. They are the master's only once settled."""
        gone = [each.id for each in old]
        renewed = {each.id: each for each in regrouping.relinked(self.koans, gone, new)}
        places = (
            new if key == gone[0] else () if key in gone else [renewed.get(key, each)]
            for key, each in self.koans.items()
        )
        self.koans = {
            each.id: replace(each, regrouped=False) if each in new else each for place in places for each in place
        }

    def _settle(self, koan: Sighting) -> None:
        """Drops the doubts that are only about pieces that the master has seen."""
        if not all(map(self._owner, solids_in(koan.first_reading))):
            return
        neighbours = [self.koans[other] for other in koan.may_join if other in self.koans]
        known = [each for each in neighbours if any(map(self._owner, solids_in(each.first_reading)))]
        for each in known:
            self.koans[each.id] = replace(
                regrouping.settled(each, self.koans, regrouping.Question(koan.id)), regrouped=each.regrouped
            )
        answered = (regrouping.Question(each.id) for each in known)
        self.koans[koan.id] = regrouping.settled(replace(koan, may_part=()), self.koans, *answered)


def _corrected(old: Sighting, new: Sighting, matches: Sequence[Match]) -> Sighting:
    raw = old.first_reading
    said = old.reading
    seen = new.reading
    assert raw and said and seen
    same = {each.old.key: each.new.key for each in matches}
    unmoved = {each.old.key for each in matches if each.is_unmoved}
    reading, is_contradicted = (
        with_corrections_by_keys(raw, said, seen, same, unmoved) if lies_as_read(old) else (seen, False)
    )
    if not (old.trusted or is_contradicted):
        # What was asked depends on the rule, so an answer that changes nothing must not hide the drawing.
        return replace(new.revised(Facts.of(reading)), trusted=new.trusted and reading.koan == seen.koan)

    slide = _slide(matches)
    said = slide.reading(regrouping.in_its_place(old))
    places = [*solids_in(said), *solids_in(slide.reading(raw))]
    said = _unsure_where_nudged(said, [each for each in solids_in(seen) if not _has_pose_of_any(each, places)])
    still = {each.new.solid for each in matches if each.is_unmoved}
    is_in_place = all(each in still or any(_is_at(each, place) for place in places) for each in solids_in(seen))
    is_misread_as_before = alike(seen.koan, raw.koan) and not any(alike(said.koan, each.koan) for each in raw.plausible)
    is_as_said = is_misread_as_before or any(alike(said.koan, each.koan) for each in reading.plausible)
    if old.trusted and is_in_place and is_as_said:
        return replace(new.revised(Facts.of(said), confirmed=True), may_part=())
    either = _either(said, reading, _UNCHANGED if is_in_place else _UNCHANGED_THOUGH_MOVED)
    return replace(new.revised(Facts.of(either)), trusted=False)


def _slide(matches: Sequence[Match]) -> Slide:
    """What takes the old koan to the new one's place."""
    turn_rad = matches[0].turn_rad
    x, y, _ = np.mean([each.new.solid.centre - each.old.solid.turned(turn_rad).centre for each in matches], axis=0)
    return Slide(turn_rad, (float(x), float(y)))


def _is_at(solid: Solid, other: Solid) -> bool:
    return math.dist(solid.centre[:2], other.centre[:2]) <= _SAME_PLACE_MM and bool(solid.axis @ other.axis > 0.85)


def _has_pose_of_any(solid: Solid, others: Iterable[Solid]) -> bool:
    near = (each for each in others if math.dist(solid.centre[:2], each.centre[:2]) <= _NUDGED_MM)
    return any(angle_deg(solid, each, from_above=False) <= _NUDGED_DEG for each in near)


def _unsure_where_nudged(said: Reading, nudged: Sequence[Solid]) -> Reading:
    """What the master said, with no trust in the old poses of pieces that the new picture has a little elsewhere."""

    def doubted(koan: Koan) -> Koan:
        pairs = product(enumerate(koan.solids or ()), nudged)
        near = {i for (i, own), seen in pairs if math.dist(own.centre[:2], seen.centre[:2]) <= _SAME_PLACE_MM}
        return with_unsure(koan, near)

    return replace(said, alternatives=tuple(replace(each, koan=doubted(each.koan)) for each in said.alternatives))


def _either(said: Reading, seen: Reading, chance: float) -> Reading:
    """The alternatives of both, under the keys of `seen`. Those of `said` share the `chance`."""
    costs = [
        [
            math.dist(a.centre, b.centre) / _SAME_PLACE_MM + (a.colour is not b.colour) + (a.size is not b.size) / 2
            for b in solids_in(seen)
        ]
        for a in solids_in(said)
    ]
    own = said.alternatives[0].keys
    theirs = seen.alternatives[0].keys
    offset = key_offset(seen)
    keys = {own[i]: theirs[k] for i, k in cheapest_pairs(np.reshape(costs, (-1, len(theirs))))}
    before = (
        replace(
            each, probability=each.probability * chance, keys=tuple(keys.get(key, key + offset) for key in each.keys)
        )
        for each in said.alternatives
    )
    after = (replace(each, probability=each.probability * (1 - chance)) for each in seen.alternatives)
    return Reading.of([*before, *after], seen.flaws)
