"""Reading a table, and waiting for it to change.

A client sends the tag of what it has, and the reply waits until that role's view differs. So a phone that slept
catches up with its next request, and a step that a role may not see does not even end its wait.
"""

import time
from collections.abc import Callable

from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import NotFound

from companion.game.public import Json
from companion.rules import Style
from companion.web import access
from companion.web.fields import Fields
from companion.web.services import services
from companion.web.tables import NO_TABLE, LiveTable
from companion.web.views import Role, Watch

blueprint = Blueprint("watching", __name__, url_prefix="/api/tables/<code>/<any(master, student, screen):role>")
_LOOK_FOR_HANG_UP_S = 1.0


def watch(code: str, role: str) -> Watch:
    chosen = Fields(request.args)
    style = chosen.word("style", Style, Style.HELPFUL)
    return Watch(access.table_at(code), Role(role), chosen.optional("koan"), style, whole="whole" in request.args)


@blueprint.get("")
def view(code: str, role: str) -> Response:
    watching = watch(code, role)
    return once_changed(watching.table, watching.as_json)


@blueprint.get("/parts")
def parts(code: str, role: str) -> Response:
    watching, had = watch(code, role), request.args.get("after", "").split(".")

    def look() -> tuple[str, Json]:
        found = watching.as_parts()
        digests = [digest for digest, _ in found.values()]
        known = dict(zip(found, had, strict=False))
        changed = {name: html for name, (digest, html) in found.items() if known.get(name) != digest}
        return ".".join(digests), {"parts": changed}

    return once_changed(watching.table, look)


def once_changed(table: LiveTable, look: Callable[[], tuple[str, Json]]) -> Response:
    """Answers with `look`'s body as soon as its tag differs from the request's `after`, or with 204 in the end."""
    after, beat = request.args.get("after"), table.beat
    tag, body = look()
    if tag != after:
        return jsonify(tag=tag, **body)
    if not services().watchers.acquire(blocking=False):
        return Response(status=204, headers={"Retry-After": "2"})
    try:
        end = time.monotonic() + services().limits.wait_s
        hung_up = request.environ.get("waitress.client_disconnected", lambda: False)
        while tag == after and (left := end - time.monotonic()) > 0 and not (hung_up() or services().tables.closing):
            if table.wait(beat, min(left, _LOOK_FOR_HANG_UP_S)):
                if table.deleted:
                    raise NotFound(NO_TABLE)
                beat = table.beat
                tag, body = look()
    finally:
        services().watchers.release()
    if tag != after:
        return jsonify(tag=tag, **body)
    # If the app could not save a step of its own, as on a full disk, it tries again.
    table.prompt()
    return Response(status=204)
