"""What a request asks to export, a table or a lesson, and whether its device may have that."""

import re
from dataclasses import dataclass

from werkzeug.exceptions import Forbidden

from companion.game.words import Terms
from companion.service.history.rounds import records_at
from companion.service.history.viewer import full_names, papers_at, sees_papers
from companion.service.tables import Snapshot
from companion.teaching.lessons import playing
from companion.teaching.lessons.model import Lesson
from companion.teaching.records import Person, masters_record, records_of
from companion.teaching.report import Played
from companion.web.context import services
from companion.web.http import access
from companion.web.routes.lessons.teachers import lesson_at, taught, teaches
from companion.web.routes.lessons.views import snapshots

#: The start of each route. A table's pages are under /t, and a lesson's under /lessons.
PAGE, API = "/<any(t, lessons):kind>/<code>", "/api/<any(tables, lessons):kind>/<code>"


@dataclass(frozen=True)
class Subject:
    code: str
    name: str
    opened_at: str
    snapshots: tuple[Snapshot, ...]
    lesson: Lesson | None = None

    @property
    def terms(self) -> Terms:
        return (self.lesson or self.snapshots[0].game).settings.terms

    @property
    def is_mastered(self) -> bool:
        """Whether it is a table whose master is asking. A lesson's rules are its teacher's to give."""
        return not self.lesson and not self.snapshots[0].game.lesson and self.snapshots[0].is_master(access.device())

    @property
    def has_live_rule(self) -> bool:
        return self.is_mastered and bool(self.snapshots[0].game.round.rule) and not self.snapshots[0].game.round.over

    @property
    def may_archive(self) -> bool:
        """The app is nobody's device, so at its table an archive is for those who play."""
        if self.lesson:
            return True
        game, is_host = self.snapshots[0].game, services().store.is_host(access.device())
        return not game.lesson and (self.is_mastered or is_host or game.round.by_app)

    def played(self) -> list[Played]:
        return [self._played(now) for now in self.snapshots]

    def file_name(self, what: str) -> str:
        return "-".join([*re.findall(r"\w+", self.name[:40]), self.code, what])

    def _played(self, now: Snapshot) -> Played:
        rounds, names, lesson = records_at(now), now.names, self.lesson
        if now.game.lesson and sees_papers(now):
            names = names | full_names(now)
            rounds = records_of(now.history, names)
        if self.has_live_rule:
            rounds = [*rounds[:-1], masters_record(now.history, now.names)]
        players = [Person(player, names[player]) for player in now.game.seats]
        positions = {each.id: lesson.position(each.planned) for each in playing.rounds_of(now.game)} if lesson else {}
        record = now.record
        return Played(record.code, record.name, record.opened_at, rounds, players, positions, papers_at(now))


def subject_at(kind: str, code: str) -> Subject:
    """A lesson is for its teacher and the host, and a table also for whoever has played there."""
    store, device = services().store, access.device()
    if kind == "lessons":
        lesson = lesson_at(code) if store.is_host(device) else taught(code)
        return Subject(lesson.code, lesson.name, lesson.opened_at, tuple(snapshots(lesson).values()), lesson)
    now = access.table_at(code).snapshot
    if now.record.code not in store.tables_of(device) and not store.is_host(device) and not teaches(now):
        raise Forbidden("Only those who have played at this table may export it; join it, or ask its master.")
    return Subject(now.record.code, now.record.name, now.record.opened_at, (now,))
