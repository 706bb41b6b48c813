"""The routes that concern the computer and not a game. All but the health check are the host's."""

import shutil
import time
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from flask import Response, jsonify
from werkzeug.exceptions import NotFound

from companion.service.fields import ListOf, Whole
from companion.store.copies.restoring import delete_set_aside, is_waiting, set_aside
from companion.system.addresses import local_name
from companion.system.machine import correct_clock, shut_down
from companion.system.watchdog import HEALTH_PATH
from companion.web.http import access
from companion.web.http.context import Json, app, services
from companion.web.join_card import join_card
from companion.web.routing import Routes

blueprint = Routes("machine", __name__)
_Codes = Annotated[tuple[str, ...], ListOf(str, "the codes of those whose photos are to be erased")]


@blueprint.app_template_global()
def machine_status() -> Json:
    store = services().store
    return {
        "managed": bool(services().machine.helper),
        "now": int(time.time()),
        "free_bytes": shutil.disk_usage(store.folder).free,
        "photo_bytes": sum(store.photo_bytes().values()),
        "most_photo_bytes": store.photos.allowance,
    }


@blueprint.app_template_global()
def machine_concerns() -> Json:
    """What the host has to decide or should know about the hotspot and the data folder."""
    store = services().store
    hotspot = services().machine.hotspot
    return {
        "devices_on_full_hotspot": hotspot and hotspot.devices_if_full(),
        "to_erase": services().host.photos_to_erase(),
        "is_short": store.photos.is_short(),
        "unpurged": store.erasures.problem,
        "restore_waits": is_waiting(store.folder),
        "set_aside": [path.name for path in set_aside(store.folder)],
    }


@blueprint.get(HEALTH_PATH)
def health() -> Response:
    """Gives `{"ok": true}` if the database answers."""
    services().store.database.read("SELECT 1")
    return jsonify(ok=True)


@blueprint.get("/host/card")
def card() -> str:
    """The join card."""
    if app().hosting:
        return join_card(access.join_url("/start"), None, None, 0)
    port = urlsplit(access.site()).port or 80
    address = access.join_url("/") if access.is_reachable() else None
    return join_card(address, local_name(port) if services().machine.helper else None, services().machine.hotspot, port)


@blueprint.get("/api/host/machine")
def status() -> Response:
    """Gives the machine's state."""
    return jsonify(machine_status())


@blueprint.post("/api/host/machine/erase-photos")
def erase_photos(*, tables: _Codes) -> None:
    """`tables` are the codes that the host was shown, though others may be older by now."""
    services().host.erase_photos_of(tables)


@blueprint.post("/api/host/machine/delete-set-aside")
def delete_what_was_set_aside() -> None:
    """Deletes the folders in which restores have left what they replaced."""
    delete_set_aside(services().store.folder)


def _helper() -> Path:
    if not (found := services().machine.helper):
        raise NotFound("Only a server set up by the Pi’s installer can do that; use the computer’s own controls.")
    return found


@blueprint.post("/api/host/machine/shutdown")
def stop() -> Response:
    shut_down(_helper())
    return jsonify(stopping=True)


@blueprint.post("/api/host/machine/clock", check=_helper)
def set_clock(*, now: Annotated[int, Whole(2**53)]) -> Response:
    """`now` is in seconds since 1970."""
    return jsonify(set=correct_clock(_helper(), now))
