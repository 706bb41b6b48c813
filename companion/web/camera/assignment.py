"""Which table the camera serves. There is one camera, and it stays with a table for as long as that is being played."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from werkzeug.exceptions import Conflict

from companion.store.errors import StoreError
from companion.web.services import Services
from companion.web.tables import LiveTable

#: A table that has seen no step for this long has been left.
IDLE_S = 15 * 60
_SAVED_AS = "camera-table"
_LOOK_EVERY_S = 0.5


class Assignment:
    def __init__(self, services: Services, clock: Callable[[], float] = time.monotonic) -> None:
        self._services, self._clock = services, clock
        self._lock = threading.RLock()
        self._table: LiveTable | None = None
        self._newest = self._newest_code()
        self._looked_s = clock()
        with suppress(StoreError):
            code = services.store.value(_SAVED_AS)
            self._table = services.tables.find(code) if isinstance(code, str) else None
        # Nothing says how long the server was off, so the table counts as left until its next step.
        self._steps, self._stepped_s = self._count_steps(), clock() - IDLE_S

    @property
    def table(self) -> LiveTable | None:
        table = self._table
        return table if table and not table.deleted else None

    @property
    def is_free(self) -> bool:
        table = self.table
        return not table or table.snapshot.game.round.over or self._clock() - self._stepped_s >= IDLE_S

    def look_round(self) -> LiveTable | None:
        """The table to serve now. One that has just been opened takes the camera, if that is free."""
        with self._lock:
            if (steps := self._count_steps()) != self._steps:
                self._steps, self._stepped_s = steps, self._clock()
            if self._clock() - self._looked_s >= _LOOK_EVERY_S:
                self._looked_s, last, self._newest = self._clock(), self._newest, self._newest_code()
                opened = self._services.tables.find(self._newest) if self._newest and self._newest != last else None
                if opened and self.is_free and _is_new_and_physical(opened):
                    self.give(opened)
            return self.table

    def claim(self, table: LiveTable, by_host: bool) -> None:
        with self._lock:
            if table is not self.table and not (self.is_free or by_host):
                raise Conflict("The camera is watching another game; ask that table’s master to let it go.")
            self.give(table)

    def release(self, table: LiveTable) -> None:
        with self._lock:
            if table is self.table:
                self.give(None)

    def give(self, table: LiveTable | None) -> None:
        self._services.store.set_value(_SAVED_AS, table.code if table else None)
        before, self._table = self._table, table
        self._steps, self._stepped_s = self._count_steps(), self._clock()
        for each in filter(None, (before, table)):
            each.unsettled = False
            each.stir()

    def _count_steps(self) -> int:
        return len(self._table.snapshot.history.steps) if self._table else 0

    def _newest_code(self) -> str | None:
        return next((record.code for record in self._services.store.tables()), None)


def _is_new_and_physical(table: LiveTable) -> bool:
    """Not the demo, a lesson's, one brought in from an archive, or one that is played without pyramids."""
    game = table.snapshot.game
    return game.settings.pyramids and not (table.snapshot.record.demo or game.lesson or game.earlier or game.round.over)
