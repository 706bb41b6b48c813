"""Times each stage of reading a picture, or the camera's whole way to a verdict, and counts the networks' work."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Bitmap, Camera
from calibration.setup import Setup
from koan.core import Koan
from koan.questions import weigh
from vision.networks.encoding import CROP_PX
from vision.networks.runner import Network, Tensor
from vision.pictures import Picture, decode_picture
from vision.pipeline.select_marks import Ignored
from vision.reader import Reader, camera_for, read_as_set_up
from vision.sources import Frame
from vision.table import Box, Earlier, SeenKoan, Table
from vision.watching.watcher import Watcher

# The watcher has read whatever it is going to after this many frames.
_MOST_FRAMES = 120
_PAINTED_MARGIN_PX = 30


@dataclass(frozen=True)
class Timing:
    """Medians over the runs after the first, in milliseconds, and the arithmetic of one run.

    `networks_ms` is the time in which any network is running. `reader_gflop` includes the two checkers.
    """

    koans: int
    stages_ms: dict[str, float]
    total_ms: float
    networks_ms: float
    finder_gflop: float
    reader_gflop: float
    crop_gflop: float


class _CountingNetwork(Network):
    """Notes when each run began and ended, and its arithmetic."""

    def __init__(self, network: Network) -> None:
        vars(self).update(vars(network))
        self.runs: list[tuple[float, float, float]] = []

    def run(self, rgb: Bitmap, **others: Tensor) -> list[Tensor]:
        began_s = time.perf_counter()
        outputs = super().run(rgb, **others)
        self.runs.append((began_s, time.perf_counter(), rgb[..., 0].size * self.flops_per_pixel / 1e9))
        return outputs


def covered_s(spans_s: Iterable[Sequence[float]]) -> float:
    """How long any of some spans lasts, each of which begins with its start and its end. They may overlap."""
    total_s = reached_s = 0.0
    for began_s, ended_s, *_ in sorted(map(tuple, spans_s)):
        total_s += max(0, ended_s - max(began_s, reached_s))
        reached_s = max(reached_s, ended_s)
    return total_s


class _Stopwatch:
    """A `reader`, and the stages and the networks' work of each run that is made with it."""

    def __init__(self) -> None:
        self.reader = Reader()
        self._finder = self.reader.finder = _CountingNetwork(self.reader.finder)
        self._network = self.reader.network = self.reader.shipped = _CountingNetwork(self.reader.network)
        self._stones = self.reader.stone_checker = _CountingNetwork(self.reader.stone_checker)
        checkers = {lie: _CountingNetwork(each) for lie, each in self.reader.axis_checkers.items()}
        self.reader.axis_checkers |= checkers
        self._readers = self._network, self._stones, *checkers.values()
        self._runs: list[tuple[dict[str, float], float]] = []
        self.start()

    def start(self) -> None:
        """Begins a run, which counts only if it is ended."""
        self.stages_ms: dict[str, float] = {}
        for each in (self._finder, *self._readers):
            each.runs.clear()
        self._last_s = time.perf_counter()

    def lap(self, stage: str) -> None:
        now_s = time.perf_counter()
        self.stages_ms[stage] = self.stages_ms.get(stage, 0) + (now_s - self._last_s) * 1000
        self._last_s = now_s

    def end(self) -> None:
        spans_s = (run for each in (self._finder, *self._readers) for run in each.runs)
        self._runs.append((self.stages_ms, 1000 * covered_s(spans_s)))

    def timing(self, koans: int) -> Timing:
        """The timing of the runs so far, of which the last must have been ended."""
        stages_ms, networks_ms = zip(*self._runs[1:], strict=True)
        return Timing(
            koans,
            {stage: statistics.median(each.get(stage, 0) for each in stages_ms) for stage in stages_ms[-1]},
            statistics.median(sum(each.values()) for each in stages_ms),
            statistics.median(networks_ms),
            sum(gflop for *_, gflop in self._finder.runs),
            sum(gflop for each in self._readers for *_, gflop in each.runs),
            self._network.flops_per_pixel * CROP_PX**2 / 1e9,
        )


def time_reader(content: bytes, camera: Camera | None, runs: int) -> Timing:
    """How long a picture file's content takes to read. Raises `InputError` as reading it would."""
    watch = _Stopwatch()
    for _ in range(runs + 1):
        watch.start()
        picture = decode_picture(content)
        watch.lap("decode")
        table = watch.reader.read(picture, camera, on_stage=watch.lap)
        watch.end()
    return watch.timing(len(table.koans))


def time_verdict(
    picture: Picture, camera: Camera, seen: SeenKoan, rule: Callable[[Koan], bool], runs: int
) -> Timing | None:
    """How long a fixed camera takes to rule on a koan that is put down among a picture's others, if it sees that.

    The stage "wait" is the time until the frame that is read, by the frames' own clock. The rest is work on that frame.
    """
    watch = _Stopwatch()
    camera = camera_for(picture, camera)

    def read(picture: Picture, setup: Setup, within: Sequence[Box] | None, ignored: Ignored, earlier: Earlier) -> Table:
        watch.lap("compare")
        table = read_as_set_up(watch.reader, picture, setup, None, within=within, ignored=ignored, earlier=earlier)
        watch.lap("read")
        return table

    watcher = Watcher(Setup(camera), read)

    def show(shown: Picture) -> bool:
        # The hand leaves at any moment between two frames.
        began_s = watcher.time_s + watcher.period_s / 2
        for _ in range(_MOST_FRAMES):
            time_s = watcher.time_s + watcher.period_s
            watch.start()
            watch.stages_ms["wait"] = (time_s - began_s) * 1000
            if watcher.see(Frame.of(time_s, shown)):
                watch.lap("follow")
                return True
        return False

    before = without(picture, camera, seen.reading.koan)
    for _ in range(runs + 1):
        show(before)
        known = list(watcher.tracker.tracks)
        if not show(picture):
            return None
        rulings = [weigh(track.reading, rule) for track in watcher.tracker.tracks if track not in known]
        watch.lap("judge")
        watch.end()
    return watch.timing(len(rulings))


def without(picture: Picture, camera: Camera, koan: Koan) -> Picture:
    """The picture with a koan's pieces painted over from around them."""
    mask = np.zeros(picture.rgb.shape[:2], np.uint8)
    for solid in koan.solids or ():
        cv2.fillConvexPoly(mask, np.asarray(camera.hull_px(solid.vertices), np.int32), 255)
    return Picture(
        np.asarray(cv2.inpaint(picture.rgb, cv2.dilate(mask, np.ones((9, 9))), 3, cv2.INPAINT_TELEA), np.uint8)
    )


def usual_koan(koans: Sequence[SeenKoan]) -> SeenKoan | None:
    """A koan of the median number of pieces."""
    return sorted(koans, key=lambda seen: len(seen.reading.koan))[len(koans) // 2] if koans else None


def alone(picture: Picture, seen: SeenKoan) -> bytes:
    """The whole picture as a JPEG, with all painted out but one koan."""
    left, top, right, bottom = np.maximum(seen.box_px + _PAINTED_MARGIN_PX * np.array([-1, -1, 1, 1]), 0)
    kept = np.s_[top:bottom, left:right]
    bare = np.empty_like(picture.rgb)
    bare[:] = np.median(picture.rgb[kept], (0, 1))
    bare[kept] = picture.rgb[kept]
    return cv2.imencode(".jpg", bare[..., ::-1])[1].tobytes()
