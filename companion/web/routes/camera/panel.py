"""The camera's panel and its buttons, and the link that makes a phone a table's camera."""

import json
from dataclasses import asdict
from functools import partial
from typing import Annotated
from urllib.parse import urlsplit

from flask import Response, current_app, jsonify, render_template, request
from werkzeug.exceptions import Conflict, Forbidden, NotFound

from companion.game.moves import camera as watching
from companion.service.cameras.camera import CameraService
from companion.service.cameras.collection import Camera
from companion.service.fields import OptionalText, Text
from companion.service.tables import LiveTable, Snapshot
from companion.system.addresses import is_loopback, url
from companion.web.http import access
from companion.web.http.context import Json, app, services
from companion.web.http.moves import as_master
from companion.web.phone import PATH
from companion.web.routes.play.updates import once_changed
from companion.web.routes.play.views import digest_of
from companion.web.routing import AnyTable, MastersTable, Routes, table_passing

blueprint = Routes("camera", __name__, url_prefix="/api/tables/<code>/camera")
_SAY_NOTHING_OF_KOANS = ("starting", "idle", "paused", "ended", "unset", "failed")


def _offered(table: LiveTable) -> list[Camera]:
    if not (cameras := services().cameras.offered_to(table)):
        raise NotFound("This table has no camera; use a phone as one, or start the server with --camera.")
    return cameras


def _require_runs_table(snapshot: Snapshot) -> None:
    if not snapshot.runs_table(access.device()):
        raise Forbidden("Only the master may work the camera; use the master’s device.")


RunTable = Annotated[LiveTable, partial(table_passing, _require_runs_table)]


def _serving(table: LiveTable) -> Camera:
    if not (camera := next((each for each in _offered(table) if each.table is table), None)):
        raise Conflict("The camera is not watching this table; tap “Watch this table” first.")
    return camera


def _view(table: LiveTable) -> Json:
    offered = _offered(table)
    _require_runs_table(table.snapshot)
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
    is_rough = status.may_read and setup is not None and not setup.knows_sizes
    needs_pieces = (is_rough or status.state in ("unset", "lost", "view")) and camera.setups.follows_pieces
    may = {"read": status.may_read, "trust": status.state == "lost", "from-pieces": needs_pieces}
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
def panel(table: AnyTable) -> Response:
    """Gives `state`, `text`, `trouble`, `may` (the actions on offer), `alerts` and `html`.

    It waits with `?after=TAG`.
    """

    def render() -> tuple[str, Json]:
        view = _view(table)
        template = current_app.jinja_env.get_template("camera/state.html")
        html = template.render(view, api=f"/api/tables/{table.code}").strip()
        return digest_of(json.dumps(view)), {**view, "html": html}

    return once_changed(table, render)


@blueprint.post("/read")
def read_now(table: RunTable) -> None:
    """Reads the table now."""
    camera = _serving(table)
    access.count_work()
    camera.service.read_now()


@blueprint.post("/trust")
def trust(table: RunTable) -> None:
    """Says that the camera has not been moved."""
    _serving(table).service.trust()


@blueprint.post("/from-pieces")
def from_pieces(table: RunTable) -> None:
    """Sets the camera up from a small, a medium and a large piece in view, unless it was calibrated by the sheet."""
    camera = _serving(table)
    if not camera.service.setups.follows_pieces:
        raise Forbidden("This camera has a calibration of the host’s; ask the host to set it up again.")
    access.count_work()
    camera.calibration.from_pieces()


@blueprint.post("/use")
def use(table: RunTable, *, camera: OptionalText = None) -> None:
    """Takes a camera for this table. `camera` is one of the panel's `choices`, or else the first that is free."""
    _offered(table)
    services().cameras.claim(table, access.device(), camera)


@blueprint.post("/release")
def release(table: RunTable) -> None:
    """Lets the camera go."""
    for camera in _offered(table):
        camera.service.assignment.release(table)


@blueprint.post("/dismiss")
def dismiss(table: MastersTable, *, alert: Text) -> Response:
    """Dismisses an alert, for the master only."""
    raised = [each.id for each in _serving(table).service.alerts(table)]
    return as_master(table, lambda _: watching.dismiss(alert, raised))


@blueprint.post("/renew")
def renew(table: MastersTable, *, koan: Text) -> None:
    """Breaks a disturbed koan down and offers its pieces as a new one, for the master only."""
    _serving(table).service.renew(koan)


@blueprint.post("/phone")
def link(table: RunTable) -> Response:
    """Gives the `link` that makes a phone this table's camera. Its fragment, which reaches no log, is the phone's key.

    With that as its bearer token, a program may POST a JPEG, or nothing as a sign of life, to
    `/camera/frame?sender=ANY_ID` at the link's address, adding `&moving` unless the picture is at rest. The reply has
    `headline`, `text` and `wants_frame`.
    """
    path = f"{PATH}/#{services().cameras.phone_key(table)}"
    site = access.site()
    if https := app().https:
        site = url(urlsplit(site).hostname or "", https.open(), "https")
    html = render_template(
        "phone/pairing.html",
        api=f"/api/tables/{table.code}",
        link=site + path,
        # A browser takes its own computer for secure.
        here=path if is_loopback(urlsplit(request.host_url).hostname or "") else site + path,
        place=urlsplit(site).hostname,
        warns=bool(https),
    )
    return jsonify(link=site + path, html=html)


@blueprint.post("/phone/withdraw")
def withdraw(table: RunTable) -> None:
    """Voids the link."""
    services().cameras.withdraw(table)
