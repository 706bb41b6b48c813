"""The one way to change a lesson, and to bring its tables into line with it.

The lesson is saved first and each table after it. Every change to a table is worked out from what that table lacks,
so whatever a power cut interrupts is finished by the next change.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial

from companion.failures import failures_logged
from companion.game.errors import IllegalMoveError
from companion.game.history import Step
from companion.game.moves import devices
from companion.game.table import Attachments, Change
from companion.service.classroom.waiting_list import WaitingList
from companion.service.errors import ConflictError, NotFoundError
from companion.service.tables import CODE_LENGTH, LiveTable, Snapshot, Tables
from companion.store.erasures import Task
from companion.store.errors import DiskFullError, UnreadableError
from companion.store.records import Store, TableRecord, utc_now
from companion.store.secret import new_code, tidy_code
from companion.teaching.lessons import classes, erasing, playing, register, seating
from companion.teaching.lessons.model import Format, Lesson, Pupil, Seat, digest, lesson_to_json
from companion.teaching.lessons.stored import StoredLessons, read_lesson, read_lessons
from companion.teaching.lessons.upgrading import with_inferred_holders
from companion.teaching.quizzes import setting

NO_LESSON = "No lesson has that code; check it against the teacher’s screen."
_IN_DAMAGED = (
    "Nothing was changed, since the name may also be in {}, which is damaged; have the host mend it with "
    "“zendo archive restore” or {}, and then try again."
)


class Classroom:
    def __init__(self, store: Store, tables: Tables, most_tables: int) -> None:
        self.waiting_list = WaitingList()
        self._store = store
        self._tables = tables
        self._most_tables = most_tables
        self._lock = threading.RLock()

    def get(self, code: str) -> Lesson:
        if not (lesson := read_lesson(self._store, code)):
            raise NotFoundError(NO_LESSON)
        return lesson

    def listed(self, teacher: str | None = None) -> StoredLessons:
        """All the lessons, or those that a device teaches, newest first."""
        own = self._store.lessons.taught_by(teacher) if teacher else None
        return read_lessons(self._store, (code for code in self._store.lessons.codes() if own is None or code in own))

    def lessons_of_class(self, lesson: Lesson) -> list[Lesson]:
        """The lessons of a lesson's class, oldest first."""
        if not lesson.class_id:
            return [lesson]
        return read_lessons(self._store, self._store.lessons.of_class(lesson.class_id)).readable

    def upgrade_lessons(self) -> None:
        """Puts each lesson of the first release in a class, and credits its acts. A damaged one holds up no other."""
        with self._lock:
            for code in self._store.lessons.to_upgrade():
                with failures_logged("Upgrading a lesson"):
                    self._upgrade(self.get(code))

    def tables(self, lesson: Lesson) -> Iterator[tuple[int, LiveTable]]:
        """A lesson's tables by number, without any that the host has deleted."""
        for number, code in enumerate(lesson.tables, 1):
            if table := self._tables.find(code):
                yield number, table

    def new_tables(self, count: int) -> tuple[str, ...]:
        taken = [record.code for record in self._store.tables()]
        most = self._most_tables
        if len(taken) + count > most:
            raise ConflictError(f"This server keeps at most {most} tables; erase an old lesson, or delete some tables.")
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
            if not self._store.lessons.has(code):
                lesson = replace(lesson, code=code)
            elif code in self._store.lessons.taught_by(teacher):
                return self.change(code).code
            if not lesson.class_id:
                lesson = replace(lesson, class_id=classes.class_for(lesson, self.listed(teacher).readable))
            lesson = self._linked(lesson)
            self._store.lessons.add(lesson.code, lesson_to_json(lesson), teacher)
            self._arrange(lesson)
        return lesson.code

    def change(self, code: str, make: Callable[[Lesson], Lesson] = lambda it: it, key: str | None = None) -> Lesson:
        with self._lock:
            before = self._upgraded(self.get(code))
            rounds = {each.id for _, table in self.tables(before) for each in table.snapshot.game.rounds}
            if (lesson := make(setting.without_lost(before, rounds))) != before:
                lesson = self._linked(lesson)
                self._store.lessons.put(code, lesson_to_json(lesson), key)
            self._arrange(lesson)
        return lesson

    def erase_pupil(self, code: str, pupil: str, key: str | None = None) -> None:
        """Erases a pupil, named by their id here or as a person, from every lesson of the class.

        Call it, and `erase`, while `erasing`. This lesson comes last, so a second run can still tell who is meant.
        """
        with self._lock:
            asked = self._upgraded(self.get(code))
            person = next((each.person for each in asked.pupils if each.id == pupil), pupil)
            lessons = sorted(self.lessons_of_class(asked), key=lambda each: each.code == code)
            found = [(each, classes.pupil_who_is(each, person)) for each in lessons]
            if not (known := [own for _, own in found if own]):
                raise IllegalMoveError("That pupil is no longer in the class; reload the page.")
            names = {word for each in known for word in (*each.former, *erasing.name_digests(each.name))}
            # Classmates can name a pupil in a lesson that the pupil was never in.
            for lesson, own in found:
                for _, table in self.tables(lesson):
                    table.rewrite(partial(self._anonymise, lesson, own or known[-1], names))
            for lesson, own in found:
                if own:
                    self.change(lesson.code, partial(seating.erase, pupil=own.id), key if lesson.code == code else None)
            self.waiting_list.clear(code)
        self._tables.run_erasure_listeners()

    def require_whole_record(self, lesson: Lesson) -> None:
        """Refuses to erase or change a pupil's name while it may be in a lesson or table that cannot be read."""
        with self._lock:
            lessons, unreadable = read_lessons(self._store, self._store.lessons.maybe_of_class(lesson.class_id))
            if unreadable:
                raise ConflictError(_IN_DAMAGED.format(f"lesson {min(unreadable)}", "erase that lesson"))
            for code in (table for each in lessons for table in each.tables):
                try:
                    self._tables.find(code)
                except UnreadableError:
                    raise ConflictError(_IN_DAMAGED.format(f"table {code}", "delete that table")) from None
            for each in lessons:
                self._upgraded(each)

    def erase(self, code: str) -> None:
        with self._lock:
            try:
                tables: Sequence[str] = self.get(code).tables
            except UnreadableError:
                tables = self._store.lessons.tables_that_joined(code)
            self._tables.delete(*tables)
            self._store.lessons.delete(code)
            self.waiting_list.clear(code)

    def start(self, code: str, rule: str, only: int | None = None, key: str | None = None) -> None:
        """Starts a rule at each table that has not reached it. Where a pupil is to be master, empty tables wait."""
        with self._lock:
            lesson = self.change(code)
            planned = lesson.planned(rule)
            tables = dict(self.tables(lesson))
            chosen = [number for number in tables if only is None or lesson.table(only) == lesson.table(number)]
            if lesson.format is Format.PUPILS:
                chosen = [number for number in chosen if tables[number].snapshot.present] or chosen
            for number in chosen:
                tables[number].act("teacher", key, partial(playing.start, lesson, planned, number))
            # It also arranges the seats: the last master is a student again, and may have been moved meanwhile.
            self.change(code, lambda lesson: replace(lesson, clock=lesson.clock.started(utc_now())))

    def join(self, code: str, seat: str | None, name: str | None, device: str, key: str | None = None) -> str | None:
        """Gives a device a seat, and returns its table's code.

        A `name` that the roster lacks waits for the teacher, unless there is no roster, and until then has no table.
        So does a seat that is in doubt. Nor has anyone a table where the whole class plays as one: they join only to
        take a quiz.
        """
        with self._lock:
            lesson = self.change(code)
            if seat or not lesson.running_quizzes:
                lesson.require_tables()
            held = self.seat_of(lesson, device)
            wanted = lesson.seat(seat) if seat and not held else None
            if wanted and (why := register.why_kept_waiting(lesson, wanted.pupils, device)):
                self.waiting_list.ask(code, lesson.short_name_of(wanted), device, why, wanted.pupils)
                return None
            if seat or held or not name:
                return self.claim_seat(lesson, seat or (held.id if held else ""), device, key)
            if all(each.typed for each in lesson.pupils):
                return self.add_and_seat(lesson, name, device, key)
            seating.require_unlisted(lesson, name)
            self.waiting_list.ask(code, name, device, "is not on the roster")
            return None

    def ask_to_answer_as(self, lesson: Lesson, pupil: str, device: str) -> None:
        """Asks the teacher for a name that is not open to a device, where the whole class plays as one."""
        lesson.require_whole_class()
        wanted = lesson.pupil(pupil)
        claims = self.claims(lesson)
        if wanted not in register.names_open_to(lesson, claims, device):
            had = ", ".join(each.pupil.name for each in claims if each.device == digest(device) and each.stands)
            why = register.why_kept_waiting(lesson, [pupil], device) or f"would answer on the device of {had}"
            self.waiting_list.ask(lesson.code, lesson.names(in_full=False)[pupil], device, why, (pupil,))

    def add_and_seat(self, lesson: Lesson, name: str, device: str, key: str | None) -> str | None:
        if not self._store.lessons.has_request(lesson.code, key):
            lesson = self.change(lesson.code, lambda lesson: seating.add_unlisted(lesson, name), key)
        if lesson.format is Format.CLASS:
            return None
        return self.claim_seat(lesson, seating.seat_named(lesson, name) or "", device, key)

    def claim_seat(self, lesson: Lesson, seat: str, device: str, key: str | None = None) -> str:
        wanted = seating.seat_to_claim(lesson, seat, held=self.seat_of(lesson, device))
        table = dict(self.tables(lesson))[wanted.table]
        table.act("student", key, partial(devices.claim_lesson_seat, seat=wanted.id, device=device))
        self.waiting_list.remove(lesson.code, device)
        return table.code

    def seat_of(self, lesson: Lesson, device: str) -> Seat | None:
        """The device's seat. A pupil who has left still holds it, or they could look in at every table in turn."""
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
                table.act("teacher", key, partial(devices.free_lesson_seats, seats=seats))

    def claims(self, lesson: Lesson) -> list[register.Claim]:
        return register.claims_in(lesson, self.snapshots(lesson).values())

    def snapshots(self, lesson: Lesson) -> dict[int, Snapshot]:
        return {number: table.snapshot for number, table in self.tables(lesson)}

    def erasing(self, code: str, move: str, pupil: str | None = None) -> AbstractContextManager[None]:
        """Goes around a move that erases the lesson, a pupil or an old name. On leaving, no trace of that is left."""
        return self._store.erasures.recorded({"lesson": code, "move": move, "pupil": pupil})

    def finish_erasures(self) -> None:
        """Finishes any erasure that was cut short, since one takes a transaction at each table."""

        def redo(task: Task) -> None:
            code = task["lesson"] or ""
            with suppress(NotFoundError):  # It has been erased already.
                if task["move"] == "erase":
                    self.erase(code)
                with suppress(IllegalMoveError):  # The pupil has gone already.
                    if task["move"] == "erase-pupil":
                        self.erase_pupil(code, task["pupil"] or "")
                    elif task["move"] == "rename-pupil":
                        self.spread_name(self.get(code), task["pupil"] or "")
                self.change(code)

        self._store.erasures.finish(redo)

    def take_over(self, code: str, device: str) -> None:
        """Makes the host's device a teacher. Play goes on, and the host is not shown the rules that are in it."""
        if code not in self._store.lessons.taught_by(device):
            self.change(code, lambda it: replace(it, taken_over={**it.taken_over, digest(device): self._in_play(it)}))
            self._store.lessons.add_teacher(code, device)

    def hidden_from(self, lesson: Lesson, device: str) -> set[str]:
        """The rules that were in play when a host's device took the lesson over, and still are."""
        hidden = set(lesson.taken_over.get(digest(device), ()))
        return hidden and hidden.intersection(self._in_play(lesson))

    def _in_play(self, lesson: Lesson) -> tuple[str, ...]:
        rounds = (each.game.round for each in self.snapshots(lesson).values())
        return tuple(dict.fromkeys(each.planned for each in rounds if each.planned and not each.over))

    def project(self, lesson: Lesson, device: str) -> str:
        """Gives the whole class's seat to a device, starts the first rule, and returns the table's code."""
        lesson.require_whole_class()
        if not self.seat_of(lesson, device):
            self.free(lesson.code, None)
        table = self.claim_seat(self.change(lesson.code), lesson.seats[0].id, device)
        if lesson.rules and not self.snapshots(lesson)[1].game.paused:
            self.start(lesson.code, lesson.rules[0].id)
        return table

    def next_rule(self, snapshot: Snapshot, round_id: str, key: str | None) -> None:
        """Starts a table's next rule. Everyone there is offered this, so all but the first to ask get nothing more."""
        if not snapshot.game.lesson:
            raise IllegalMoveError("This table is not part of a lesson; start its next round in the usual way.")
        if round_id != snapshot.game.round.id:
            return
        lesson = self.get(snapshot.game.lesson)
        planned = playing.next_rule(lesson, snapshot.game)
        self.start(lesson.code, planned.id, lesson.tables.index(snapshot.record.code) + 1, key)

    def _arrange(self, lesson: Lesson) -> None:
        tables = dict(self.tables(lesson))
        paused = any(table.snapshot.game.paused for table in tables.values())
        for number, code in enumerate(lesson.tables, 1):
            if number not in tables:
                record = TableRecord(code, "Whole class" if lesson.format is Format.CLASS else f"Table {number}")
                self._store.create(record, Step(1, tuple(playing.opening(lesson, paused)), False), Attachments())
        for number, table in self.tables(lesson):
            table.follow(lesson)
            if playing.arrangement(lesson, number, table.snapshot) != Change([]):
                table.act("teacher", None, partial(playing.arrangement, lesson, number))

    def _linked(self, lesson: Lesson) -> Lesson:
        is_linked = all(each.person for each in lesson.pupils)
        return lesson if is_linked else classes.linked(lesson, self.lessons_of_class(lesson))

    def _upgraded(self, lesson: Lesson) -> Lesson:
        """The lesson, upgraded now if that failed at the start, as it does while one of its tables is damaged."""
        if not lesson.has_holders:
            lesson = self._upgrade(lesson)
            for _, table in self.tables(lesson):
                table.rewrite(lambda _: None)
        return lesson

    def _upgrade(self, lesson: Lesson) -> Lesson:
        logs = {it: self._store.entries(it) for it in lesson.tables}
        class_id = lesson.class_id or classes.class_for(lesson, self.listed().readable)
        lesson = self._linked(replace(lesson, class_id=class_id, has_holders=True))
        self._store.lessons.put(lesson.code, lesson_to_json(lesson), upgraded=with_inferred_holders(lesson, logs))
        self._tables.follow(lesson)
        return lesson

    def spread_name(self, lesson: Lesson, pupil: str) -> None:
        """Gives a pupil's new name to every lesson of the class, and joins their record to any under that name."""
        named = lesson.pupil(pupil)
        # This lesson comes last, so a second run can still tell who is meant.
        lessons = sorted(self.lessons_of_class(lesson), key=lambda each: each.code == lesson.code)
        person = classes.person_named_as(named, lessons)
        for each in lessons:
            if (own := classes.pupil_who_is(each, named.person)) and own.name != named.name:
                self.change(each.code, partial(seating.rename, pupil=own.id, name=named.name))
            if own and person != named.person:
                self.change(each.code, partial(classes.taken_for, was=named.person, person=person))

    def _anonymise(self, lesson: Lesson, pupil: Pupil, names: Collection[str], snapshot: Snapshot) -> None:
        steps = list(erasing.anonymous(snapshot.history, lesson, pupil, names))
        if (photos := erasing.photos_by(snapshot.history, lesson, pupil)) or steps:
            self._store.rewrite(snapshot.record.code, steps, photos)
