"""Times the reader beside that of another checkout, turn and turn about, and prints the medians.

    git worktree add ../other REVISION
    python benchmarks/speed.py ../other

Processor time is with one thread for the networks. Elapsed time is with those that the product uses, so it needs a
quiet machine; what is then outside the networks is the time in which none is running.
"""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import click

from calibration.camera import Camera
from vision.evaluation.timing import alone, covered_s, usual_koan
from vision.pictures import decode_picture
from vision.reader import Reader

PROJECT = Path(__file__).resolve().parents[1]
TABLES = sorted((PROJECT / "companion/demo").glob("*.jpg"))
COMMAND = "from companion.cli import main; main()"
# This runs in either checkout, so it uses only what both have. It reads each picture that it is given a line for.
WORKER = """
import json, os, sys, time
from dataclasses import replace
import cv2, onnxruntime

clock = network_clock = time.perf_counter
in_networks = []
if sys.argv[1] == "processor":
    clock, network_clock = time.process_time, time.thread_time
    os.cpu_count = lambda: 1
    cv2.setNumThreads(1)

from calibration.camera import Camera
from vision.pictures import decode_picture
from vision.reader import Reader

def timed(*arguments, run=onnxruntime.InferenceSession.run):
    began = network_clock()
    outputs = run(*arguments)
    in_networks.append([began, network_clock()])
    return outputs

onnxruntime.InferenceSession.run = timed
reader = Reader()
for number, (picture, calibration) in enumerate(map(json.loads, sys.stdin)):
    content, camera = open(picture, "rb").read(), calibration and Camera.parse(open(calibration).read())
    # A camera never sees just the same poses twice, so what was measured of the last ones must not be of use.
    camera = camera and replace(camera, translation_mm=camera.translation_mm + 1e-6 * number)
    in_networks.clear()
    began = clock()
    reader.read(decode_picture(content), camera)
    print(json.dumps([clock() - began, in_networks]), flush=True)
"""


def start(checkout, code, *arguments, **pipes):
    environment = os.environ | {"PYTHONPATH": str(checkout), "ORT_DISABLE_TELEMETRY": "1"}
    return subprocess.Popen([sys.executable, "-c", code, *arguments], cwd=checkout, env=environment, text=True, **pipes)


def cases(folder, only):
    """The picture and calibration of each case. The first table is that of `zendo bench`."""
    found = {}
    for table in TABLES:
        calibration = table.with_suffix(".camera.json")
        found[f"Calibrated, {table.stem}"] = str(table), str(calibration)
        found[f"No calibration, {table.stem}"] = str(table), None
        if re.search(only, name := f"One koan, {table.stem}"):
            picture, camera = decode_picture(table.read_bytes()), Camera.parse(calibration.read_text())
            (folder / table.name).write_bytes(alone(picture, usual_koan(Reader().read(picture, camera).koans)))
            found[name] = str(folder / table.name), str(calibration)
    return {name: found[name] for name in sorted(found) if re.search(only, name)}


def time_reading(checkouts, wanted, clock, runs):
    """For each case and checkout, the seconds of each warm run, in all and in the networks."""
    workers = [start(each, WORKER, clock, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for each in checkouts]
    found = defaultdict(lambda: [[] for _ in workers])
    for name, case in [("warming", next(iter(wanted.values()))), *list(wanted.items()) * runs]:
        for worker, times in zip(workers, found[name], strict=True):
            print(json.dumps(case), file=worker.stdin, flush=True)
            total_s, spans_s = json.loads(worker.stdout.readline())
            times.append((total_s, covered_s(spans_s) if clock == "elapsed" else sum(b - a for a, b in spans_s)))
    for worker in workers:
        worker.communicate()
    return {name: found[name] for name in wanted}


def time_command(checkout, arguments):
    """The seconds that a command takes, by each clock."""
    used_s, began_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    if start(checkout, COMMAND, *arguments, stdout=subprocess.DEVNULL).wait():
        raise click.ClickException(f"zendo {arguments[0]} failed in {checkout}.")
    elapsed_s = time.perf_counter() - began_s
    return {"processor": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used_s, "elapsed": elapsed_s}


def report(name, other_s, own_s, note=""):
    other, own = statistics.median(other_s), statistics.median(own_s)
    click.echo(f"  {name:28} {other:6.3f} s there, {own:6.3f} s here: {other / own:5.2f} times as fast{note}")


@click.command(help=__doc__)
@click.argument("other", type=click.Path(True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True)
@click.option("--clock", "clocks", type=click.Choice(["processor", "elapsed"]), multiple=True, help="By default, both.")
@click.option("--only", default="", help="Only the cases whose names match this pattern, such as laminate.")
def main(other, runs, clocks, only):
    checkouts, table = (other, PROJECT), TABLES[0]
    read = ["read", table, "--calibration", table.with_suffix(".camera.json")]
    commands = {f"zendo read, {table.stem}": read, "zendo --help": ["--help"]}
    # The first run of each compiles its modules, and is not counted.
    as_commands = {
        name: list(zip(*([time_command(each, arguments) for each in checkouts] for _ in range(runs + 1)), strict=True))
        for name, arguments in commands.items()
        if re.search(only, name)
    }
    with tempfile.TemporaryDirectory() as folder:
        wanted = cases(Path(folder), only)
        for clock in clocks or ("processor", "elapsed"):
            click.echo(f"{clock.capitalize()} time, the median of {runs}")
            for name, sides in (time_reading(checkouts, wanted, clock, runs) if wanted else {}).items():
                outside = statistics.median(1 - networks_s / total_s for total_s, networks_s in sides[1])
                totals = ([total_s for total_s, _ in side] for side in sides)
                report(name, *totals, f", {outside:.0%} outside the networks")
            for name, sides in as_commands.items():
                report(name, *([run[clock] for run in side[1:]] for side in sides))


if __name__ == "__main__":
    main()
