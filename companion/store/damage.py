"""Finds the damage that SQLite's own check does not see, since that does not look within a row."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

from companion.game.codec import event_from_json
from companion.game.history import History, Step
from companion.store.errors import translate_sqlite_errors
from companion.store.files import connect

#: Opens a lesson from its code and JSON, or raises `ValueError`. What a lesson must hold is not the store's to know.
LessonReader: TypeAlias = Callable[[str, Any], object]
#: What reading a damaged row may raise, or folding events that name what the game does not have.
UNREADABLE = (sqlite3.DatabaseError, ValueError, TypeError, LookupError, AssertionError)
_STEPS = "SELECT number, CAST(events AS BLOB), undoable, made_at FROM steps WHERE table_code = ? ORDER BY 1"


def readable_steps(connection: sqlite3.Connection, code: str) -> list[Step]:
    """A table's steps, up to the first that cannot be read or does not follow from those before it."""
    steps: list[Step] = []
    with suppress(*UNREADABLE):
        for number, events, undoable, made_at in connection.execute(_STEPS, (code,)):
            if number != len(steps) + 1 or not datetime.fromisoformat(made_at):
                break
            steps.append(Step(number, tuple(map(event_from_json, json.loads(events))), bool(undoable)))
    # An undo reaches back, so each length is folded afresh. All of them are tried first, and then by halves.
    good, bad, tried = 0, len(steps) + 1, len(steps)
    while tried > good:
        good, bad = (tried, bad) if _works(History.of, steps[:tried]) else (good, tried)
        tried = (good + bad) // 2
    return steps[:good]


def survey(path: Path, read_lesson: LessonReader) -> dict[str, bool]:
    """Whether each table, lesson and setting can be opened, by its name for people. Raises `StoreError`."""
    found = {}
    with translate_sqlite_errors(), closing(connect(path, read_only=True)) as connection:
        counted = "SELECT code, (SELECT count(*) FROM steps WHERE table_code = code) FROM tables"
        for code, steps in connection.execute(counted).fetchall():
            found[f"table {code}"] = len(readable_steps(connection, code)) == steps
        for code, body in connection.execute("SELECT code, CAST(body AS BLOB) FROM lessons"):
            found[f"lesson {code}"] = _works(json.loads, body) and _works(read_lesson, code, json.loads(body))
        for name, value in connection.execute("SELECT name, CAST(value AS BLOB) FROM settings"):
            found[f"the setting “{name}”"] = _works(json.loads, value)
    return found


def damaged_in(path: Path, read_lesson: LessonReader) -> tuple[str, ...]:
    return tuple(name for name, is_sound in survey(path, read_lesson).items() if not is_sound)


def _works(read: Callable[..., object], *arguments: object) -> bool:
    try:
        read(*arguments)
    except UNREADABLE:
        return False
    return True
