"""The one thread that owns the camera."""

import logging
import queue
import threading
import time
from collections.abc import Sequence

from flask import current_app
from werkzeug.exceptions import NotFound

from calibration.device import Device
from calibration.setup import Setup
from companion.game.moves.camera import is_watchable
from companion.service.cameras import status
from companion.service.cameras.assignment import Assignment
from companion.service.cameras.logger import Scribe
from companion.service.cameras.setups import Setups
from companion.service.cameras.snapshots import Snapshots
from companion.service.cameras.status import BY_HAND, Notice, Status
from companion.service.tables import LiveTable, Snapshot
from companion.system.memory import trim_heap
from companion.web.services import Services
from koan.errors import InputError
from vision.pictures import Picture
from vision.pipeline.select_marks import Ignored
from vision.reader import read_as_set_up
from vision.sources import CameraError, Frame, Source
from vision.table import Box, Earlier, Table
from vision.watching.exposure import ExposureMonitor
from vision.watching.watcher import Wait, Watcher

EXTENSION = "zendo.camera"
_log = logging.getLogger(__name__)
_IDLE_PERIOD_S, _LIVE_VIEW_PERIOD_S, _RETRY_S = 0.5, 0.1, 2.0
_STUCK_S, _STOP_S = 120.0, 5.0
_FAULT = "The camera’s reading failed, and is being started again."


