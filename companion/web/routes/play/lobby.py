"""Getting to a table: opening one, joining one, and recovering the master's role."""

from flask import Response, jsonify

from companion.game.moves import devices
from companion.game.words import Mode, Settings
from companion.service.fields import Name, OptionalName, OptionalText, Text, structure_field
from companion.service.play import keys
from companion.service.play.first_game import open_first_game
from companion.service.play.settings import SettingsRequest
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routes.play.requests import NewRound
from companion.web.routing import AnyTable, Routes

blueprint = Routes("lobby", __name__, url_prefix="/api")


@blueprint.get("/token")
def token() -> Response:
    """A new token, for programs. It has no rights until it opens or joins a table."""
    return jsonify(token=access.new_token())


class NewTable(NewRound, SettingsRequest):
    name: OptionalName = None
    master: OptionalName = None
    graphs: bool = False


@blueprint.post("/tables")
def open_table(*, asked: NewTable) -> tuple[Response, int]:
    """Opens a table, and gives 201 and `code`. `master` is the opener's name; `by_app` makes them a student."""
    settings = asked.applied_to(Settings(graphs=asked.graphs))
    name = asked.name or ("Master’s aid" if asked.mode is Mode.AID else "Graph Zendo" if asked.graphs else "Zendo")
    master = asked.master or ("Student 1" if asked.by_app else "Master")
    access.require_may_open_table()
    table = services().tables.open(
        name, settings, asked.mode, master, access.device(), level=asked.apps_level, key=access.request_key()
    )
    return jsonify(code=table.code), 201


@blueprint.post("/first-game", check=access.require_may_open_table)
def first_game() -> tuple[Response, int]:
    """Opens the guided first game. Gives 201 and `code`."""
    return jsonify(code=open_first_game(services().tables, access.device(), access.request_key()).code), 201


@blueprint.post("/tables/<code>/join")
def join(table: AnyTable, *, name: OptionalName = None, player: OptionalText = None) -> None:
    """A `name`, or the `player` of a seat that has no device."""
    name = "" if player else structure_field("name", Name, name)
    table.act("student", access.request_key(), lambda snapshot: devices.join(snapshot, access.device(), player, name))


@blueprint.post("/tables/<code>/return")
def come_back(table: AnyTable, *, key: Text) -> None:
    """Moves the seat of the student with that `key` to this device."""
    claim = (access.device(), key, services().store.secret, access.try_code)
    table.act("student", access.request_key(), lambda snapshot: keys.come_back(snapshot, *claim))


@blueprint.post("/tables/<code>/recover")
def recover(table: AnyTable, *, key: Text) -> None:
    """Takes the master's role by this round's `key`. It works once, and the master's view then has the next."""
    claim = (access.device(), key, services().store.secret, access.try_code)
    table.act("master", access.request_key(), lambda snapshot: keys.recover_master(snapshot, *claim))
