"""The changes that bring one table into line with its lesson."""

from collections.abc import Collection
from dataclasses import replace

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import rounds
from companion.service.tables import Change, Snapshot
from companion.store.records import Attachments, Player
from companion.teaching.lessons import playing
from companion.teaching.lessons.model import Format, Lesson, PlannedRule
from companion.teaching.lessons.swaps import variant


def arrangement(lesson: Lesson, number: int, snapshot: Snapshot) -> Change:
    made = playing.releases(lesson, snapshot.game)
    players = {}
    for seat in (each for each in lesson.seats if each.table == number):
        known = snapshot.players.get(seat.id)
        player = Player(lesson.short_name_of(seat), known.device if known and not seat.vacated else None)
        if player != known:
            players[seat.id] = player
        # The app passes over a seat with no device, but a pupil who is master may have removed someone who is away.
        wanted = not known or (lesson.format is Format.APP and not player.device and seat.id not in snapshot.game.seats)
        if wanted and not seat.vacated:
            made.append(events.PlayerJoined(seat.id))
        elif seat.vacated and seat.id in snapshot.game.students:
            made.append(events.PlayerLeft(seat.id))
        elif seat.vacated and seat.id == snapshot.game.round.master:
            # Nobody can take a vacated seat, so the round could never have another master.
            made += playing.end(snapshot.game)
            made += [rounds.move_master(snapshot.game, by_host=False)] if known and known.device else []
    return Change(made, Attachments(players), undoable=False)


def start(lesson: Lesson, planned: PlannedRule, number: int, snapshot: Snapshot) -> Change:
    if playing.reached(lesson, snapshot.game) >= lesson.position(planned.id):
        return Change()
    made = playing.start(lesson, snapshot.game, planned, variant(lesson, planned, number), snapshot.present)
    begun = next(event for event in made if isinstance(event, events.RoundStarted))
    device = (
        snapshot.players[begun.master].device if begun.master and begun.master not in unseen(lesson, snapshot) else None
    )
    return Change(made, Attachments(tenures={begun.round: device} if device else {}), undoable=False)


def claim(seat: str, device: str, snapshot: Snapshot) -> Change:
    """Gives a device a seat. Anyone can tap a name, so the master's seat comes without the master's role."""
    player = snapshot.players[seat]
    if player.device not in (None, device):
        raise IllegalMoveError("Another device has that seat; if it is yours, ask the teacher to free it.")
    made = (
        [] if player.device and seat in snapshot.game.seats else [events.PlayerJoined(seat, by_name=not player.device)]
    )
    return Change(made, Attachments({seat: replace(player, device=device)}), undoable=False)


def unseen(lesson: Lesson, snapshot: Snapshot) -> set[str]:
    """The seats at a table that could be given a rule, once the teacher has seen whose their devices are."""
    return lesson.unseen(snapshot.game.takings) & snapshot.present if lesson.format is Format.PUPILS else set()


def waiting_master(snapshot: Snapshot) -> str | None:
    """The seat of a lesson's master whose device has yet to be handed the rule."""
    played = snapshot.game.round
    is_waiting = played.master in snapshot.present and not played.over and played.tenure not in snapshot.tenures
    return played.master if is_waiting else None


def hand_rule(seat: str, snapshot: Snapshot) -> Change:
    device = snapshot.players[seat].device
    if waiting_master(snapshot) != seat or not device:
        raise IllegalMoveError("That seat is not waiting for a rule; see how the lesson stands now.")
    moved = rounds.move_master(snapshot.game, by_host=False)
    return Change([moved], Attachments(tenures={moved.tenure: device}), undoable=False)


def free(seats: Collection[str], snapshot: Snapshot) -> Change:
    held = {seat: Player(player.name) for seat, player in snapshot.players.items() if seat in seats and player.device}
    made: list[Event] = [events.SeatFreed(seat, vote_kept=True) for seat in held if seat in snapshot.game.students]
    if snapshot.game.round.master in held:
        made.append(rounds.move_master(snapshot.game, by_host=False))
    return Change(made, Attachments(held), undoable=False)
