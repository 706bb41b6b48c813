"""The tables in play: each one's game in memory, the one way to change it, and the wait for a change."""

import secrets
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from werkzeug.exceptions import Conflict, NotFound

from companion.game.events import Event
from companion.game.history import History
from companion.game.moves.rounds import open_table
from companion.game.state import Game
from companion.game.words import Mode, Settings, new_id
from companion.store.records import Attachments, Player, Store, TableRecord
from companion.store.secret import ALPHABET

_T = TypeVar("_T")
CODE_LENGTH = 6
NO_TABLE = "No table has that code; check it against the table’s screen or the master’s phone."


@dataclass(frozen=True)
class Change:
    """What a move asks to have saved: one step, what goes with it, or both."""

    events: Sequence[Event] = ()
    attachments: Attachments = field(default_factory=Attachments)
    undoable: bool = True


class Memo:
    """Works a thing out once, however many threads ask for it at the same moment."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[[], _T]) -> _T:
        with self._lock:
            if key not in self._values:
                self._values[key] = make()
            value: _T = self._values[key]
            return value


@dataclass(frozen=True)
class Snapshot:
    """A table at one moment. It never changes, so it is read without a lock."""

    record: TableRecord
    history: History
    players: Mapping[str, Player]
    tenures: Mapping[str, str]
    memo: Memo = field(default_factory=Memo, init=False, compare=False)

    @property
    def game(self) -> Game:
        return self.history.game

    @cached_property
    def names(self) -> dict[str, str]:
        return {player: each.name for player, each in self.players.items()}

    def is_master(self, device: str) -> bool:
        return self.tenures.get(self.game.round.tenure) == device

    def seat_of(self, device: str) -> str | None:
        """The player whose phone this is: a student rather than the master, if it is both's."""
        seats = [player for player in self.game.seats if self.players[player].device == device]
        return min(seats, key=lambda player: player == self.game.round.master, default=None)


class LiveTable:
    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self.code = snapshot.record.code
        self.snapshot = snapshot
        self.deleted = False
        #: Goes up whenever something that a page shows may have changed.
        self.beat = 0
        self._store = store
        self._acting = threading.Lock()
        self._stirred = threading.Condition()

    def act(self, role: str, key: str | None, decide: Callable[[Snapshot], Change]) -> None:
        """Makes one move at a time. It is on the disk before anyone sees it, and a repeated `key` does nothing."""
        with self._acting:
            if self.deleted:
                raise NotFound(NO_TABLE)
            if key and self._store.has_request(self.code, key):
                return
            before = self.snapshot
            change = decide(before)
            history = before.history.then(change.events, change.undoable) if change.events else before.history
            self._store.append(self.code, history.steps[-1] if change.events else None, role, key, change.attachments)
            players, tenures = change.attachments.players, change.attachments.tenures
            self.snapshot = Snapshot(
                before.record, history, {**before.players, **players}, {**before.tenures, **tenures}
            )
        self.stir()

    def rename(self, name: str) -> None:
        with self._acting:
            self._store.rename(self.code, name)
            self.snapshot = replace(self.snapshot, record=replace(self.snapshot.record, name=name))
        self.stir()

    def delete(self) -> None:
        with self._acting:
            self._store.delete(self.code)
            self.deleted = True
        self.stir()

    def stir(self) -> None:
        with self._stirred:
            self.beat += 1
            self._stirred.notify_all()

    def wait(self, beat: int, seconds: float) -> bool:
        """Whether the table was stirred past `beat` in time."""
        with self._stirred:
            return self._stirred.wait_for(lambda: self.beat != beat, seconds)


class Tables:
    """Every table of a store, each read from it when first asked for."""

    def __init__(self, store: Store, most: int) -> None:
        self.closing = False
        self._store, self._most = store, most
        self._live: dict[str, LiveTable] = {}
        self._lock = threading.Lock()

    def find(self, code: str) -> LiveTable | None:
        if table := self._live.get(code):
            return table
        with self._lock:
            if code not in self._live and (record := self._store.table(code)):
                history = History.of(self._store.steps(code))
                snapshot = Snapshot(record, history, self._store.players(code), self._store.tenures(code))
                self._live[code] = LiveTable(self._store, snapshot)
            return self._live.get(code)

    def open(
        self, name: str, settings: Settings, mode: Mode, master_name: str, device: str, demo: bool = False
    ) -> LiveTable:
        """A new table, whose first master is on `device`."""
        master = None if mode is Mode.AID else new_id()
        history = History().then(open_table(settings, mode, master), undoable=False)
        players = {master: Player(master_name, device)} if master else {}
        with self._lock:
            taken = {record.code for record in self._store.tables()}
            if len(taken) >= self._most:
                raise Conflict(f"This server keeps at most {self._most} tables; ask the host to delete an old one.")
            while (code := "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))) in taken:
                pass
            attachments = Attachments(players, {history.game.round.tenure: device})
            self._store.create(TableRecord(code, name, demo=demo), history.steps[0], attachments)
        table = self.find(code)
        assert table
        return table

    def delete(self, code: str) -> None:
        """Works even on a table whose log cannot be read."""
        with self._lock:
            if table := self._live.get(code):
                table.delete()
                del self._live[code]
            else:
                self._store.delete(code)

    def close(self) -> None:
        """Ends every wait, so that the server can stop."""
        self.closing = True
        for table in list(self._live.values()):
            table.stir()
