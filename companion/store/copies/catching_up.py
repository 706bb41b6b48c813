"""Brings into a backup what has happened since, from the data folder that it is about to replace.

That folder's database may be damaged anywhere, so each part is taken only as far as it can be read.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from companion.game import events
from companion.game.codec import event_from_json, event_to_json
from companion.game.history import History
from companion.store.damage import UNREADABLE, LessonReader, readable_steps
from companion.store.files import FILE_NAME, connect
from koan.files import write_atomically

#: Keys that can be withdrawn. No backup holds them, so none can bring one back.
KEYS = ("invitation", "cameras/*/secret")
_OF_SEATS = (events.PlayerJoined, events.SeatFreed, events.SeatMoved)
_STEPS = "SELECT number, CAST(events AS BLOB), undoable FROM steps WHERE table_code = ? ORDER BY 1"


def add_later_play(folder: Path, new: Path, read_lesson: LessonReader) -> None:
    """Adds to the copy in `new` the later moves, tables, lessons and settings that the folder's database still has."""
    with _both(folder, new) as (latest, copy):
        for [code] in _readable(latest, "SELECT code FROM tables ORDER BY rowid"):
            with _whole_or_not(copy):
                _add_later_steps(latest, copy, code)
        for table, name, column in (("lessons", "code", "body"), ("settings", "name", "value")):
            for key, value in _readable(latest, f"SELECT {name}, CAST({column} AS BLOB) FROM {table} ORDER BY rowid"):
                with _whole_or_not(copy):
                    data = json.loads(value)
                    if table == "lessons":
                        read_lesson(key, data)
                    sql = f"INSERT INTO {table} VALUES (?, ?) ON CONFLICT DO UPDATE SET {column} = excluded.{column}"
                    copy.execute(sql, (key, value.decode()))
        for table in ("teachers", "lesson_requests", "hosts", "erasures"):
            with _whole_or_not(copy):
                _put(copy, table, latest.execute(f"SELECT * FROM {table}").fetchall())


def keep_withdrawals(folder: Path, new: Path) -> None:
    """Leaves the seats, roles and keys of the backup in `new` with those who have them now. It can be done again.

    Where that is not known, the host has to sign in again, and there are new `KEYS`.
    """
    secrets = {path.read_bytes() if path.exists() else None for path in (folder / "secret", new / "secret")}
    is_whole = (new / "secret").exists()
    is_same_install = len(secrets) == 1 or not is_whole
    with _both(folder if is_same_install else None, new) as (latest, copy):
        hosts = set(_readable(latest, "SELECT device FROM hosts"))
        copy.executemany("DELETE FROM hosts WHERE device = ?", {*copy.execute("SELECT device FROM hosts")} - hosts)
        for [code] in copy.execute("SELECT code FROM tables").fetchall():
            with _whole_or_not(copy):
                _move_seats(latest, copy, code)
    # A camera's record says which phone is the camera.
    for pattern in (*KEYS, "cameras/*/camera.json") if is_same_install and is_whole else ():
        for path in folder.glob(pattern):
            if (kept := new / path.relative_to(folder)).parent.exists():
                write_atomically(kept, path.read_bytes(), mode=0o600)


def _add_later_steps(latest: sqlite3.Connection, copy: sqlite3.Connection, code: str) -> None:
    """Takes a table's steps up to the first that cannot be read, with its players and photos as they now are."""
    [last] = copy.execute("SELECT count(*) FROM steps WHERE table_code = ?", (code,)).fetchone()
    when = "SELECT made_at FROM steps WHERE table_code = ? AND number = ?"
    if _readable(latest, when, code, last) not in ([], _readable(copy, when, code, last)):
        return  # An earlier restore has sent the game another way.
    for row in latest.execute("SELECT * FROM tables WHERE code = ?", (code,)).fetchall():
        _put(copy, "tables", [row], "INSERT OR IGNORE")
    later = _readable(latest, "SELECT * FROM steps WHERE table_code = ? AND number > ? ORDER BY number", code, last)
    _put(copy, "steps", later)
    steps = readable_steps(copy, code) if later else []
    kept = max(last, len(steps))
    copy.execute("DELETE FROM steps WHERE table_code = ? AND number > ?", (code, kept))
    if not kept:
        raise LookupError("A table needs its first step.")
    for table in ("players", "tenures", "photos"):
        _put(copy, table, latest.execute(f"SELECT * FROM {table} WHERE table_code = ?", (code,)).fetchall())
    if kept > last:
        copy.execute("DELETE FROM summaries WHERE table_code = ?", (code,))
        players = {player for [player] in copy.execute("SELECT id FROM players WHERE table_code = ?", (code,))}
        if not players.issuperset(History.of(steps).game.seats):
            raise LookupError("A table needs its players.")


