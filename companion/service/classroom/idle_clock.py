"""How long each of a lesson's tables has been quiet. It goes by a clock that is never set, unlike the steps' times."""

from time import monotonic
from weakref import WeakKeyDictionary

from companion.game.journal import is_told
from companion.service.tables import LiveTable


class IdleClock:
    """Times each table from when the server first read it at most, so the time that it was off is not counted."""

    def __init__(self) -> None:
        #: The number of each table's last step, and when it was noted.
        self._last_steps: WeakKeyDictionary[LiveTable, tuple[int, float]] = WeakKeyDictionary()

    def on_change(self, table: LiveTable) -> None:
        """Notes the last step that everyone at the table saw, so that the board tells nothing of a master's own."""
        history = table.snapshot.history
        if history.game.lesson:
            told = (it for it in reversed(history.steps) if any(is_told(each, history.game) for each in it.events))
            seen = next((step.number for step in told), 0)
            if table not in self._last_steps or self._last_steps[table][0] < seen:
                self._last_steps[table] = (seen, monotonic())

    def seconds(self, table: LiveTable) -> float:
        self.on_change(table)
        return 0.0 if table.snapshot.game.paused else monotonic() - self._last_steps[table][1]
