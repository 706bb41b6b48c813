"""The master's hints. They are worked out only when asked for, and asking is no step of the game."""

from flask import Response, jsonify, render_template

from companion.game.moves import drafts
from companion.service.history.rounds import hints_at
from companion.service.tables import Snapshot
from companion.teaching.analysis.hints import Hints
from companion.web.http import access
from companion.web.http.moves import as_master
from companion.web.routing import AnySnapshot, AnyTable, Routes
from koan.variants import any_notation

blueprint = Routes("hints", __name__, url_prefix="/api/tables/<code>/master/hints")


@blueprint.get("")
def show(snapshot: AnySnapshot) -> Response:
    """Gives the master `left`, `beliefs`, `koan`, `intervene`, `advice`, and the same as `html`."""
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
def add(table: AnyTable) -> Response:
    """Puts the suggested koan before the master, to be built. Nobody else sees it until it is marked."""
    asked = table.snapshot
    found = _hints_at(asked)
    koan = found.suggestion.idea.koan if found.suggestion else None
    return as_master(table, lambda snapshot: drafts.plan_hint(snapshot.game, asked.game.round.id, koan))


def _hints_at(snapshot: Snapshot) -> Hints:
    access.require_master(snapshot)
    return hints_at(snapshot, access.count_work)
