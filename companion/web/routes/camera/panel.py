"""The camera's panel, and its buttons."""

import hashlib
import json
from dataclasses import asdict

from flask import Blueprint, Response, current_app
from werkzeug.exceptions import Conflict, Forbidden, NotFound

from companion.game.moves import camera as watching
from companion.game.public import Json
from companion.service.cameras.camera import CameraService, running_camera
from companion.service.cameras.status import Notice
from companion.service.tables import LiveTable
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import as_master, masters_table, saved
from companion.web.routes.play.updates import once_changed

blueprint = Blueprint("camera", __name__, url_prefix="/api/tables/<code>/camera")
_SAY_NOTHING_OF_KOANS = ("starting", "idle", "paused", "ended", "unset", "failed")


def _camera() -> CameraService:
    if not (camera := running_camera()):
        raise NotFound("This server has no camera; start it with --camera, or give pictures by hand.")
    return camera


def _kept(table: LiveTable) -> LiveTable:
    if not table.snapshot.keeps_table(access.device()):
        raise Forbidden("Only the master may work the camera; use the master’s device.")
    return table


def _serving(table: LiveTable) -> CameraService:
    if (camera := _camera()).assignment.table is not table:
        raise Conflict("The camera is not watching this table; tap “Watch this table” first.")
    return camera


def _alerts(camera: CameraService, table: LiveTable) -> list[Notice]:
    now = table.snapshot.game.round
    standing = [each for each in camera.notices if each.koan in now.koans and now.koans[each.koan].on_table]
    return [] if now.over else [each for each in standing if each.id not in now.dismissed]


def _view(table: LiveTable) -> Json:
    """A student sees what the camera waits for only once someone has called: until then nothing reacts to a koan."""
    camera, snapshot = _camera(), _kept(table).snapshot
    is_master, status = snapshot.is_master(access.device()), camera.status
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
            for each in (_alerts(camera, table) if is_master else ())
            if each.koan in koans
        ],
    }


@blueprint.get("")
def panel(code: str) -> Response:
    table = access.table_at(code)

    def look() -> tuple[str, Json]:
        view = _view(table)
        template = current_app.jinja_env.get_template("camera/state.html")
        html = template.render(view, api=f"/api/tables/{table.code}").strip()
        return hashlib.sha256(json.dumps(view).encode()).hexdigest()[:10], {**view, "html": html}

    return once_changed(table, look)


@blueprint.post("/read")
def read_now(code: str) -> Response:
    camera = _serving(_kept(access.table_at(code)))
    access.count_work()
    camera.read_now()
    return saved()


@blueprint.post("/trust")
def trust(code: str) -> Response:
    _serving(_kept(access.table_at(code))).trust()
    return saved()


@blueprint.post("/use")
def use(code: str) -> Response:
    table = _kept(access.table_at(code))
    if not table.snapshot.game.settings.pyramids:
        raise Conflict("The camera reads only pyramids; give this table its pictures by hand.")
    _camera().assignment.claim(table, access.device())
    return saved()


@blueprint.post("/release")
def release(code: str) -> Response:
    _camera().assignment.release(_kept(access.table_at(code)))
    return saved()


@blueprint.post("/dismiss")
def dismiss(code: str) -> Response:
    table, alert = masters_table(code), Fields.posted().text("alert")
    raised = [each.id for each in _alerts(_serving(table), table)]
    return as_master(table, lambda now: watching.dismiss(alert, raised))


@blueprint.post("/renew")
def renew(code: str) -> Response:
    table, koan = masters_table(code), Fields.posted().text("koan")
    camera = _serving(table)
    if not any(each.koan == koan and each.kind == "disturbed" for each in camera.notices):
        raise Conflict("That koan is not disturbed now; see the panel as it is.")
    camera.renew(koan)
    return saved()
