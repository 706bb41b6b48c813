"""What every route that makes a move has in common."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from flask import Response, jsonify

from companion.game.events import Event
from companion.game.table import Change
from companion.service.tables import LiveTable, Snapshot, Student
from companion.web.http import access

Decision: TypeAlias = Change | Sequence[Event]


def saved() -> Response:
    """The whole reply to a move. It has no step number, from which a student could count the master's steps."""
    return jsonify(saved=True)


def as_master(table: LiveTable, decide: Callable[[Snapshot], Decision]) -> Response:
    def checked(snapshot: Snapshot) -> Change:
        access.require_master(snapshot)
        return snapshot.played(lambda: decide(snapshot))

    table.act("master", access.request_key(), checked)
    return saved()


def as_student(table: LiveTable, decide: Callable[[Student], Decision]) -> Response:
    def checked(snapshot: Snapshot) -> Change:
        player = access.require_seat(snapshot)
        return snapshot.played(lambda: decide(Student(snapshot, player)))

    table.act("student", access.request_key(), checked)
    return saved()
