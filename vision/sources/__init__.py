"""Frames from a Pi camera, a webcam, a network camera, a phone, a video or a folder, behind one interface."""

from vision.sources.frames import SMALL_WIDTH_PX, CameraError, Frame, Source
from vision.sources.opening import open_source, probe

__all__ = ["SMALL_WIDTH_PX", "CameraError", "Frame", "Source", "open_source", "probe"]
