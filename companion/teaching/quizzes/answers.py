"""Answers to quizzes: how they enter a table's log, and what they add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from companion.game import events
from companion.game.events import Event
from companion.game.history import History
from companion.game.words import QuizAnswer
from companion.teaching.lessons.credits import answers_to
from companion.teaching.lessons.model import FIRST_SET_VERSION, Lesson
from companion.teaching.quizzes import Question, Quiz
from companion.teaching.records import People, Person
from koan.variants import any_notation
from koan.words import Stone

#: Of practice, for each round. Anyone with a table's code can answer, and must not be able to fill its log.
MOST_KEPT = 1000


@dataclass(frozen=True)
class AnswerSheet:
    """The first answers to one quiz on the round with that `number`, of a `player` if it is known whose they are."""

    number: int
    questions: int
    version: int
    player: Person | None
    answers: tuple[QuizAnswer, ...]

    @property
    def is_set(self) -> bool:
        """Whether the teacher set the quiz. Any other is practice."""
        return self.version >= FIRST_SET_VERSION

    @property
    def right(self) -> int:
        return sum(each.given is each.stone for each in self.answers)


def label(question: Question) -> str:
    """What the log calls a question's koan: its notation, or its number if it was held back from the round."""
    if question.held_back:
        return f"#{question.held_back.number}"
    assert question.new
    return any_notation(question.new)


def submit_answers(history: History, sheet: events.QuizAnswered, lesson: Lesson | None = None) -> list[Event]:
    """Logs answers to a quiz for practice, unless they are a second try, or the round has its fill."""
    earlier = [each for each in _handed_in(history) if each.round == sheet.round and each.version < FIRST_SET_VERSION]
    tried = {who for each in earlier if answers_to(each) == answers_to(sheet) for who in _answerers(each, lesson)}
    return [] if len(earlier) >= MOST_KEPT or tried.intersection(_answerers(sheet, lesson)) else [sheet]


def _answerers(sheet: events.QuizAnswered, lesson: Lesson | None) -> Sequence[str]:
    if sheet.pupils or not sheet.player:
        return sheet.pupils
    return (lesson and lesson.who(sheet.player, [answers_to(sheet)])) or [sheet.player]


def marked(quiz: Quiz, given: Sequence[Stone]) -> tuple[QuizAnswer, ...]:
    return tuple(QuizAnswer(label(each), each.stone, said) for each, said in zip(quiz.questions, given, strict=True))


def papers(history: History, people: People, unreleased: bool = False) -> list[AnswerSheet]:
    """The answer sheets that count, by round. They are clues, so only a teacher may have those that are `unreleased`.

    A round whose end was undone has none. Nor does a pupil's second try count, which the first release kept if they
    had changed seats.
    """
    numbers = {each.id: each.number for each in history.game.rounds if each.revealed or (unreleased and each.over)}
    quizzes = people.lesson.quizzes if people.lesson else ()
    thrown_away = Counter((each.round, each.questions, each.version, it) for each in quizzes for it in each.retakes)
    tries = Counter[tuple[str, int, int, str]]()
    found = []
    for each in _handed_in(history):
        keys = [(each.round, each.questions, each.version, who) for who in _answerers(each, people.lesson)]
        counts = not keys or any(tries[key] == thrown_away[key] for key in keys)
        tries.update(keys)
        if counts and each.round in numbers:
            found.append(
                AnswerSheet(numbers[each.round], each.questions, each.version, _who(each, people), each.answers)
            )
    return sorted(found, key=lambda paper: paper.number)


def _who(sheet: events.QuizAnswered, people: People) -> Person | None:
    if sheet.pupils:
        return people.team(sheet.player or sheet.pupils[0], sheet.pupils)
    return people.of(sheet.player, answers_to(sheet)) if sheet.player else None


def tally(question: Question, handed_in: Sequence[AnswerSheet]) -> tuple[int, int]:
    """How many were right about a question's koan, and how many were asked."""
    koan = label(question)
    asked = [each for paper in handed_in for each in paper.answers if each.koan == koan]
    return sum(each.given is each.stone for each in asked), len(asked)


def _handed_in(history: History) -> list[events.QuizAnswered]:
    return [event for event in history.standing if isinstance(event, events.QuizAnswered)]
