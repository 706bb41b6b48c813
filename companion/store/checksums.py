"""A checksum of each SQL table's rows. SQLite checks the shape of its pages, but not what the rows on them hold."""

import sqlite3
from zlib import crc32

from companion.store.errors import DamagedError

TABLE = "checksums"


def follow(connection: sqlite3.Connection) -> None:
    """Keeps the sums up to date in the same transaction as each write, for as long as the connection is open."""
    connection.create_function("row_checksum", -1, _of_row, deterministic=True)
    # Without it, a row that REPLACE pushes out fires no trigger.
    connection.execute("PRAGMA recursive_triggers = ON")
    for table in _tables(connection):
        columns = [name for [name] in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        old, new = (f"row_checksum({', '.join(f'{row}.{name}' for name in columns)})" for row in ("old", "new"))
        for write, change in (("INSERT", f"+ {new}"), ("DELETE", f"- {old}"), ("UPDATE", f"- {old} + {new}")):
            connection.execute(
                f"CREATE TEMP TRIGGER sum_{table}_{write} AFTER {write} ON main.{table} "
                f"BEGIN UPDATE {TABLE} SET total = total {change} WHERE name = '{table}'; END"
            )


def renew(connection: sqlite3.Connection) -> None:
    """Takes the rows as they now are for sound, as part of the caller's transaction."""
    connection.execute(f"DELETE FROM {TABLE}")
    connection.executemany(f"INSERT INTO {TABLE} VALUES (?, ?)", _sums(connection).items())


def verify(connection: sqlite3.Connection) -> None:
    """Raises `DamagedError` if a row was changed, lost or added other than under `follow`. Old schemas pass."""
    has_sums = connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (TABLE,)).fetchone()
    if has_sums and dict(connection.execute(f"SELECT name, total FROM {TABLE}")) != _sums(connection):
        raise DamagedError


def _tables(connection: sqlite3.Connection) -> list[str]:
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != ? AND name NOT GLOB 'sqlite_*'"
    return [name for [name] in connection.execute(sql, (TABLE,))]


def _sums(connection: sqlite3.Connection) -> dict[str, int]:
    return {
        table: sum(_of_row(*row) for row in connection.execute(f'SELECT * FROM "{table}"'))
        for table in _tables(connection)
    }


def _of_row(*values: object) -> int:
    """Part of the stored format. Each value's type and length count, so that no two rows are fed in alike."""
    checksum = 0
    for value in values:
        content = value if isinstance(value, bytes) else str(value).encode()
        checksum = crc32(content, crc32(f"{type(value).__name__} {len(content)} ".encode(), checksum))
    return checksum
