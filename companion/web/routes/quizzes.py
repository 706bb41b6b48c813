"""Quizzes on a finished round: on phones, whose answers are kept, and as a worksheet with its answer key."""

from collections import Counter
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, jsonify, render_template, request, url_for
from werkzeug.exceptions import Forbidden

from companion.game.events import QuizAnswered
from companion.service.fields import RequestBody, structure_field
from companion.service.history.rounds import hand_in_quiz, quiz_on, record_at
from companion.service.tables import Snapshot
from companion.teaching.quizzes import MOST_QUESTIONS, QUESTIONS
from companion.teaching.quizzes.answers import marked, tally
from companion.web.drawings import qr_uri
from companion.web.http import access
from companion.web.http.bodies import Body, with_body
from companion.web.routes.history.replay import about
from koan.errors import InputError
from koan.words import Stone

blueprint = Blueprint("quizzes", __name__)

_PAGE = "/t/<code>/rounds/<int:number>"
MOST_VERSIONS = 99
_NAMES = [f"a{number}" for number in range(1, MOST_QUESTIONS + 1)]
#: The answers are `a1`, `a2` and so on, one for each question.
Answers = type(
    "Answers", (RequestBody,), {"__annotations__": dict.fromkeys(_NAMES, Stone | None), **dict.fromkeys(_NAMES)}
)


@blueprint.get(f"{_PAGE}/quiz")
def questions(code: str, number: int) -> str:
    asked = _asked(snapshot := access.table_at(code).snapshot, number)
    address = access.site() + url_for(".questions", code=asked["table"].code, number=number, **asked["choice"])
    sharing = {"address": address, "qr": qr_uri(address), "reachable": access.is_reachable()}
    return render_template("quizzes/quiz.html", answerer=access.viewer().name(snapshot), **sharing, **asked)


@blueprint.get(f"{_PAGE}/quiz/answers")
def answers(code: str, number: int) -> str:
    """Scores the answers `a1`, `a2` and so on, and saves nothing. One that is missing counts as wrong."""
    asked = _asked(access.table_at(code).snapshot, number)
    stones = [question.stone for question in asked["quiz"].questions]
    given = [request.args.get(f"a{index}", type=Stone) for index in range(1, len(stones) + 1)]
    score = sum(answer is stone for answer, stone in zip(given, stones, strict=True))
    return render_template("quizzes/answers.html", given=given, score=score, **asked)


@blueprint.get(f"{_PAGE}/quiz/marks")
def marks(code: str, number: int) -> str:
    """The marks of the quiz that most have answered, unless the address names one."""
    snapshot = access.table_at(code).snapshot
    if not access.viewer().sees_papers(snapshot):
        raise Forbidden("A quiz’s marks are for the teacher, or for those who have played at the table; ask them.")
    handed_in = [paper for paper in access.viewer().papers(snapshot) if paper.number == number]
    counts = Counter((paper.questions, paper.version) for paper in handed_in)
    choice = _choice_in_address()
    if counts and not request.args:
        choice = dict(zip(choice, counts.most_common(1)[0][0], strict=True))
    chosen = choice["questions"], choice["version"]
    papers = [paper for paper in handed_in if (paper.questions, paper.version) == chosen]
    papers.sort(key=lambda paper: (not paper.player, paper.player.name.casefold() if paper.player else ""))
    others = [each for each in sorted(counts.items()) if each[0] != chosen]
    asked = _asked(snapshot, number, choice)
    return render_template("quizzes/marks.html", papers=papers, others=others, tally=tally, **asked)


@blueprint.get(f"{_PAGE}/worksheet")
def worksheet(code: str, number: int) -> str:
    return render_template(
        "quizzes/worksheet.html", most_questions=MOST_QUESTIONS, **_asked(access.table_at(code).snapshot, number)
    )


@blueprint.get(f"{_PAGE}/worksheet/key")
def key(code: str, number: int) -> str:
    return render_template("quizzes/key.html", **_asked(access.table_at(code).snapshot, number))


@blueprint.post("/api/tables/<code>/rounds/<int:number>/quiz")
@with_body
def answer(code: str, number: int, body: Body[Answers]) -> Response:  # type: ignore[valid-type]
    """Hands in the quiz that the address names."""
    table = access.table_at(code)
    choice = _choice_in_address()
    record = record_at(table.snapshot, number)
    quiz = quiz_on(record, choice["questions"], choice["version"], access.count_work)
    posted = vars(body())
    given = {name: structure_field(name, Stone, posted[name]) for name in _NAMES[: len(quiz.questions)]}
    player = access.viewer().player(table.snapshot)
    sheet = QuizAnswered(record.id, choice["questions"], choice["version"], player, marked(quiz, [*given.values()]))
    hand_in_quiz(table, access.viewer(), sheet)
    page = url_for(".answers", code=table.code, number=number) + "?" + urlencode({**choice, **given})
    return jsonify(right=sum(each.given is each.stone for each in sheet.answers), page=page)


def _asked(snapshot: Snapshot, number: int, choice: dict[str, int] | None = None) -> dict[str, Any]:
    record = record_at(snapshot, number)
    choice = choice or _choice_in_address()
    quiz = quiz_on(record, choice["questions"], choice["version"], access.count_work)
    return {**about(snapshot, record), "quiz": quiz, "choice": choice, "most_versions": MOST_VERSIONS}


def _choice_in_address() -> dict[str, int]:
    return {"questions": _whole("questions", QUESTIONS, MOST_QUESTIONS), "version": _whole("version", 1, MOST_VERSIONS)}


def _whole(name: str, default: int, most: int) -> int:
    value = request.args.get(name, 0, int) if request.args.get(name, "").strip() else default
    if not 1 <= value <= most:
        raise InputError(f"Make the {name} a whole number from 1 to {most}.")
    return value
