"""Turns what the watcher has noticed into steps of one round."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from companion.game import identity
from companion.game.events import Event
from companion.game.fold import apply_all
from companion.game.moves import calls, camera
from companion.game.moves.drafts import MAX_DRAFTS
from companion.game.sighting import Facts, Sighting
from companion.game.state import Game, Round
from companion.game.table import Attachments, Change
from companion.game.words import Origin
from companion.service.cameras.followed import Followed, Told, koan_of
from companion.service.cameras.notices import notice_about
from companion.service.cameras.saved_photos import SavedPhotos
from companion.service.cameras.status import Notice
from companion.service.photos.cropped_koans import CroppedKoans, crop_koans
from companion.service.tables import LiveTable, Snapshot
from companion.store.records import Store
from koan.reading import Reading
from vision.pictures import Picture
from vision.table import SUPPLY, SeenKoan, outline_px
from vision.watching.corrections import with_corrections
from vision.watching.tracking.columns import solids_of
from vision.watching.tracking.tracks import Track
from vision.watching.watcher import Wait, Watcher

#: After this many steps with no move and no new stone, changes are logged only so often, lest a fidgeter fill the disk.
MOST_STEPS_ALONE = 120
SLOW_PERIOD_S = 30


class CameraLogger:
    """Logs one round of one camera, and only on that camera's thread.

    It starts from the koans that the game has, so after an error or a restart another takes its place.
    """

    def __init__(self, table: LiveTable, watcher: Watcher, store: Store) -> None:
        self.table = table
        self.watcher = watcher
        self.round = table.snapshot.game.round.id
        self.steps_alone = 0
        #: Whether the table may have changed in a way that is being held back from the log.
        self.is_behind = False
        self._tracker = watcher.tracker
        self._followed = Followed(watcher, table.snapshot.game.round)
        self._saved = SavedPhotos(entry.step for entry in store.entries(table.code) if entry.role == "camera")
        #: Stones that have had their effect. Each has it once, so that what the master undoes stays undone.
        self._spent: set[int] = set()
        self._taken_away: set[Track] = set()
        #: Those that the game had and the first reading lacked. Only the master can say what became of them.
        self._never_seen: set[Track] = set()
        #: The supply's tracks by the ids that the game has for them, and each as it was then.
        self._spares: dict[str, Track] = {}
        self._spares_told: list[tuple[Track, int, int]] = []
        #: The last call whose koan was looked for. A koan that comes later than that is not the one called.
        self._call: str | None = None
        self._steps = self._last_stone = 0
        self._written_s = -math.inf
        self._is_first = self._was_blind = True

    @property
    def has_read_all(self) -> bool:
        """Whether the game has been told of everything on the table."""
        return self.watcher.wait is Wait.NOTHING and not (self.watcher.unsettled or self._was_blind or self.is_behind)

    def update_tracks(self) -> None:
        game = self.table.snapshot.game
        self._tracker.has_one_builder = game.round.master.is_app and len(game.students) == 1
        self._tracker.sees_openers = not (game.round.koans or game.round.unmarked.is_watched)
        self._followed.update_tracks(game.round)

    def write(self) -> None:
        """Brings the game into line with the table. It does nothing if they agree."""
        snapshot = self.table.snapshot
        last_stone = max((self._last_stone, *(tracked.id for tracked in self._tracker.stones.lying)))
        if (len(snapshot.history.steps), last_stone) != (self._steps, self._last_stone):
            self.steps_alone = 0
        self._last_stone = last_stone
        self.is_behind = self.steps_alone >= MOST_STEPS_ALONE and self.watcher.time_s - self._written_s < SLOW_PERIOD_S
        if self.watcher.picture and not self.is_behind and self._may_write(snapshot.game):
            if self._is_first:
                self._begin(snapshot.game)
            self._sort_spares(snapshot.game)
            self._followed.adopt_regrouped(snapshot.game.round)
            self.update_tracks()
            self._log_removals()
            self._replace_photo(self.table.snapshot.game)
            if self._has_changes(self.table.snapshot.game):
                self.table.act("camera", None, self._with_drafts)
            self._is_first = False
            self._tracker.is_stale &= self.watcher.wait is not Wait.NOTHING
            self._was_blind &= self.watcher.wait in (Wait.DARK, Wait.VIEW)
            self._find_logged()
            self._name_called()
            self._stones()
            self.update_tracks()
            self._log_slides()
            if self.table.snapshot is not snapshot:
                self._written_s = self.watcher.time_s
        self._steps = len(self.table.snapshot.history.steps)

    def lose_sight(self) -> None:
        """Notes that the table is not being read, so that nothing is taken as known until it has been again."""
        self._was_blind = self._tracker.is_stale = True

    def renew(self, koan: str) -> None:
        """The master says that what stands in a logged koan's place is a new one."""
        if track := self._followed.tracks(self.table.snapshot.game.round).get(koan):
            self._move(partial(camera.take_away, koan=koan))
            track.release()
            self._followed.drop(track)

    def notices(self) -> tuple[Notice, ...]:
        round = self.table.snapshot.game.round
        tracks = {koan: track for koan, track in self._followed.tracks(round).items() if track not in self._never_seen}
        found = (notice_about(round, koan, tracks.get(koan.id)) for koan in round.on_table)
        return () if self._is_first else tuple(filter(None, found))

    def _begin(self, game: Game) -> None:
        self._never_seen = set(self._tracker.gone)
        self._taken_away = set(self._tracker.gone)
        round = game.round
        if round.koans or game.earlier:
            # In a round that the camera has watched, a stone that the game does not know of was put down since.
            has_watched = round.unmarked.is_watched or bool(self._followed.told)
            new = [
                track.tracked_stone for track in self._tracker.tracks if has_watched and _has_new_stone(round, track)
            ]
            self._spent = {tracked.id for tracked in self._tracker.stones.lying if tracked not in new}

    def _may_write(self, game: Game) -> bool:
        return camera.is_watchable(game) and game.round.id == self.round

    def _move(self, move: Callable[[Game], Sequence[Event]]) -> bool:
        """Makes one step, if the move has any events, and says whether it had."""

        def decide(snapshot: Snapshot) -> Change:
            return Change(move(snapshot.game) if self._may_write(snapshot.game) else ())

        if not decide(self.table.snapshot).events:
            return False
        self.table.act("camera", None, decide)
        self.steps_alone += 1
        self._steps += 1
        return True

    def _is_spare(self, game: Game, track: Track) -> bool:
        """Whether the reader takes it for the supply, and the master has not said otherwise."""
        koan = game.round.find(koan_of(track, game.round))
        return SUPPLY in track.reading.flaws and not (koan and (koan.regrouped or koan.id in game.round.koans))

    def _sort_spares(self, game: Game) -> None:
        """Follows as a koan what the master has taken from the supply, and no longer a draft that has grown into it."""
        for koan in self._spares.keys() & game.round.drafts.keys():
            if not self._spares[koan].key:
                self._followed.tell(self._spares[koan], game.round.drafts[koan])
        for track in self._supply(game):
            self._followed.drop(track)

    def _supply(self, game: Game) -> list[Track]:
        return [track for track in self._tracker.tracks if self._is_spare(game, track)]

    def _supply_now(self, game: Game) -> list[tuple[Track, int, int]]:
        return [(track, track.revision, len(track.slides)) for track in self._supply(game)]

    def _log_removals(self) -> None:
        here, lifted = self._tracker.tracks, self._tracker.gone
        for track in list(self._followed.told):
            koan = koan_of(track, self.table.snapshot.game.round)
            if track in here:
                self._never_seen.discard(track)
                if track in self._taken_away:
                    self._taken_away.remove(track)
                    self._move(partial(camera.put_back, koan=koan))
            elif track not in self._taken_away and self.watcher.wait not in (Wait.HAND, Wait.MOVEMENT):
                # While a hand is there, the koan may only be on its way to another place.
                self._taken_away.add(track)
                self._move(partial(camera.take_away, koan=koan))
            if track in self._taken_away and track not in lifted:
                self._taken_away.remove(track)
                self._followed.drop(track)

    def _log_slides(self) -> None:
        """Saves where the logged koans stand, since that is how they are known after a restart."""
        for track, told in list(self._followed.told.items()):
            if track.logged and not track.disturbed and len(track.slides) != told.slides_saved:
                koan = koan_of(track, self.table.snapshot.game.round)
                self._move(partial(camera.slide, koan=koan, facts=Facts.of(track.reading)))
                told.slides_saved = len(track.slides)

    def _unfollowed(self, game: Game) -> list[str]:
        """The koans of the log that should be on the table, and that the camera does not have in sight."""
        tracks = self._followed.tracks(game.round)
        return [koan.id for koan in game.round.on_table if tracks.get(koan.id) in (None, *self._never_seen)]

    def _find_logged(self) -> None:
        """Looks among the drafts for the koans that were logged without the camera, as during an outage."""
        if not self.table.snapshot.game.round.unmarked.is_watched:
            return
        if self.watcher.wait in (Wait.NOTHING, Wait.COVERED) and not self.watcher.unsettled:
            koans = self._unfollowed(self.table.snapshot.game)
            self._move(lambda game: [event for koan in koans for event in camera.seek(game, koan)])
        while self._move(lambda game: camera.find(game, self._unfollowed(game))):
            pass

    def _name_called(self) -> None:
        call = self.table.snapshot.game.round.call
        if call and call.id != self._call and self.has_read_all:
            self._call = call.id
            if not call.koan:
                self._move(partial(calls.name_only_koan, is_read=True))

    def _stones(self) -> None:
        game = self.table.snapshot.game
        is_seeking = any(game.round.koans[koan].may_be is None for koan in self._unfollowed(game))
        for track in self._tracker.tracks if game.round.rule else ():
            koan = koan_of(track, game.round)
            tracked = track.tracked_stone
            if not koan or not tracked or tracked.id in self._spent:
                continue
            draft = game.round.drafts.get(koan)
            if draft and (is_seeking or identity.may_be_logged(game.round, koan) or game.round.is_unclear(draft)):
                continue  # The stone may have been logged already, or be for only some of these pieces.
            self._spent.add(tracked.id)
            if draft.marker if draft else tracked.plain and not track.disturbed:
                self._move(partial(camera.place_stone, koan=koan, stone=tracked.stone))
        self._spent &= {tracked.id for tracked in self._tracker.stones.lying}

    def _replace_photo(self, game: Game) -> None:
        """Offers the table's koans again, once play has moved on from a picture that was given by hand."""
        round = game.round
        if round.unmarked.overview and self._needs_overview(game) and not round.unmarked.is_watched:
            for track in [each for each in self._followed.told if not round.find(koan_of(each, round))]:
                self._followed.drop(track)

    def _has_changed(self, game: Game, track: Track) -> bool:
        if not (told := self._followed.told.get(track)):
            return not self._is_spare(game, track)
        koan = koan_of(track, game.round)
        if logged := game.round.koans.get(koan):
            return not logged.on_table and told.revision != track.revision
        if not (draft := game.round.drafts.get(koan)):
            # Unless it was only out of sight, the master has discarded it. A change or a stone offers it again.
            has_new_stone = track.tracked_stone and track.tracked_stone.id not in self._spent
            return bool(told.lifted or told.revision != track.revision or has_new_stone)
        is_as_told = (told.revision, told.slides) == (track.revision, len(track.slides))
        return not is_as_told or draft.marker is not _marked(game, draft, track).marker

    def _gone(self, game: Game) -> list[str]:
        """The drafts that are no longer on the table, and those of a picture given by hand that has had its use."""
        round = game.round
        standing = {track.key for track in self._tracker.tracks}

        def is_gone(draft: Sighting) -> bool:
            is_used = round.unmarked.is_watched and draft.id not in round.unmarked.recent and not draft.is_corrected
            return draft.id in self._followed.keys or (draft.origin is Origin.PICTURE and is_used)

        drafts = {**round.drafts, **round.unmarked.discarded}
        return [key for key, draft in drafts.items() if key not in standing and is_gone(draft)]

    def _changed_tracks(self, game: Game) -> list[Track]:
        changed = [track for track in self._tracker.tracks if self._has_changed(game, track)]
        fresh = [track for track in changed if not track.key]
        room = max(0, MAX_DRAFTS - len(game.round.drafts))
        return [track for track in changed if track not in fresh[room:]]

    def _needs_overview(self, game: Game) -> bool:
        """Pages learn from it that there is a camera, so it comes at once and not with the first koan.

        It also shows the supply, so it is renewed when that changes. It follows a picture that was given by hand when
        the camera can see again, when the table changes, and when that picture's koan has its stone.
        """
        unmarked = game.round.unmarked
        is_photo_old = not unmarked.is_watched and (
            self._was_blind or not unmarked.recent or self._changed_tracks(game)
        )
        return bool(is_photo_old) or self._supply_now(game) != self._spares_told

    def _has_changes(self, game: Game) -> bool:
        return bool(
            self._changed_tracks(game) or self._needs_overview(game) or camera.show(game, gone=self._gone(game))
        )

    def _with_drafts(self, snapshot: Snapshot) -> Change:
        game = snapshot.game
        if not self._may_write(game):
            return Change()
        changed = self._changed_tracks(game)
        added, rebuilt, stale = [], [], []
        cropped = self._crop(game, changed) if changed or self._needs_overview(game) else None
        for track, seen in zip(changed, cropped.sightings[: len(changed)] if cropped else (), strict=True):
            told = self._followed.told.get(track)
            old = told and (game.round.drafts.get(track.key or "") or told.lifted)
            added.append(draft := _marked(game, _continued(told, old, track, seen) if told and old else seen, track))
            if told and told.revision < track.rebuilt_at:
                rebuilt.append(draft.id)
            if not old and self._is_first and (game.earlier or game.round.koans):
                stale.append(draft.id)  # It stood there before the camera came to this round.
            self._followed.tell(track, draft)
        added = [_with_doubts(draft, track) for draft, track in zip(added, changed, strict=True)]
        if (call := game.round.call) and not call.koan and call.id != self._call:
            rebuilt = []  # The table has not been read since the call, so these changes may have come before it.
        gone = self._gone(game)
        for track, told in self._followed.told.items():
            told.lifted = game.round.drafts.get(track.key) if track.key in gone and track.key else told.lifted
        made = camera.show(game, added, rebuilt, gone, cropped.overview if cropped else None, stale)

        photos = cropped.photos if cropped else {}
        spared = [told.photo for told in self._followed.told.values()]
        unused = self._saved.sort_out(photos, apply_all(made, game), spared)
        kept = {key: jpeg for key, jpeg in photos.items() if key not in unused}
        self.steps_alone += 1
        return Change(made, Attachments(photos=kept, drop_photos=unused))

    def _crop(self, game: Game, tracks: Sequence[Track]) -> CroppedKoans:
        setup = self.watcher.setup
        picture = self.watcher.picture
        supply = self._supply(game)
        assert picture

        def seen(track: Track) -> SeenKoan:
            box_px = outline_px(solids_of(track.reading), setup.camera)
            reading = track.reading if track in supply else _as_koan(track.reading)
            return SeenKoan(reading, None, box_px)

        koans = [seen(each) for each in (*tracks, *supply)]
        beside = [seen(each) for each in self._tracker.tracks if each not in (*tracks, *supply)]
        cropped = crop_koans(Picture(setup.balanced(picture.rgb)), koans, setup.camera, calibrated=True, beside=beside)
        self._spares = {each.id: track for each, track in zip(cropped.overview.supply, supply, strict=True)}
        self._spares_told = self._supply_now(game)
        return replace(cropped, overview=replace(cropped.overview, watched=True))


