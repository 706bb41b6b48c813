"""Tells whether a request reached the server through a reverse proxy or a tunnel, and so perhaps from anywhere."""

import socket
from urllib.parse import urlsplit

from werkzeug.wrappers import Request

from companion.system.addresses import is_local_name, is_loopback, is_private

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


def is_passed_on(request: Request) -> bool:
    """Whether it came through a proxy. A school's web filter, passing on requests within its network, is none."""
    headers = request.headers
    name = _name_in(f"//{request.host}")
    is_from_here = is_loopback(request.remote_addr or "")
    is_named_locally = is_local_name(name) or name == socket.gethostname().lower()
    if any(header in headers for header in _IN_FRONT):
        return True
    if "Via" in headers or "X-Forwarded-For" in headers:
        clients = (each.strip() for each in headers.get("X-Forwarded-For", "").split(","))
        are_local = all(client in ("", "unknown") or is_private(client) for client in clients)
        return is_from_here or not (is_named_locally and are_local)
    # A proxy on this computer that adds no header passes on the public name, or else speaks HTTP/1.0 as nginx does.
    # Failing both, a browser still says with each move where its page came from.
    is_old = request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
    origin = _name_in(headers.get("Origin", ""))
    is_from_outside = origin != name and not is_local_name(origin)
    return is_from_here and (is_old or not is_named_locally or is_from_outside)


def _name_in(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""
