"""The game's koans as the tracker follows them. A track's `key` is its koan's id, from its first reading to the log."""

from dataclasses import dataclass, replace

from companion.game.identity.matching import is_fixed
from companion.game.sighting import Sighting
from companion.game.state import Round
from companion.game.state.koans import MarkedKoan
from companion.service.photos.regrouping import is_unclear
from koan.reading import Reading
from vision.table import UNCLEAR_GROUPING
from vision.watching.tracking.columns import columns_of
from vision.watching.tracking.tracks import KnownKoan, Track
from vision.watching.watcher import Watcher


@dataclass
class Told:
    """A track as it was when the game was last told of it. `raw` is its reading before any correction."""

    revision: int
    slides: int
    raw: Reading
    photo: str | None
    #: How many of its slides the log has.
    slides_saved: int
    #: Its draft, while that is out of sight and so out of the game.
    lifted: Sighting | None = None


def koan_of(track: Track, round: Round) -> str:
    """The id of a track's koan, or "". If its draft was found to be a koan of the log, it is that one's."""
    return next((koan.id for koan in round.koans.values() if track.key and koan.found_as == track.key), track.key or "")


def last_reading(koan: MarkedKoan) -> Reading | None:
    """The camera's reading of a logged koan where it last stood, if the camera has seen it."""
    if koan.last_seen:
        return koan.last_seen.reading
    return koan.sighting.first_reading if is_fixed(koan.sighting) else None


class Followed:
    """Has a watcher go on from a round's koans, and keeps what the game was `told` of each track.

    `keys` are all that tracks have had, and so the drafts that the camera may take away again.
    """

    def __init__(self, watcher: Watcher, round: Round) -> None:
        self.told: dict[Track, Told] = {}
        self.keys: set[str] = set()
        self._tracker = watcher.tracker
        self._called: Track | None = None
        if known := _known(round):
            for key, track in watcher.resume(known).items():
                koan = round.find(koan_of(track, round))
                self._tell(track, key, koan.photo if koan else None)
        else:
            # What the last round left on the table is still told apart as it was.
            self._tracker.gone.clear()
            for track in self._tracker.tracks:
                track.release()
                track.key = None

    def tell(self, track: Track, draft: Sighting) -> None:
        """Notes that the game has a track, as it now is, as this draft."""
        self._tell(track, draft.id, draft.photo)

    def drop(self, track: Track) -> None:
        track.key = None
        self.told.pop(track, None)

    def tracks(self, round: Round) -> dict[str, Track]:
        """Each koan's track, by the koan's id."""
        return {koan_of(track, round): track for track in self.told}

    def update_tracks(self, round: Round) -> None:
        """Tells the tracks which are called, logged or settled, since undo and the master's taps change that."""
        for track, told in list(self.told.items()):
            logged = round.koans.get(koan_of(track, round))
            draft = round.drafts.get(track.key or "")
            if draft and told.revision == track.revision:
                is_answered = draft.regrouped or UNCLEAR_GROUPING in told.raw.flaws
                track.is_settled = is_answered and not is_unclear(draft)
                track.may_part = tuple(map(frozenset, draft.may_part))
                track.has_waited = draft.id not in round.unmarked.recent or bool(round.call)
            if logged and track.key != (logged.found_as or logged.id):
                self.drop(track)  # The koan was lost, and has been found as another track.
            elif logged and logged.on_table and not track.logged:
                is_changed = told.revision != track.revision
                track.logged = columns_of(track.moved(told.raw, told.slides)) if is_changed else track.columns
                track.disturbed = is_changed
                track.disturbances = track.disturbances + is_changed
            elif track.logged and not (logged and logged.on_table) and track.gone_s is None:
                if not track.disturbed:
                    self.told[track] = replace(told, revision=track.revision)
                track.release()
                track.finished = bool(logged)
        if self._called:
            self._called.finished = False
        self._called = self.tracks(round).get(round.call.koan or "") if round.call else None
        if self._called:
            self._called.finished = True

    def adopt_regrouped(self, round: Round) -> None:
        """Makes the tracks agree, where the master has joined or parted the camera's koans."""
        followed = self.tracks(round)
        for koan in (*round.drafts.values(), *(each.sighting for each in round.on_table)):
            if koan.id not in followed and is_fixed(koan) and koan.reading and koan.reading.koan.solids:
                dropped = [each for each in self._tracker.tracks if each.key and not round.find(koan_of(each, round))]
                if dropped and (track := self._tracker.adopt(koan.reading, dropped)):
                    self.tell(track, koan)
                    for each in set(dropped) - set(self._tracker.tracks):
                        self.drop(each)

    def _tell(self, track: Track, key: str, photo: str | None) -> None:
        track.key = key
        self.keys.add(key)
        self.told[track] = Told(track.revision, len(track.slides), track.reading, photo, len(track.slides))


def _known(round: Round) -> list[KnownKoan]:
    logged = [
        KnownKoan(koan.found_as or koan.id, reading, is_logged=True, stone=koan.stone)
        for koan in round.on_table
        if (reading := last_reading(koan))
    ]
    return logged + [
        KnownKoan(draft.id, draft.first_reading, is_settled=draft.regrouped and not is_unclear(draft))
        for draft in (*round.drafts.values(), *round.unmarked.discarded.values())
        if draft.first_reading and is_fixed(draft) and not draft.twin
    ]
