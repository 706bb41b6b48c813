"""What a lesson changes in the views of one of its tables.

The game knows only seats, and would show a seat's past under the names of whoever has it now.
"""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from companion.game import events, journal
from companion.game.public import guesses_view, public_view
from companion.game.view_types import GuessView, PersonView, PublicView, VoteView
from companion.service.tables import Snapshot
from companion.teaching.lessons.credits import acts_in
from companion.teaching.lessons.playing import offers
from companion.teaching.quizzes.setting import rounds_with_answers
from companion.teaching.records import People, Person, records_of


def public_view_of(snapshot: Snapshot) -> Mapping[str, Any]:
    """The lesson's view, with its `offers`."""
    return {**lesson_view(snapshot), "offers": offers(snapshot.lesson, snapshot.game)}


def lesson_view(snapshot: Snapshot) -> PublicView:
    """The public view as the table's lesson, if it has one, allows: with no stone that answers a set quiz."""
    view = _credited_view(snapshot)
    if snapshot.game.round.id in rounds_with_answers(snapshot.lesson, snapshot.game):
        view.update({"koans": [], "journal": [], "notices": []})
    return view


def _credited_view(snapshot: Snapshot) -> PublicView:
    """The public view, with each act under the names of those who made it."""
    view = public_view(snapshot.history, snapshot.names)
    if not (snapshot.game.rounds and _changed_seats(snapshot)):
        return view
    people = People(snapshot.names, snapshot.lesson)
    *_, current = records = records_of(snapshot.history, snapshot.names, snapshot.lesson)
    for round, record in zip([*view["earlier"], view["round"]], records, strict=True):
        _rename(round["master"], record.master)
        _rename(round["winner"], next(iter(record.winners), None))
    for shown, koan in zip(view["koans"], current.koans, strict=True):
        _rename(shown["builder"], koan.builder)
        for vote, cast in zip(shown["quiz"]["votes"] if shown["quiz"] else (), koan.votes, strict=True):
            _rename(vote, cast.voter)
    for asked in view["asked"]:
        _credit(asked["builder"], asked["id"], people)
    if call := view["call"]:
        _credit(call["player"], call["id"], people)
    view["guesses"] = guesses_known(snapshot, ())
    told = journal.latest(snapshot.history.standing, snapshot.game, len(view["journal"]))
    view["journal"] = _lines(snapshot, told)
    view["notices"] = _lines(snapshot, journal.notices(told, snapshot.game))
    return view


def guesses_known(snapshot: Snapshot, known: Container[str]) -> list[GuessView]:
    """The guesses, for a reader to whom some secret ones are `known`. None is while their rule is in a set quiz."""
    lesson = snapshot.lesson
    round = snapshot.game.round
    guesses = guesses_view(round, snapshot.names, () if lesson and lesson.is_quizzing(round.planned) else known)
    for guess in guesses if _changed_seats(snapshot) else ():
        _credit(guess["player"], guess["id"], People(snapshot.names, lesson))
    return guesses


def _changed_seats(snapshot: Snapshot) -> set[str]:
    """The table's seats that have acted with other pupils than they have now."""
    seats = snapshot.lesson.seats if snapshot.lesson else ()
    return {each.id for each in seats if each.credits and each.id in snapshot.players}


def _lines(snapshot: Snapshot, told: Sequence[events.Event]) -> list[str]:
    """The events in words. One that is no act, such as joining, is theirs who made the seat's next act."""
    people = People(snapshot.names, snapshot.lesson)
    changed = _changed_seats(snapshot)
    log = snapshot.history.standing
    places = {id(event): place for place, event in enumerate(log)}
    acts = [each for each in acts_in(log) if each[1] in changed]
    lines = []
    for event in told:
        following = {seat: act for place, seat, act in reversed(acts) if place >= places[id(event)]}
        if isinstance(event, events.GuessAnswered):
            following = dict.fromkeys(changed, event.guess)
        names = {seat: people.of(seat, act).name for seat, act in following.items()}
        lines.append(journal.tell(event, snapshot.game, {**snapshot.names, **names}))
    return lines


def _credit(shown: PersonView | None, act: str, people: People) -> None:
    _rename(shown, people.of(shown["id"], act) if shown else None)


def _rename(shown: PersonView | VoteView | None, person: Person | None) -> None:
    if shown and person:
        shown["name"] = person.name
