"""Whether every library is there, is of a fit version, and loads."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata, util
from pathlib import Path

from packaging.requirements import Requirement

from companion.system.doctor.findings import ChildError, Finding, State, run_python

REINSTALL = "install Zendo Companion again (on a Pi: sudo deploy/pi/install)."
_MODULES = {"opencv-python-headless": "cv2", "pillow": "PIL.Image", "scipy": "scipy.optimize", "z3-solver": "z3"}
_SHOWN = {"numpy": "NumPy", "opencv-python-headless": "OpenCV", "onnxruntime": "onnxruntime"}
_PI_OS = Path("/etc/rpi-issue")


def check() -> list[Finding]:
    if sys.maxsize < 2**32:
        return [Finding(State.FAULT, "This Python is 32-bit, and the recogniser needs 64; use a 64-bit system.")]
    declared = map(Requirement, metadata.requires("zendo-companion") or ())
    needed = [each for each in declared if not each.marker or each.marker.evaluate({"extra": ""})]
    with ThreadPoolExecutor(3) as pool:
        faults = [Finding(State.FAULT, text) for text in pool.map(fault_of, needed) if text]
    return [*(faults or [_all_well(len(needed))]), *picamera2()]


def fault_of(requirement: Requirement) -> str | None:
    name = requirement.name
    try:
        version = metadata.version(name)
    except metadata.PackageNotFoundError:
        return f"{name} is missing; {REINSTALL}"
    if not requirement.specifier.contains(version, prereleases=True):
        return f"{name} is version {version}, but must be {requirement.specifier}; {REINSTALL}"
    try:
        run_python("-c", f"import {_MODULES.get(name, name.replace('-', '_'))}")
    except ChildError as error:
        return f"{name} {version} does not load ({error}); {REINSTALL}"
    return None


def picamera2() -> list[Finding]:
    if not util.find_spec("picamera2"):
        text = "picamera2 cannot be seen from here, so only a USB webcam will work; run sudo deploy/pi/install."
        return [Finding(State.NOTE, text)] if _PI_OS.exists() else []
    try:
        run_python("-c", "import picamera2")
    except ChildError as error:
        clash = "numpy" in str(error).lower()
        cause = "was built for the system’s NumPy, and another hides that" if clash else f"does not load ({error})"
        return [Finding(State.FAULT, f"picamera2 {cause}; {REINSTALL}")]
    return [Finding(State.OK, "picamera2 loads.")]


def _all_well(count: int) -> Finding:
    versions = ", ".join(f"{shown} {metadata.version(name)}" for name, shown in _SHOWN.items())
    return Finding(State.OK, f"All {count} load. Python {sys.version.split()[0]}, {versions}.")
