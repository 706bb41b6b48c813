"""The lists of rounds: one table's for whoever has its code, and a device's own tables'."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice

from flask import Blueprint, render_template, request

from companion.game.events import RoundStarted
from companion.store.errors import StoreError
from companion.store.records import TableRecord
from companion.teaching.lessons.model import lesson_from_json
from companion.teaching.records import RoundRecord
from companion.teaching.search import Query
from companion.web import access
from companion.web.fields import Fields
from companion.web.history.rounds import records_at
from companion.web.services import services
from companion.web.tables import Snapshot

blueprint = Blueprint("history", __name__)
PAGE = 25
_QUERY_LENGTH = 200


@dataclass(frozen=True)
class Entry:
    """`found` are the lines in which a search found its terms."""

    table: TableRecord
    record: RoundRecord
    day: date | None
    found: list[str]


@blueprint.get("/history")
def own() -> str:
    """The host sees every table. Anyone else sees those where this device has sat, been master or taught."""
    store, device = services().store, access.device()
    everything = store.is_host(device)
    codes = store.tables_of(device) | _taught(device)
    unreadable: list[TableRecord] = []

    def snapshots() -> Iterator[Snapshot]:
        for record in store.tables():
            try:
                if (everything or record.code in codes) and (table := services().tables.find(record.code)):
                    yield table.snapshot
            except StoreError:
                unreadable.append(record)

    return _page(snapshots(), table=None, everything=everything, unreadable=unreadable)


@blueprint.get("/t/<code>/history")
def of_table(code: str) -> str:
    snapshot = access.table_at(code).snapshot
    return _page([snapshot], table=snapshot.record, everything=False, unreadable=[])


def _taught(device: str) -> set[str]:
    lessons = services().store.lessons
    return {table for code in lessons.taught_by(device) for table in lesson_from_json(lessons.get(code)).tables}


def _page(snapshots: Iterable[Snapshot], **more: object) -> str:
    """Tables are read only until the page is full."""
    typed = Fields({"search": request.args.get("q")}).text("search", _QUERY_LENGTH, default="")
    page, query = min(max(request.args.get("page", 1, int), 1), 10**6), Query.of(typed)
    matches = (entry for snapshot in snapshots for entry in _entries(snapshot, query))
    entries = list(islice(matches, (page - 1) * PAGE, page * PAGE + 1))
    return render_template(
        "history/rounds.html", entries=entries[:PAGE], older=len(entries) > PAGE, page=page, typed=typed, **more
    )


def _entries(snapshot: Snapshot, query: Query) -> Iterator[Entry]:
    """Newest first."""
    table, days = snapshot.record, snapshot.memo.get("days", lambda: _days(snapshot))
    for record in reversed(records_at(snapshot)):
        day = days.get(record.id)
        labels = (table.name, table.code, *((day.isoformat(), f"{day.day} {day:%B %Y}") if day else ()))
        if (found := query.match(record, *labels)) is not None:
            yield Entry(table, record, day, found)


def _days(snapshot: Snapshot) -> dict[str, date]:
    """When each round began, by the server's calendar."""
    times = services().store.step_times(snapshot.record.code)
    return {
        event.round: times[step.number].astimezone().date()
        for step in snapshot.history.steps
        for event in step.events
        if isinstance(event, RoundStarted) and step.number in times
    }
