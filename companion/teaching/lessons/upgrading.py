"""Works out who did what in a lesson of the first release, which kept only each seat's last pupils.

It also kept the seats that pupils had left, and its logs say when each seat came and went. A pupil cannot have acted
in one seat while they had another, and an act that is left with nobody is credited if just one pupil can have made it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from companion.game import events
from companion.game.events import Event
from companion.teaching.lessons.credits import acts_in, with_credits
from companion.teaching.lessons.model import Lesson


class Logged(NamedTuple):
    """An event, with the time of its step and the role that made it."""

    made_at: str
    role: str
    event: Event


#: A stored time, and a place in its table's log for those within one second.
_Moment = tuple[str, int]
_NEVER: _Moment = ("~", 0)


@dataclass
class _Stay:
    """A stretch for which a seat was in use."""

    seat: str
    start: _Moment
    end: _Moment = _NEVER


def with_inferred_credits(lesson: Lesson, logs: Iterable[Sequence[Logged]]) -> Lesson:
    """The lesson with a credit for each act that its seat's last pupils cannot all have made."""
    vacated = {seat.id for seat in lesson.seats if seat.vacated}
    if not vacated:
        return lesson
    stays = list[_Stay]()
    acts = list[tuple[_Moment, str, str]]()
    for log in logs:
        stays += _stays(log, vacated)
        acts += [((log[at].made_at, at), seat, act) for at, seat, act in acts_in(each.event for each in log)]
    last = {seat.id: seat.pupils for seat in lesson.seats}
    found: dict[str, dict[tuple[str, ...], list[str]]] = {seat: {} for seat in last}
    for moment, seat, act in sorted(acts):
        pupils = _holders(lesson, [each for each in stays if each.start <= moment <= each.end]).get(seat)
        if pupils is not None and pupils != last[seat]:
            found[seat].setdefault(pupils, []).append(act)
    return replace(lesson, seats=tuple(with_credits(seat, found[seat.id]) for seat in lesson.seats))


def _stays(log: Sequence[Logged], vacated: set[str]) -> list[_Stay]:
    """A seat is given up only when the teacher takes it away. If its pupil had walked out before, it ended then."""
    stays = list[_Stay]()
    current = dict[str, _Stay]()
    last_seen = dict[str, _Moment]()
    for place, (made_at, role, event) in enumerate(log):
        if isinstance(event, events.PlayerJoined | events.PlayerLeft):
            last_seen[event.player] = (made_at, place)
        if isinstance(event, events.PlayerJoined) and event.player not in current:
            current[event.player] = _Stay(event.player, (made_at, place))
            stays.append(current[event.player])
        elif isinstance(event, events.PlayerLeft) and role == "teacher" and event.player in current:
            current.pop(event.player).end = (made_at, place)
    for place, seat, _ in acts_in(each.event for each in log):
        last_seen[seat] = max(last_seen.get(seat, ("", 0)), (log[place].made_at, place))
    for seat in vacated & current.keys():
        current[seat].end = last_seen[seat]
    return stays


def _holders(lesson: Lesson, in_use: Sequence[_Stay]) -> dict[str, tuple[str, ...]]:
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
    return holders | {empty[0]: unseated} if len(empty) == len(unseated) == 1 else holders
