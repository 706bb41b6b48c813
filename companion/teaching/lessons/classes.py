"""A class is its lessons. This says which lessons are one class's, and which of their pupils are one person."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from companion.game.names import name_key
from companion.teaching.lessons.model import Lesson, Pupil
from companion.teaching.rosters import Listed


def class_for(lesson: Lesson, others: Iterable[Lesson]) -> str:
    """The id of the class of the first of the `others` that has this name and mostly these pupils, or else a new one.

    The name alone would join this year's 8B to last year's.
    """

    def names(each: Lesson) -> set[str]:
        return {name_key(pupil.name) for pupil in each.pupils}

    ours = names(lesson)
    for other in others:
        if other.class_id and name_key(other.name) == name_key(lesson.name):
            theirs = names(other)
            if 2 * len(ours & theirs) >= min(len(ours), len(theirs)):
                return other.class_id
    return lesson.code


def linked(lesson: Lesson, of_class: Iterable[Lesson]) -> Lesson:
    """The lesson with each new pupil taken to be the person who has had that name in the class, if anyone has."""
    if all(pupil.person for pupil in lesson.pupils):
        return lesson
    here = {pupil.person for pupil in lesson.pupils}
    known = {name_key(it.name): it.person for each in of_class for it in each.pupils if it.person not in here}
    pupils = []
    for pupil in lesson.pupils:
        namesake = known.get(name_key(pupil.name))
        person = pupil.person or (namesake if namesake and namesake not in here else pupil.id)
        pupils.append(replace(pupil, person=person))
        here.add(person)
    return replace(lesson, pupils=tuple(pupils))


def person_named_as(pupil: Pupil, of_class: Sequence[Lesson]) -> str:
    """Who a pupil is once their name has been mended: its bearer in other lessons, unless both were ever in one."""
    classmates = {it.person for each in of_class if pupil_who_is(each, pupil.person) for it in each.pupils}
    namesakes = (it.person for each in of_class for it in each.pupils if name_key(it.name) == name_key(pupil.name))
    return next((each for each in namesakes if each not in classmates), pupil.person)


def taken_for(lesson: Lesson, was: str, person: str) -> Lesson:
    """The lesson with the pupil who `was` one person taken to be another."""
    pupils = tuple(replace(each, person=person) if each.person == was else each for each in lesson.pupils)
    return replace(lesson, pupils=pupils)


def pupil_who_is(lesson: Lesson, person: str) -> Pupil | None:
    return next((each for each in lesson.pupils if each.person == person), None)


def without_copies(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Each lesson once. An archive that is imported beside its lesson makes a copy, whose play must not count twice."""
    found = dict[tuple[str, str], Lesson]()
    for each in lessons:
        found.setdefault((each.opened_at, each.seats[0].id if each.seats else each.code), each)
    return list(found.values())


def seating_of(lesson: Lesson) -> tuple[Listed, ...]:
    """The roster that seats a lesson's pupils as they now sit."""
    seat_of = {pupil: seat for seat in lesson.seats if not seat.vacated for pupil in seat.pupils}
    teams = [seat for seat in lesson.seats if len(seat.pupils) > 1]
    listed = []
    for pupil in lesson.pupils:
        seat = seat_of.get(pupil.id)
        team = str(teams.index(seat) + 1) if seat in teams else ""
        listed.append(Listed(pupil.name, seat.table if seat else None, team))
    return tuple(listed)
