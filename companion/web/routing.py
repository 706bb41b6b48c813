"""Fills the parameters of routes and moves from the request, so that a function's signature says what it takes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial, wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from flask import Blueprint
from werkzeug.exceptions import NotFound

from companion.service.fields import Amount, Number, Numbers, OptionalText, RequestBody, Text, Texts, structure
from companion.service.tables import LiveTable, Snapshot
from companion.teaching.lessons.model import Lesson
from companion.web.http import access
from companion.web.http.bodies import posted
from companion.web.http.moves import saved


def table_passing(check: Callable[[Snapshot], object], code: str) -> LiveTable:
    """The table, unless `check` refuses the device. A stranger must not be able to start slow work before a move."""
    table = access.table_at(code)
    check(table.snapshot)
    return table


def _for_player(code: str) -> Snapshot:
    snapshot = access.table_at(code).snapshot
    if not snapshot.is_master(access.device()):
        access.require_seat(snapshot)
    return snapshot


#: A route's parameter of one of these types is looked up by the address's `<code>`, before the body is read.
AnyTable = Annotated[LiveTable, access.table_at]
AnySnapshot = Annotated[Snapshot, lambda code: access.table_at(code).snapshot]
PlayersSnapshot = Annotated[Snapshot, _for_player]
MastersTable = Annotated[LiveTable, partial(table_passing, access.require_master)]
StudentsTable = Annotated[LiveTable, partial(table_passing, access.require_seat)]
AnyLesson = Annotated[Lesson, access.lesson_at]
TaughtLesson = Annotated[Lesson, access.taught_lesson]

#: The field for each plain type, with which the game's own functions are annotated, and its value if it is left out.
_PLAIN_FIELDS: dict[object, tuple[object, object]] = {
    str: (Text, Parameter.empty),
    int: (Number, Parameter.empty),
    float: (Amount, Parameter.empty),
    str | None: (OptionalText, None),
    Sequence[str]: (Texts, ()),
    Collection[int]: (Numbers, ()),
}


class Routes(Blueprint):
    """A blueprint whose routes take the body's fields as keyword-only parameters, and may return None for `saved()`.

    A route has two more options. `check` is called first, to refuse a stranger before their body is read. With `moves`,
    any other `<move>` in the address is not found.
    """

    def post(self, rule: str, **options: Any) -> Callable[[Callable[..., Any]], Any]:
        return super().post(rule, **options)  # Flask's own annotation lets no route return None.

    def add_url_rule(self, rule: str, endpoint: str | None = None, view_func: Any = None, *_: Any, **more: Any) -> None:
        view = _view(view_func, more.pop("check", lambda: None), more.pop("moves", {}))
        super().add_url_rule(rule, endpoint, view, **more)


class Move:
    """An entry in a table of moves: a function, and the request's `names` for those parameters that it may fill.

    With no `names` it fills all, under their own. Left aside are the parameters that are `given`, by name, from what
    the move is made on, or else the first, which is given that itself.
    """

    def __init__(self, function: Callable[..., Any], *names: str, given: Mapping[str, Any] | None = None) -> None:
        parameters = signature(function).parameters
        given = given or {next(iter(parameters)): lambda subject: subject}
        self.function = function
        self._given = {name: given[name] for name in parameters if name in given}
        self.fields = _Fields((each for each in parameters.values() if each.name not in given), names)

    def make(self, subject: object, values: Mapping[str, Any]) -> Any:
        """Checks a request's `values`, and makes the move on a table, a lesson or a koan."""
        return self.function(**{name: get(subject) for name, get in self._given.items()}, **self.fields.read(values))


class _Fields:
    """Parameters that a request fills. Each is one field, unless its type is a `RequestBody`, which has several."""

    def __init__(self, parameters: Iterable[Parameter], names: Sequence[str] = ()) -> None:
        self._parameters = dict(zip(names, parameters, strict=False)) if names else {it.name: it for it in parameters}
        self._groups = {name: it.annotation for name, it in self._parameters.items() if _is_group(it.annotation)}
        single = [(name, *_field_for(it)) for name, it in self._parameters.items() if name not in self._groups]
        self.request_type = _request_type(tuple(self._groups.values()), tuple(single))

    def read(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments, by the parameters' own names. Raises `InputError`."""
        asked = structure(self.request_type, values)
        return {it.name: asked if name in self._groups else vars(asked)[name] for name, it in self._parameters.items()}


def _is_group(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, RequestBody)


def _field_for(parameter: Parameter) -> tuple[object, object]:
    kind, default = _PLAIN_FIELDS.get(parameter.annotation, (parameter.annotation, Parameter.empty))
    return kind, default if parameter.default is Parameter.empty else parameter.default


@cache
def _request_type(groups: tuple[type[RequestBody], ...], fields: tuple[Any, ...]) -> type[RequestBody]:
    """The request that has the fields of these groups, and one for each name, type and default."""
    if len(groups) < 2 and not fields:
        return groups[0] if groups else RequestBody
    defaults = {name: default for name, _, default in fields if default is not Parameter.empty}
    kinds = {name: kind for name, kind, _ in fields}
    return type("Request", (*reversed(groups), RequestBody), {"__annotations__": kinds, **defaults})


def _view(route: Callable[..., Any], check: Callable[[], object], moves: Mapping[str, Move]) -> Callable[..., Any]:
    parameters = signature(route).parameters.values()
    in_body = [each for each in parameters if each.kind is Parameter.KEYWORD_ONLY]
    by_code = [each for each in parameters if each not in in_body and hasattr(each.annotation, "__metadata__")]
    fields = _Fields(in_body)

    @wraps(route)
    def view(**arguments: Any) -> Any:
        check()
        if moves and arguments["move"] not in moves:
            raise NotFound
        for each in by_code:
            arguments[each.name] = each.annotation.__metadata__[0](arguments.pop("code"))
        reply = route(**arguments, **(fields.read(posted()) if in_body else {}))
        return saved() if reply is None else reply

    of_moves = {name: each.fields.request_type for name, each in moves.items()}
    vars(view)["request_types"] = of_moves or {None: fields.request_type}
    return view
