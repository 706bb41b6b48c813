"""Typed requests: the base of their dataclasses, the types of their fields, and `structure`, which checks them.

A field is a `bool`, a `StrEnum`, or `Annotated` with a check that returns the value or raises `FieldError`.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from enum import StrEnum
from typing import Annotated, Any, TypeVar, dataclass_transform

from cattrs import ClassValidationError, Converter

from companion.game.names import tidy_name
from koan.errors import InputError

NAME_LENGTH = 40
WORDING_LENGTH = 1000

_Body = TypeVar("_Body", bound="RequestBody")


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True)
class RequestBody:
    """Each subclass is a frozen dataclass with one request's fields. The base itself is a request with none."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


class FieldError(ValueError):
    """A value is unfit. The message has `{}` where the field's name goes."""


@dataclass(frozen=True)
class Line:
    """Checks one line of text, and tidies it as a name is. A blank one is None if it is `optional`."""

    longest: int = WORDING_LENGTH
    optional: bool = False

    def __call__(self, value: object) -> str | None:
        if not isinstance(value, str | None):
            raise FieldError("Give the {} as text.")
        line = tidy_name((value or "")[: 4 * self.longest])
        if len(line) > self.longest or len(value or "") > 4 * self.longest:
            raise FieldError(f"Shorten the {{}} to {self.longest:,} characters or fewer.")
        if not line and not self.optional:
            raise FieldError("Fill in the {}.")
        return line or None


@dataclass(frozen=True)
class Whole:
    """Checks a whole number from 0 up."""

    most: int = 10**9

    def __call__(self, value: object) -> int:
        if type(value) is not int or not 0 <= value <= self.most:
            raise FieldError(f"Make {{}} a whole number from 0 to {self.most:,}.")
        return value


@dataclass(frozen=True)
class Between:
    """Checks a number, which may have a fraction."""

    least: int
    most: int
    unit: str = ""

    def __call__(self, value: Any) -> float:
        if type(value) not in (int, float) or not self.least <= value <= self.most:
            raise FieldError(f"Make {{}} a number from {self.least} to {self.most}{self.unit}.")
        return float(value)


@dataclass(frozen=True)
class ListOf:
    """Checks a list of one JSON type, which `what` names in the plural."""

    kind: type
    what: str

    def __call__(self, values: object) -> tuple[Any, ...]:
        if not isinstance(values, list) or not all(type(value) is self.kind for value in values):
            raise FieldError(f"Give {{}} as a list of {self.what}.")
        return tuple(values)


Text = Annotated[str, Line()]
OptionalText = Annotated[str | None, Line(optional=True)]
Name = Annotated[str, Line(NAME_LENGTH)]
OptionalName = Annotated[str | None, Line(NAME_LENGTH, optional=True)]
Number = Annotated[int, Whole()]
Amount = Annotated[float, Between(-1000, 1000)]
Texts = Annotated[tuple[str, ...], ListOf(str, "texts")]
Numbers = Annotated[tuple[int, ...], ListOf(int, "whole numbers")]
#: JSON with a parser of its own, such as a koan.
Unparsed = Annotated[object, lambda value: value]


def _flag(value: object, _: type) -> bool:
    if not isinstance(value, bool):
        raise FieldError("Make {} either true or false.")
    return value


def _word(value: object, kind: type[StrEnum]) -> StrEnum:
    if not isinstance(value, str) or value not in list(kind):
        raise FieldError(f"Choose the {{}}: {' or '.join(kind)}.")
    return kind(value)


_converter = Converter()
_converter.register_structure_hook(bool, _flag)
_converter.register_structure_hook(StrEnum, _word)
_converter.register_structure_hook_func(
    lambda kind: hasattr(kind, "__metadata__"), lambda value, kind: kind.__metadata__[0](value)
)


def structure(kind: type[_Body], values: Mapping[str, Any]) -> _Body:
    """A request of that kind. Null counts as left out. Raises `InputError`, naming the first field that is unfit."""
    needed = dict.fromkeys(each.name for each in fields(kind) if each.default is MISSING)
    try:
        return _converter.structure(needed | {name: it for name, it in values.items() if it is not None}, kind)
    except ClassValidationError as errors:
        error, note = errors.group_exceptions()[0][0]
        if not isinstance(error, FieldError):
            raise
        raise InputError(str(error).format(note.name)) from None


def structure_field(name: str, kind: Any, value: object) -> Any:
    """One value, checked as a field is: for a field that only some requests of a kind need."""
    try:
        return _converter.structure(value, kind)
    except FieldError as error:
        raise InputError(str(error).format(name)) from None
