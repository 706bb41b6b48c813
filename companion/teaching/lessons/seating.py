"""Changes to a lesson's roster, and to who sits where. Each gives a new lesson, or raises `InputError`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, groupby

from companion.game.errors import IllegalMoveError
from companion.game.moves.seating import MAX_SEATS
from companion.game.names import name_key
from companion.game.words import new_id
from companion.teaching.lessons.erasing import name_digests
from companion.teaching.lessons.model import MAX_TABLES, MAX_TEAM, Format, Lesson, Pupil, Seat
from companion.teaching.rosters import Listed
from companion.teaching.rosters.cells import MAX_PUPILS
from koan.errors import InputError


def enrol(lesson: Lesson, listed: Sequence[Listed], team_size: int = 1) -> Lesson:
    """Adds pupils. Those with no table fill the emptiest ones, in the roster's order, in teams of `team_size`."""
    if len(lesson.pupils) + len(listed) > MAX_PUPILS:
        raise InputError(f"A lesson has at most {MAX_PUPILS} pupils; make a lesson for each class.")
    if not 1 <= team_size <= MAX_TEAM:
        raise InputError(f"Put from 1 to {MAX_TEAM} pupils on each device.")
    for each in listed:
        lesson = replace(lesson, pupils=(*lesson.pupils, Pupil(new_id(), _distinct(each.name, lesson))))
    if lesson.format is Format.CLASS:
        return lesson if lesson.seats else _seated(lesson, 1, ())
    ids = [pupil.id for pupil in lesson.pupils[len(lesson.pupils) - len(listed) :]]
    teams: dict[tuple[int, str], list[str]] = {}
    for pupil, each, table in zip(ids, listed, _tables_for(lesson, listed), strict=True):
        teams.setdefault((table, each.team), []).append(pupil)
    for (table, team), members in teams.items():
        size = len(members) if team else team_size
        for start in range(0, len(members), size):
            lesson = _seated(lesson, table, members[start : start + size])
    return lesson


def require_unlisted(lesson: Lesson, name: str) -> None:
    if any(name_key(pupil.name) == name_key(name) for pupil in lesson.pupils):
        raise IllegalMoveError("That name is on the list already; tap it if it is yours, or else add an initial.")


def add_unlisted(lesson: Lesson, name: str) -> Lesson:
    """Adds a pupil who is not on the roster."""
    require_unlisted(lesson, name)
    enrolled = enrol(lesson, [Listed(name)])
    return replace(enrolled, pupils=(*lesson.pupils, replace(enrolled.pupils[-1], typed=True)))


def add_table(lesson: Lesson, code: str) -> Lesson:
    if lesson.format is Format.CLASS or len(lesson.tables) >= MAX_TABLES:
        raise IllegalMoveError(f"A lesson has at most {MAX_TABLES} tables, and a whole class one; make another.")
    return replace(lesson, tables=(*lesson.tables, code))


def seat_named(lesson: Lesson, name: str) -> str | None:
    """The id of the seat of the pupil who has exactly that name."""
    named = {pupil.id for pupil in lesson.pupils if pupil.name == name}
    return next((seat.id for seat in lesson.seats if named & set(seat.pupils) and not seat.vacated), None)


def seat_to_claim(lesson: Lesson, seat: str, held: Seat | None) -> Seat:
    """The seat that a device asks for. It may have only one, at whichever table."""
    if held and held.id != seat:
        raise IllegalMoveError(f"This device has {lesson.short_name_of(held)}’s seat; ask the teacher to free it.")
    return lesson.seat(seat)


def rename(lesson: Lesson, pupil: str, name: str) -> Lesson:
    others = replace(lesson, pupils=tuple(each for each in lesson.pupils if each != lesson.pupil(pupil)))
    old = lesson.pupil(pupil)
    former = {*old.former, *name_digests(old.name)} - name_digests(name)
    renamed = replace(old, name=_distinct(name, others), former=tuple(sorted(former)))
    return replace(lesson, pupils=tuple(renamed if each.id == pupil else each for each in lesson.pupils))


