"""The tables in play: each one's game in memory, the one way to change it, and the wait for a change."""

import re
import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from companion.failures import failures_logged
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.history import History
from companion.game.moves.rounds import open_table
from companion.game.state import Game
from companion.game.table import Attachments, Change, Player, TableState
from companion.game.words import Actor, Mode, Settings, new_id
from companion.rules import Level
from companion.service.errors import ConflictError, NotFoundError
from companion.service.packing import pack_earlier_rounds, starts_round
from companion.store.damage import UNREADABLE
from companion.store.errors import StoreError, UnreadableError
from companion.store.records import Store, TableRecord
from companion.store.secret import new_code, tidy_code
from companion.teaching.lessons.model import Lesson
from companion.teaching.lessons.stored import read_lesson
from koan.errors import InputError

_T = TypeVar("_T")
CODE_LENGTH = 6
_UNUSED_MINUTES = 15
NO_TABLE = "No table has that code; check it against the table’s screen or the master’s phone."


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
class Snapshot(TableState):
    """A table at one moment, with its `lesson` if it has one. It never changes, so it is read without a lock."""

    record: TableRecord
    lesson: Lesson | None = None
    memo: Memo = field(default_factory=Memo, init=False, compare=False)


class LiveTable:
    def __init__(self, store: Store, snapshot: Snapshot, listeners: Sequence[Callable[["LiveTable"], None]]) -> None:
        self.code = snapshot.record.code
        self.snapshot = snapshot
        self.deleted = False
        #: Goes up whenever something that a page shows may have changed.
        self.revision = 0
        #: Set while the camera has yet to read a change, so that the app does not rule on a half-built koan.
        self.unsettled = False
        self._store = store
        self._listeners = listeners
        self._acting = threading.Lock()
        self._revised = threading.Condition()

    def act(self, actor: Actor, key: str | None, decide: Callable[[Snapshot], Change]) -> None:
        """Makes one move at a time. It is on the disk before anyone sees it, and a repeated `key` does nothing."""
        with self._acting:
            if self.deleted:
                raise NotFoundError(NO_TABLE)
            if key and self._store.has_request(self.code, key):
                return
            try:
                change = decide(self.snapshot)
            except IllegalMoveError as refusal:
                refusal.args = (_in_own_words(str(refusal), self.snapshot.game.settings),)
                raise
            after = self.snapshot.then(change, actor)
            step = after.history.steps[-1] if change.events else None
            self._store.append(self.code, step, actor, key, change.attachments)
            self.snapshot = after
        self.notify_pages()
        self.run_listeners()
        if step and starts_round(step):
            pack_earlier_rounds(after.history, only_last=True)

    def rewrite(self, change: Callable[[Snapshot], None]) -> None:
        """Lets `change` alter the table in the store, between moves, and reads it from there again."""
        with self._acting:
            if self.deleted:
                raise NotFoundError(NO_TABLE)
            change(self.snapshot)
            self.snapshot = _read(self._store, self._store.table(self.code) or self.snapshot.record)
        self.notify_pages()
        self.run_listeners()

    def follow(self, lesson: Lesson) -> None:
        """Takes up the table's lesson as it has just been saved."""
        with self._acting:
            if self.deleted or self.snapshot.lesson == lesson:
                return
            self.snapshot = replace(self.snapshot, lesson=lesson)
            # A summary may have been made from the old snapshot since the lesson was saved.
            self._store.summaries.discard(self.code)
        self.notify_pages()

    def between_moves(self) -> Snapshot:
        """The snapshot, once it has any move that is being saved."""
        with self._acting:
            return self.snapshot

    def run_listeners(self) -> None:
        """Calls each listener with the table. The move before it is saved, so their failure is not its failure."""
        for listener in self._listeners:
            with failures_logged("A table’s listener"):
                listener(self)

    def rename(self, name: str) -> None:
        with self._acting:
            self._store.rename(self.code, name)
            self.snapshot = replace(self.snapshot, record=replace(self.snapshot.record, name=name))
        self.notify_pages()

    def delete(self) -> None:
        with self._acting:
            self._store.delete(self.code)
            self.deleted = True
        self.notify_pages()

    def notify_pages(self) -> None:
        """Wakes the requests that wait for the table to change."""
        with self._revised:
            self.revision += 1
            self._revised.notify_all()

    def wait(self, revision: int, seconds: float) -> int:
        """The table's revision, once it is past `revision` or the time is up."""
        with self._revised:
            self._revised.wait_for(lambda: self.revision != revision, seconds)
            return self.revision


def _read(store: Store, record: TableRecord) -> Snapshot:
    code = record.code
    try:
        history = History.of(store.steps(code))
    except StoreError:
        raise
    except UNREADABLE:
        raise UnreadableError("This table’s log") from None
    lesson = None
    with suppress(InputError):  # A table plays on without its lesson, whose own pages say what is wrong.
        lesson = read_lesson(store, history.game.lesson) if history.game.lesson else None
    return Snapshot(history, store.players(code), store.tenures(code), record, lesson)


