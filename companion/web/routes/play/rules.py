"""The master's rule and the answers to guesses: the moves that may have to wait for the rule engine."""

import random
from functools import lru_cache

from flask import Blueprint, Response, jsonify, request

from companion.game import referee
from companion.game.advice import Advice
from companion.game.dealing import played
from companion.game.errors import IllegalMoveError
from companion.game.moves import drafts, guessing, rounds
from companion.game.state import Game
from companion.game.words import Outcome, Statement
from companion.rules import Level, Review, Style, builtin_deck, deal, parse_rule, review, sample_deck
from companion.service.guess_jobs import countdown
from companion.service.tables import LiveTable
from companion.web.context import services
from companion.web.drawings import drawing
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import as_master, masters_table
from companion.web.routes.play.wording import statement_from
from koan.errors import InputError
from koan.variants import AnySet

blueprint = Blueprint("rules", __name__, url_prefix="/api/tables/<code>/master")
_EXAMPLES = 3


@lru_cache(maxsize=64)
def _reviewed(code: str, reading: str, stash: AnySet) -> Review:
    """Each table has its own entries, or a quick answer would tell one table which rule another had typed."""
    access.count_work()
    return review(parse_rule(reading, stash), seconds_left=countdown())


def _review_of(code: str, statement: Statement | None, game: Game) -> Review | None:
    rule = referee.rule_of(statement, game)
    return _reviewed(code, rule.reading, game.settings.components) if rule else None


@blueprint.post("/review")
def review_rule(code: str) -> Response:
    game = masters_table(code).snapshot.game
    found = _review_of(code, referee.state(Fields.posted().text("text"), game), game)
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
def deal_rule(code: str) -> Response:
    """From the built-in deck, or from the file sent as `deck`. Rules already played at the table are passed over."""
    game, fields = masters_table(code).snapshot.game, Fields.posted()
    access.count_work()
    stash, file = game.settings.components, request.files.get("deck")
    level, rng, avoid = fields.word("level", Level, Level.EASY), random.SystemRandom(), list(played(game))
    deck = sample_deck(file.read(), stash, level, rng, avoid, seconds_left=countdown()) if file else builtin_deck(stash)
    dealt = deal(deck, level, rng, avoid)
    return jsonify(text=dealt.text, problems=list(deck.problems))


@blueprint.post("/rule")
def set_rule(code: str) -> Response:
    table = masters_table(code)
    statement = statement_from(Fields.posted(), table.snapshot.game)
    if (found := _review_of(code, statement, table.snapshot.game)) and found.refusal:
        raise InputError(found.refusal)
    return as_master(table, lambda now: rounds.set_rule(now.game, statement))


@blueprint.post("/suggest-openers")
def suggest_openers(code: str) -> Response:
    table = masters_table(code)
    found = _review_of(code, table.snapshot.game.round.rule, table.snapshot.game)
    if not found or not (openers := found.openers):
        raise IllegalMoveError("The app has no opening koans for this rule; build one of each kind yourself.")
    return as_master(table, lambda now: drafts.plan_openers(now.game, openers))


@blueprint.post("/guess")
def record_guess(code: str) -> Response:
    table, fields = masters_table(code), Fields.posted()
    statement, player = statement_from(fields, table.snapshot.game), fields.optional("player")
    override = fields.flag("override")
    return as_master(table, lambda now: guessing.record_guess(now.game, player, statement, override=override))


@blueprint.post("/counter")
def counter(code: str) -> Response:
    """With a `style`, the engine's counterexample of that style becomes the koan to build."""
    table, fields = masters_table(code), Fields.posted()
    guess, override = fields.text("guess"), fields.flag("override")
    advice = _advice(table, guess, fields.word("style", Style, Style.HELPFUL))
    plan = advice.counterexample if advice and fields.raw("style") else None
    right = bool(advice and advice.finding == "same")
    return as_master(table, lambda now: guessing.counter(now.game, guess, plan, right, override=override))


@blueprint.post("/enlighten")
def enlighten(code: str) -> Response:
    table, fields = masters_table(code), Fields.posted()
    guess, override = fields.text("guess"), fields.flag("override")
    advice = _advice(table, guess, Style.HELPFUL)
    wrong = bool(advice and advice.counterexample)
    return as_master(table, lambda now: guessing.enlighten(now.game, guess, wrong, override=override))


def _advice(table: LiveTable, guess_id: str, style: Style) -> Advice | None:
    game = table.snapshot.game
    guess = game.round.guesses.get(guess_id)
    if not guess or guess.outcome is not Outcome.OPEN:
        return None
    return services().adviser.ask(table, game, guess, style).result()
