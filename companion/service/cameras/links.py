"""Which koan of the game each koan on the table is."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

from companion.game.matching import find_twins, seen_before
from companion.game.moves import camera
from companion.game.sighting import Facts, Place, Sighting
from companion.game.state import Game
from companion.game.words import Origin
from companion.service.photos.regrouping import is_unclear
from koan.reading import Reading
from vision.watching.tracking.columns import columns_of
from vision.watching.tracking.tracker import Tracker
from vision.watching.tracking.tracks import Track

_SOMEWHERE = Place("", (0, 0, 0, 0), calibrated=True)


@dataclass(frozen=True)
class Link:
    """The game's `koan`, and the track as it was when the game was last told of it: `raw` is before any correction."""

    koan: str
    revision: int
    slides: int
    raw: Reading
    photo: str | None = None

    @classmethod
    def of(cls, track: Track, koan: Sighting) -> Self:
        return cls(koan.id, track.revision, len(track.slides), track.reading, koan.photo)

    def moved(self, reading: Reading, track: Track) -> Reading:
        """A reading of the koan where it was, slid to where it is."""
        return reduce(lambda each, slide: slide.reading(each), track.slides[self.slides :], reading)


class Links(dict[Track, Link]):
    def update_tracks(self, game: Game) -> None:
        """Tells the tracks which of them are in the log or settled, since undo and the master's taps change that."""
        for track, link in self.items():
            logged = game.round.koans.get(link.koan)
            draft = game.round.drafts.get(link.koan)
            track.is_settled |= bool(draft and draft.regrouped and not is_unclear(draft))
            if logged and logged.on_table and not track.logged:
                is_changed = link.revision != track.revision
                track.logged = columns_of(link.moved(link.raw, track)) if is_changed else track.columns
                track.disturbed = is_changed
                track.disturbances = track.disturbances + is_changed
            elif track.logged and not (logged and logged.on_table) and track.gone_s is None:
                if not track.disturbed:
                    self[track] = replace(link, revision=track.revision)
                track.release()
                track.finished = bool(logged)

    def recognise(self, game: Game, tracker: Tracker, earlier: frozenset[str]) -> None:
        """Links the game's koans that did not come by way of these tracks: entered by hand, regrouped, or `earlier`."""
        round = game.round
        for draft in self._unlinked(game, drafts=True):
            if draft.id in earlier:
                same = next((t for t in tracker.tracks if t not in self and seen_before(_as_sighting(t), draft)), None)
                self._link(same, draft)
        self._adopt_regrouped(game, tracker, earlier)
        strangers = [round.koans[each.id] for each in self._unlinked(game, drafts=False)]
        free = [track for track in tracker.tracks if track not in self or self[track].koan not in round.koans]
        if strangers and free:
            for track, twin in zip(free, find_twins([_as_sighting(each) for each in free], strangers), strict=True):
                blank = camera.awaiting_pieces(game, track.tracked_stone.stone) if track.tracked_stone else None
                is_called_for = blank in strangers and not track.finished and track is free[-1]
                if found := round.koans.get(twin.twin or "") or (blank if is_called_for else None):
                    self._link(track, found.sighting)

    def _adopt_regrouped(self, game: Game, tracker: Tracker, earlier: frozenset[str]) -> None:
        """Makes the tracks agree, where the master has merged or split the camera's koans."""
        for koan in (*self._unlinked(game, drafts=True), *self._unlinked(game, drafts=False)):
            dropped = [t for t in tracker.tracks if t in self and not game.round.find(self[t].koan)]
            is_placed = koan.place and koan.place.calibrated and koan.id not in earlier
            if dropped and is_placed and koan.reading and koan.reading.koan.solids:
                self._link(tracker.adopt(koan.reading, dropped), koan)

    def _unlinked(self, game: Game, drafts: bool) -> list[Sighting]:
        taken = {link.koan for link in self.values()}
        koans = game.round.drafts.values() if drafts else (koan.sighting for koan in game.round.on_table)
        return [koan for koan in koans if koan.id not in taken]

    def _link(self, track: Track | None, koan: Sighting) -> None:
        if track:
            self[track] = Link.of(track, koan)


def _as_sighting(track: Track) -> Sighting:
    stone = track.tracked_stone.stone if track.tracked_stone else None
    return Sighting("", Origin.PICTURE, Facts.of(track.reading), place=_SOMEWHERE, marker=stone)
