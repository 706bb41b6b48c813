"""One connection to the database, shared by every thread, whose commits are on the disk before they return."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from companion.store.errors import explain
from companion.store.schema import migrate, version_of

FILE_NAME = "zendo.sqlite3"


class Database:
    """Raises `StoreError` wherever SQLite fails."""

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        try:
            with ExitStack() as opened:
                # Games are held in memory, so a second server would fork them. The system frees this lock on any exit.
                guard = opened.enter_context(closing(_connect(folder / "server.lock", wait_s=0)))
                guard.execute("BEGIN EXCLUSIVE")
                self._connection = opened.enter_context(closing(_connect(folder / FILE_NAME, wait_s=5)))
                version_of(self._connection)
                for pragma in (
                    "auto_vacuum = INCREMENTAL",
                    "journal_mode = WAL",
                    "synchronous = FULL",
                    "fullfsync = ON",
                    "foreign_keys = ON",
                    "secure_delete = ON",
                ):
                    self._connection.execute(f"PRAGMA {pragma}")
                migrate(self._connection, folder / FILE_NAME)
                self._opened = opened.pop_all()
        except sqlite3.Error as error:
            raise explain(error) from error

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

    def scrub(self) -> None:
        """Gives deleted rows' space back, and empties the write-ahead log, which still holds their old content."""
        with self._held() as connection:
            connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    @contextmanager
    def _held(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except sqlite3.Error as error:
                raise explain(error) from error


def _connect(path: Path, wait_s: float) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=wait_s, isolation_level=None, check_same_thread=False)
