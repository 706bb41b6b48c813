"""Copying the state of play out, for those who follow a game on a forum."""

import base64
import io
import zipfile
from collections.abc import Callable
from typing import NamedTuple

from flask import Response, render_template, request

from companion.game import public
from companion.game.view_types import AskedView
from companion.game.views.forum import Figure, as_markdown
from companion.service.classroom.table_view import lesson_view
from companion.service.tables import Snapshot
from companion.web.drawings import drawing
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routes.play.views import public_of
from companion.web.routing import AnySnapshot, Routes

blueprint = Routes("forum_export", __name__)


class _File(NamedTuple):
    name: str
    mimetype: str
    content: bytes

    @property
    def data_uri(self) -> str:
        return f"data:{self.mimetype};base64,{base64.b64encode(self.content).decode()}"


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
    text = _markdown(snapshot, None if "plain" in request.args else lambda file: file.data_uri)
    return _download(text.encode(), "text/markdown", snapshot, "md")


@blueprint.get("/api/tables/<code>/forum.zip")
def bundle(snapshot: AnySnapshot) -> Response:
    """The post, with its pictures as files beside the text, to be uploaded with it."""
    content = io.BytesIO()
    access.count_work()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:

        def add(file: _File) -> str:
            archive.writestr(zipfile.ZipInfo(file.name), file.content, zipfile.ZIP_DEFLATED)
            return file.name

        add(_File("post.md", "text/markdown", _markdown(snapshot, add).encode()))
    return _download(content.getvalue(), "application/zip", snapshot, "zip")


def _markdown(snapshot: Snapshot, place: Callable[[_File], str] | None) -> str:
    """The post. `place` puts a picture somewhere and gives its address, since a stranger cannot reach the server."""
    view = lesson_view(snapshot)
    return as_markdown(
        snapshot.record.name,
        view,
        {koan["id"]: _figure(snapshot, koan, place) for koan in (*view["koans"], *view["asked"])},
    )


def _figure(snapshot: Snapshot, koan: AskedView, place: Callable[[_File], str] | None) -> Figure:
    sighting = public.shown(snapshot.game, koan["id"])
    assert sighting
    name = f"{snapshot.game.settings.terms.koan}-{koan['number']}"
    if sighting.trusted and (facts := sighting.facts):
        address = place and place(
            _File(
                f"{name}.svg",
                "image/svg+xml",
                drawing(facts.koan, compact=True, bearing_deg=facts.bearing_deg).encode(),
            )
        )
        return Figure(address, facts.notation)
    if place and sighting.photo and (jpeg := services().store.photo(snapshot.record.code, sighting.photo)):
        return Figure(place(_File(f"{name}.jpg", "image/jpeg", jpeg)), None)
    return Figure(None, None)


def _download(content: bytes, mimetype: str, snapshot: Snapshot, ending: str) -> Response:
    name = f"zendo-round-{snapshot.game.round.number}.{ending}"
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"})
