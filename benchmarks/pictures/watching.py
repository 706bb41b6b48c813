"""The camera's figures, from the filmed round: python benchmarks/pictures/watching.py [latency] [idle] [memory]"""

import json
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import cv2
import numpy as np
from flask import Flask

from companion.service.cameras.setups import Setups
from companion.store.records import Store
from companion.system.memory import share_one_heap
from companion.web.app import create_app
from companion.web.http.access import new_token
from companion.web.routes.play.pages import warm_up
from companion.web.server import Server, listen
from vision.pictures import Picture
from vision.reader import Reader
from vision.sources import Frame, Source, open_source

DATA = Path(__file__).parents[2] / "tests/acceptance/data"
VIDEO, CALIBRATION = str(DATA / "round.mp4"), DATA / "round.camera.json"
TRUTH = json.loads((DATA / "round.truth.json").read_text())
IDLE_S, ROUNDS, ROUND_S = 20, 9, 20 * 60


class Master:
    """A master at an aid-only table, over HTTP."""

    def __init__(self, port: int) -> None:
        self._site, self._token = f"http://127.0.0.1:{port}/api/tables", new_token()

    def ask(self, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        with urlopen(Request(self._site + path, json.dumps(body).encode() if body else None, headers)) as response:
            return json.loads(response.read() or "null")

    def open(self) -> None:
        self._site += "/" + self.ask("", {"mode": "aid"})["code"]
        self.ask("/master/rule", {"text": TRUTH["rule"]})

    def await_panel(self, state: str) -> None:
        panel = self.ask("/camera")
        while panel["state"] != state:
            panel = self.ask(f"/camera?after={panel['tag']}") or panel


@contextmanager
def serving(source: str | Source) -> Iterator[tuple[Flask, Master]]:
    share_one_heap()
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        app, listening = create_app(store, Reader()), listen("127.0.0.1", 0)
        server, master = Server(app, listening), Master(listening.getsockname()[1])
        setups = Setups(store.folder, CALIBRATION)
        app.services.start_camera(open_source(source) if isinstance(source, str) else source, setups)
        (thread := threading.Thread(target=server.run)).start()
        try:
            warm_up(app)
            master.open()
            yield app, master
        finally:
            server.stop()
            thread.join()


class Timed(Source):
    """The video at its own speed. `began_s` is when its first frame was shown, by this computer's clock."""

    def __init__(self) -> None:
        self._video, self.began_s = open_source(VIDEO), 0.0

    def read(self, period_s: float = 0.0) -> Frame | None:
        frame = self._video.read(period_s)
        self.began_s = self.began_s or time.monotonic()
        return frame

    def close(self) -> None:
        self._video.close()


def latency() -> None:
    """From the first frame with no hand in it, until the master's page has been sent the koan and its verdict."""
    arrivals_s, tag = [], ""
    with serving(source := Timed()) as (_, master):
        (panel := threading.Thread(target=master.await_panel, args=["ended"])).start()
        while panel.is_alive():
            if reply := master.ask(f"/master/parts?after={tag}"):
                tag = reply["tag"]
                arrivals_s += [time.monotonic() - source.began_s] * (
                    'class="verdict' in reply["parts"].get("current", "")
                )
    built_s = [beat["time_s"] for beat in TRUTH["beats"] if beat["what"].endswith("built")]
    waits_s = [min((each for each in arrivals_s if each > left_s), default=np.inf) - left_s for left_s in built_s]
    median_s, worst_s = statistics.median(waits_s), max(waits_s)
    print(f"Hand leaving to verdict, {len(waits_s)} times: median {median_s:.2f} s, worst {worst_s:.2f} s")


def _noise(shape: tuple[int, ...]) -> list[Any]:
    return [np.random.default_rng(seed).normal(0, 2.5, shape).round().astype(np.int8) for seed in range(4)]


def idle() -> None:
    """A full table with sensor noise, as a webcam sends it: 1920 × 1080 Motion JPEG at 15 frames a second."""
    video, fps = cv2.VideoCapture(VIDEO), 15
    for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)) // 2 - 3):
        video.grab()
    bgr = video.retrieve()[1]
    noisy = [cv2.add(bgr, each, dtype=cv2.CV_8U) for each in _noise(bgr.shape)]
    with tempfile.TemporaryDirectory() as folder:
        writer = cv2.VideoWriter(path := f"{folder}/still.avi", cv2.VideoWriter.fourcc(*"MJPG"), fps, bgr.shape[1::-1])
        for index in range(fps * (IDLE_S + 20)):
            writer.write(noisy[index % len(noisy)])
        writer.release()
        with serving(path) as (app, master):
            master.await_panel("nothing")
            time.sleep(4)
            used_s = time.process_time()
            time.sleep(IDLE_S)
            share, state = (time.process_time() - used_s) / IDLE_S, app.services.cameras.fixed[0].service.status.state
    print(f"While nothing moves: {share:.1%} of one core for the whole server, decoding included (waiting for {state})")


