"""Copying the state of play out, for those who follow a game on a forum."""

import base64
import io
import zipfile
from collections.abc import Callable
from typing import NamedTuple

from flask import Blueprint, Flask, Response, render_template, request

from companion.game import public
from companion.game.public import Json
from companion.game.views.forum import Figure, as_markdown
from companion.service.tables import Snapshot
from companion.web.drawings import drawing
from companion.web.http import access
from companion.web.routes.play.views import public_of
from companion.web.services import services

blueprint = Blueprint("distance", __name__)


class _File(NamedTuple):
    name: str
    mimetype: str
    content: bytes

    @property
    def data_uri(self) -> str:
        return f"data:{self.mimetype};base64,{base64.b64encode(self.content).decode()}"


def install(app: Flask) -> None:
    app.register_blueprint(blueprint)


@blueprint.get("/t/<code>/forum")
def page(code: str) -> str:
    now = access.table_at(code).snapshot
    view = public_of(now)
    return render_template("exports/forum.html", **view, terms=now.game.settings.terms, markdown=_markdown(now, None))


@blueprint.get("/api/tables/<code>/forum.md")
def markdown(code: str) -> Response:
    """The pictures are in the text itself, unless `plain` leaves them out."""
    now = access.table_at(code).snapshot
    access.count_work()
    text = _markdown(now, None if "plain" in request.args else lambda file: file.data_uri)
    return _download(text.encode(), "text/markdown", now, "md")


@blueprint.get("/api/tables/<code>/forum.zip")
def bundle(code: str) -> Response:
    """The pictures are files beside the text, to be uploaded with it."""
    now, content = access.table_at(code).snapshot, io.BytesIO()
    access.count_work()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:

        def add(file: _File) -> str:
            archive.writestr(zipfile.ZipInfo(file.name), file.content, zipfile.ZIP_DEFLATED)
            return file.name

        add(_File("post.md", "text/markdown", _markdown(now, add).encode()))
    return _download(content.getvalue(), "application/zip", now, "zip")


def _markdown(now: Snapshot, place: Callable[[_File], str] | None) -> str:
    """`place` puts a picture somewhere, and gives its address. The server's own would be of no use to a stranger."""
    view = public_of(now)
    return as_markdown(view, {koan["id"]: _figure(now, koan, place) for koan in (*view["koans"], *view["asked"])})


def _figure(now: Snapshot, koan: Json, place: Callable[[_File], str] | None) -> Figure:
    sighting = public.shown(now.game, koan["id"])
    assert sighting
    name = f"{now.game.settings.terms.koan}-{koan['number']}"
    if sighting.trusted and (facts := sighting.facts):
        address = place and place(
            _File(
                f"{name}.svg",
                "image/svg+xml",
                drawing(facts.koan, compact=True, bearing_deg=facts.bearing_deg).encode(),
            )
        )
        return Figure(address, facts.notation)
    if place and sighting.photo and (jpeg := services().store.photo(now.record.code, sighting.photo)):
        return Figure(place(_File(f"{name}.jpg", "image/jpeg", jpeg)), None)
    return Figure(None, None)


def _download(content: bytes, mimetype: str, now: Snapshot, ending: str) -> Response:
    name = f"zendo-round-{now.game.round.number}.{ending}"
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"})
