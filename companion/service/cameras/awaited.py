"""A camera that is not there when the server starts."""

from collections.abc import Callable

from koan.errors import InputError
from vision.sources import CameraError, Frame, Source


class AwaitedSource(Source):
    """Stands in for a source until `open_it` succeeds, as when a camera or a stick is plugged in later."""

    live = True

    def __init__(self, open_it: Callable[[], Source]) -> None:
        self._open = open_it
        self._source: Source | None = None

    def read(self, period_s: float = 0.0) -> Frame | None:
        try:
            self._source = self._source or self._open()
        except InputError as error:
            raise CameraError(str(error)) from None
        frame = self._source.read(period_s)
        self.live = self._source.live
        self.device = self._source.device
        return frame

    @property
    def needs_restart(self) -> bool:
        return bool(self._source and self._source.needs_restart)

    def relock(self, focus: bool | float = False, mains_hz: int | None = None) -> None:
        if self._source:
            self._source.relock(focus, mains_hz)

    def close(self) -> None:
        if self._source:
            self._source.close()
