"""Turns what the watcher has noticed into steps of one round."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from companion.game.events import Event
from companion.game.fold import apply
from companion.game.moves import camera
from companion.game.moves.drafts import MAX_DRAFTS
from companion.game.sighting import Facts, Sighting
from companion.game.state import Game
from companion.game.table import Attachments, Change
from companion.service.cameras.links import Link, Links
from companion.service.cameras.saved_photos import SavedPhotos
from companion.service.cameras.status import Notice
from companion.service.errors import NotFoundError
from companion.service.photos.cropped_koans import CroppedKoans, crop_koans
from companion.service.tables import LiveTable, Snapshot
from companion.store.errors import StoreError
from companion.store.records import Store
from koan.reading import Reading
from vision.pictures import Picture
from vision.table import SUPPLY, SeenKoan, Table, outline_px
from vision.watching.corrections import with_corrected_kinds, with_corrections
from vision.watching.restoring import restoring_steps
from vision.watching.tracking.columns import columns_of, solids_of
from vision.watching.tracking.tracks import Track
from vision.watching.watcher import Wait, Watcher

#: The camera stops after this many steps in a row, so that a cat or a fidgeter cannot fill the disk.
MOST_STEPS_ALONE = 120


class CameraLogger:
    """Logs one round, and only on the camera's thread. After an error its links may be wrong: make another."""

    def __init__(self, table: LiveTable, watcher: Watcher, store: Store) -> None:
        self.table = table
        self.watcher = watcher
        self.round = table.snapshot.game.round.id
        self.steps_alone = 0
        self._tracker = watcher.tracker
        self._links = Links()
        self._saved = SavedPhotos(entry.step for entry in store.entries(table.code) if entry.role == "camera")
        #: The camera's own drafts. It never removes any other.
        self._drafts = set(self._saved.drafts)
        #: Stones that have had their effect. Each has it once, so that what the master undoes stays undone.
        self._spent: set[int] = set()
        self._taken_away: set[Track] = set()
        #: The reader's last word, which has its doubts about where koans end.
        self.last_read: Table | None = None
        #: The supply's tracks by the ids that the game has for them, and each as it was then.
        self._spares: dict[str, Track] = {}
        self._spares_told: list[tuple[Track, int, int]] = []
        self._steps = 0
        self._is_first = True
        for track in self._tracker.tracks:
            track.release()
        self._tracker.gone.clear()

    @property
    def is_full(self) -> bool:
        return self.steps_alone >= MOST_STEPS_ALONE

    def update_tracks(self) -> None:
        self._links.update_tracks(self.table.snapshot.game)

    def write(self) -> None:
        """Brings the game into line with the table. It does nothing if they agree."""
        snapshot = self.table.snapshot
        if len(snapshot.history.steps) != self._steps:
            self.steps_alone = 0
        if self.watcher.picture and not self.is_full and self._may_write(snapshot.game):
            if self._is_first and (snapshot.game.round.koans or snapshot.game.earlier):
                self._spent = {tracked.id for tracked in self._tracker.stones.lying}
            self._sort_spares(snapshot.game)
            self._links.recognise(snapshot.game, self._tracker, self._saved.drafts)
            self.update_tracks()
            self._log_removals()
            if self._has_changes(self.table.snapshot.game):
                self.table.act("camera", None, self._with_drafts)
            self._stones()
            self.update_tracks()
            self._is_first = False
        self._steps = len(self.table.snapshot.history.steps)

    def lose_sight(self) -> None:
        """Tells the game that the table is no longer read. It never raises, since the disk may have failed."""
        with suppress(StoreError, NotFoundError):
            self._move(partial(camera.stop_following, own=self._drafts))

    def renew(self, koan: str) -> None:
        """The master says that what stands in a logged koan's place is a new one."""
        for track in [track for track, link in self._links.items() if link.koan == koan]:
            self._move(partial(camera.take_away, koan=koan))
            track.release()
            del self._links[track]

    def notices(self) -> tuple[Notice, ...]:
        round = self.table.snapshot.game.round
        found = []
        tracks = {link.koan: track for track, link in self._links.items()}
        for koan in round.on_table if not self._is_first else ():
            name = f"koan {koan.number}"
            track = tracks.get(koan.id)
            if not track and koan.id in self._drafts:
                text = f"The camera cannot find {name}. If it has been broken down, say so."
                found.append(Notice(f"{koan.id}-missing", "missing", koan.id, text))
            elif track and track.logged and track.disturbed and track.gone_s is None:
                steps = _restoring(self._links[track], koan.sighting, track)
                alert = f"{koan.id}-disturbed-{track.disturbances}"
                found.append(Notice(alert, "disturbed", koan.id, f"{name.capitalize()} was disturbed.", tuple(steps)))
            elif track and (tracked := track.tracked_stone) and tracked.plain and tracked.stone is not koan.stone:
                text = f"The stone beside {name} looks {tracked.stone}, but the log says {koan.stone}."
                found.append(Notice(f"{koan.id}-table-{tracked.stone}", "stone", koan.id, text, stone=tracked.stone))
        return tuple(found)

    def _may_write(self, game: Game) -> bool:
        return camera.is_watchable(game) and game.round.id == self.round

    def _move(self, move: Callable[[Game], Sequence[Event]]) -> None:
        """Makes one step, if the move has any events."""

        def decide(snapshot: Snapshot) -> Change:
            return Change(move(snapshot.game) if self._may_write(snapshot.game) else ())

        if decide(self.table.snapshot).events:
            self.table.act("camera", None, decide)
            self.steps_alone += 1
            self._steps += 1

    def _is_spare(self, game: Game, track: Track) -> bool:
        """Whether the reader takes it for the supply, and the master has not said otherwise."""
        koan = game.round.find(link.koan) if (link := self._links.get(track)) else None
        return SUPPLY in track.reading.flaws and not (koan and (koan.regrouped or koan.id in game.round.koans))

    def _sort_spares(self, game: Game) -> None:
        """Follows as a koan what the master has taken from the supply, and no longer a draft that has grown into it."""
        for koan in self._spares.keys() & game.round.drafts.keys():
            if self._spares[koan] not in self._links:
                self._links[self._spares[koan]] = Link.of(self._spares[koan], game.round.drafts[koan])
                self._drafts.add(koan)
        for track in self._supply(game):
            self._links.pop(track, None)

    def _supply(self, game: Game) -> list[Track]:
        return [track for track in self._tracker.tracks if self._is_spare(game, track)]

    def _supply_now(self, game: Game) -> list[tuple[Track, int, int]]:
        return [(track, track.revision, len(track.slides)) for track in self._supply(game)]

    def _log_removals(self) -> None:
        here, lifted = self._tracker.tracks, self._tracker.gone
        for track, link in list(self._links.items()):
            if track in here:
                if track in self._taken_away:
                    self._taken_away.remove(track)
                    self._move(partial(camera.put_back, koan=link.koan))
            elif track not in self._taken_away and self.watcher.wait not in (Wait.HAND, Wait.MOVEMENT):
                # While a hand is there, the koan may only be on its way to another place.
                self._taken_away.add(track)
                self._move(partial(camera.take_away, koan=link.koan))
            if track in self._taken_away and track not in lifted:
                self._taken_away.remove(track)
                del self._links[track]

    def _stones(self) -> None:
        game = self.table.snapshot.game
        for track in self._tracker.tracks if game.round.rule else ():
            link = self._links.get(track)
            tracked = track.tracked_stone
            if link and tracked and tracked.id not in self._spent:
                self._spent.add(tracked.id)
                is_logged = link.koan in game.round.koans
                koan = game.round.find(link.koan)
                if koan and ((tracked.plain and not track.disturbed) if is_logged else koan.marker):
                    self._move(partial(camera.place_stone, koan=link.koan, stone=tracked.stone))
        self._spent &= {tracked.id for tracked in self._tracker.stones.lying}

    def _has_changed(self, game: Game, track: Track) -> bool:
        if not (link := self._links.get(track)):
            return not self._is_spare(game, track)
        if logged := game.round.koans.get(link.koan):
            return not logged.on_table and link.revision != track.revision
        if not (draft := game.round.drafts.get(link.koan)):
            # The master has discarded it. It is offered again if it changes, or is given a stone.
            return link.revision != track.revision or bool(
                track.tracked_stone and track.tracked_stone.id not in self._spent
            )
        is_as_told = (link.revision, link.slides) == (track.revision, len(track.slides))
        return not is_as_told or draft.marker is not _marked(game, draft, track).marker

    def _gone(self, game: Game) -> list[str]:
        standing = {self._links[track].koan for track in self._tracker.tracks if track in self._links}
        return [koan for koan in game.round.drafts if koan in self._drafts and koan not in standing]

    def _changed_tracks(self, game: Game) -> list[Track]:
        changed = [track for track in self._tracker.tracks if self._has_changed(game, track)]
        fresh = [track for track in changed if track not in self._links]
        room = max(0, MAX_DRAFTS - len(game.round.drafts))
        return [track for track in changed if track not in fresh[room:]]

    def _needs_overview(self, game: Game) -> bool:
        """Pages learn from it that there is a camera, so it comes at once and not with the first koan.

        It also shows the supply, so it is renewed when that changes.
        """
        return (self._is_first and not game.round.unmarked.overview) or self._supply_now(game) != self._spares_told

    def _has_changes(self, game: Game) -> bool:
        return bool(
            self._changed_tracks(game) or self._needs_overview(game) or camera.show(game, gone=self._gone(game))
        )

    def _with_drafts(self, snapshot: Snapshot) -> Change:
        game = snapshot.game
        if not self._may_write(game):
            return Change()
        changed = self._changed_tracks(game)
        added = []
        rebuilt = dict[str, str]()
        cropped = self._crop(game, changed) if changed or self._needs_overview(game) else None
        for track, seen in zip(changed, cropped.sightings[: len(changed)] if cropped else (), strict=True):
            link = self._links.get(track)
            old = game.round.drafts.get(link.koan) if link else None
            added.append(draft := _marked(game, _continued(link, old, track, seen) if link and old else seen, track))
            rebuilt |= {old.id: draft.id} if old and old.id != draft.id else {}
            self._links[track] = Link.of(track, draft)
        added = [self._with_neighbour(draft, track) for draft, track in zip(added, changed, strict=True)]
        gone = [koan for koan in self._gone(game) if koan not in rebuilt]
        self._drafts = {*(koan for koan in self._drafts if game.round.find(koan)), *(draft.id for draft in added)}
        # What stood there before the camera came to this round is nobody's new koan.
        stale = [each.id for each in added if self._is_first and (game.earlier or game.round.koans)]
        made = camera.show(game, added, rebuilt, gone, cropped.overview if cropped else None, stale)

        photos = cropped.photos if cropped else {}
        spared = [link.photo for link in self._links.values()]
        unused = self._saved.sort_out(photos, reduce(lambda each, event: apply(event, each), made, game), spared)
        kept = {key: jpeg for key, jpeg in photos.items() if key not in unused}
        self.steps_alone += 1
        return Change(made, Attachments(photos=kept, drop_photos=unused))

    def _crop(self, game: Game, tracks: Sequence[Track]) -> CroppedKoans:
        setup = self.watcher.setup
        picture = self.watcher.picture
        supply = self._supply(game)
        assert picture

        def seen(track: Track) -> SeenKoan:
            read = self._as_read(track)
            box_px = outline_px(solids_of(track.reading), setup.camera)
            reading = track.reading if track in supply else _as_koan(track.reading)
            return SeenKoan(reading, None, box_px, may_part=read.may_part if read else frozenset())

        koans = [seen(each) for each in (*tracks, *supply)]
        beside = [seen(each) for each in self._tracker.tracks if each not in (*tracks, *supply)]
        cropped = crop_koans(Picture(setup.balanced(picture.rgb)), koans, setup.camera, calibrated=True, beside=beside)
        self._spares = {each.id: track for each, track in zip(cropped.overview.supply, supply, strict=True)}
        self._spares_told = self._supply_now(game)
        return replace(cropped, overview=replace(cropped.overview, watched=True))

    def _as_read(self, track: Track) -> SeenKoan | None:
        """The koan of the last reading that a track is, if it is the whole of one."""
        return (
            next((each for each in self.last_read.koans if each.reading is track.reading), None)
            if self.last_read
            else None
        )

    def _with_neighbour(self, draft: Sighting, track: Track) -> Sighting:
        """The draft, naming the koan that the reader says may be part of it."""
        read = self._as_read(track)
        if not self.last_read or not read or read.may_join is None:
            return draft
        there = solids_of(self.last_read.koans[read.may_join].reading)[0].centre
        nearest = min(self._tracker.tracks, key=lambda each: min(math.dist(there, place) for place in each.places))
        link = self._links.get(nearest) if nearest is not track else None
        return replace(draft, may_join=(link.koan,)) if link else draft


