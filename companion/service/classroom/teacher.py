"""The teacher's moves in a lesson."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from companion.game.events import Event
from companion.game.moves import rounds
from companion.game.state import Game
from companion.game.words import Choice
from companion.service.classroom import planning
from companion.service.classroom.lessons import Classroom
from companion.service.tables import Snapshot
from companion.store.records import utc_now
from companion.teaching.lessons import playing, seating
from companion.teaching.lessons.model import Lesson
from companion.teaching.plans import plans
from companion.teaching.rosters import Listed
from koan.errors import InputError

#: After these moves, no old name may be left on the disk.
_ERASING = ("rename", "rename-pupil", "erase-pupil")


@dataclass(frozen=True)
class Teacher:
    """Makes the move of one request, whose `key` it is, on a lesson as it stood then."""

    classroom: Classroom
    lesson: Lesson
    key: str | None

    def make(self, move: str, pupil: str | None, work: Callable[[], None]) -> None:
        """Does a move's work once, however often the request is sent."""
        with self.classroom.erasing(self.lesson.code, move, pupil) if move in _ERASING else nullcontext():
            self.classroom.once(self.lesson.code, self.key, work)

    def pause(self) -> None:
        self._at_every_table(lambda snapshot: rounds.set_paused(snapshot.game, True))
        self.change(lambda lesson: replace(lesson, clock=lesson.clock.stopped(utc_now())))

    def resume(self) -> None:
        self._at_every_table(lambda snapshot: rounds.set_paused(snapshot.game, False))
        self.change(lambda lesson: replace(lesson, clock=lesson.clock.started(utc_now())))

    def go_to_step(self, step: int) -> None:
        """Goes to a step of the plan, and starts the clock unless the lesson is paused."""
        plan = plans().get(self.lesson.plan or "")
        if not 1 <= step <= (steps := len(plan.stages) if plan else 1):
            raise InputError(f"Choose a step from 1 to {steps}.")
        clock = self.lesson.clock.on_step(step, utc_now())
        is_paused = any(game.paused for game in self._games())
        self.change(lambda lesson: replace(lesson, clock=clock if is_paused else clock.started(utc_now())))

    def end(self) -> None:
        self._at_every_table(lambda snapshot: playing.end(snapshot.game))

    def free_guesses(self, table: int) -> None:
        code = self.lesson.table(table)
        self._at_every_table(
            lambda snapshot: (
                rounds.settle_intervention(snapshot.game, Choice.FREE) if snapshot.record.code == code else []
            )
        )

    def release(self, rule: str | None) -> None:
        """Releases one rule, or all."""

        def released(lesson: Lesson) -> Lesson:
            chosen = [lesson.planned(rule)] if rule else lesson.rules
            return replace(lesson, rules=tuple(replace(r, released=True) if r in chosen else r for r in lesson.rules))

        self.change(released)

    def add_rules(self, lines: str, count_work: Callable[[], None]) -> None:
        count_work()
        if not (added := planning.checked(self.lesson, planning.rules_from(lines))):
            raise InputError("Type at least one rule.")
        self.change(lambda lesson: replace(lesson, rules=(*lesson.rules, *added)))

    def remove_rule(self, rule: str) -> None:
        planned = self.lesson.planned(rule)
        playing.require_unplayed(planned, self._games())
        self.change(lambda lesson: replace(lesson, rules=tuple(r for r in lesson.rules if r.id != planned.id)))

    def add_table(self) -> None:
        self.change(lambda lesson: seating.add_table(lesson, *self.classroom.new_tables(1)))

    def enrol(self, listed: Sequence[Listed], team_size: int) -> None:
        if not listed:
            raise InputError("Give at least one name.")
        self.change(lambda lesson: seating.enrol(lesson, listed, team_size))

    def rename(self, name: str | None, title: str | None) -> None:
        self.change(lambda lesson: replace(lesson, name=name or lesson.name, title=title or lesson.title))

    def mark_absent(self, pupil: str, absent: bool) -> None:
        """Marks a pupil absent or back. A seat that is left with nobody is freed, so that play does not wait for it."""
        lesson = self.lesson
        for seat in (each for each in lesson.seats if absent and pupil in each.pupils and not each.vacated):
            if all(each == pupil or lesson.pupil(each).absent for each in seat.pupils):
                self.classroom.free(lesson.code, seat.id, self.key)
        self.change(lambda lesson: seating.mark_absent(lesson, pupil, absent))

    def move_pupil(self, pupil: str, to: str) -> None:
        """Moves a pupil `to` a table, by its number, or to the seat with that id."""
        table, team = (int(to), None) if to.isdecimal() and len(to) < 4 else (self.lesson.seat(to).table, to)
        playing.require_movable(self.lesson, pupil, self._games())
        self.change(lambda lesson: seating.move(lesson, pupil, table, team))

    def _games(self) -> list[Game]:
        return [each.game for each in self.classroom.snapshots(self.lesson).values()]

    def change(self, make: Callable[[Lesson], Lesson]) -> None:
        self.classroom.change(self.lesson.code, make, self.key)

    def _at_every_table(self, decide: Callable[[Snapshot], Sequence[Event]]) -> None:
        self.classroom.at_every_table(self.lesson.code, decide, self.key)
