"""Whichever camera there is."""

from calibration.setup import Setup
from vision.sources.frames import CameraError, Frame, Source
from vision.sources.live import LiveSource, NoCameraError
from vision.sources.pi import PiSource
from vision.sources.webcam import WebcamSource


class AutomaticSource(Source):
    """A Pi camera if there is one, or else a webcam. The kind that was calibrated is tried first."""

    live = True

    def __init__(self, setup: Setup | None = None) -> None:
        self._choices: list[LiveSource] = [PiSource(None, setup), WebcamSource(None, setup)]
        if setup and setup.device and setup.device.kind == "usb":
            self._choices.reverse()

    def read(self, period_s: float = 0.0) -> Frame | None:
        failures = []
        for source in self._choices:
            try:
                frame = source.read(period_s)
            except NoCameraError:
                continue
            except CameraError as error:
                failures.append(error)
                if source.device:
                    break  # It has worked, so another camera must not quietly stand in for it.
            else:
                self._choices = [source, *(each for each in self._choices if each is not source)]
                self.device = source.device
                return frame
        if failures:
            raise failures[0]
        raise NoCameraError(
            "No camera was found; plug in a USB webcam, or connect a Pi camera’s ribbon with the power off."
        )

    @property
    def needs_restart(self) -> bool:
        return any(source.needs_restart for source in self._choices)

    def relock(self, focus: bool | float = False, mains_hz: int | None = None) -> None:
        for source in self._choices:
            source.relock(focus, mains_hz)

    def close(self) -> None:
        for source in self._choices:
            source.close()
