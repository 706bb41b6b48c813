"""A whole data folder as one zip file, secrets and all, and the way back from one."""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from companion.store import photo_files, reserve
from companion.store.copies import catching_up, restoring
from companion.store.damage import LessonReader, damaged_in
from companion.store.errors import (
    DamagedError,
    DiskFullError,
    InUseError,
    NoGamesError,
    StoreError,
    translate_sqlite_errors,
)
from companion.store.files import (
    BACKUPS,
    ERASED_PUPILS,
    FILE_NAME,
    INCOMING,
    OLD_VERSIONS,
    check,
    connect,
    copy_database,
    lock_data_folder,
    readable,
    require_sound,
)
from koan.errors import InputError

MANIFEST = "backup.json"
FORMAT = "zendo-backup"
VERSION = 1
#: The database is copied apart. The rest of these are its automatic copies, or serve only a running program.
_LEFT_OUT = (
    *(f"{FILE_NAME}*", BACKUPS, f"{OLD_VERSIONS}*", MANIFEST, "upgraded*"),
    *(reserve.FILE_NAME, "*.lock", INCOMING, restoring.DRAFT, "lost+found"),
    "https.pem",  # Its key is for this computer's addresses, and is made again when it is wanted.
    ERASED_PUPILS,
)
_MOST_MANIFEST_BYTES = 2**16
_UNREADABLE = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)
_AN_ARCHIVE = "That is an archive; add its games with “zendo archive import”."
_NOT_A_BACKUP = "That is not a Zendo Companion backup; choose a zip file that “zendo backup” wrote."
_DAMAGED = (
    "That file is damaged, cut short or no backup at all, and nothing was changed; choose a zip file that "
    "“zendo backup” wrote."
)


@dataclass(frozen=True)
class Contents:
    """What a backup holds. `lost` are the photos that could not be read, and were left out.

    `damaged` names the tables and lessons that are in it, but cannot be opened.
    """

    tables: int
    photos: int
    lost: tuple[str, ...]
    damaged: tuple[str, ...]


@dataclass(frozen=True)
class Restored:
    """A restore: `waiting` if a running server has the folder. `replaced` is where its earlier files went."""

    contents: Contents
    waiting: bool
    replaced: Path | None


def write_backup(folder: Path, file: IO[bytes], read_lesson: LessonReader) -> Contents:
    """Writes a backup of a folder, which a server may be using. Raises `StoreError`, or `OSError` of `file`."""
    with translate_sqlite_errors():
        if not require_sound(folder):
            raise NoGamesError(folder)
    lost: dict[str, None] = {}
    with TemporaryDirectory() as scratch, ZipFile(file, "w") as zipped:
        # Photos are taken before the database and again after it, so it lists none that came or went meanwhile.
        _add_files(zipped, folder, lost)
        with readable(folder) as path:
            copy_database(path, copy := Path(scratch, FILE_NAME))
        _add_files(zipped, folder, lost)
        with copy.open("rb") as source, zipped.open(_entry(FILE_NAME), "w", force_zip64=True) as packed:
            shutil.copyfileobj(source, packed)
        zipped.writestr(_entry(MANIFEST), json.dumps({"format": FORMAT, "version": VERSION}))
        return Contents(*_counts(copy), tuple(lost), damaged_in(copy, read_lesson))


def restore_backup(
    file: IO[bytes], folder: Path, read_lesson: LessonReader, replace: bool = False, with_damage: bool = False
) -> Restored:
    """Restores all or nothing. Raises `InputError`.

    A folder's own games must be meant to be `replace`d, and a damaged table or lesson to be taken `with_damage`.
    """
    with _unzipping():
        zipped = ZipFile(file)
        members = _members(zipped)
    with zipped, translate_sqlite_errors(), ExitStack() as held:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            held.enter_context(lock_data_folder(folder))
        except InUseError:
            is_served = True
        else:
            is_served = False
            restoring.finish(folder)
        if (folder / FILE_NAME).exists() and not replace:
            raise InputError(
                f"{folder} has games of its own; choose another folder with --data, or add --force to set them aside."
            )
        if (needed := sum(each.file_size for each in members.values())) > shutil.disk_usage(folder).free:
            raise DiskFullError(
                f"That backup needs {needed // 10**6 + 1:,} MB of free disk, and nothing was changed; free some."
            )
        with restoring.staging(folder, restoring.Aside.REPLACED) as new:
            lost = tuple(name for name, member in members.items() if not _unpacked(zipped, member, new, name))
            try:
                if not check(new / FILE_NAME):
                    raise DamagedError
                damaged = damaged_in(new / FILE_NAME, read_lesson)
            except DamagedError:
                raise InputError(_DAMAGED) from None
            if damaged and not with_damage:
                raise InputError(
                    f"That backup has damage in {', '.join(damaged)}, and nothing was changed; choose an earlier one, "
                    "or add --with-damage to restore it as it is."
                )
            contents = Contents(*_counts(new / FILE_NAME), lost, damaged)
        if is_served:
            return Restored(contents, waiting=True, replaced=None)
        aside = restoring.put_in_place(folder)
        if is_empty := not any(aside.iterdir()):
            aside.rmdir()
        return Restored(contents, waiting=False, replaced=None if is_empty else aside)


