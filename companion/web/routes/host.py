"""The host's settings and deletions. Nothing here reads a rule, a draft or a vote."""

from dataclasses import asdict

from flask import Response, jsonify, render_template, request
from werkzeug.exceptions import Forbidden, NotFound

from companion.service.fields import Name, OptionalName, Text
from companion.service.host import ANYONE_OPENS
from companion.service.play.settings import SettingsRequest
from companion.service.tables import Snapshot
from companion.web.http import access
from companion.web.http.context import Json, app, services
from companion.web.routing import AnySnapshot, AnyTable, Routes

blueprint = Routes("host", __name__)

_API = "/api/host"


@blueprint.before_app_request
def _only_the_host() -> str | None:
    """Guards every route under the host's two addresses, whichever blueprint has it. A page gives way to signing in."""
    if request.endpoint in (None, "host.sign_in"):
        return None
    if request.path.startswith(_API):
        access.require_host()
    return render_template("host/sign_in.html") if request.path.startswith("/host") and not access.is_host() else None


def _overview() -> Json:
    store = services().store
    lessons = {table: each._asdict() for table, each in store.lessons.by_table().items()}
    return {
        ANYONE_OPENS: services().host.lets_anyone_open_tables,
        "tables": [{**asdict(each), "lesson": lessons.get(each.code)} for each in store.tables()],
        "invitation": access.join_url("/start") if app().hosting else None,
        "proxies": [] if app().hosting else services().host.proxies,
    }


def _details(snapshot: Snapshot) -> Json:
    round = snapshot.game.round
    return {
        "table": asdict(snapshot.record),
        "lesson": snapshot.lesson and {"code": snapshot.lesson.code, "class_name": snapshot.lesson.name},
        "settings": asdict(snapshot.game.settings),
        "round": {"number": round.number, "mode": round.mode, "over": round.over},
        "players": [{"id": player, "name": name} for player, name in snapshot.names.items()],
    }


@blueprint.post(f"{_API}/sign-in")
def sign_in(*, code: Text) -> None:
    store = services().store
    if not access.try_code(lambda: store.secret.accepts(code, "host")):
        raise Forbidden("That is not the host code; copy the one that the server printed when it started.")
    store.set_host(access.device(), True)


@blueprint.post(f"{_API}/sign-out")
def sign_out() -> None:
    services().store.set_host(access.device(), False)


@blueprint.get("/host")
def page() -> str:
    return render_template("host/tables.html", **_overview())


@blueprint.get("/host/<code>")
def table_page(snapshot: AnySnapshot) -> str:
    return render_template("host/table.html", **_details(snapshot))


@blueprint.get(_API)
def view() -> Response:
    """Lists the `tables`, the `invitation`, and the `proxies` that were found."""
    return jsonify(_overview())


@blueprint.post(f"{_API}/settings")
def settings(*, anyone_opens_tables: bool = True) -> None:
    services().store.set_value(ANYONE_OPENS, anyone_opens_tables)


@blueprint.post(f"{_API}/invitation")
def renew_invitation() -> Response:
    """Replaces a hosted server's invitation."""
    if not (hosted := app().hosting):
        raise NotFound("This server needs no invitation; to make it ask for one, start it with --public-url.")
    hosted.renew()
    return jsonify(invitation=access.join_url("/start"))


@blueprint.post(f"{_API}/forget-proxies")
def forget_proxies() -> None:
    """Lets in again, with no code, the addresses at which a proxy was found."""
    services().host.forget_proxies()


@blueprint.get(f"{_API}/tables/<code>")
def view_table(snapshot: AnySnapshot) -> Response:
    """Gives a table's settings and names."""
    return jsonify(_details(snapshot))


@blueprint.post(f"{_API}/tables/<code>/settings")
def table_settings(table: AnyTable, *, settings: SettingsRequest, name: OptionalName = None) -> None:
    services().host.set_table(table, name, settings, access.request_key())


@blueprint.post(f"{_API}/tables/<code>/rename-player")
def rename_player(table: AnyTable, *, player: Text, name: Name) -> None:
    services().host.rename_player(table, player, name)


@blueprint.post(f"{_API}/tables/<code>/hand-over")
def hand_over(table: AnyTable) -> Response:
    """Clears the rule, and gives a new master's `key`."""
    return jsonify(key=services().host.hand_over(table))


@blueprint.post(f"{_API}/tables/<code>/erase-photos")
def erase_photos(table: AnyTable) -> None:
    services().host.erase_photos(table)


@blueprint.post(f"{_API}/tables/<code>/delete")
def delete(code: str) -> None:
    services().host.delete(code)
