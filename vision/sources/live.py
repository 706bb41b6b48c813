"""What real cameras have in common: they are opened late, locked, and opened afresh after any failure."""

import math
import threading
from abc import abstractmethod
from typing import ClassVar

from calibration.setup import Setup
from vision.sources.frames import CameraError, Clock, Frame, Source


class NoCameraError(CameraError):
    """There is no camera of this kind, as opposed to one that fails."""


class LiveSource(Source):
    live = True
    kind: ClassVar[str]

    def __init__(self, setup: Setup | None, clock: Clock | None) -> None:
        self._clock = clock or Clock()
        self._calibrated = setup.device if setup and setup.device and setup.device.kind == self.kind else None
        #: Once found, the focus is kept over every reopening, since the calibration holds only for that focus.
        self._lens_position = self._calibrated.lens_position if self._calibrated else None
        self._mains_hz = setup.mains_hz if setup else None
        self._request_lock = threading.Lock()
        self._wants_lock = self._is_open = False
        self._wants_focus: bool | float = False
        self._given_s = -math.inf

    def read(self, period_s: float = 0.0) -> Frame:
        try:
            opening = not self._is_open
            if opening:
                self._open()
                self._is_open = True
            with self._request_lock:
                lock, focus = self._wants_lock, self._wants_focus
                self._wants_lock = self._wants_focus = False
            if focus is not False:
                self._lens_position = None if focus is True else focus
            if lock or opening:
                self._lock()
            frame = self._capture(self._given_s + period_s)
        except Exception as error:
            self.close()
            raise (error if isinstance(error, CameraError) else self._explain(error)) from None
        self._given_s = frame.time_s
        return frame

    def relock(self, focus: bool | float = False, mains_hz: int | None = None) -> None:
        with self._request_lock:
            self._wants_lock, self._wants_focus = True, self._wants_focus if focus is False else focus
            self._mains_hz = mains_hz or self._mains_hz

    def close(self) -> None:
        self._is_open = False
        self._release()

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _lock(self) -> None:
        """Fixes exposure and colour, and focus at `_lens_position` or else at the best; then sets `device`."""

    @abstractmethod
    def _capture(self, due_s: float) -> Frame: ...

    @abstractmethod
    def _release(self) -> None:
        """Frees whatever is held, in any state, and never raises."""

    @abstractmethod
    def _explain(self, error: Exception) -> CameraError: ...
