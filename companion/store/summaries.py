"""What a search needs to know of each table, so that it has no log to read. It can always be made again."""

import sqlite3
from collections import Counter
from collections.abc import Iterable

from companion.store.database import Database


class Summaries:
    """The stored summaries. Each is dropped in the transaction that changes its table, so none is out of date.

    `form` names the code that made one. A summary of another form counts as missing.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._revisions = Counter[str]()

    def get(self, code: str, form: str) -> bytes | None:
        sql = "SELECT CAST(body AS BLOB) FROM summaries WHERE table_code = ? AND format = ?"
        return next((body for [body] in self._database.read(sql, code, form)), None)

    def missing(self, form: str) -> list[str]:
        sql = "SELECT code FROM tables EXCEPT SELECT table_code FROM summaries WHERE format = ?"
        return [code for [code] in self._database.read(sql, form)]

    def revision(self, code: str) -> int:
        """A count of a table's changes. Ask for it before reading the table, and give it to `put`."""
        return self._revisions[code]

    def put(self, form: str, summaries: Iterable[tuple[str, int, str]]) -> None:
        """Saves each (code, revision, body), unless its table has changed since that revision."""
        with self._database.writing() as connection:
            for code, revision, body in summaries:
                if revision == self._revisions[code]:
                    insert_summary(connection, code, form, body)

    def discard(self, code: str) -> None:
        """Drops a summary, and any that is being made, when no transaction changes its table."""
        with self._database.writing() as connection:
            self.drop(connection, code)

    def drop(self, connection: sqlite3.Connection, code: str) -> None:
        """Drops a summary, in the transaction that changes its table."""
        self._revisions[code] += 1
        connection.execute("DELETE FROM summaries WHERE table_code = ?", (code,))


def insert_summary(connection: sqlite3.Connection, code: str, form: str, body: str) -> None:
    """Saves a summary in the caller's transaction."""
    connection.execute("REPLACE INTO summaries SELECT code, ?, ? FROM tables WHERE code = ?", (form, body, code))
