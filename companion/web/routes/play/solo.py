"""Playing the app alone: the first game, the hint and the score."""

from dataclasses import asdict

from flask import Response, jsonify, render_template

from companion.service.play import solo
from companion.service.play.first_game import open_first_game
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routing import Routes, StudentsTable
from koan.variants import any_notation

blueprint = Routes("solo", __name__, url_prefix="/api")


@blueprint.post("/first-game")
def first_game() -> tuple[Response, int]:
    """Opens the guided first game. Gives 201 and `code`."""
    access.require_may_open_table()
    return jsonify(code=open_first_game(services().tables, access.device(), access.request_key()).code), 201


@blueprint.get("/tables/<code>/student/hint")
def hint(table: StudentsTable) -> Response:
    """Gives a student who is `alone` the notation of a `koan` worth testing, and `rules` that fit the stones."""
    snapshot = table.snapshot
    found = solo.hint_at(snapshot, access.count_work)
    idea = found.suggestion.idea if found.suggestion else None
    koan = any_notation(idea.koan) if idea else None
    rules = [each.reading for each in found.beliefs]
    html = render_template("student/hint.html", idea=idea, koan=koan, rules=rules, terms=snapshot.game.settings.terms)
    return jsonify(koan=koan, rules=rules, html=html)


@blueprint.get("/tables/<code>/student/score")
def score(table: StudentsTable) -> Response:
    """Gives the koans that a lone student `took`, those a `careful` player needs, and whether that `is_lower_bound`."""
    snapshot = table.snapshot
    found = solo.score_at(snapshot, access.count_work)
    html = render_template("student/score.html", score=found, terms=snapshot.game.settings.terms)
    return jsonify(**asdict(found), html=html)
