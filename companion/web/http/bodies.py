"""A request's values, checked as they are taken."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Self, TypeVar

from flask import request

from companion.game.names import tidy_name
from koan.errors import InputError
from koan.reading import Answer, Fact

_Word = TypeVar("_Word", bound=StrEnum)
NAME_LENGTH = 40
WORDING_LENGTH = 1000
_MOST_VOTERS = 999


def posted_json() -> dict[str, Any]:
    try:
        values = request.get_json(force=True, silent=True) if request.get_data() else {}
    except RecursionError:
        values = None
    if not isinstance(values, dict):
        raise InputError("Send the request’s body as one JSON object.")
    return values


class Fields:
    """Each method raises `InputError` with a sentence that names the field. Null counts as left out."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values

    @classmethod
    def posted(cls) -> Self:
        return cls(request.form if request.mimetype == "multipart/form-data" else posted_json())

    def raw(self, name: str) -> object:
        return self._values.get(name)

    def text(self, name: str, longest: int = WORDING_LENGTH, default: str | None = None) -> str:
        """One line, tidied as a name is. `default` stands in for a blank."""
        value = self._values.get(name)
        if not isinstance(value, str | None):
            raise InputError(f"Give the {name} as text.")
        line = tidy_name((value or "")[: 4 * longest])
        if len(line) > longest or len(value or "") > 4 * longest:
            raise InputError(f"Shorten the {name} to {longest:,} characters or fewer.")
        if line:
            return line
        if default is None:
            raise InputError(f"Fill in the {name}.")
        return default

    def optional(self, name: str) -> str | None:
        return self.text(name, default="") or None

    def flag(self, name: str, default: bool = False) -> bool:
        value = self._values.get(name)
        if not isinstance(value, bool | None):
            raise InputError(f"Make {name} either true or false.")
        return default if value is None else value

    def number(self, name: str, default: int | None = None, most: int = 10**9) -> int:
        value = default if self._values.get(name) is None else self._values[name]
        if type(value) is not int or not 0 <= value <= most:
            raise InputError(f"Make {name} a whole number from 0 to {most:,}.")
        return value

    def word(self, name: str, kind: type[_Word], default: _Word | None = None) -> _Word:
        value = default if self._values.get(name) is None else self._values[name]
        if not isinstance(value, str) or value not in list(kind):
            raise InputError(f"Choose the {name}: {' or '.join(kind)}.")
        return kind(value)

    def hands(self) -> tuple[int, int]:
        """How many unnamed voters said white, and how many black."""
        return self.number("white", 0, _MOST_VOTERS), self.number("black", 0, _MOST_VOTERS)

    def answer(self) -> tuple[Fact, Answer]:
        """To a question about a reading."""
        match self.raw("fact"), self.raw("answer"):
            case [str(name), int(piece), int() | None as other], str() | bool() as answer:
                return Fact(name, piece, other), answer
        raise InputError("Give the fact and one of the answers exactly as the question has them.")

    def texts(self, name: str) -> list[str]:
        return self._list(name, str, "texts")

    def numbers(self, name: str) -> list[int]:
        return self._list(name, int, "whole numbers")

    def _list(self, name: str, kind: type, what: str) -> list[Any]:
        values = [] if self._values.get(name) is None else self._values[name]
        if not isinstance(values, list) or not all(type(value) is kind for value in values):
            raise InputError(f"Give the {name} as a list of {what}.")
        return values