def _as_koan(reading: Reading) -> Reading:
    return replace(reading, flaws=tuple(flaw for flaw in reading.flaws if flaw != SUPPLY))


def _marked(game: Game, draft: Sighting, track: Track) -> Sighting:
    tracked = track.tracked_stone
    return replace(draft, marker=camera.marker(game, draft, tracked.stone, tracked.plain) if tracked else None)


def _restoring(link: Link, logged: Sighting, track: Track) -> list[str]:
    """The pieces go by the names that the master gave them, where the camera's were wrong."""
    assert track.logged
    readings = [track.logged[0].reading, track.reading]
    if logged.reading:
        raw, corrected = link.moved(link.raw, track), link.moved(logged.reading, track)
        readings = [with_corrected_kinds(raw, corrected, each) for each in readings]
    return restoring_steps(*map(columns_of, readings))


def _continued(link: Link, old: Sighting, track: Track, seen: Sighting) -> Sighting:
    """A draft that was slid is the same one, corrections and all. A changed one is new, and keeps what it can."""
    assert old.reading and seen.facts
    corrected = link.moved(old.reading, track)
    bearing_deg = seen.facts.bearing_deg
    if link.revision != track.revision:
        reading = _as_koan(with_corrections(link.moved(link.raw, track), corrected, track.reading))
        revised = seen if reading == _as_koan(track.reading) else seen.revised(Facts.of(reading))
        return replace(revised, trusted=seen.trusted and reading.sure, regrouped=old.regrouped)
    if corrected is old.reading:
        return replace(old, place=seen.place)
    as_read = Facts.of(link.moved(old.first_reading, track)) if old.as_read and old.first_reading else None
    return replace(old, facts=Facts.of(corrected).seen_from(bearing_deg), as_read=as_read, place=seen.place)
