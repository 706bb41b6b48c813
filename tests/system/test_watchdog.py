import socket
import threading
from tempfile import TemporaryDirectory

import pytest

from companion.service.limits import Limits
from companion.system.watchdog import systemd_watchdog
from companion.web.server import Server, listen


@pytest.fixture
def systemd():
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as inbox:
        inbox.bind(f"{folder}/s")
        inbox.settimeout(60)
        yield inbox, {"NOTIFY_SOCKET": f"{folder}/s", "WATCHDOG_USEC": "1000000"}


@pytest.fixture
def port(make_app):
    listening = listen("127.0.0.1", 0)
    server = Server(make_app(limits=Limits(watchers=1)), listening)
    thread = threading.Thread(target=server.run)
    thread.start()
    yield listening.getsockname()[1]
    server.stop()
    thread.join()


def test_a_server_that_answers_keeps_reporting(systemd, port):
    inbox, environment = systemd
    with systemd_watchdog("127.0.0.1", port, lambda: True, environment):
        assert [inbox.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


def test_a_hung_database_stops_the_reports(systemd, port, store):
    inbox, environment = systemd
    with store.database.writing(), systemd_watchdog("127.0.0.1", port, None, environment):
        assert inbox.recv(99) == b"READY=1"
        inbox.settimeout(1)
        with pytest.raises(TimeoutError):
            inbox.recv(99)


def test_so_does_a_stuck_camera(systemd, port):
    (inbox, environment), asked = systemd, threading.Semaphore(0)
    with systemd_watchdog("127.0.0.1", port, lambda: bool(asked.release()), environment):
        assert all(asked.acquire(timeout=60) for _ in range(2))
    assert [inbox.recv(99) for _ in range(2)] == [b"READY=1", b"STOPPING=1"]
