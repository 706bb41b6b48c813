"""Gives a table's master the link that makes a phone its camera, and withdraws it."""

from urllib.parse import urlsplit

from flask import Blueprint, Response, jsonify, render_template, request

from companion.system.addresses import is_loopback, url
from companion.web.drawings import qr_uri
from companion.web.http import access
from companion.web.http.context import app, services
from companion.web.http.moves import saved
from companion.web.phone import PATH
from companion.web.routes.camera.panel import run_by_device

blueprint = Blueprint("pairing", __name__, url_prefix="/api/tables/<code>/camera/phone")


@blueprint.post("")
def link(code: str) -> Response:
    """Gives the `link` that makes a phone this table's camera. Its fragment, which reaches no log, is the phone's key.

    With that as its bearer token, a program may POST a JPEG, or nothing as a sign of life, to
    `/camera/frame?sender=ANY_ID` at the link's address, adding `&moving` unless the picture is at rest. The reply has
    `headline`, `text` and `wants_frame`.
    """
    table = run_by_device(access.table_at(code))
    path = f"{PATH}/#{services().cameras.phone_key(table)}"
    site = access.site()
    https = app().https
    if https:
        site = url(urlsplit(site).hostname or "", https.open(), "https")
    html = render_template(
        "phone/pairing.html",
        api=f"/api/tables/{table.code}",
        qr=qr_uri(site + path),
        # A browser takes its own computer for secure.
        here=path if is_loopback(urlsplit(request.host_url).hostname or "") else site + path,
        place=urlsplit(site).hostname,
        warns=bool(https),
        unreachable=not access.is_reachable(),
    )
    return jsonify(link=site + path, html=html)


@blueprint.post("/withdraw")
def withdraw(code: str) -> Response:
    """Voids the link."""
    services().cameras.withdraw(run_by_device(access.table_at(code)))
    return saved()
