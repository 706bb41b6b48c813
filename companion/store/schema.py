"""The database's layout, as the migrations that make it. Released migrations are never edited: add another."""

import sqlite3
from contextlib import closing

from companion.store.errors import DamagedError, StoreError

#: "ZNDO", so that another program's database is never taken for ours.
APPLICATION_ID = 0x5A4E444F

#: What leads to each version from the one before. The first release had version 3.
MIGRATIONS = {
    3: """
    CREATE TABLE tables (
        code TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        opened_at TEXT NOT NULL,
        demo INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE steps (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        number INTEGER NOT NULL,
        made_at TEXT NOT NULL,
        role TEXT NOT NULL,
        undoable INTEGER NOT NULL,
        request_key TEXT,
        events TEXT NOT NULL,
        PRIMARY KEY (table_code, number),
        UNIQUE (table_code, request_key)
    );
    CREATE TRIGGER steps_are_final BEFORE UPDATE ON steps BEGIN SELECT RAISE(ABORT, 'steps are final'); END;
    CREATE TABLE players (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        name TEXT NOT NULL,
        device TEXT,
        PRIMARY KEY (table_code, id)
    );
    CREATE TABLE tenures (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        device TEXT NOT NULL,
        PRIMARY KEY (table_code, id)
    );
    CREATE TABLE photos (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        jpeg BLOB NOT NULL,
        PRIMARY KEY (table_code, id)
    );
    CREATE TABLE hosts (device TEXT PRIMARY KEY);
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE lessons (code TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE teachers (lesson_code TEXT NOT NULL, device TEXT NOT NULL, PRIMARY KEY (lesson_code, device));
    CREATE TABLE checksums (name TEXT PRIMARY KEY, total INTEGER NOT NULL);
    CREATE TABLE lesson_requests (
        lesson_code TEXT NOT NULL,
        request_key TEXT NOT NULL,
        PRIMARY KEY (lesson_code, request_key)
    ) WITHOUT ROWID;
    """,
    4: """
    DROP TABLE checksums;
    DROP TABLE photos;
    CREATE TABLE photos (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        bytes INTEGER NOT NULL,
        PRIMARY KEY (table_code, id)
    ) WITHOUT ROWID;
    CREATE TABLE erasures (id INTEGER PRIMARY KEY, task TEXT);
    CREATE TABLE summaries (
        table_code TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
        format TEXT NOT NULL,
        body TEXT NOT NULL
    );
    """,
}
#: Before this version, each photo was a row of the database.
PHOTOS_AS_FILES = 4


def version_of(connection: sqlite3.Connection) -> int:
    """The schema's version, 0 for an empty file. Raises `StoreError` for a database that this release must not use."""
    [version] = connection.execute("PRAGMA user_version").fetchone()
    [application] = connection.execute("PRAGMA application_id").fetchone()
    if application != APPLICATION_ID and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise StoreError("The data folder holds another program’s database; choose another with --data.")
    if version > max(MIGRATIONS):
        raise StoreError("The games here were saved by a later Zendo Companion; upgrade, or use another --data folder.")
    if application == APPLICATION_ID and 0 < version < min(MIGRATIONS):
        raise StoreError(
            "The games here were saved before Zendo Companion’s first release, and were left as they are; open them "
            "once in that release to upgrade them, or use another --data folder."
        )
    if application == APPLICATION_ID and not (version > 0 and _expected(version) == _columns(connection)):
        raise DamagedError
    return int(version)


def script(start: int, end: int) -> str:
    """The SQL that leads from one version to a later one."""
    return "".join(sql for version, sql in MIGRATIONS.items() if start < version <= end)


def _expected(version: int) -> set[tuple[str, str]]:
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.executescript(script(0, version))
        return _columns(blank)


def _columns(connection: sqlite3.Connection) -> set[tuple[str, str]]:
    sql = """
    SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
    WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*'
    """
    return set(connection.execute(sql))


def table_names(connection: sqlite3.Connection) -> list[str]:
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    return [name for [name] in connection.execute(sql)]


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Brings a database from `version` to the last, all or nothing."""
    stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {max(MIGRATIONS)};"
    with connection:
        connection.executescript(f"BEGIN IMMEDIATE; {script(version, max(MIGRATIONS))} {stamp} COMMIT;")
