"""What can go wrong with the data folder, in words that name the remedy."""

import sqlite3

from koan.errors import InputError


class StoreError(InputError):
    """The data folder cannot be read or written. Nothing of the step in hand was saved, and nothing older was lost."""


class DiskFullError(StoreError):
    def __init__(self) -> None:
        super().__init__("The disk is full, so this was not saved; free some space or delete an old table, and retry.")


def explain(error: sqlite3.Error) -> StoreError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_FULL:
        return DiskFullError()
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return StoreError(
            "The database is damaged, and was left as it is; restore a copy, or use another --data folder."
        )
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return StoreError("Another program is using the data folder; close it, or use another --data folder.")
    return StoreError(f"The database could not be used ({error}); check that its disk has room and can be written.")
