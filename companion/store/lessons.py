"""Lessons, each kept as one JSON document, the devices that teach them, and the requests that they have had."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from companion.game.codec import event_to_json
from companion.game.history import Step
from companion.store.database import Database
from companion.store.erasures import note_erased_pupils, note_erasure
from companion.store.summaries import Summaries

#: One damaged lesson must not fail a query over all of them.
_BODY = "iif(json_valid(body), body, '{}')"
_NOTE_REQUEST = "INSERT OR IGNORE INTO lesson_requests VALUES (?, ?)"

_BY_TABLE = f"""
SELECT CAST(value AS BLOB), code, CAST(json_extract({_BODY}, '$.name') AS BLOB)
FROM lessons, json_each({_BODY}, '$.tables')
"""
_JOINED = """
SELECT table_code FROM steps, json_each(iif(json_valid(events), events, '[]'))
WHERE number = 1 AND json_extract(value, '$.lesson') = ?
"""
_REPLACE_EVENTS = """
REPLACE INTO steps SELECT table_code, number, made_at, role, undoable, request_key, ? FROM steps
WHERE table_code = ? AND number = ?
"""


class LessonOfTable(NamedTuple):
    code: str
    class_name: str


class LessonRecords:
    def __init__(self, database: Database, summaries: Summaries) -> None:
        self._database = database
        self._summaries = summaries

    def of_class(self, class_id: str) -> list[str]:
        """The codes of a class's lessons, oldest first."""
        return self._oldest_first(f"json_extract({_BODY}, '$.class_id') = ?", class_id)

    def maybe_of_class(self, class_id: str) -> list[str]:
        """The codes of a class's lessons, and of those whose class is unknown or cannot be read, oldest first."""
        return self._oldest_first(f"coalesce(json_extract({_BODY}, '$.class_id'), '') IN (?, '')", class_id)

    def to_upgrade(self) -> list[str]:
        """The codes of the lessons whose logs do not yet say who had each seat, oldest first."""
        return self._oldest_first(f"json_valid(body) AND json_extract({_BODY}, '$.has_holders') IS NOT 1")

    def _oldest_first(self, condition: str, *values: object) -> list[str]:
        sql = f"SELECT code FROM lessons WHERE {condition} ORDER BY json_extract({_BODY}, '$.opened_at'), rowid"
        return [code for [code] in self._database.read(sql, *values)]

    def by_table(self) -> dict[str, LessonOfTable]:
        """The lesson of each table that is part of one, by the table's code."""
        rows = self._database.read(_BY_TABLE)
        return {_lenient(table): LessonOfTable(code, _lenient(name)) for table, code, name in rows}

    def tables_that_joined(self, code: str) -> list[str]:
        """The codes of a lesson's tables by their own logs, for when the lesson cannot be read."""
        return [table for [table] in self._database.read(_JOINED, code)]

    def codes(self) -> list[str]:
        """The lessons' codes, newest first."""
        return [code for [code] in self._database.read("SELECT code FROM lessons ORDER BY rowid DESC")]

    def has(self, code: str) -> bool:
        return bool(self._database.read("SELECT 1 FROM lessons WHERE code = ?", code))

    def taught_by(self, device: str) -> set[str]:
        return {code for [code] in self._database.read("SELECT lesson_code FROM teachers WHERE device = ?", device)}

    def get(self, code: str) -> Any:
        sql = "SELECT CAST(body AS BLOB) FROM lessons WHERE code = ?"
        return self._database.read_json(f"The lesson {code}", sql, code)

    def add(self, code: str, body: Mapping[str, Any], teacher: str | None) -> None:
        with self._database.writing() as connection:
            insert_lesson(connection, code, body, teacher)

    def put(
        self, code: str, body: Mapping[str, Any], key: str | None = None, upgraded: Iterable[tuple[str, Step]] = ()
    ) -> None:
        """Saves a lesson, with the `key` of its request, so that a repeat is known even after a crash.

        The `upgraded` steps, each after its table's code, take the place of those with their numbers.
        """
        with self._database.writing() as connection:
            note_erased_pupils(connection, self._database.folder, body)
            connection.execute("UPDATE lessons SET body = ? WHERE code = ?", (_text(body), code))
            for table, step in upgraded:
                events = json.dumps([*map(event_to_json, step.events)], separators=(",", ":"))
                connection.execute(_REPLACE_EVENTS, (events, table, step.number))
            for table in body["tables"]:  # Their summaries have its pupils' names.
                self._summaries.drop(connection, table)
            if key:
                connection.execute(_NOTE_REQUEST, (code, key))

    def note_request(self, code: str, key: str) -> None:
        self._database.write(_NOTE_REQUEST, code, key)

    def has_request(self, code: str, key: str | None) -> bool:
        sql = "SELECT 1 FROM lesson_requests WHERE lesson_code = ? AND request_key = ?"
        return bool(self._database.read(sql, code, key))

    def add_teacher(self, code: str, teacher: str) -> None:
        self._database.write("REPLACE INTO teachers VALUES (?, ?)", code, teacher)

    def delete(self, code: str) -> None:
        with self._database.writing(to_make_room=True) as connection:
            connection.execute("DELETE FROM lessons WHERE code = ?", (code,))
            for table in ("teachers", "lesson_requests"):
                connection.execute(f"DELETE FROM {table} WHERE lesson_code = ?", (code,))
            note_erasure(connection)


def insert_lesson(connection: sqlite3.Connection, code: str, body: Mapping[str, Any], teacher: str | None) -> None:
    """Adds a lesson, in the caller's transaction."""
    connection.execute("INSERT INTO lessons VALUES (?, ?)", (code, _text(body)))
    if teacher:
        connection.execute("INSERT INTO teachers VALUES (?, ?)", (code, teacher))


def _lenient(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def _text(body: Mapping[str, Any]) -> str:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))
