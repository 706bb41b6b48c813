"""Copying the state of play out, for those who follow a game on a forum."""

import io
import zipfile
from collections.abc import Callable

from flask import Response, render_template, request

from companion.game import public
from companion.game.view_types import AskedView
from companion.game.views.forum import Figure, as_markdown
from companion.service.classroom.table_view import lesson_view
from companion.service.tables import Snapshot
from companion.web.drawings import data_uri, drawing
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routes.play.views import public_of
from companion.web.routing import AnySnapshot, Routes

blueprint = Routes("forum_export", __name__)
#: Puts a named picture somewhere and gives its address, since a stranger cannot reach the server.
_Place = Callable[[str, bytes], str]


@blueprint.get("/t/<code>/forum")
def page(snapshot: AnySnapshot) -> str:
    """The copy for a forum."""
    view = public_of(snapshot)
    return render_template(
        "exports/forum.html", **view, terms=snapshot.game.settings.terms, markdown=_markdown(snapshot, None)
    )


@blueprint.get("/api/tables/<code>/forum.md")
def markdown(snapshot: AnySnapshot) -> Response:
    """The post for a forum, with its pictures inside as `data:` addresses, or with `?plain` none."""
    access.count_work()
    text = _markdown(snapshot, None if "plain" in request.args else _inside)
    return _download(text.encode(), "text/markdown", snapshot, "md")


@blueprint.get("/api/tables/<code>/forum.zip")
def bundle(snapshot: AnySnapshot) -> Response:
    """The post, with its pictures as files beside the text, to be uploaded with it."""
    content = io.BytesIO()
    access.count_work()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:

        def add(name: str, data: bytes) -> str:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
            return name

        add("post.md", _markdown(snapshot, add).encode())
    return _download(content.getvalue(), "application/zip", snapshot, "zip")


def _markdown(snapshot: Snapshot, place: _Place | None) -> str:
    view = lesson_view(snapshot)
    figures = {koan["id"]: _figure(snapshot, koan, place) for koan in (*view["koans"], *view["asked"])}
    return as_markdown(snapshot.record.name, view, figures)


def _figure(snapshot: Snapshot, koan: AskedView, place: _Place | None) -> Figure:
    sighting = public.shown(snapshot.game, koan["id"])
    assert sighting
    name = f"{snapshot.game.settings.terms.koan}-{koan['number']}"
    if facts := sighting.public_facts:
        svg = drawing(facts.koan, compact=True, bearing_deg=facts.bearing_deg) if place else ""
        return Figure(place and place(f"{name}.svg", svg.encode()), facts.notation)
    if place and sighting.photo and (jpeg := services().store.photo(snapshot.record.code, sighting.photo)):
        return Figure(place(f"{name}.jpg", jpeg), None)
    return Figure(None, None)


def _inside(name: str, content: bytes) -> str:
    return data_uri(content, "image/svg+xml" if name.endswith(".svg") else "image/jpeg")


def _download(content: bytes, mimetype: str, snapshot: Snapshot, ending: str) -> Response:
    name = f"zendo-round-{snapshot.game.round.number}.{ending}"
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"})
