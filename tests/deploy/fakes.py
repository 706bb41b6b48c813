"""Stand-ins for the system's programs. A script's whole PATH is their folder, so it cannot reach the real ones."""

import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

PI = Path(__file__).parents[2] / "deploy" / "pi"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="The Pi's scripts are for Linux.")


class Programs:
    """Each is a line of shell, and notes how it was called."""

    def __init__(self, folder, **bodies):
        self.folder = folder
        folder.mkdir()
        (folder / "calls").touch()
        for name, body in bodies.items():
            (folder / name).write_text(f'#!/bin/sh\ncd "{folder}"\necho "{name} $*" >>calls\n{body}\n')
            (folder / name).chmod(0o755)

    def run(self, script, **options):
        return subprocess.run(
            [PI / script], env=dict.fromkeys(("PATH", "RUNTIME_DIRECTORY"), str(self.folder)), timeout=60, **options
        )

    def calls(self, *starts):
        return [line for line in (self.folder / "calls").read_text().splitlines() if line.startswith(starts)]


def system(folder, synchronised="no", date="true"):
    return Programs(folder, sleep="", systemctl="", timedatectl=f"echo {synchronised}", date=date)


@contextmanager
def helper_socket(programs):
    """Runs the real helper for each connection, as systemd does. It has finished when this is left."""

    def accept():
        with suppress(OSError):
            while True:
                with listening.accept()[0] as connection:
                    programs.run("helper", stdin=connection, stdout=connection)

    # A socket's path is too short for pytest's folders.
    with TemporaryDirectory() as folder, socket.create_server(f"{folder}/s", family=socket.AF_UNIX) as listening:
        thread = threading.Thread(target=accept)
        thread.start()
        try:
            yield Path(folder) / "s"
        finally:
            listening.shutdown(socket.SHUT_RDWR)
            thread.join()
