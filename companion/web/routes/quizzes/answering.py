"""Handing in a quiz."""

from urllib.parse import urlencode

from flask import Blueprint, Response, jsonify, url_for

from companion.game.events import QuizAnswered
from companion.service.history.rounds import record_at
from companion.service.history.viewer import answerer
from companion.service.tables import Change
from companion.teaching.quizzes.answers import hand_in, marked
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.routes.lessons.teachers import teaches
from companion.web.routes.quizzes.asking import choice_in_address, quiz_on
from koan.words import Stone

blueprint = Blueprint("quiz_answers", __name__)


@blueprint.post("/api/tables/<code>/rounds/<int:number>/quiz")
def answer(code: str, number: int) -> Response:
    """The answers are `a1`, `a2` and so on, each white or black. The quiz is the one named in the address."""
    table, fields, choice = access.table_at(code), Fields.posted(), choice_in_address()
    record, player = record_at(table.snapshot, number), answerer(table.snapshot)
    quiz = quiz_on(record, **choice)
    given = {f"a{index}": fields.word(f"a{index}", Stone) for index in range(1, len(quiz.questions) + 1)}
    sheet = QuizAnswered(record.id, choice["questions"], choice["version"], player, marked(quiz, [*given.values()]))
    # The teacher's own try is not the class's, unless the class is playing on the teacher's device.
    if player or not teaches(table.snapshot):
        # With this for the request's key, a device's second try is a repeat, and the log need not name the device.
        key = services().store.secret.sign("quiz", player or access.device(), record.id, *map(str, choice.values()))
        table.act("student", key[:32], lambda now: Change(hand_in(now.history, sheet), undoable=False))
    page = url_for("quizzes.answers", code=table.code, number=number) + "?" + urlencode({**choice, **given})
    return jsonify(right=sum(each.given is each.stone for each in sheet.answers), page=page)
