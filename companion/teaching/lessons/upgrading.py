"""Works out who did what in a lesson of the first release, which kept only each seat's last pupils.

It also kept the seats that pupils had left, and its logs say when each seat came and went. A pupil cannot have acted
in one seat while they had another, and an act that is left with nobody is credited if just one pupil can have made it.
A move from team to team left no trace, so wherever there may have been one, the credit awaits the teacher's word.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from companion.game import events
from companion.game.credits import owners_in, with_holders
from companion.game.events import Event, Holder
from companion.game.history import Step
from companion.store.records import Entry
from companion.teaching.lessons.model import LAST_SEATING, Format, Lesson

#: A stored time, and a step's number for those within one second.
_Moment = tuple[str, int]
_NEVER: _Moment = ("~", 0)


@dataclass
class _Stay:
    """A stretch for which a seat was in use."""

    seat: str
    start: _Moment
    end: _Moment = _NEVER


def with_inferred_holders(lesson: Lesson, logs: Mapping[str, Sequence[Entry]]) -> Iterator[tuple[str, Step]]:
    """Each step that lacked its holders, with them, after its table's code."""
    vacated = {seat.id for seat in lesson.seats if seat.vacated}
    stays = [each for log in logs.values() for each in _stays(log, vacated)]
    for code, log in logs.items() if lesson.format is not Format.CLASS else ():
        owners = owners_in(event for each in log for event in each.step.events)
        for made_at, step in ((each.made_at, each.step) for each in log):
            holders = _holders(lesson, [each for each in stays if each.start <= (made_at, step.number) <= each.end])
            made = tuple(map(partial(_credited, owners, holders), step.events))
            if made != step.events or any(each.holders for each in made):
                yield code, replace(step, events=made)


def _credited(owners: Mapping[str, str], holders: Mapping[str, Holder], event: Event) -> Event:
    if isinstance(event, events.QuizAnswered) and event.player and not event.pupils:
        holder = holders.get(event.player, {})
        return replace(event, pupils=tuple(holder), claims=tuple(holder.values()))
    return event if event.holders else with_holders(event, owners, lambda seat, _: holders.get(seat, {}))


def _stays(log: Sequence[Entry], vacated: set[str]) -> list[_Stay]:
    """A seat is given up only when the teacher takes it away. If its pupil had walked out before, it ended then."""
    stays = list[_Stay]()
    current = dict[str, _Stay]()
    last_seen = dict[str, _Moment]()
    for entry, event in ((each, event) for each in log for event in each.step.events):
        moment = (entry.made_at, entry.step.number)
        for seat in with_holders(event, {}, lambda *_: {}).holders:
            last_seen[seat] = moment
        if isinstance(event, events.PlayerJoined) and event.player not in current:
            current[event.player] = _Stay(event.player, moment)
            stays.append(current[event.player])
        elif isinstance(event, events.PlayerLeft) and entry.role == "teacher" and event.player in current:
            current.pop(event.player).end = moment
    for seat in vacated & current.keys():
        current[seat].end = last_seen[seat]
    return stays


def _holders(lesson: Lesson, in_use: Sequence[_Stay]) -> dict[str, Holder]:
    """Who had each of the seats that were in use at one moment."""
    last = {seat.id: seat.pupils for seat in lesson.seats}
    stays = sorted((each for each in in_use if last.get(each.seat)), key=lambda each: each.end, reverse=True)
    # Of two seats that name a pupil, they were in the one that they were about to leave.
    seat_of = {pupil: each.seat for each in stays for pupil in last[each.seat]}
    holders = {each.seat: tuple(pupil for pupil in last[each.seat] if seat_of[pupil] == each.seat) for each in stays}
    # The roster is in the order of enrolment, so whoever comes before a seated pupil was in the lesson too.
    enrolled = max((place for place, each in enumerate(lesson.pupils) if each.id in seat_of), default=0)
    unseated = tuple(each.id for each in lesson.pupils[:enrolled] if each.id not in seat_of)
    empty = [seat for seat, pupils in holders.items() if not pupils]
    holders |= {empty[0]: unseated} if len(empty) == len(unseated) == 1 else {}
    seated = {pupil for pupils in holders.values() for pupil in pupils}
    # With a seat for each pupil there was no team, and so every move left its trace.
    is_sure = all(len(each) < 2 for each in last.values()) and all(it.typed or it.id in seated for it in lesson.pupils)
    erased: dict[str, Holder] = {seat: {seat: ""} for seat, pupils in last.items() if not pupils}
    claim = "" if is_sure else LAST_SEATING
    return erased | {seat: dict.fromkeys(_founders(lesson, pupils), claim) for seat, pupils in holders.items()}


def _founders(lesson: Lesson, team: Sequence[str]) -> Sequence[str]:
    """A team up to the first who is out of the roster's order. They were moved into it, and nothing says when."""
    places = {each.id: place for place, each in enumerate(lesson.pupils)}
    moved = (at for at in range(1, len(team)) if places[team[at]] < places[team[at - 1]])
    return team[: next(moved, len(team))]
