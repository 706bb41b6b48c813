"""The one way to change a lesson, and to bring its tables into line with it.

The lesson is saved first and each table after it. Every change to a table is worked out from what that table lacks,
so whatever a power cut interrupts is finished by the next change.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from flask import current_app
from werkzeug.exceptions import Conflict, NotFound

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.history import Step
from companion.game.moves import rounds
from companion.service.tables import CODE_LENGTH, Change, LiveTable, Snapshot
from companion.store.errors import DiskFullError
from companion.store.records import Attachments, Player, TableRecord
from companion.store.secret import new_code, tidy_code
from companion.teaching.lessons import playing, seating
from companion.teaching.lessons.model import Format, Lesson, PlannedRule, Seat, lesson_from_json, lesson_to_json
from companion.teaching.lessons.swaps import variant
from companion.web.context import Services
from companion.web.routes.lessons.teachers import NO_LESSON

_ROLE = "teacher"


class Classroom:
    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store
        self._lock = threading.RLock()

    def get(self, code: str) -> Lesson:
        if not (found := self._store.lessons.get(code)):
            raise NotFound(NO_LESSON)
        return lesson_from_json(found)

    def tables(self, lesson: Lesson) -> Iterator[tuple[int, LiveTable]]:
        """By number, without any that the host has deleted."""
        for number, code in enumerate(lesson.tables, 1):
            if table := self._services.tables.find(code):
                yield number, table

    def new_tables(self, count: int) -> tuple[str, ...]:
        taken, most = [record.code for record in self._store.tables()], self._services.limits.tables
        if len(taken) + count > most:
            raise Conflict(f"This server keeps at most {most} tables; erase an old lesson, or delete some tables.")
        for _ in range(count):
            taken.append(new_code(CODE_LENGTH, taken))
        return tuple(taken[-count:])

    def once(self, code: str, key: str | None, work: Callable[[], None]) -> None:
        """A request that is sent again does only what a crash kept it from doing.

        For that, `work` must pass the request's `key` to the method here that saves it.
        """
        with self._lock:
            if self._store.lessons.has_request(code, key):
                self.change(code)
                return
            work()
            if key:
                with suppress(DiskFullError):  # The work itself is saved.
                    self._store.lessons.note_request(code, key)

    def open(self, lesson: Lesson, teacher: str, key: str | None = None) -> str:
        """A request's `key` fixes the lesson's code, so a repeat finds the lesson it made, even after a restart."""
        with self._lock:
            code = tidy_code(self._store.secret.code("lesson", key))[: len(lesson.code)] if key else lesson.code
            if not self._store.lessons.get(code):
                lesson = replace(lesson, code=code)
            elif code in self._store.lessons.taught_by(teacher):
                return self.change(code).code
            self._store.lessons.add(lesson.code, lesson_to_json(lesson), teacher)
            self._arrange(lesson)
        return lesson.code

    def change(self, code: str, make: Callable[[Lesson], Lesson] = lambda it: it, key: str | None = None) -> Lesson:
        with self._lock:
            before = self.get(code)
            if (lesson := make(before)) != before:
                self._store.lessons.put(code, lesson_to_json(lesson), key)
            self._arrange(lesson)
        return lesson

    def erase_pupil(self, code: str, pupil: str, key: str | None = None) -> None:
        """Call it, and `erase`, while `erasing`."""
        with self._lock:
            lesson = self.get(code)
            lesson.pupil(pupil)
            for _, table in self.tables(lesson):
                table.rewrite(partial(self._anonymise, {seat.id for seat in lesson.seats if pupil in seat.pupils}))
            self.change(code, lambda lesson: seating.erase(lesson, pupil), key)

    def erase(self, code: str) -> None:
        with self._lock:
            self._services.tables.delete(*self.get(code).tables)
            self._store.lessons.delete(code)

    def at_every_table(self, code: str, decide: Callable[[Snapshot], Sequence[Event]], key: str | None = None) -> None:
        with self._lock:
            for _, table in self.tables(self.change(code)):
                table.act(_ROLE, key, lambda now: Change(decide(now), undoable=False))

    def start(self, code: str, rule: str, only: int | None = None, key: str | None = None) -> None:
        """At each table that has not yet reached the rule. Where a pupil is to be master, empty tables wait."""
        with self._lock:
            lesson = self.change(code)
            planned, tables = lesson.planned(rule), dict(self.tables(lesson))
            chosen = [number for number in tables if only is None or lesson.table(only) == lesson.table(number)]
            if lesson.format is Format.PUPILS:
                chosen = [number for number in chosen if tables[number].snapshot.present] or chosen
            for number in chosen:
                tables[number].act(_ROLE, key, partial(_started, lesson, planned, number))
            # The last master is a student again, and may have been moved or erased meanwhile.
            self._arrange(lesson)

    def claim(self, code: str, seat: str | None, name: str | None, device: str, key: str | None = None) -> str:
        """Gives a device a seat, or a new one under a `name` that the roster lacks. Returns the table's code."""
        with self._lock:
            lesson = self.change(code)
            held = self.seat_of(lesson, device)
            if held and (held.id == seat or not seat):
                seat = held.id
            elif held:
                raise IllegalMoveError(
                    f"This device has {lesson.short_name_of(held)}’s seat; ask the teacher to free it."
                )
            elif name:
                if not self._store.lessons.has_request(code, key):
                    lesson = self.change(code, lambda lesson: seating.walk_in(lesson, name), key)
                seat = seating.seat_named(lesson, name)
            wanted = lesson.seat(seat or "")
            table = dict(self.tables(lesson))[wanted.table]
            table.act("student", key, partial(_claimed, wanted.id, device))
        return table.code

    def seat_of(self, lesson: Lesson, device: str) -> Seat | None:
        """A pupil who has left their table still holds the seat, or they could look in at every table in turn."""
        for number, table in self.tables(lesson):
            players = table.snapshot.players
            for seat in lesson.seats_at(number):
                if seat.id in players and players[seat.id].device == device:
                    return seat
        return None

    def free(self, code: str, seat: str | None, key: str | None = None) -> None:
        """Takes one seat, or all, from the devices that hold them."""
        with self._lock:
            lesson = self.change(code)
            seats = [lesson.seat(seat).id] if seat else [each.id for each in lesson.seats]
            for _, table in self.tables(lesson):
                table.act(_ROLE, key, partial(_freed, seats))

    def hand_rule(self, code: str, seat: str, key: str | None = None) -> None:
        """Takes the register of one seat, whose master is waiting for the rule."""
        with self._lock:
            lesson = self.change(code)
            dict(self.tables(lesson))[lesson.seat(seat).table].act(_ROLE, key, partial(_handed, seat))
            self.register(code, [seat], key)

    def register(self, code: str, seats: Collection[str], key: str | None = None) -> None:
        """The teacher has seen that these seats' devices are their pupils'. Only such a device is given a rule."""
        with self._lock:
            lesson, takings = self.change(code), dict[str, int]()
            chosen = {lesson.seat(seat).id for seat in seats}
            for _, table in self.tables(lesson):
                now = table.snapshot
                takings |= {seat: count for seat, count in now.game.takings.items() if seat in chosen}
                if (master := waiting_master(now)) and master in chosen:
                    table.act(_ROLE, key, partial(_handed, master))
            self.change(code, lambda lesson: seating.see(lesson, takings))

    def _arrange(self, lesson: Lesson) -> None:
        tables = dict(self.tables(lesson))
        paused = any(table.snapshot.game.paused for table in tables.values())
        for number, code in enumerate(lesson.tables, 1):
            if number not in tables:
                record = TableRecord(code, "Whole class" if lesson.format is Format.CLASS else f"Table {number}")
                self._store.create(record, Step(1, tuple(playing.opening(lesson, paused)), False), Attachments())
        for number, table in self.tables(lesson):
            if _arranged(lesson, number, table.snapshot) != Change(undoable=False, events=[]):
                table.act(_ROLE, None, partial(_arranged, lesson, number))

    def _anonymise(self, players: Collection[str], now: Snapshot) -> None:
        self._store.rewrite(
            now.record.code, playing.anonymous(now.history, players), playing.photos_by(now.history, players)
        )


