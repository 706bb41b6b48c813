"""Reading back a rule or a guess as it is typed. The round's rule plays no part, so students may use it."""

from typing import Annotated

from flask import Blueprint, Response, jsonify

from companion.game import referee
from companion.rules import RuleError, completions
from companion.service.fields import Line, RequestBody
from companion.web.http import access
from companion.web.http.bodies import Body, with_body
from companion.web.http.errors import rule_error_fields

blueprint = Blueprint("wording", __name__, url_prefix="/api/tables/<code>")
_MOST_COMPLETIONS = 12


def _as_typed(value: object) -> str:
    """Tidies a line but keeps a space at its end, which asks for the next word."""
    line = Line(optional=True)(value) or ""
    return line + " " * (bool(line) and str(value).endswith(" "))


class ReadBack(RequestBody):
    text: Annotated[str, _as_typed] = ""


@blueprint.post("/read-back")
@with_body
def read_back(code: str, body: Body[ReadBack]) -> Response:
    """Reads a wording back. Half-typed text is not a mistake, so the reply is 200 even if it is not understood."""
    snapshot = access.table_at(code).snapshot
    access.require_player(snapshot)
    typed = body().text
    text = typed.removesuffix(" ")
    offered = list(completions(typed, snapshot.game.settings.components))[:_MOST_COMPLETIONS]
    try:
        return jsonify(text=text, reading=referee.state(text, snapshot.game).reading, completions=offered)
    except RuleError as error:
        return jsonify(text=text, reading=None, problem=str(error), completions=offered, **rule_error_fields(error))
