"""The teacher's moves in a lesson. Each method's parameters are the fields of its request."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from companion.game.events import Event
from companion.game.moves import devices, rounds
from companion.game.state import Game
from companion.game.table import Change
from companion.game.words import Choice
from companion.service.classroom import planning
from companion.service.classroom.lessons import Classroom
from companion.service.classroom.planning import LessonName, Lines, OptionalLessonName, Pupils
from companion.service.fields import Line, Number, OptionalText, Text, Texts, Whole
from companion.service.tables import Snapshot
from companion.store.records import utc_now
from companion.teaching.lessons import playing, register, seating
from companion.teaching.lessons.model import Check, Lesson
from companion.teaching.plans import plans
from companion.teaching.quizzes import setting
from koan.errors import InputError

#: After these moves, no old name may be left on the disk.
_OF_A_PUPIL = ("rename-pupil", "erase-pupil")
_ERASING = ("rename", *_OF_A_PUPIL)
_TableOrSeat = Annotated[str, lambda value: str(Whole()(value)) if isinstance(value, int) else Line()(value)]


@dataclass(frozen=True)
class Teacher:
    """Makes the move of one request, whose `key` it is, on a lesson as it stood then."""

    classroom: Classroom
    lesson: Lesson
    key: str | None
    count_work: Callable[[], None]

    def make(self, move: str, pupil: str | None, work: Callable[[], None]) -> None:
        """Does a move's work once, however often the request is sent, and while nothing else changes a lesson."""
        if move in _OF_A_PUPIL:
            self.classroom.require_whole_record(self.lesson)
        with self.classroom.erasing(self.lesson.code, move, pupil) if move in _ERASING else nullcontext():
            self.classroom.once(self.lesson.code, self.key, work)

    def start(self, rule: Text, table: Number | None = None) -> None:
        """Starts a rule at one `table`, or at all."""
        self.classroom.start(self.lesson.code, rule, table, self.key)

    def pause(self) -> None:
        self._at_every_table(lambda snapshot: rounds.set_paused(snapshot.game, True))
        self.change(lambda lesson: replace(lesson, clock=lesson.clock.stopped(utc_now())))

    def resume(self) -> None:
        self._at_every_table(lambda snapshot: rounds.set_paused(snapshot.game, False))
        self.change(lambda lesson: replace(lesson, clock=lesson.clock.started(utc_now())))

    def go_to_step(self, step: Number) -> None:
        """Goes to a step of the plan, and starts the clock unless the lesson is paused."""
        plan = plans().get(self.lesson.plan or "")
        if not 1 <= step <= (steps := len(plan.stages) if plan else 1):
            raise InputError(f"Choose a step from 1 to {steps}.")
        clock = self.lesson.clock.on_step(step, utc_now())
        is_paused = any(game.paused for game in self._games())
        self.change(lambda lesson: replace(lesson, clock=clock if is_paused else clock.started(utc_now())))

    def end(self) -> None:
        self._at_every_table(lambda snapshot: playing.end(snapshot.game))

    def free_guesses(self, table: Number) -> None:
        code = self.lesson.table(table)
        self._at_every_table(
            lambda snapshot: (
                rounds.settle_intervention(snapshot.game, Choice.FREE) if snapshot.record.code == code else []
            )
        )

    def release(self, rule: OptionalText = None) -> None:
        """Releases one rule, or all."""

        def released(lesson: Lesson) -> Lesson:
            chosen = [lesson.planned(rule)] if rule else lesson.rules
            return replace(lesson, rules=tuple(replace(r, released=True) if r in chosen else r for r in lesson.rules))

        self.change(released)

    def add_rules(self, rules: Lines = "") -> None:
        self.count_work()
        if not (added := planning.checked(self.lesson, planning.rules_from(rules))):
            raise InputError("Type at least one rule.")
        self.change(lambda lesson: replace(lesson, rules=(*lesson.rules, *added)))

    def remove_rule(self, rule: Text) -> None:
        planned = self.lesson.planned(rule)
        playing.require_unplayed(planned, self._games())
        self.change(lambda lesson: replace(lesson, rules=tuple(r for r in lesson.rules if r.id != planned.id)))

    def add_table(self) -> None:
        self.change(lambda lesson: seating.add_table(lesson, *self.classroom.new_tables(1)))

    def enrol(self, roster: Lines = "", pupils: Pupils = None, team_size: Number = 1) -> None:
        """Adds the pupils of a `roster`, or the `pupils` of its preview."""
        if not (listed := planning.listed_in(roster, pupils)):
            raise InputError("Give at least one name.")
        self.change(lambda lesson: seating.enrol(lesson, listed, team_size))

    def rename(self, name: OptionalLessonName = None, title: OptionalLessonName = None) -> None:
        self.change(lambda lesson: replace(lesson, name=name or lesson.name, title=title or lesson.title))

    def mark_absent(self, pupil: Text, absent: bool = True) -> None:
        """Marks a pupil absent or back. A seat that is left with nobody is freed, so that play does not wait for it."""
        lesson = self.lesson
        for seat in (each for each in lesson.seats if absent and pupil in each.pupils and not each.vacated):
            if all(each == pupil or lesson.pupil(each).absent for each in seat.pupils):
                self.classroom.free(lesson.code, seat.id, self.key)
        self.change(lambda lesson: seating.mark_absent(lesson, pupil, absent))

    def move_pupil(self, pupil: Text, to: _TableOrSeat) -> None:
        """Moves a pupil `to` a table, by its number, or to the seat with that id."""
        table, team = (int(to), None) if to.isdecimal() and len(to) < 4 else (self.lesson.seat(to).table, to)
        playing.require_movable(self.lesson, pupil, self._games())
        self.change(lambda lesson: seating.move(lesson, pupil, table, team))

    def rename_pupil(self, pupil: Text, name: LessonName) -> None:
        self.classroom.spread_name(self.change(lambda lesson: seating.rename(lesson, pupil, name)), pupil)

    def erase_pupil(self, pupil: Text) -> None:
        self.classroom.erase_pupil(self.lesson.code, pupil, self.key)

    def register(self, seats: Texts = (), claims: Texts = ()) -> None:
        """Confirms the desk's `unseen` as `seats`, and its `claims`."""
        lesson = self._latest()
        held = {lesson.seat(seat).id for seat in seats}
        unchecked = (it for it in self.classroom.claims(lesson) if it.was is None)
        self._check(
            *(Check(it.pupil.id, it.claim, it.pupil.id) for it in unchecked if it.id in claims or it.seat in held)
        )

    def credit(self, claim: Text, pupil: OptionalText = None) -> None:
        """Gives what one of the desk's `claims` did to a `pupil`, or with none to nobody.

        A device that was not its pupil's loses their name. If it goes on as their team's, they are marked absent.
        """
        lesson = self._latest()
        claims = self.classroom.claims(lesson)
        found = register.find(claims, claim)
        self._check(check := Check(found.pupil.id, found.claim, lesson.pupil(pupil).id if pupil else ""))
        if found.seat and check.was != check.pupil:
            if any(each.seat == found.seat and each != found for each in claims):
                self._change_partly(lambda it: seating.mark_absent(it, check.pupil, absent=True))
            else:
                self.free_seats(found.seat)

    def hand_rule(self, seat: Text) -> None:
        """Gives the rule to the `seat` that is a table's `waiting_master` on the board."""
        lesson = self._latest()
        table = dict(self.classroom.tables(lesson))[lesson.seat(seat).table]
        table.act("teacher", self.key, lambda snapshot: devices.hand_rule(snapshot, seat))
        self.register((seat,))

    def free_seats(self, seat: OptionalText = None) -> None:
        """Takes the device from one `seat`, or from all."""
        self.classroom.free(self.lesson.code, seat, self.key)

    def let_in(self, newcomer: Text) -> None:
        lesson = self._latest()
        waiting = self.classroom.waiting_list.find(lesson.code, newcomer)
        seat = next((it for it in lesson.seats if set(it.pupils) & set(waiting.pupils) and not it.vacated), None)
        for pupil in waiting.pupils:
            lesson = self._change_partly(partial(seating.mark_absent, pupil=pupil, absent=False))
        if not waiting.pupils:
            self.classroom.add_and_seat(lesson, waiting.name, waiting.device, self.key)
        elif seat:
            self.classroom.claim_seat(lesson, seat.id, waiting.device, self.key)
            # Of a team, one may have come alone, so its names stay on the register.
            replace(self, key=None).register((seat.id,) if len(seat.pupils) == 1 else ())
        else:
            checks = [Check(each, lesson.claim(each, waiting.device), each) for each in waiting.pupils]
            self._change_partly(lambda it: register.with_checks(it, *checks))
        self.classroom.waiting_list.remove(lesson.code, waiting.device)

    def turn_away(self, newcomer: Text) -> None:
        self.classroom.waiting_list.turn_away(self.lesson.code, newcomer)

    def open_answers(self, quiz: Number) -> None:
        self.change(lambda lesson: setting.open_answers(lesson, quiz))

    def _games(self) -> list[Game]:
        return [each.game for each in self.classroom.snapshots(self.lesson).values()]

    def change(self, make: Callable[[Lesson], Lesson]) -> Lesson:
        return self.classroom.change(self.lesson.code, make, self.key)

    def _change_partly(self, make: Callable[[Lesson], Lesson]) -> Lesson:
        """Saves a change without the request's key, so that a repeat after a crash does the rest of the move."""
        return self.classroom.change(self.lesson.code, make)

    def _latest(self) -> Lesson:
        return self.classroom.change(self.lesson.code)

    def _check(self, *checks: Check) -> None:
        """Saves the teacher's word on some claims. A master who waited for that gets the rule."""
        lesson = self._change_partly(lambda it: register.with_checks(it, *checks))
        for _, table in self.classroom.tables(lesson):
            if (master := table.snapshot.waiting_master) and master not in register.unseen(lesson, table.snapshot):
                table.act("teacher", self.key, partial(devices.hand_rule, seat=master))

    def _at_every_table(self, decide: Callable[[Snapshot], Sequence[Event]]) -> None:
        for _, table in self.classroom.tables(self._latest()):
            table.act("teacher", self.key, lambda snapshot: Change(decide(snapshot)))
