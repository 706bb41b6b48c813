"""The generated parts of docs/reference/http-api.md, from the URL map, and the types and docstrings of the API."""

import dataclasses
import inspect
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from werkzeug.datastructures import FileStorage

from companion.game.view_types import PublicView
from companion.game.views.master import AdviceView, MasterView
from companion.game.views.seat import SeatView
from companion.service.fields import Between, Line, ListOf, RequestBody, Whole
from companion.web.http.bodies import request_types
from companion.web.routes import editor

PAGE = "docs/reference/http-api.md"
START = "<!-- Written by python -m tests.docs.refresh. Change the code, not these lines. -->"
END = "<!-- End of the generated lines. -->"
_GENERATED = re.compile(rf"\n*{re.escape(START)}.*?{re.escape(END)}\n*", re.S)

#: A route goes in the first section whose pattern matches the start of its method and path.
_SECTIONS = {
    "The editors": r"\w+ /api/(editor|graphs)/|GET /graphs/svg",
    "Setting up the camera": r"\w+ /api/host/camera|GET /camera-sheet",
    "Pages": r"\w+ /(?!api/)",
    "Exports": r".*(\.csv|/archive)$",
    "Learning a set": r"\w+ /api/host/learn",
    "The host": r"\w+ /api/host",
    "Lessons": r"\w+ /api/(lessons|tables/CODE/lesson/)",
    "A table's camera": r"\w+ /api/tables/CODE/camera",
    "Hints and past rounds": r"\w+ /api/tables/CODE/(master/hints|rounds/)",
    "Moves": r"POST /api/tables/CODE/(master/|student/|read-back)",
    "Views": r"GET /api/tables/CODE/",
    "Getting to a table": r"",
}
_VIEWS = (PublicView, SeatView, MasterView, AdviceView)
_ARGUMENTS = {"code": "CODE", "number": "N", "koan": "ID", "picture": "ID"}
_PLAIN = {
    str: "text",
    int: "whole number",
    float: "number",
    bool: "true or false",
    FileStorage: "file",
    object: "JSON",
}


def written(page: str) -> str:
    """The page without its generated parts."""
    return _GENERATED.sub("\n\n", page)


def refreshed(page: str, app) -> str:
    """The page, with the generated part of each section made afresh at that section's end."""
    tables = {heading: [_table(["Route", "Fields", "About"], rows)] for heading, rows in _route_rows(app).items()}
    edits = [
        [f"`{op}`", _fields(it.fields.request_type), _about_move(editor, op, it)]
        for op, it in sorted(editor.EDITS.items())
    ]
    tables["The editors"].append(_table(["An `op` of `EDITS`", "Fields", "About"], edits))
    tables["Views"].append(_table(["View", "Keys", "About"], map(_view_row, _views())))
    sections = []
    for section in re.split(r"^(?=## )", written(page), flags=re.M):
        own = tables.pop(section.partition("\n")[0].removeprefix("## "), None)
        sections += [section.strip(), *([START, *own, END] if own else [])]
    assert not tables, f"{PAGE} needs a section for each of {list(tables)}."
    return "\n\n".join(sections) + "\n"


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    """A Markdown table, without any column that is empty."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    top, *lines = (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in zip(*columns, strict=True)
    )
    return "\n".join([top, "|---" * len(columns) + "|", *lines])


def _route_rows(app) -> dict[str, list[list[str]]]:
    """By section, a row for each method and path. A route with moves has one for each."""
    requests = defaultdict(list)
    for rule, move, kind in request_types(app):
        requests[rule.endpoint].append((move, kind))
    found = []
    for rule in app.url_map.iter_rules():
        if rule.endpoint == "static":
            continue
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            for move, kind in requests[rule.endpoint] if method == "POST" else [(None, RequestBody)]:
                route = app.view_functions[rule.endpoint]
                module = inspect.getmodule(route)
                about = _about_move(module, move, module.MOVES[move]) if move else _about(route, kind)
                found += [(path, method, _fields(kind), about) for path in _paths(rule.rule, move)]
    rows = defaultdict(list)
    for path, method, fields, about in sorted(found):
        heading = next(heading for heading, pattern in _SECTIONS.items() if re.match(pattern, f"{method} {path}"))
        rows[heading].append([f"`{method} {path}`", fields, about])
    return rows


def _paths(rule: str, move: str | None) -> Iterator[str]:
    """The rule's path with its arguments in capitals, once for each fixed choice in it."""

    def spellings(part: str) -> list[str]:
        if fixed := re.match(r"<any\((.+)\):", part):
            return fixed[1].split(", ")
        if argument := re.fullmatch(r"<(?:.+:)?(\w+)>", part):
            return [move if argument[1] == "move" else _ARGUMENTS.get(argument[1], argument[1].upper())]
        return [part]

    return map("".join, itertools.product(*map(spellings, re.split(r"(<.+?>)", rule))))


