"""Takes in the frames that a phone's page sends, and tells it whether its view is good enough."""

import io
import math
import threading
import warnings
from dataclasses import dataclass

import numpy as np
from PIL import Image

from calibration.setup import Setup
from companion.service.cameras.camera import CameraService
from companion.service.errors import ConflictError
from koan.errors import InputError
from vision.pictures import Picture
from vision.pipeline.doubt.quality import MAX_TILT_DEG, MIN_BRIGHTNESS, MIN_PX_PER_MM
from vision.sources import Frame
from vision.sources.handed import HandedSource
from vision.watching.watcher import Wait

#: A page that has been silent for this long gives way to another that has the key.
HANDOVER_S = 5.0
_LEAST_SIDE_PX = 240
_MOST_ASPECT = 3
_WHITE = 250
_MOST_BURNT = 0.3
_SHOW_PIECES = "Stand a small, a medium and a large piece in view, or just start playing."


@dataclass(frozen=True)
class PhoneReply:
    """What a phone's page shows, and is asked to do. It lies in everyone's sight, so it says nothing of any koan.

    `tone` is "good", "waiting" or "bad". When `relocks` changes, the page measures the light again.
    """

    tone: str
    headline: str
    text: str
    wants_frame: bool
    relocks: int


class Phone:
    """One phone's frames. It takes them from one page at a time, since two views would be read as one table."""

    def __init__(self, most_pixels: int) -> None:
        self.source = HandedSource()
        self._most_pixels = most_pixels
        self._sender: str | None = None
        self._lock = threading.Lock()

    def take(self, sender: str, jpeg: bytes, is_moving: bool) -> None:
        """Takes a frame, or with none a sign of life. Raises `InputError` and `ConflictError`."""
        with self._lock:
            if sender != self._sender and self.source.quiet_s < HANDOVER_S:
                raise ConflictError("Another device is this table’s camera; close its page, and this one takes over.")
            if jpeg:
                self.source.hand(_decoded(jpeg, self._most_pixels), is_moving)
                self._sender = sender
            elif sender == self._sender:
                self.source.keep_alive()

    def reply(self, sender: str, camera: CameraService) -> PhoneReply:
        return PhoneReply(*_judged(self.source.newest, camera), sender != self._sender, self.source.relocks)


def _decoded(jpeg: bytes, most_pixels: int) -> Picture:
    """Unlike a photo it may be grey, as a covered lens is, and its size is checked before any of it is decoded."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
        short, long = sorted(image.size)
        if short >= _LEAST_SIDE_PX and long <= _MOST_ASPECT * short and short * long <= most_pixels:
            return Picture(np.asarray(image if image.mode == "RGB" else image.convert("RGB")))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError("That frame is not a whole JPEG picture; reload the camera’s page.") from None
    raise InputError(
        f"A frame must be at least {_LEAST_SIDE_PX} pixels each way, at most {_MOST_ASPECT} times as long as it is "
        f"wide, and at most {most_pixels / 1e6:.1f} megapixels; choose another lens or camera."
    )


def _judged(frame: Frame | None, camera: CameraService) -> tuple[str, str, str]:
    setup = camera.setup
    state = camera.status.state
    if not frame:
        return "waiting", "Starting", "The first picture is on its way."
    if not camera.assignment.table:
        return "waiting", "Stopped", "The master can start it again with “Watch this table”."
    if fault := _light_fault(frame) or _view_fault(setup, camera.is_blurred):
        return "bad", "Not good enough yet", fault
    if state == Wait.VIEW:
        return "bad", "The view has changed", "Uncover the lens, or fix the phone firmly and leave it be."
    if not setup or state in ("unset", "lost") or not setup.knows_sizes:
        return "waiting", "Show it some pieces", _SHOW_PIECES
    if state in ("idle", "paused", "failed"):
        return "waiting", "Ready", "The view is good. The table is not being read just now."
    return "good", "Watching", "The view is good. Leave this page open."


def _light_fault(frame: Frame) -> str | None:
    sample = frame.small[::4, ::4]
    if np.percentile(sample.max(2), 75) < MIN_BRIGHTNESS:
        return "The picture is too dark; uncover the lens, or add light."
    if (sample.min(2) >= _WHITE).mean() > _MOST_BURNT:
        return "The picture is burnt out; move the lamp, or draw the blinds."
    return None


def _view_fault(setup: Setup | None, is_blurred: bool) -> str | None:
    if not setup or not setup.knows_sizes:
        return None
    camera = setup.camera
    if math.degrees(camera.tilt_rad(camera.middle_mm)) > MAX_TILT_DEG:
        return "The table is seen from too low; prop the phone higher, and tip it down."
    if camera.px_per_mm(camera.middle_mm) < MIN_PX_PER_MM:
        return "The pieces are too small in the picture; bring the phone closer."
    return (
        "The pieces are blurred; wipe the lens, and move the phone a little so that it focuses." if is_blurred else None
    )
