"""`zendo archive`: tables and lessons out of a data folder and into one, and the way back from a damaged database."""

import json
import os
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import click

from companion.cli.data import data_option
from companion.service.limits import Limits
from companion.store.copies.restoring import restore_automatic
from companion.store.errors import InUseError, NoGamesError, OutOfDateError
from companion.store.records import Store, local_day
from companion.store.secret import tidy_code
from companion.teaching.archive import Exporter, import_archive, write_archive
from companion.teaching.lessons.stored import read_lessons, stored_lesson
from koan.errors import InputError
from koan.files import atomic_file, file_errors

_CHECK_DISK = "check its folder, and that the disk has room"
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def archive() -> None:
    """Export and import games and lessons, or mend a damaged database."""


@archive.command("list")
@data_option
@_json_option
def list_(data: Path, as_json: bool) -> None:
    """List the lessons and tables, with their codes."""
    with closing(_to_read(data)) as store:
        lessons, unreadable = read_lessons(store, store.lessons.codes())
        theirs = {code for lesson in lessons for code in lesson.tables}
        theirs |= {table for code in unreadable for table in store.lessons.tables_that_joined(code)}
        tables = [each for each in store.tables() if each.code not in theirs and not each.demo]
    for problem in unreadable.values():
        click.echo(problem, err=True)
    rows = [("lesson", each.code, each.opened_at, each.name) for each in lessons]
    rows += [("table", each.code, each.opened_at, each.name) for each in tables]
    if as_json:
        click.echo(json.dumps([dict(zip(("kind", "code", "opened_at", "name"), row, strict=True)) for row in rows]))
    elif rows or not unreadable:
        lines = [f"{kind:7}{code:10}{local_day(opened_at)}  {name}" for kind, code, opened_at, name in rows]
        click.echo("\n".join(lines) or "No games are kept here.")


@archive.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("codes", nargs=-1, metavar="[CODE]...")
@click.option("--key", "keys", multiple=True, help="A master’s or teacher’s key, to include the rules that are theirs.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@data_option
@_json_option
def export(file: Path, codes: tuple[str, ...], keys: tuple[str, ...], force: bool, data: Path, as_json: bool) -> None:
    """Write the tables and lessons with those codes, or all, to a zip FILE. The server may be running."""
    if file.exists() and not force:
        raise InputError(f"{file} exists; choose another name, or add --force.")
    unused = set(keys)
    with closing(_to_read(data)) as store:

        def opens(*role: str) -> bool:
            fitting = {key for key in keys if store.secret.accepts(key, *role)}
            unused.difference_update(fitting)
            return bool(fitting)

        wanted = list(dict.fromkeys(map(tidy_code, codes)))
        tables = [c for c in wanted if store.table(c)]
        lessons = [c for c in wanted if store.lessons.has(c)]
        if unknown := [code for code in wanted if code not in tables + lessons]:
            raise InputError(f"No table or lesson has the code {unknown[0]}; see “zendo archive list”.")
        exporter = Exporter(lambda code, tenure: opens("master", code, tenure), lambda code: opens("teacher", code))
        with file_errors(f"use {file}", _CHECK_DISK), atomic_file(file) as out:
            manifest = write_archive(store, out, exporter, tables, lessons)
            if unused:
                raise InputError(f"The key {min(unused)} opens nothing that is being exported; check it.")
    told = f"Wrote {_counted(len(manifest.tables), 'table')} and {_counted(len(manifest.lessons), 'lesson')} to {file}."
    told += " It lacks what is listed here, which “zendo backup” would keep." if manifest.notes else ""
    click.echo(json.dumps(asdict(manifest)) if as_json else "\n".join([told, *manifest.notes]))


@archive.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
@_json_option
def import_(file: Path, data: Path, as_json: bool) -> None:
    """Add an archive's tables and lessons. Nothing that is here is replaced."""
    try:
        store = Store(data)
    except InUseError:
        raise InputError("The server is running; stop it first, or import on its page /host/archive.") from None
    with closing(store), file_errors(f"use {file}", _CHECK_DISK), file.open("rb") as source:
        imported = import_archive(store, source, Limits().tables)
    lines = [f"Lesson {it.name}: open /lessons/{it.code} with the teacher’s key {it.key}" for it in imported.lessons]
    for it in imported.tables:
        lines.append(
            f"Table {it.name}: open /t/{it.code}" + (f"/recover with the master’s key {it.key}" if it.key else "")
        )
    click.echo(json.dumps(asdict(imported)) if as_json else "\n".join([*lines, *imported.notes]) or "It is empty.")


@archive.command()
@click.option("--force", is_flag=True, help="Even if no damage can be seen.")
@data_option
def restore(force: bool, data: Path) -> None:
    """Go back to the last automatic backup of a damaged database. The damaged files are kept."""
    backup, aside, unmended = restore_automatic(data, stored_lesson, force)
    click.echo(f"Restored {backup}. What was played since is kept as far as a damaged database can be read.")
    for name in unmended:
        click.echo(f"No automatic backup had a sound copy of {name}, so that is still damaged, or is gone.")
    click.echo(f"The damaged files are in {aside}; delete them when you no longer need them.")


def _to_read(folder: Path) -> Store:
    if not folder.is_dir():
        raise NoGamesError(folder)
    try:
        return Store(folder, read_only=True)
    except OutOfDateError:
        if not os.access(folder, os.W_OK):
            raise
        return Store(folder)


def _counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"
