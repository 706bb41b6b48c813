"""Keeps a server with no `--public-url` from being open to the internet through a proxy or a forwarded port.

What plainly came through a proxy is refused. Some proxies add nothing to a request, so one that a page has once shown
up is remembered. From its address, and with any other sign of the internet, only those with a code or a role get in.
"""

import logging
import socket
from urllib.parse import urlsplit

from flask import Response, make_response, render_template, request
from werkzeug.exceptions import MisdirectedRequest

from companion.system.addresses import is_distant, is_local_name, is_loopback, is_on_own_network, is_private
from companion.system.local_proxies import is_from_proxy
from companion.web.http import access
from companion.web.http.context import app, services
from companion.web.http.invitations import OPEN_PATHS

_ALWAYS_SERVED = ("static", "machine.health")
#: Only a proxy that stands in front of a server sends these.
_IN_FRONT = (
    "Forwarded",
    "X-Forwarded-Proto",
    "X-Forwarded-Host",
    "X-Forwarded-Port",
    "X-Real-IP",
    "CF-Connecting-IP",
    "True-Client-IP",
)
_THROUGH_PROXY = (
    "This request came through a proxy, and the server would be open to anyone; the host must start it with "
    "--public-url and the HTTPS address that players open."
)
_CODE_NEEDED = (
    "This request may be from the internet, for which the host must start the server with --public-url; until then, "
    "use a table’s or lesson’s code, sign in as the host, or open the address that the server printed."
)


def refuse_outsiders() -> Response | None:
    """Runs before every route, and after `access.authenticate`."""
    if app().hosting or request.endpoint in _ALWAYS_SERVED:
        return None
    peer = request.remote_addr or ""
    if _is_from_another_origin():
        # Only the app's own page can send this header, so no other site can have its visitor's address noted.
        if request.method == "POST" and access.CSRF_HEADER in request.headers and services().host.note_proxy(peer):
            logging.getLogger(__name__).warning("There is a proxy at %s; start the server with --public-url.", peer)
        raise MisdirectedRequest(_THROUGH_PROXY)
    if _is_marked_by_proxy(peer):
        raise MisdirectedRequest(_THROUGH_PROXY)
    if _has_code_or_role():
        return None
    if (port := request.environ.get("REMOTE_PORT")) and is_from_proxy(int(port), int(request.environ["SERVER_PORT"])):
        raise MisdirectedRequest(_THROUGH_PROXY)
    if request.path in OPEN_PATHS or not _may_be_from_outside(peer):
        return None
    if request.method == "GET" and not request.path.startswith("/api/"):
        return make_response(render_template("host/code_needed.html", message=_CODE_NEEDED), 421)
    raise MisdirectedRequest(_CODE_NEEDED)


def own_origin() -> str:
    """Where a page must find itself unless a proxy has passed it on. It is empty where one is meant to."""
    return "" if app().hosting else request.host_url.lower().rstrip("/")


def _is_from_another_origin() -> bool:
    """Whether a browser says that its page's address is not the one that the server was asked at."""
    origin = request.headers.get("Origin", "").lower()
    return origin.startswith(("http://", "https://")) and origin != own_origin()


def _is_marked_by_proxy(peer: str) -> bool:
    """Whether a proxy has left its mark. A school's web filter, passing on requests within its network, is none."""
    headers = request.headers
    is_named_locally = _is_named_locally()
    if any(header in headers for header in _IN_FRONT):
        return True
    if "Via" in headers or "X-Forwarded-For" in headers:
        clients = (each.strip() for each in headers.get("X-Forwarded-For", "").split(","))
        are_local = all(client in ("", "unknown") or is_private(client) for client in clients)
        return is_loopback(peer) or not (is_named_locally and are_local)
    # One that adds no header may speak HTTP/1.0, as nginx does, or pass on the public name.
    return request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0" or (is_loopback(peer) and not is_named_locally)


def _may_be_from_outside(peer: str) -> bool:
    """A proxy that adds nothing either passes on the public name, or puts the server's own in its place."""
    name = _name()
    # A browser sends this only over HTTPS or to its own computer, and the server itself speaks plain HTTP.
    was_secure = "Sec-Fetch-Site" in request.headers and not (is_loopback(name) or name.endswith(".localhost"))
    is_named_publicly = not (_is_named_locally() or is_on_own_network(name))
    return is_distant(peer) or is_named_publicly or was_secure or peer in services().host.proxies


def _is_named_locally() -> bool:
    return is_local_name(name := _name()) or name == socket.gethostname().lower()


def _has_code_or_role() -> bool:
    """Whether the route itself checks a code, or the device has been let in before."""
    if "code" in (request.view_args or ()) or request.endpoint == "pages.by_code":
        return True
    store, device = services().store, access.device()
    return bool(store.is_host(device) or store.tables_of(device) or store.lessons.taught_by(device))


def _name() -> str:
    try:
        return (urlsplit(f"//{request.host}").hostname or "").rstrip(".")
    except ValueError:
        return ""
