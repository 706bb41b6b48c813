"""What every route that makes a move has in common."""

from collections.abc import Callable, Sequence

from flask import Response, jsonify

from companion.game.events import Event
from companion.service.tables import Change, LiveTable, Snapshot
from companion.web.http import access


def saved() -> Response:
    """The whole reply to a move. It has no step number, from which a student could count the master's steps."""
    return jsonify(saved=True)


def as_master(table: LiveTable, decide: Callable[[Snapshot], Change | Sequence[Event]]) -> Response:
    def checked(snapshot: Snapshot) -> Change:
        access.require_master(snapshot)
        snapshot.game.require_running()
        return _change(decide(snapshot))

    table.act("master", access.request_key(), checked)
    return saved()


def as_student(table: LiveTable, decide: Callable[[Snapshot, str], Change | Sequence[Event]]) -> Response:
    def checked(snapshot: Snapshot) -> Change:
        player = access.require_seat(snapshot)
        snapshot.game.require_running()
        return _change(decide(snapshot, player))

    table.act("student", access.request_key(), checked)
    return saved()


def masters_table(code: str) -> LiveTable:
    """For slow work before a move, which a stranger must not be able to start."""
    table = access.table_at(code)
    access.require_master(table.snapshot)
    return table


def _change(decided: Change | Sequence[Event]) -> Change:
    return decided if isinstance(decided, Change) else Change(decided)
