"""Answers to quizzes: how they enter a table's log, and what they add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from companion.game import events
from companion.game.events import Event
from companion.game.history import History
from companion.game.words import QuizAnswer
from companion.teaching.quizzes import Question, Quiz
from companion.teaching.records import Person
from koan.variants import any_notation
from koan.words import Stone

#: For each round. Anyone with a table's code can answer, and must not be able to fill its log.
MOST_KEPT = 1000


@dataclass(frozen=True)
class AnswerSheet:
    """One device's first answers to one quiz on the round with that `number`. Only a seated `player` is known."""

    number: int
    questions: int
    version: int
    player: Person | None
    answers: tuple[QuizAnswer, ...]

    @property
    def right(self) -> int:
        return sum(each.given is each.stone for each in self.answers)


def label(question: Question) -> str:
    """What the log calls a question's koan: its notation, or its number if it was held back from the round."""
    if question.held_back:
        return f"#{question.held_back.number}"
    assert question.new
    return any_notation(question.new)


def submit_answers(history: History, sheet: events.QuizAnswered) -> list[Event]:
    """Logs answers, unless they are a second try, which follows the key, or the round has its fill."""
    earlier = [each for each in _handed_in(history) if each.round == sheet.round]
    own = ((each.questions, each.version) for each in earlier if sheet.player and each.player == sheet.player)
    return [] if len(earlier) >= MOST_KEPT or (sheet.questions, sheet.version) in own else [sheet]


def marked(quiz: Quiz, given: Sequence[Stone]) -> tuple[QuizAnswer, ...]:
    return tuple(QuizAnswer(label(each), each.stone, said) for each, said in zip(quiz.questions, given, strict=True))


def papers(history: History, names: Mapping[str, str]) -> list[AnswerSheet]:
    """The answer sheets, by round. A round whose end was undone has none, since its answers are clues again."""
    numbers = {each.id: each.number for each in history.game.rounds if each.revealed}
    found = (
        AnswerSheet(
            numbers[each.round],
            each.questions,
            each.version,
            Person(each.player, names.get(each.player, "A student")) if each.player else None,
            each.answers,
        )
        for each in _handed_in(history)
        if each.round in numbers
    )
    return sorted(found, key=lambda paper: paper.number)


def tally(question: Question, handed_in: Sequence[AnswerSheet]) -> tuple[int, int]:
    """How many were right about a question's koan, and how many were asked."""
    koan = label(question)
    asked = [each for paper in handed_in for each in paper.answers if each.koan == koan]
    return sum(each.given is each.stone for each in asked), len(asked)


def _handed_in(history: History) -> list[events.QuizAnswered]:
    return [event for event in history.standing if isinstance(event, events.QuizAnswered)]
