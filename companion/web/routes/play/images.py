"""Photos and drawings. The public ones answer alike for everyone, the master included."""

import re

from flask import Response, jsonify, request
from werkzeug.exceptions import NotFound

from companion.game import public
from companion.game.sighting import Facts
from companion.game.state import student_permissions
from companion.service.tables import LiveTable
from companion.web.drawings import drawing
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routing import AnySnapshot, AnyTable, MastersTable, Routes

blueprint = Routes("images", __name__, url_prefix="/api/tables/<code>")
_NONE = "There is no such picture; reload the page to see the table as it is."


@blueprint.get("/koans/<koan>/photo")
def photo(table: AnyTable, koan: str) -> Response:
    """A called or marked koan's JPEG."""
    sighting = public.shown(table.snapshot.game, koan)
    return jpeg(table, sighting.photo if sighting else None)


@blueprint.get("/koans/<koan>/drawing")
def public_drawing(snapshot: AnySnapshot, koan: str) -> Response:
    """A called or marked koan's SVG. `?compact` is the picture alone, and `?numbered` labels the pieces."""
    sighting = public.shown(snapshot.game, koan)
    return svg(sighting.public_facts if sighting else None)


@blueprint.get("/koans/<koan>/facts")
def public_facts(snapshot: AnySnapshot, koan: str) -> Response:
    """What the public drawing shows, as `koan` and `notation`, for building another koan from it."""
    sighting = public.shown(snapshot.game, koan)
    if not sighting or not (facts := sighting.public_facts):
        raise NotFound("That koan’s pieces are not on record; build yours from nothing.")
    return jsonify(koan=facts.likeliest, notation=facts.notation)


@blueprint.get("/student/koans/<koan>/photo")
def students_photo(table: AnyTable, koan: str) -> Response:
    """The JPEG of a student's own unmarked koan."""
    sighting = student_permissions.find_own(table.snapshot.game, access.require_seat(table.snapshot), koan)
    return jpeg(table, sighting.photo if sighting else None)


@blueprint.get("/student/koans/<koan>/drawing")
def students_drawing(snapshot: AnySnapshot, koan: str) -> Response:
    """The SVG of a student's own unmarked koan."""
    sighting = student_permissions.find_own(snapshot.game, access.require_seat(snapshot), koan)
    return svg(student_permissions.own_facts(snapshot.game, sighting) if sighting else None)


@blueprint.get("/master/koans/<koan>/photo")
def masters_photo(table: MastersTable, koan: str) -> Response:
    """Any koan's JPEG."""
    sighting = table.snapshot.game.round.find(koan)
    return jpeg(table, sighting.photo if sighting else None)


@blueprint.get("/master/koans/<koan>/drawing")
def masters_drawing(table: MastersTable, koan: str) -> Response:
    """Any koan's SVG. `?highlight=0-2` rings those pieces."""
    marked = frozenset(map(int, re.findall(r"[0-9]{1,3}", request.args.get("highlight", ""))))
    sighting = table.snapshot.game.round.find(koan)
    return svg(sighting.facts if sighting else None, marked)


@blueprint.get("/master/pictures/<picture>")
def overview(table: MastersTable, picture: str) -> Response:
    """A whole picture."""
    return jpeg(table, picture)


def svg(facts: Facts | None, highlight: frozenset[int] = frozenset()) -> Response:
    """A browser may keep it if the address has the drawing's digest as `v`."""
    if not facts:
        raise NotFound(_NONE)
    drawn = drawing(facts.koan, highlight, "compact" in request.args, facts.bearing_deg, "numbered" in request.args)
    return _image(drawn, "image/svg+xml", keep=request.args.get("v") == facts.digest)


def jpeg(table: LiveTable, photo_id: str | None) -> Response:
    content = services().store.photo(table.code, photo_id) if photo_id else None
    if not content:
        raise NotFound(_NONE)
    return _image(content, "image/jpeg", keep=True)


def _image(content: bytes | str, mimetype: str, keep: bool) -> Response:
    return Response(content, mimetype=mimetype, headers={"Cache-Control": "private, max-age=86400"} if keep else {})