def classroom() -> Classroom:
    found: Classroom = current_app.extensions["zendo.lessons"]
    return found


def _arranged(lesson: Lesson, number: int, now: Snapshot) -> Change:
    made, players = playing.releases(lesson, now.game), {}
    for seat in (each for each in lesson.seats if each.table == number):
        known = now.players.get(seat.id)
        player = Player(lesson.short_name_of(seat), known.device if known and not seat.vacated else None)
        if player != known:
            players[seat.id] = player
        # The app passes over a seat with no device, but a pupil who is master may have removed someone who is away.
        wanted = not known or (lesson.format is Format.APP and not player.device and seat.id not in now.game.seats)
        if wanted and not seat.vacated:
            made.append(events.PlayerJoined(seat.id))
        elif seat.vacated and seat.id in now.game.students:
            made.append(events.PlayerLeft(seat.id))
        elif seat.vacated and seat.id == now.game.round.master:
            # Nobody can take a vacated seat, so the round could never have another master.
            made += playing.end(now.game)
            made += [rounds.move_master(now.game, by_host=False)] if known and known.device else []
    return Change(made, Attachments(players), undoable=False)


def _started(lesson: Lesson, planned: PlannedRule, number: int, now: Snapshot) -> Change:
    if playing.reached(lesson, now.game) >= lesson.position(planned.id):
        return Change()
    made = playing.start(lesson, now.game, planned, variant(lesson, planned, number), now.present)
    begun = next(event for event in made if isinstance(event, events.RoundStarted))
    device = now.players[begun.master].device if begun.master and begun.master not in unseen(lesson, now) else None
    return Change(made, Attachments(tenures={begun.round: device} if device else {}), undoable=False)


