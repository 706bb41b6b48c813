"""The lists of rounds: one table's for whoever has its code, and a device's own tables'."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice

from flask import Blueprint, render_template, request

from companion.service.history.index import rounds_of
from companion.store.errors import StoreError
from companion.store.records import TableRecord, local_day
from companion.teaching.lessons.model import lesson_from_json
from companion.teaching.search import Query, RoundSummary
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from koan.errors import InputError

blueprint = Blueprint("history", __name__)
PAGE = 25
_QUERY_LENGTH = 200


@dataclass(frozen=True)
class Entry:
    """`found` are the lines in which a search found its terms."""

    table: TableRecord
    round: RoundSummary
    day: date | None
    found: list[str]


@blueprint.get("/history")
def own() -> str:
    """The host sees every table. Anyone else sees those where this device has sat, been master or taught."""
    store, device = services().store, access.device()
    everything = store.is_host(device)
    codes = store.tables_of(device) | _taught(device)
    tables = [record for record in store.tables() if everything or record.code in codes]
    return _page(tables, table=None, everything=everything)


@blueprint.get("/t/<code>/history")
def of_table(code: str) -> str:
    record = access.table_at(code).snapshot.record
    return _page([record], table=record, everything=False)


def _taught(device: str) -> set[str]:
    lessons = services().store.lessons
    return {table for code in lessons.taught_by(device) for table in lesson_from_json(lessons.get(code)).tables}


def _full_names() -> dict[str, dict[str, str]]:
    """By table and seat. A lesson's tables have short names, and only its teacher and the host may know the rest."""
    store, device, found = services().store, access.device(), dict[str, dict[str, str]]()
    for code in store.lessons.codes() if store.is_host(device) else store.lessons.taught_by(device):
        with suppress(StoreError, InputError):  # A damaged lesson's rounds are still found by their other words.
            lesson = lesson_from_json(store.lessons.get(code))
            for number, table in enumerate(lesson.tables, 1):
                found[table] = {seat.id: lesson.name_of(seat) for seat in lesson.seats if seat.table == number}
    return found


def _page(tables: Iterable[TableRecord], **more: object) -> str:
    """Tables are read only until the page is full."""
    typed = Fields({"search": request.args.get("q")}).text("search", _QUERY_LENGTH, default="")
    page, query = min(max(request.args.get("page", 1, int), 1), 10**6), Query.of(typed)
    unreadable: list[TableRecord] = []
    names = _full_names() if query.terms else {}

    def matches() -> Iterator[Entry]:
        for table in tables:
            try:
                yield from _entries(table, query, names.get(table.code, {}))
            except StoreError:
                unreadable.append(table)

    entries = list(islice(matches(), (page - 1) * PAGE, page * PAGE + 1))
    more |= {"entries": entries[:PAGE], "older": len(entries) > PAGE, "unreadable": unreadable}
    return render_template("history/rounds.html", page=page, typed=typed, **more)


def _entries(table: TableRecord, query: Query, names: Mapping[str, str]) -> Iterator[Entry]:
    """Newest first."""
    for summary in reversed(rounds_of(services(), table.code)):
        day = local_day(summary.began) if summary.began else None
        labels = (table.name, table.code, *((day.isoformat(), f"{day.day} {day:%B %Y}") if day else ()))
        if (found := query.match(summary.also_under(names), *labels)) is not None:
            yield Entry(table, summary, day, found)
