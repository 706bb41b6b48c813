"""Reading lessons from the store, where one that is damaged costs only itself."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from companion.store.errors import UnreadableError
from companion.store.records import Store, local_day
from companion.teaching.lessons.model import Lesson, lesson_from_json


class StoredLessons(NamedTuple):
    """`unreadable` has what to tell a person of each lesson that could not be opened, by its code."""

    readable: list[Lesson]
    unreadable: dict[str, str]


def read_lesson(store: Store, code: str) -> Lesson | None:
    """The lesson with that code, if there is one. Raises `UnreadableError`."""
    if (data := store.lessons.get(code)) is None:
        return None
    with suppress(ValueError):
        return stored_lesson(code, data)
    raise UnreadableError(f"The lesson {code}")


def stored_lesson(code: str, data: Any) -> Lesson:
    """The lesson that a row of the database holds. Raises `ValueError` if that is damaged."""
    lesson = lesson_from_json(data)
    if lesson.code != code or not local_day(lesson.opened_at):
        raise ValueError(code)
    return lesson


def read_lessons(store: Store, codes: Iterable[str]) -> StoredLessons:
    found = StoredLessons([], {})
    for code in codes:
        try:
            if lesson := read_lesson(store, code):
                found.readable.append(lesson)
        except UnreadableError as error:
            found.unreadable[code] = str(error)
    return found