def _with_doubts(draft: Sighting, track: Track) -> Sighting:
    """The draft, naming its parts that may be other koans, and the koan that may be part of it."""
    if not track.is_unclear:
        return draft
    draft = replace(draft, may_part=tuple(tuple(sorted(part)) for part in track.may_part))
    other = track.may_join
    return replace(draft, may_join=(other.key,)) if other and other is not track and other.key else draft


def _has_new_stone(round: Round, track: Track) -> bool:
    """Whether its stone, if it has one, has yet to have its effect."""
    if not (draft := round.drafts.get(track.key or "")):
        return not track.key
    is_held = round.is_unclear(draft) or bool(identity.may_be_logged(round, draft.id))
    return is_held or draft.marker is not track.last_stone


def _as_koan(reading: Reading) -> Reading:
    return replace(reading, flaws=tuple(flaw for flaw in reading.flaws if flaw != SUPPLY))


def _marked(game: Game, draft: Sighting, track: Track) -> Sighting:
    tracked = track.tracked_stone
    marker = camera.marker(game, draft, tracked.stone, tracked.plain) if tracked else None
    return replace(draft, marker=marker, marker_in_doubt=False)


def _continued(told: Told, old: Sighting, track: Track, seen: Sighting) -> Sighting:
    """The same draft as it now stands. One that was slid keeps its corrections, and a changed one what it can."""
    assert old.reading and seen.facts
    corrected = track.moved(old.reading, told.slides)
    bearing_deg = seen.facts.bearing_deg
    if told.revision != track.revision:
        reading = _as_koan(with_corrections(track.moved(told.raw, told.slides), corrected, track.reading))
        revised = seen if reading == _as_koan(track.reading) else seen.revised(Facts.of(reading))
        return replace(revised, id=old.id, trusted=seen.trusted and reading.sure, regrouped=old.regrouped)
    if corrected is old.reading:
        return replace(old, place=seen.place)
    as_read = Facts.of(track.moved(old.first_reading, told.slides)) if old.as_read and old.first_reading else None
    return replace(old, facts=Facts.of(corrected).seen_from(bearing_deg), as_read=as_read, place=seen.place)
