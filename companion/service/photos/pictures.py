"""Reads the pictures that masters and students send."""

from collections.abc import Callable

from calibration.setup import Setup
from companion.game.events import Event
from companion.game.moves import drafts
from companion.game.state import Game
from companion.game.words import Settings
from companion.service.photos import regrouping
from companion.service.photos.cropped_koans import CroppedKoans, crop_koans
from companion.service.photos.crops import opened, with_photos
from companion.service.recognition_lock import RecognitionLock
from companion.service.tables import Snapshot
from vision.pictures import decode_picture
from vision.pipeline.select_crops import MAX_AXES
from vision.reader import WORKING_SIDE_PX, Reader, read_as_set_up
from vision.second_look import second_look
from vision.table import Earlier

#: Every table waits while a picture is read, and a student's need show only their own koan.
STUDENTS_AXES = 50


class Pictures:
    def __init__(self, reader: Reader, lock: RecognitionLock) -> None:
        self._reader = reader
        self._lock = lock

    def read(
        self,
        content: bytes,
        calibration: bytes | None,
        settings: Settings,
        earlier: Earlier | None = None,
        most_axes: int = MAX_AXES,
    ) -> CroppedKoans:
        setup = Setup.parse(calibration) if calibration else None
        with self._lock.held():
            picture = decode_picture(content, max_side_px=WORKING_SIDE_PX)
            if not settings.pyramids:
                return crop_koans(picture, (), None, calibrated=False)
            table = read_as_set_up(self._reader, picture, setup, settings.colours, earlier=earlier, most_axes=most_axes)
            return crop_koans(picture, table.koans, table.camera, table.calibrated, table.stones)

    def read_students(self, content: bytes, calibration: bytes | None, settings: Settings) -> CroppedKoans:
        """Reads a student's picture by itself, so that it tells them nothing of what the master has settled.

        If it seems to show only spare pieces, those are the koan that the student means.
        """
        cropped = self.read(content, calibration, settings, most_axes=STUDENTS_AXES)
        if cropped.sightings:
            return cropped
        overview = cropped.overview
        spares = [regrouping.as_koan(each) for each in overview.supply]
        koans, photos = with_photos(spares, (), overview, opened(cropped.photos[overview.id]))
        return CroppedKoans(overview, tuple(koans), photos)

    def look_again(
        self, game: Game, koan: str, content: bytes, count_work: Callable[[], None]
    ) -> Callable[[Snapshot], list[Event]]:
        """Weighs a photo from the side with a koan's first reading, and returns the move that saves the result."""
        before = game.round.require_koan(koan)
        doubted = drafts.require_doubted(before)
        count_work()
        with self._lock.held():
            picture = decode_picture(content, max_side_px=WORKING_SIDE_PX)
            reading = second_look(self._reader, doubted, picture, game.settings.colours)
        return lambda snapshot: drafts.look_again(snapshot.game, before, reading)
