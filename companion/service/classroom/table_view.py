"""What a lesson changes in the views of one of its tables."""

from collections.abc import Collection

from companion.game.public import guesses_view, public_view
from companion.game.view_types import GuessView, PublicView
from companion.service.tables import Snapshot
from companion.teaching.quizzes.setting import rounds_with_answers


def lesson_view(snapshot: Snapshot) -> PublicView:
    """The public view as the table's lesson, if it has one, allows: with no stone that answers a set quiz."""
    view = public_view(snapshot.history, snapshot.names)
    if snapshot.game.round.id in rounds_with_answers(snapshot.lesson, snapshot.game):
        view.update({"koans": [], "journal": [], "notices": []})
    return view


def private_guesses(snapshot: Snapshot, known: Collection[str]) -> dict[str, list[GuessView]]:
    """What replaces the public list, if the reader has secret guesses `known` to them. A set quiz hides those again."""
    lesson = snapshot.lesson
    round = snapshot.game.round
    shown = () if lesson and lesson.is_quizzing(round.planned) else known
    return {"guesses": guesses_view(round, snapshot.names, shown)} if known else {}
