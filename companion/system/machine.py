"""What the app has been told of the computer that it runs on, and the two things that it asks of deploy/pi/helper."""

import socket
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from koan.errors import InputError

#: Phones and computers that are right differ by less than this.
CLOCK_SLACK_S = 120
_TIMEOUT_S = 15

_EARLIEST, _LATEST = (int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (2025, 2100))


@dataclass(frozen=True)
class Hotspot:
    name: str
    password: str
    address: str
    #: Where deploy/pi/hotspot writes how many devices have joined, and how many it takes.
    report: Path = Path("/run/zendo-hotspot/devices")

    @classmethod
    def described_in(cls, environment: Mapping[str, str]) -> Self | None:
        """The hotspot that the Pi's installer describes. On a command line, anyone could list its password."""
        name, password, address = (environment.get(f"ZENDO_HOTSPOT_{key}") for key in ("NAME", "PASSWORD", "ADDRESS"))
        return cls(name, password, address) if name and password and address else None

    def devices_if_full(self) -> int | None:
        """How many devices have joined, if no more can. None if there is room, or the hotspot is off."""
        try:
            joined, capacity = map(int, self.report.read_text().split())
        except (OSError, ValueError):
            return None
        return joined if joined >= capacity else None


@dataclass(frozen=True)
class Machine:
    #: The socket of the privileged helper. Without one, the app can neither shut down nor set the clock.
    helper: Path | None = None
    hotspot: Hotspot | None = None


def correct_clock(helper: Path, epoch_s: int) -> bool:
    """Sets the clock from a device's time if they differ much, and returns whether it did."""
    if not _EARLIEST <= epoch_s < _LATEST:
        raise InputError("This device’s own date is wrong; correct it in its settings, and reload the page.")
    is_wrong = abs(epoch_s - time.time()) > CLOCK_SLACK_S
    # A computer that has the time from the network keeps it.
    return is_wrong and _ask(helper, f"clock {epoch_s}", "set its clock", {"ok", "synchronised"}) == "ok"


def shut_down(helper: Path) -> None:
    _ask(helper, "shutdown", "shut down", {"ok"})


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
