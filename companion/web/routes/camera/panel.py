"""The camera's panel, and its buttons."""

import hashlib
import json
from dataclasses import asdict

from flask import Blueprint, Response, current_app
from werkzeug.exceptions import Conflict, Forbidden, NotFound

from companion.game.moves import camera as watching
from companion.service.cameras.camera import CameraService
from companion.service.tables import LiveTable
from companion.web.http import access
from companion.web.http.bodies import Body, with_body
from companion.web.http.context import Json, services
from companion.web.http.moves import as_master, masters_table, saved
from companion.web.routes.play.requests import OfAlert, OfKoan
from companion.web.routes.play.updates import once_changed

blueprint = Blueprint("camera", __name__, url_prefix="/api/tables/<code>/camera")
_SAY_NOTHING_OF_KOANS = ("starting", "idle", "paused", "ended", "unset", "failed")


def _camera() -> CameraService:
    if not (camera := services().camera):
        raise NotFound("This server has no camera; start it with --camera, or give pictures by hand.")
    return camera


def _run_by_device(table: LiveTable) -> LiveTable:
    if not table.snapshot.runs_table(access.device()):
        raise Forbidden("Only the master may work the camera; use the master’s device.")
    return table


def _serving(table: LiveTable) -> CameraService:
    if (camera := _camera()).assignment.table is not table:
        raise Conflict("The camera is not watching this table; tap “Watch this table” first.")
    return camera


def _view(table: LiveTable) -> Json:
    """A student sees what the camera waits for only once someone has called: until then nothing reacts to a koan."""
    camera = _camera()
    snapshot = _run_by_device(table).snapshot
    is_master = snapshot.is_master(access.device())
    status = camera.status
    if camera.assignment.table is not table:
        free = camera.assignment.is_free_for(access.device())
        text = "The camera is not watching this table." if free else "The camera is watching another game."
        return {"state": "elsewhere", "text": text, "trouble": False, "may": ["use"], "alerts": []}
    if not (is_master or snapshot.game.round.call or status.state in _SAY_NOTHING_OF_KOANS):
        text = "The camera is watching. Build a koan, take your hands away, and call."
        return {"state": "watching", "text": text, "trouble": False, "may": ["release", "read"], "alerts": []}
    koans = snapshot.game.round.koans
    return {
        "state": status.state,
        "text": status.text,
        "trouble": status.is_trouble,
        "may": ["release", *["read"] * status.may_read, *["trust"] * (status.state == "lost")],
        "alerts": [
            {**asdict(each), "number": koans[each.koan].number, "photo": koans[each.koan].sighting.photo is not None}
            for each in (camera.alerts(table) if is_master else ())
            if each.koan in koans
        ],
    }


@blueprint.get("")
def panel(code: str) -> Response:
    table = access.table_at(code)

    def render() -> tuple[str, Json]:
        view = _view(table)
        template = current_app.jinja_env.get_template("camera/state.html")
        html = template.render(view, api=f"/api/tables/{table.code}").strip()
        return hashlib.sha256(json.dumps(view).encode()).hexdigest()[:10], {**view, "html": html}

    return once_changed(table, render)


@blueprint.post("/read")
def read_now(code: str) -> Response:
    camera = _serving(_run_by_device(access.table_at(code)))
    access.count_work()
    camera.read_now()
    return saved()


@blueprint.post("/trust")
def trust(code: str) -> Response:
    _serving(_run_by_device(access.table_at(code))).trust()
    return saved()


@blueprint.post("/use")
def use(code: str) -> Response:
    table = _run_by_device(access.table_at(code))
    _camera().assignment.claim(table, access.device())
    return saved()


@blueprint.post("/release")
def release(code: str) -> Response:
    _camera().assignment.release(_run_by_device(access.table_at(code)))
    return saved()


@blueprint.post("/dismiss")
@with_body
def dismiss(code: str, body: Body[OfAlert]) -> Response:
    table = masters_table(code)
    alert = body().alert
    raised = [each.id for each in _serving(table).alerts(table)]
    return as_master(table, lambda _: watching.dismiss(alert, raised))


@blueprint.post("/renew")
@with_body
def renew(code: str, body: Body[OfKoan]) -> Response:
    table = masters_table(code)
    koan = body().koan
    _serving(table).renew(koan)
    return saved()
