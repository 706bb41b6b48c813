"""The one thread that owns a camera."""

import queue
import threading
import time
from collections.abc import Sequence
from functools import partial

from calibration.device import Device
from calibration.setup import Setup
from companion.failures import log_failure
from companion.game.moves.camera import is_watchable
from companion.service.cameras import status
from companion.service.cameras.assignment import Assignment
from companion.service.cameras.from_pieces import SelfCalibration
from companion.service.cameras.logger import CameraLogger
from companion.service.cameras.picture_requests import PictureRequests
from companion.service.cameras.setups import Setups
from companion.service.cameras.status import BY_HAND, Notice, Sight, Status
from companion.service.errors import ConflictError, NotFoundError
from companion.service.recognition_lock import RecognitionLock
from companion.service.tables import LiveTable, Snapshot
from companion.store.records import Store
from companion.system.memory import trim_heap
from koan.errors import InputError
from vision.pictures import Picture
from vision.pipeline.select_marks import Ignored
from vision.reader import Reader, read_as_set_up
from vision.sources import CameraError, Frame, Source
from vision.table import Box, Earlier, Table
from vision.watching.exposure import ExposureMonitor
from vision.watching.focus import are_blurred
from vision.watching.watcher import Wait, Watcher

_IDLE_PERIOD_S = 0.5
_LIVE_VIEW_PERIOD_S = 0.1
_UNSET_PERIOD_S = 0.2
_RETRY_S, _LEAST_RETRY_S = 2.0, 0.3
_STUCK_S = 120.0
_STOP_S = 5.0
_FAULT = "The camera’s reading failed, and is being started again."


