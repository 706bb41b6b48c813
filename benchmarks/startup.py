"""How soon the server answers its first page: `python benchmarks/startup.py [CHECKOUT...]`. It needs Linux.

Each other CHECKOUT, such as the last release's, is started in turn with this one. Each fills its own data folder,
through its API, with 300 tables of 30 koans. The figures are medians of three starts.
"""

import json
import os
import secrets
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

HERE = Path(__file__).parents[1]
FILM = HERE / "tests/acceptance/data"
CAMERA = ["--camera", str(FILM / "round.mp4"), "--calibration", str(FILM / "round.camera.json")]
TABLES = 300
KOANS = 30
STARTS = 3
#: Copies a table by means that every release has.
COPYING = """
import sys
from pathlib import Path
from companion.store.records import Store, TableRecord, insert_table
from companion.store.secret import new_code
from companion.{module} import Attachments
store = Store(Path(sys.argv[1]))
[first] = store.tables()
entries, attached = store.entries(first.code), Attachments(store.players(first.code))
with store.database.writing() as connection:
    for number in range(int(sys.argv[2])):
        insert_table(connection, TableRecord(new_code(6, ()), "Zendo", first.opened_at), entries, attached)
store.close()
"""


def python(checkout: Path, code: str, *arguments: object) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-c", code, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


@contextmanager
def serving(checkout: Path, data: Path, options: list[str]) -> Iterator[tuple[str, float, float]]:
    """Gives the server's address, and the time and processor time that it took to send its first page."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    site = f"http://127.0.0.1:{port}"
    began_s = time.monotonic()
    zendo = "from companion.cli import main; main()"
    with python(checkout, zendo, "serve", "--port", port, "--data", data, *options) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None
                time.sleep(0.01)
            with urlopen(site) as response:
                response.read()
            ticks = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            yield site, time.monotonic() - began_s, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        finally:
            server.terminate()


def fill(checkout: Path, data: Path) -> None:
    headers = {"Authorization": f"Bearer {secrets.token_urlsafe(32)}", "Content-Type": "application/json"}

    def ask(path: str, body: object = None) -> Any:
        with urlopen(Request(f"{site}/api/{path}", json.dumps(body).encode() if body else None, headers)) as response:
            return json.load(response)

    with serving(checkout, data, []) as (site, _, _):
        master = f"tables/{ask('tables', {'mode': 'aid'})['code']}/master"
        ask(f"{master}/rule", {"text": "it has a red piece"})
        for number in range(KOANS):
            ask(f"{master}/build", {"notation": f"{'rb'[number % 2]}{number % 3 + 1}, g3/y2"})
            koan = ask(master)["master"]["current"]["id"]
            ask(f"{master}/mark", {"koan": koan, "stone": "black" if number % 2 else "white"})
    module = "game.table" if (checkout / "companion/game/table.py").exists() else "store.records"
    with python(checkout, COPYING.format(module=module), data, TABLES - 1) as copying:
        assert copying.wait() == 0
    with serving(checkout, data, []):
        pass  # It indexes the copies, as it would have while they were played.


def main(checkouts: list[Path]) -> None:
    cases = {"New": [], "The demo": ["--demo"], "A camera": CAMERA, f"A camera and {TABLES} tables": CAMERA}
    print("| Start | Checkout | First page | Processor time |\n|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for case, options in cases.items():
            folders = {each: Path(scratch, f"{case} {number}") for number, each in enumerate(checkouts)}
            times_s: dict[Path, list[list[float]]] = {each: [] for each in checkouts}
            for checkout in checkouts if "tables" in case else ():
                fill(checkout, folders[checkout])
            for checkout in checkouts * STARTS:
                with serving(checkout, folders[checkout], options) as (_, *taken_s):
                    times_s[checkout].append(taken_s)
            for checkout, taken in times_s.items():
                wall_s, processor_s = map(statistics.median, zip(*taken, strict=True))
                print(f"| {case} | {checkout.name} | {wall_s:.2f} s | {processor_s:.2f} s |", flush=True)


if __name__ == "__main__":
    main([HERE, *(Path(each).resolve() for each in sys.argv[1:])])
