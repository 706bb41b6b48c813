"""What the players were told, and the check of a data folder against it."""

import itertools
import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from companion.game import events
from companion.game.history import History
from companion.store.files import backups_in, check
from companion.store.records import Store


@dataclass
class Move:
    """`sent` and `answered` are places in the order of all sendings and answers. `lost` counts tries with no reply.

    A move that `steers` a lesson makes a step at any number of its tables. A teacher's has the lesson for its `table`.
    """

    token: str
    path: str
    key: str
    sent: int
    answered: float = math.inf
    status: int | None = None
    lost: int = 0
    table: str = ""
    steers: bool = False

    @property
    def saved(self) -> bool:
        return self.status in (200, 201)


@dataclass
class Ledger:
    """`shown` is every (table, koan, stone) that a view has had, which covers the app's own steps."""

    moves: list[Move] = field(default_factory=list)
    shown: set[tuple[str, str, str]] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    saved_at: Counter[str] = field(default_factory=Counter)
    changed: threading.Condition = field(default_factory=threading.Condition)
    _order: Iterator[int] = field(default_factory=itertools.count)

    def sending(self, token: str, path: str, table: str, steers: bool = False) -> Move:
        with self.changed:
            place = next(self._order)
            self.moves.append(Move(token, path, f"move-{place}", place, table=table, steers=steers))
            return self.moves[-1]

    def answered(self, move: Move, status: int) -> None:
        with self.changed:
            move.answered, move.status = next(self._order), status
            self.saved_at[move.table] += move.saved
            self.changed.notify_all()

    def fault(self, what: str) -> None:
        with self.changed:
            self.faults.append(what)
            self.changed.notify_all()


def audit(folder: Path, ledger: Ledger) -> tuple[list[str], Counter[str]]:
    """Every way in which the stored games differ from the ledger, and a count of each kind of event in them."""
    faults, kinds = list(ledger.faults), Counter[str]()
    for backup in backups_in(folder):
        check(backup)
    with closing(Store(folder)) as store:
        codes = {record.code for record in store.tables()}
        for code in sorted(codes | {move.table for move in ledger.moves if move.table and not move.steers}):
            found = [*_against_moves(store, code, ledger), *(_within_log(store, code, ledger) if code in codes else [])]
            faults += [f"Table {code}: {fault}" for fault in found]
            kinds.update(type(event).__name__ for step in store.steps(code) for event in step.events)
        for code in {move.table for move in ledger.moves if move.path.startswith("/api/lessons") and move.steers}:
            faults += [f"Lesson {code}: {fault}" for fault in _against_lesson(store, code, ledger)]
    return faults, kinds


def _against_moves(store: Store, code: str, ledger: Ledger) -> Iterator[str]:
    """Each acknowledged move is one step, each player's step is such a move, and they are in an order that happened."""
    moves = {_key(store, move): move for move in ledger.moves if move.table == code and not move.steers}
    steering = {_key(store, move) for move in ledger.moves if move.steers and (move.saved or not move.status)}
    sql = "SELECT number, request_key, role FROM steps WHERE table_code = ? AND role != 'app' ORDER BY number"
    latest_sent, is_a_lessons = -1, any(store.lessons.get(each)["tables"].count(code) for each in store.lessons.codes())
    for number, key, role in store.database.read(sql, code):
        # With no key, the table was opened or brought into line with the lesson.
        if is_a_lessons and (role == "teacher" or number == 1) and (key is None or key in steering):
            continue
        opening = next((each for each, move in moves.items() if move.status == 201), None)
        move = moves.pop(opening if number == 1 else key, None)
        if move is None:
            yield f"step {number} is doubled, or nobody’s move."
        elif move.status and not move.saved:
            yield f"step {number} was saved, though {move.path} was answered with {move.status}."
        elif move.answered < (latest_sent := max(latest_sent, move.sent)):
            yield f"step {number} stands after a move that was made later."
    yield from (f"{move.path} was acknowledged, and is lost." for move in moves.values() if move.saved)


def _against_lesson(store: Store, code: str, ledger: Ledger) -> Iterator[str]:
    """It has one more pupil or rule for each move that added one, and perhaps for one that was never answered."""
    if not (lesson := store.lessons.get(code)):
        yield "it was acknowledged, and is lost."
        return
    api = f"/api/lessons/{code}"
    for what, at_first, paths in (("pupils", 0, (f"{api}/enrol", f"{api}/join")), ("rules", 1, (f"{api}/add-rules",))):
        adding = [move for move in ledger.moves if move.path in paths]
        least = at_first + sum(move.saved for move in adding)
        if not least <= len(lesson[what]) <= least + sum(not move.status for move in adding):
            yield f"it has {len(lesson[what])} {what}, and {least} were acknowledged."


def _key(store: Store, move: Move) -> str:
    return store.secret.sign("request", move.token, move.path, move.key)[:32]


def _within_log(store: Store, code: str, ledger: Ledger) -> Iterator[str]:
    steps = store.steps(code)
    if [step.number for step in steps] != list(range(1, len(steps) + 1)):
        yield "its steps are not numbered in a row."
        return
    history = History.of(steps)
    for (kind, thing), times in Counter(filter(None, map(_only_once, history.standing))).items():
        if times > 1:
            yield f"{kind} stands {times} times for {thing}."
    everything = [event for step in steps for event in step.events]
    marks = {(code, event.koan, event.stone) for event in everything if isinstance(event, events.KoanMarked)}
    yield from (f"the stone on {mark[1]} was shown, and is lost." for mark in ledger.shown - marks if mark[0] == code)
    photos = {seen.photo for event in everything if isinstance(event, events.DraftsChanged) for seen in event.added}
    yield from (f"the photo {photo} is lost." for photo in photos - {None, *store.photo_ids(code)})


def _only_once(event: events.Event) -> tuple[str, str] | None:
    match event:
        case events.KoanMarked(koan):
            return "a stone", koan
        case events.RoundPlanned(_, rule):
            return "a round", rule
        case events.GuessAnswered(guess, outcome):
            return f"the answer “{outcome}”", guess
    return None
