"""The checks that need the libraries. Each runs as `python -m companion.system.doctor.probes NAME`.

Its arguments come on the standard input, as a JSON list.
"""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from calibration.camera import Camera
from calibration.setup import load_setup
from calibration.sheet.solving import GOAL_MM
from companion import demo
from companion.store.errors import InUseError, StoreError
from companion.store.files import lock_data_folder, require_sound
from companion.system.doctor.findings import Finding, State
from koan.errors import InputError
from vision.pictures import decode_picture
from vision.pipeline.doubt.quality import MAX_TILT_DEG, MIN_BRIGHTNESS, MIN_PX_PER_MM
from vision.reader import Reader
from vision.sources import CameraError, probe
from vision.sources.live import NoCameraError

_SET_UP = "open “Set up the camera” on the host’s page"
#: Half of what the demo's first table holds: damage loses far more, and a retrained model far fewer.
_FEWEST_KOANS = 7


def model() -> Iterator[Finding]:
    picture, calibration = demo.picture(demo.PICTURES[0])
    reader = Reader()
    began = time.monotonic()
    count = len(reader.read(decode_picture(picture), Camera.parse(calibration)).koans)
    if count < _FEWEST_KOANS:
        yield Finding(State.FAULT, f"It found only {count} koans in a test picture; install Zendo Companion again.")
    else:
        yield Finding(State.OK, f"It read the {count} koans of a test picture in {time.monotonic() - began:.1f} s.")


def camera(data: str, spec: str) -> Iterator[Finding]:
    """Checks that the camera gives a usable picture. With no `spec`, any camera will do, and so will none."""
    setup = None
    with suppress(InputError):  # The calibration's own check reports it.
        setup = load_setup(Path(data))
    try:
        device, picture = probe(spec or "auto", setup)
    except CameraError as error:
        if not isinstance(error, NoCameraError) and _is_served(Path(data)):
            yield Finding(State.NOTE, f"The server is running, and probably has it; to see its picture, {_SET_UP}.")
        else:
            yield Finding(State.NOTE if isinstance(error, NoCameraError) and not spec else State.FAULT, str(error))
        return
    yield Finding(State.OK, "{} gives pictures of {} × {} pixels.".format(device.name, *device.size_px))
    if np.percentile(picture.rgb[::8, ::8].max(axis=2), 75) < MIN_BRIGHTNESS:
        yield Finding(State.FAULT, "Its picture is too dark to read; uncover the lens, or add light.")
    if setup and (mismatch := setup.mismatch(device)):
        yield Finding(State.FAULT, mismatch)


def calibration(data: str) -> Iterator[Finding]:
    setup = load_setup(Path(data))
    if not setup:
        yield Finding(State.NOTE, f"There is none yet. The first koans will give one, or {_SET_UP}.")
        return
    middle = setup.camera.at_height(np.array([setup.camera.size_px]) / 2)[0]
    detail = setup.camera.px_per_mm(middle)
    error = setup.error_mm
    if detail < MIN_PX_PER_MM:
        yield Finding(State.FAULT, "The table is too small in the picture; lower the camera, and calibrate again.")
    elif math.degrees(setup.camera.tilt_rad(middle)) > MAX_TILT_DEG:
        yield Finding(State.FAULT, "The table is seen from too low; raise the camera, and calibrate again.")
    elif error is not None and error > GOAL_MM:
        yield Finding(State.NOTE, f"It may be out by {error:.1f} mm; lay the sheet flat, and calibrate again.")
    else:
        within = "" if error is None else f", to within {error:.1f} mm"
        within += ", as worked out from the pieces" * bool(setup.from_pieces)
        yield Finding(State.OK, f"It gives {detail:.1f} pixels a millimetre{within}.")


def games(data: str) -> Iterator[Finding]:
    require_sound(Path(data))
    yield Finding(State.OK, "No damage was found.")


def _is_served(data: Path) -> bool:
    if not (data / "server.lock").exists():
        return False
    try:
        with lock_data_folder(data):
            return False
    except StoreError as error:
        return isinstance(error, InUseError)


def run(name: str, *arguments: str) -> list[Finding]:
    probes: list[Callable[..., Iterator[Finding]]] = [model, camera, calibration, games]
    try:
        return list(next(each for each in probes if each.__name__ == name)(*arguments))
    except InputError as error:
        return [Finding(State.FAULT, str(error))]


if __name__ == "__main__":
    print(json.dumps([[each.state, each.text] for each in run(sys.argv[1], *json.load(sys.stdin))]))
