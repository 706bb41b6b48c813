"""Checks that `zendo read` prints the same on an emulated Pi 4 as on this machine.

    python benchmarks/arm.py FOLDER [--models DIR]

It needs Debian. qemu, Debian's arm64 Python and NumPy, and the aarch64 wheels are unpacked into FOLDER on the first
run, and nothing is installed. It says nothing of speed.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import click
from PIL import Image

PROJECT = Path(__file__).resolve().parents[1]
TABLE = PROJECT / "companion/demo/laminate.jpg"
# An emulated GFLOP takes seconds, so only this corner of the table is read.
CORNER_PX = (900, 620)
# Sums are taken in another order on ARM. Probabilities, millimetres and pixels may differ by this much.
TOLERANCES = {"probability": 0.002, "tip_px": 0.11, "base_px": 0.11, "box_px": 1}
USUAL_TOLERANCE = 0.02
# onnxruntime chooses its kernels by this file, and qemu would show it the host's.
CPUINFO = """\
processor\t: {}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""
READ = """
import platform, sys
from pathlib import Path
from vision.networks import runner
runner.SHIPPED = Path(sys.argv.pop(1))
import numpy, onnxruntime
print(platform.machine(), "NumPy", numpy.__version__, "onnxruntime", onnxruntime.__version__, file=sys.stderr)
from companion.cli import main
main()
"""


def unpack_debian(architecture, packages, apt, root):
    """Unpacks packages and all that they need, from this machine's own sources, with an apt state of their own."""
    for part in ("lists/partial", "archives/partial"):
        (apt / part).mkdir(parents=True, exist_ok=True)
    (apt / "status").touch()
    settings = {
        **{"APT::Architecture": architecture, "APT::Architectures": architecture, "Acquire::Languages": "none"},
        **{"Dir::State": apt, "Dir::State::status": apt / "status", "Dir::Cache": apt},
    }
    command = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    subprocess.run([*command, "update"], check=True)
    subprocess.run([*command, "install", "--download-only", "--no-install-recommends", *packages], check=True)
    for package in (apt / "archives").glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)


def unpack_wheels(wanted, root, target):
    """Unpacks the project's libraries as the Pi's installer chooses them: to suit Debian's NumPy, which is kept."""
    python = (root / "usr/bin/python3").readlink().name.removeprefix("python")
    [metadata] = (root / "usr/lib/python3/dist-packages").glob("numpy-*-info")
    platforms = ["manylinux2014", *(f"manylinux_2_{glibc}" for glibc in range(17, 37))]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--only-binary=:all:", f"--target={target}"]
    pip += ["--no-warn-conflicts", f"--python-version={python}", *(f"--platform={each}_aarch64" for each in platforms)]
    subprocess.run([*pip, *wanted, metadata.stem.replace("-", "==")], check=True)
    for own in target.glob("numpy*"):
        shutil.rmtree(own)


def emulated_python(folder):
    """The command that runs Python as on a Pi 4. What it needs is fetched if the folder lacks it."""
    root, qemu, wheels = folder / "arm64", folder / "qemu", folder / "wheels"
    if not (cpuinfo := root / "proc/cpuinfo").exists():
        own = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
        unpack_debian(own, ["qemu-user-static"], folder / "apt-qemu", qemu)
        unpack_debian("arm64", ["python3", "python3-numpy", "libstdc++6"], folder / "apt-arm64", root)
        cpuinfo.parent.mkdir(exist_ok=True)
        cpuinfo.write_text("".join(map(CPUINFO.format, range(os.cpu_count()))))
    wanted = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    if not (unpacked := wheels / "wanted.json").exists() or json.loads(unpacked.read_text()) != wanted:
        unpack_wheels(wanted, root, wheels)
        unpacked.write_text(json.dumps(wanted))
    libraries = [root / each / "aarch64-linux-gnu" for each in ("lib", "usr/lib")]
    libraries += [libraries[1] / "blas", libraries[1] / "lapack"]
    return [
        *(qemu / "usr/bin/qemu-aarch64-static", "-cpu", "cortex-a72", "-L", root),
        *("-E", f"LD_LIBRARY_PATH={os.pathsep.join(map(str, libraries))}", "-E", f"PYTHONPATH={wheels}"),
        *(root / "usr/bin/python3", "-s"),
    ]


def write_corner(folder):
    """The arguments that read the corner of the table. Cutting the right and bottom leaves its camera true."""
    picture, calibration = folder / "corner.jpg", folder / "corner.camera.json"
    Image.open(TABLE).crop((0, 0, *CORNER_PX)).save(picture, quality=95)
    camera = json.loads(TABLE.with_suffix(".camera.json").read_text())
    calibration.write_text(json.dumps(camera | {"image_size": CORNER_PX}))
    return ["read", picture, "--calibration", calibration, "--json"]


def differences(here, there, place=("table",), tolerance=USUAL_TOLERANCE):
    """A line for each value of two JSON documents that is not the same in both."""
    if isinstance(here, dict) and isinstance(there, dict) and here.keys() == there.keys():
        for key in here:
            yield from differences(here[key], there[key], (*place, key), TOLERANCES.get(key, tolerance))
    elif isinstance(here, list) and isinstance(there, list) and len(here) == len(there):
        for index, pair in enumerate(zip(here, there, strict=True)):
            yield from differences(*pair, (*place, str(index)), tolerance)
    elif not (abs(here - there) <= tolerance if {type(here), type(there)} <= {int, float} else here == there):
        yield f"{'.'.join(place)}: {here} here, {there} on ARM"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--models", type=click.Path(True, file_okay=False, resolve_path=True), default=PROJECT / "models")
def main(folder, models):
    try:
        pythons, arguments = ([sys.executable], emulated_python(folder)), ["-c", READ, models, *write_corner(folder)]
        here, there = (json.loads(subprocess.check_output([*each, *arguments], cwd=PROJECT)) for each in pythons)
    except subprocess.CalledProcessError as error:
        raise click.ClickException(f"{error.cmd[0]} ended with status {error.returncode}; see above.") from None
    if found := list(differences(here, there)) or ["No koan was found."] * (not here["koans"]):
        raise click.ClickException("\n".join(found))
    pieces = sum(len(koan["pieces"]) for koan in here["koans"])
    click.echo(f"{len(here['koans'])} koans of {pieces} pieces are read {'identically' if here == there else 'alike'}.")


if __name__ == "__main__":
    main()
