"""The register: every use of a pupil's name, for the teacher to confirm or to credit to someone else.

A second browser looks like any new device, so only the teacher can tell who has tapped a name.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from companion.game.errors import IllegalMoveError
from companion.game.events import QuizAnswered
from companion.game.table import TableState
from companion.teaching.lessons.model import BY_MASTER, LAST_SEATING, Check, Lesson, Pupil, digest


@dataclass(frozen=True)
class Claim:
    """A use of a pupil's name. It may have a `seat` now. Until the teacher says who it `was`, that is None."""

    pupil: Pupil
    claim: str
    seat: str | None
    was: str | None

    @property
    def id(self) -> str:
        return f"{self.pupil.id} {self.claim}"

    @property
    def device(self) -> str:
        return _device_of(self.claim)

    @property
    def stands(self) -> bool:
        """Whether what it did counts for its pupil."""
        return self.was in (None, self.pupil.id)


def claims_in(lesson: Lesson, tables: Iterable[TableState]) -> list[Claim]:
    """The claims that have acted, hold a seat or have been checked, in the roster's order."""
    seats: dict[tuple[str, str], str | None] = dict.fromkeys(lesson.checked)
    held = dict[tuple[str, str], str]()
    for table in tables:
        holders = [holder for act in table.history.credits.values() for holder in act.values()]
        holders += [each.holder for each in table.history.standing if isinstance(each, QuizAnswered)]
        seats |= dict.fromkeys(each for holder in holders for each in holder.items())
        held |= {each: seat for seat in table.present for each in (table.holder(seat) or {}).items()}
    seats |= held
    return [
        Claim(pupil, claim, seat, lesson.checked.get((named, claim)))
        for pupil in lesson.pupils
        for (named, claim), seat in seats.items()
        if named == pupil.id and claim
    ]


def unseen(lesson: Lesson, table: TableState) -> set[str]:
    """The seats whose devices the teacher has not seen to be their pupils'. None is given a rule."""
    holders = ((seat, table.holder(seat)) for seat in table.present)
    return {seat for seat, it in holders if it is not None and not any(each in lesson.checked for each in it.items())}


def find(claims: Iterable[Claim], wanted: str) -> Claim:
    if not (found := next((each for each in claims if each.id == wanted), None)):
        raise IllegalMoveError("That name is no longer on the register; reload the page.")
    return found


def with_checks(lesson: Lesson, *made: Check) -> Lesson:
    checks = {(each.pupil, each.claim): each for each in (*lesson.checks, *made)}
    return replace(lesson, checks=tuple(checks.values()))


def why_kept_waiting(lesson: Lesson, pupils: Collection[str], device: str) -> str | None:
    """Why a device must wait for the teacher before it has these pupils' names, if it must."""
    if all(lesson.pupil(each).absent for each in pupils):
        return "is marked absent, and a device asks for that name"
    own = [each for each in lesson.checks if each.pupil in pupils and _device_of(each.claim) == digest(device)]
    if own and all(each.was != each.pupil for each in own):
        return "is asked for again, on the device that you said was not theirs"
    return None


def names_open_to(lesson: Lesson, claims: Iterable[Claim], device: str) -> list[Pupil]:
    """Where nobody has a seat: any one name for a new device, and after that only those that it has been given."""
    own = {each.pupil.id for each in claims if each.device == digest(device) and each.stands}
    pupils = (each for each in lesson.pupils if each.id in own or not own)
    return [each for each in pupils if not why_kept_waiting(lesson, [each.id], device)]


def doubts(lesson: Lesson, claims: Sequence[Claim], of_class: Iterable[Lesson]) -> Mapping[str, str]:
    """Why the teacher should look twice at a claim, by its id. The class's other lessons say whose each device was."""
    earlier = {
        (_device_of(check.claim), pupil.person)
        for each in of_class
        if each.code != lesson.code
        for pupil in each.pupils
        for check in each.checks
        if check.was == pupil.id and _device_of(check.claim) not in (BY_MASTER, LAST_SEATING)
    }
    teams = {pupil: seat.pupils for seat in lesson.seats if not seat.vacated for pupil in seat.pupils}

    def doubt(claim: Claim) -> str | None:
        pupil = claim.pupil
        if claim.device == LAST_SEATING:
            return "credited by the last seating, since moves between teams were not yet recorded"
        if claim.device == BY_MASTER:
            return "no device; the table’s master entered moves for them"
        others = [each for each in lesson.pupils if each.id not in teams.get(pupil.id, (pupil.id,))]
        if also := [each.pupil.name for each in claims if each.device == claim.device and each.pupil in others]:
            return f"on a device that has also been {also[0]}’s"
        if any(each.pupil == pupil and each.device not in (claim.device, BY_MASTER, LAST_SEATING) for each in claims):
            return "on a second device"
        if (claim.device, pupil.person) in earlier:
            return None
        if owners := [each.name for each in others if (claim.device, each.person) in earlier]:
            return f"on the device that {owners[0]} had before"
        return "not on the device that they had before" if any(it == pupil.person for _, it in earlier) else None

    return {each.id: found for each in claims if (found := doubt(each))}


def _device_of(claim: str) -> str:
    return claim.partition(".")[0]
