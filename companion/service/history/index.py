"""Every table's rounds in brief, kept in the store, so that listing and searching them opens no game."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from companion.service.tables import Snapshot
from companion.store.errors import StoreError, UnreadableError
from companion.store.periodic import periodically
from companion.teaching.search import FORM, RoundSummary, summaries_from_json, summaries_to_json, summarise
from companion.web.context import Services

_EVERY_S = 60
#: Summaries saved in one transaction.
_BATCH = 25


def rounds_of(services: Services, code: str) -> list[RoundSummary]:
    """Oldest first. Raises `StoreError` if the table's log cannot be read."""
    stored = services.store.summaries.get(code, FORM)
    if stored and (rounds := summaries_from_json(stored)) is not None:
        return rounds
    return _made(services, code)


def refresh(services: Services) -> None:
    """Summarises the tables that have changed since they last were."""
    summaries = services.store.summaries
    with suppress(StoreError):  # A search does without, and the pages report a failing disk.
        codes = summaries.missing(FORM)
        for start in range(0, len(codes), _BATCH):
            if made := list(_to_save(services, codes[start : start + _BATCH])):
                summaries.put(FORM, made)


@contextmanager
def kept(services: Services) -> Iterator[None]:
    """Refreshes on entering and every minute, so that neither a search nor the next start has much to catch up on."""
    refresh(services)
    with periodically(lambda: refresh(services), _EVERY_S, "history"):
        yield


def _to_save(services: Services, codes: Iterable[str]) -> Iterator[tuple[str, int, str]]:
    for code in codes:
        revision = services.store.summaries.revision(code)
        with suppress(StoreError):
            yield code, revision, summaries_to_json(_made(services, code))


def _made(services: Services, code: str) -> list[RoundSummary]:
    """Damage within a log that SQLite does not see can fail in any way, and must stop neither a start nor a search."""

    def make(snapshot: Snapshot) -> list[RoundSummary]:
        times = {number: time.isoformat() for number, time in services.store.step_times(code).items()}
        return summarise(snapshot.history, snapshot.names, times)

    try:
        snapshot = services.tables.peek(code)
        return snapshot.memo.get("summaries", partial(make, snapshot)) if snapshot else []
    except Exception as error:
        raise UnreadableError("This table’s log") from error
