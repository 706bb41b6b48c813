"""Puts a backup in the place of what a data folder holds, which is set aside and never overwritten.

The backup is first made ready in a draft, and until that is whole nothing else has changed. The draft then becomes
`incoming/`, and from there on each step can be done again, so the next start finishes what a crash cut short.
"""

import itertools
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from companion.store import photo_files, reserve
from companion.store.copies import catching_up, upgrading
from companion.store.damage import LessonReader, damaged_in, survey
from companion.store.errors import DamagedError, StoreError, translate_sqlite_errors
from companion.store.files import (
    BACKUPS,
    FILE_NAME,
    INCOMING,
    MOVING_IN,
    OLD_VERSIONS,
    check,
    connect,
    copies_in,
    copy_database,
    lock_data_folder,
    locked,
    rename_durably,
    require_sound,
)
from companion.store.schema import MIGRATIONS, PHOTOS_AS_FILES, version_of
from koan.files import sync

DRAFT = f"{INCOMING}.part"
_NEW = "new"
#: Keeps other restores out. One can be made ready beside a running server, so the server's lock does not cover that.
_LOCK = "restore.lock"
#: The names of the folders that restores set aside.
ASIDE = r"(damaged|replaced)-[0-9]+"
#: What belongs to one install, and must not outlive it under another's games.
_OF_AN_INSTALL = (
    OLD_VERSIONS + "*",
    BACKUPS,
    photo_files.FOLDER,
    "secret",
    "invitation",
    "learning",
    "cameras",
    "calibration*.json",
)
_log = logging.getLogger(__name__)


class Aside(StrEnum):
    """What is set aside, which also names the folder that it goes to."""

    #: The database, with the photos that only it lists.
    DAMAGED = "damaged"
    #: Everything.
    REPLACED = "replaced"


class Mended(NamedTuple):
    """The `backup` that was used, where the damaged files went, and the names of what is still damaged or is gone."""

    backup: Path
    aside: Path
    unmended: list[str]


def restore_automatic(folder: Path, read_lesson: LessonReader, force: bool = False) -> Mended:
    """Puts the newest sound automatic backup in the place of a damaged database.

    What was played since is kept as far as it can be read. With `force`, a database with no damage to be seen goes back
    to the backup alone, and if there is no sound backup its own rows are taken for one. Raises `StoreError`.
    """
    if not folder.is_dir():
        raise StoreError(f"There is no data folder at {folder}; name the right one with --data.")
    with lock_data_folder(folder), translate_sqlite_errors(), reserve.release_reserve(folder):
        finish(folder)
        upgrading.finish(folder)
        try:
            damaged = damaged_in(folder / FILE_NAME, read_lesson) if require_sound(folder) else ()
            is_damaged = bool(damaged)
        except DamagedError:
            damaged, is_damaged = (), True
        if not force and not is_damaged:
            raise StoreError(
                "As far as can be seen the database is not damaged, so nothing was restored; start the app, or if it "
                "cannot use the database, add --force."
            )
        backup = _best_of(copies_in(folder), read_lesson)
        with staging(folder, Aside.DAMAGED) as new:
            if backup:
                shutil.copyfile(backup, new / FILE_NAME)
                if is_damaged and check(backup) == max(MIGRATIONS):
                    catching_up.add_later_play(folder, new, read_lesson)
            elif not (force and _salvage(folder / FILE_NAME, new / FILE_NAME)):
                remedy = (
                    "" if force else "add --force to keep its games as they now read, though some may be wrong, or "
                )
                raise StoreError(
                    f"{folder} has no sound backup; {remedy}use “zendo restore” with a backup of your own, or another "
                    "--data folder."
                )
            after = survey(new / FILE_NAME, read_lesson)
            unmended = [name for name in dict.fromkeys([*damaged, *after]) if not after.get(name)]
            if damaged and not force and {*damaged} <= {*unmended}:
                raise StoreError(
                    f"No automatic backup has a sound copy of {', '.join(damaged)}, so nothing was changed; delete "
                    "what is damaged in the app, or use “zendo restore” with a backup of your own."
                )
        aside = put_in_place(folder)
    return Mended(backup or aside / FILE_NAME, aside, unmended)


