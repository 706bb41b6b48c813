"""Every table's rounds in brief, kept in the store, so that listing and searching them opens no game."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from companion.service.tables import Snapshot, Tables
from companion.store.errors import StoreError, UnreadableError
from companion.store.periodic import periodically
from companion.store.records import Store
from companion.teaching.search import FORM, RoundSummary, summaries_from_json, summaries_to_json, summarise

_EVERY_S = 60
#: Summaries saved in one transaction.
_BATCH = 25


class HistoryIndex:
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
        """Summarises the tables that have changed since they last were."""
        summaries = self._store.summaries
        with suppress(StoreError):  # A search does without, and the pages report a failing disk.
            codes = summaries.missing(FORM)
            for start in range(0, len(codes), _BATCH):
                if made := list(self._to_save(codes[start : start + _BATCH])):
                    summaries.put(FORM, made)

    @contextmanager
    def kept_fresh(self) -> Iterator[None]:
        """Refreshes on entering and every minute, so that no search or start has much to catch up on."""
        self.refresh()
        with periodically(self.refresh, _EVERY_S, "history"):
            yield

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
