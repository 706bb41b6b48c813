"""A request's body and its files, and the types of all routes' requests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from flask import Flask, request
from werkzeug.datastructures import FileStorage
from werkzeug.routing import Rule

from companion.service.fields import FieldError, RequestBody
from koan.errors import InputError


@dataclass(frozen=True)
class Upload:
    """Checks a form's file. `remedy` says what to send."""

    remedy: str = "Choose a file"

    def __call__(self, value: object) -> FileStorage:
        if not isinstance(value, FileStorage):
            raise FieldError(f"{self.remedy}, and send it as the form’s file “{{}}”.")
        return value


#: A form's file that may be left out. A browser sends one with no name if none was chosen.
OptionalFile = Annotated[FileStorage | None, lambda value: value if isinstance(value, FileStorage) and value else None]


def posted() -> Mapping[str, Any]:
    """The request's JSON object, or its form's fields and files."""
    if request.mimetype == "multipart/form-data":
        return {**request.form.to_dict(), **request.files.to_dict()}
    try:
        values = request.get_json(force=True, silent=True) if request.get_data() else {}
    except RecursionError:
        values = None
    if not isinstance(values, dict):
        raise InputError("Send the request’s body as one JSON object.")
    return values


def request_types(app: Flask) -> Iterator[tuple[Rule, str | None, type[RequestBody]]]:
    """Each POST route with its request's type, once for each move if it has moves."""
    for rule in app.url_map.iter_rules():
        if "POST" in (rule.methods or ()):
            kinds = getattr(app.view_functions[rule.endpoint], "request_types", {None: RequestBody})
            yield from ((rule, move, kind) for move, kind in kinds.items())
