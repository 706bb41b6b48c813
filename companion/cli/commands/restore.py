"""`zendo restore`: the way back from a file that `zendo backup` wrote."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from companion.cli.commands.backup import in_words, losses
from companion.cli.data import data_option
from companion.store.copies.whole_backup import Restored, restore_backup
from companion.teaching.lessons.stored import stored_lesson
from koan.errors import InputError
from koan.files import file_errors


@click.command()
@click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--force", is_flag=True, help="Even if the data folder has games. They are set aside, not deleted.")
@click.option("--with-damage", is_flag=True, help="Even if a table or lesson in FILE is damaged.")
@data_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def restore(file: Path, force: bool, with_damage: bool, data: Path, as_json: bool) -> None:
    """Make the data folder what it was when `zendo backup` wrote FILE, or with - the input.

    Seats and keys that were withdrawn there since stay so, and erased pupils stay erased. A server that is
    running takes it up when it is next started.
    """
    if file.is_dir():
        raise InputError(f"{file} is a folder; give the zip file, or if it has been unzipped, zip it again.")
    with file_errors(f"read {file}", "check its name, and that you may read it"), click.open_file(file, "rb") as source:
        if not source.seekable():
            raise InputError("A backup cannot be read from a pipe; give its name, or “- < backup.zip”.")
        restored = restore_backup(source, data, stored_lesson, force, with_damage)
    if as_json:
        replaced = restored.replaced and str(restored.replaced)
        click.echo(json.dumps({**asdict(restored.contents), "waiting": restored.waiting, "replaced": replaced}))
    else:
        click.echo("\n".join([*_for_people(restored, data), *losses(restored.contents)]))


def _for_people(restored: Restored, data: Path) -> list[str]:
    what = in_words(restored.contents)
    if restored.waiting:
        return [
            f"The backup of {what} is checked and ready. Stop the server and start it again to finish.",
            f"What the server has then will be set aside in {data}, not deleted.",
        ]
    told = [
        f"Restored {what} to {data}. The host code is that of the backup.",
        "If it is from another folder, sign in again, pair any phone cameras again, and send out any new invitation.",
    ]
    if restored.replaced:
        told.append(f"What was there is in {restored.replaced}; delete it when you no longer need it.")
    return told
