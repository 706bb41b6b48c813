"""Asks deploy/pi/helper for the two things that the unprivileged server may not do. Each raises `InputError`."""

import socket
from pathlib import Path

from koan.errors import InputError

_TIMEOUT_S = 15


def shut_down(helper: Path) -> None:
    _ask(helper, "shutdown", "shut down", {"ok"})


def set_clock(helper: Path, epoch_s: int) -> bool:
    """Sets the clock, or returns False if the computer has the time from the network, and keeps it."""
    return _ask(helper, f"clock {epoch_s}", "set its clock", {"ok", "synchronised"}) == "ok"


def _ask(helper: Path, line: str, purpose: str, expected: set[str]) -> str:
    try:
        with socket.socket(socket.AF_UNIX) as channel:
            channel.settimeout(_TIMEOUT_S)
            channel.connect(str(helper))
            channel.sendall(f"{line}\n".encode())
            with channel.makefile(errors="replace") as replies:
                answer = replies.readline(100).strip()
    except OSError:
        answer = ""
    if answer not in expected:
        raise InputError(f"The computer could not {purpose}; run the installer again, which mends its helper.")
    return answer
