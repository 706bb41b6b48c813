"""Decides when a camera with no calibration is worked out from the pieces, and when that is improved."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from calibration.device import Device
from calibration.drift import DriftState, check_drift
from calibration.setup import Setup
from koan.errors import InputError
from vision.pictures import Picture
from vision.pipeline.viewpoint.kept import ROUGH
from vision.pipeline.viewpoint.staleness import STALE
from vision.reader import Reader
from vision.self_calibration import improve, work_out
from vision.sources import Frame
from vision.watching.motion.stillness import Stillness
from vision.watching.watcher import Wait, Watcher

# A table that never comes to rest is looked at this often.
_RESTLESS_S = 12.0
_TOO_FEW = (
    "The camera cannot make out both a small and a large piece; stand a small, a medium and a large one in view, "
    "a little apart, and press again."
)


class SelfCalibration:
    """Works one camera out. `turn` holds the recogniser, and is told whether the work can wait for others' verdicts."""

    def __init__(self, reader: Reader, turn: Callable[[bool], AbstractContextManager[None]]) -> None:
        self._reader = reader
        self._turn = turn
        self._stillness = Stillness()
        self._size_px: tuple[int, int] | None = None
        self._has_changed = False
        self._rested_s = 0.0
        self._is_in_place = False
        self._picture_used: Picture | None = None
        self._tracks_used: set[tuple[int, int]] = set()

    def first(self, frame: Frame, device: Device | None, earlier: Setup | None) -> Setup | None:
        """A set-up, if this frame gives one. It is looked for whenever the table comes to rest."""
        if frame.size_px != self._size_px:
            self._stillness = Stillness()
            self._size_px = frame.size_px
            self._rested_s = frame.time_s
        self._has_changed |= self._stillness.see_uncalibrated(frame)
        if not self._stillness.is_still and frame.time_s - self._rested_s < _RESTLESS_S:
            return None
        self._rested_s = frame.time_s
        if not self._has_changed:
            return None
        self._has_changed = False
        self._is_in_place = True
        picture = frame.picture()
        with self._turn(False):
            return work_out(self._reader, picture, device, earlier)

    def on_request(self, picture: Picture, device: Device | None, earlier: Setup | None) -> Setup:
        """The set-up that some pieces stood for the purpose give. It is for any thread, and raises `InputError`."""
        with self._turn(False):
            found = work_out(self._reader, picture, device, earlier)
        if not (found and found.knows_sizes):
            raise InputError(_TOO_FEW)
        return found

    def doubt_place(self) -> None:
        """Notes that the camera has been out of touch. A phone is seldom put back just where it was."""
        self._is_in_place = False

    def trust_place(self) -> None:
        """Notes that the camera has just been calibrated where it now is."""
        self._is_in_place = True

    def check_place(self, watcher: Watcher, frame: Frame, device: Device | None) -> None:
        """Takes a camera that has been out of touch to have been moved, unless the table shows where it is.

        Only a fixed camera that was calibrated with the sheet is taken on trust.
        """
        setup = watcher.setup
        is_phone = bool(device and device.kind == "phone")
        if not self._is_in_place and (setup.from_pieces or is_phone):
            if (reference := setup.reference()) is not None:
                drift = check_drift(setup.camera, reference, frame.picture().rgb)
                watcher.bumps.lost |= drift.state is DriftState.UNKNOWN
            else:
                watcher.bumps.lost |= is_phone
        self._is_in_place = True

    def improve(self, watcher: Watcher, frame: Frame, has_just_read: bool) -> bool:
        """Gives a watcher a better set-up if its last reading allows one, and says if it did.

        That waits for the next frame, so as not to delay a verdict, unless the old set-up has spoilt the reading.
        """
        setup = watcher.setup
        picture = watcher.picture
        if not (setup.from_pieces and picture) or picture is self._picture_used or watcher.wait is not Wait.NOTHING:
            return False
        tracks = watcher.tracker.tracks
        new = [each.reading for each in tracks if (each.id, each.revision) not in self._tracks_used]
        has_moved = watcher.bumps.lost or any(STALE in each.flaws for each in new)
        is_spoilt = has_moved or any(ROUGH in each.reading.flaws for each in tracks if not each.logged)
        if has_just_read and not (is_spoilt or watcher.is_overdue):
            return False
        better: Setup | None = None
        if has_moved:
            with self._turn(False):
                better = work_out(self._reader, picture, setup.device, setup)
        elif new:
            with self._turn(not is_spoilt):
                better = improve(self._reader, picture, setup, [each.koan for each in new])
        is_better = better is not None and better is not setup
        if better and is_better:
            watcher.recalibrate(better)
            if is_spoilt:
                watcher.read_now()
                watcher.see(frame)
        self._picture_used = watcher.picture
        self._tracks_used = {(each.id, each.revision) for each in watcher.tracker.tracks}
        return is_better
