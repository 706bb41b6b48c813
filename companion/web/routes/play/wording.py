"""Reading back a rule or a guess as it is typed. The round's rule plays no part, so students may use it."""

from typing import Annotated

from flask import Response, jsonify

from companion.game.views.menus import JOINS, filled_in, menus_for
from companion.game.words import Statement
from companion.rules import RuleError, completions, parse_rule
from companion.rules.parse import plain_reading
from companion.service.fields import Line, RequestBody, Texts
from companion.service.play import wordings
from companion.web.drawings import drawing
from companion.web.http import access
from companion.web.http.errors import rule_error_fields
from companion.web.routing import PlayersSnapshot, Routes
from koan.words import Stone

blueprint = Routes("wording", __name__, url_prefix="/api/tables/<code>")
_MOST_COMPLETIONS = 12


def _as_typed(value: object) -> str:
    """Tidies a line but keeps a space at its end, which asks for the next word."""
    line = Line(optional=True)(value) or ""
    return line + " " * (bool(line) and str(value).endswith(" "))


class ReadBack(RequestBody):
    """With `typing`, no meaning is guessed at. With `guess`, a `caution` says if no koan follows it, or all do."""

    text: Annotated[str, _as_typed] = ""
    typing: bool = False
    guess: bool = False


@blueprint.post("/read-back")
def read_back(snapshot: PlayersSnapshot, *, asked: ReadBack) -> Response:
    """Gives a player `completions`, and the `reading` or else the `problem`, with up to three `readings` to offer.

    `plain` (or null) puts a reading without its letters. Half-typed text is no mistake, so it gets 200 too.
    """
    game = snapshot.game
    text = asked.text.removesuffix(" ")
    offered = list(completions(asked.text, game.settings.components))[:_MOST_COMPLETIONS]
    try:
        rule = parse_rule(text, game.settings.components, guess=not asked.typing)
    except RuleError as error:
        return jsonify(text=text, reading=None, problem=str(error), completions=offered, **rule_error_fields(error))
    caution = wordings.caution_about(Statement(text, rule.reading), game, access.count_work) if asked.guess else None
    return jsonify(text=text, reading=rule.reading, plain=plain_reading(rule), caution=caution, completions=offered)


@blueprint.post("/read-back/koan")
def koan_between_offers(snapshot: PlayersSnapshot, *, readings: Texts) -> Response:
    """Gives a `drawing` (or null) on which two or three `readings` differ, a `question`, and their `verdicts`."""
    game = snapshot.game
    access.count_work()
    if not (found := wordings.telling_apart(readings, game)):
        return jsonify(drawing=None)
    koan, verdicts = found
    question = f"Would this be {game.settings.terms.stone(Stone.WHITE)}?"
    return jsonify(drawing=drawing(koan, compact=True), question=question, verdicts=verdicts)


@blueprint.post("/read-back/menus")
def filled_menus(snapshot: PlayersSnapshot, *, text: Annotated[str, _as_typed] = "") -> Response:
    """Gives the menus' `forms` and `joins`, and the `filled` choices that come nearest to a wording."""
    settings = snapshot.game.settings
    filled = filled_in(settings, text)
    return jsonify(forms=list(menus_for(settings).items()), joins=list(JOINS.items()), filled=filled)
