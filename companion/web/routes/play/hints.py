"""Hints for the master, and the hint and score of someone who plays the app alone. Asking is no step of the game."""

from dataclasses import asdict

from flask import Response, jsonify, render_template, request

from companion.game.moves import drafts
from companion.service.history.rounds import hints_at
from companion.service.play import solo
from companion.web.http import access
from companion.web.http.moves import as_master
from companion.web.routing import MastersTable, Routes, StudentsTable
from koan.variants import any_notation

blueprint = Routes("hints", __name__, url_prefix="/api/tables/<code>")


@blueprint.get("/student/hint")
def hint(table: StudentsTable) -> Response:
    """Gives a student who is `alone` the notation of a `koan` worth testing, and `rules` that fit the stones."""
    snapshot = table.snapshot
    found = solo.hint_at(snapshot, access.count_work)
    idea = found.suggestion.idea if found.suggestion else None
    koan = any_notation(idea.koan) if idea else None
    rules = [each.reading for each in found.beliefs]
    html = render_template("student/hint.html", idea=idea, koan=koan, rules=rules, terms=snapshot.game.settings.terms)
    return jsonify(koan=koan, rules=rules, html=html)


@blueprint.get("/student/score")
def score(table: StudentsTable) -> Response:
    """Gives the koans that a lone student `took`, those a `careful` player needs, and whether that `is_lower_bound`."""
    snapshot = table.snapshot
    found = solo.score_at(snapshot, access.count_work)
    html = render_template("student/score.html", score=found, terms=snapshot.game.settings.terms)
    return jsonify(**asdict(found), html=html)


@blueprint.get("/master/hints")
def show(table: MastersTable) -> Response:
    """Gives the master `left`, `beliefs`, `koans`, the first `koan`, `intervene`, `advice`, and the same as `html`."""
    snapshot = table.snapshot
    found = hints_at(snapshot, access.count_work)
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


@blueprint.post("/master/hints/add")
def add(table: MastersTable) -> Response:
    """Puts the first suggested koan before the master, or with `?all` each. Nobody else sees one until it is marked."""
    asked = table.snapshot
    found = hints_at(asked, access.count_work)
    koans = [each.idea.koan for each in found.suggestions][: None if "all" in request.args else 1]
    return as_master(table, lambda snapshot: drafts.plan_hint(snapshot.game, asked.game.round.id, koans))
