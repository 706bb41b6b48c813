"""Tells systemd that the server is ready, and then that it still answers."""

import os
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException

HEALTH_PATH = "/api/health"


#: So that two checks in a row can fail before systemd steps in.
_CHECKS_PER_LIMIT = 4


@contextmanager
def systemd_watchdog(
    host: str, port: int, is_well: Callable[[], bool] | None = None, environment: Mapping[str, str] = os.environ
) -> Iterator[None]:
    """Reports to systemd on the server at this address. Without its variables in `environment`, it does nothing.

    Each sign of life follows a real request, so it stops if the main loop, the threads or the database hang.
    It also stops while `is_well` is false.
    """
    if not (address := environment.get("NOTIFY_SOCKET")):
        yield
        return
    ended = threading.Event()

    def report(period_s: float) -> None:
        while not ended.wait(period_s):
            if _answers(host, port, period_s) and (is_well is None or is_well()):
                _notify(address, "WATCHDOG=1")

    if (limit_us := environment.get("WATCHDOG_USEC", "")).isdecimal() and int(limit_us):
        threading.Thread(target=report, args=[int(limit_us) / 1e6 / _CHECKS_PER_LIMIT], daemon=True).start()
    _notify(address, "READY=1")
    try:
        yield
    finally:
        ended.set()
        _notify(address, "STOPPING=1")


def _answers(host: str, port: int, timeout_s: float) -> bool:
    """Whether the server replies. An error page counts: a restart would not mend a full disk, but end that page."""
    try:
        with closing(HTTPConnection(host, port, timeout=timeout_s)) as connection:
            connection.request("GET", HEALTH_PATH)
            connection.getresponse().read()
    except (OSError, HTTPException):
        return False
    return True


def _notify(address: str, message: str) -> None:
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.sendto(message.encode(), f"\0{address[1:]}" if address.startswith("@") else address)
