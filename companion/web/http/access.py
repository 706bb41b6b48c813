"""Who is asking, and whether they may.

A device is known by a random token, in a cookie or an Authorization header. The database holds only the token's
signature, beside the seats and tenures that the device has been given.
"""

import hmac
import re
import secrets
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from flask import Response, g, request
from werkzeug.exceptions import Forbidden, NotFound, RequestEntityTooLarge

from companion.service.classroom.lessons import NO_LESSON
from companion.service.history.viewer import Viewer
from companion.service.tables import NO_TABLE, LiveTable, Snapshot
from companion.store.secret import tidy_code
from companion.system.addresses import address_facing, is_loopback, subscriber
from companion.teaching.lessons.model import CODE_LENGTH, Lesson
from companion.web.http.context import app, services

_T = TypeVar("_T")
COOKIE = "zendo_device"
CSRF_HEADER = "X-CSRF-Token"
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)
COOKIE_LIFE_S = 400 * 24 * 3600


def new_token() -> str:
    return secrets.token_urlsafe(32)


def authenticate() -> None:
    """Identifies the device, and applies the limits and the check against forged requests."""
    limits = services().limits
    throttle = app().throttle
    bearer = request.authorization.token if request.authorization and request.authorization.type == "bearer" else None
    offered = bearer or request.cookies.get(COOKIE, "")
    known = bool(_TOKEN.fullmatch(offered))
    g.token = offered if known else new_token()
    g.is_new = not known
    throttle.spend("request", address(), limits.requests_by_address)
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    # A browser never adds a bearer token by itself, so another site cannot make it send one.
    if not known or not (bearer or hmac.compare_digest(request.headers.get(CSRF_HEADER, "").encode(), csrf().encode())):
        raise Forbidden("This page’s security token is missing or out of date; allow cookies, and reload the page.")
    throttle.spend("move", device(), limits.moves_by_device)
    throttle.spend("move", address(), limits.moves_by_address)
    if request.mimetype != "multipart/form-data" and (request.content_length or 0) > limits.json_bytes:
        raise RequestEntityTooLarge


def set_device_cookie(response: Response) -> Response:
    if g.get("is_new") and response.mimetype == "text/html":
        response.set_cookie(COOKIE, g.token, COOKIE_LIFE_S, httponly=True, samesite="Lax", secure=request.is_secure)
    return response


def address() -> str:
    """Whom the limits by address are counted against."""
    client = request.remote_addr or ""
    # waitress takes the end of a forwarded ::ffff:192.0.2.1 for a port, which would give every such client one address.
    return subscriber(request.headers.get("X-Forwarded-For", client) if client == "::ffff" else client)


def site() -> str:
    """The scheme and host at which other people reach the server."""
    if hosted := app().hosting:
        return hosted.site
    opened = urlsplit(request.host_url)
    name = (opened.hostname or "").rstrip(".")
    if is_loopback(name) and (network := app().address):
        return network
    # Android does not dependably resolve such names.
    if name.endswith(".local") and (numeric := address_facing(request.remote_addr or "")):
        return request.host_url.lower().replace(opened.hostname or name, numeric, 1).rstrip("/")
    return request.host_url.rstrip("/")


def is_reachable() -> bool:
    """Whether `site` means anything to another device."""
    return bool(app().hosting) or not is_loopback(urlsplit(site()).hostname or "")


def join_url(path: str) -> str:
    """A page's address for another person. On a hosted server it lets its holder in, so it belongs in no export,
    and on no page that is made to be shown.
    """
    return hosted.link(path) if (hosted := app().hosting) else site() + path


def device() -> str:
    return services().store.secret.sign("device", g.token)


def csrf() -> str:
    return services().store.secret.sign("csrf", g.token)


def request_key() -> str | None:
    """What makes a repeat of this request known as one, if the client gave it a key."""
    key = request.headers.get("Idempotency-Key")
    return services().store.secret.sign("request", g.token, request.path, key)[:32] if key else None


def count_work() -> None:
    app().throttle.spend("work", address(), services().limits.work_by_address)


def try_code(attempt: Callable[[], _T]) -> _T:
    """Runs a check of a typed code, unless this address has been wrong too often. A false result counts as wrong."""
    throttle = app().throttle
    rate = services().limits.wrong_codes_by_address
    throttle.spend("code", address(), rate, cost=0)
    result = attempt()
    if not result:
        throttle.spend("code", address(), rate)
    return result


def table_at(code: str) -> LiveTable:
    """The table with that code. Those who belong there are not shut out by someone else's wrong codes."""
    code = tidy_code(code)
    tables = services().tables
    table = tables.find(code)
    if table and (table.snapshot.is_master(device()) or table.snapshot.seat_of(device())):
        return table
    if not try_code(lambda: table) or not table:
        raise NotFound(NO_TABLE)
    return table


def require_master(snapshot: Snapshot) -> None:
    if not snapshot.is_master(device()):
        raise Forbidden("This device is not the master’s now; use the master’s own, or recover the role with its key.")


def require_seat(snapshot: Snapshot) -> str:
    player = snapshot.seat_of(device())
    if not player:
        raise Forbidden("This device has no seat at the table; join with your name.")
    return player


def require_host() -> None:
    if not is_host():
        raise Forbidden("Only the host may do that; sign in with the host code that the server printed.")


def is_host() -> bool:
    return services().store.is_host(device())


def viewer() -> Viewer:
    return Viewer(services().store, services().classroom, device())


def lesson_at(code: str) -> Lesson:
    return services().classroom.get(_lesson_code(code))


def taught_lesson(code: str, or_hosted: bool = False) -> Lesson:
    return services().classroom.get(taught_code(code, or_hosted))


def taught_code(code: str, or_hosted: bool = False) -> str:
    """The code of a lesson, even a damaged one, for its teacher alone, or with `or_hosted` for the host too."""
    code = _lesson_code(code)
    if not (viewer().teaches(code) or (or_hosted and is_host())):
        raise Forbidden("Only this lesson’s teacher may do that; use their device, or enter the teacher’s key.")
    return code


def _lesson_code(code: str) -> str:
    """A lesson's code, tidied. Pupils' wrong codes do not shut its teacher out, and a wrong length is no try."""
    code = tidy_code(code)
    lessons = services().store.lessons
    if len(code) != CODE_LENGTH or not (viewer().teaches(code) or try_code(lambda: lessons.has(code))):
        raise NotFound(NO_LESSON)
    return code


def require_may_open_table() -> None:
    if not services().host.lets_anyone_open_tables:
        require_host()
    app().throttle.spend("table", address(), services().limits.tables_by_address)
