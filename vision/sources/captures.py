"""Frames out of an OpenCV capture, for videos, streams and webcams alike."""

import cv2
import numpy as np

from calibration.camera import Bitmap
from vision.pictures import Picture
from vision.sources.frames import SMALL_WIDTH_PX, CameraError, Frame, shrunk

MOTION_JPEG = cv2.VideoWriter.fourcc(*"MJPG")
_FILLER = 128
_STRIP_ROWS = 64
_REDUCTIONS = {4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2, 1: cv2.IMREAD_COLOR}


def grabbed_frame(capture: cv2.VideoCapture, time_s: float) -> Frame | None:
    """The frame last grabbed, or None if it is damaged. Motion JPEG left undecoded is decoded only as far as needed."""
    found, retrieved = capture.retrieve()
    if not found or retrieved is None or not retrieved.size:
        return None
    data = np.asarray(retrieved, np.uint8)
    if data.ndim == 3:
        return Frame.of(time_s, Picture(_rgb(data)))
    size_px = round(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), round(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    jpeg = data.ravel().copy()
    reduction = next(each for each in _REDUCTIONS if size_px[0] >= each * SMALL_WIDTH_PX or each == 1)
    reduced = cv2.imdecode(jpeg, _REDUCTIONS[reduction])
    if reduced is None:
        return None

    def full_picture() -> Picture:
        bgr = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
        if bgr is None:
            raise CameraError("The camera sent a damaged frame; if that goes on, check its cable.")
        return Picture(_rgb(np.asarray(bgr, np.uint8)))

    return Frame(time_s, _rgb(shrunk(np.asarray(reduced, np.uint8), size_px)), size_px, full_picture)


def is_cut_short(frame: Frame) -> bool:
    """Whether the end of a JPEG was lost on the way. The decoder fills the rest with exactly this grey."""
    return bool((frame.small[-1] == _FILLER).all())


def _rgb(bgr: Bitmap) -> Bitmap:
    """The same array, changed to RGB. Given all of it at once, OpenCV would copy it."""
    for top in range(0, len(bgr), _STRIP_ROWS):
        strip = bgr[top : top + _STRIP_ROWS]
        cv2.cvtColor(strip, cv2.COLOR_BGR2RGB, strip)
    return bgr
