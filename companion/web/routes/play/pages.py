"""The pages. They only show things: every change goes through the API."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from flask import Blueprint, Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from companion.game.views.menus import JOINS, menus_for
from companion.game.words import Mode, Settings
from companion.rules import definitions_for, parse_rule
from companion.store.secret import tidy_code
from companion.web.http import access
from companion.web.http.hosting import hosting
from companion.web.routes import host
from companion.web.routes.machine.card import qr_uri
from companion.web.routes.play.lobby import ANYONE_OPENS
from companion.web.routes.play.updates import watch
from companion.web.routes.play.views import Role, Watch
from companion.web.services import services

blueprint = Blueprint("pages", __name__)
_RECENT_TABLES = 8
_OF_A_GAME = (*Role, "parts/", "camera/", "history/hints.", "base.", "live.", "macros.")
_qr_code = lru_cache(maxsize=64)(qr_uri)


@blueprint.get("/start")
def start() -> str:
    store, device = services().store, access.device()
    own = store.tables_of(device)
    return render_template(
        "lobby/start.html",
        recent=[record for record in store.tables() if record.code in own][:_RECENT_TABLES],
        may_open=store.setting(ANYONE_OPENS, default=True) or store.is_host(device),
        settings=Settings(),
        demo=services().demo,
    )


@blueprint.get("/join")
def by_code() -> ResponseReturnValue:
    code = access.table_at(request.args.get("code", "")).code
    return redirect(url_for(".screen" if request.args.get("as") == "screen" else ".door", code=code))


@blueprint.get("/t/<code>")
def door(code: str) -> ResponseReturnValue:
    """The address in the QR code. It leads a device to its own page, or asks for a name."""
    now = access.table_at(code).snapshot
    if now.is_master(access.device()):
        return redirect(url_for(".master", code=now.record.code))
    if now.seat_of(access.device()):
        return redirect(url_for(".student", code=now.record.code))
    return render_template(
        "lobby/join.html",
        table=now.record,
        aid=now.game.round.mode is Mode.AID,
        by_app=now.game.round.by_app,
        vacant=[(player, now.names[player]) for player in now.game.students if player not in now.present],
    )


@blueprint.get("/t/<code>/recover")
def recover(code: str) -> str:
    return render_template("lobby/recover.html", table=access.table_at(code).snapshot.record)


@blueprint.get("/t/<code>/master")
def master(code: str) -> ResponseReturnValue:
    watching = watch(code, Role.MASTER)
    if not watching.table.snapshot.is_master(access.device()):
        return redirect(url_for(".door", code=tidy_code(code)))
    return live_page(watching)


@blueprint.get("/t/<code>/student")
def student(code: str) -> ResponseReturnValue:
    watching = watch(code, Role.STUDENT)
    if not watching.table.snapshot.seat_of(access.device()):
        return redirect(url_for(".door", code=tidy_code(code)))
    return live_page(watching)


@blueprint.get("/t/<code>/screen")
def screen(code: str) -> str:
    return live_page(watch(code, Role.SCREEN))


@blueprint.get("/host")
def host_page() -> str:
    if not services().store.is_host(access.device()):
        return render_template("host/sign_in.html")
    return render_template("host/tables.html", **host.overview())


@blueprint.get("/host/<code>")
def host_table(code: str) -> str:
    if not services().store.is_host(access.device()):
        return render_template("host/sign_in.html")
    return render_template("host/table.html", **host.details(access.table_at(code).snapshot))


def live_page(watching: Watch, **more: Any) -> str:
    now, parts = watching.table.snapshot, watching.as_parts()
    path, settings = url_for("pages.door", code=now.record.code), now.game.settings
    # A screen is shown to a room or a video call, and so is the page on which a whole class plays.
    is_shown = watching.role is Role.SCREEN or settings.hands
    join_url = access.site() + path if is_shown else access.join_url(path)
    return render_template(
        f"{watching.role}/page.html",
        role=watching.role,
        table=now.record,
        settings=settings,
        terms=settings.terms,
        by_app=now.game.round.by_app,
        lesson=now.game.lesson,
        menus={"forms": list(menus_for(settings).items()), "joins": list(JOINS.items())},
        aid=now.game.round.mode is Mode.AID,
        parts={name: html for name, (_, html) in parts.items()},
        tag=".".join(digest for digest, _ in parts.values()),
        join_url=join_url,
        qr=_qr_code(join_url),
        is_hosted=bool(hosting()),
        unreachable=not access.is_reachable(),
        definitions=definitions_for(settings.components),
        **more,
    )


@blueprint.app_template_global()
@cache
def inline_styles(*names: str) -> Markup:
    """For the pages of a game, which would show nothing until each linked sheet had been fetched."""
    sheets = ((files("companion.web") / "static" / name).read_text(encoding="utf-8") for name in names)
    return Markup(f"<style>{''.join(sheets)}</style>")


def warm_up(app: Flask) -> None:
    """For a server that is starting, so that the first page of a game waits for neither templates nor the grammar."""
    for name in app.jinja_env.list_templates():
        if name.startswith(_OF_A_GAME):
            app.jinja_env.get_template(name)
    parse_rule("it has a red piece", Settings().components)
