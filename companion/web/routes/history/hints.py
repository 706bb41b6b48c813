"""The master's hints. They are worked out only when asked for, and asking is no step of the game."""

from functools import lru_cache

from flask import Blueprint, Response, jsonify, render_template

from companion.game.errors import IllegalMoveError
from companion.game.moves import drafts
from companion.game.words import Origin
from companion.service.tables import Change, Snapshot
from companion.teaching.analysis.hints import Hints, hints
from companion.teaching.analysis.progress import Progress, progress
from companion.teaching.records import RoundRecord, masters_record
from companion.web.http import access
from companion.web.http.acting import as_master
from companion.web.routes.history.rounds import analysing
from koan.variants import any_notation

blueprint = Blueprint("hints", __name__, url_prefix="/api/tables/<code>/master/hints")


@blueprint.get("")
def show(code: str) -> Response:
    snapshot = access.table_at(code).snapshot
    found = _hints_at(snapshot)
    suggestion = found.suggestion
    return jsonify(
        left=found.left,
        beliefs=[{"reading": each.reading, "share": each.share, "right": each.right} for each in found.beliefs],
        koan=suggestion and {"notation": any_notation(suggestion.idea.koan), "stone": suggestion.stone},
        intervene=found.intervene,
        advice=found.advice,
        html=render_template("history/hints_found.html", hints=found, terms=snapshot.game.settings.terms),
    )


@blueprint.post("/add")
def add(code: str) -> Response:
    """The suggested koan comes before the master, to be built. Nobody else sees it until it is marked."""
    table = access.table_at(code)
    asked = table.snapshot
    suggestion = _hints_at(asked).suggestion

    def planned(now: Snapshot) -> Change:
        played = now.game.round
        if played.call or played.open_guesses:
            raise IllegalMoveError("Answer the call or the guess first; then add your koan.")
        if not suggestion or played.id != asked.game.round.id:
            raise IllegalMoveError("The app has no koan to suggest just now; build one of your own.")
        stale = [draft.id for draft in played.drafts.values() if draft.origin is Origin.PLAN]
        discarded = [event for koan in stale for event in drafts.discard(now.game, koan)]
        return Change([*discarded, *drafts.add(now.game, [suggestion.idea.koan], Origin.PLAN)])

    return as_master(table, planned)


def _hints_at(snapshot: Snapshot) -> Hints:
    access.require_master(snapshot)
    now = snapshot.game.round
    if now.over:
        raise IllegalMoveError("This round is over; open its debrief instead.")
    if not (now.rule and now.opened):
        raise IllegalMoveError("Hints begin once the rule is set and the opening koans are marked.")
    with analysing:
        return _hints(masters_record(snapshot.history, snapshot.names), progress(now), now.intervention)


@lru_cache(maxsize=32)
def _hints(record: RoundRecord, going: Progress, offered: bool) -> Hints:
    access.count_work()
    return hints(record, going, offered)
