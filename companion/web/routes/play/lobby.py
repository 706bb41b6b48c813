"""Getting to a table: opening one, joining one, and recovering the master's role."""

from dataclasses import replace

from flask import Blueprint, Response, jsonify
from werkzeug.exceptions import Forbidden

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.moves import rounds, seating
from companion.game.names import name_key
from companion.game.words import Mode, Settings, Vocabulary, new_id
from companion.rules import Level
from companion.service.tables import Change, Snapshot
from companion.store.records import Attachments, Player
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import NAME_LENGTH, Fields
from companion.web.http.moves import saved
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
    graphs = fields.flag("graphs")
    mode, settings = fields.word("mode", Mode, Mode.TURNS), settings_from(fields, Settings(graphs=graphs))
    name = fields.text(
        "name", NAME_LENGTH, "Master’s aid" if mode is Mode.AID else "Graph Zendo" if graphs else "Zendo"
    )
    level = _level(fields)
    master = fields.text("master", NAME_LENGTH, "Student 1" if level else "Master")
    admit_new_table()
    table = services().tables.open(name, settings, mode, master, access.device(), level=level, key=access.request_key())
    return jsonify(code=table.code), 201


@blueprint.post("/tables/<code>/join")
def join(code: str) -> Response:
    """With a `name`, or as the `player` of a seat that has no device."""
    table, fields, device = access.table_at(code), Fields.posted(), access.device()
    chosen = fields.optional("player")
    typed = "" if chosen else fields.text("name", NAME_LENGTH)

    def seat(now: Snapshot) -> Change:
        if chosen and chosen not in now.game.students:
            raise IllegalMoveError("That seat is no longer there; reload the page, and choose again.")
        player = chosen or player_named(now, typed) or new_id()
        if now.seat_of(device) == player:
            return Change()
        _require_unseated(now, device)
        if player not in now.game.seats:
            _require_no_secrets(now, player, device)
            seating.require_room(now.game)
        elif player not in now.game.students or now.players[player].device:
            raise IllegalMoveError(
                "That name is taken; add an initial, or if it is you, use your key or ask the master to free it."
            )
        joined = [events.PlayerJoined(player, by_name=player in now.players and now.players[player].device != device)]
        return Change(joined, Attachments({player: Player(typed or now.names[player], device)}), undoable=False)

    table.act("student", access.request_key(), seat)
    return saved()


@blueprint.post("/tables/<code>/return")
def come_back(code: str) -> Response:
    """Moves a student's seat, with all that is private to it, to the device that has its key."""
    table, key, device = access.table_at(code), Fields.posted().text("key"), access.device()
    secret = services().store.secret

    def seat(now: Snapshot) -> Change:
        holders = (each for each in now.players if secret.accepts(key, *_key_parts(now, each)))
        if not (player := access.try_code(lambda: next(holders, None))):
            raise Forbidden("That is not the key of a seat at this table; check it, or ask the master to free yours.")
        if now.seat_of(device) == player:
            return Change()
        if player == now.game.round.master:
            raise IllegalMoveError("You are this round’s master; choose “I am the master”, and use the round’s key.")
        _require_unseated(now, device)
        joined = [events.SeatMoved(player)] if player in now.game.seats else seating.join(now.game, player)
        return Change(joined, Attachments({player: replace(now.players[player], device=device)}), undoable=False)

    table.act("student", access.request_key(), seat)
    return saved()


def seat_key(now: Snapshot, player: str) -> str:
    return services().store.secret.code(*_key_parts(now, player))


def _key_parts(now: Snapshot, player: str) -> list[str]:
    """A seat that is taken by name gets a new key, or its last holder could come back for the new one's guesses."""
    takings = now.game.takings.get(player)
    return ["seat", now.record.code, player, *([str(takings)] if takings else [])]


def _require_unseated(now: Snapshot, device: str) -> None:
    if (held := now.seat_of(device)) and held in now.game.students:
        raise IllegalMoveError(f"This phone already has {now.names[held]}’s seat; leave it before taking another.")


def _require_no_secrets(now: Snapshot, player: str, device: str) -> None:
    """A student who has left with private guesses keeps their name, and so the key that opens those."""
    guessed = any(guess.player == player for guess in now.game.round.guesses.values())
    if guessed and now.game.round.guesses_private and now.players[player].device != device:
        raise IllegalMoveError("That name has been used in this round; add an initial, or if it is you, use your key.")


def _level(fields: Fields) -> Level | None:
    """Of the app's rule, if it is to be master."""
    return fields.word("level", Level, Level.EASY) if fields.flag("by_app") else None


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
    namesakes = [player for player, each in now.names.items() if name_key(each) == name_key(name)]
    return min(namesakes, key=lambda player: player not in now.game.seats, default=None)


def settings_from(fields: Fields, before: Settings) -> Settings:
    colours = before.colours if fields.raw("colours") is None else parse_colours(" ".join(fields.texts("colours")))
    stash = Stash(colours, fields.number("copies", before.copies))
    vocabulary = fields.word("vocabulary", Vocabulary, before.vocabulary)
    pyramids = fields.flag("pyramids", before.pyramids) and not before.graphs
    return replace(before, vocabulary=vocabulary, pyramids=pyramids, colours=stash.colours, copies=stash.copies)


def next_round(now: Snapshot, fields: Fields, master: str | None) -> Change:
    """The role goes to the new master's own phone, or stays on this one, to be passed over, if they have none."""
    mode = fields.word("mode", Mode, Mode.TURNS)
    made = rounds.next_round(now.game, fields.text("round"), master, mode, _level(fields))
    started = made[-1]
    assert isinstance(started, events.RoundStarted)
    if started.by_app:
        return Change(made, undoable=False)
    other = now.players[master].device if master in now.game.students else None
    tenure = Attachments(tenures={started.round: other or access.device()})
    return Change(made, tenure, undoable=not now.game.round.by_app)
