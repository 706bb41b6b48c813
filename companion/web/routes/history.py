"""Past rounds: their lists, replays and debriefs, and the pictures of their koans."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any

from flask import Response, render_template, request

from companion.service.fields import Line, structure_field
from companion.service.history.rounds import debrief_of, record_at
from companion.service.history.search import in_class, own_tables, search
from companion.service.tables import LiveTable, Snapshot
from companion.store.records import TableRecord
from companion.teaching.records import LoggedKoan, RoundRecord
from companion.teaching.search import Query
from companion.web.http import access
from companion.web.http.context import Json, services
from companion.web.routes.play import images
from companion.web.routing import AnySnapshot, AnyTable, Routes
from koan.core import Koan
from koan.drawing.shapes import LETTERS
from koan.variants import AnyKoan

blueprint = Routes("history", __name__)
_ROUND = "/t/<code>/rounds/<int:number>"
_KOAN = "/api/tables/<code>/rounds/<int:number>/koans/<koan>"
PAGE = 25
_Search = Annotated[str | None, Line(200, optional=True)]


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
    typed = structure_field("search", _Search, request.args.get("q")) or ""
    page = min(max(request.args.get("page", 1, int), 1), 10**6)
    unreadable: list[TableRecord] = []
    matches = search(services().history_index, access.viewer(), tables, Query.of(typed), unreadable)
    entries = list(islice(matches, (page - 1) * PAGE, page * PAGE + 1))
    more |= {"entries": entries[:PAGE], "older": len(entries) > PAGE, "unreadable": unreadable}
    return render_template("history/rounds.html", page=page, typed=typed, **more)


@blueprint.get(_ROUND)
def replay(snapshot: AnySnapshot, number: int) -> str:
    """Replays a round to when `?step=` koans had their stones. A guess is shown with the last koan before it."""
    record = record_at(snapshot, number)
    access.viewer().require_no_answers(snapshot, record.id)
    step = min(max(request.args.get("step", 1, int), 1), len(record.koans))
    guesses = [guess for guess in record.guesses if min(max(guess.after, 1), len(record.koans)) == step]
    return render_template("history/replay.html", **about(snapshot, record), step=step, guesses=guesses)


@blueprint.get(f"{_ROUND}/debrief")
def debrief(snapshot: AnySnapshot, number: int) -> str:
    """The debrief, once the rule is revealed."""
    record = record_at(snapshot, number)
    return render_template("history/debrief.html", **about(snapshot, record), debrief=debrief_of(record))


def about(snapshot: Snapshot, record: RoundRecord) -> dict[str, Any]:
    """What every page about one round is given."""
    return {
        "table": in_class(snapshot.record, snapshot.lesson.name if snapshot.lesson else None),
        "record": record,
        "terms": record.settings.terms,
        "sees_marks": access.viewer().sees_papers(snapshot),
        "taught": snapshot.game.lesson if access.viewer().teaches(snapshot.game.lesson) else None,
    }


@blueprint.get(f"{_KOAN}/photo")
def photo(table: AnyTable, number: int, koan: str) -> Response:
    """A marked koan's JPEG, for anyone with the code."""
    found = _logged(table, number, koan)
    return images.jpeg(table, found.photo if found else None)


@blueprint.get(f"{_KOAN}/drawing")
def past_drawing(table: AnyTable, number: int, koan: str) -> Response:
    """A marked koan's SVG, for anyone with the code."""
    found = _logged(table, number, koan)
    return images.svg(found.facts if found else None)


def _logged(table: LiveTable, number: int, koan: str) -> LoggedKoan | None:
    return next((each for each in record_at(table.snapshot, number).koans if each.id == koan), None)


@blueprint.app_template_global()
def look_of(koan: LoggedKoan) -> Json:
    """A koan as the `looks` macro takes it."""
    facts = koan.facts
    return {
        "id": koan.id,
        "photo": koan.photo is not None,
        "drawing": facts.digest if facts else None,
        "pieces": facts.summary if facts else None,
    }


@blueprint.app_template_global()
def colours_of(koan: AnyKoan) -> str:
    """The key to a compact drawing's letters, for those who cannot see its colours or have a photocopy."""
    if not isinstance(koan, Koan):
        return ""
    return " · ".join(dict.fromkeys(f"{LETTERS[piece.colour]}:\N{NO-BREAK SPACE}{piece.colour}" for piece in koan))