def _move_seats(latest: sqlite3.Connection, copy: sqlite3.Connection, code: str) -> None:
    """Makes again, as one step, the later changes of a table's devices. Seats' and masters' keys follow from those."""
    if _readable(latest, _STEPS, code) in ([], _readable(copy, _STEPS, code)):
        return
    backed_up = _events(copy, code)
    rounds = {each.round for each in backed_up if isinstance(each, events.RoundStarted)}
    players = {player for [player] in copy.execute("SELECT id FROM players WHERE table_code = ?", (code,))}

    def is_change(event: events.Event) -> bool:
        if isinstance(event, events.MasterMoved):
            return event.round in rounds
        return isinstance(event, _OF_SEATS) and event.player in players

    later = list(filter(is_change, _events(latest, code)))
    for known in filter(is_change, backed_up):
        if known in later:
            later.remove(known)
    if later:
        sql = """
        INSERT INTO steps SELECT table_code, max(number) + 1, made_at, 'host', 0, NULL, ?
        FROM steps WHERE table_code = ?
        """
        copy.execute(sql, (json.dumps([*map(event_to_json, later)]), code))
        devices = _readable(latest, "SELECT device, table_code, id FROM players WHERE table_code = ?", code)
        copy.executemany("UPDATE players SET device = ? WHERE table_code = ? AND id = ?", devices)
        _put(copy, "tenures", _readable(latest, "SELECT * FROM tenures WHERE table_code = ?", code))


@contextmanager
def _both(folder: Path | None, new: Path) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection]]:
    """The folder's database to read, or an empty one for want of it, and the one in `new` in a transaction."""
    path = folder and folder / FILE_NAME
    with (
        closing(connect(path, read_only=True) if path and path.exists() else sqlite3.connect(":memory:")) as latest,
        closing(connect(new / FILE_NAME)) as copy,
    ):
        _readable(latest, "PRAGMA writable_schema = ON")  # SQLite then reads past damage to the layout.
        copy.execute("BEGIN")
        yield latest, copy
        copy.commit()


@contextmanager
def _whole_or_not(copy: sqlite3.Connection) -> Iterator[None]:
    """Takes back what a block has written if it meets damage. A full disk is no damage."""
    copy.execute("SAVEPOINT part")
    try:
        yield
    except UNREADABLE as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise
        copy.execute("ROLLBACK TO part")
    copy.execute("RELEASE part")


def _readable(connection: sqlite3.Connection, sql: str, *values: object) -> list[Any]:
    """A query's rows, up to the first that cannot be read."""
    rows: list[Any] = []
    with suppress(*UNREADABLE):
        rows.extend(connection.execute(sql, values))
    return rows


def _events(connection: sqlite3.Connection, code: str) -> list[events.Event]:
    """A table's events. A damaged step costs only its own, so that a device withdrawn after it stays withdrawn."""
    found: list[events.Event] = []
    for _, row, _ in _readable(connection, _STEPS, code):
        with suppress(ValueError, TypeError):
            found += [event_from_json(each) for each in json.loads(row)]
    return found


def _put(copy: sqlite3.Connection, table: str, rows: list[Any], how: str = "REPLACE") -> None:
    for row in rows:
        copy.execute(f"{how} INTO {table} VALUES ({', '.join('?' * len(row))})", row)
