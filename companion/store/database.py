"""One connection to the database, shared by every thread, whose commits are on the disk before they return."""

import json
import math
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from companion.store import reserve
from companion.store.copies import restoring, upgrading
from companion.store.errors import InUseError, NoGamesError, OutOfDateError, UnreadableError, translate_sqlite_errors
from companion.store.files import FILE_NAME, connect, keep_private, lock_data_folder, readable, require_sound
from companion.store.schema import MIGRATIONS, migrate

_PRAGMAS = (
    "auto_vacuum = INCREMENTAL",
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",
    "foreign_keys = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
)
_TABLES_OF_NAMES = ("players", "lessons", "summaries")
#: Pages moved at a time when the file shrinks. Each goes through the write-ahead log, which may have little room.
_SHRINK_PAGES = 500


class Database:
    """The open database. It raises `StoreError` wherever SQLite fails."""

    def __init__(self, folder: Path, read_only: bool = False) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        with translate_sqlite_errors(), ExitStack() as opened:
            self._connection = (_to_read if read_only else _to_write)(folder, opened)
            self._opened = opened.pop_all()

    def close(self) -> None:
        with self._lock:
            self._opened.close()

    def read(self, sql: str, *values: object) -> list[Any]:
        with self._locked() as connection:
            return connection.execute(sql, values).fetchall()

    def read_json(self, what: str, sql: str, *values: object) -> Any:
        """The JSON in a query's one cell, or None if it has no row. `what` names that in an `UnreadableError`."""
        try:
            return next((json.loads(text) for [text] in self.read(sql, *values)), None)
        except ValueError:
            raise UnreadableError(what) from None

    def write(self, sql: str, *values: object, to_make_room: bool = False) -> None:
        with self.writing(to_make_room) as connection:
            connection.execute(sql, values)

    @contextmanager
    def writing(self, to_make_room: bool = False) -> Iterator[sqlite3.Connection]:
        """A transaction: all of it is durable on leaving, or none of it happened.

        One that is `to_make_room` works on a full disk. If it deletes anything, `remove_traces` must follow.
        """
        with self._locked() as connection, self._saving_room() if to_make_room else nullcontext(), connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def changes(self) -> int:
        """A count that goes up with every write."""
        with self._locked() as connection:
            return connection.total_changes

    def remove_traces(self) -> None:
        """Gives deleted rows' space back, and empties the write-ahead log, which still holds their old content.

        SQLite zeroes a deleted row, but not the copies that it left behind when it moved that row between pages. So the
        tables that hold names are written afresh. It raises if there is no room for that, or a reader is in the way.
        """
        if reserve.is_short(self.folder):
            self._shrink()
        try:
            with self.writing() as connection:
                for table in _TABLES_OF_NAMES:
                    connection.execute(f"CREATE TEMP TABLE afresh AS SELECT * FROM {table} ORDER BY rowid")
                    connection.execute(f"DELETE FROM {table}")
                    connection.execute(f"INSERT INTO {table} SELECT * FROM afresh")
                    connection.execute("DROP TABLE afresh")
        finally:
            self._shrink()

    def _shrink(self) -> None:
        """Shrinks the file, so that every free page is overwritten by one in use or cut off its end."""
        checkpoint = "PRAGMA wal_checkpoint(TRUNCATE);"
        with self._locked() as connection, reserve.release_reserve(self.folder):
            if reserve.is_short(self.folder, self._size()):
                [free] = connection.execute("PRAGMA freelist_count").fetchone()
                batch = f"PRAGMA incremental_vacuum({_SHRINK_PAGES}); {checkpoint}"
                connection.executescript(checkpoint + batch * math.ceil(free / _SHRINK_PAGES))
            else:
                connection.executescript("PRAGMA incremental_vacuum")
            is_blocked, *_ = connection.execute(checkpoint).fetchone()
            if is_blocked:
                raise InUseError

    @contextmanager
    def _saving_room(self) -> Iterator[None]:
        """Leaves the zeroing of deleted rows to `_shrink` if the disk is short, since it takes as much room again."""
        with reserve.release_reserve(self.folder):
            if reserve.is_short(self.folder, self._size()):
                self._connection.execute("PRAGMA secure_delete = FAST")
            try:
                yield
            finally:
                self._connection.execute("PRAGMA secure_delete = ON")

    def _size(self) -> int:
        sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._connection.execute(sql).fetchone()[0])

    @contextmanager
    def _locked(self) -> Iterator[sqlite3.Connection]:
        with self._lock, translate_sqlite_errors():
            yield self._connection


def _to_read(folder: Path, opened: ExitStack) -> sqlite3.Connection:
    if (version := require_sound(folder)) != max(MIGRATIONS):
        raise OutOfDateError if version else NoGamesError(folder)
    connection = opened.enter_context(closing(connect(opened.enter_context(readable(folder)), read_only=True)))
    # The first reading fixes the moment that all later ones see.
    connection.execute("BEGIN")
    connection.execute("SELECT count(*) FROM tables").fetchall()
    return connection


def _to_write(folder: Path, opened: ExitStack) -> sqlite3.Connection:
    """Opens the database for writing, after finishing whatever the last program left half done."""
    opened.enter_context(lock_data_folder(folder))
    with reserve.release_reserve(folder):
        restoring.finish(folder)
        upgrading.finish(folder)
        version = require_sound(folder)
        if 0 < version < max(MIGRATIONS):
            upgrading.upgrade(folder, version)
        connection = opened.enter_context(closing(connect(folder / FILE_NAME)))
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        if not version:
            migrate(connection, 0)
    keep_private(folder)
    return connection
