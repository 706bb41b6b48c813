"""The camera's panel, and its buttons."""

import hashlib
import json
from dataclasses import asdict

from flask import Blueprint, Response, current_app
from werkzeug.exceptions import Conflict, Forbidden, NotFound

from companion.game.moves import camera as watching
from companion.service.cameras.camera import CameraService
from companion.service.cameras.collection import Camera
from companion.service.fields import OptionalText, RequestBody
from companion.service.tables import LiveTable
from companion.web.http import access
from companion.web.http.bodies import Body, with_body
from companion.web.http.context import Json, services
from companion.web.http.moves import as_master, masters_table, saved
from companion.web.routes.play.requests import OfAlert, OfKoan
from companion.web.routes.play.updates import once_changed

blueprint = Blueprint("camera", __name__, url_prefix="/api/tables/<code>/camera")
_SAY_NOTHING_OF_KOANS = ("starting", "idle", "paused", "ended", "unset", "failed")


class UseCamera(RequestBody):
    """`camera` is one of the panel's `choices`, or else the first that is free."""

    camera: OptionalText = None


@blueprint.app_template_global()
def table_has_camera(code: str) -> bool:
    table = services().tables.find(code)
    return bool(table and services().cameras.offered_to(table))


def _offered(table: LiveTable) -> list[Camera]:
    if not (cameras := services().cameras.offered_to(table)):
        raise NotFound("This table has no camera; use a phone as one, or start the server with --camera.")
    return cameras


def run_by_device(table: LiveTable) -> LiveTable:
    if not table.snapshot.runs_table(access.device()):
        raise Forbidden("Only the master may work the camera; use the master’s device.")
    return table


def _serving(table: LiveTable) -> Camera:
    if not (camera := next((each for each in _offered(table) if each.table is table), None)):
        raise Conflict("The camera is not watching this table; tap “Watch this table” first.")
    return camera


def _view(table: LiveTable) -> Json:
    offered = _offered(table)
    run_by_device(table)
    camera = next((each for each in offered if each.table is table), None)
    others = [{"id": each.id, "name": each.name} for each in offered if len(offered) > 1]
    if camera:
        camera.service.assignment.keep_for(table)
        return {**_state(table, camera.service), "camera": camera.id, "phone": bool(camera.phone), "choices": []}
    free = any(each.service.assignment.is_free_for(access.device()) for each in offered)
    text = "The camera is not watching this table." if free else "The camera is watching another game."
    state = {"state": "elsewhere", "text": text, "trouble": False, "may": ["use"], "alerts": []}
    return {**state, "camera": None, "phone": False, "choices": others}


def _state(table: LiveTable, camera: CameraService) -> Json:
    """A student sees what the camera waits for only once someone has called: until then nothing reacts to a koan."""
    snapshot = table.snapshot
    is_master = snapshot.is_master(access.device())
    status = camera.status
    setup = camera.setup
    if not (is_master or snapshot.game.round.call or status.state in _SAY_NOTHING_OF_KOANS):
        text = "The camera is watching. Build a koan, take your hands away, and call."
        return {"state": "watching", "text": text, "trouble": False, "may": ["release", "read"], "alerts": []}
    koans = snapshot.game.round.koans
    is_rough = status.state in ("unset", "lost", "view") or (
        status.may_read and setup is not None and not setup.knows_sizes
    )
    may = {"read": status.may_read, "trust": status.state == "lost", "from-pieces": is_rough and camera.follows_pieces}
    return {
        "state": status.state,
        "text": status.text,
        "trouble": status.is_trouble,
        "may": ["release", *(action for action, is_offered in may.items() if is_offered)],
        "alerts": [
            {**asdict(each), "number": koans[each.koan].number, "photo": koans[each.koan].sighting.photo is not None}
            for each in (camera.alerts(table) if is_master else ())
            if each.koan in koans
        ],
    }


@blueprint.get("")
def panel(code: str) -> Response:
    """Gives `state`, `text`, `trouble`, `may` (the actions on offer), `alerts` and `html`.

    It waits with `?after=TAG`.
    """
    table = access.table_at(code)

    def render() -> tuple[str, Json]:
        view = _view(table)
        template = current_app.jinja_env.get_template("camera/state.html")
        html = template.render(view, api=f"/api/tables/{table.code}").strip()
        return hashlib.sha256(json.dumps(view).encode()).hexdigest()[:10], {**view, "html": html}

    return once_changed(table, render)


@blueprint.post("/read")
def read_now(code: str) -> Response:
    """Reads the table now."""
    camera = _serving(run_by_device(access.table_at(code)))
    access.count_work()
    camera.service.read_now()
    return saved()


@blueprint.post("/trust")
def trust(code: str) -> Response:
    """Says that the camera has not been moved."""
    _serving(run_by_device(access.table_at(code))).service.trust()
    return saved()


@blueprint.post("/from-pieces")
def from_pieces(code: str) -> Response:
    """Sets the camera up from a small, a medium and a large piece in view, unless it was calibrated by the sheet."""
    camera = _serving(run_by_device(access.table_at(code)))
    if not camera.service.follows_pieces:
        raise Forbidden("This camera has a calibration of the host’s; ask the host to set it up again.")
    access.count_work()
    camera.calibration.from_pieces()
    return saved()


@blueprint.post("/use")
@with_body
def use(code: str, body: Body[UseCamera]) -> Response:
    """Takes a camera for this table."""
    _offered(table := run_by_device(access.table_at(code)))
    services().cameras.claim(table, access.device(), body().camera)
    return saved()


@blueprint.post("/release")
def release(code: str) -> Response:
    """Lets the camera go."""
    table = run_by_device(access.table_at(code))
    for camera in _offered(table):
        camera.service.assignment.release(table)
    return saved()


@blueprint.post("/dismiss")
@with_body
def dismiss(code: str, body: Body[OfAlert]) -> Response:
    """Dismisses an alert, for the master only."""
    table = masters_table(code)
    alert = body().alert
    raised = [each.id for each in _serving(table).service.alerts(table)]
    return as_master(table, lambda _: watching.dismiss(alert, raised))


@blueprint.post("/renew")
@with_body
def renew(code: str, body: Body[OfKoan]) -> Response:
    """Breaks a disturbed koan down and offers its pieces as a new one, for the master only."""
    table = masters_table(code)
    koan = body().koan
    _serving(table).service.renew(koan)
    return saved()
