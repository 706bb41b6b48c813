"""Getting to a table: opening one, joining one, and recovering the master's role."""

from flask import Blueprint, Response, jsonify
from werkzeug.exceptions import Forbidden

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.moves import rounds, seating
from companion.game.words import Mode, Settings, Vocabulary, new_id
from companion.store.records import Attachments, Player
from companion.web import access
from companion.web.api.acting import saved
from companion.web.fields import NAME_LENGTH, Fields
from companion.web.services import services
from companion.web.tables import Change, Snapshot
from koan.stash import Stash
from koan.words import parse_colours

blueprint = Blueprint("lobby", __name__, url_prefix="/api")
ANYONE_OPENS = "anyone_opens_tables"


@blueprint.get("/token")
def token() -> Response:
    """For programs. A new token has no rights until it opens or joins a table."""
    return jsonify(token=access.new_token())


@blueprint.post("/tables")
def open_table() -> tuple[Response, int]:
    fields = Fields.posted()
    mode, settings = fields.word("mode", Mode, Mode.TURNS), settings_from(fields, Settings())
    name = fields.text("name", NAME_LENGTH, "Master’s aid" if mode is Mode.AID else "Zendo")
    master = fields.text("master", NAME_LENGTH, "Master")
    admit_new_table()
    return jsonify(code=services().tables.open(name, settings, mode, master, access.device()).code), 201


@blueprint.post("/tables/<code>/join")
def join(code: str) -> Response:
    table, name, device = access.table_at(code), Fields.posted().text("name", NAME_LENGTH), access.device()

    def seat(now: Snapshot) -> Change:
        held, player = now.seat_of(device), player_named(now, name) or new_id()
        if held == player:
            return Change()
        if held in now.game.students:
            raise IllegalMoveError(f"This phone already has {now.names[held]}’s seat; leave it before taking another.")
        if player not in now.game.seats:
            joined = seating.join(now.game, player)
        elif player in now.game.students and not now.players[player].device:
            joined = [events.PlayerJoined(player)]
        else:
            raise IllegalMoveError("That name is taken; add an initial, or if it is you, ask the master to free it.")
        return Change(joined, Attachments({player: Player(name, device)}), undoable=False)

    table.act("student", access.request_key(), seat)
    return saved()


@blueprint.post("/tables/<code>/recover")
def recover(code: str) -> Response:
    table, key, device = access.table_at(code), Fields.posted().text("key"), access.device()

    def move(now: Snapshot) -> Change:
        if not access.try_code(lambda: access.is_master_key(now, key)):
            raise Forbidden("That is not this round’s key; check it, or ask the host to hand the role over.")
        moved, master = rounds.move_master(now.game, by_host=False), now.game.round.master
        seat = {master: Player(now.names[master], device)} if master and not now.seat_of(device) else {}
        return Change([moved], Attachments(seat, {moved.tenure: device}), undoable=False)

    table.act("master", access.request_key(), move)
    return saved()


def admit_new_table() -> None:
    if not services().store.setting(ANYONE_OPENS, default=True):
        access.require_host()
    services().throttle.spend("table", access.address(), services().limits.tables_by_address)


def player_named(now: Snapshot, name: str) -> str | None:
    """Whoever has had this name at the table, one who is seated before one who has left."""
    namesakes = [player for player, each in now.names.items() if each.casefold() == name.casefold()]
    return min(namesakes, key=lambda player: player not in now.game.seats, default=None)


def settings_from(fields: Fields, before: Settings) -> Settings:
    colours = before.colours if fields.raw("colours") is None else parse_colours(" ".join(fields.texts("colours")))
    stash = Stash(colours, fields.number("copies", before.copies))
    vocabulary = fields.word("vocabulary", Vocabulary, before.vocabulary)
    return Settings(vocabulary, fields.flag("pyramids", before.pyramids), stash.colours, stash.copies)


def next_round(now: Snapshot, fields: Fields, master: str | None) -> Change:
    """The role goes to the new master's own phone, or stays on this one, to be passed over, if they have none."""
    mode = fields.word("mode", Mode, Mode.TURNS)
    made = rounds.next_round(now.game, fields.text("round"), master, mode)
    started = made[-1]
    assert isinstance(started, events.RoundStarted)
    other = now.players[master].device if master in now.game.students else None
    return Change(made, Attachments(tenures={started.round: other or access.device()}))
