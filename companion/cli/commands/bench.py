"""`zendo bench`"""

import json
import os
import platform
import resource
import sys
from dataclasses import asdict
from pathlib import Path

import click

from calibration.camera import Camera
from companion.cli.pictures import file_content
from companion.rules import parse_rule
from vision.evaluation.projection import PI_MS_PER_GFLOP, Projection, projected
from vision.evaluation.timing import Timing, alone, time_reader, time_verdict, usual_koan
from vision.pictures import decode_picture
from vision.pipeline.select_crops import CROPS_PER_KOAN
from vision.reader import Reader

_DEMO = Path(__file__).parents[2] / "demo"
_RULE = "a red piece points at a larger piece"


@click.command()
@click.argument("image", required=False, type=click.Path(path_type=Path))
@click.option("--calibration", type=click.Path(path_type=Path), help="The calibration that goes with IMAGE.")
@click.option("--runs", type=click.IntRange(1, 100), default=5, show_default=True, help="Timed runs of each case.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def bench(image: Path | None, calibration: Path | None, runs: int, as_json: bool) -> None:
    """Time each stage of reading IMAGE, or a bundled table, and project the times for a Pi 4 and a Pi 5."""
    if image is None:
        image = min(_DEMO.glob("*.jpg"))
        calibration = image.with_suffix(".camera.json")
    timings = _timings(file_content(image), Camera.parse(file_content(calibration)) if calibration else None, runs)
    heaviest = max(timings.values(), key=lambda timing: timing.networks_ms)
    # In a blank picture the networks have nothing to do, and so give no measure of this machine.
    rates = PI_MS_PER_GFLOP if heaviest.networks_ms else {}
    on_pis = {name: {pi: projected(each, heaviest, rates[pi]) for pi in rates} for name, each in timings.items()}
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    machine = f"{platform.machine()}, {os.cpu_count()} cores"
    if as_json:
        cases = {name: asdict(each) | {"projected": on_pis[name]} for name, each in timings.items()}
        click.echo(json.dumps({"machine": machine, "peak_mb": round(peak_mb), "cases": cases}, default=asdict))
        return
    click.echo(f"{image.name} on {machine}; warm, the median of {runs}; peak memory {peak_mb:.0f} MB")
    for name, timing in timings.items():
        click.echo(_report(name, timing, on_pis[name]))
    crop_gflop = heaviest.crop_gflop
    click.echo(
        f"A crop takes {crop_gflop:.2f} GFLOP, and a koan's {CROPS_PER_KOAN} take {crop_gflop * CROPS_PER_KOAN:.1f}."
    )
    for pi, each in on_pis["no calibration"].items():
        click.echo(
            f"The {pi}'s projection takes {rates[pi]} ms a GFLOP, from published timings of other networks. "
            f"That is {each.slower:.1f} times as slow as here, and Python is taken to be so too."
        )


def _timings(content: bytes, camera: Camera | None, runs: int) -> dict[str, Timing]:
    timings = {}
    if camera:
        timings["whole table"] = time_reader(content, camera, runs)
        picture = decode_picture(content)
        if seen := usual_koan(Reader().read(picture, camera).koans):
            timings["one koan"] = time_reader(alone(picture, seen), camera, runs)
            if verdict := time_verdict(picture, camera, seen, parse_rule(_RULE).holds, runs):
                timings["hand leaving to verdict"] = verdict
    return timings | {"no calibration": time_reader(content, None, runs)}


def _report(name: str, timing: Timing, on_pis: dict[str, Projection]) -> str:
    stages = ", ".join(f"{stage} {ms:.0f}" for stage, ms in timing.stages_ms.items())
    lines = [
        f"{name} ({timing.koans} found): {timing.total_ms:.0f} ms ({stages})",
        f"  networks: {timing.networks_ms:.0f} ms of that; "
        f"GFLOP: finder {timing.finder_gflop:.1f}, reader and checkers {timing.reader_gflop:.1f}",
    ]
    for pi, each in on_pis.items():
        wait = f"wait {each.wait_ms:.0f}, " if each.wait_ms else ""
        parts = f"{wait}networks {each.networks_ms:.0f}, Python {each.python_ms:.0f}"
        lines.append(f"  {pi}, a projection and not measured: {each.total_ms:.0f} ms ({parts})")
    return "\n".join(lines)