class CameraService:
    """All but `turn` is for any thread. `notices` are about the table that `assignment` names."""

    def __init__(self, services: Services, source: Source, setups: Setups) -> None:
        self.assignment = Assignment(services)
        self.status = status.STARTING
        self.notices: tuple[Notice, ...] = ()
        self._services, self._source, self._setups = services, source, setups
        self._snapshots, self._exposure = Snapshots(), ExposureMonitor()
        self._watcher: Watcher | None = None
        self._scribe: Scribe | None = None
        self._written: tuple[Snapshot, Wait] | None = None
        self._renewals: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._wake, self._stopping, self._asked = threading.Event(), threading.Event(), threading.Event()
        self._trusted = threading.Event()
        self._has_littered = False
        self._paused_until_s, self._turned_s = 0.0, time.monotonic()
        self._has_begun, self._has_ended = source.live, False
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        self._thread.join(_STOP_S)

    def is_responsive(self) -> bool:
        """False if only a restart of the server would help. It is true of an unplugged camera, which none mends."""
        is_turning = self._thread.is_alive() and time.monotonic() - self._turned_s < _STUCK_S
        return is_turning and not self._source.needs_restart

    @property
    def device(self) -> Device | None:
        return self._source.device or self._snapshots.device

    @property
    def setup(self) -> Setup | None:
        return self._setups.current

    def use(self, setup: Setup) -> None:
        """Saves a set-up, and watches with it from the next frame. Raises `InputError`."""
        self._setups.use(setup)

    def relock(self, focus: bool | float = False, mains_hz: int | None = None) -> None:
        self._source.relock(focus, mains_hz)

    def picture(self, still: bool = False) -> Picture:
        """A fresh frame, not white-balanced, and if `still` one in which nothing moves. Raises `InputError`."""
        return self._snapshots.take(still, self._wake)

    def pause(self, seconds: float) -> None:
        """Nothing on the table is read for this long from now."""
        self._paused_until_s = time.monotonic() + seconds

    def read_now(self) -> None:
        self._asked.set()
        self._wake.set()

    def trust(self) -> None:
        """The master says that the camera has not been moved."""
        self._trusted.set()
        self.read_now()

    def renew(self, koan: str) -> None:
        """Has a disturbed koan broken down in the log, and its pieces offered as a new one."""
        self._renewals.put(koan)
        self._wake.set()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._turned_s = time.monotonic()
            self._wake.clear()
            self.turn()
            if self.status.state == "failed":
                self._stopping.wait(_RETRY_S)
            elif self._has_ended or not self._has_begun:
                self._wake.wait(_IDLE_PERIOD_S)
        self._source.close()

    def turn(self) -> None:
        """Takes one frame, and does whatever follows from it. It is for one thread only, and never raises."""
        try:
            self._turn()
        except NotFound:
            self._scribe = None  # The table was deleted in the middle of a step.
        except CameraError as error:
            self._fail(str(error))
        except InputError as error:
            self._scribe = None
            self._fail(str(error))
        except Exception:
            _log.exception("Watching the table failed.")
            self._scribe = self._watcher = None
            self._fail(_FAULT)

    def _fail(self, reason: str) -> None:
        self._snapshots.fail(reason)
        self._publish(Status("failed", f"{reason} {BY_HAND}"))

    def _turn(self) -> None:
        table = self.assignment.look_round()
        self._has_begun = self._has_begun or bool(table and self.setup and table.snapshot.game.round.rule)
        if not self._has_begun:
            self._hold_recording()
            return
        is_paused = time.monotonic() < self._paused_until_s
        is_wanted = bool(table and is_watchable(table.snapshot.game)) and not is_paused
        frame = self._next_frame(is_wanted)
        if problem := self._problem():
            self._publish(Status("unset", f"{problem} {BY_HAND}"))
        elif table and is_wanted:
            self._watch(table, frame)
        else:
            self._publish(status.PAUSED if is_paused else status.IDLE)

    def _hold_recording(self) -> None:
        """A recording would be over before anyone had opened a table, so until then it shows only its first frame."""
        if self._snapshots.is_wanted and (frame := self._source.read()):
            self._snapshots.give(frame, self._source.device, is_frozen=True)
            self._source.close()
        self._publish(status.HELD if self.setup else Status("unset", f"{self._setups.problem} {BY_HAND}"))

    def _next_frame(self, is_wanted: bool) -> Frame | None:
        period_s = self._watcher.period_s if self._watcher and is_wanted else _IDLE_PERIOD_S
        if not self._has_ended:
            if frame := self._source.read(_LIVE_VIEW_PERIOD_S if self._snapshots.is_lively else period_s):
                self._snapshots.give(frame, self._source.device)
                return frame
            self._has_ended = True
        last = self._watcher and self._watcher.picture
        if not last:
            self._snapshots.fail(status.ENDED.text)
        elif self._snapshots.is_wanted or self._asked.is_set():
            assert self._watcher
            self._snapshots.give(frame := Frame.of(self._watcher.time_s, last), self.device, is_frozen=True)
            return frame
        return None

    def _problem(self) -> str | None:
        if not (setup := self.setup):
            return self._setups.problem
        return setup.mismatch(device) if (device := self._source.device) else None

    def _watch(self, table: LiveTable, frame: Frame | None) -> None:
        scribe = self._scribe_for(table)
        watcher, setup = scribe.watcher, scribe.watcher.setup
        if self._asked.is_set() and frame:
            self._asked.clear()
            scribe.steps_alone = 0
            watcher.read_now()
            if self._trusted.is_set():
                self._trusted.clear()
                watcher.bumps.trust()
        scribe.brief()
        has_read = bool(frame and watcher.see(frame))
        if watcher.setup is not setup:
            self._setups.follow(setup, watcher.setup)
        while not self._renewals.empty():
            scribe.renew(self._renewals.get())
            has_read = True
        notices = self.notices
        if has_read or not self._written or self._written[0] is not table.snapshot or self._written[1] != watcher.wait:
            before = table.snapshot
            scribe.write()
            self._written, notices = (before, watcher.wait), scribe.notices()
        if frame and self._source.live and watcher.wait in (Wait.NOTHING, Wait.DARK) and self._exposure.is_off(frame):
            self._source.relock()
        now = status.FULL if scribe.is_full else status.ENDED if self._has_ended else Status.of(watcher)
        self._publish(now, notices, unsettled=watcher.unsettled and not self._has_ended)
        if self._has_littered and watcher.is_idle:
            trim_heap()
            self._has_littered = False

    def _scribe_for(self, table: LiveTable) -> Scribe:
        setup, watcher, scribe = self.setup, self._watcher, self._scribe
        assert setup
        if watcher and watcher.setup is not setup and watcher.setup.camera.to_json() == setup.camera.to_json():
            watcher.bumps.setup = setup
            watcher.read_now()
        if not watcher or watcher.setup is not setup:
            watcher = self._watcher = Watcher(setup, self._read)
        if not scribe or (scribe.table, scribe.watcher, scribe.round) != (table, watcher, table.snapshot.game.round.id):
            if scribe and scribe.table is not table:
                scribe.lose_sight()
                watcher.read_now()  # Another table may have other colours in play.
            scribe = self._scribe = Scribe(table, watcher, self._services.store)
            self._written = None
        return scribe

    def _read(
        self, picture: Picture, setup: Setup, within: Sequence[Box] | None, ignored: Ignored, earlier: Earlier
    ) -> Table:
        assert self._scribe
        self._publish(status.READING, unsettled=True)
        self._has_littered = True
        colours = self._scribe.table.snapshot.game.settings.colours
        with self._services.reading.turn(keep_waiting=self._show_life):
            table = read_as_set_up(
                self._services.reader, picture, setup, colours, within=within, ignored=ignored, earlier=earlier
            )
        self._scribe.last_read = table
        return table

    def _show_life(self) -> None:
        """Waiting for another's long reading is not being stuck."""
        self._turned_s = time.monotonic()

    def _publish(self, now: Status, notices: tuple[Notice, ...] | None = None, unsettled: bool = False) -> None:
        before, table = (self.status, self.notices), self.assignment.table
        self.notices, self.status = self.notices if notices is None else notices, now
        if self._scribe and (now.is_blind or self._scribe.table is not table):
            self._scribe.lose_sight()
        if not table:
            return
        has_settled, table.unsettled = table.unsettled and not unsettled, unsettled
        if has_settled and table.snapshot.game.round.call:
            table.prompt()
        if before != (self.status, self.notices):
            table.stir()


def running_camera() -> CameraService | None:
    """None if the server was started without one."""
    found: CameraService | None = current_app.extensions.get(EXTENSION)
    return found
