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
from companion.teaching.lessons import playing, seating
from companion.teaching.lessons.model import Lesson
from companion.teaching.lessons.roster import read_roster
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

    def resume(self) -> None:
        self._at_every_table(lambda snapshot: rounds.set_paused(snapshot.game, False))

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

        self._change(released)

    def add_rules(self, lines: str, count_work: Callable[[], None]) -> None:
        count_work()
        if not (added := planning.checked(self.lesson, planning.rules_from(lines))):
            raise InputError("Type at least one rule.")
        self._change(lambda lesson: replace(lesson, rules=(*lesson.rules, *added)))

    def remove_rule(self, rule: str) -> None:
        planned = self.lesson.planned(rule)
        playing.require_unplayed(planned, self._games())
        self._change(lambda lesson: replace(lesson, rules=tuple(r for r in lesson.rules if r.id != planned.id)))

    def add_table(self) -> None:
        self._change(lambda lesson: seating.add_table(lesson, *self.classroom.new_tables(1)))

    def enrol(self, roster: str, team_size: int) -> None:
        if not (listed := read_roster(roster).pupils):
            raise InputError("Give at least one name.")
        self._change(lambda lesson: seating.enrol(lesson, listed, team_size))

    def rename(self, name: str | None, title: str | None) -> None:
        self._change(lambda lesson: replace(lesson, name=name or lesson.name, title=title or lesson.title))

    def rename_pupil(self, pupil: str, name: str) -> None:
        self._change(lambda lesson: seating.rename(lesson, pupil, name))

    def move_pupil(self, pupil: str, to: str) -> None:
        """Moves a pupil `to` a table, by its number, or to the seat with that id."""
        table, team = (int(to), None) if to.isdecimal() and len(to) < 4 else (self.lesson.seat(to).table, to)
        playing.require_movable(self.lesson, pupil, self._games())
        self._change(lambda lesson: seating.move(lesson, pupil, table, team))

    def _games(self) -> list[Game]:
        return [each.game for each in self.classroom.snapshots(self.lesson).values()]

    def _change(self, make: Callable[[Lesson], Lesson]) -> None:
        self.classroom.change(self.lesson.code, make, self.key)

    def _at_every_table(self, decide: Callable[[Snapshot], Sequence[Event]]) -> None:
        self.classroom.at_every_table(self.lesson.code, decide, self.key)
