"""Keeps what a pupil did theirs, whoever has their seat later.

A table's log names seats. So in the very change that gives a seat other pupils, its acts so far are credited to those
who made them. An act is named by ids from the log, which outlast undoing and archiving, as steps' numbers do not.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from companion.game import events
from companion.game.events import Event
from companion.teaching.lessons.model import Credit, Lesson, Seat


def vote_on(call_or_koan: str) -> str:
    return f"{call_or_koan} vote"


def answers_to(sheet: events.QuizAnswered) -> str:
    return f"{sheet.round} {sheet.questions} {sheet.version}"


def acts_in(log: Iterable[Event]) -> Iterator[tuple[int, str, str]]:
    """Each act's place in a table's log, its seat and its name. All are acts that the table saw being made."""
    owners = dict[str, str]()
    for place, event in enumerate(log):
        match event:
            case events.KoansBrought(player, koans):
                owners |= {koan.id: player for koan in koans}
            case events.RulingAsked(koan) if koan in owners:
                yield place, owners[koan], koan
            case events.RoundStarted(round=act, master=str(seat)) | events.Called(call=act, player=str(seat)):
                yield place, seat, act
            case events.KoanMarked(koan=act, builder=str(seat)) | events.GuessMade(guess=act, player=str(seat)):
                yield place, seat, act
            case events.Voted(call, voter):
                yield place, voter, vote_on(call)
            case events.VotesEntered(koan, votes):
                yield from ((place, voter, vote_on(koan)) for voter in votes)
            case events.QuizAnswered(player=str(seat), pupils=()):
                yield place, seat, answers_to(event)


def credited(before: Lesson, after: Lesson, logs: Iterable[Iterable[Event]]) -> Lesson:
    """The lesson `after` a change, in which each seat that changed hands has its past acts credited as they were."""
    held = {seat.id: before.acting(seat) for seat in before.seats}
    changed = {seat.id for seat in after.seats if held.get(seat.id, after.acting(seat)) != after.acting(seat)}
    made: dict[str, list[str]] = {seat: [] for seat in changed}
    for log in logs if changed else ():
        for _, seat, act in acts_in(log):
            made.get(seat, []).append(act)
    seats = (with_credits(seat, {held[seat.id]: made[seat.id]}) if seat.id in made else seat for seat in after.seats)
    return replace(after, seats=tuple(seats))


def with_credits(seat: Seat, acts: Mapping[tuple[str, ...], Sequence[str]]) -> Seat:
    """The seat with these acts credited to these pupils, but for any act that is credited already."""
    for pupils, theirs in acts.items():
        known = {act for credit in seat.credits for act in credit.acts}
        if new := tuple(dict.fromkeys(act for act in theirs if act not in known)):
            seat = replace(seat, credits=(*seat.credits, Credit(pupils, new)))
    return seat
