"""The host's settings and deletions. Nothing here reads a rule, a draft or a vote."""

from dataclasses import asdict, replace

from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import Forbidden, NotFound

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.moves import rounds
from companion.game.public import Json
from companion.service.tables import NO_TABLE, Change, LiveTable, Snapshot
from companion.store.records import Attachments
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import NAME_LENGTH, Fields
from companion.web.http.hosting import hosting
from companion.web.http.moves import saved
from companion.web.routes.play.lobby import ANYONE_OPENS, player_named, settings_from

blueprint = Blueprint("host", __name__, url_prefix="/api/host")


@blueprint.before_request
def _only_the_host() -> None:
    if request.endpoint != "host.sign_in":
        access.require_host()


def overview() -> Json:
    store = services().store
    return {
        ANYONE_OPENS: store.setting(ANYONE_OPENS, default=True),
        "tables": list(map(asdict, store.tables())),
        "invitation": access.join_url("/start") if hosting() else None,
    }


def details(now: Snapshot) -> Json:
    return {
        "table": asdict(now.record),
        "settings": asdict(now.game.settings),
        "round": {"number": now.game.round.number, "mode": now.game.round.mode, "over": now.game.round.over},
        "players": [{"id": player, "name": name} for player, name in now.names.items()],
    }


@blueprint.post("/sign-in")
def sign_in() -> Response:
    store, code = services().store, Fields.posted().text("code")
    if not access.try_code(lambda: store.secret.accepts(code, "host")):
        raise Forbidden("That is not the host code; copy the one that the server printed when it started.")
    store.set_host(access.device(), True)
    return saved()


@blueprint.post("/sign-out")
def sign_out() -> Response:
    services().store.set_host(access.device(), False)
    return saved()


@blueprint.get("")
def view() -> Response:
    return jsonify(overview())


@blueprint.post("/settings")
def settings() -> Response:
    services().store.set_setting(ANYONE_OPENS, Fields.posted().flag(ANYONE_OPENS, default=True))
    return saved()


@blueprint.post("/invitation")
def renew_invitation() -> Response:
    hosted = hosting()
    if not hosted:
        raise NotFound("This server needs no invitation; to make it ask for one, start it with --public-url.")
    hosted.renew()
    return jsonify(invitation=access.join_url("/start"))


@blueprint.get("/tables/<code>")
def view_table(code: str) -> Response:
    return jsonify(details(access.table_at(code).snapshot))


@blueprint.post("/tables/<code>/settings")
def table_settings(code: str) -> Response:
    table, fields = access.table_at(code), Fields.posted()
    name = fields.text("name", NAME_LENGTH, table.snapshot.record.name)

    def change(now: Snapshot) -> Change:
        return Change(rounds.set_table(now.game, settings_from(fields, now.game.settings)), undoable=False)

    table.act("host", access.request_key(), change)
    table.rename(name)
    return saved()


@blueprint.post("/tables/<code>/rename-player")
def rename_player(code: str) -> Response:
    """The old name is erased, since the log holds only ids."""
    fields = Fields.posted()
    player, name = fields.text("player"), fields.text("name", NAME_LENGTH)

    def change(now: Snapshot) -> Change:
        if player not in now.players or player_named(now, name) not in (None, player):
            raise IllegalMoveError("Choose a player of this table, and a name that nobody else there has.")
        return Change(attachments=Attachments({player: replace(now.players[player], name=name)}))

    access.table_at(code).act("host", None, change)
    services().store.forget()
    return saved()


@blueprint.post("/tables/<code>/hand-over")
def hand_over(code: str) -> Response:
    """For a master who has lost both phone and key. The new key opens the role, but the rule must be typed again."""
    table, keys = access.table_at(code), []

    def change(now: Snapshot) -> Change:
        moved = rounds.move_master(now.game, by_host=True)
        keys.append(services().store.secret.master_key(table.code, moved.tenure))
        return Change([moved], undoable=False)

    table.act("host", None, change)
    return jsonify(key=keys[0])


@blueprint.post("/tables/<code>/erase-photos")
def erase_photos(code: str) -> Response:
    erase_photos_of(access.table_at(code))
    services().store.forget()
    return saved()


def erase_photos_of(table: LiveTable) -> None:
    table.act("host", None, lambda _: Change([events.PhotosErased()], Attachments(erase_photos=True), undoable=False))


@blueprint.post("/tables/<code>/delete")
def delete(code: str) -> Response:
    if not services().store.table(code):
        raise NotFound(NO_TABLE)
    services().tables.delete(code)
    return saved()
