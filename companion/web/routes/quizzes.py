"""The pages of a quiz: its questions, one device's score, everyone's marks, and the worksheet."""

from collections import Counter
from typing import Any

from flask import Blueprint, render_template, request, url_for
from werkzeug.exceptions import Forbidden

from companion.service.history.rounds import about, record_at
from companion.service.history.viewer import answerers_name, papers_at, sees_papers
from companion.service.tables import Snapshot
from companion.teaching.quizzes import MOST_QUESTIONS
from companion.teaching.quizzes.answers import tally
from companion.web.http import access
from companion.web.join_card import qr_uri
from companion.web.routes.quizzes.asking import MOST_VERSIONS, choice_in_address, quiz_on
from koan.words import Stone

blueprint = Blueprint("quizzes", __name__, url_prefix="/t/<code>/rounds/<int:number>")


@blueprint.get("/quiz")
def questions(code: str, number: int) -> str:
    asked = _asked(snapshot := access.table_at(code).snapshot, number)
    address = access.site() + url_for(".questions", code=asked["table"].code, number=number, **asked["choice"])
    sharing = {"address": address, "qr": qr_uri(address), "reachable": access.is_reachable()}
    return render_template("quizzes/quiz.html", answerer=answerers_name(snapshot), **sharing, **asked)


@blueprint.get("/quiz/answers")
def answers(code: str, number: int) -> str:
    """The answers given are `a1`, `a2` and so on. One that is missing counts as wrong. Nothing is saved here."""
    asked = _asked(access.table_at(code).snapshot, number)
    stones = [question.stone for question in asked["quiz"].questions]
    given = [request.args.get(f"a{index}", type=Stone) for index in range(1, len(stones) + 1)]
    score = sum(answer is stone for answer, stone in zip(given, stones, strict=True))
    return render_template("quizzes/answers.html", given=given, score=score, **asked)


@blueprint.get("/quiz/marks")
def marks(code: str, number: int) -> str:
    """Of the quiz that most have answered, unless the address names one."""
    snapshot = access.table_at(code).snapshot
    if not sees_papers(snapshot):
        raise Forbidden("A quiz’s marks are for the teacher, or for those who have played at the table; ask them.")
    handed_in = [paper for paper in papers_at(snapshot) if paper.number == number]
    counts, choice = Counter((paper.questions, paper.version) for paper in handed_in), choice_in_address()
    if counts and not request.args:
        choice = dict(zip(choice, counts.most_common(1)[0][0], strict=True))
    chosen = choice["questions"], choice["version"]
    papers = [paper for paper in handed_in if (paper.questions, paper.version) == chosen]
    papers.sort(key=lambda paper: (not paper.player, paper.player.name.casefold() if paper.player else ""))
    others = [each for each in sorted(counts.items()) if each[0] != chosen]
    asked = _asked(snapshot, number, choice)
    return render_template("quizzes/marks.html", papers=papers, others=others, tally=tally, **asked)


@blueprint.get("/worksheet")
def worksheet(code: str, number: int) -> str:
    return render_template(
        "quizzes/worksheet.html", most_questions=MOST_QUESTIONS, **_asked(access.table_at(code).snapshot, number)
    )


@blueprint.get("/worksheet/key")
def key(code: str, number: int) -> str:
    return render_template("quizzes/key.html", **_asked(access.table_at(code).snapshot, number))


def _asked(snapshot: Snapshot, number: int, choice: dict[str, int] | None = None) -> dict[str, Any]:
    record, choice = record_at(snapshot, number), choice or choice_in_address()
    quiz = quiz_on(record, **choice)
    return {**about(snapshot, record), "quiz": quiz, "choice": choice, "most_versions": MOST_VERSIONS}
