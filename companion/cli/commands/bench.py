"""`zendo bench`"""

import json
import os
import platform
import resource
import sys
from dataclasses import asdict
from pathlib import Path

import click
import cv2
import numpy as np

from calibration.camera import Camera
from companion.cli.pictures import file_content
from vision.evaluation.timing import Timing, time_reader
from vision.pictures import decode_picture
from vision.pipeline.select_crops import CROPS_PER_KOAN
from vision.reader import Reader

_DEMO = Path(__file__).parents[2] / "demo"
# From published onnxruntime timings of small detectors. Networks as small as ours may take up to twice as long.
_PI_MS_PER_GFLOP = {"Pi 5": 30, "Pi 4": 85}


@click.command()
@click.argument("image", required=False, type=click.Path(path_type=Path))
@click.option("--calibration", type=click.Path(path_type=Path), help="The calibration that goes with IMAGE.")
@click.option("--runs", type=click.IntRange(1, 100), default=5, show_default=True, help="Timed runs of each case.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def bench(image: Path | None, calibration: Path | None, runs: int, as_json: bool) -> None:
    """Time each stage of reading IMAGE, or a bundled table, and count the networks' arithmetic."""
    if image is None:
        image = min(_DEMO.glob("*.jpg"))
        calibration = image.with_suffix(".camera.json")
    content = file_content(image)
    timings = {}
    if calibration:
        camera = Camera.parse(file_content(calibration))
        timings["whole table"] = time_reader(content, camera, runs)
        if alone := _one_koan(content, camera):
            timings["one koan"] = time_reader(alone, camera, runs)
    timings["no calibration"] = time_reader(content, None, runs)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    machine = f"{platform.machine()}, {os.cpu_count()} cores"
    if as_json:
        cases = {name: asdict(timing) for name, timing in timings.items()}
        click.echo(json.dumps({"machine": machine, "peak_mb": round(peak_mb), "cases": cases}))
        return
    click.echo(f"{image.name} on {machine}; warm, the median of {runs}; peak memory {peak_mb:.0f} MB")
    for name, timing in timings.items():
        click.echo(_report(name, timing))
    crop_gflop = timings["no calibration"].crop_gflop
    click.echo(
        f"A crop takes {crop_gflop:.2f} GFLOP, and a koan's {CROPS_PER_KOAN} take {crop_gflop * CROPS_PER_KOAN:.1f}."
    )


def _one_koan(content: bytes, camera: Camera) -> bytes | None:
    """The whole picture as a JPEG, with all painted out but a koan of the median number of pieces."""
    picture = decode_picture(content)
    koans = sorted(Reader().read(picture, camera).koans, key=lambda seen: len(seen.reading.koan))
    if not koans:
        return None
    left, top, right, bottom = koans[len(koans) // 2].box_px
    kept = np.s_[max(0, top - 30) : bottom + 30, max(0, left - 30) : right + 30]
    bare = np.empty_like(picture.rgb)
    bare[:] = np.median(picture.rgb[kept], (0, 1))
    bare[kept] = picture.rgb[kept]
    return cv2.imencode(".jpg", bare[..., ::-1])[1].tobytes()


def _report(name: str, timing: Timing) -> str:
    gflop = timing.finder_gflop + timing.reader_gflop
    stages = ", ".join(f"{stage} {ms:.0f}" for stage, ms in timing.stages_ms.items())
    projected = ", ".join(f"{pi} {rate * gflop:.0f} ms" for pi, rate in _PI_MS_PER_GFLOP.items())
    return (
        f"{name} ({timing.koans} found): {timing.total_ms:.0f} ms ({stages})\n"
        f"  GFLOP: finder {timing.finder_gflop:.1f}, reader {timing.reader_gflop:.1f}\n"
        f"  networks alone, projected from that and not measured: {projected}"
    )
