"""A quiz is made from its round and two numbers alone, so that every phone and sheet has the same one."""

from functools import lru_cache

from flask import request

from companion.service.history.rounds import analysing
from companion.teaching.quizzes import MOST_QUESTIONS, QUESTIONS, Quiz, quiz
from companion.teaching.records import RoundRecord
from companion.web.http import access
from koan.errors import InputError

MOST_VERSIONS = 99


def choice_in_address() -> dict[str, int]:
    return {"questions": _whole("questions", QUESTIONS, MOST_QUESTIONS), "version": _whole("version", 1, MOST_VERSIONS)}


def quiz_on(record: RoundRecord, questions: int, version: int) -> Quiz:
    """Raises `IllegalMoveError` unless the round is revealed."""
    with analysing:
        return _quiz(record, questions, version)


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
