"""The pages. They only show things: every change goes through the API."""

from contextlib import suppress
from functools import cache
from importlib.resources import files

from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from companion.game.views.menus import JOINS, menus_for
from companion.game.words import Mode, Settings, terms_for
from companion.rules import RuleError, parse_rule
from companion.store.secret import tidy_code
from companion.teaching.lessons.model import CODE_LENGTH
from companion.web import glossary
from companion.web.http import access
from companion.web.http.context import app, services
from companion.web.routes.play.updates import page_view
from companion.web.routes.play.views import PageView, Role, shared_macros
from companion.web.routing import AnySnapshot, Routes

blueprint = Routes("pages", __name__)
_RECENT_TABLES = 8
_OF_A_GAME = (*Role, "parts/", "camera/", "history/hints.", "base.", "play/", "macros.")


@blueprint.get("/welcome")
def welcome() -> str:
    """What Zendo is. With `--demo`, this is the first page."""
    return render_template("lobby/welcome.html", may_open=_may_open_tables(), demo=app().demo, picture=glossary.picture)


@blueprint.get("/glossary")
def words() -> str:
    """The glossary in pictures, or with `?graphs` Graph Zendo's."""
    graphs = "graphs" in request.args
    return render_template(
        "lobby/glossary.html",
        terms=terms_for(graphs),
        sections={"The game": glossary.game_words(graphs), "The words of rules": glossary.rule_words(graphs)},
        picture=glossary.picture,
    )


@blueprint.get("/start")
def start() -> str:
    """The first page."""
    store = services().store
    own = store.tables_of(access.device())
    return render_template(
        "lobby/start.html",
        recent=[record for record in store.tables() if record.code in own][:_RECENT_TABLES],
        may_open=_may_open_tables(),
        settings=Settings(),
        demo=app().demo,
    )


def _may_open_tables() -> bool:
    return services().host.lets_anyone_open_tables or access.is_host()


@blueprint.get("/join")
def by_code() -> ResponseReturnValue:
    """Leads to the table whose `?code=` is given."""
    typed = tidy_code(request.args.get("code", ""))
    if len(typed) == CODE_LENGTH:
        return redirect(url_for("lessons_joining.entry", code=access.lesson_at(typed).code))
    code = access.table_at(typed).code
    if request.args.get("as") == Role.SCREEN:
        return redirect(url_for(".of_role", code=code, role=Role.SCREEN))
    return redirect(url_for(".entry", code=code))


@blueprint.get("/t/<code>")
def entry(snapshot: AnySnapshot) -> ResponseReturnValue:
    """The address in the QR code. It leads a device to its own page, or asks for a name."""
    if (is_master := snapshot.is_master(access.device())) or snapshot.seat_of(access.device()):
        return redirect(url_for(".of_role", code=snapshot.record.code, role=Role.MASTER if is_master else Role.STUDENT))
    if lesson := snapshot.game.lesson:
        return redirect(
            url_for("lessons.board" if access.viewer().teaches(lesson) else "lessons_joining.entry", code=lesson)
        )
    return render_template(
        "lobby/join.html",
        table=snapshot.record,
        aid=snapshot.game.round.mode is Mode.AID,
        by_app=snapshot.game.round.master.is_app,
        former_name=next((each.name for each in snapshot.players.values() if each.device == access.device()), None),
        vacant=[
            (player, snapshot.names[player]) for player in snapshot.game.students if player not in snapshot.present
        ],
    )


@blueprint.get("/t/<code>/recover")
def recover(snapshot: AnySnapshot) -> str:
    """Takes the master's key."""
    return render_template("lobby/recover.html", table=snapshot.record, lesson=snapshot.game.lesson)


@blueprint.get("/t/<code>/<any(master, student, screen):role>")
def of_role(code: str, role: str) -> ResponseReturnValue:
    page = page_view(code, role)
    snapshot = page.table.snapshot
    has_role = {Role.MASTER: snapshot.is_master, Role.STUDENT: snapshot.seat_of}.get(page.role)
    if has_role and not has_role(access.device()):
        return redirect(url_for(".entry", code=snapshot.record.code))
    return live_page(page)


def live_page(page: PageView) -> str:
    snapshot = page.table.snapshot
    parts = page.as_parts()
    path = url_for("pages.entry", code=snapshot.record.code)
    settings = snapshot.game.settings
    # A screen is shown to a room or a video call, and so is the page on which a whole class plays.
    is_shown = page.role is Role.SCREEN or settings.hands
    return render_template(
        "screen/class.html" if page.role is Role.STUDENT and settings.hands else f"{page.role}/page.html",
        role=page.role,
        table=snapshot.record,
        settings=settings,
        terms=settings.terms,
        lesson=snapshot.game.lesson,
        menus={"forms": list(menus_for(settings).items()), "joins": list(JOINS.items())},
        aid=snapshot.game.round.mode is Mode.AID,
        parts={name: html for name, (_, html) in parts.items()},
        tag=".".join(digest for digest, _ in parts.values()),
        has_camera=bool(services().cameras.offered_to(page.table)),
        join_url=access.site() + path if is_shown else access.join_url(path),
        is_hosted=bool(app().hosting),
    )


blueprint.add_app_template_global(glossary.linked_words)
blueprint.app_context_processor(shared_macros)


@blueprint.app_template_global()
@cache
def inline_styles(*names: str) -> Markup:
    """A `style` element for a report, or a game's page, which would show nothing until linked sheets had come."""
    sheets = ((files("companion.web") / "static" / name).read_text(encoding="utf-8") for name in names)
    return Markup(f"<style>{''.join(sheets)}</style>")


def warm_up(app: Flask) -> None:
    """Loads a game's templates and the grammar, so that its first page waits for neither."""
    for name in app.jinja_env.list_templates():
        if name.startswith(_OF_A_GAME):
            app.jinja_env.get_template(name)
    # A wording that must be guessed at loads the everyday words too.
    with suppress(RuleError):
        parse_rule("it has a red peece, and one is toching it i think", Settings().components)
