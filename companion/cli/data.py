"""The `--data` option, which every command that uses the server's folder shares."""

from pathlib import Path

import click
from platformdirs import user_data_path


def _folder(context: click.Context, parameter: click.Parameter, given: Path | None) -> Path:
    return given.expanduser() if given else user_data_path("zendo-companion", appauthor=False)


data_option = click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="DIR",
    envvar="ZENDO_DATA",
    callback=_folder,
    help="Folder for the games, their photos and the camera's calibration. By default, this system's usual place.",
)