class Evening(Source):
    """The round, played fast and over again, with a long think after each event. It waits at each round's end."""

    def __init__(self) -> None:
        self.ended, self.resume = threading.Semaphore(0), threading.Semaphore(0)
        self.time_s, self.frames = 0.0, 0
        self._period_s, self._frames = 0.0, self._play()

    def read(self, period_s: float = 0.0) -> Frame | None:
        self._period_s, self.frames = period_s, self.frames + 1
        return next(self._frames, None)

    def close(self) -> None:
        self._frames.close()

    def _play(self) -> Any:
        thinks_s = {round(beat["time_s"] + 0.5, 1) for beat in TRUTH["beats"]}
        for _ in range(ROUNDS):
            with closing(open_source(VIDEO, fast=True)) as video:
                while frame := video.read():
                    self.time_s += 0.1
                    yield Frame(self.time_s, frame.small, frame.size_px, frame.picture)
                    if round(frame.time_s, 1) in thinks_s:
                        yield from self._think(frame, ROUND_S / len(thinks_s))
            self.ended.release()
            self.resume.acquire()

    def _think(self, frame: Frame, seconds: float) -> Iterator[Frame]:
        end_s, noise = self.time_s + seconds, _noise(frame.small.shape)
        while self.time_s < end_s:
            self.time_s += self._period_s
            small = np.asarray(cv2.add(frame.small, noise[self.frames % len(noise)] // 2, dtype=cv2.CV_8U), np.uint8)
            yield Frame(self.time_s, small, frame.size_px, lambda: Picture(frame.picture().rgb))


def _memory_mb() -> tuple[float, float]:
    """The resident size now, and its peak since this was last asked."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    Path("/proc/self/clear_refs").write_text("5")
    now_kib, peak_kib = (int(status[name].split()[0]) for name in ("VmRSS", "VmHWM"))
    return now_kib * 1024 / 1e6, peak_kib * 1024 / 1e6


def memory() -> None:
    with serving(source := Evening()) as (app, master):
        for _ in range(ROUNDS):
            source.ended.acquire()
            view, folder = master.ask("/master"), app.services.store.folder
            disk_mb = sum(each.stat().st_size for each in folder.rglob("*") if each.is_file()) / 1e6
            now_mb, peak_mb = _memory_mb()
            print(
                f"After {source.time_s / 3600:.2f} h ({source.frames} frames): {now_mb:.0f} MB resident, "
                f"{disk_mb:.0f} MB on disk. This round: {peak_mb:.0f} MB at the peak, "
                f"{len(view['koans'])} of {len(TRUTH['koans'])} koans logged",
                flush=True,
            )
            master.ask("/master/next-round", {"round": view["round"]["id"]})
            master.ask("/master/rule", {"text": TRUTH["rule"]})
            source.resume.release()


if __name__ == "__main__":
    for measure in (latency, idle, memory):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
