"""What a lesson adds to the public view of one of its tables."""

from collections.abc import Mapping
from typing import Any

from companion.game.public import public_view
from companion.service.tables import Snapshot
from companion.teaching.lessons.playing import offers
from companion.teaching.records import Person, records_of


def public_view_of(snapshot: Snapshot) -> Mapping[str, Any]:
    """The public view with the lesson's `offers`, and with each act under the names of those who made it.

    The game knows only seats, and would show a seat's past under the names of whoever has it now.
    """
    lesson = snapshot.lesson
    view: dict[str, Any] = {**public_view(snapshot.history, snapshot.names), "offers": offers(lesson, snapshot.game)}
    if not (lesson and snapshot.game.rounds and any(it.credits and it.id in snapshot.players for it in lesson.seats)):
        return view
    *_, current = records = records_of(snapshot.history, snapshot.names, lesson)
    for shown, record in zip([*view["earlier"], view["round"]], records, strict=True):
        _rename(shown["master"], record.master)
        _rename(shown["winner"], next(iter(record.winners), None))
    for shown, koan in zip(view["koans"], current.koans, strict=True):
        _rename(shown["builder"], koan.builder)
        for vote, cast in zip(shown["quiz"]["votes"] if shown["quiz"] else (), koan.votes, strict=True):
            _rename(vote, cast.voter)
    for shown, guess in zip(view["guesses"], current.guesses, strict=True):
        _rename(shown["player"], guess.player)
    return view


def _rename(shown: dict[str, Any] | None, person: Person | None) -> None:
    if shown and person:
        shown["name"] = person.name
