"""A camera whose pictures another thread hands over, as when a phone's page sends them."""

import math
import threading

from calibration.device import Device
from vision.pictures import Picture
from vision.sources.frames import CameraError, Clock, Frame, Source

#: A sender that has given no sign for this long has gone.
QUIET_S = 10.0
_LEAST_PERIOD_S = 0.05


class HandedSource(Source):
    """Gives the newest picture again and again, since the sender sends one only when something has changed."""

    live = True

    def __init__(self, name: str = "phone", clock: Clock | None = None) -> None:
        self._name, self._clock = name, clock or Clock()
        self._lock = threading.Lock()
        self._newest: Frame | None = None
        self._heard_s = self._given_s = -math.inf

    def hand(self, picture: Picture) -> None:
        """Takes the place of the last picture, read or not. Safe in any thread."""
        frame = Frame.of(self._clock.now(), picture)
        with self._lock:
            self._newest, self._heard_s = frame, frame.time_s

    def keep_alive(self) -> None:
        """Notes that the sender still sees what it last sent. Safe in any thread."""
        with self._lock:
            self._heard_s = self._clock.now()

    def read(self, period_s: float = 0.0) -> Frame:
        self._clock.wait_until(self._given_s + max(period_s, _LEAST_PERIOD_S))
        self._given_s = self._clock.now()
        with self._lock:
            newest, heard_s = self._newest, self._heard_s
        if not newest:
            raise CameraError("The phone has sent no picture yet; open its camera page, and allow it the camera.")
        if self._given_s - heard_s > QUIET_S:
            raise CameraError(
                "The phone has stopped sending pictures; wake it, keep its camera page open, and check its Wi-Fi."
            )
        self.device = Device("phone", self._name, newest.size_px, focal_px=newest.picture().focal_px)
        return Frame(self._given_s, newest.small, newest.size_px, newest.picture)

    def close(self) -> None:
        """Holds nothing but a picture, which is kept: the sender will not send it again."""
