"""The lists of rounds: one table's for whoever has its code, and a device's own tables'."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated

from flask import render_template, request

from companion.service.fields import Line, structure_field
from companion.service.history.search import in_class, own_tables, search
from companion.store.records import TableRecord
from companion.teaching.search import Query
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routing import AnySnapshot, Routes

blueprint = Routes("history", __name__)
PAGE = 25
_QUERY_LENGTH = 200


@blueprint.get("/history")
def own() -> str:
    """This device's rounds, or for the host all. Each word of `?q=` must begin a word, and quotes make a phrase."""
    return _page(own_tables(access.viewer()), table=None, everything=access.is_host())


@blueprint.get("/t/<code>/history")
def of_table(snapshot: AnySnapshot) -> str:
    """One table's rounds, searched as `/history` is."""
    listed = in_class(snapshot.record, snapshot.lesson.name if snapshot.lesson else None)
    return _page([snapshot.record], table=listed, everything=False)


def _page(tables: Iterable[TableRecord], **more: object) -> str:
    """Renders one page of rounds. Tables are read only until it is full."""
    typed = (
        structure_field("search", Annotated[str | None, Line(_QUERY_LENGTH, optional=True)], request.args.get("q"))
        or ""
    )
    page = min(max(request.args.get("page", 1, int), 1), 10**6)
    unreadable: list[TableRecord] = []
    matches = search(services().history_index, access.viewer(), tables, Query.of(typed), unreadable)
    entries = list(islice(matches, (page - 1) * PAGE, page * PAGE + 1))
    more |= {"entries": entries[:PAGE], "older": len(entries) > PAGE, "unreadable": unreadable}
    return render_template("history/rounds.html", page=page, typed=typed, **more)
