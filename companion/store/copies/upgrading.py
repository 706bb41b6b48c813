"""Brings an earlier release's database up to date. The new one is built beside it, and the old one is kept whole."""

import logging
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from companion.store.errors import DiskFullError, StoreError, translate_sqlite_errors
from companion.store.files import FILE_NAME, check, connect, rename_durably
from companion.store.photo_files import PhotoFiles
from companion.store.schema import PHOTOS_AS_FILES, migrate, script, table_names
from koan.files import sync

_DRAFT = "upgraded"
_log = logging.getLogger(__name__)


def upgrade(folder: Path, version: int) -> None:
    """Upgrades a database of that `version`, all or nothing, and keeps it as `zendo.vN.bak`. Raises `StoreError`."""
    path = folder / FILE_NAME
    draft = folder / _DRAFT
    photos = PhotoFiles(folder)
    _log.warning("Upgrading the games in %s. With many photos that takes minutes.", folder)
    try:
        with translate_sqlite_errors():
            with closing(connect(draft)) as new:
                _copy_rows(path, new, version)
                migrate(new, version)
                if version < PHOTOS_AS_FILES:
                    _take_photos(path, new, photos)
            sync(draft)
            with closing(connect(path)) as old:
                old.execute("PRAGMA journal_mode = DELETE")  # So that the one file holds all of it.
    except (StoreError, KeyboardInterrupt) as error:
        finish(folder)
        if version < PHOTOS_AS_FILES:
            photos.delete_unlisted({})
        if isinstance(error, DiskFullError):
            raise DiskFullError(
                f"Upgrading the games needs {path.stat().st_size // 10**6 + 1:,} MB of free disk, and nothing was "
                f"changed; free that much, if need be by moving {folder / 'backups'} to another disk."
            ) from error
        raise
    with translate_sqlite_errors():
        path.replace(path.with_suffix(f".v{version}.bak"))
        rename_durably(draft, path)


def finish(folder: Path) -> None:
    """Puts in place an upgrade that was cut short at its last step, and discards one that had got less far."""
    if (draft := folder / _DRAFT).exists() and not (folder / FILE_NAME).exists():
        with suppress(StoreError):
            if check(draft) >= PHOTOS_AS_FILES:
                rename_durably(draft, folder / FILE_NAME)
    for path in (draft, folder / f"{_DRAFT}-journal"):
        path.unlink(missing_ok=True)


def _copy_rows(old: Path, new: sqlite3.Connection, version: int) -> None:
    new.executescript(f"PRAGMA auto_vacuum = INCREMENTAL; BEGIN; {script(0, version)} COMMIT;")
    new.execute("ATTACH ? AS old", (f"{old.resolve().as_uri()}?mode=ro",))
    new.execute("BEGIN")
    for table in table_names(new):
        if table != "photos" or version >= PHOTOS_AS_FILES:
            new.execute(f"INSERT INTO main.{table} SELECT * FROM old.{table}")
    new.commit()
    new.execute("DETACH old")


def _take_photos(path: Path, new: sqlite3.Connection, photos: PhotoFiles) -> None:
    """Writes each photo of an older database to its file. One that SQLite cannot read is left out."""
    new.execute("BEGIN")
    with closing(connect(path, read_only=True)) as old:
        keys = old.execute("SELECT table_code, id FROM photos WHERE table_code IN (SELECT code FROM tables)").fetchall()
        for code, photo in keys:
            try:
                sql = "SELECT CAST(jpeg AS BLOB) FROM photos WHERE table_code = ? AND id = ?"
                jpeg = next((jpeg for [jpeg] in old.execute(sql, (code, photo))), None)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
                    raise
                jpeg = None
            if jpeg is None:
                _log.warning("A photo of table %s is damaged, and was left out.", code)
                continue
            photos.write(code, [(str(photo), jpeg)])
            new.execute("REPLACE INTO photos VALUES (?, ?, ?)", (code, str(photo), len(jpeg)))
    new.commit()
