"""From what a person typed after --camera to a source."""

import re
from contextlib import closing
from pathlib import Path

from calibration.device import Device
from calibration.setup import Setup
from koan.errors import InputError
from vision.pictures import PICTURE_SUFFIXES, Picture
from vision.sources.automatic import AutomaticSource
from vision.sources.folder import FolderSource
from vision.sources.frames import CameraError, Source
from vision.sources.pi import PiSource
from vision.sources.stream import StreamSource
from vision.sources.video import VideoSource
from vision.sources.webcam import WebcamSource

_NAMED = re.compile(r"(pi|usb)(?::(\d{1,2}))?|(\d{1,2})", re.ASCII)


def open_source(spec: str, *, fast: bool = False, setup: Setup | None = None) -> Source:
    """The source for `auto`, `pi`, `pi:1`, `usb`, `usb:1`, a number, a device, an address, a file or a folder.

    With `fast`, files are played as fast as they are read. A camera is set as it was when `setup` was made.
    Raises `InputError` if `spec` is none of these; whether a camera answers shows only at the first `read`.
    Only whoever starts the server may give `spec`, since it reaches any file and any address.
    """
    word = spec.strip().lower()
    if word == "auto":
        return AutomaticSource(setup)
    if named := _NAMED.fullmatch(word):
        number = named[2] or named[3]
        if named[1] == "pi":
            return PiSource(None if number is None else int(number), setup)
        return WebcamSource(None if number is None else int(number), setup)
    if "://" in word:
        return StreamSource(spec.strip(), setup)
    if spec.startswith(("/dev/video", "/dev/v4l/")):
        return WebcamSource(spec, setup)
    try:
        path = Path(spec).expanduser()
        if word and (path.is_dir() or (path.is_file() and path.suffix.lower() in PICTURE_SUFFIXES)):
            return FolderSource(path, fast)
        if path.is_file():
            return VideoSource(path, fast)
        if str(path.resolve()).startswith("/dev/video"):
            return WebcamSource(spec, setup)
    except (OSError, RuntimeError, ValueError):
        pass  # A name that is too long, or in a folder that may not be entered, is not there either.
    # It may be a mistyped address, with a password.
    name = "that" if "@" in spec or "?" in spec else f"“{spec}”"
    raise InputError(
        f"There is no camera or file called {name}; give auto, pi, usb, a video, a folder of pictures, "
        "or an address that begins with http:// or rtsp://."
    )


def probe(spec: str, setup: Setup | None = None) -> tuple[Device, Picture]:
    """Opens a source, takes one picture and closes it again. Raises `InputError` with the remedy."""
    with closing(open_source(spec, fast=True, setup=setup)) as source:
        frame = source.read()
        if not frame or not source.device:
            raise CameraError("The camera gave no picture; check its cable, and try again.")
        return source.device, frame.picture()
