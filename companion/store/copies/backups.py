"""Automatic copies of the database. None is deleted until a newer one has been checked."""

import logging
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from companion.store import reserve
from companion.store.errors import DiskFullError, StoreError, translate_sqlite_errors
from companion.store.files import (
    BACKUPS,
    FILE_NAME,
    OLD_VERSIONS,
    backups_in,
    copies_in,
    copy_database,
    rename_durably,
)
from companion.store.periodic import periodically
from koan.files import sync

KEPT = 3
EVERY_S = 30 * 60
#: A backup must never be what fills the disk.
_SPARE_BYTES = 200 * 2**20
_DRAFT = "unfinished"
_log = logging.getLogger(__name__)


class Backups:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._backups = folder / BACKUPS
        self._copying = threading.Lock()
        self._stopping = threading.Event()

    def make(self) -> Path:
        """Copies the database without holding up a game, and drops the oldest copy. Raises `StoreError`."""
        with self._copying, translate_sqlite_errors():
            made = self._copy(_SPARE_BYTES)
            for path in backups_in(self._folder)[KEPT:]:
                path.unlink()
        return made

    @contextmanager
    def replacing_all(self) -> Iterator[None]:
        """Puts one new copy in the place of all the others on leaving, since they hold what has been erased.

        No copy is made meanwhile. Raises `StoreError` if the new one cannot be made or is unsound, and the old stay.
        """
        with self._copying, translate_sqlite_errors():
            self._drop_drafts()
            yield
            if copies_in(self._folder):
                made = self._copy(spare_bytes=0)
                for path in {*self._backups.glob("zendo-*.sqlite3*"), *self._folder.glob(f"{OLD_VERSIONS}*")} - {made}:
                    path.unlink()
                sync(self._backups)
                sync(self._folder)

    @contextmanager
    def made_periodically(self, changes: Callable[[], int]) -> Iterator[None]:
        """Makes a copy at once, and another after each interval in which `changes` has moved.

        It also holds back the space with which a full disk is cleared.
        """
        reserve.fill(self._folder)
        copied = None

        def keep() -> None:
            nonlocal copied
            try:
                if (latest := changes()) != copied or not backups_in(self._folder):
                    self.make()
                    copied = latest
            except StoreError as error:
                if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_INTERRUPT:
                    _log.warning("No backup was made. %s", error)

        with ExitStack() as leaving:
            leaving.callback(self._stopping.clear)
            leaving.enter_context(periodically(keep, EVERY_S, "backups", at_once=True))
            leaving.callback(self._stopping.set)
            yield

    def _copy(self, spare_bytes: int) -> Path:
        source = self._folder / FILE_NAME
        older = backups_in(self._folder)
        self._backups.mkdir(mode=0o700, exist_ok=True)
        self._drop_drafts()
        if shutil.disk_usage(self._backups).free < source.stat().st_size + spare_bytes:
            raise DiskFullError
        number = int(older[0].stem.removeprefix("zendo-")) + 1 if older else 1
        try:
            copy_database(source, self._backups / _DRAFT, self._stopping.is_set)
            return rename_durably(self._backups / _DRAFT, self._backups / f"zendo-{number:06}.sqlite3")
        finally:
            self._drop_drafts()

    def _drop_drafts(self) -> None:
        for path in self._backups.glob(f"{_DRAFT}*"):
            path.unlink()
