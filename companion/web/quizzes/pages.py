"""A quiz is made from its address alone, so that every phone and sheet has the same one, and nothing is stored."""

from functools import lru_cache
from typing import Any

import segno
from flask import Blueprint, render_template, request, url_for

from companion.teaching.quizzes import MOST_QUESTIONS, QUESTIONS, Quiz, quiz
from companion.teaching.records import RoundRecord
from companion.web import access
from companion.web.history.rounds import about, analysing, record_at
from koan.errors import InputError
from koan.words import Stone

blueprint = Blueprint("quizzes", __name__, url_prefix="/t/<code>/rounds/<int:number>")
MOST_VERSIONS = 99


@blueprint.get("/quiz")
def questions(code: str, number: int) -> str:
    asked = _asked(code, number)
    address = access.join_url(url_for(".questions", code=asked["table"].code, number=number, **asked["choice"]))
    qr = segno.make_qr(address, error="m").svg_data_uri(light="#fff", border=3, omitsize=True)
    return render_template("quizzes/quiz.html", address=address, qr=qr, reachable=access.is_reachable(), **asked)


@blueprint.get("/quiz/answers")
def answers(code: str, number: int) -> str:
    """The answers given are `a1`, `a2` and so on. One that is missing counts as wrong."""
    asked = _asked(code, number)
    stones = [question.stone for question in asked["quiz"].questions]
    given = [request.args.get(f"a{index}", type=Stone) for index in range(1, len(stones) + 1)]
    score = sum(answer is stone for answer, stone in zip(given, stones, strict=True))
    return render_template("quizzes/answers.html", given=given, score=score, **asked)


@blueprint.get("/worksheet")
def worksheet(code: str, number: int) -> str:
    return render_template("quizzes/worksheet.html", most_questions=MOST_QUESTIONS, **_asked(code, number))


@blueprint.get("/worksheet/key")
def key(code: str, number: int) -> str:
    return render_template("quizzes/key.html", **_asked(code, number))


def _asked(code: str, number: int) -> dict[str, Any]:
    snapshot = access.table_at(code).snapshot
    record = record_at(snapshot, number)
    choice = {
        "questions": _whole("questions", QUESTIONS, MOST_QUESTIONS),
        "version": _whole("version", 1, MOST_VERSIONS),
    }
    with analysing:
        made = _quiz(record, **choice)
    return {**about(snapshot, record), "quiz": made, "choice": choice, "most_versions": MOST_VERSIONS}


def _whole(name: str, default: int, most: int) -> int:
    value = request.args.get(name, 0, int) if request.args.get(name, "").strip() else default
    if not 1 <= value <= most:
        raise InputError(f"Make the {name} a whole number from 1 to {most}.")
    return value


@lru_cache(maxsize=32)
def _quiz(record: RoundRecord, questions: int, version: int) -> Quiz:
    record.require_revealed("quiz")
    access.count_work()
    return quiz(record, questions, version)
