"""Reading back a rule or a guess as it is typed. The round's rule plays no part, so students may use it."""

from flask import Blueprint, Response, jsonify

from companion.game import referee
from companion.game.errors import IllegalMoveError
from companion.game.state import Game
from companion.game.words import Statement
from companion.rules import RuleError, completions
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.errors import rule_error_fields

blueprint = Blueprint("wording", __name__, url_prefix="/api/tables/<code>")
_MOST_COMPLETIONS = 12


@blueprint.post("/read-back")
def read_back(code: str) -> Response:
    """Half-typed text is not a mistake, so the reply is 200 whether or not it is understood."""
    now, fields = access.table_at(code).snapshot, Fields.posted()
    if not now.is_master(access.device()):
        access.require_seat(now)
    text = fields.text("text", default="")
    typed = text + " " * (bool(text) and str(fields.raw("text")).endswith(" "))
    offered = list(completions(typed, now.game.settings.components))[:_MOST_COMPLETIONS]
    try:
        return jsonify(text=text, reading=referee.state(text, now.game).reading, completions=offered)
    except RuleError as error:
        return jsonify(text=text, reading=None, problem=str(error), completions=offered, **rule_error_fields(error))


def statement_from(fields: Fields, game: Game) -> Statement:
    """The rule or guess in a request. With `as_words` it is left to the master; `reading` is what the sender saw."""
    text = fields.text("text")
    if fields.flag("as_words") or not game.settings.judged:
        return Statement(text)
    statement = referee.state(text, game)
    if fields.raw("reading") not in (None, statement.reading):
        raise IllegalMoveError("The wording has changed since it was read back; check the new read-back first.")
    return statement
