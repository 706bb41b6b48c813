"""Whose a quiz's answers are, and who may see them."""

from companion.service.classroom.lessons import classroom
from companion.service.tables import Snapshot
from companion.teaching.lessons.model import Lesson
from companion.teaching.quizzes.answers import Paper, papers
from companion.web.context import services
from companion.web.http import access
from companion.web.routes.lessons.teachers import teaches


def answerer(snapshot: Snapshot) -> str | None:
    """The request's player. In a lesson they may sit at any table, since a class shares one table's quiz."""
    if not (lesson := _lesson(snapshot)):
        return snapshot.seat_of(access.device())
    seat = classroom().seat_of(lesson, access.device())
    return seat.id if seat else None


def answerers_name(snapshot: Snapshot) -> str | None:
    lesson, player = _lesson(snapshot), answerer(snapshot)
    names = {seat.id: lesson.short_name_of(seat) for seat in lesson.seats} if lesson else snapshot.names
    return names.get(player or "")


def sees_papers(snapshot: Snapshot) -> bool:
    """Pupils are not shown each other's marks. At any other table, those who have played there are."""
    store, device = services().store, access.device()
    if store.is_host(device) or teaches(snapshot):
        return True
    return not snapshot.game.lesson and snapshot.record.code in store.tables_of(device)


def papers_at(snapshot: Snapshot) -> list[Paper]:
    """None, for a device that may not see them."""
    return papers(snapshot.history, full_names(snapshot)) if sees_papers(snapshot) else []


def full_names(snapshot: Snapshot) -> dict[str, str]:
    """A lesson's table has only short names, and its roster the rest. They are for those who may see marks."""
    lesson = _lesson(snapshot)
    return {seat.id: lesson.name_of(seat) for seat in lesson.seats} if lesson else snapshot.names


def _lesson(snapshot: Snapshot) -> Lesson | None:
    code = snapshot.game.lesson
    return classroom().get(code) if code and services().store.lessons.get(code) else None
