"""Lists and searches the rounds of the tables that a device may see."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from companion.service.history.viewer import Viewer
from companion.service.tables import Snapshot, Tables
from companion.store.errors import StoreError, UnreadableError
from companion.store.records import Store, TableRecord, local_day
from companion.teaching.lessons.stored import read_lessons
from companion.teaching.search import FORM, Query, RoundSummary, summaries_from_json, summaries_to_json, summarise

#: Summaries saved in one transaction.
_BATCH = 25


class HistoryIndex:
    """Every table's rounds in brief, kept in the store, so that listing and searching them opens no game."""

    def __init__(self, store: Store, tables: Tables) -> None:
        self._store = store
        self._tables = tables

    def rounds_of(self, code: str) -> list[RoundSummary]:
        """A table's rounds, oldest first. Raises `StoreError` if the table's log cannot be read."""
        stored = self._store.summaries.get(code, FORM)
        if stored and (rounds := summaries_from_json(stored)) is not None:
            return rounds
        return self._summarise(code)

    def refresh(self) -> None:
        """Summarises the tables that have changed since they last were, so that no search has much to catch up on."""
        summaries = self._store.summaries
        with suppress(StoreError):  # A search does without, and the pages report a failing disk.
            codes = summaries.missing(FORM)
            for start in range(0, len(codes), _BATCH):
                if made := list(self._to_save(codes[start : start + _BATCH])):
                    summaries.put(FORM, made)

    def _to_save(self, codes: Iterable[str]) -> Iterator[tuple[str, int, str]]:
        for code in codes:
            revision = self._store.summaries.revision(code)
            with suppress(StoreError):
                yield code, revision, summaries_to_json(self._summarise(code))

    def _summarise(self, code: str) -> list[RoundSummary]:
        """Summarises a log. Damage that SQLite does not see can fail in any way, and must stop no start or search."""

        def make(snapshot: Snapshot) -> list[RoundSummary]:
            times = {number: time.isoformat() for number, time in self._store.step_times(code).items()}
            return summarise(snapshot.history, snapshot.names, times, snapshot.lesson)

        try:
            snapshot = self._tables.peek(code)
            return snapshot.memo.get("summaries", partial(make, snapshot)) if snapshot else []
        except Exception as error:
            raise UnreadableError("This table’s log") from error


@dataclass(frozen=True)
class Entry:
    """A round in a list. `found` are the lines in which a search found its terms."""

    table: TableRecord
    round: RoundSummary
    day: date | None
    found: list[str]


def in_class(table: TableRecord, class_name: str | None) -> TableRecord:
    """A table as it is listed among others. Every lesson has a Table 1, so there it bears its class's name."""
    return replace(table, name=f"{class_name} · {table.name}") if class_name else table


def own_tables(viewer: Viewer) -> list[TableRecord]:
    """Every table for the host, and for anyone else those where the device has sat, been master or taught."""
    store = viewer.store
    taught = store.lessons.taught_by(viewer.device)
    of_lessons = {table for table, lesson in store.lessons.by_table().items() if lesson.code in taught}
    codes = store.tables_of(viewer.device) | of_lessons
    return store.tables() if viewer.is_host else [record for record in store.tables() if record.code in codes]


def search(
    index: HistoryIndex, viewer: Viewer, tables: Iterable[TableRecord], query: Query, unreadable: list[TableRecord]
) -> Iterator[Entry]:
    """Yields the rounds that match, each table's newest first, and adds damaged tables to `unreadable` as it goes."""
    names = _full_names(viewer) if query.terms else {}
    lessons = viewer.store.lessons.by_table()
    for record in tables:
        table = in_class(record, lessons[record.code].class_name if record.code in lessons else None)
        try:
            summaries = index.rounds_of(table.code)
        except StoreError:
            unreadable.append(table)
            continue
        for summary in reversed(summaries):
            day = local_day(summary.began) if summary.began else None
            labels = (table.name, table.code, *((day.isoformat(), f"{day.day} {day:%B %Y}") if day else ()))
            if (found := query.match(summary.also_under(names.get(table.code, {})), *labels)) is not None:
                yield Entry(table, summary, day, found)


def _full_names(viewer: Viewer) -> dict[str, Mapping[str, str]]:
    """Pupils' full names by table and id, which only their teacher and the host may know."""
    store = viewer.store
    codes = store.lessons.codes() if viewer.is_host else store.lessons.taught_by(viewer.device)
    return {table: each.names(in_full=True) for each in read_lessons(store, codes).readable for table in each.tables}
