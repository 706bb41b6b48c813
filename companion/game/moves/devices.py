"""The moves that give seats, names and the master's role to devices, and take them back.

They take the whole table, and give a `Change`. Whether a typed key is right is for the caller to find out.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import rounds, seating
from companion.game.table import Attachments, Change, Player, TableState
from companion.game.words import Mode, new_id
from companion.rules import Level


def join(table: TableState, device: str, chosen: str | None, name: str) -> Change:
    """Seats a device under a name, or in the `chosen` seat if that has no device."""
    game = table.game
    game.require_no_lesson("join with the code on the teacher’s screen")
    if chosen and chosen not in game.students:
        raise IllegalMoveError("That seat is no longer there; reload the page, and choose again.")
    player = chosen or table.player_named(name) or new_id()
    if table.seat_of(device) == player:
        return Change()
    _require_unseated(table, device)
    by_name = player in table.players and table.players[player].device != device
    if player not in game.seats:
        # A student who has left with private guesses keeps their name, and so the key that opens those.
        if by_name and game.round.guesses_private and game.round.guesses_by(player):
            raise IllegalMoveError(
                "That name has been used in this round; add an initial, or if it is you, use your key."
            )
        seating.require_room(game)
    elif player not in game.students or table.players[player].device:
        raise IllegalMoveError(
            "That name is taken; add an initial, or if it is you, use your key or ask the master to free it."
        )
    seat = Player(name or table.names[player], device)
    return Change([events.PlayerJoined(player, by_name)], Attachments({player: seat}))


def come_back(table: TableState, device: str, key_holder: Callable[[], str]) -> Change:
    """Moves a student's seat, with all that is private to it, to the device that has its key."""
    table.game.require_no_lesson("ask the teacher to free your seat, and tap your name again")
    player = key_holder()
    if table.seat_of(device) == player:
        return Change()
    if player == table.game.round.master.player:
        raise IllegalMoveError("You are this round’s master; choose “I am the master”, and use the round’s key.")
    _require_unseated(table, device)
    joined = [events.SeatMoved(player)] if player in table.game.seats else seating.join(table.game, player)
    return Change(joined, Attachments({player: replace(table.players[player], device=device)}))


def claim_lesson_seat(table: TableState, seat: str, device: str) -> Change:
    """Gives a lesson's seat to a device. Anyone can tap a name, so the master's comes without the master's role."""
    player = table.players[seat]
    if player.device not in (None, device):
        raise IllegalMoveError("Another device has that seat; if it is yours, ask the teacher to free it.")
    is_seated = player.device and seat in table.game.seats
    made = [] if is_seated else [events.PlayerJoined(seat, by_name=not player.device)]
    return Change(made, Attachments({seat: replace(player, device=device)}))


def add_player(table: TableState, name: str) -> Change:
    """Seats a student who has no device. A lesson takes only its roster, whom the teacher can rename and erase."""
    if not (player := table.player_named(name)):
        table.game.require_no_lesson("give the name as the game showed it, or ask the teacher to add it")
        player = new_id()
    return Change(seating.join(table.game, player), Attachments({player: Player(name)}))


def rename(table: TableState, player: str, name: str) -> Change:
    table.game.require_no_lesson("rename its pupils at the teacher’s desk")
    if player not in table.players or table.player_named(name) not in (None, player):
        raise IllegalMoveError("Choose a player of this table, and a name that nobody else there has.")
    return Change(attachments=Attachments({player: replace(table.players[player], name=name)}))


def free_seat(table: TableState, player: str) -> Change:
    return Change(seating.free_seat(table.game, player), Attachments({player: Player(table.names[player])}))


def free_lesson_seats(table: TableState, seats: Collection[str]) -> Change:
    """Takes the devices from those of the seats that have one, and from the master's seat its role too."""
    held = {seat: Player(player.name) for seat, player in table.players.items() if seat in seats and player.device}
    made: list[Event] = [events.SeatFreed(seat, vote_kept=True) for seat in held if seat in table.game.students]
    if table.game.round.master.player in held:
        made.append(rounds.move_master(table.game, by_host=False))
    return Change(made, Attachments(held))


def recover_master(table: TableState, device: str) -> Change:
    """Moves the master's role to a device, and the master's seat too unless it has another."""
    moved = rounds.move_master(table.game, by_host=False)
    master = table.game.round.master.player
    seat = {master: Player(table.names[master], device)} if master and not table.seat_of(device) else {}
    return Change([moved], Attachments(seat, {moved.tenure: device}))


def hand_rule(table: TableState, seat: str) -> Change:
    """Gives the master's role to the device that has the seat of a lesson's master."""
    device = table.players[seat].device
    if table.waiting_master != seat or not device:
        raise IllegalMoveError("That seat is not waiting for a rule; see how the lesson stands now.")
    return recover_master(table, device)


def next_round(
    table: TableState, device: str, after: str, master: str | None, mode: Mode, level: Level | None
) -> Change:
    """Starts the next round. The role goes to the new master's phone, or stays on `device` if they have none."""
    made = rounds.next_round(table.game, after, master, mode, level)
    started = made[-1]
    assert isinstance(started, events.RoundStarted)
    other = table.players[master].device if master in table.game.students else None
    return Change(made, Attachments(tenures={} if started.by_app else {started.round: other or device}))


def take_over(table: TableState, player: str, device: str, after: str, mode: Mode, level: Level | None) -> Change:
    """Starts the next round at a student's request, with them as its master unless the app is."""
    if player != table.game.round.winner and not table.game.round.master.is_app:
        raise IllegalMoveError("The next round is offered to the winner; wait for them or the master to start it.")
    return next_round(table, device, after, player, mode, level)


def _require_unseated(table: TableState, device: str) -> None:
    if (held := table.seat_of(device)) and held in table.game.students:
        raise IllegalMoveError(f"This phone already has {table.names[held]}’s seat; leave it before taking another.")
