"""A table's rounds, and their debriefs, for the pages that look back."""

import threading
from functools import lru_cache
from typing import Any

from werkzeug.exceptions import NotFound

from companion.service.history.viewer import sees_papers
from companion.service.tables import Snapshot
from companion.teaching.analysis.debrief import Debrief, debrief
from companion.teaching.records import RoundRecord, records_of
from companion.web.routes.lessons.teachers import teaches

#: A class asks for one debrief or quiz all at once. Taking them in turn works it out once, and leaves a core for play.
analysing = threading.Lock()
_debrief = lru_cache(maxsize=128)(debrief)


def records_at(snapshot: Snapshot) -> list[RoundRecord]:
    return snapshot.memo.get("records", lambda: records_of(snapshot.history, snapshot.names))


def record_at(snapshot: Snapshot, number: int) -> RoundRecord:
    for record in reversed(records_at(snapshot)):
        if record.number == number:
            return record
    raise NotFound("This table has had no such round; choose one from its history.")


def about(snapshot: Snapshot, record: RoundRecord) -> dict[str, Any]:
    """What every page about one round is given."""
    return {
        "table": snapshot.record,
        "record": record,
        "terms": record.settings.terms,
        "sees_marks": sees_papers(snapshot),
        "taught": snapshot.game.lesson if teaches(snapshot) else None,
    }


def debrief_of(record: RoundRecord) -> Debrief:
    """Raises `IllegalMoveError` unless the round is revealed."""
    with analysing:
        return _debrief(record)
