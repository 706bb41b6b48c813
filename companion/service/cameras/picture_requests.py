"""Hands full pictures from the camera's thread to the pages that ask for one."""

import threading
import time
from concurrent.futures import Future

from calibration.device import Device
from vision.pictures import Picture
from vision.sources import CameraError, Frame
from vision.watching.motion.stillness import Stillness

_TIMEOUT_S = 10.0
_STILL_TIMEOUT_S = 5.0
_LIVE_VIEW_S = 3.0


class PictureRequests:
    def __init__(self) -> None:
        self.device: Device | None = None
        self._lock = threading.Lock()
        self._orders: list[tuple[Future[Picture], bool]] = []
        self._stillness = Stillness()
        self._asked_s = -_LIVE_VIEW_S

    @property
    def is_wanted(self) -> bool:
        return bool(self._orders)

    @property
    def has_live_view(self) -> bool:
        """Whether a page is following the live view, and will soon ask again."""
        return time.monotonic() - self._asked_s < _LIVE_VIEW_S

    def take(self, still: bool, wake: threading.Event) -> Picture:
        """Waits for a picture, in a page's thread. Raises `CameraError`."""
        order = Future[Picture](), still
        with self._lock:
            if still and not any(wants_still for _, wants_still in self._orders):
                self._stillness = Stillness()
            self._orders.append(order)
            self._asked_s = time.monotonic()
        wake.set()
        try:
            return order[0].result(_TIMEOUT_S + still * _STILL_TIMEOUT_S)
        except TimeoutError:
            raise CameraError("The camera gave no picture in time; wait a moment, and try again.") from None
        finally:
            with self._lock:
                self._orders = [each for each in self._orders if each is not order]

    def give(self, frame: Frame, device: Device | None, is_frozen: bool = False) -> None:
        self.device = device
        if not self._orders:
            return
        with self._lock:
            self._stillness.see_uncalibrated(frame)
            is_late = time.monotonic() - self._asked_s > _STILL_TIMEOUT_S
            for future, still in list(self._orders):
                if is_frozen or not still or self._stillness.is_still:
                    future.set_result(frame.picture())
                elif is_late:
                    future.set_exception(CameraError("Something keeps moving; take your hands away, and try again."))
                else:
                    continue
                self._orders.remove((future, still))

    def fail(self, reason: str) -> None:
        with self._lock:
            orders = self._orders
            self._orders = []
        for future, _ in orders:
            future.set_exception(CameraError(reason))
