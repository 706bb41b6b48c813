"""`zendo doctor`: what is wrong with this installation, and what to do about it."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import click

from companion.cli.data import data_option
from companion.system.doctor import libraries, system
from companion.system.doctor.findings import Finding, State, in_child

_CHECKS: dict[str, Callable[[Path, str], list[Finding]]] = {
    "libraries": lambda data, camera: libraries.check(),
    "model": lambda data, camera: in_child("model", libraries.REINSTALL),
    "camera": lambda data, camera: in_child(
        "camera", "mend any fault above, then switch off and check the camera’s cable.", str(data), camera
    ),
    "calibration": lambda data, camera: in_child("calibration", libraries.REINSTALL, str(data)),
    "disk": lambda data, camera: system.disk(data),
    "games": lambda data, camera: in_child("games", "mend any fault above, and try again.", str(data)),
    "power": lambda data, camera: system.power(),
}


@click.command()
@data_option
@click.option("--camera", metavar="SOURCE", envvar="ZENDO_CAMERA", help="The camera that must work, as for serve.")
@click.option("--only", type=click.Choice(list(_CHECKS)), multiple=True, help="Make just this check; may be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def doctor(data: Path, camera: str | None, only: tuple[str, ...], as_json: bool) -> None:
    """Check the libraries, model, camera, calibration and disk. It exits with 1 if anything has a fault."""
    found = []
    for name, check in _CHECKS.items():
        for finding in check(data, camera or "") if name in only or not only else ():
            found.append({"check": name, **asdict(finding)})
            if not as_json:
                state = finding.state.upper() if finding.state is State.FAULT else finding.state
                click.echo(f"{state:<6} {name:<12} {finding.text}")
    if as_json:
        click.echo(json.dumps(found))
    if any(each["state"] is State.FAULT for each in found):
        raise click.exceptions.Exit(1)
