"""A table's rounds, and what is worked out from them: debriefs, hints and quizzes.

`count_work` is called before anything that is not kept from an earlier request.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from companion.game.events import QuizAnswered
from companion.game.moves.drafts import require_hints
from companion.game.table import Change
from companion.service.errors import ForbiddenError, NotFoundError
from companion.service.history.viewer import Viewer
from companion.service.tables import LiveTable, Snapshot
from companion.teaching.analysis.debrief import debrief, experiments
from companion.teaching.analysis.hints import Hints, hints
from companion.teaching.analysis.progress import Progress, progress
from companion.teaching.lessons.model import Format
from companion.teaching.quizzes import Quiz, quiz
from companion.teaching.quizzes.answers import submit_answers
from companion.teaching.records import RoundRecord, masters_record, records_of

_analysing = threading.Lock()


@contextmanager
def _in_turn() -> Iterator[None]:
    """A class asks for one debrief or quiz all at once. In turn it is worked out once, and a core is left for play."""
    with _analysing:
        yield


debrief_of = _in_turn()(lru_cache(maxsize=128)(debrief))
#: Enough are kept for a class's rounds in a year.
experiments_in = _in_turn()(lru_cache(maxsize=1024)(experiments))


def records_at(snapshot: Snapshot) -> list[RoundRecord]:
    return snapshot.memo.get("records", lambda: records_of(snapshot.history, snapshot.names, snapshot.lesson))


def record_at(snapshot: Snapshot, number: int) -> RoundRecord:
    for record in reversed(records_at(snapshot)):
        if record.number == number:
            return record
    raise NotFoundError("This table has had no such round; choose one from its history.")


def hints_at(snapshot: Snapshot, count_work: Callable[[], None]) -> Hints:
    """The master's hints for the round in play."""
    round = snapshot.game.round
    require_hints(snapshot.game)
    return _hints(masters_record(snapshot.history, snapshot.names), progress(round), round.intervention, count_work)


@_in_turn()
@lru_cache(maxsize=32)
def quiz_on(record: RoundRecord, questions: int, version: int, count_work: Callable[[], None]) -> Quiz:
    """A revealed round's quiz. It depends on two numbers alone, so every phone and sheet has the same one."""
    record.require_revealed("quiz")
    count_work()
    return quiz(record, questions, version)


def hand_in_quiz(table: LiveTable, viewer: Viewer, sheet: QuizAnswered, pupil: str | None) -> None:
    """Saves a first try at practice, as the device's player, or in a lesson as its seat's pupils or the one named.

    A teacher's is not the class's, unless the class plays on their device.
    """
    lesson = table.snapshot.lesson
    able = viewer.may_answer_as(lesson) if lesson else {}
    if pupil and (pupil not in able or viewer.teaches(table.snapshot.game.lesson)):
        raise ForbiddenError("That name is not this device’s; answer on your own, or ask the teacher.")
    holder = {pupil: able[pupil]} if pupil else able if lesson and lesson.format is not Format.CLASS else {}
    sheet = replace(sheet, player=viewer.player(table.snapshot), pupils=tuple(holder), claims=tuple(holder.values()))
    if sheet.player or sheet.pupils or not viewer.teaches(table.snapshot.game.lesson):
        # With this for its key, a nameless device's second try is a repeat, and the log need not name the device.
        parts = (viewer.device, sheet.round, str(sheet.questions), str(sheet.version))
        key = None if sheet.player or sheet.pupils else viewer.store.secret.sign("quiz", *parts)[:32]
        table.act("student", key, lambda snapshot: Change(submit_answers(snapshot.history, sheet, snapshot.lesson)))


@_in_turn()
@lru_cache(maxsize=32)
def _hints(record: RoundRecord, going: Progress, offered: bool, count_work: Callable[[], None]) -> Hints:
    count_work()
    return hints(record, going, offered)
