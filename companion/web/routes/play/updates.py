"""Reading a table, and waiting for it to change.

A client sends the tag of what it has, and the reply waits until that role's view differs. So a phone that slept
catches up with its next request, and a step that a role may not see does not even end its wait.
"""

import contextvars
import json
from collections.abc import Callable, Iterable
from typing import TypeAlias
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import Forbidden, NotFound

from companion.game.public import Json
from companion.rules import Style
from companion.service.guess_jobs import countdown
from companion.service.tables import NO_TABLE, LiveTable
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.hosting import hosting
from companion.web.http.update_stream import LOOK_FOR_HANG_UP_S, Listener
from companion.web.routes.play.views import Role, Watch

blueprint = Blueprint("watching", __name__, url_prefix="/api/tables/<code>/<any(master, student, screen):role>")
_STREAM = "text/event-stream"
#: Gives a view's tag and its body.
Look: TypeAlias = Callable[[], tuple[str, Json]]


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
        known = dict(zip(found, had, strict=False))
        had[:] = [digest for digest, _ in found.values()]
        changed = {name: html for name, (digest, html) in found.items() if known.get(name) != digest}
        return ".".join(had), {"parts": changed}

    return once_changed(watching.table, look)


def once_changed(table: LiveTable, look: Look) -> Response:
    """Answers with `look`'s body as soon as its tag differs from the request's `after`, or with 204 in the end.

    A client that is up to date and accepts an event stream gets each body in that, for as long as it would have waited.
    """
    after, beat = request.args.get("after"), table.beat
    tag, body = look()
    if tag != after:
        return jsonify(tag=tag, **body)
    if request.method == "GET" and _STREAM in request.accept_mimetypes.values():
        return _Stream(table, _News(table, look, tag))
    if not services().watchers.acquire(blocking=False):
        return _ask_later(Response())
    try:
        news, seconds_left = _News(table, look, tag), _patience()
        while (left := seconds_left()) > 0:
            before, beat = beat, table.wait(beat, min(left, LOOK_FOR_HANG_UP_S))
            if beat != before and (found := news.next()):
                return jsonify(found)
    finally:
        services().watchers.release()
    # If the app could not save a step of its own, as on a full disk, it tries again.
    table.prompt()
    return Response(status=204)


def _ask_later(response: Response) -> Response:
    response.status_code, response.headers["Retry-After"] = 204, "2"
    return response


def _patience() -> Callable[[], float]:
    """How many more seconds this request may wait: none, once its phone has gone or the server is stopping."""
    seconds_left, tables = countdown(services().limits.wait_s), services().tables
    hung_up = request.environ.get("waitress.client_disconnected", lambda: False)
    return lambda: 0 if hung_up() or tables.closing else seconds_left()


class _News:
    """What a waiting request has not been sent. It is looked up as that request, whichever thread asks."""

    def __init__(self, table: LiveTable, look: Look, tag: str) -> None:
        self._table, self._look, self._tag = table, look, tag
        self._request, self._invitation = contextvars.copy_context(), _invitation()

    def next(self) -> Json | None:
        return self._request.run(self._next)

    def event(self) -> bytes:
        return f"data: {json.dumps(found)}\n\n".encode() if (found := self.next()) else b""

    def _next(self) -> Json | None:
        if self._table.deleted:
            raise NotFound(NO_TABLE)
        if _invitation() != self._invitation:
            raise Forbidden("The invitation has been replaced; ask the host for the new link.")
        before, (self._tag, body) = self._tag, self._look()
        return {"tag": self._tag, **body} if self._tag != before else None


def _invitation() -> str | None:
    return hosted.invitation if (hosted := hosting()) else None


class _Stream(Response):
    """It uses WSGI's `write`, since an iterable could be served only by the request's own thread."""

    def __init__(self, table: LiveTable, news: _News) -> None:
        super().__init__(mimetype=_STREAM, headers={"X-Accel-Buffering": "no"})
        self._table, self._news, self._watchers, self._seconds_left = table, news, services().watchers, _patience()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not self._watchers.acquire(blocking=False):
            return Response.__call__(_ask_later(self), environ, start_response)
        try:
            write = start_response(self.status, self.headers.to_wsgi_list())
            # By this a page knows that nothing on the way holds events back.
            write(b":\n\n")
            self._table.audience.follow(Listener(self._news.event, write), self._seconds_left)
        finally:
            self._watchers.release()
        self._table.prompt()
        return []
