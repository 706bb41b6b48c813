"""Times each stage of reading a picture, and counts the networks' arithmetic."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from calibration.camera import Bitmap, Camera
from vision.networks.encoding import CROP_PX
from vision.networks.runner import SHIPPED, Network, Tensor
from vision.pictures import decode_picture
from vision.reader import Reader


class _CountingNetwork(Network):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.gflop = 0.0

    def run(self, rgb: Bitmap, **others: Tensor) -> list[Tensor]:
        self.gflop += rgb[..., 0].size * self.flops_per_pixel / 1e9
        return super().run(rgb, **others)


@dataclass(frozen=True)
class Timing:
    """Medians over the runs after the first, in milliseconds, and the arithmetic of one run."""

    koans: int
    stages_ms: dict[str, float]
    total_ms: float
    finder_gflop: float
    reader_gflop: float
    crop_gflop: float


def time_reader(content: bytes, camera: Camera | None, runs: int) -> Timing:
    """How long a picture file's content takes to read. Raises `InputError` as reading it would."""
    reader = Reader()
    finder = reader.finder = _CountingNetwork(SHIPPED / "finder.onnx")
    crop_network = reader.network = _CountingNetwork(SHIPPED / "reader.onnx")
    laps: dict[str, list[float]] = defaultdict(list)
    for _ in range(runs + 1):
        lap = _stopwatch(laps)
        picture = decode_picture(content)
        lap("decode")
        table = reader.read(picture, camera, on_stage=lap)
    return Timing(
        len(table.koans),
        {stage: statistics.median(times[1:]) for stage, times in laps.items()},
        statistics.median([sum(run) for run in zip(*laps.values(), strict=True)][1:]),
        finder.gflop / (runs + 1),
        crop_network.gflop / (runs + 1),
        crop_network.flops_per_pixel * CROP_PX**2 / 1e9,
    )


def _stopwatch(laps: dict[str, list[float]]) -> Callable[[str], None]:
    last = time.perf_counter()

    def lap(stage: str) -> None:
        nonlocal last
        before, last = last, time.perf_counter()
        laps[stage].append((last - before) * 1000)

    return lap
