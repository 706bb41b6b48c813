"""What one device may see of past rounds, and whose its quiz answers are."""

from dataclasses import dataclass

from companion.service.classroom.lessons import Classroom
from companion.service.tables import Snapshot
from companion.store.records import Store
from companion.teaching.lessons.model import Lesson
from companion.teaching.quizzes.answers import AnswerSheet, papers


@dataclass(frozen=True)
class Viewer:
    store: Store
    classroom: Classroom
    device: str

    @property
    def is_host(self) -> bool:
        return self.store.is_host(self.device)

    def teaches(self, lesson: str | None) -> bool:
        """Whether the device made the lesson with that code, or has given its key."""
        return lesson is not None and lesson in self.store.lessons.taught_by(self.device)

    def has_played_at(self, snapshot: Snapshot) -> bool:
        return snapshot.record.code in self.store.tables_of(self.device)

    def player(self, snapshot: Snapshot) -> str | None:
        """The device's player. In a lesson they may sit at any table, since a class shares one table's quiz."""
        if not (lesson := self._lesson(snapshot)):
            return snapshot.seat_of(self.device)
        seat = self.classroom.seat_of(lesson, self.device)
        return seat.id if seat else None

    def name(self, snapshot: Snapshot) -> str | None:
        lesson = self._lesson(snapshot)
        names = {seat.id: lesson.short_name_of(seat) for seat in lesson.seats} if lesson else snapshot.names
        return names.get(self.player(snapshot) or "")

    def sees_papers(self, snapshot: Snapshot) -> bool:
        """Whether it may see a table's marks: those who have played there may, unless they are pupils."""
        if self.is_host or self.teaches(snapshot.game.lesson):
            return True
        return not snapshot.game.lesson and self.has_played_at(snapshot)

    def papers(self, snapshot: Snapshot) -> list[AnswerSheet]:
        """The quizzes handed in at a table, or none if it may not see them."""
        return papers(snapshot.history, self.full_names(snapshot)) if self.sees_papers(snapshot) else []

    def full_names(self, snapshot: Snapshot) -> dict[str, str]:
        """The roster's names, for those who may see marks. A lesson's table has only short ones."""
        lesson = self._lesson(snapshot)
        return {seat.id: lesson.name_of(seat) for seat in lesson.seats} if lesson else snapshot.names

    def _lesson(self, snapshot: Snapshot) -> Lesson | None:
        code = snapshot.game.lesson
        return self.classroom.get(code) if code and self.store.lessons.get(code) else None
