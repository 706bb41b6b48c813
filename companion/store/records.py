"""Tables, their steps and what belongs to them, in and out of the database."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from companion.game.codec import UnreadableEventError, event_from_json, event_to_json
from companion.game.history import Step
from companion.game.table import Attachments, Player
from companion.store.copies.backups import Backups
from companion.store.database import Database
from companion.store.erasures import Erasures, note_erasure
from companion.store.errors import NoRoomForPhotosError, StoreError, UnreadableError
from companion.store.lessons import LessonRecords
from companion.store.periodic import periodically
from companion.store.photo_files import PhotoFiles, photos_listed
from companion.store.secret import Secret
from companion.store.summaries import Summaries
from koan.files import file_errors

_RETRY_S = 300


@dataclass(frozen=True)
class TableRecord:
    code: str
    name: str
    opened_at: str = ""
    demo: bool = False


@dataclass(frozen=True)
class Entry:
    """A step with when it was made (ISO 8601, UTC) and by which role."""

    step: Step
    made_at: str
    role: str


class Store:
    """A data folder, made if need be. Every method is safe in any thread, and raises `StoreError` if the disk fails.

    One that is `read_only` can be open beside a running server, and sees the folder as it was at that moment.
    """

    def __init__(self, folder: Path, read_only: bool = False) -> None:
        self.folder = folder
        with ExitStack() as opened:
            with file_errors(f"keep games in {folder}", "choose another with --data", StoreError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                # It comes first, since finishing a restore may bring another secret.
                self.database = Database(folder, read_only)
                opened.callback(self.database.close)
                self.secret = Secret.at(folder / "secret")
            self.photos = PhotoFiles(folder)
            self.backups = Backups(folder)
            self.summaries = Summaries(self.database)
            self.lessons = LessonRecords(self.database, self.summaries)
            self.erasures = Erasures(self.database, self.backups, self._delete_unlisted_photos)
            if not read_only:
                with suppress(StoreError):  # Unlisted photos cost only room, and a failing disk is reported elsewhere.
                    self._delete_unlisted_photos()
                self.erasures.purge()
            opened.pop_all()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def keep_backups(self) -> Iterator[None]:
        """While it is entered, the database is copied now and then, and an erasure that was held up is tried again."""
        with (
            self.backups.made_periodically(self.database.changes),
            periodically(self.erasures.purge, _RETRY_S, "erasures"),
        ):
            yield

    def tables(self) -> list[TableRecord]:
        """Every table, newest first."""
        rows = self.database.read("SELECT code, name, opened_at, demo FROM tables ORDER BY rowid DESC")
        return [TableRecord(code, name, opened_at, bool(demo)) for code, name, opened_at, demo in rows]

    def table(self, code: str) -> TableRecord | None:
        rows = self.database.read("SELECT name, opened_at, demo FROM tables WHERE code = ?", code)
        return next((TableRecord(code, name, opened_at, bool(demo)) for name, opened_at, demo in rows), None)

    def tables_of(self, device: str) -> set[str]:
        """The codes of the tables at which a device has sat or been master."""
        sql = "SELECT table_code FROM players WHERE device = ? UNION SELECT table_code FROM tenures WHERE device = ?"
        return {code for [code] in self.database.read(sql, device, device)}

    def create(self, table: TableRecord, first: Step, attachments: Attachments) -> None:
        with self._changing(table.code, attachments) as connection:
            now = utc_now()
            insert_table(connection, replace(table, opened_at=now), [Entry(first, now, "master")], attachments)

    def append(self, code: str, step: Step | None, role: str, key: str | None, attachments: Attachments) -> None:
        """Saves a step and its attachments together. `key` is the request's own, by which a repeat is known.

        A name that the host overwrites is erased, so `erasures.purge` should follow that as it does erasing photos.
        """
        with self._changing(code, attachments) as connection:
            if attachments.erase_photos or (role == "host" and attachments.players):
                note_erasure(connection)
            if step:
                _insert(connection, code, Entry(step, utc_now(), role), key)
            attach(connection, code, attachments)

    def has_request(self, code: str, key: str) -> bool:
        return bool(self.database.read("SELECT 1 FROM steps WHERE table_code = ? AND request_key = ?", code, key))

    def steps(self, code: str) -> list[Step]:
        return [entry.step for entry in self.entries(code)]

    def entries(self, code: str) -> list[Entry]:
        sql = "SELECT number, events, undoable, made_at, role FROM steps WHERE table_code = ? ORDER BY 1"
        try:
            return [
                Entry(Step(number, tuple(map(event_from_json, json.loads(events))), bool(undoable)), made_at, role)
                for number, events, undoable, made_at, role in self.database.read(sql, code)
            ]
        except (UnreadableEventError, json.JSONDecodeError):
            raise UnreadableError("This table’s log") from None

    def step_times(self, code: str) -> dict[int, datetime]:
        """When each step was made, by its number. The clock may have been wrong, or have jumped between two."""
        rows = self.database.read("SELECT number, made_at FROM steps WHERE table_code = ?", code)
        try:
            return {number: datetime.fromisoformat(made_at) for number, made_at in rows}
        except ValueError:
            raise UnreadableError("This table’s log") from None

    def rewrite(self, code: str, steps: Iterable[Step], drop_photos: Collection[str]) -> None:
        """Puts steps in the place of those with their numbers. It is only for erasing what someone typed or took."""
        with self._changing(code, dropped := Attachments(drop_photos=drop_photos)) as connection:
            attach(connection, code, dropped)
            note_erasure(connection)
            for step in steps:
                sql = "DELETE FROM steps WHERE table_code = ? AND number = ? RETURNING made_at, role, request_key"
                [(made_at, role, key)] = connection.execute(sql, (code, step.number)).fetchall()
                _insert(connection, code, Entry(step, made_at, role), key)

    def players(self, code: str) -> dict[str, Player]:
        rows = self.database.read("SELECT id, name, device FROM players WHERE table_code = ?", code)
        return {player: Player(name, device) for player, name, device in rows}

    def tenures(self, code: str) -> dict[str, str]:
        """The device that held each tenure of the master's role."""
        return dict(self.database.read("SELECT id, device FROM tenures WHERE table_code = ?", code))

    def photo(self, code: str, photo: str) -> bytes | None:
        """A photo's JPEG, or None if it has been erased or is damaged."""
        is_listed = self.database.read("SELECT 1 FROM photos WHERE table_code = ? AND id = ?", code, photo)
        return self.photos.read(code, photo) if is_listed else None

    def photo_ids(self, code: str) -> list[str]:
        return [photo for [photo] in self.database.read("SELECT id FROM photos WHERE table_code = ? ORDER BY 1", code)]

    def photo_bytes(self) -> dict[str, int]:
        """The size of each table's photos, if it has any. The table that was played at longest ago comes first."""
        latest = "SELECT max(rowid) FROM steps WHERE steps.table_code = photos.table_code"
        return dict(self.database.read(f"SELECT table_code, sum(bytes) FROM photos GROUP BY 1 ORDER BY ({latest})"))

    def rename(self, code: str, name: str) -> None:
        self.database.write("UPDATE tables SET name = ? WHERE code = ?", name, code)

    def delete(self, code: str) -> None:
        """Deletes a table. `erasures.purge` should follow, but for the demo's, which come and go all the time."""
        record = self.table(code)
        with self.changing_photos([code]), self.database.writing(to_make_room=True) as connection:
            connection.execute("DELETE FROM tables WHERE code = ?", (code,))
            self.summaries.drop(connection, code)
            if record and not record.demo:
                note_erasure(connection)
        if record and record.demo:
            with suppress(StoreError):
                self.database.remove_traces()

    def is_host(self, device: str) -> bool:
        return bool(self.database.read("SELECT 1 FROM hosts WHERE device = ?", device))

    def set_host(self, device: str, is_host: bool) -> None:
        """Signs a device in or out as the host. It works on a full disk, which only the host can clear."""
        sql = "REPLACE INTO hosts VALUES (?)" if is_host else "DELETE FROM hosts WHERE device = ?"
        self.database.write(sql, device, to_make_room=is_host)

    def value(self, name: str) -> Any:
        """Any small thing that JSON can hold, or None if it has not been set."""
        return self.database.read_json("A setting", "SELECT value FROM settings WHERE name = ?", name)

    def set_value(self, name: str, value: object) -> None:
        if value is None:
            self.database.write("DELETE FROM settings WHERE name = ?", name)
        else:
            self.database.write("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    @contextmanager
    def changing_photos(self, codes: Collection[str]) -> Iterator[None]:
        """Locks the photos while these tables' are written, and a transaction then lists or drops them.

        On leaving, whatever is not listed is deleted: the photos that were dropped, or those of a failed transaction.
        """
        with self.photos.lock:
            try:
                yield
            finally:
                with suppress(StoreError):  # They are swept again at the next purge or start.
                    for code in codes:
                        self.photos.keep_only(code, self.photo_ids(code))

    @contextmanager
    def _changing(self, code: str, attachments: Attachments) -> Iterator[sqlite3.Connection]:
        has_photos = attachments.photos or attachments.drop_photos or attachments.erase_photos
        with self.changing_photos([code]) if has_photos else nullcontext():
            if attachments.photos:
                most = self.photos.allowance
                if most is not None and self.photos.is_short() and sum(self.photo_bytes().values()) > most:
                    raise NoRoomForPhotosError
                self.photos.write(code, attachments.photos.items())
            with self.database.writing(to_make_room=attachments.erase_photos) as connection:
                yield connection
                self.summaries.drop(connection, code)

    def _delete_unlisted_photos(self) -> None:
        with self.photos.lock:
            self.photos.delete_unlisted(photos_listed(self.database.read))


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def local_day(made_at: str) -> date:
    """The day of a stored time, by this computer's calendar."""
    return datetime.fromisoformat(made_at).astimezone().date()


def insert_table(
    connection: sqlite3.Connection, table: TableRecord, entries: Iterable[Entry], attachments: Attachments
) -> None:
    """A whole table, as part of the caller's transaction."""
    connection.execute("INSERT INTO tables VALUES (?, ?, ?, ?)", (table.code, table.name, table.opened_at, table.demo))
    for entry in entries:
        _insert(connection, table.code, entry)
    attach(connection, table.code, attachments)


def _insert(connection: sqlite3.Connection, code: str, entry: Entry, key: str | None = None) -> None:
    step = entry.step
    events = json.dumps([event_to_json(event) for event in step.events], separators=(",", ":"))
    row = (code, step.number, entry.made_at, entry.role, step.undoable, key, events)
    connection.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def attach(connection: sqlite3.Connection, code: str, attachments: Attachments) -> None:
    """Saves attachments in the caller's transaction. Photos are only listed, so their files must be written first."""
    if attachments.erase_photos:
        connection.execute("DELETE FROM photos WHERE table_code = ?", (code,))
    dropped = [(code, photo) for photo in attachments.drop_photos]
    connection.executemany("DELETE FROM photos WHERE table_code = ? AND id = ?", dropped)
    players = [(code, player, each.name, each.device) for player, each in attachments.players.items()]
    connection.executemany("REPLACE INTO players VALUES (?, ?, ?, ?)", players)
    connection.executemany("REPLACE INTO tenures VALUES (?, ?, ?)", [(code, *t) for t in attachments.tenures.items()])
    photos = [(code, photo, len(jpeg)) for photo, jpeg in attachments.photos.items()]
    connection.executemany("REPLACE INTO photos VALUES (?, ?, ?)", photos)
