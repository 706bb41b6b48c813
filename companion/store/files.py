"""The database's files: where they are, who may use them, and whether they are sound."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from companion.store.errors import DamagedError, StoreError, translate_sqlite_errors
from companion.store.schema import PHOTOS_AS_FILES, table_names, version_of
from koan.files import sync

FILE_NAME = "zendo.sqlite3"
ERASED_PUPILS = "erased-pupils"
BACKUPS = "backups"
#: The copies from before upgrades.
OLD_VERSIONS = "zendo.v*.bak"
#: The folder of a restore that is ready to be put in place, and the one that it has while that is being done.
INCOMING, MOVING_IN = "incoming", "incoming/moving"


def connect(path: Path, read_only: bool = False, wait_s: float = 5) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode={'ro' if read_only else 'rwc'}"
    return sqlite3.connect(address, timeout=wait_s, isolation_level=None, check_same_thread=False, uri=True)


@contextmanager
def locked(path: Path, wait_s: float = 0) -> Iterator[None]:
    """Keeps other threads and programs out. The system frees the lock on any exit. Raises `InUseError`."""
    with suppress(OSError):
        # Nothing is ever written to it, and SQLite will not lock a file of junk.
        if path.stat().st_size:
            os.truncate(path, 0)
    with translate_sqlite_errors(), closing(connect(path, wait_s=wait_s)) as guard:
        guard.execute("PRAGMA journal_mode = MEMORY")  # So that it needs no room on the disk.
        guard.execute("BEGIN EXCLUSIVE")
        yield


def lock_data_folder(folder: Path) -> AbstractContextManager[None]:
    """Keeps other programs out of the folder. Games are held in memory, so a second server would fork them."""
    return locked(folder / "server.lock")


def lock_calibration(folder: Path) -> AbstractContextManager[None]:
    """Locks the camera's set-up from reading it to saving a changed one, so that no change is overwritten."""
    return locked(folder / "calibration.lock", wait_s=10)


def keep_private(folder: Path) -> None:
    """Keeps other users from the games, also in a folder that is open to them. Other files stay as they are."""
    for pattern in (f"{FILE_NAME}*", OLD_VERSIONS, BACKUPS, "photos", "cameras", "learning", "damaged-[0-9]*"):
        for path in folder.glob(pattern):
            with suppress(OSError):  # Not every file system has permissions.
                path.chmod(path.stat().st_mode & 0o700)


def backups_in(folder: Path) -> list[Path]:
    """The automatic backups, newest first. They are numbered, since a Pi's clock can be anywhere."""
    return sorted((folder / BACKUPS).glob("zendo-" + "[0-9]" * 6 + ".sqlite3"), reverse=True)


def copies_in(folder: Path) -> list[Path]:
    """Every copy of the database that the app has made, newest first."""
    return [*backups_in(folder), *sorted(folder.glob(OLD_VERSIONS), reverse=True)]


@contextmanager
def readable(folder: Path) -> Iterator[Path]:
    """Gives a path at which the folder's database can be opened for reading. Raises `StoreError`.

    SQLite reads only with its two side files, so where those are absent and cannot be made, it is given a copy.
    """
    path = folder / FILE_NAME
    if (folder / MOVING_IN).exists():
        raise StoreError(f"A restore in {folder} was cut short; start the app once to finish it.")
    if os.access(folder, os.W_OK) or all(Path(f"{path}-{side}").exists() for side in ("wal", "shm")):
        yield path
        return
    with TemporaryDirectory() as elsewhere:
        with translate_sqlite_errors():
            for file in folder.glob(f"{FILE_NAME}*"):
                shutil.copyfile(file, Path(elsewhere, file.name))
        yield Path(elsewhere, FILE_NAME)


def require_sound(folder: Path) -> int:
    """Gives the schema's version, 0 in a new folder. Raises `StoreError` if the database must not be used."""
    with readable(folder) as path:
        version = check(path) if path.exists() else 0
    if not version and copies_in(folder):
        # Starting afresh would hide the loss, and would soon replace the backups with empty ones.
        raise DamagedError("missing or empty, though it has backups")
    return version


def check(path: Path, should_stop: Callable[[], bool] | None = None) -> int:
    """Runs SQLite's own check, and gives the schema's version. Raises `StoreError`, also to `should_stop`.

    The photos within an older database are left out, so that a damaged one costs only itself at the upgrade.
    """
    with translate_sqlite_errors(), closing(connect(path, read_only=True)) as connection:
        connection.set_progress_handler(should_stop, 100)
        # A server may be writing meanwhile.
        connection.execute("BEGIN")
        try:
            version = version_of(connection)
            parts = ["1"] if version >= PHOTOS_AS_FILES else sorted(set(table_names(connection)) - {"photos"})
            if any(connection.execute(f"PRAGMA integrity_check({part})").fetchall() != [("ok",)] for part in parts):
                raise DamagedError
        except UnicodeDecodeError:  # SQLite's own complaint quotes the damaged bytes.
            raise DamagedError from None
    return version


def copy_database(source: Path, copy: Path, should_stop: Callable[[], bool] | None = None) -> None:
    """Makes a checked copy with nothing deleted left in it, and holds up no game. Raises `StoreError`."""
    with translate_sqlite_errors(), closing(connect(source, read_only=True)) as connection:
        connection.set_progress_handler(should_stop, 100)
        try:
            connection.execute("VACUUM INTO ?", (str(copy),))
        except UnicodeDecodeError:
            raise DamagedError from None
    check(copy, should_stop)


def rename_durably(draft: Path, path: Path) -> Path:
    """Renames a file or folder once it is on the disk, and waits until its new name is too."""
    sync(draft)
    draft.replace(path)
    sync(path.parent)
    return path
