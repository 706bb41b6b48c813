"""Gives seats and the master's role to devices, and takes them back."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.moves import rounds, seating
from companion.game.names import name_key
from companion.game.words import Mode, new_id
from companion.rules import Level
from companion.service.errors import ForbiddenError
from companion.service.tables import Change, Snapshot, Student
from companion.store.records import Attachments, Player
from companion.store.secret import Secret

#: Runs a check of a typed key, and counts a false result against whoever typed it.
TryCode: TypeAlias = Callable[[Callable[[], Any]], Any]


def join(snapshot: Snapshot, device: str, chosen: str | None, name: str) -> Change:
    """Seats a device under a name, or in the `chosen` seat if that has no device."""
    if chosen and chosen not in snapshot.game.students:
        raise IllegalMoveError("That seat is no longer there; reload the page, and choose again.")
    player = chosen or player_named(snapshot, name) or new_id()
    if snapshot.seat_of(device) == player:
        return Change()
    _require_unseated(snapshot, device)
    if player not in snapshot.game.seats:
        _require_no_secrets(snapshot, player, device)
        seating.require_room(snapshot.game)
    elif player not in snapshot.game.students or snapshot.players[player].device:
        raise IllegalMoveError(
            "That name is taken; add an initial, or if it is you, use your key or ask the master to free it."
        )
    joined = [
        events.PlayerJoined(player, by_name=player in snapshot.players and snapshot.players[player].device != device)
    ]
    return Change(joined, Attachments({player: Player(name or snapshot.names[player], device)}), undoable=False)


def come_back(snapshot: Snapshot, device: str, key: str, secret: Secret, try_code: TryCode) -> Change:
    """Moves a student's seat, with all that is private to it, to the device that has its key."""
    holders = (each for each in snapshot.players if secret.accepts(key, *_key_parts(snapshot, each)))
    if not (player := try_code(lambda: next(holders, None))):
        raise ForbiddenError("That is not the key of a seat at this table; check it, or ask the master to free yours.")
    if snapshot.seat_of(device) == player:
        return Change()
    if player == snapshot.game.round.master:
        raise IllegalMoveError("You are this round’s master; choose “I am the master”, and use the round’s key.")
    _require_unseated(snapshot, device)
    joined = [events.SeatMoved(player)] if player in snapshot.game.seats else seating.join(snapshot.game, player)
    return Change(joined, Attachments({player: replace(snapshot.players[player], device=device)}), undoable=False)


def recover_master(snapshot: Snapshot, device: str, key: str, secret: Secret, try_code: TryCode) -> Change:
    """Moves the master's role to the device that has the round's key."""
    if not try_code(lambda: secret.accepts(key, "master", snapshot.record.code, snapshot.game.round.tenure)):
        raise ForbiddenError("That is not this round’s key; check it, or ask the host to hand the role over.")
    moved = rounds.move_master(snapshot.game, by_host=False)
    master = snapshot.game.round.master
    seat = {master: Player(snapshot.names[master], device)} if master and not snapshot.seat_of(device) else {}
    return Change([moved], Attachments(seat, {moved.tenure: device}), undoable=False)


def add_player(snapshot: Snapshot, name: str) -> Change:
    """Seats a student who has no device. A lesson takes only its roster, whom the teacher can rename and erase."""
    known = player_named(snapshot, name)
    if not known:
        require_no_lesson(snapshot, "give the name as the game showed it, or ask the teacher to add it")
    player = known or new_id()
    return Change(seating.join(snapshot.game, player), Attachments({player: Player(name)}))


def free_seat(snapshot: Snapshot, player: str) -> Change:
    freed = seating.free_seat(snapshot.game, player)
    return Change(freed, Attachments({player: Player(snapshot.names[player])}), undoable=False)


def next_round(
    snapshot: Snapshot, device: str, round_id: str, master: str | None, mode: Mode, level: Level | None
) -> Change:
    """Starts the next round. The role goes to the new master's phone, or stays on `device` if they have none."""
    made = rounds.next_round(snapshot.game, round_id, master, mode, level)
    started = made[-1]
    assert isinstance(started, events.RoundStarted)
    if started.by_app:
        return Change(made, undoable=False)
    other = snapshot.players[master].device if master in snapshot.game.students else None
    return Change(made, Attachments(tenures={started.round: other or device}), undoable=not snapshot.game.round.by_app)


def take_over(student: Student, device: str, round_id: str, mode: Mode, level: Level | None) -> Change:
    """Starts the next round at a student's request, with them as its master unless the app is."""
    if student.player != student.game.round.winner and not student.game.round.by_app:
        raise IllegalMoveError("The next round is offered to the winner; wait for them or the master to start it.")
    return next_round(student.snapshot, device, round_id, student.player, mode, level)


def require_no_lesson(snapshot: Snapshot, remedy: str) -> None:
    """Refuses what, in a lesson, must go through its roster."""
    if snapshot.game.lesson:
        raise IllegalMoveError(f"This table is part of a lesson; {remedy}.")


def seat_key(snapshot: Snapshot, player: str, secret: Secret) -> str:
    return secret.code(*_key_parts(snapshot, player))


def player_named(snapshot: Snapshot, name: str) -> str | None:
    """Whoever has had this name at the table, one who is seated before one who has left."""
    namesakes = [player for player, each in snapshot.names.items() if name_key(each) == name_key(name)]
    return min(namesakes, key=lambda player: player not in snapshot.game.seats, default=None)


def _key_parts(snapshot: Snapshot, player: str) -> list[str]:
    """A seat that is taken by name gets a new key, or its last holder could come back for the new one's guesses."""
    takings = snapshot.game.takings.get(player)
    return ["seat", snapshot.record.code, player, *([str(takings)] if takings else [])]


def _require_unseated(snapshot: Snapshot, device: str) -> None:
    if (held := snapshot.seat_of(device)) and held in snapshot.game.students:
        raise IllegalMoveError(f"This phone already has {snapshot.names[held]}’s seat; leave it before taking another.")


def _require_no_secrets(snapshot: Snapshot, player: str, device: str) -> None:
    """Refuses the name of a student who has left with private guesses, since its key opens those."""
    guessed = any(guess.player == player for guess in snapshot.game.round.guesses.values())
    if guessed and snapshot.game.round.guesses_private and snapshot.players[player].device != device:
        raise IllegalMoveError("That name has been used in this round; add an initial, or if it is you, use your key.")
