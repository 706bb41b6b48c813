"""The database's files: where they are, who may use them, and whether they are sound."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from companion.store import checksums
from companion.store.errors import DamagedError, explained
from companion.store.schema import version_of

FILE_NAME = "zendo.sqlite3"
BACKUPS = "backups"


def connect(path: Path, read_only: bool = False, wait_s: float = 5) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode=ro" if read_only else path
    return sqlite3.connect(address, timeout=wait_s, isolation_level=None, check_same_thread=False, uri=read_only)


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Games are held in memory, so a second server would fork them. The system frees this lock on any exit."""
    path = folder / "server.lock"
    with suppress(OSError):
        # Nothing is ever written to it, and SQLite will not lock a file of junk.
        if path.stat().st_size:
            os.truncate(path, 0)
    with explained(), closing(connect(path, wait_s=0)) as guard:
        guard.execute("PRAGMA journal_mode = MEMORY")  # So that it needs no room on the disk.
        guard.execute("BEGIN EXCLUSIVE")
        yield


def backups_in(folder: Path) -> list[Path]:
    """Newest first. They are numbered and not dated, since a Pi's clock can be anywhere."""
    return sorted((folder / BACKUPS).glob("zendo-" + "[0-9]" * 6 + ".sqlite3"), reverse=True)


def require_sound(folder: Path) -> None:
    """Raises `StoreError` if the folder's database must not be used. A new folder, which has none, passes."""
    path = folder / FILE_NAME
    if path.exists() and path.stat().st_size:
        check(path)
    elif backups_in(folder):
        # Starting afresh would hide the loss, and would soon replace the backups with empty ones.
        raise DamagedError("missing or empty, though it has backups")


def check(path: Path, give_way: Callable[[], bool] | None = None) -> None:
    """Reads every page, index and row of a database, and writes to none. Raises `StoreError`, also to `give_way`."""
    with explained(), closing(connect(path, read_only=True)) as connection:
        connection.set_progress_handler(give_way, 100)
        # A server may be writing meanwhile.
        connection.execute("BEGIN")
        try:
            version_of(connection)
            if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                raise DamagedError
            checksums.verify(connection)
        except UnicodeDecodeError:  # SQLite's own complaint quotes the damaged bytes.
            raise DamagedError from None
