"""The moves that choose between several of the game's, or decide whether the master can undo them."""

from collections.abc import Sequence

from companion.game import fold
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import app_master, marking, submissions
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.student_permissions import require_reach
from companion.game.words import CallKind, Mode
from companion.service.fields import Number, structure_field
from companion.service.tables import Change, Student
from koan.errors import InputError
from koan.variants import AnyKoan


def not_undoable(made: Sequence[Event]) -> Change:
    """A step that the master's Undo passes over, such as one that is a student's own affair."""
    return Change(made, undoable=False)


def koan_to_mark(game: Game, koan: str | None, number: int | None) -> str | None:
    """Checks that a stone with no koan names the next number, so that a second tap does not log a second stone."""
    if not koan and structure_field("number", Number, number) != len(game.round.koans) + 1:
        raise IllegalMoveError("That koan has its stone already; see how the game stands now.")
    return koan


def vote_by_hands(student: Student, call: str, hands: tuple[int, int]) -> Change:
    if not student.game.settings.hands:
        raise InputError("Each student votes for themselves at this table; choose the stone: white or black.")
    return not_undoable(app_master.close_votes(student.game, student.player, call, hands))


def choose(student: Student, koan_id: str) -> Change:
    """Chooses one of the koans in the student's own picture, or of those that the camera sees."""
    game, me = student.game, student.player
    koan = require_reach(game, me, koan_id)
    if koan in game.round.bench(me):
        return not_undoable(submissions.bring(game, me, [koan]))
    return not_undoable(submissions.choose(game, me, koan.id))


def call(student: Student, kind: CallKind, koan: str | None, built: Sighting | None) -> Change:
    """Calls a koan that was `built` on the screen, a `koan` that the student has brought, or one on the table."""
    game, me = student.game, student.player
    if not (called := built.id if built else koan):
        return Change(marking.call(game, kind, me))
    brought = submissions.bring(game, me, [built]) if built else []
    made = submissions.call(fold.after(brought, game), kind, me, called)
    return Change([*brought, *made], undoable=kind is CallKind.MONDO or game.round.mode is Mode.TURNS)


def build(student: Student, koan: str | None, facts: AnyKoan) -> Change:
    """Puts a new koan on the student's bench, or states the true facts of `koan`."""
    if koan:
        return not_undoable(submissions.restate(student.game, student.player, koan, facts))
    return not_undoable(submissions.bring(student.game, student.player, [Sighting.stated(facts)]))