def _claimed(seat: str, device: str, now: Snapshot) -> Change:
    """Anyone can tap a name, so the master's seat comes without the master's role."""
    player = now.players[seat]
    if player.device not in (None, device):
        raise IllegalMoveError("Another device has that seat; if it is yours, ask the teacher to free it.")
    made = [] if player.device and seat in now.game.seats else [events.PlayerJoined(seat, by_name=not player.device)]
    return Change(made, Attachments({seat: replace(player, device=device)}), undoable=False)


def unseen(lesson: Lesson, now: Snapshot) -> set[str]:
    """The seats at a table that could be given a rule, once the teacher has seen whose their devices are."""
    return lesson.unseen(now.game.takings) & now.present if lesson.format is Format.PUPILS else set()


def waiting_master(now: Snapshot) -> str | None:
    """The seat of a lesson's master whose device has yet to be handed the rule."""
    played = now.game.round
    is_waiting = played.master in now.present and not played.over and played.tenure not in now.tenures
    return played.master if is_waiting else None


def _handed(seat: str, now: Snapshot) -> Change:
    device = now.players[seat].device
    if waiting_master(now) != seat or not device:
        raise IllegalMoveError("That seat is not waiting for a rule; see how the lesson stands now.")
    moved = rounds.move_master(now.game, by_host=False)
    return Change([moved], Attachments(tenures={moved.tenure: device}), undoable=False)


def _freed(seats: Collection[str], now: Snapshot) -> Change:
    held = {seat: Player(player.name) for seat, player in now.players.items() if seat in seats and player.device}
    made: list[Event] = [events.SeatFreed(seat, vote_kept=True) for seat in held if seat in now.game.students]
    if now.game.round.master in held:
        made.append(rounds.move_master(now.game, by_host=False))
    return Change(made, Attachments(held), undoable=False)
