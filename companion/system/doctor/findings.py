"""What a check finds, and how one is run in a child process, since an illegal instruction cannot be caught."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from enum import StrEnum

#: A camera can hang.
TIMEOUT_S = 120.0


class State(StrEnum):
    OK = "ok"
    #: Worth knowing, but a game can be played.
    NOTE = "note"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    """Unless all is well, `text` ends with what to do."""

    state: State
    text: str


class ChildError(Exception):
    """A child process failed, as the message says."""


def run_python(*arguments: str, given: str = "") -> str:
    """What the child printed, with `given` as its input. Raises `ChildError`."""
    try:
        # -P keeps the working folder's files from standing in for libraries.
        command = [sys.executable, "-P", *arguments]
        # Otherwise onnxruntime reports to its makers as it loads.
        quiet = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
        done = subprocess.run(
            command, input=given, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_S, env=quiet
        )
    except subprocess.TimeoutExpired:
        raise ChildError(f"no answer in {TIMEOUT_S:g} s") from None
    if done.returncode < 0:
        raise ChildError(f"it crashed: {signal.strsignal(-done.returncode)}")
    if done.returncode:
        raise ChildError(done.stderr.strip().rpartition("\n")[2])
    return done.stdout


def in_child(probe: str, remedy: str, *arguments: str) -> list[Finding]:
    """The findings of a function in `probes`. `remedy` is for when it cannot finish.

    The arguments may hold a camera's password, and any user can read a command line, so they go as input.
    """
    try:
        printed = run_python("-m", "companion.system.doctor.probes", probe, given=json.dumps(arguments))
    except ChildError as error:
        return [Finding(State.FAULT, f"This could not be checked ({error}); {remedy}")]
    return [Finding(State(state), text) for state, text in json.loads(printed.splitlines()[-1])]
