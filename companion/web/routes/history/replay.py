"""One round: stepped through koan by koan, and debriefed."""

from typing import Any

from flask import render_template, request

from companion.service.history.rounds import debrief_of, record_at
from companion.service.history.search import in_class
from companion.service.tables import Snapshot
from companion.teaching.records import RoundRecord
from companion.web.http import access
from companion.web.routing import AnySnapshot, Routes

blueprint = Routes("replay", __name__, url_prefix="/t/<code>/rounds/<int:number>")


@blueprint.get("")
def replay(snapshot: AnySnapshot, number: int) -> str:
    """Replays a round to when `?step=` koans had their stones. A guess is shown with the last koan before it."""
    record = record_at(snapshot, number)
    access.viewer().require_no_answers(snapshot, record.id)
    step = min(max(request.args.get("step", 1, int), 1), len(record.koans))
    guesses = [guess for guess in record.guesses if min(max(guess.after, 1), len(record.koans)) == step]
    return render_template("history/replay.html", **about(snapshot, record), step=step, guesses=guesses)


@blueprint.get("/debrief")
def debrief(snapshot: AnySnapshot, number: int) -> str:
    """The debrief, once the rule is revealed."""
    record = record_at(snapshot, number)
    return render_template("history/debrief.html", **about(snapshot, record), debrief=debrief_of(record))


def about(snapshot: Snapshot, record: RoundRecord) -> dict[str, Any]:
    """What every page about one round is given."""
    return {
        "table": in_class(snapshot.record, snapshot.lesson.name if snapshot.lesson else None),
        "record": record,
        "terms": record.settings.terms,
        "sees_marks": access.viewer().sees_papers(snapshot),
        "taught": snapshot.game.lesson if access.viewer().teaches(snapshot.game.lesson) else None,
    }
