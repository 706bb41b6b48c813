"""The master's rule and the answers to guesses: the moves that may have to wait for the rule engine."""

from flask import Blueprint, Response, jsonify

from companion.game import referee
from companion.game.errors import IllegalMoveError
from companion.game.moves import drafts, guessing, rounds
from companion.rules import Level, Style
from companion.service.fields import OptionalText, RequestBody, Text
from companion.service.play import wordings
from companion.service.play.wordings import Wording
from companion.web.drawings import drawing
from companion.web.http import access
from companion.web.http.bodies import Body, OptionalFile, with_body
from companion.web.http.context import services
from companion.web.http.moves import as_master, masters_table
from companion.web.routes.play.requests import OfGuess, Overridable

blueprint = Blueprint("rules", __name__, url_prefix="/api/tables/<code>/master")
_EXAMPLES = 3


class RuleText(RequestBody):
    text: Text


class Deal(RequestBody):
    level: Level = Level.EASY
    deck: OptionalFile = None


class SpokenGuess(Wording, Overridable):
    player: OptionalText = None


class Ruling(OfGuess, Overridable):
    pass


class Counter(Ruling):
    """With a `style`, the engine's counterexample of that style becomes the koan to build."""

    style: Style | None = None


@blueprint.post("/review")
@with_body
def review_rule(code: str, body: Body[RuleText]) -> Response:
    """Gives `refusal`, `warnings`, `level` and drawn examples, and saves nothing."""
    table = masters_table(code)
    found = wordings.review_of(table, referee.state(body().text, table.snapshot.game), access.count_work)
    if not found:
        raise IllegalMoveError(
            "This table plays with neither pyramids nor graphs; just set the rule, and judge it yourself."
        )
    return jsonify(
        refusal=found.refusal,
        warnings=list(found.warnings),
        level=found.level,
        white=[drawing(koan, compact=True) for koan in found.white[:_EXAMPLES]],
        black=[drawing(koan, compact=True) for koan in found.black[:_EXAMPLES]],
    )


@blueprint.post("/deal")
@with_body
def deal_rule(code: str, body: Body[Deal]) -> Response:
    """Gives the `text` of a rule from the app's deck or your own, and saves nothing."""
    game = masters_table(code).snapshot.game
    asked = body()
    access.count_work()
    text, problems = wordings.deal_rule(game, asked.level, asked.deck.read() if asked.deck else None)
    return jsonify(text=text, problems=problems)


@blueprint.post("/rule")
@with_body
def set_rule(code: str, body: Body[Wording]) -> Response:
    table = masters_table(code)
    statement = wordings.playable_rule(table, body(), access.count_work)
    return as_master(table, lambda snapshot: rounds.set_rule(snapshot.game, statement))


@blueprint.post("/suggest-openers")
def suggest_openers(code: str) -> Response:
    table = masters_table(code)
    found = wordings.review_of(table, table.snapshot.game.round.rule, access.count_work)
    if not found or not found.openers:
        raise IllegalMoveError("The app has no opening koans for this rule; build one of each kind yourself.")
    return as_master(table, lambda snapshot: drafts.plan_openers(snapshot.game, found.opening))


@blueprint.post("/guess")
@with_body
def record_guess(code: str, body: Body[SpokenGuess]) -> Response:
    """Records a spoken guess."""
    table = masters_table(code)
    asked = body()
    statement = asked.guess(table.snapshot.game, access.count_work)
    return as_master(
        table, lambda snapshot: guessing.record_guess(snapshot.game, asked.player, statement, override=asked.override)
    )


@blueprint.post("/counter")
@with_body
def counter(code: str, body: Body[Counter]) -> Response:
    """Answers that a guess is wrong."""
    table = masters_table(code)
    asked = body()
    advice = services().guess_jobs.wait_for(table, asked.guess, asked.style or Style.HELPFUL)
    plan = advice.counterexample if advice and asked.style else None
    right = bool(advice and advice.finding == "same")
    return as_master(
        table, lambda snapshot: guessing.counter(snapshot.game, asked.guess, plan, right, override=asked.override)
    )


@blueprint.post("/enlighten")
@with_body
def enlighten(code: str, body: Body[Ruling]) -> Response:
    """Answers that a guess is right."""
    table = masters_table(code)
    asked = body()
    advice = services().guess_jobs.wait_for(table, asked.guess, Style.HELPFUL)
    wrong = bool(advice and advice.counterexample)
    return as_master(
        table, lambda snapshot: guessing.enlighten(snapshot.game, asked.guess, wrong, override=asked.override)
    )
