"""The quizzes that a teacher sets: the pupils' page, handing one in, and the teacher's marks.

A pupil's page has its pictures within it, since their addresses would give away another table's code.
"""

from flask import Response, jsonify, render_template, request, url_for

from companion.service.fields import Text, structure_field
from companion.service.history.set_quizzes import Sitting, sitting_of, sittings
from companion.teaching.lessons.model import Format
from companion.teaching.quizzes import MOST_QUESTIONS, QUESTIONS
from companion.teaching.quizzes.answers import tally
from companion.web.http import access
from companion.web.http.context import Json, services
from companion.web.routes.exports import photo_uri
from companion.web.routes.lessons.views import seats_view
from companion.web.routes.quizzes import Answers, given_in
from companion.web.routing import AnyLesson, Routes, TaughtLesson

blueprint = Routes("set_quizzes", __name__)


@blueprint.get("/l/<code>/quiz")
def take(lesson: AnyLesson) -> str:
    """The quiz that `number` names, or the latest that is running. It asks who is answering unless `pupil` says."""
    viewer = access.viewer()
    every = sittings(services().classroom, lesson)
    wanted = request.args.get("number", type=int)
    sitting = max(every, key=lambda it: (it.set.number == wanted, not it.set.opened, it.set.number), default=None)
    page = {"lesson": lesson, "sittings": every, "sitting": sitting, "names": lesson.names(in_full=False)}
    if not sitting:
        return render_template("quizzes/set_names.html", **page)
    papers = sitting.papers()
    answered = sitting.answered_on(viewer)
    if sitting.set.opened:
        marks = [(each, papers[each.id]) for each in answered]
        return render_template("quizzes/set_answers.html", **page, **_shown(sitting), marks=marks)
    able = [lesson.pupil(each) for each in viewer.may_answer_as(lesson)]
    if pupil := next((each for each in able if each.id == request.args.get("pupil") and each.id not in papers), None):
        return render_template("quizzes/set_questions.html", **page, **_shown(sitting), pupil=pupil)
    classroom = services().classroom
    is_seatless = lesson.format is not Format.CLASS and not classroom.seat_of(lesson, access.device())
    return render_template(
        "quizzes/set_names.html",
        **page,
        able=able,
        done=papers.keys(),
        answered=answered,
        newcomer=classroom.waiting_list.of_device(lesson.code, access.device()),
        seating=seats_view(lesson, lesson.short_name_of) if is_seatless else None,
    )


@blueprint.post("/api/lessons/<code>/quizzes/<int:number>")
def hand_in(lesson: AnyLesson, number: int, *, body: Answers) -> Response:  # type: ignore[valid-type]
    """Hands in a `pupil`'s answers, once. The reply says nothing of how many were right."""
    sitting = sitting_of(services().classroom, lesson, number)
    posted = vars(body)
    quiz = sitting.quiz(access.count_work)
    pupil = structure_field("pupil", Text, posted["pupil"])
    sitting.hand_in(access.viewer(), pupil, quiz, list(given_in(posted, quiz).values()))
    return jsonify(saved=True, page=url_for(".take", code=lesson.code, number=number))


@blueprint.get("/api/lessons/<code>/quizzes")
def listed(lesson: AnyLesson) -> Response:
    """Gives anyone with the code the set `quizzes`, each with the `pupils` as whom this device may answer."""
    able = access.viewer().may_answer_as(lesson)
    names = lesson.names(in_full=False)
    quizzes = []
    for each in sittings(services().classroom, lesson):
        done = each.papers()
        pupils = [{"id": it, "name": names[it], "handed_in": it in done} for it in able]
        quizzes.append({"number": each.set.number, "opened": each.set.opened, "pupils": pupils})
    return jsonify(quizzes=quizzes)


@blueprint.get("/lessons/<code>/quizzes")
def marks(lesson: TaughtLesson) -> str:
    """The marks of set quizzes."""
    snapshots = services().classroom.snapshots(lesson)
    finished = [(it.planned, at) for at, each in snapshots.items() for it in each.game.rounds if it.over]
    in_play = [(it.planned, at) for at, each in snapshots.items() for it in each.game.rounds if not it.over]
    every = sittings(services().classroom, lesson)
    settable = [
        (position, planned, tables, [at for rule, at in in_play if rule == planned.id])
        for position, planned in enumerate(lesson.rules, 1)
        if (tables := [at for rule, at in finished if rule == planned.id])
        and all(each.set.opened or each.set.rule != planned.id for each in every)
    ]
    return render_template(
        "quizzes/set_marks.html",
        lesson=lesson,
        sittings=every,
        shown=_shown,
        unconfirmed={(it.pupil.id, it.claim) for it in services().classroom.claims(lesson) if it.was is None},
        tally=tally,
        settable=settable,
        questions=QUESTIONS,
        most_questions=MOST_QUESTIONS,
        address=access.site() + url_for(".take", code=lesson.code),
    )


def _shown(sitting: Sitting) -> Json:
    return {
        "quiz": sitting.quiz(access.count_work),
        "terms": sitting.record.settings.terms,
        "words": sitting.record.settings.vocabulary,
        "rule": sitting.record.rule if sitting.lesson.shows(sitting.set.rule) else None,
        "photo_uri": lambda photo: photo_uri(sitting.table.code, photo),
    }