class CameraService:
    """Watches a table through a camera. All but `process_frame` is for any thread.

    `notices` are about the table that `assignment` names.
    """

    def __init__(
        self,
        store: Store,
        assignment: Assignment,
        reader: Reader,
        lock: RecognitionLock,
        source: Source,
        setups: Setups,
    ) -> None:
        self.assignment = assignment
        self.source = source
        self.setups = setups
        self.from_pieces = SelfCalibration(reader, partial(lock.held, self._note_responsive))
        self.status = status.STARTING
        self.notices: tuple[Notice, ...] = ()
        #: Whether the pieces were out of focus when any were last read.
        self.is_blurred = False
        self._store = store
        self._reader = reader
        self._recognition_lock = lock
        self._requests = PictureRequests()
        self._exposure = ExposureMonitor()
        self._watcher: Watcher | None = None
        self._logger: CameraLogger | None = None
        self._written: tuple[Snapshot, tuple[Wait, bool]] | None = None
        #: The table and round that `status` is about, if all of that table has been read.
        self._read_round: tuple[LiveTable, str] | None = None
        self._renewals: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._asked = threading.Event()
        self._trusted = threading.Event()
        self._needs_trim = False
        self._paused_until_s = 0.0
        self._responded_s = time.monotonic()
        self._has_begun = source.live
        self._has_ended = False
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)

    def start(self) -> None:
        self._thread.start()

    @property
    def is_started(self) -> bool:
        return self._thread.ident is not None

    def ask_to_stop(self) -> None:
        self._stopping.set()
        self._wake.set()

    def stop(self) -> None:
        self.ask_to_stop()
        if self.is_started:
            self._thread.join(_STOP_S)

    def wake(self) -> None:
        """Has a source that failed tried again at once."""
        self._wake.set()

    def is_responsive(self) -> bool:
        """Whether the server can go on with no restart. With an unplugged camera it can: no restart mends that."""
        is_running = self._thread.is_alive() and time.monotonic() - self._responded_s < _STUCK_S
        return is_running and not self.source.needs_restart

    @property
    def device(self) -> Device | None:
        return self.source.device or self._requests.device

    @property
    def setup(self) -> Setup | None:
        return self.setups.current

    def use(self, setup: Setup) -> None:
        """Saves a set-up, and watches with it from the next frame. Raises `InputError`."""
        before = self.setup
        self.setups.use(setup)
        if not before or before.camera is not setup.camera:
            self.from_pieces.trust_place()

    def picture(self, still: bool = False) -> Picture:
        """A fresh frame, not white-balanced, and if `still` one in which nothing moves. Raises `InputError`."""
        return self._requests.take(still, self._wake)

    def pause(self, seconds: float) -> None:
        """Stops the table being read for this long from now."""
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
        if not any(each.koan == koan and each.kind == "disturbed" for each in self.notices):
            raise ConflictError("That koan is not disturbed now; see the panel as it is.")
        self._renewals.put(koan)
        self._wake.set()

    def alerts(self, table: LiveTable) -> list[Notice]:
        """The notices that the table's master has yet to deal with."""
        round = table.snapshot.game.round
        standing = [each for each in self.notices if each.koan in round.koans and round.koans[each.koan].on_table]
        return [] if round.over else [each for each in standing if each.id not in round.marked.dismissed_alerts]

    def sight(self, table: LiveTable) -> Sight:
        if self.assignment.table is not table:
            return Sight("elsewhere")
        latest = self.status
        if latest.is_watching:
            return Sight("watching", is_read=self._read_round == (table, table.snapshot.game.round.id))
        return Sight("blind", has_stopped=self.setup is not None and (latest.is_blind or latest is status.ENDED))

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._responded_s = time.monotonic()
            self._wake.clear()
            self.process_frame()
            if self.status.state == "failed":
                self._stopping.wait(_LEAST_RETRY_S)
                self._wake.wait(_RETRY_S - _LEAST_RETRY_S)
            elif self._has_ended or not self._has_begun:
                self._wake.wait(_IDLE_PERIOD_S)
        self.source.close()

    def process_frame(self) -> None:
        """Takes one frame, and does whatever follows from it. It is for one thread only, and never raises."""
        try:
            self._process_frame()
        except NotFoundError:
            self._logger = None  # The table was deleted in the middle of a step.
        except CameraError as error:
            self._fail(str(error))
        except InputError as error:
            self._logger = None
            self._fail(str(error))
        except Exception as error:
            log_failure("Watching the table", error)
            self._logger = self._watcher = None
            self._fail(_FAULT)

    def _fail(self, reason: str) -> None:
        self._requests.fail(reason)
        self.from_pieces.doubt_place()
        self._publish(Status("failed", f"{reason} {BY_HAND}"))

    def _process_frame(self) -> None:
        table = self.assignment.update()
        can_read = self.setup or self.setups.follows_pieces
        self._has_begun = self._has_begun or bool(table and can_read and table.snapshot.game.round.rule)
        if not self._has_begun:
            self._hold_recording()
            return
        is_paused = time.monotonic() < self._paused_until_s
        is_wanted = bool(table and is_watchable(table.snapshot.game)) and not is_paused
        frame = self._next_frame(is_wanted)
        if frame and is_wanted and self._problem() and self.setups.follows_pieces:
            before = self.setup
            if found := self.from_pieces.first(frame, self.source.device, before):
                self.setups.follow(before, found)
        if problem := self._problem():
            self._publish(status.ENDED if self._has_ended and self.setups.follows_pieces else self._unset(problem))
        elif table and is_wanted:
            self._watch(table, frame)
        elif is_paused:
            # The host may clear the table. Starting again from the log, the camera breaks nothing down for that.
            self._logger = None
            self._publish(status.PAUSED)
        else:
            self._publish(status.IDLE)

    def _hold_recording(self) -> None:
        """A recording would be over before anyone had opened a table, so until then it shows only its first frame."""
        if self._requests.is_wanted and (frame := self.source.read()):
            self._requests.give(frame, self.source.device, is_frozen=True)
            self.source.close()
        self._publish(status.HELD if self.setup else self._unset(self.setups.problem))

    def _unset(self, problem: str) -> Status:
        return status.NEEDS_PIECES if self.setups.follows_pieces else Status("unset", f"{problem} {BY_HAND}")

    def _next_frame(self, is_wanted: bool) -> Frame | None:
        period_s = _IDLE_PERIOD_S if not is_wanted else self._watcher.period_s if self._watcher else _UNSET_PERIOD_S
        if not self._has_ended:
            if frame := self.source.read(_LIVE_VIEW_PERIOD_S if self._requests.has_live_view else period_s):
                self._requests.give(frame, self.source.device)
                return frame
            self._has_ended = True
        last = self._watcher and self._watcher.picture
        if not last:
            self._requests.fail(status.ENDED.text)
        elif self._requests.is_wanted or self._asked.is_set():
            assert self._watcher
            self._requests.give(frame := Frame.of(self._watcher.time_s, last), self.device, is_frozen=True)
            return frame
        return None

    def _problem(self) -> str | None:
        if not (setup := self.setup):
            return self.setups.problem
        return setup.mismatch(device) if (device := self.source.device) else None

    def _watch(self, table: LiveTable, frame: Frame | None) -> None:
        logger = self._logger_for(table)
        watcher = logger.watcher
        setup = watcher.setup
        if self._asked.is_set() and frame:
            self._asked.clear()
            logger.steps_alone = 0
            watcher.read_now()
            if self._trusted.is_set():
                self._trusted.clear()
                watcher.bumps.trust()
        logger.update_tracks()
        if frame:
            self.from_pieces.check_place(watcher, frame, self.source.device)
        has_read = bool(frame and watcher.see(frame))
        if frame:
            has_read |= self.from_pieces.improve(watcher, frame, has_read)
        if watcher.setup is not setup:
            self.setups.follow(setup, watcher.setup)
        while not self._renewals.empty():
            logger.renew(self._renewals.get())
            has_read = True
        notices = self.notices
        waiting = (watcher.wait, watcher.unsettled)
        is_written = self._written and self._written[0] is table.snapshot and self._written[1] == waiting
        if has_read or logger.is_behind or not is_written:
            before = table.snapshot
            logger.write()
            self._written = (before, waiting)
            notices = logger.notices()
        if frame and self.source.live and watcher.wait in (Wait.NOTHING, Wait.DARK) and self._exposure.is_off(frame):
            self.source.relock()
        latest = status.BEHIND if logger.is_behind else status.ENDED if self._has_ended else Status.of(watcher)
        self._publish(latest, notices, unsettled=(watcher.unsettled or logger.is_behind) and not self._has_ended)
        if self._needs_trim and watcher.is_idle:
            trim_heap()
            self._needs_trim = False

    def _logger_for(self, table: LiveTable) -> CameraLogger:
        setup = self.setup
        watcher = self._watcher
        logger = self._logger
        assert setup
        if watcher and watcher.setup is not setup and _is_same_view(watcher.setup, setup):
            watcher.recalibrate(setup)
            watcher.read_now()
        if not watcher or watcher.setup is not setup:
            watcher = self._watcher = Watcher(setup, self._read)
        if not logger or (logger.table, logger.watcher, logger.round) != (table, watcher, table.snapshot.game.round.id):
            if not logger or logger.table is not table:
                watcher.resume([])  # The table may have changed, or have other colours in play.
            logger = self._logger = CameraLogger(table, watcher, self._store)
            self._written = None
        return logger

    def _read(
        self, picture: Picture, setup: Setup, within: Sequence[Box] | None, ignored: Ignored, earlier: Earlier
    ) -> Table:
        assert self._logger
        self._publish(status.READING, unsettled=True)
        self._needs_trim = True
        colours = self._logger.table.snapshot.game.settings.colours
        with self._recognition_lock.held(keep_waiting=self._note_responsive):
            table = read_as_set_up(
                self._reader, picture, setup, colours, within=within, ignored=ignored, earlier=earlier
            )
        self.is_blurred = are_blurred(picture, table) if table.koans else self.is_blurred
        return table

    def _note_responsive(self) -> None:
        """Notes that the thread is not stuck, while it waits for another's long reading."""
        self._responded_s = time.monotonic()

    def _publish(self, latest: Status, notices: tuple[Notice, ...] | None = None, unsettled: bool = False) -> None:
        before = (self.status, self.notices)
        table = self.assignment.table
        self.notices = self.notices if notices is None else notices
        self.status = latest
        logger = self._logger
        if logger and (not latest.is_watching or logger.table is not table) and latest is not status.ENDED:
            logger.lose_sight()
            self._written = None
        is_read = logger and logger.has_read_all and not unsettled
        self._read_round = (logger.table, logger.round) if logger and is_read else None
        if not table:
            return
        has_settled = table.unsettled and not unsettled
        table.unsettled = unsettled
        if has_settled and table.snapshot.game.round.call:
            table.run_listeners()
        if before != (self.status, self.notices):
            table.notify_pages()


def _is_same_view(old: Setup, new: Setup) -> bool:
    """Whether a watcher can go on: only the host's choices have changed, or the pieces have given a better camera."""
    return old.camera.to_json() == new.camera.to_json() or bool(
        new.from_pieces and old.camera.size_px == new.camera.size_px
    )
