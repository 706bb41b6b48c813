"""The demo: ordinary tables, set up in advance from the bundled pictures, which go through the real recogniser."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from flask import Blueprint, Response, jsonify
from werkzeug.exceptions import NotFound

from companion import demo
from companion.game import referee
from companion.game.events import Event
from companion.game.moves import drafts, marking, rounds, seating
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.words import Mode, Settings, new_id
from companion.rules import Level
from companion.service.photos import Reception
from companion.service.tables import Change, LiveTable
from companion.store.records import Attachments, Player
from companion.web.context import Services, services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import as_master, masters_table
from companion.web.routes.play.koans import read_picture, with_picture
from companion.web.routes.play.lobby import admit_new_table
from companion.web.routes.play.pages import live_page
from companion.web.routes.play.student import bring_picture, students_table
from companion.web.routes.play.views import Role, Watch
from koan.errors import InputError
from koan.notation import parse_koan
from koan.words import Stone

blueprint = Blueprint("demo", __name__)
#: Each visitor gets demo tables of their own, so the oldest make way.
MOST_DEMO_TABLES = 40


def bundled(using: Services, name: str) -> Reception:
    """A bundled picture's koans. Each picture is read once while the server runs."""
    if name not in demo.PICTURES:
        raise InputError(f"Choose a demo picture: {' or '.join(demo.PICTURES)}.")
    return using.demo_readings.get(name, lambda: read_picture(using, *demo.picture(name), Settings())).anew()


def front_page() -> str:
    """This device's demo of the master's aid, made on its first visit."""
    store, device = services().store, access.device()
    own = store.tables_of(device)
    tables = (services().tables.find(each.code) for each in store.tables() if each.demo and each.code in own)
    aids = (each for each in tables if each and each.snapshot.game.round.mode is Mode.AID)
    table = next((each for each in aids if each.snapshot.is_master(device)), None)
    return live_page(Watch(table or _open("Demo table", Mode.AID, demo.TABLE_RULE, demo.PICTURES[0]), Role.MASTER))


@blueprint.post("/api/demo/round")
def open_round() -> tuple[Response, int]:
    """A round that is ready for its first turn. This device is both the master and the first student."""
    if not services().demo:
        raise NotFound("This server has no demo; start it with --demo.")
    table = _open("Demo round", Mode.TURNS, demo.ROUND_RULE, demo.PICTURES[0])
    if not table.snapshot.game.students:  # Or it is a repeat of the request that opened it.
        for name, device in (("Student 1", access.device()), ("Student 2", None)):
            _seat(table, Player(name, device))
        for stone in Stone:
            _open_with(table, stone)
    return jsonify(code=table.code), 201


@blueprint.post("/api/demo/solo")
def open_solo() -> tuple[Response, int]:
    """A round of free play against the app, with an easy rule."""
    if not services().demo:
        raise NotFound("This server has no demo; start it with --demo.")
    admit_new_table()
    _make_way()
    table = services().tables.open(
        "Against the app",
        Settings(),
        Mode.FREE,
        "Student 1",
        access.device(),
        demo=True,
        level=Level.EASY,
        key=access.request_key(),
    )
    return jsonify(code=table.code), 201


@blueprint.post("/api/tables/<code>/master/demo-picture")
def picture(code: str) -> Response:
    table = masters_table(code)
    reception = _asked_picture(table)
    return as_master(table, lambda now: with_picture(now, reception))


@blueprint.post("/api/tables/<code>/student/demo-picture")
def students_picture(code: str) -> Response:
    table = students_table(code)
    return bring_picture(table, _asked_picture(table))


def _asked_picture(table: LiveTable) -> Reception:
    if not table.snapshot.record.demo:
        raise NotFound("The demo pictures are for demo tables; give a picture of your own table.")
    access.count_work()
    return _picture_for(table, Fields.posted().text("name"))


def _picture_for(table: LiveTable, name: str) -> Reception:
    """In a round, a picture is a supply of koans for the students to have built, so its stones are left out."""
    reception = bundled(services(), name)
    if table.snapshot.game.round.mode is Mode.AID:
        return reception
    return replace(reception, sightings=tuple(replace(each, marker=None) for each in reception.sightings))


def _open(name: str, mode: Mode, rule: str, picture_name: str) -> LiveTable:
    admit_new_table()
    bundled(services(), picture_name)  # First, so that a recogniser that fails leaves no half-made table.
    _make_way()
    table = services().tables.open(
        name, Settings(), mode, "Master", access.device(), demo=True, key=access.request_key()
    )
    if table.snapshot.game.round.rule:
        return table
    _prepare(table, lambda game: rounds.set_rule(game, referee.state(rule, game)))
    reception = _picture_for(table, picture_name)
    table.act("master", None, lambda now: replace(with_picture(now, reception), undoable=False))
    return table


def _make_way() -> None:
    for old in [each for each in services().store.tables() if each.demo][MOST_DEMO_TABLES - 1 :]:
        services().tables.delete(old.code)


def _seat(table: LiveTable, player: Player) -> None:
    seat = new_id()
    attachments = Attachments({seat: player})
    table.act("master", None, lambda now: Change(seating.join(now.game, seat), attachments, undoable=False))


def _open_with(table: LiveTable, stone: Stone) -> None:
    """Marks a koan of the picture that surely earns the stone, or else one built for the purpose."""

    def fitting(game: Game) -> list[Sighting]:
        return [draft for draft in game.round.drafts.values() if referee.certain_stone(game, draft) is stone]

    if not fitting(table.snapshot.game):
        _prepare(table, lambda game: drafts.add(game, [parse_koan(demo.SPARE_OPENERS[stone])]))
    _prepare(table, lambda game: marking.mark(game, max(fitting(game), key=lambda draft: draft.trusted).id, stone))


def _prepare(table: LiveTable, move: Callable[[Game], Sequence[Event]]) -> None:
    table.act("master", None, lambda now: Change(move(now.game), undoable=False))
