"""Erasing, carried through to the end: a row of `erasures` stands for each one until no trace of it is left.

A row with a `task` is an erasure of several transactions that is still under way. A row without one says that deleted
content may linger in the database's free space, its write-ahead log, its backups or the photos' folder.

Erased pupils' ids are also kept outside the database, so that one whom a restored backup brings back is erased again.
"""

import json
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from companion.failures import failures_logged
from companion.store.copies.backups import Backups
from companion.store.database import Database
from companion.store.errors import StoreError
from companion.store.files import ERASED_PUPILS
from koan.files import sync

Task = Mapping[str, str | None]
_ERASE_PUPIL = "erase-pupil"
_PUPILS = """
SELECT code, json_extract(value, '$.id') FROM lessons, json_each(iif(json_valid(body), body, '{}'), '$.pupils')
"""
_log = logging.getLogger(__name__)


class Erasures:
    def __init__(self, database: Database, backups: Backups, delete_unlisted_photos: Callable[[], None]) -> None:
        #: Why the last purge could not be finished, if it could not.
        self.problem: str | None = None
        self._database = database
        self._backups = backups
        self._delete_unlisted_photos = delete_unlisted_photos
        self._purging = threading.Lock()

    def purge(self) -> None:
        """Removes every trace of the erasures that have been noted.

        It never raises, since the erasure itself has been saved. What it cannot finish stays noted for the next call.
        """
        with self._purging:
            try:
                if noted := self._database.read("SELECT id FROM erasures WHERE task IS NULL"):
                    self._delete_unlisted_photos()
                    with self._backups.replacing_all():
                        self._database.remove_traces()
                    with self._database.writing(to_make_room=True) as connection:
                        connection.executemany("DELETE FROM erasures WHERE id = ?", noted)
                self.problem = None
            except StoreError as error:
                self.problem = str(error)
                _log.warning("What was erased is still in the backups, and will be tried again. %s", error)

    @contextmanager
    def recorded(self, task: Task) -> Iterator[None]:
        """Records an erasure of several transactions while it runs. If it is cut short, `finish` hands `task` back."""
        with self._database.writing(to_make_room=True) as connection:
            number = _record(connection, task)
        try:
            yield
        except StoreError:
            raise
        except Exception:
            # It was refused, so it must not be done later.
            self._database.write("DELETE FROM erasures WHERE id = ?", number, to_make_room=True)
            raise
        self._done(number)

    def finish(self, redo: Callable[[Task], None]) -> None:
        """Has each erasure that was cut short done again. Call it at the start, while none is under way."""
        with failures_logged("Looking for erased pupils"):
            self._record_erased_pupils()
        for number, task in self._database.read("SELECT id, task FROM erasures WHERE task IS NOT NULL"):
            # A damaged lesson must not keep the server from starting.
            with failures_logged("An erasure that was cut short"):
                redo(json.loads(task))
                self._done(number)

    def _record_erased_pupils(self) -> None:
        if not (path := self._database.folder / ERASED_PUPILS).exists():
            return
        erased = set(path.read_text(encoding="utf-8", errors="replace").splitlines())
        for lesson, pupil in self._database.read(_PUPILS):
            if f"{lesson} {pupil}" in erased:
                with self._database.writing() as connection:
                    _record(connection, {"lesson": lesson, "move": _ERASE_PUPIL, "pupil": pupil})

    def _done(self, number: int | None) -> None:
        with self._database.writing(to_make_room=True) as connection:
            note_erasure(connection)
            connection.execute("DELETE FROM erasures WHERE id = ?", (number,))
        self.purge()


def note_erased_pupils(connection: sqlite3.Connection, folder: Path, lesson: Mapping[str, Any]) -> None:
    """Notes the pupils that an erasure under way takes from a lesson. Call it before the lesson is saved."""
    if connection.execute("SELECT 1 FROM erasures WHERE json_extract(task, '$.move') = ?", (_ERASE_PUPIL,)).fetchone():
        staying = {each["id"] for each in lesson["pupils"]}
        rows = connection.execute(f"{_PUPILS} WHERE code = ?", (lesson["code"],))
        with (folder / ERASED_PUPILS).open("a", encoding="utf-8") as file:
            file.writelines(f"\n{code} {pupil}" for code, pupil in rows if pupil not in staying)
        sync(folder / ERASED_PUPILS)


def _record(connection: sqlite3.Connection, task: Task) -> int | None:
    return connection.execute("INSERT INTO erasures (task) VALUES (?)", (json.dumps(task),)).lastrowid


def note_erasure(connection: sqlite3.Connection) -> None:
    """Notes that traces are to be purged, in the transaction that erases, so that no crash comes between."""
    connection.execute("INSERT INTO erasures (task) VALUES (NULL)")
