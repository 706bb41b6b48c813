"""Six tables with a phone each, on one server: python benchmarks/pictures/cameras.py [TABLES]

Each phone sends the filmed round over HTTPS as its page would, with no calibration. So as to end within two minutes,
each table builds a koan every 25 s and not every minute. A phone's time to encode a frame, and Wi-Fi, are left out.
"""

import http.client
import json
import random
import re
import ssl
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import cv2

from companion.web.http.access import new_token

DATA = Path(__file__).parents[2] / "tests/acceptance/data"
TRUTH = json.loads((DATA / "round.truth.json").read_text())
#: The film's frames, ten a second, in which a hand has just left: the opening, then each koan's steps and its stone.
OPENING, KOANS = 43, [(57, 71, 85), (99, 113), (143, 157, 171)]
KOAN_EVERY_S, STEP_S, ALIVE_S, SET_UP_S = 25.0, 3.0, 2.0, 30.0
GOAL_S, GOAL_MB = 1.5, 700


def film() -> dict[int, bytes]:
    video, jpegs = cv2.VideoCapture(str(DATA / "round.mp4")), {}
    wanted = {OPENING, *(step - back for koan in KOANS for step in koan for back in (0, 2, 4))}
    for number in range(max(wanted) + 1):
        video.grab()
        if number in wanted:
            jpegs[number] = cv2.imencode(".jpg", video.retrieve()[1], [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
    return jpegs


class Table:
    """A master who follows their page, and a phone."""

    def __init__(self, site: str, folder: Path, jpegs: dict[int, bytes]) -> None:
        self._api, self._token, self._jpegs = f"{site}/api/tables", new_token(), jpegs
        self._api += "/" + self._ask("", {"mode": "aid"})["code"]
        self._ask("/master/rule", {"text": TRUTH["rule"]})
        self._link = urlsplit(self._ask("/camera/phone", {})["link"])
        trusting = ssl.create_default_context(cafile=folder / "https.pem")
        self._phone = http.client.HTTPSConnection(self._link.netloc, context=trusting)
        self._verdicts_s: list[float] = []
        self.logged = 0
        threading.Thread(target=self._follow, daemon=True).start()

    def _ask(self, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        with urlopen(Request(self._api + path, None if body is None else json.dumps(body).encode(), headers)) as reply:
            return json.loads(reply.read() or "null")

    def _follow(self) -> None:
        tag, shown = "", None
        with suppress(OSError, http.client.HTTPException):  # The server has stopped.
            while True:
                if view := self._ask(f"/master?after={tag}"):
                    tag, self.logged, current = view["tag"], len(view["koans"]), view["master"]["current"]
                    if current and current["verdict"] and shown != (shown := (current["id"], current["pieces"])):
                        self._verdicts_s.append(time.monotonic())

    def _send(self, number: int | None, is_moving: bool = False) -> None:
        headers = {"Authorization": f"Bearer {self._link.fragment}"}
        body = b"" if number is None else self._jpegs[number]
        self._phone.request("POST", f"/camera/frame?sender=1{'&moving' * is_moving}", body, headers)
        reply = self._phone.getresponse()
        content = reply.read()
        assert reply.status == 200, content

    def _rest_until(self, moment_s: float) -> None:
        while moment_s - time.monotonic() > ALIVE_S:
            time.sleep(ALIVE_S)
            self._send(None)
        time.sleep(max(0.0, moment_s - time.monotonic()))

    def open(self, ready: threading.Event) -> None:
        self._send(OPENING)
        while not ready.wait(ALIVE_S):
            self._send(None)

    def play(self, start_s: float, end_s: float) -> list[float]:
        """The seconds from each hand's leaving a koan until the master's page has the verdict."""
        built_s = []
        for index, koan in enumerate(KOANS):
            for step, number in enumerate(koan):
                leaves_s = start_s + index * KOAN_EVERY_S + step * STEP_S
                for back, is_moving in ((4, True), (2, True), (0, True), (-1, False)):
                    self._rest_until(leaves_s - back / 10)
                    self._send(number - max(back, 0), is_moving)
                built_s += [leaves_s] * (number != koan[-1])
        self._rest_until(end_s)
        return [min((each for each in self._verdicts_s if each > left_s), default=end_s) - left_s for left_s in built_s]


def measure(site: str, folder: Path, count: int) -> list[float]:
    jpegs, ready = film(), threading.Event()
    tables = [Table(site, folder, jpegs) for _ in range(count)]
    with ThreadPoolExecutor(count) as pool:
        began_s = time.monotonic()
        opening = [pool.submit(each.open, ready) for each in tables]
        while any(each.logged < 2 for each in tables) and time.monotonic() - began_s < SET_UP_S:
            time.sleep(0.1)
        print(f"{sum(each.logged >= 2 for each in tables)} cameras worked out in {time.monotonic() - began_s:.1f} s")
        ready.set()
        for each in opening:
            each.result()
        chance, now_s = random.Random(1), time.monotonic() + 1
        starts_s = [now_s + chance.uniform(0, KOAN_EVERY_S * 0.6) for _ in tables]
        end_s = max(starts_s) + (len(KOANS) - 1) * KOAN_EVERY_S + 3 * STEP_S
        waits_s = [wait for each in pool.map(Table.play, tables, starts_s, [end_s] * count) for wait in each]
    print(f"Koans logged at each table, of {2 + len(KOANS)}: {[each.logged for each in tables]}")
    return waits_s


def main(count: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from companion.cli import main; main()", "serve", "--data", folder]
        with subprocess.Popen(
            [*command, "--port", "0", "--camera-port", "0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                [site] = re.findall(r"http://[\d.:]+", server.stdout.readline())
                waits_s = measure(site, Path(folder), count)
                status = dict(
                    line.split(":", 1) for line in Path(f"/proc/{server.pid}/status").read_text().splitlines()
                )
            finally:
                server.terminate()
    peak_mb, median_s, worst_s = int(status["VmHWM"].split()[0]) * 1024 / 1e6, statistics.median(waits_s), max(waits_s)
    print(f"Hand leaving to verdict, {len(waits_s)} times: median {median_s:.2f} s, worst {worst_s:.2f} s")
    print(f"The server's memory at its peak: {peak_mb:.0f} MB")
    return worst_s < GOAL_S and peak_mb < GOAL_MB


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 6))