def _about(*things) -> str:
    """Each one's own docstring, on one line. A dataclass that has none is given its signature for one."""
    texts = [it.__doc__ for it in things if it is not RequestBody and it.__doc__]
    return " ".join(word for text in texts if not re.match(r"\w+\(", text) for word in text.split())


def _about_move(module, name: str, move) -> str:
    """The `#:` comment over a move in its table, or else its function's docstring, or its request's.

    The functions of the game and of the koans are described for programmers, so their docstrings are left out.
    """
    if comment := re.search(rf'#: (.+)\n +"{name}": ', inspect.getsource(module)):
        return comment[1]
    is_for_users = move.function.__module__ in (module.__name__, "companion.service.classroom.teacher")
    return (is_for_users and _about(move.function)) or _about(move.fields.request_type)


def _fields(kind: type[RequestBody]) -> str:
    """Those that are needed come first, in bold. Neighbours that are alike are described together."""
    hints = get_type_hints(kind, include_extras=True)

    def described(field: dataclasses.Field) -> str:
        default = field.default
        shown = "" if _is_needed(field) or default in (None, "", ()) else f", default `{json.dumps(default)}`"
        return _in_words(hints[field.name], with_null=False) + shown

    fields = sorted(dataclasses.fields(kind), key=lambda it: not _is_needed(it))
    return _listed((f"**`{it.name}`**" if _is_needed(it) else f"`{it.name}`", described(it)) for it in fields)


def _is_needed(field: dataclasses.Field) -> bool:
    return field.default is dataclasses.MISSING


def _listed(entries: Iterable[tuple[str, str]]) -> str:
    runs = itertools.groupby(entries, key=lambda entry: entry[1])
    return "<br>".join(f"{', '.join(name for name, _ in run)}: {words}" for words, run in runs)


def _in_words(hint, with_null: bool = True) -> str:
    """A type, with its choices and limits. In a request null counts as left out, so it is not worth saying."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _checked(arguments[1]) or _in_words(arguments[0], with_null)
    if origin in (Union, UnionType):
        # Sorted, since typing's cache gives equal unions the order of whichever was made first.
        kinds = sorted(_in_words(each, with_null) for each in arguments if each is not NoneType)
        return " or ".join(kinds) + ", or null" * (with_null and NoneType in arguments)
    if origin in (list, tuple, Sequence):
        each = _in_words(arguments[0])
        return f"list of ({each})" if " or " in each else f"list of {each}"
    if origin in (dict, Mapping) or hint is dict:
        return "object"
    if origin is Literal or (inspect.isclass(hint) and issubclass(hint, StrEnum)):
        *others, last = (f"`{choice}`" for choice in arguments or hint)
        return f"{', '.join(others)} or {last}" if others else last
    if is_typeddict(hint):
        return _view_name(hint)
    assert hint in _PLAIN, f"Say in {__name__} how to describe {hint}."
    return _PLAIN[hint]


def _checked(check) -> str | None:
    """What a field's check lets through. The usual limits stand once, in the page's written text."""
    match check:
        case Line(longest) if longest != Line().longest:
            return f"text of up to {longest:,} characters"
        case Whole(most) if most != Whole().most:
            return f"whole number up to {most:,}"
        case Between(least, most, unit):
            return f"number from {least:,} to {most:,}{unit}"
        case ListOf(kind):
            return _in_words(list[kind])
    return None


def _views() -> list[type]:
    """Every typed view that can be reached from a table's, each before those that it holds."""
    found = {}

    def visit(hint) -> None:
        if not is_typeddict(hint):
            for each in get_args(hint):
                visit(each)
        elif hint not in found:
            found[hint] = None
            for each in get_type_hints(hint).values():
                visit(each)

    for view in _VIEWS:
        visit(view)
    return list(found)


def _view_name(view: type) -> str:
    return f"*{view.__name__.removesuffix('View')}*"


def _view_row(view: type) -> list[str]:
    keys = _listed((f"`{key}`", _in_words(hint)) for key, hint in get_type_hints(view).items())
    return [_view_name(view), keys, _about(view)]
