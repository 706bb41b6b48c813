"""The gate of a hosted server. It stands before every route, so a new one is closed to strangers by default."""

from urllib.parse import quote, urlencode

from flask import Flask, Response, make_response, redirect, render_template, request
from werkzeug.exceptions import Forbidden, MisdirectedRequest
from werkzeug.wrappers import Response as AnyResponse

from companion.web.context import services
from companion.web.http import access
from companion.web.http.hosting import EXTENSION, INVITE, Hosting

#: The prefix makes a browser refuse this cookie unless it came from this very name, over HTTPS.
COOKIE = "__Host-zendo_invitation"
HEADER = "X-Invitation"
#: What the host needs to sign in. None of them tells of a game.
OPEN_PATHS = frozenset({"/host", "/api/host/sign-in", "/api/token"})
HEALTH_PATH = "/api/health"


def install(app: Flask, hosting: Hosting) -> None:
    app.extensions[EXTENSION] = hosting
    checks = app.before_request_funcs[None]
    checks.insert(checks.index(access.admit) + 1, lambda: _keep(hosting))


def _keep(hosting: Hosting) -> AnyResponse | None:
    if request.path == HEALTH_PATH:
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
        return _welcome(hosting)
    held = request.headers.get(HEADER) or request.cookies.get(COOKIE, "")
    if request.path in OPEN_PATHS or hosting.accepts(held) or services().store.is_host(access.device()):
        return None
    if offered is not None:
        access.try_code(lambda: False)
    if is_page:
        return _uninvited(refused=offered is not None or bool(held))
    raise Forbidden("This server is for invited players; open the invitation link, or ask the host for a new one.")


def _others() -> list[tuple[str, str]]:
    return [(name, value) for name, value in request.args.items(multi=True) if name != INVITE]


def _welcome(hosting: Hosting) -> AnyResponse:
    """Moves the invitation into a cookie, and out of the address bar, which a video call may show."""
    query = urlencode(_others())
    response = redirect(hosting.site + quote(request.path) + (f"?{query}" if query else ""), 303)
    response.set_cookie(COOKIE, hosting.invitation, access.COOKIE_LIFE_S, httponly=True, samesite="Lax", secure=True)
    return response


def _uninvited(refused: bool) -> Response:
    """The same page at every address, so that it does not tell which tables exist."""
    return make_response(render_template("host/uninvited.html", refused=refused, others=_others()), 403)
