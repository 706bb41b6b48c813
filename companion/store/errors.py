"""What can go wrong with the data folder, in words that name the remedy."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from koan.errors import InputError


class StoreError(InputError):
    """The data folder cannot be read or written. Nothing of the step in hand was saved, and nothing older was lost."""

    #: What a kind of error says, unless it is raised with other words.
    usual = ""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or self.usual)


class DiskFullError(StoreError):
    usual = "The disk is full, so this was not saved; free some space or delete an old table, and retry."


class NoRoomForPhotosError(DiskFullError):
    usual = (
        "There is no room for more photos, so this picture was not saved; have the host erase old ones on the "
        "host’s page. Koans can still be entered by hand."
    )


class InUseError(StoreError):
    usual = (
        "Another program is using the data folder, perhaps another Zendo Companion; close it, or use another "
        "--data folder."
    )


class NoGamesError(StoreError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"No games are kept in {folder}; name the server’s folder with --data.")


class OutOfDateError(StoreError):
    usual = "The games here were saved by an earlier Zendo Companion; start the app once to upgrade them."


class DamagedError(StoreError):
    def __init__(self, how: str = "damaged") -> None:
        super().__init__(
            f"The database is {how}, and was left as it is; stop the app and run “zendo archive restore” to go back "
            "to the last backup, or use another --data folder."
        )


class UnreadableError(StoreError):
    """One row is damaged in a way that SQLite does not see. The rest of the database can be used."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} is damaged or from a later release; upgrade, open another, or have the host mend it from a backup "
            "with “zendo archive restore”."
        )


def _as_store_error(error: sqlite3.Error) -> StoreError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_FULL:
        return DiskFullError()
    # The message of a failure to decode quotes the whole row, which may hold a rule.
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith("Could not decode"):
        return DamagedError()
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return InUseError()
    return StoreError(f"The database could not be used ({error}); check that its disk has room and can be written.")


@contextmanager
def translate_sqlite_errors() -> Iterator[None]:
    """Turns the errors of SQLite and of the data folder's files into `StoreError`."""
    try:
        yield
    except sqlite3.Error as error:
        raise _as_store_error(error) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError from error
        raise StoreError(
            f"The data folder could not be used ({error.strerror}); check that its disk has room and can be written."
        ) from error