def _in_own_words(refusal: str, settings: Settings) -> str:
    """A move's refusal with the table's own word for a koan, since the moves are the same for every kind."""
    word = settings.terms.koan
    return re.sub(r"\b([Kk])oan(?=s?\b)", lambda found: word.capitalize() if found[1] == "K" else word, refusal)


class Tables:
    """Every table of a store, each read from it when it is asked for, and kept in memory while it is in use."""

    def __init__(self, store: Store, most: int) -> None:
        self.closing = False
        #: Each is called after every move, and when a table is first read. They must be quick.
        self.listeners: list[Callable[[LiveTable], None]] = []
        #: Each is called after a table, its photos or a pupil's have been erased.
        self.erasure_listeners: list[Callable[[], object]] = []
        self._store = store
        self._most = most
        #: While a page, a job or a camera holds a table, nobody may be given a second one.
        self._live: WeakValueDictionary[str, LiveTable] = WeakValueDictionary()
        #: The tables that were asked for since each of the last calls of `release_unused`, newest first.
        self._in_use: deque[set[LiveTable]] = deque([set()], _UNUSED_MINUTES)
        self._lock = threading.Lock()

    def find(self, code: str) -> LiveTable | None:
        is_new = False
        if not (table := self._live.get(code)):
            with self._lock:
                if not (table := self._live.get(code)):
                    if not (record := self._store.table(code)):
                        return None
                    table = self._live[code] = LiveTable(self._store, _read(self._store, record), self.listeners)
                    is_new = True
        self._in_use[0].add(table)
        if is_new:
            table.run_listeners()
        return table

    def release_unused(self) -> None:
        """Lets go of the tables that nobody has asked for of late, and packs the others' earlier rounds.

        Call it every minute.
        """
        with self._lock:
            self._in_use.appendleft(set())
        for table in self._all_live():
            pack_earlier_rounds(table.snapshot.history)

    def follow(self, lesson: Lesson) -> None:
        """Has those of a lesson's tables that are in memory take it up, and reads no others."""
        for table in filter(None, map(self._live.get, lesson.tables)):
            table.follow(lesson)

    def peek(self, code: str) -> Snapshot | None:
        """A table as it is saved. One that was not in memory is not kept there, and no listener is told of it."""
        if table := self._live.get(code):
            return table.between_moves()
        record = self._store.table(code)
        return _read(self._store, record) if record else None

    def open(
        self,
        name: str,
        settings: Settings,
        mode: Mode,
        master_name: str,
        device: str,
        demo: bool = False,
        level: Level | None = None,
        key: str | None = None,
        first_step: Callable[[str], Sequence[Event]] | None = None,
    ) -> LiveTable:
        """A new table, whose first master is on `device`. With a `level` the app is master, and they are a student.

        A request's `key` fixes the table's code, so a repeat finds the table that it opened, even after a restart.
        `first_step` takes the first player's id, and gives events to begin with in the place of the usual ones.
        """
        master = None if mode is Mode.AID else new_id()
        made = first_step(master) if first_step and master else open_table(settings, mode, master, level)
        history = History().then(made, undoable=False)
        players = {master: Player(master_name, device)} if master else {}
        with self._lock:
            taken = {record.code for record in self._store.tables()}
            code = tidy_code(self._store.secret.code("table", key))[:CODE_LENGTH] if key else ""
            if code not in taken or code not in self._store.tables_of(device):
                if len(taken) >= self._most:
                    raise ConflictError(
                        f"This server keeps at most {self._most} tables; ask the host to delete an old one."
                    )
                if not code or code in taken:
                    code = new_code(CODE_LENGTH, taken)
                role = history.game.round.master
                attachments = Attachments(players, {} if role.is_app else {role.tenure: device})
                self._store.create(TableRecord(code, name, demo=demo), history.steps[0], attachments)
        table = self.find(code)
        assert table
        return table

    def delete(self, *codes: str) -> None:
        """Leaves no trace of them. It works even on a table whose log cannot be read."""
        with self._lock:
            for code in codes:
                if table := self._live.get(code):
                    table.delete()
                    del self._live[code]
                    for tables in self._in_use:
                        tables.discard(table)
                else:
                    self._store.delete(code)
        self._store.erasures.purge()
        self.run_erasure_listeners()

    def close(self) -> None:
        """Ends every wait, so that the server can stop."""
        self.closing = True
        for table in self._all_live():
            table.notify_pages()

    def _all_live(self) -> list[LiveTable]:
        with self._lock:
            return list(self._live.values())

    def run_erasure_listeners(self) -> None:
        for listener in self.erasure_listeners:
            with failures_logged("Following an erasure"):
                listener()


class Student(NamedTuple):
    """The student who makes a move, and the table as it stands."""

    snapshot: Snapshot
    player: str

    @property
    def game(self) -> Game:
        return self.snapshot.game
