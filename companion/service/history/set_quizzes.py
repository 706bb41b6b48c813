"""Quizzes that a teacher sets: making one, handing it in, and who has done so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from companion.game.errors import IllegalMoveError
from companion.game.events import QuizAnswered
from companion.game.table import Change
from companion.service.classroom.lessons import Classroom
from companion.service.classroom.teacher import Teacher
from companion.service.errors import ForbiddenError
from companion.service.fields import Number, Text
from companion.service.history.rounds import quiz_on
from companion.service.history.viewer import Viewer
from companion.service.tables import LiveTable, Snapshot
from companion.teaching.lessons.model import Lesson, Pupil, SetQuiz, digest
from companion.teaching.quizzes import MOST_QUESTIONS, QUESTIONS, Quiz, setting
from companion.teaching.quizzes.answers import AnswerSheet, marked, papers
from companion.teaching.records import People, RoundRecord, record_to_set_quiz_on
from koan.errors import InputError
from koan.words import Stone


@dataclass(frozen=True)
class Sitting:
    """A set quiz, with the table that its round was played at, which also keeps its answer sheets."""

    lesson: Lesson
    set: SetQuiz
    table: LiveTable

    @property
    def record(self) -> RoundRecord:
        """It has the rule, released or not."""
        snapshot = self.table.snapshot
        return snapshot.memo.get(self.set.round, lambda: record_to_set_quiz_on(snapshot.history, self.set.round))

    def quiz(self, count_work: Callable[[], None]) -> Quiz:
        return quiz_on(self.record, self.set.questions, self.set.version, count_work)

    def papers(self) -> dict[str, AnswerSheet]:
        """The answer sheets that count, by pupil."""
        snapshot = self.table.snapshot
        found = papers(snapshot.history, People(snapshot.names, self.lesson, in_full=True), unreleased=True)
        own = (each for each in found if each.version == self.set.version)
        return {pupil.id: each for each in own if each.player for pupil in each.player.pupils}

    def missing(self) -> list[Pupil]:
        handed_in = self.papers()
        return [each for each in self.lesson.pupils if each.id not in handed_in]

    def answered_on(self, viewer: Viewer) -> list[Pupil]:
        """The pupils whose answers came from this device, which alone is shown their marks."""
        own = digest(viewer.device)
        papers = self.papers().items()
        return [self.lesson.pupil(it) for it, paper in papers if paper.holder.get(it, "").startswith(own)]

    def hand_in(self, viewer: Viewer, pupil: str, quiz: Quiz, given: Sequence[Stone]) -> None:
        """Saves a pupil's one try. Sent again from the same device, it changes nothing."""
        setting.require_running(self.set)
        if self.lesson.pupil(pupil).absent:
            raise ForbiddenError("That pupil is marked absent; if it is you, tell the teacher that you are back.")
        if not (claim := viewer.may_answer_as(self.lesson).get(pupil)):
            raise ForbiddenError("That name is not this device’s; answer on your own, or ask the teacher.")
        chosen = self.set
        answers = marked(quiz, given)
        sheet = QuizAnswered(chosen.round, chosen.questions, chosen.version, None, answers, (pupil,), (claim,))

        def decide(snapshot: Snapshot) -> Change:
            setting.require_running((snapshot.lesson or self.lesson).quiz(chosen.number))
            if self.lesson.pupil(pupil) in self.answered_on(viewer):
                return Change()
            if pupil in self.papers():
                raise IllegalMoveError(
                    "A quiz has been handed in under that name; if it was not yours, tell the teacher."
                )
            return Change([sheet])

        self.table.act("student", None, decide)


def sittings(classroom: Classroom, lesson: Lesson) -> list[Sitting]:
    """The lesson's set quizzes, without any whose table the host has deleted."""
    tables = dict(classroom.tables(lesson))
    return [
        Sitting(lesson, each, table)
        for each in lesson.quizzes
        if (table := tables.get(each.table)) and any(it.id == each.round for it in table.snapshot.game.rounds)
    ]


def sitting_of(classroom: Classroom, lesson: Lesson, number: int) -> Sitting:
    found = next((each for each in sittings(classroom, lesson) if each.set == lesson.quiz(number)), None)
    if not found:
        raise IllegalMoveError("That quiz’s table has been deleted; ask the teacher to set another.")
    return found


def set_quiz(teacher: Teacher, rule: Text, table: Number | None = None, questions: Number = QUESTIONS) -> None:
    """Sets a quiz on one table's finished round of a rule: unless a `table` is named, the one with the most koans."""
    if not 1 <= questions <= MOST_QUESTIONS:
        raise InputError(f"Make the questions a whole number from 1 to {MOST_QUESTIONS}.")
    lesson = teacher.lesson
    planned = lesson.planned(rule)
    finished = [
        (len(each.koans), -number, each.id, live)
        for number, live in teacher.classroom.tables(lesson)
        for each in live.snapshot.game.rounds
        if each.planned == planned.id and each.over and table in (None, number)
    ]
    if not finished:
        raise IllegalMoveError("A quiz is made from a finished round of its rule; wait for one, or end the rounds.")
    _, number, round_id, live = max(finished, key=lambda each: each[:2])
    chosen = SetQuiz(planned.id, -number, round_id, questions, setting.next_version(lesson))
    Sitting(lesson, chosen, live).quiz(teacher.count_work)
    teacher.change(lambda lesson: setting.add(lesson, chosen))


def take_back(teacher: Teacher, number: int) -> None:
    own = (each for each in sittings(teacher.classroom, teacher.lesson) if each.set.number == number)
    if any(each.papers() or each.set.discarded for each in own):
        raise IllegalMoveError("That quiz has been answered, so it stays; open its answers to end it.")
    teacher.change(lambda lesson: setting.remove(lesson, number))


def allow_retake(teacher: Teacher, number: int, pupil: str) -> None:
    if not (paper := sitting_of(teacher.classroom, teacher.lesson, number).papers().get(pupil)):
        raise IllegalMoveError("That pupil has not handed the quiz in, so they can take it already.")
    teacher.change(lambda lesson: setting.allow_retake(lesson, number, paper.place))
