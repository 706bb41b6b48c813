"""How long each of a lesson's tables has been quiet. It goes by a clock that is never set, unlike the steps' times."""

from time import monotonic
from typing import NamedTuple
from weakref import WeakKeyDictionary

from flask import current_app

from companion.game import journal
from companion.service.tables import LiveTable


class _Stir(NamedTuple):
    step: int
    at_s: float


class Idling:
    """A table counts as stirred when the server first reads it, so the time that the server was off is not counted."""

    def __init__(self) -> None:
        self._stirs: WeakKeyDictionary[LiveTable, _Stir] = WeakKeyDictionary()

    def look(self, table: LiveTable) -> None:
        """Only a step that everyone at the table saw counts, so that the board tells nothing of a master's own."""
        history = table.snapshot.history
        if history.game.lesson:
            seen = next(
                (step.number for step in reversed(history.steps) if any(map(journal.is_public, step.events))), 0
            )
            if table not in self._stirs or self._stirs[table].step < seen:
                self._stirs[table] = _Stir(seen, monotonic())

    def seconds(self, table: LiveTable) -> float:
        self.look(table)
        return 0.0 if table.snapshot.game.paused else monotonic() - self._stirs[table].at_s


def idling() -> Idling:
    found: Idling = current_app.extensions["zendo.idling"]
    return found
