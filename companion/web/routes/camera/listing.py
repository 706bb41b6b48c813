"""The host's page of all the cameras, and the choice of one of them on the host's other pages."""

from enum import StrEnum
from typing import Annotated

from flask import Response, jsonify, render_template, request

from companion.service.cameras.collection import MAIN, Camera
from companion.service.cameras.records import Kind
from companion.service.fields import OptionalName, Text, Whole
from companion.web.http.context import Json, services
from companion.web.routing import Routes

blueprint = Routes("cameras", __name__)
_API = "/api/host/cameras"
_WATCHING = "The camera is watching."


def chosen_camera() -> Camera | None:
    """The camera that the address's `camera` names, or else the server's first, if it has any."""
    cameras = services().cameras
    return cameras.get(named) if (named := request.args.get("camera")) else next(iter(cameras.fixed), None)


@blueprint.app_template_global()
def camera_query() -> str:
    """What keeps a link or a request to the camera that this page is about."""
    return f"?camera={camera.id}" if request.args.get("camera") and (camera := chosen_camera()) else ""


@blueprint.app_template_global()
def cameras_not_set_up() -> list[Camera]:
    return [
        each for each in services().cameras.fixed if not each.service.setup and each.service.status.state != "failed"
    ]


class PluggedIn(StrEnum):
    """The kinds that a page may add. Only whoever starts the server can give an address or a file."""

    PI = "pi"
    USB = "usb"


@blueprint.get("/host/cameras")
def page() -> str:
    return render_template("camera/list.html", cameras=_rows())


@blueprint.get(_API)
def listing() -> Response:
    """Gives the `cameras`, each with `id`, `name`, `table`, `state` and `setup`."""
    rows = _rows()
    return jsonify(cameras=rows, html=render_template("camera/rows.html", cameras=rows))


@blueprint.post(_API)
def add(
    *, kind: PluggedIn, number: Annotated[int | None, Whole(99)] = None, name: OptionalName = None
) -> tuple[Response, int]:
    """Adds a camera that is plugged into the server."""
    return jsonify(id=services().cameras.add(Kind(kind), number, name).id), 201


@blueprint.post(f"{_API}/remove")
def remove(*, camera: Text) -> None:
    services().cameras.remove(camera)


def _rows() -> list[Json]:
    return [_row(each) for each in services().cameras.all()]


def _row(camera: Camera) -> Json:
    """The host may be a student, so nothing here reacts to a koan."""
    status = camera.service.status
    setup = camera.service.setup
    table = camera.table
    basis = setup and setup.from_pieces
    is_plain = status.is_watching and not status.is_trouble
    return {
        "id": camera.id,
        "name": camera.name,
        "table": table and {"code": table.code, "name": table.snapshot.record.name},
        "state": "watching" if is_plain else status.state,
        "text": _WATCHING if is_plain else status.text,
        "trouble": status.is_trouble,
        "setup": "none" if not setup else "sheet" if not basis else "pieces" if basis.knows_sizes else "rough",
        "removable": camera.id != MAIN,
    }