def mark_absent(lesson: Lesson, pupil: str, absent: bool) -> Lesson:
    marked = replace(lesson.pupil(pupil), absent=absent)
    return replace(lesson, pupils=tuple(marked if each.id == pupil else each for each in lesson.pupils))


def erase(lesson: Lesson, pupil: str) -> Lesson:
    pupils = tuple(each for each in lesson.pupils if each != lesson.pupil(pupil))
    seats = []
    for seat in lesson.seats:
        rest = tuple(each for each in seat.pupils if each != pupil)
        seats.append(replace(seat, pupils=rest, vacated=seat.vacated or seat.pupils == (pupil,)))
    return replace(lesson, pupils=pupils, seats=tuple(seats))


def move(lesson: Lesson, pupil: str, table: int, team: str | None = None) -> Lesson:
    """To a seat of their own at a table, or into the `team` that has another seat."""
    if lesson.format is Format.CLASS:
        raise IllegalMoveError("The whole class plays as one, so there are no seats to change.")
    old = next(seat for seat in lesson.seats if lesson.pupil(pupil).id in seat.pupils and not seat.vacated)
    if team == old.id or (not team and table == old.table and len(old.pupils) == 1):
        return lesson
    rest = tuple(each for each in old.pupils if each != pupil)
    lesson = _with(lesson, replace(old, pupils=rest) if rest else replace(old, vacated=True))
    if team:
        return _with(lesson, replace(lesson.seat(team), pupils=_team([*lesson.seat(team).pupils, pupil])))
    former = next((seat for seat in lesson.seats if (seat.table, seat.pupils) == (table, (pupil,))), None)
    return _with(lesson, replace(former, vacated=False)) if former else _seated(lesson, table, [pupil])


def _tables_for(lesson: Lesson, listed: Sequence[Listed]) -> list[int]:
    sizes = {number: sum(len(seat.pupils) for seat in lesson.seats_at(number)) for number in lesson.numbers}
    for each in listed:
        if each.table and each.table not in sizes:
            raise InputError(
                f"The roster puts {each.name} at table {each.table}; give the lesson that many tables, or change it."
            )
        if each.table:
            sizes[each.table] += 1
    of_team = {each.team: each.table for each in listed if each.team and each.table}
    for team, members in groupby(sorted(each.team for each in listed if each.team and not each.table)):
        sizes[of_team.setdefault(team, min(sizes, key=sizes.__getitem__))] += len(list(members))
    places = []
    for _ in range(sum(not each.table and not each.team for each in listed)):
        places.append(emptiest := min(sizes, key=sizes.__getitem__))
        sizes[emptiest] += 1
    in_order = iter(sorted(places))
    return [each.table or of_team.get(each.team) or next(in_order) for each in listed]


def _seated(lesson: Lesson, table: int, pupils: Sequence[str]) -> Lesson:
    lesson.table(table)
    if len(lesson.seats_at(table)) >= MAX_SEATS:
        raise InputError(f"A table seats at most {MAX_SEATS}; use more tables, or larger teams.")
    return replace(lesson, seats=(*lesson.seats, Seat(new_id(), table, _team(pupils))))


def _team(pupils: Sequence[str]) -> tuple[str, ...]:
    if len(pupils) > MAX_TEAM:
        raise InputError(f"At most {MAX_TEAM} pupils can share a device; split that team.")
    return tuple(pupils)


def _with(lesson: Lesson, seat: Seat) -> Lesson:
    return replace(lesson, seats=tuple(seat if each.id == seat.id else each for each in lesson.seats))


def _distinct(name: str, lesson: Lesson) -> str:
    """A second Sam Lee is “Sam Lee (2)”."""
    taken = {name_key(pupil.name) for pupil in lesson.pupils}
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if name_key(each) not in taken)
