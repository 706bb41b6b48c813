"""What can go wrong with the data folder, in words that name the remedy."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from koan.errors import InputError


class StoreError(InputError):
    """The data folder cannot be read or written. Nothing of the step in hand was saved, and nothing older was lost."""


class DiskFullError(StoreError):
    def __init__(self) -> None:
        super().__init__("The disk is full, so this was not saved; free some space or delete an old table, and retry.")


class InUseError(StoreError):
    def __init__(self) -> None:
        super().__init__(
            "Another program is using the data folder, perhaps another Zendo Companion; close it, or use another "
            "--data folder."
        )


class OutOfDateError(StoreError):
    def __init__(self) -> None:
        super().__init__("The games here were saved by an earlier Zendo Companion; start the app once to upgrade them.")


class DamagedError(StoreError):
    def __init__(self, how: str = "damaged") -> None:
        super().__init__(
            f"The database is {how}, and was left as it is; stop the app and run “zendo archive restore” to go back "
            "to the last backup, or use another --data folder."
        )


def explain(error: sqlite3.Error) -> StoreError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_FULL:
        return DiskFullError()
    # That message quotes the whole row, which may hold a rule.
    if str(error).startswith("Could not decode"):
        return DamagedError()
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedError()
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return InUseError()
    return StoreError(f"The database could not be used ({error}); check that its disk has room and can be written.")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise explain(error) from error
