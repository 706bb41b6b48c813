"""Which table a camera serves. It stays with a table for as long as that is being played."""

import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from companion.game.words import Mode
from companion.service.errors import ConflictError
from companion.service.tables import LiveTable, Tables
from companion.store.errors import StoreError
from companion.store.records import Store

#: A table has been left if it has seen no move for this long, and its master's page has been closed.
IDLE_S = 15 * 60
#: Nothing says how long the server was off. A round that is still being played shows it within this time of the start.
RETURN_S = 120
_LOOK_EVERY_S = 0.5


class Assignment:
    """It is kept in the store as `saved_as`. `takes_new_tables` says whether a new table gets the camera unasked."""

    def __init__(
        self, store: Store, tables: Tables, saved_as: str, takes_new_tables: Callable[[LiveTable], bool] | None
    ) -> None:
        self._store = store
        self._tables = tables
        self._saved_as = saved_as
        self._takes_new_tables = takes_new_tables
        self._lock = threading.RLock()
        self._table: LiveTable | None = None
        self._codes = self._all_codes()
        self._looked_s = monotonic()
        with suppress(StoreError):
            code = store.value(self._saved_as)
            self._table = tables.find(code) if isinstance(code, str) else None
        self._progress = self._progress_now()
        self._played_s = monotonic() - IDLE_S + RETURN_S

    @property
    def table(self) -> LiveTable | None:
        table = self._table
        return table if table and not table.deleted else None

    def is_free_for(self, device: str | None) -> bool:
        if not (table := self.table):
            return True
        is_theirs = device is not None and table.snapshot.runs_table(device)
        return is_theirs or table.snapshot.game.round.over or monotonic() - self._played_s >= IDLE_S

    def keep_for(self, table: LiveTable) -> None:
        """Notes that a table's master is still there, however long the students take to move."""
        if table is self.table:
            self._played_s = monotonic()

    def update(self) -> LiveTable | None:
        """Returns the table to serve now. One that has just been opened takes the camera, if that is free."""
        with self._lock:
            if (progress := self._progress_now()) != self._progress:
                self._progress = progress
                self._played_s = monotonic()
            if self._takes_new_tables and monotonic() - self._looked_s >= _LOOK_EVERY_S:
                self._looked_s = monotonic()
                before = self._codes
                self._codes = self._all_codes()
                for opened in filter(None, map(self._tables.find, self._codes - before)):
                    master = opened.snapshot.tenures.get(opened.snapshot.game.round.master.tenure)
                    if _wants_a_camera(opened) and self._takes_new_tables(opened) and self.is_free_for(master):
                        self._give(opened)
            return self.table

    def claim(self, table: LiveTable, device: str | None) -> None:
        if not table.snapshot.game.settings.pyramids:
            raise ConflictError("The camera reads only pyramids; give this table its pictures by hand.")
        with self._lock:
            if not (table is self.table or self.is_free_for(device) or (device and self._store.is_host(device))):
                raise ConflictError("The camera is watching another game; ask its master to tap Stop, or ask the host.")
            self._give(table)

    def release(self, table: LiveTable) -> None:
        with self._lock:
            if table is self.table:
                self._give(None)

    def _give(self, table: LiveTable | None) -> None:
        self._store.set_value(self._saved_as, table.code if table else None)
        before = self._table
        self._table = table
        self._progress = self._progress_now()
        self._played_s = monotonic()
        if before and before is not table:
            before.unsettled = False
            before.run_listeners()
        for each in filter(None, (before, table)):
            each.notify_pages()

    def _progress_now(self) -> object:
        """Changes with each move in the game, but not with pieces being pushed about."""
        round = self._table.snapshot.game.round if self._table else None
        return round and (round.id, round.rule, len(round.koans), len(round.guesses))

    def _all_codes(self) -> set[str]:
        return {record.code for record in self._store.tables()}


def _wants_a_camera(table: LiveTable) -> bool:
    """Whether it is played with pyramids on a table, and is not the demo, a lesson's or from an archive."""
    game = table.snapshot.game
    on_screens = game.round.master.is_app or game.round.mode is Mode.ASYNC or table.snapshot.record.demo
    return game.settings.pyramids and not (on_screens or game.lesson or game.earlier or game.round.over)