@contextmanager
def staging(folder: Path, aside: Aside) -> Iterator[Path]:
    """Gives an empty folder to fill. Once the block has ended well, its files are bound to be put in place."""
    draft = folder / DRAFT
    with locked(folder / _LOCK):
        if is_waiting(folder):
            raise StoreError(
                f"Another backup is waiting to be restored; start the app again, or delete {folder / INCOMING}."
            )
        shutil.rmtree(draft, ignore_errors=True)
        try:
            for name in (_NEW, aside):
                (draft / name).mkdir(mode=0o700, parents=True)
            yield draft / _NEW
            for path in draft.rglob("*"):
                sync(path)
            rename_durably(draft, folder / INCOMING)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def set_aside(folder: Path) -> list[Path]:
    """The folders that hold what restores have replaced."""
    return sorted(path for path in folder.glob("*-[0-9]*") if re.fullmatch(ASIDE, path.name) and path.is_dir())


def delete_set_aside(folder: Path) -> None:
    """Raises `StoreError`."""
    with translate_sqlite_errors():
        for path in set_aside(folder):
            shutil.rmtree(path)


def is_waiting(folder: Path) -> bool:
    return any((folder / INCOMING / name).exists() for name in (_NEW, *Aside))


def finish(folder: Path) -> None:
    """Completes a restore that was ready, and discards one that was not. The caller has the folder's sole use."""
    if (folder / DRAFT).exists():
        with locked(folder / _LOCK):
            shutil.rmtree(folder / DRAFT)
    if is_waiting(folder):
        _log.warning("A restore has been finished. What it replaced is in %s.", put_in_place(folder))
    _tidy(folder)


def put_in_place(folder: Path) -> Path:
    """Moves out the old files and moves in those that `staging` made ready. Gives the folder of the old ones."""
    incoming, moving = folder / INCOMING, folder / MOVING_IN
    kind = next(each for each in Aside if (incoming / each).exists())
    old = incoming / kind
    new = incoming / _NEW
    if new.exists() and not moving.exists():
        catching_up.keep_withdrawals(folder, new)
    moving.touch()
    if new.exists():
        patterns = (f"{FILE_NAME}*", *(_OF_AN_INSTALL if kind is Aside.REPLACED else ()))
        names = {path.name for pattern in patterns for path in folder.glob(pattern)}
        for name in names | {path.name for path in new.iterdir() if (folder / path.name).exists()}:
            (folder / name).rename(old / name)
        sync(old)
        sync(folder)
        rename_durably(new, incoming / "arriving")
    for path in list((incoming / "arriving").iterdir()):
        path.replace(folder / path.name)
    sync(folder)
    if kind is Aside.DAMAGED:
        _set_aside_later_photos(folder, old)
    aside = rename_durably(old, next(path for n in itertools.count(1) if not (path := folder / f"{kind}-{n}").exists()))
    _tidy(folder)
    return aside


def _tidy(folder: Path) -> None:
    if (folder / INCOMING / "arriving").exists():
        (folder / MOVING_IN).unlink(missing_ok=True)
        (folder / INCOMING / "arriving").rmdir()
    with suppress(OSError):
        (folder / INCOMING).rmdir()


def _set_aside_later_photos(folder: Path, old: Path) -> None:
    with closing(connect(folder / FILE_NAME, read_only=True)) as connection:
        has_files = version_of(connection) >= PHOTOS_AS_FILES
        listed = photo_files.photos_listed(connection.execute) if has_files else {}
    for path in photo_files.PhotoFiles(folder).unlisted(listed):
        moved = old / path.relative_to(folder)
        moved.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, moved)


def _salvage(damaged: Path, copy: Path) -> bool:
    try:
        copy_database(damaged, copy)
    except StoreError:
        return False
    return _is_sound(copy)


def _is_sound(path: Path) -> bool:
    try:
        return check(path) > 0
    except StoreError:
        return False


def _best_of(copies: list[Path], read_lesson: LessonReader) -> Path | None:
    """The newest of the sound ones with the fewest damaged tables and lessons."""
    damaged = {}
    for path in filter(_is_sound, copies):
        with suppress(DamagedError):
            damaged[path] = len(damaged_in(path, read_lesson))
            if not damaged[path]:
                break
    return min(damaged, key=damaged.__getitem__, default=None)
