"""The routes that concern the computer and not a game. All but the health check are the host's."""

import shutil
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, Response, jsonify, render_template
from werkzeug.exceptions import NotFound

from companion.game.public import Json
from companion.store.errors import UnreadableError
from companion.store.restoring import is_waiting
from companion.system import photo_allowance, pi_helper
from companion.system.addresses import local_name
from companion.system.machine import machine
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.hosting import hosting
from companion.web.http.invitations import HEALTH_PATH
from companion.web.http.moves import saved
from companion.web.join_card import join_card
from companion.web.routes.host import erase_photos_of
from koan.errors import InputError

blueprint = Blueprint("machine", __name__)
#: Phones and computers that are right differ by less than this.
CLOCK_SLACK_S = 120
_EARLIEST, _LATEST = (int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (2025, 2100))


@blueprint.app_template_global()
def machine_status() -> Json:
    store = services().store
    return {
        "managed": bool(machine().helper),
        "now": int(time.time()),
        "free_bytes": shutil.disk_usage(store.folder).free,
        "photo_bytes": sum(store.photo_bytes().values()),
        "most_photo_bytes": machine().photo_bytes,
    }


@blueprint.app_template_global()
def storage_concerns() -> Json:
    """What the host has to decide or should know about the data folder."""
    store = services().store
    return {
        "to_erase": photo_allowance.to_erase(store),
        "is_short": store.photos.is_short(),
        "unpurged": store.erasures.problem,
        "restore_waits": is_waiting(store.folder),
    }


@blueprint.get(HEALTH_PATH)
def health() -> Response:
    services().store.database.read("SELECT 1")
    return jsonify(ok=True)


@blueprint.get("/host/card")
def card() -> str:
    if not services().store.is_host(access.device()):
        return render_template("host/sign_in.html")
    if hosting():
        return join_card(access.join_url("/start"), None, None, 0)
    port = urlsplit(access.site()).port or 80
    address = access.join_url("/") if access.is_reachable() else None
    return join_card(address, local_name(port) if machine().helper else None, machine().hotspot, port)


@blueprint.get("/api/host/machine")
def status() -> Response:
    access.require_host()
    return jsonify(machine_status())


@blueprint.post("/api/host/machine/erase-photos")
def erase_photos() -> Response:
    """Only those of the `tables` that the host was shown, though others may be older by now."""
    access.require_host()
    using, agreed = services(), Fields.posted().raw("tables")
    if not isinstance(agreed, list) or not all(isinstance(code, str) for code in agreed):
        raise InputError("Give tables as a list of the codes of those whose photos are to be erased.")
    try:
        for code in using.store.photo_bytes().keys() & agreed:
            # A table may have been deleted meanwhile. One whose log cannot be read must not hold up the rest.
            with suppress(NotFound, UnreadableError):
                if table := using.tables.find(code):
                    erase_photos_of(table)
    finally:
        using.store.erasures.purge()
    return saved()


@blueprint.post("/api/host/machine/shutdown")
def shut_down() -> Response:
    pi_helper.shut_down(_hosts_helper())
    return jsonify(stopping=True)


@blueprint.post("/api/host/machine/clock")
def set_clock() -> Response:
    socket, now = _hosts_helper(), Fields.posted().number("now", most=2**53)
    if not _EARLIEST <= now < _LATEST:
        raise InputError("This device’s own date is wrong; correct it in its settings, and reload the page.")
    return jsonify(set=abs(now - time.time()) > CLOCK_SLACK_S and pi_helper.set_clock(socket, now))


def _hosts_helper() -> Path:
    access.require_host()
    found = machine().helper
    if not found:
        raise NotFound("Only a server set up by the Pi’s installer can do that; use the computer’s own controls.")
    return found
