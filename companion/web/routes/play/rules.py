"""The master's rule and the answers to guesses: the moves that may have to wait for the rule engine."""

from flask import Response, jsonify

from companion.game import referee
from companion.game.errors import IllegalMoveError
from companion.game.moves import drafts, guessing, rounds
from companion.rules import Level, Style
from companion.service.fields import OptionalText, Text
from companion.service.play import wordings
from companion.service.play.wordings import Wording
from companion.web.drawings import drawing
from companion.web.http import access
from companion.web.http.bodies import OptionalFile
from companion.web.http.context import services
from companion.web.http.moves import as_master
from companion.web.routing import MastersTable, Routes

blueprint = Routes("rules", __name__, url_prefix="/api/tables/<code>/master")
_EXAMPLES = 3


@blueprint.post("/review")
def review_rule(table: MastersTable, *, text: Text) -> Response:
    """Gives `refusal`, `warnings`, `level` and drawn examples, and saves nothing."""
    found = wordings.review_of(table, referee.state(text, table.snapshot.game), access.count_work)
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
def deal_rule(table: MastersTable, *, level: Level = Level.EASY, deck: OptionalFile = None) -> Response:
    """Gives the `text` of a rule from the app's deck or your own, and saves nothing."""
    game = table.snapshot.game
    access.count_work()
    text, problems = wordings.deal_rule(game, level, deck.read() if deck else None)
    return jsonify(text=text, problems=problems)


@blueprint.post("/rule")
def set_rule(table: MastersTable, *, asked: Wording) -> Response:
    statement = wordings.playable_rule(table, asked, access.count_work)
    return as_master(table, lambda snapshot: rounds.set_rule(snapshot.game, statement))


@blueprint.post("/suggest-openers")
def suggest_openers(table: MastersTable) -> Response:
    found = wordings.review_of(table, table.snapshot.game.round.rule, access.count_work)
    if not found or not found.opening:
        raise IllegalMoveError("The app has no opening koans for this rule; build one of each kind yourself.")
    return as_master(table, lambda snapshot: drafts.plan_openers(snapshot.game, found.opening))


@blueprint.post("/guess")
def record_guess(
    table: MastersTable, *, wording: Wording, override: bool = False, player: OptionalText = None
) -> Response:
    """Records a spoken guess."""
    statement = wording.guess(table.snapshot.game, access.count_work)
    return as_master(table, lambda snapshot: guessing.record_guess(snapshot.game, player, statement, override=override))


@blueprint.post("/counter")
def counter(table: MastersTable, *, guess: Text, override: bool = False, style: Style | None = None) -> Response:
    """Answers that a guess is wrong.

    With a `style`, the engine's counterexample of that style becomes the koan to build.
    """
    advice = services().guess_jobs.wait_for(table, guess, style or Style.HELPFUL)
    plan = advice.counterexample if advice and style else None
    right = bool(advice and advice.finding == "same")
    return as_master(table, lambda snapshot: guessing.counter(snapshot.game, guess, plan, right, override=override))


@blueprint.post("/enlighten")
def enlighten(table: MastersTable, *, guess: Text, override: bool = False) -> Response:
    """Answers that a guess is right."""
    advice = services().guess_jobs.wait_for(table, guess, Style.HELPFUL)
    wrong = bool(advice and advice.counterexample)
    return as_master(table, lambda snapshot: guessing.enlighten(snapshot.game, guess, wrong, override=override))
