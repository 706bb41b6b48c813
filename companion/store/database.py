"""One connection to the database, shared by every thread, whose commits are on the disk before they return."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from companion.store.errors import DiskFullError, OutOfDateError, explained
from companion.store.files import FILE_NAME, connect, require_sound, sole_use
from companion.store.schema import MIGRATIONS, migrate, version_of

_PRAGMAS = (
    "auto_vacuum = INCREMENTAL",
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",
    "foreign_keys = ON",
    "secure_delete = ON",
)


class Database:
    """Raises `StoreError` wherever SQLite fails."""

    def __init__(self, folder: Path, read_only: bool = False) -> None:
        self._lock = threading.Lock()
        with explained(), ExitStack() as opened:
            if not read_only:
                opened.enter_context(sole_use(folder))
            require_sound(folder)
            self._connection = opened.enter_context(closing(connect(folder / FILE_NAME, read_only)))
            if read_only:
                self._connection.execute("BEGIN")
                if version_of(self._connection) != len(MIGRATIONS):
                    raise OutOfDateError
            else:
                for pragma in _PRAGMAS:
                    self._connection.execute(f"PRAGMA {pragma}")
                migrate(self._connection, folder / FILE_NAME)
            self._opened = opened.pop_all()

    def close(self) -> None:
        with self._lock:
            self._opened.close()

    def read(self, sql: str, *values: object) -> list[Any]:
        with self._held() as connection:
            return connection.execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction: all of it is durable on leaving, or none of it happened."""
        with self._held() as connection:
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    def changes(self) -> int:
        """Goes up with every write."""
        with self._held() as connection:
            return connection.total_changes

    def scrub(self) -> None:
        """Gives deleted rows' space back, and empties the write-ahead log, which still holds their old content.

        SQLite zeroes a deleted row, but not the copies that it left behind when it moved that row between pages. So the
        tables that hold names are written afresh, if the disk has room for that.
        """
        with suppress(DiskFullError), self.writing() as connection:
            for table in ("players", "lessons"):
                rows = connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
                connection.execute(f"DELETE FROM {table}")
                for row in rows:
                    connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        with self._held() as connection:
            connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    @contextmanager
    def _held(self) -> Iterator[sqlite3.Connection]:
        with self._lock, explained():
            yield self._connection
