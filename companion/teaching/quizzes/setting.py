"""The teacher's changes to a lesson's set quizzes. Each gives a new lesson, or raises `InputError`."""

from dataclasses import replace

from companion.game.errors import IllegalMoveError
from companion.teaching.lessons.model import FIRST_SET_VERSION, Lesson, SetQuiz

MAX_SET = 40


def next_version(lesson: Lesson) -> int:
    return max((each.version + 1 for each in lesson.quizzes), default=FIRST_SET_VERSION)


def add(lesson: Lesson, quiz: SetQuiz) -> Lesson:
    if any(each.rule == quiz.rule for each in lesson.running_quizzes):
        raise IllegalMoveError("A quiz on that rule is set already; open its answers, or take it back, first.")
    if len(lesson.quizzes) >= MAX_SET:
        raise IllegalMoveError(f"A lesson has at most {MAX_SET} set quizzes; use the practice ones, or another lesson.")
    return replace(lesson, quizzes=(*lesson.quizzes, quiz))


def remove(lesson: Lesson, number: int) -> Lesson:
    return replace(lesson, quizzes=tuple(each for each in lesson.quizzes if each != lesson.quiz(number)))


def open_answers(lesson: Lesson, number: int) -> Lesson:
    """Ends a quiz, and releases its rule, which the answers' reasons give away."""
    quiz = lesson.quiz(number)
    rules = tuple(replace(each, released=True) if each.id == quiz.rule else each for each in lesson.rules)
    return _with(replace(lesson, rules=rules), replace(quiz, opened=True))


def allow_retake(lesson: Lesson, number: int, pupil: str) -> Lesson:
    quiz = lesson.quiz(number)
    require_running(quiz)
    return _with(lesson, replace(quiz, retakes=(*quiz.retakes, lesson.pupil(pupil).id)))


def require_running(quiz: SetQuiz) -> None:
    if quiz.opened:
        raise IllegalMoveError("The answers to that quiz are open, so it can no longer be taken; try a practice one.")


def _with(lesson: Lesson, quiz: SetQuiz) -> Lesson:
    return replace(lesson, quizzes=tuple(quiz if each.version == quiz.version else each for each in lesson.quizzes))
