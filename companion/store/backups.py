"""Automatic copies of the database, and the way back to one."""

import itertools
import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from companion.store import checksums, reserve
from companion.store.errors import DamagedError, DiskFullError, StoreError, explained
from companion.store.files import BACKUPS, FILE_NAME, backups_in, check, connect, require_sound, sole_use

KEPT = 3
EVERY_S = 30 * 60
#: A backup must never be what fills the disk.
_SPARE_BYTES = 200 * 2**20
_log = logging.getLogger(__name__)


class Backups:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copying = threading.Lock()
        self._due, self._give_way = threading.Event(), threading.Event()

    def make(self) -> Path:
        """Copies the database without holding up a game, and drops the oldest copy. Raises `StoreError`."""
        source, home = self._folder / FILE_NAME, self._folder / BACKUPS
        draft = home / "unfinished"
        with self._copying, _on_disk(), explained():
            home.mkdir(exist_ok=True)
            draft.unlink(missing_ok=True)
            if shutil.disk_usage(home).free < source.stat().st_size + _SPARE_BYTES:
                raise DiskFullError
            older = backups_in(self._folder)
            number = int(older[0].stem.removeprefix("zendo-")) + 1 if older else 1
            try:
                with closing(connect(source, read_only=True)) as connection:
                    connection.set_progress_handler(self._give_way.is_set, 100)
                    connection.execute("VACUUM INTO ?", (str(draft),))
                # A copy of a damaged database must push out no good one.
                check(draft, self._give_way.is_set)
                made = _settle(draft, home / f"zendo-{number:06}.sqlite3")
            finally:
                draft.unlink(missing_ok=True)
            for path in older[KEPT - 1 :]:
                path.unlink()
        return made

    @contextmanager
    def dropped(self) -> Iterator[None]:
        """Deletes every copy, since they hold what has just been erased. A new one is due on leaving."""
        self._give_way.set()
        with self._copying, _on_disk():
            self._give_way.clear()
            for path in (*(self._folder / BACKUPS).glob("*"), *self._folder.glob("zendo.v*.bak*")):
                if path.name.startswith(("zendo", "unfinished")) and path.is_file():
                    path.unlink()
            yield
        self._due.set()

    @contextmanager
    def kept(self, changes: Callable[[], int], every_s: float = EVERY_S) -> Iterator[None]:
        """Makes a copy at once, and another after each interval in which `changes` has moved.

        It also holds back the space with which a full disk is cleared.
        """
        reserve.fill(self._folder)
        stopping = threading.Event()

        def keep() -> None:
            copied = None
            while not stopping.is_set():
                if (latest := changes()) != copied or not backups_in(self._folder):
                    copied = latest if self._try() else copied
                self._due.wait(every_s)
                self._due.clear()

        thread = threading.Thread(target=keep, name="backups")
        thread.start()
        try:
            yield
        finally:
            for event in (stopping, self._give_way, self._due):
                event.set()
            thread.join()
            self._give_way.clear()

    def _try(self) -> bool:
        try:
            self.make()
        except StoreError as error:
            if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_INTERRUPT:
                _log.warning("No backup was made. %s", error)
            return False
        return True


def restore(folder: Path, force: bool = False) -> tuple[Path, Path]:
    """Puts the newest sound backup in the place of a damaged database, which is moved aside and never overwritten.

    Gives the backup, and the folder that the damaged files went to. With `force` the database need not be known to
    be damaged, as an upgrade takes the rows that it finds for sound. If there is no sound backup, `force` takes
    the damaged database's own rows for one. Raises `StoreError`.
    """
    if not folder.is_dir():
        raise StoreError(f"There is no data folder at {folder}; name the right one with --data.")
    with sole_use(folder), _on_disk(), reserve.lent(folder), ExitStack() as tidying:
        if not force and not _is_damaged(folder):
            raise StoreError(
                "As far as can be seen the database is not damaged, so nothing was restored; start the app, or if it "
                "cannot use the database, add --force."
            )
        candidates = [*backups_in(folder), *sorted(folder.glob("zendo.v*.bak"), reverse=True)]
        backup = next(filter(_is_sound, candidates), None)
        tidying.callback((draft := folder / "restoring").unlink, missing_ok=True)
        if backup:
            shutil.copyfile(backup, draft)
        elif not (force and _salvage(folder / FILE_NAME, draft)):
            remedy = "" if force else "add --force to keep its games as they now read, though some may be wrong, or "
            raise StoreError(
                f"{folder} has no sound backup; {remedy}use another --data folder, and import any archives there."
            )
        aside = next(path for n in itertools.count(1) if not (path := folder / f"damaged-{n}").exists())
        aside.mkdir()
        for path in sorted(folder.glob(f"{FILE_NAME}*"), reverse=True):
            path.rename(aside / path.name)
        _settle(draft, folder / FILE_NAME)
    return backup or aside / FILE_NAME, aside


def _salvage(damaged: Path, draft: Path) -> bool:
    """Whether its rows could be copied to a sound database. One changed byte in a photo need not cost every game."""
    draft.unlink(missing_ok=True)
    try:
        with closing(connect(damaged, read_only=True)) as connection:
            connection.execute("VACUUM INTO ?", (str(draft),))
        with closing(connect(draft)) as connection:
            checksums.renew(connection)
    except (sqlite3.Error, UnicodeDecodeError):
        return False
    return _is_sound(draft)


def _is_damaged(folder: Path) -> bool:
    try:
        require_sound(folder)
    except DamagedError:
        return True
    return False


def _is_sound(path: Path) -> bool:
    try:
        check(path)
    except StoreError:
        return False
    return path.stat().st_size > 0


def _settle(draft: Path, path: Path) -> Path:
    """Gives a file its name only once all of it is on the disk."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    return draft.replace(path)


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"The backups could not be used ({error.strerror}); check that their disk has room and can be written."
        ) from error
