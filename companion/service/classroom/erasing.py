"""An erasure in a lesson takes a transaction at each table. One that is cut short is finished at the next start."""

from contextlib import AbstractContextManager, suppress

from flask import Flask
from werkzeug.exceptions import NotFound

from companion.game.errors import IllegalMoveError
from companion.service.classroom.lessons import classroom
from companion.store.erasures import Task
from companion.web.context import services

_WHOLE, _PUPIL = "erase", "erase-pupil"


def erasing(lesson: str, move: str, pupil: str | None = None) -> AbstractContextManager[None]:
    """Goes around a move that erases the lesson, a pupil or an old name. On leaving, no trace of that is left."""
    return services().store.erasures.under_way({"lesson": lesson, "move": move, "pupil": pupil})


def install(app: Flask) -> None:
    with app.app_context():
        services().store.erasures.finish(_redo)


def _redo(task: Task) -> None:
    lesson = task["lesson"] or ""
    # What is not found has been erased already.
    with suppress(NotFound):
        if task["move"] == _WHOLE:
            classroom().erase(lesson)
        elif task["move"] == _PUPIL:
            with suppress(IllegalMoveError):
                classroom().erase_pupil(lesson, task["pupil"] or "")
        classroom().change(lesson)
