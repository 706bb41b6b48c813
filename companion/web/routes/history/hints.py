"""The master's hints. They are worked out only when asked for, and asking is no step of the game."""

from flask import Blueprint, Response, jsonify, render_template, request

from companion.game.moves import drafts
from companion.service.history.rounds import hints_at
from companion.service.tables import Snapshot
from companion.teaching.analysis.hints import Hints
from companion.web.http import access
from companion.web.http.moves import as_master
from koan.variants import any_notation

blueprint = Blueprint("hints", __name__, url_prefix="/api/tables/<code>/master/hints")


@blueprint.get("")
def show(code: str) -> Response:
    """Gives the master `left`, `beliefs`, `koans`, the first `koan`, `intervene`, `advice`, and the same as `html`."""
    snapshot = access.table_at(code).snapshot
    found = _hints_at(snapshot)
    koans = [{"notation": any_notation(each.idea.koan), "stone": each.stone} for each in found.suggestions]
    return jsonify(
        left=found.left,
        beliefs=[{"reading": each.reading, "share": each.share, "right": each.right} for each in found.beliefs],
        koan=koans[0] if koans else None,
        koans=koans,
        intervene=found.intervene,
        advice=found.advice,
        html=render_template("history/hints_found.html", hints=found, terms=snapshot.game.settings.terms),
    )


@blueprint.post("/add")
def add(code: str) -> Response:
    """Puts the first suggested koan before the master, or with `?all` each. Nobody else sees one until it is marked."""
    table = access.table_at(code)
    asked = table.snapshot
    found = _hints_at(asked)
    koans = [each.idea.koan for each in found.suggestions][: None if "all" in request.args else 1]
    return as_master(table, lambda snapshot: drafts.plan_hint(snapshot.game, asked.game.round.id, koans))


def _hints_at(snapshot: Snapshot) -> Hints:
    access.require_master(snapshot)
    return hints_at(snapshot, access.count_work)
