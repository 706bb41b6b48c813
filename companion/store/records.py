"""Tables, their steps and what belongs to them, in and out of the database."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from companion.game.codec import UnreadableEventError, event_from_json, event_to_json
from companion.game.history import Step
from companion.store.database import Database
from companion.store.errors import StoreError
from companion.store.secret import Secret


@dataclass(frozen=True)
class TableRecord:
    code: str
    name: str
    opened_at: str = ""
    demo: bool = False


@dataclass(frozen=True)
class Player:
    """`device` stands for the phone that holds the seat, if one does."""

    name: str
    device: str | None = None


@dataclass(frozen=True)
class Attachments:
    """What is saved with a step, in the same transaction, but outside the log: each maps an id to its value."""

    players: Mapping[str, Player] = field(default_factory=dict)
    tenures: Mapping[str, str] = field(default_factory=dict)
    photos: Mapping[str, bytes] = field(default_factory=dict)
    erase_photos: bool = False


class Store:
    """A data folder, made if need be. Every method is safe in any thread, and raises `StoreError` if the disk fails."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.secret = Secret.at(folder / "secret")
        except OSError as error:
            raise StoreError(f"Cannot keep games in {folder} ({error.strerror}); choose another with --data.") from None
        self.database = Database(folder)

    def close(self) -> None:
        self.database.close()

    def tables(self) -> list[TableRecord]:
        """Newest first."""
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
        with self.database.writing() as connection:
            connection.execute("INSERT INTO tables VALUES (?, ?, ?, ?)", (table.code, table.name, _now(), table.demo))
            _insert(connection, table.code, first, "master", None)
            _attach(connection, table.code, attachments)

    def append(self, code: str, step: Step | None, role: str, key: str | None, attachments: Attachments) -> None:
        """Saves a step and its attachments together. `key` is the request's own, by which a repeat is known."""
        with self.database.writing() as connection:
            if step:
                _insert(connection, code, step, role, key)
            _attach(connection, code, attachments)

    def has_request(self, code: str, key: str) -> bool:
        return bool(self.database.read("SELECT 1 FROM steps WHERE table_code = ? AND request_key = ?", code, key))

    def steps(self, code: str) -> list[Step]:
        rows = self.database.read("SELECT number, events, undoable FROM steps WHERE table_code = ? ORDER BY 1", code)
        try:
            return [
                Step(number, tuple(map(event_from_json, json.loads(events))), bool(undoable))
                for number, events, undoable in rows
            ]
        except (UnreadableEventError, json.JSONDecodeError):
            raise StoreError("This table’s log is damaged or from a later release; upgrade, or open another.") from None

    def players(self, code: str) -> dict[str, Player]:
        rows = self.database.read("SELECT id, name, device FROM players WHERE table_code = ?", code)
        return {player: Player(name, device) for player, name, device in rows}

    def tenures(self, code: str) -> dict[str, str]:
        """The device that held each tenure of the master's role."""
        return dict(self.database.read("SELECT id, device FROM tenures WHERE table_code = ?", code))

    def photo(self, code: str, photo: str) -> bytes | None:
        rows = self.database.read("SELECT jpeg FROM photos WHERE table_code = ? AND id = ?", code, photo)
        return bytes(rows[0][0]) if rows else None

    def rename(self, code: str, name: str) -> None:
        self._write("UPDATE tables SET name = ? WHERE code = ?", name, code)

    def delete(self, code: str) -> None:
        self._write("DELETE FROM tables WHERE code = ?", code)
        self.database.scrub()

    def is_host(self, device: str) -> bool:
        return bool(self.database.read("SELECT 1 FROM hosts WHERE device = ?", device))

    def set_host(self, device: str, is_host: bool) -> None:
        self._write("REPLACE INTO hosts VALUES (?)" if is_host else "DELETE FROM hosts WHERE device = ?", device)

    def setting(self, name: str, default: bool) -> bool:
        rows = self.database.read("SELECT value FROM settings WHERE name = ?", name)
        return bool(json.loads(rows[0][0])) if rows else default

    def set_setting(self, name: str, value: bool) -> None:
        self._write("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def _write(self, sql: str, *values: object) -> None:
        with self.database.writing() as connection:
            connection.execute(sql, values)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _insert(connection: sqlite3.Connection, code: str, step: Step, role: str, key: str | None) -> None:
    events = json.dumps([event_to_json(event) for event in step.events], separators=(",", ":"))
    row = (code, step.number, _now(), role, step.undoable, key, events)
    connection.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _attach(connection: sqlite3.Connection, code: str, attachments: Attachments) -> None:
    if attachments.erase_photos:
        connection.execute("DELETE FROM photos WHERE table_code = ?", (code,))
    players = [(code, player, each.name, each.device) for player, each in attachments.players.items()]
    connection.executemany("REPLACE INTO players VALUES (?, ?, ?, ?)", players)
    connection.executemany("REPLACE INTO tenures VALUES (?, ?, ?)", [(code, *t) for t in attachments.tenures.items()])
    connection.executemany("REPLACE INTO photos VALUES (?, ?, ?)", [(code, *p) for p in attachments.photos.items()])
