"""How long each of a lesson's tables has been quiet. It goes by a clock that is never set, unlike the steps' times."""

from time import monotonic
from typing import NamedTuple
from weakref import WeakKeyDictionary

from companion.game import journal
from companion.service.tables import LiveTable


class _LastStep(NamedTuple):
    step: int
    at_s: float


class IdleClock:
    """Times each table from when the server first read it at most, so the time that it was off is not counted."""

    def __init__(self) -> None:
        self._last_steps: WeakKeyDictionary[LiveTable, _LastStep] = WeakKeyDictionary()

    def on_change(self, table: LiveTable) -> None:
        """Notes the last step that everyone at the table saw, so that the board tells nothing of a master's own."""
        history = table.snapshot.history
        if history.game.lesson:
            seen = next(
                (
                    step.number
                    for step in reversed(history.steps)
                    if any(journal.is_told(each, history.game) for each in step.events)
                ),
                0,
            )
            if table not in self._last_steps or self._last_steps[table].step < seen:
                self._last_steps[table] = _LastStep(seen, monotonic())

    def seconds(self, table: LiveTable) -> float:
        self.on_change(table)
        return 0.0 if table.snapshot.game.paused else monotonic() - self._last_steps[table].at_s
