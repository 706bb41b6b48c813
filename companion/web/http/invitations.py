"""Lets only invited devices into a hosted server. The check precedes every route, so a new one is closed by default."""

from urllib.parse import quote, urlencode

from flask import Response, make_response, redirect, render_template, request
from werkzeug.exceptions import Forbidden, MisdirectedRequest
from werkzeug.wrappers import Response as AnyResponse

from companion.system.watchdog import HEALTH_PATH
from companion.web.http import access
from companion.web.http.context import app
from companion.web.http.hosting import INVITE, Hosting

#: The prefix makes a browser refuse this cookie unless it came from this very name, over HTTPS.
COOKIE = "__Host-zendo_invitation"
HEADER = "X-Invitation"
#: What the host needs to sign in. None of them tells of a game.
OPEN_PATHS = frozenset({"/host", "/api/host/sign-in", "/api/token"})


def require_invitation() -> AnyResponse | None:
    if not (hosting := app().hosting) or request.path == HEALTH_PATH:
        return None
    # The server drops both headers unless they came from the proxy. Without the second, all would share one limit.
    if not request.is_secure or "X-Forwarded-For" not in request.headers:
        raise MisdirectedRequest(
            f"Open {hosting.site} instead; if you did, the host must have the proxy send X-Forwarded-For and "
            "X-Forwarded-Proto, and give its address with --proxy."
        )
    if request.endpoint == "static":
        return None
    is_page = request.method == "GET" and not request.path.startswith("/api/")
    offered = request.args.get(INVITE) if is_page else None
    if offered is not None and hosting.accepts(offered):
        return _accept(hosting)
    held = request.headers.get(HEADER) or request.cookies.get(COOKIE, "")
    if request.path in OPEN_PATHS or hosting.accepts(held) or access.is_host():
        return None
    if offered is not None:
        access.try_code(lambda: False)
    if is_page:
        return _uninvited(refused=offered is not None or bool(held))
    raise Forbidden("This server is for invited players; open the invitation link, or ask the host for a new one.")


def _others() -> list[tuple[str, str]]:
    return [(name, value) for name, value in request.args.items(multi=True) if name != INVITE]


def _accept(hosting: Hosting) -> AnyResponse:
    """Moves the invitation into a cookie, and out of the address bar, which a video call may show."""
    query = urlencode(_others())
    response = redirect(hosting.site + quote(request.path) + (f"?{query}" if query else ""), 303)
    response.set_cookie(COOKIE, hosting.invitation, access.COOKIE_LIFE_S, httponly=True, samesite="Lax", secure=True)
    return response


def _uninvited(refused: bool) -> Response:
    """The same page at every address, so that it does not tell which tables exist."""
    return make_response(render_template("host/uninvited.html", refused=refused, others=_others()), 403)
