"""Which koan each piece belongs to, from one observation of the table to the next."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, product

import numpy as np

from koan.geometry import TOUCH_MM
from koan.geometry.distances import gap_mm
from koan.reading import Reading
from koan.solid import Floats
from koan.space.comparing import changed_facts
from vision.table import UNCLEAR_GROUPING, Followed, SeenKoan, SeenStone
from vision.watching.tracking import memory
from vision.watching.tracking.builders import doubt_builders
from vision.watching.tracking.columns import Column, are_tied_alike, columns_of, forms, reading_of, solids_of
from vision.watching.tracking.sliding import (
    LOOSE,
    ROUGH,
    TIGHT,
    Match,
    Slide,
    Tolerance,
    is_intact,
    matches,
    paired,
    slides_despite_misreading,
)
from vision.watching.tracking.stones import StoneTracker
from vision.watching.tracking.tracks import KnownKoan, Observation, Track

# Shares of an outline's pixels. Under the first, nothing there has been touched. Something new changes the second.
# A neighbour's shadow seldom changes more than the third, nor a change of light more than the fourth.
_UNTOUCHED, _ARRIVED, _SHADED, _REPLACED = 0.03, 0.12, 0.2, 0.45
# A marked koan's touches and rays are looked at again once a piece has moved by this much.
_JOGGED = Tolerance(1.5, 5.0)
# A lone piece that turns up farther away than this, and without its stone, has been taken for another koan.
_NUDGE_MM = 45.0
# A marked koan that is put back is known again by its shape for this long, and with its stone for that long.
_LIFTED_S, _REMEMBERED_S = 20.0, 600.0
_MOST_REMEMBERED = 20
_STONE_OUTLINE_MM = np.array([[7.0, 0, 0], [0, 7, 0], [-7, 0, 0], [0, -7, 0]])


def _gap_mm(these: Iterable[Column], those: Iterable[Column]) -> float:
    """The gap between two sets of columns, or infinity if it is far more than a nudge."""
    pairs = [(a, b) for a, b in product(these, those) if math.dist(a.at_mm, b.at_mm) < _NUDGE_MM + 60]
    return min((gap_mm(a.solids[-1], b.solids[-1]) for a, b in pairs), default=math.inf)


def _clusters(columns: Sequence[Column]) -> list[list[Column]]:
    """The columns of each of the reader's koans. It tells them apart, knowing what the tracker knew."""
    readings = {id(column.reading): column.reading for column in columns}.values()
    return [[column for column in columns if column.reading is reading] for reading in readings]


def _are_one(these: Iterable[Column], those: Iterable[Column]) -> bool:
    return any(a.reading is b.reading for a, b in product(these, those))


def _intact_among(logged: Sequence[Column], new: Sequence[Column]) -> Match | None:
    return next((match for match in matches(logged, new, LOOSE) if is_intact(logged, match)), None)


