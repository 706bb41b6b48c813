"""Practice quizzes on a finished round: on phones, whose answers are kept, and as a worksheet with its key."""

from collections import Counter
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from flask import Response, jsonify, render_template, request, url_for
from werkzeug.exceptions import Forbidden

from companion.game.events import QuizAnswered
from companion.service.fields import OptionalText, RequestBody, structure_field
from companion.service.history.rounds import hand_in_quiz, quiz_on, record_at
from companion.service.history.set_quizzes import sitting_of
from companion.service.tables import Snapshot
from companion.teaching.quizzes import MOST_QUESTIONS, QUESTIONS, Quiz
from companion.teaching.quizzes.answers import marked, tally
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routes.history import about
from companion.web.routing import AnySnapshot, AnyTable, Routes
from koan.errors import InputError
from koan.words import Stone

blueprint = Routes("quizzes", __name__)

_PAGE = "/t/<code>/rounds/<int:number>"
MOST_VERSIONS = 99
_NAMES = [f"a{number}" for number in range(1, MOST_QUESTIONS + 1)]
#: The answers are `a1`, `a2` and so on, one for each question. In a lesson, `pupil` says whose they are.
Answers = type(
    "Answers",
    (RequestBody,),
    {
        "__annotations__": {**dict.fromkeys(_NAMES, Stone | None), "pupil": OptionalText},
        **dict.fromkeys([*_NAMES, "pupil"]),
    },
)


def given_in(posted: Mapping[str, object], quiz: Quiz) -> dict[str, Stone]:
    """An answer to each of a quiz's questions. Raises `InputError` if one is missing."""
    return {name: structure_field(name, Stone, posted[name]) for name in _NAMES[: len(quiz.questions)]}


@blueprint.get(f"{_PAGE}/quiz")
def questions(snapshot: AnySnapshot, number: int) -> str:
    """A practice quiz, fixed by `?questions=` (1 to 16, usually 8) and `version` (1 to 99).

    In a lesson it first asks who is answering, unless `pupil` says, or the device is one pupil's.
    """
    asked = _asked(snapshot, number)
    address = access.site() + url_for(".questions", code=asked["table"].code, number=number, **asked["choice"])
    able = _answerers(snapshot)
    player = access.viewer().player(snapshot)
    pupil = next(iter(able)) if player and len(able) == 1 else request.args.get("pupil")
    name = able.get(pupil or "") if snapshot.lesson else snapshot.names.get(player or "")
    lesson = snapshot.lesson
    newcomer = services().classroom.waiting_list.of_device(lesson.code, access.device()) if lesson else None
    who = {"able": able, "pupil": pupil if name else None, "answerer": name, "lesson": lesson, "newcomer": newcomer}
    return render_template("quizzes/quiz.html", **who, **asked, address=address)


@blueprint.get(f"{_PAGE}/quiz/answers")
def answers(snapshot: AnySnapshot, number: int) -> str:
    """Scores the answers `a1`, `a2` and so on, and saves nothing. One that is missing counts as wrong.

    In a lesson it is shown to pupils only with the `receipt` that their device got for handing the quiz in.
    """
    asked = _asked(snapshot, number)
    has_answered = request.args.get("receipt") == _receipt(asked["record"].id, asked["choice"])
    if snapshot.game.lesson and not (has_answered or access.viewer().sees_papers(snapshot)):
        raise Forbidden("The answers come after the quiz; go back, and answer its questions first.")
    stones = [question.stone for question in asked["quiz"].questions]
    given = [request.args.get(f"a{index}", type=Stone) for index in range(1, len(stones) + 1)]
    score = sum(answer is stone for answer, stone in zip(given, stones, strict=True))
    return render_template("quizzes/answers.html", given=given, score=score, **asked)


@blueprint.get(f"{_PAGE}/quiz/marks")
def marks(snapshot: AnySnapshot, number: int) -> str:
    """Each first try at the quiz that most have answered, unless the address names one.

    It is for the host and the teacher, or outside a lesson those who played.
    """
    if not access.viewer().sees_papers(snapshot):
        raise Forbidden("A quiz’s marks are for the teacher, or for those who have played at the table; ask them.")
    handed_in = [paper for paper in access.viewer().papers(snapshot) if paper.number == number and not paper.is_set]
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
def worksheet(snapshot: AnySnapshot, number: int) -> str:
    """A quiz on paper. `?set=N` gives the teacher a set quiz."""
    asked = _on_paper(snapshot, number)
    return render_template("quizzes/worksheet.html", most_questions=MOST_QUESTIONS, **asked)


@blueprint.get(f"{_PAGE}/worksheet/key")
def key(snapshot: AnySnapshot, number: int) -> str:
    """A worksheet's answers, for those who may see marks."""
    if not access.viewer().sees_papers(snapshot):
        raise Forbidden("The answer key is for the teacher, or for those who have played at the table; ask them.")
    return render_template("quizzes/key.html", **_on_paper(snapshot, number))


@blueprint.post("/api/tables/<code>/rounds/<int:number>/quiz")
def answer(table: AnyTable, number: int, *, body: Answers) -> Response:  # type: ignore[valid-type]
    """Hands in the quiz that the address names. Gives how many were `right`, and the `page` with the reasons."""
    choice = _choice_in_address()
    record = record_at(table.snapshot, number)
    quiz = quiz_on(record, choice["questions"], choice["version"], access.count_work)
    posted = vars(body)
    given = given_in(posted, quiz)
    sheet = QuizAnswered(record.id, choice["questions"], choice["version"], None, marked(quiz, [*given.values()]))
    hand_in_quiz(table, access.viewer(), sheet, posted["pupil"])
    query = urlencode({**choice, **given, "receipt": _receipt(record.id, choice)})
    page = f"{url_for('.answers', code=table.code, number=number)}?{query}"
    return jsonify(right=sum(each.given is each.stone for each in sheet.answers), page=page)


def _receipt(round_id: str, choice: Mapping[str, int]) -> str:
    return services().store.secret.sign("receipt", access.device(), round_id, urlencode(choice))[:16]


def _answerers(snapshot: Snapshot) -> dict[str, str]:
    """The short names, by id, of the pupils who may be answering on this device. There are none on the teacher's."""
    lesson = snapshot.lesson
    if not lesson or access.viewer().teaches(lesson.code):
        return {}
    return {each: lesson.names(in_full=False)[each] for each in access.viewer().may_answer_as(lesson)}


def _on_paper(snapshot: Snapshot, number: int) -> dict[str, Any]:
    """A quiz for practice, or for its teacher the set one whose number is `set`."""
    if (wanted := request.args.get("set", type=int)) is None:
        return _asked(snapshot, number)
    sitting = sitting_of(services().classroom, access.taught_lesson(snapshot.game.lesson or ""), wanted)
    shown = about(sitting.table.snapshot, sitting.record)
    return {**shown, "quiz": sitting.quiz(access.count_work), "choice": {"set": wanted}}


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