def _add_files(zipped: ZipFile, folder: Path, lost: dict[str, None]) -> None:
    """Adds the folder's files that the zip does not have yet."""
    taken = set(zipped.namelist())
    for path in _files_in(folder, folder):
        if (name := path.relative_to(folder).as_posix()) in taken:
            continue
        with ExitStack() as opened:
            try:
                source = opened.enter_context(path.open("rb"))
                start = source.read(2**24)  # All of any photo, so that a failure leaves no part of it in the backup.
            except FileNotFoundError:
                continue
            except OSError as error:
                if not _is_photo(name):
                    raise _unreadable(path, error) from None
                lost[name] = None
                continue
            with zipped.open(_entry(name), "w", force_zip64=len(start) == 2**24) as packed:
                packed.write(start)
                shutil.copyfileobj(source, packed)


def _files_in(folder: Path, data: Path) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except FileNotFoundError:
        return
    except OSError as error:
        raise _unreadable(folder, error) from None
    for path in paths:
        if not (path.match(".*.part") or _is_left_out(path.relative_to(data).as_posix())):
            yield from _files_in(path, data) if path.is_dir() else [path] * path.is_file()


def _entry(name: str) -> ZipInfo:
    """An entry with zip's earliest date, since a Pi with no clock may believe in a year that zip cannot hold."""
    entry = ZipInfo(name)
    entry.compress_type = ZIP_STORED if name.endswith(".jpg") else ZIP_DEFLATED
    return entry


def _members(zipped: ZipFile) -> dict[str, ZipInfo]:
    """The files by their paths in a data folder. A backup that was zipped again may have a folder around it."""
    named = {each.filename.replace("\\", "/"): each for each in zipped.infolist() if not each.is_dir()}
    found = min((name for name in named if PurePosixPath(name).name == MANIFEST), key=len, default=None)
    if not found:
        is_archive = any(PurePosixPath(name).name == "archive.json" for name in named)
        raise InputError(_AN_ARCHIVE if is_archive else _NOT_A_BACKUP)
    with zipped.open(named[found]) as file:
        manifest = json.loads(file.read(_MOST_MANIFEST_BYTES))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(_NOT_A_BACKUP)
    if manifest.get("version") != VERSION:
        raise InputError("That backup is from a later Zendo Companion; upgrade this one, and restore it then.")
    root = found.removesuffix(MANIFEST)
    members = {name.removeprefix(root): each for name, each in named.items() if name.startswith(root)}
    folders = {name.rpartition("/")[0] for name in members}
    if FILE_NAME not in members or folders & members.keys() or any(map(_leads_outside, members)):
        raise InputError(_DAMAGED)
    return {name: each for name, each in members.items() if name == FILE_NAME or not _is_left_out(name)}


def _leads_outside(name: str) -> bool:
    return any(part in ("", ".", "..") or PureWindowsPath(part).drive for part in name.split("/"))


def _unpacked(zipped: ZipFile, member: ZipInfo, folder: Path, name: str) -> bool:
    """Unpacks a file, or gives False for a damaged photo, which costs only itself."""
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        with _unzipping(), zipped.open(member) as packed, open(path, "wb", opener=partial(os.open, mode=0o600)) as file:
            shutil.copyfileobj(packed, file)
    except InputError:
        if not _is_photo(name):
            raise
        path.unlink(missing_ok=True)
        return False
    return True


def _counts(database: Path) -> tuple[int, int]:
    with translate_sqlite_errors(), closing(connect(database, read_only=True)) as connection:
        tables, photos = connection.execute("SELECT (SELECT count(*) FROM tables), count(*) FROM photos").fetchone()
    return tables, photos


def _is_left_out(name: str) -> bool:
    """Whether a path is no part of a backup. What a restore set aside may hold what has since been erased."""
    top = name.split("/")[0]
    return (
        any(fnmatchcase(top, pattern) for pattern in _LEFT_OUT)
        or any(fnmatchcase(name, pattern) for pattern in catching_up.KEYS)
        or bool(re.fullmatch(restoring.ASIDE, top))
    )


def _is_photo(name: str) -> bool:
    return name.startswith(f"{photo_files.FOLDER}/")


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _UNREADABLE:
        raise InputError(_DAMAGED) from None


def _unreadable(path: Path, error: OSError) -> StoreError:
    return StoreError(f"Cannot read {path} ({error.strerror}), so no backup was made; run this as the server’s user.")