class Tracker:
    """Follows the koans. `tracks` are those on the table, and `gone` the logged ones that have lately left it.

    A seeded koan that is not seen is `gone` too, logged or not, since a hand may have been over it.
    """

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.gone: list[Track] = []
        self.stones = StoneTracker()
        #: Whether only one person builds at this table.
        self.has_one_builder = False
        #: Whether this is the first look at a round with an empty log, so that any koan is the master's.
        self.sees_openers = False
        #: Whether the table has been out of sight since it was last read.
        self.is_stale = True
        self._ids = count(1)

    def seed(self, koans: Iterable[KnownKoan]) -> dict[str, Track]:
        """Starts again from these koans, and gives their tracks by key. One with no poses has none."""
        self.tracks.clear()
        self.gone.clear()
        self.stones.forget()
        self.is_stale = True
        seeded = {}
        for koan in (each for each in koans if each.reading.koan.solids):
            seeded[koan.key] = track = self.add(koan.reading)
            track.key = koan.key
            track.is_settled = koan.is_settled
            if koan.is_logged:
                track.logged = track.columns
                track.last_stone = koan.stone
        return seeded

    @property
    def outlines(self) -> list[Floats]:
        """Points (n, 3) around each column and each stone."""
        columns = [column.vertices for track in self.tracks for column in track.columns]
        return columns + [tracked.at_mm + _STONE_OUTLINE_MM for tracked in self.stones.lying]

    def unseen(
        self, readings: Sequence[Reading], stones: Sequence[SeenStone], covered: Callable[[Floats], float]
    ) -> list[Floats]:
        """The outlines of the known columns and stones that are `covered`, and that the reader could not make out."""
        seen = [column for reading in readings for column in columns_of(reading)]
        under = [column for track in self.tracks for column in track.columns if covered(column.vertices)]
        pairs = paired(under, seen, Slide(), ROUGH)
        shown = [old for old, new in pairs.items() if old.may_be(new) or not new.reading.flaws]
        lacking = [each.at_mm + _STONE_OUTLINE_MM for each in self.stones.lying if not any(map(each.is_at, stones))]
        return [column.vertices for column in under if column not in shown] + list(filter(covered, lacking))

    def followed(self, changed: Callable[[Floats], float]) -> tuple[Followed, ...]:
        """The koans for the reader to go by. `changed` is as in a `Observation`."""
        untouched = [each for each in self.tracks if all(changed(it.vertices) < _ARRIVED for it in each.columns)]
        return tuple(track.followed(track in untouched, self.has_one_builder, self.is_stale) for track in self.tracks)

    def update(self, observed: Observation) -> None:
        def has_changed(at_mm: Floats) -> bool:
            outline_mm = at_mm + _STONE_OUTLINE_MM
            return observed.changed(outline_mm) > _ARRIVED and not observed.hidden(outline_mm)

        self.stones.see(observed.stones, has_changed, observed.afresh)
        recent = [each for each in self.gone if observed.time_s - (each.gone_s or 0) < _REMEMBERED_S]
        self.gone = recent[-_MOST_REMEMBERED:]
        if observed.resumed and not observed.stones:
            # These players mark on the screen alone, so no koan has lost its stone.
            for track in self.tracks:
                track.last_stone = None
        before = {track: replace(track) for track in self.tracks}
        _Matching(self, observed).run()
        if not (self.has_one_builder or self.sees_openers):
            doubt_builders(self.tracks, before, (lambda _: frozenset()) if self.is_stale else observed.sides_at)
        self.is_stale = False
        if observed.resumed:
            marked = {track.id: track.last_stone for track in self.tracks if track.last_stone}
            self.stones.hand_back({track.id: track.places for track in self.tracks}, marked)
        self._share_stones()

    def note_doubts(self, koans: Sequence[SeenKoan]) -> None:
        """Gives the tracks the reader's doubts about where the koans that it has just read end."""

        def holder(seen: SeenKoan) -> Track:
            there = solids_of(seen.reading)[0].centre
            return min(self.tracks, key=lambda each: min(math.dist(there, place) for place in each.places))

        for seen in koans if self.tracks else ():
            if (track := holder(seen)).is_unclear and (seen.may_part or seen.may_join is not None):
                pieces = zip(seen.reading.alternatives[0].keys, solids_of(seen.reading), strict=True)
                places = [solid.centre[:2] for key, solid in pieces if key in seen.may_part]
                part = frozenset(
                    key
                    for key, solid in track.solids.items()
                    if any(math.dist(solid.centre[:2], place) < LOOSE.mm for place in places)
                )
                track.may_part = track.may_part or ((part,) if part else ())
                track.may_join = None if seen.may_join is None else holder(koans[seen.may_join])

    def adopt(self, reading: Reading, among: Collection[Track]) -> Track | None:
        """Makes a koan that the master has merged or split out of the tracks `among`, if its pieces are theirs."""
        wanted = columns_of(reading)
        taken = set(paired(wanted, [column for track in among for column in track.columns], Slide(), ROUGH).values())
        if 2 * len(taken) <= len(wanted):
            return None
        for track in [track for track in among if taken & set(track.columns)]:
            self.stones.disown([track.id])
            if left := [column for column in track.columns if column not in taken]:
                track.columns = columns_of(reading_of(left))
                track.is_settled = True
            else:
                self.tracks.remove(track)
        adopted = self.add(reading)
        adopted.is_settled = True
        self._share_stones()
        return adopted

    def move_all(self, moved: Callable[[Floats], Floats]) -> None:
        """Slides every koan and stone to where a better camera has it. `moved` takes a point (3,) there."""
        for track in (*self.tracks, *self.gone):
            middle = np.mean(track.places, axis=0)
            there, ahead = moved(middle), moved(middle + np.array([10.0, 0, 0]))
            turn = Slide(math.atan2(ahead[1] - there[1], ahead[0] - there[0]))
            x, y = there[:2] - turn.point(middle[:2])
            track.slide(slide := Slide(turn.turn_rad, (float(x), float(y))))
            if track.logged and track.disturbed:
                track.logged = columns_of(slide.reading(track.logged[0].reading))
        for tracked in self.stones.lying:
            tracked.at_mm = moved(tracked.at_mm)

    def add(self, reading: Reading) -> Track:
        self.tracks.append(Track(next(self._ids), columns_of(reading)))
        return self.tracks[-1]

    def _share_stones(self) -> None:
        self.stones.share_out({each.id: each.places for each in self.tracks}, [t.id for t in self.tracks if t.logged])
        for track in self.tracks:
            beside = self.stones.beside(track.id, track.places)
            beside = [tracked for tracked in beside if tracked.plain] or beside
            track.tracked_stone = beside[0] if len({tracked.stone for tracked in beside}) == 1 else None
            track.last_stone = track.tracked_stone.stone if track.tracked_stone else track.last_stone


