"""`zendo backup`: the whole data folder as one file."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from companion.cli.data import data_option
from companion.store.copies.whole_backup import Contents, write_backup
from companion.teaching.lessons.stored import stored_lesson
from koan.errors import InputError
from koan.files import atomic_file, file_errors


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@data_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def backup(file: Path, force: bool, data: Path, as_json: bool) -> None:
    """Write everything that the server keeps to a zip FILE, or with - to the output. The server may be running.

    It holds every rule, name and photo, and the host code, so keep it private.
    """
    is_piped = str(file) == "-"
    with file_errors(f"write {file}", "check its folder, and that the disk has room"):
        contents = _to_output(data) if is_piped else _to_file(data, file, force)
    told = f"Backed up {in_words(contents)}{'' if is_piped else f' to {file}'}. It holds secret rules; keep it private."
    click.echo(json.dumps(asdict(contents)) if as_json else "\n".join([told, *losses(contents)]), err=is_piped)


def _to_output(data: Path) -> Contents:
    with click.open_file("-", "wb") as out:
        if out.isatty():
            raise InputError("A backup cannot be shown on the screen; send it to a file, with “> backup.zip”.")
        return write_backup(data, out, stored_lesson)


def _to_file(data: Path, file: Path, force: bool) -> Contents:
    if file.exists() and not force:
        raise InputError(f"{file} exists; choose another name, or add --force.")
    if file.resolve().is_relative_to(data.resolve()):
        raise InputError(f"{file} is in the data folder, and would be lost with it; choose a place on another disk.")
    with atomic_file(file, mode=0o600) as out:
        return write_backup(data, out, stored_lesson)


def in_words(contents: Contents) -> str:
    counts = {"table": contents.tables, "photo": contents.photos - len(contents.lost)}
    return " and ".join(f"{max(count, 0):,} {thing}{'s' * (count != 1)}" for thing, count in counts.items())


def losses(contents: Contents) -> list[str]:
    left_out = [f"{name} is damaged, and was left out." for name in contents.lost]
    remedy = "mend it with “zendo archive restore”, or delete it in the app"
    return [*left_out, *(f"There is damage in {name}; {remedy}." for name in contents.damaged)]
