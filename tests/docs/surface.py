"""The public surface, as lines that each state one thing on which a user may rely."""

import dataclasses
import importlib
import inspect
import itertools
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

import click

from companion.web.routes.lessons import api as lessons
from companion.web.routes.play import master, student
from tests.docs.manual import Page
from tests.docs.reference import commands, options

PROMISED = Path(__file__).with_name("promised.txt")
_MOVES = {"master/<move>": master.MOVES, "student/<move>": student.MOVES, "lessons/<code>/<move>": lessons.MOVES}
_NEEDS = " needs no more than ("
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def promised() -> set[str]:
    return set(PROMISED.read_text(encoding="utf-8").splitlines())


def surface(app) -> set[str]:
    return {*_command_lines(), *(f"{method} {path}" for method, path in routes(app)), *_python_lines()}


def broken(promises: set[str], now: set[str]) -> list[str]:
    needs = dict(_need(line) for line in now if _NEEDS in line)

    def needs_less(line: str) -> bool:
        name, needed = _need(line)
        return name in needs and needs[name] <= needed

    return sorted(line for line in promises - now if not (_NEEDS in line and needs_less(line)))


def _need(line: str) -> tuple[str, set[str]]:
    name, needed = line.removesuffix(")").split(_NEEDS)
    return name, set(needed.split(", ")) - {""}


def routes(app) -> Iterator[tuple[str, str]]:
    """Each method and path, once for each move or fixed choice in it. A code is `CODE`, and any other argument `ID`."""
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static":
            moves = next((moves for ending, moves in _MOVES.items() if rule.rule.endswith(ending)), ())
            for parts in itertools.product(*(_spellings(part, moves) for part in re.split(r"(<.+?>)", rule.rule))):
                yield from ((method, "".join(parts)) for method in rule.methods - {"HEAD", "OPTIONS"})


def _spellings(part: str, moves) -> list[str]:
    if fixed := re.match(r"<any\((.+)\):", part):
        return fixed[1].split(", ")
    if part == "<move>":
        assert moves, "Add this route's moves to _MOVES."
        return list(moves)
    return ["CODE" if part == "<code>" else "ID" if part.startswith("<") else part]


def _command_lines() -> Iterator[str]:
    for name, command in commands():
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        needed = [f"argument {place}" for place, each in enumerate(arguments, 1) if each.required]
        needed += [each.opts[0] for each in options(command) if each.required]
        yield f"{name}{_NEEDS}{', '.join(needed)})"
        for place, each in enumerate(arguments, 1):
            yield f"{name} takes argument {place}{' and more' * (each.nargs < 0)}"
        for option in options(command):
            for flag in option.opts + option.secondary_opts:
                yield f"{name} {flag}{'' if option.is_flag else ' VALUE'}"
                yield from (f"{name} {flag} {choice}" for choice in getattr(option.type, "choices", ()))
                if option.envvar:
                    yield f"{name} {flag} ${option.envvar}"


def _python_lines() -> Iterator[str]:
    for module, names in Page("docs/reference/python.md").rows("Module"):
        for entry in names.replace("`", "").split("; "):
            name, *members = entry.split()
            path = f"{module.strip('`')}.{name.removesuffix('()')}"
            thing = getattr(importlib.import_module(module.strip("`")), name.removesuffix("()"))
            yield path
            if inspect.isfunction(thing) or name.endswith("()"):
                yield from call_lines(path, thing)
            if isinstance(thing, type) and issubclass(thing, Enum):
                yield from (f"{path}.{member.name} = {member.value}" for member in thing)
            if isinstance(thing, type) and issubclass(thing, Exception):
                yield from (f"{path} is {base.__name__}" for base in thing.__mro__[1:-3])
            for member in members:
                yield from _member_lines(path, thing, member.lstrip("."))


def _member_lines(path: str, owner: type, name: str) -> Iterator[str]:
    fields = {each.name for each in dataclasses.fields(owner)} if dataclasses.is_dataclass(owner) else set()
    holder = owner("A message.") if issubclass(owner, Exception) else owner
    assert name in fields or hasattr(holder, name), f"The Python API lists {path}.{name}, which does not exist."
    if name not in fields and (inspect.isfunction(member := getattr(holder, name)) or inspect.ismethod(member)):
        yield from call_lines(f"{path}.{name}", member)
    else:
        yield f"{path}.{name}"


def call_lines(path: str, function) -> Iterator[str]:
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    yield f"{path}(){_NEEDS}{', '.join(each.name for each in parameters if each.default is each.empty)})"
    for place, each in enumerate(parameters, 1):
        yield f"{path}() takes {each.name}{f' as argument {place}' * (each.kind in _POSITIONAL)}"
