"""The demo's tables and pictures."""

from collections.abc import Callable

from flask import Response, jsonify
from werkzeug.exceptions import NotFound

from companion.service.fields import Text
from companion.service.photos import draft_moves
from companion.service.photos.cropped_koans import CroppedKoans
from companion.service.tables import LiveTable
from companion.web.http import access
from companion.web.http.context import app, services
from companion.web.http.moves import as_master, as_student
from companion.web.routes.play.pages import live_page
from companion.web.routes.play.views import PageView, Role
from companion.web.routing import MastersTable, Routes, StudentsTable

blueprint = Routes("demo", __name__)


@blueprint.get("/demo")
def aid() -> str:
    """This device's demo of the master's aid, made on its first visit."""
    table = services().demo.aid_of(access.device()) or _open(services().demo.open_aid)
    return live_page(PageView(table, Role.MASTER))


@blueprint.post("/api/demo/round")
def open_round() -> tuple[Response, int]:
    """With `--demo`, opens a demo round. Gives 201 and `code`."""
    return jsonify(code=_open(services().demo.open_round).code), 201


@blueprint.post("/api/demo/solo")
def open_solo() -> tuple[Response, int]:
    """With `--demo`, opens a round against the app. Gives 201 and `code`."""
    return jsonify(code=_open(services().demo.open_solo).code), 201


@blueprint.post("/api/tables/<code>/master/demo-picture")
def picture(table: MastersTable, *, name: Text) -> Response:
    """Reads one of the demo's pictures, at a demo table only."""
    cropped = _asked_picture(table, name)
    return as_master(table, lambda snapshot: draft_moves.with_picture(snapshot, cropped))


@blueprint.post("/api/tables/<code>/student/demo-picture")
def students_picture(table: StudentsTable, *, name: Text) -> Response:
    """As the master's, but its koans go on the bench."""
    cropped = _asked_picture(table, name)
    return as_student(table, lambda me: draft_moves.bring_picture(me, cropped))


def _open(opener: Callable[[str, str | None], LiveTable]) -> LiveTable:
    if not app().demo:
        raise NotFound("This server has no demo; start it with --demo.")
    access.require_may_open_table()
    return opener(access.device(), access.request_key())


def _asked_picture(table: LiveTable, name: str) -> CroppedKoans:
    if not table.snapshot.record.demo:
        raise NotFound("The demo pictures are for demo tables; give a picture of your own table.")
    access.count_work()
    return services().demo.picture_for(table, name)