class _Matching:
    """Matches one observation to the tracks. Each new column starts `free`, and the surest evidence claims it."""

    def __init__(self, tracker: Tracker, observed: Observation) -> None:
        self.tracker = tracker
        self.observed = observed
        self.seen = self.free = [column for reading in observed.koans for column in columns_of(reading)]
        in_view = [column for column in self.seen if not observed.hidden(column.vertices)]
        self.arrivals = [each for each in in_view if observed.afresh or observed.changed(each.vertices) > _ARRIVED]
        self.change = {c: observed.changed(c.vertices) for track in tracker.tracks for c in track.columns}
        self.claims: dict[Track, list[Column]] = {track: [] for track in tracker.tracks}
        #: The koans that have kept their shape, each with its fit if it needed one.
        self.whole: dict[Track, Match | None] = {}
        self.joined: set[Track] = set()

    def run(self) -> None:
        touched = [track for track in self.tracker.tracks if not self._is_untouched(track)]
        known = [column for track in touched for column in track.columns]
        # Where no pixel changed and no piece was, the reader has changed its mind and the table has not.
        real = {*self.arrivals, *paired(known, self.free, Slide(), ROUGH).values()}
        self.free = [column for column in self.free if column in real]
        for in_place in (True, False):
            for track in sorted(touched, key=lambda each: -len(each.columns)):
                if track not in self.whole:
                    self._match(track, in_place)
        for track in touched:
            if track not in self.whole:
                self._claim(track, paired(track.columns, self.free, Slide(), ROUGH).values())
        newcomers = [each for each in _clusters(self.free) if not (self._find_returned(each) or self._join(each))]
        for track in list(self.claims):
            self._apply(track)
        for cluster in newcomers:
            self.tracker.add(reading_of(cluster))

    def _claim(self, track: Track, columns: Iterable[Column]) -> None:
        self.claims[track] += columns
        self.free = [column for column in self.free if column not in self.claims[track]]

    def _unchanged_columns(self, track: Track) -> list[Column]:
        if any(self.observed.hidden(column.vertices) for column in track.columns):
            return track.columns
        if self.observed.afresh and (track.disturbed or not track.logged):
            return []
        there = paired(track.columns, self.seen, Slide(), ROUGH) if self.observed.scene_changed and track.logged else {}
        return [each for each in track.columns if self.change[each] < (_REPLACED if each in there else _UNTOUCHED)]

    def _is_untouched(self, track: Track) -> bool:
        """Keeps a koan whose pixels are as they were, whatever the reader now makes of them, and says if it did."""
        if len(self._unchanged_columns(track)) < len(track.columns):
            return False
        self._claim(track, paired(track.columns, self.free, Slide(), ROUGH).values())
        self.whole[track] = None
        return True

    def _match(self, track: Track, in_place: bool) -> None:
        if restored := self._restored(track, self.free):
            self._claim(track, restored.columns)
            self.whole[track] = restored
            return
        if track.logged and in_place and self._is_unmoved(track):
            return
        still = self._unchanged_columns(track)
        for match in matches(track.columns, self.free, LOOSE if track.logged else TIGHT):
            is_here = match.slide == Slide()
            if is_here is in_place and (is_here or (not still and self._may_have_slid(track, match))):
                self._claim(track, match.columns)
                self.whole[track] = match
                return

    def _restored(self, track: Track, columns: Sequence[Column]) -> Match | None:
        """Ends a disturbance, and gives the match, if these columns have the koan as it was marked."""
        if not track.logged or not track.disturbed:
            return None
        match = _intact_among(track.logged, columns)
        if not match or _gap_mm(match.columns, track.columns) > _NUDGE_MM:
            return None
        track.columns = track.logged
        track.disturbed = False
        self.change |= dict.fromkeys(track.columns, 1.0)
        return match

    def _is_unmoved(self, track: Track) -> bool:
        """Keeps a marked koan whose changed columns are read as they were, and says if it did."""
        moved = [column for column in track.columns if column not in self._unchanged_columns(track)]
        pairs = paired(moved, self.free, Slide(), LOOSE if len(moved) < len(track.columns) else TIGHT)
        is_shaded = {old: self.change[old] < _SHADED for old in moved}
        if len(pairs) < len(moved) or not all(is_shaded[old] or old.may_be(new) for old, new in pairs.items()):
            return False
        there = paired(track.columns, self.free, Slide(), ROUGH)
        jogged = any(not Slide().takes(old, new, _JOGGED) for old, new in pairs.items())
        if jogged and len(there) == len(track.columns) and not are_tied_alike(list(there), list(there.values())):
            return False
        self._claim(track, there.values())
        self.whole[track] = None
        return True

    def _may_have_slid(self, track: Track, match: Match) -> bool:
        has_stone = self._has_stone(track, match.columns)
        if match.unlike:
            return match.unlike == 1 and (has_stone or (match.rigid and len(match.columns) > 2))
        if len(match.columns) > 1:
            return match.rigid or has_stone or match.moved_mm < _NUDGE_MM
        alone = not _are_one(match.columns, (each for each in self.free if each not in match.columns))
        return has_stone or (alone and (match.moved_mm < _NUDGE_MM or not track.last_stone))

    def _has_stone(self, track: Track, columns: Sequence[Column]) -> bool:
        return self.tracker.stones.came_with(track.id, track.last_stone, [s.centre for c in columns for s in c.solids])

    def _find_returned(self, cluster: Sequence[Column]) -> bool:
        for track in reversed(self.tracker.gone):
            was = track.logged or track.columns
            if len(was) != len(cluster):
                continue
            match = _intact_among(was, cluster)
            lifted = self.observed.time_s - (track.gone_s or 0) < _LIFTED_S
            is_distinct = match and (len(cluster) > 1 or (match.slide == Slide() and not track.last_stone))
            if match and (self._has_stone(track, cluster) or (lifted and is_distinct)):
                track.columns = was
                track.disturbed = False
                track.gone_s = None
                track.slide(match.slide)
                self.tracker.gone.remove(track)
                self.tracker.tracks.append(track)
                return True
        return False

    def _join(self, cluster: Sequence[Column]) -> bool:
        """Gives new pieces to a koan that they touch, that has lost such pieces, or that is still being built."""
        gaps = {track: _gap_mm(cluster, claimed) for track, claimed in self.claims.items()}
        touching = [track for track, gap in gaps.items() if gap <= TOUCH_MM]
        owed = [track for track in gaps if self._lacks(track, cluster, gaps[track])]
        building = [track for track, claimed in self.claims.items() if track.is_open and _are_one(cluster, claimed)]
        chosen = min(touching or owed or building, key=gaps.__getitem__, default=None)
        if not chosen:
            return False
        self.joined.add(chosen)
        self._claim(chosen, cluster)
        for other in building if chosen.is_open else ():
            if other is not chosen:
                self.claims[chosen] += self.claims[other]
                self.claims[other] = []
                self.whole.pop(other, None)
        return True

    def _lacks(self, track: Track, cluster: Sequence[Column], gap: float) -> bool:
        kept = self.claims[track]
        if track in self.whole and not track.disturbed:
            return False
        is_near = (gap if kept else _gap_mm(cluster, track.columns)) <= _NUDGE_MM
        if not track.logged:
            return _are_one(cluster, kept) if kept else is_near
        is_alike = 2 * sum(any(old.may_be(new) for old in track.logged) for new in cluster) >= len(cluster)
        if not kept and is_alike and self._has_stone(track, cluster):
            return True
        has_room = len(cluster) <= len(track.logged) - len(kept)
        return is_near and has_room and (is_alike or (bool(kept) and track not in self.whole))

    def _apply(self, track: Track) -> None:
        claimed = self.claims[track]
        match = self.whole.get(track)
        is_changed = track in self.joined or self._is_parted(track) or self._has_other_doubt(track)
        if track in self.whole and not is_changed and (not match or self._is_as_it_was(track, match)):
            track.slide(match.slide if match else Slide())
            return
        if len(claimed) == len(track.logged or ()) and (restored := self._restored(track, claimed)):
            track.slide(restored.slide)
            return
        if slide := self._slide_by_pixels(track):
            track.slide(slide)
            return
        # If the reader has parted it, the largest part is the koan.
        parts = sorted(_clusters(claimed), key=len, reverse=True)
        main = [column for column in claimed if column.reading is parts[0][0].reading]
        was_marked = track.logged and track.last_stone
        if not claimed or (was_marked and not self._has_stone(track, [*claimed, *track.columns])):
            self._remove(track)
            main = []
        else:
            still = [] if match and match.slide != Slide() else self._unchanged_columns(track)
            is_rebuilt = any(self.observed.changed(each.vertices) >= _UNTOUCHED for each in (*track.columns, *main))
            track.slide(match.slide if match else Slide())
            track.revise(self._with_memory(track, main, still), is_rebuilt)
        for part in parts:
            if part[0] not in main:
                self.tracker.add(reading_of(part))

    def _is_parted(self, track: Track) -> bool:
        """Whether what was taken for one koan plainly is several, as when each has now been given a stone."""
        parts = _clusters(self.claims[track])
        is_plain = not any(UNCLEAR_GROUPING in part[0].reading.flaws for part in parts)
        is_all_read = len(self.claims[track]) >= len(track.columns)
        return track.is_open and not track.is_settled and len(parts) > 1 and is_plain and is_all_read

    def _has_other_doubt(self, track: Track) -> bool:
        """Whether a neighbour that has come or gone has raised or ended the doubt about where an open koan ends."""
        claimed = self.claims[track]
        if not (track.is_open and claimed and len(claimed) == len(track.columns)) or track.may_part:
            return False
        is_whole = {each for each in self.seen if each.reading is claimed[0].reading} == set(claimed)
        return is_whole and (UNCLEAR_GROUPING in claimed[0].reading.flaws) != track.is_unclear

    def _slide_by_pixels(self, track: Track) -> Slide | None:
        """How a called or marked koan was nudged, if its pixels show that, whatever the reader now makes of them."""
        claimed = self.claims[track]
        is_touched = any(self.change.get(column, 1) >= _UNTOUCHED for column in track.columns)
        if track.is_open or track.disturbed or not (claimed and is_touched):
            return None
        for slide in slides_despite_misreading(track.columns, claimed, _JOGGED):
            slid = [np.vstack([slide.solid(solid).vertices for solid in column.solids]) for column in track.columns]
            if self.observed.shows_slid(slide, [*slid, *(column.vertices for column in claimed)]):
                return slide
        return None

    def _with_memory(self, track: Track, columns: Sequence[Column], still: Sequence[Column]) -> Reading:
        was = [column.at_mm for column in track.columns]
        elsewhere = [new for new in self.arrivals if all(math.dist(new.at_mm, at) > ROUGH.mm for at in was)]
        return memory.with_covered(memory.blended_with_earlier(reading_of(columns), still), track.columns, elsewhere)

    def _is_as_it_was(self, track: Track, match: Match) -> bool:
        """Whether the new reading, whose columns lie as the old ones did, tells of no change in the koan."""
        if track.logged or not match.rigid or len(_clusters(match.columns)) > 1:
            return is_intact(track.columns, match)
        old = columns_of(match.slide.reading(track.reading))
        new = columns_of(memory.with_covered(reading_of(match.columns), old))
        pairs = paired(old, new, Slide(), ROUGH)
        if not len(pairs) == len(old) == len(new) or self._is_spaced_otherwise(track, pairs):
            return False
        before, now = forms(old), forms([pairs[column] for column in old])
        handled = match.slide == Slide() and max(self.change[column] for column in track.columns) > _REPLACED
        if self.observed.afresh or (handled and not self.observed.scene_changed):
            same_flaws = set(new[0].reading.flaws) == set(track.reading.flaws)
            return before[0] == now[0] and set(now) <= set(before) and same_flaws
        return before[0] in now

    def _is_spaced_otherwise(self, track: Track, pairs: Mapping[Column, Column]) -> bool:
        """Whether a slight turn or shift has put in doubt a direction or distance that the old reading is sure of."""
        if any(len(old.solids) != len(new.solids) for old, new in pairs.items()):
            return False
        same = {a: b for old, new in pairs.items() for a, b in zip(old.members[0], new.members[0], strict=True)}
        old, new = (each.reading.koan for each in next(iter(pairs.items())))
        return max(self.change[each] for each in track.columns) >= _UNTOUCHED and bool([*changed_facts(old, new, same)])

    def _remove(self, track: Track) -> None:
        self.tracker.tracks.remove(track)
        track.gone_s = self.observed.time_s
        track.tracked_stone = None
        if track.logged or self.observed.resumed:
            self.tracker.gone.append(track)
