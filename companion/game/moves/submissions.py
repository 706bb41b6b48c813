"""Koans that students bring from their own devices: built on screen or photographed, checked, and then called."""

from collections.abc import Sequence

from companion.game import events, referee
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.fold import apply_all
from companion.game.moves import calls, marking
from companion.game.moves.piece_set import require_in_set
from companion.game.moves.seating import require_floor
from companion.game.sighting import Facts, Sighting
from companion.game.state import Game, student_permissions
from companion.game.words import CallKind, Mode, Origin
from koan.core import Koan, SpaceFact
from koan.reading import Answer, Fact
from koan.space.doubts import contradiction
from koan.variants import AnyKoan

#: So that nobody can bury the master, or keep the others waiting.
MAX_ASKED = 5


def submit(game: Game, player: str, koans: Sequence[Sighting]) -> list[Event]:
    """Puts koans in the place of those that the student has not called. Nobody else is shown them."""
    marking.require_opened(game)
    game.require_unsolved(player)
    for koan in koans:
        if koan.facts and koan.origin is Origin.EDITOR:
            require_in_set(game, koan.facts.koan)
    return [events.KoansBrought(player, tuple(koans))]


def build(game: Game, player: str, koan: str | None, facts: AnyKoan) -> list[Event]:
    """Submits a koan that was built on the screen, or states the true facts of `koan`."""
    return restate(game, player, koan, facts) if koan else submit(game, player, [Sighting.stated(facts)])


def submit_and_call(game: Game, kind: CallKind, player: str, koan: Sighting) -> list[Event]:
    submitted = submit(game, player, [koan])
    return [*submitted, *call(apply_all(submitted, game), kind, player, koan.id)]


def call(game: Game, kind: CallKind, player: str, koan: str | None, is_read: bool = False) -> list[Event]:
    """Calls a submission, or with no `koan` one on the table. Without turns, a submission's plain ruling queues."""
    if not koan:
        return marking.call(game, kind, player, None, is_read)
    round = game.round
    sighting = next((each for each in round.uncalled(player) if each.id == koan), None)
    if not sighting:
        raise IllegalMoveError("That koan has been sent or replaced already; see how the game stands now.")
    if round.master.is_app and not referee.is_ready(game, sighting):
        raise IllegalMoveError("The app is not sure of this koan’s pieces; check its drawing first.")
    if round.master.is_app and sighting.facts and referee.ruling(game, sighting) is None:
        raise IllegalMoveError("This koan takes the app too much work to judge; build a smaller one.")
    if student_permissions.has_called_on_table(game, player):
        return calls.aim_at(game, koan)
    if kind is CallKind.MONDO or round.mode is Mode.TURNS:
        return marking.call(game, kind, player, koan)
    marking.require_opened(game)
    game.require_unsolved(player)
    require_floor(game, player)
    if sum(each.player == player for each in round.unmarked.queue) >= MAX_ASKED:
        raise IllegalMoveError(f"You have {MAX_ASKED} koans waiting for a ruling; wait, or take one back.")
    return [events.RulingAsked(koan, round.marked.last_number + 1)]


def take_back(game: Game, player: str, koan: str) -> list[Event]:
    queued = game.round.unmarked.in_queue(koan)
    if not queued or queued.player != player:
        raise IllegalMoveError("That koan of yours is no longer waiting; see how the game stands now.")
    return [events.KoanTakenBack(koan)]


def choose(game: Game, player: str, koan: str) -> list[Event]:
    """Keeps one of the koans in the student's own picture, or says which of the camera's koans they called."""
    round = game.round
    if (own := student_permissions.require_own(game, player, koan)) in round.uncalled(player):
        return submit(game, player, [own])
    if not round.call or all(each.id != koan for each in student_permissions.choices(game, player)):
        raise IllegalMoveError("That koan is no longer there; choose one from the page as it is now.")
    return calls.aim_at(game, koan)


def answer(game: Game, player: str, koan: str, fact: Fact, value: Answer) -> list[Event]:
    """Settles one doubt. All are asked about, whatever the rule, so the reading is trusted once none is left."""
    reading = _checked(game, player, koan).reading
    # Directions and distances are confirmed with the whole drawing.
    if not reading or SpaceFact.from_code(fact.name):
        raise IllegalMoveError("There is no such question about that koan; carry on.")
    narrowed = reading.given(fact, value)
    return [events.KoanRevised(koan, Facts.of(narrowed), confirmed=narrowed.sure)]


def confirm(game: Game, player: str, koan: str) -> list[Event]:
    sighting = _checked(game, player, koan)
    if not (facts := sighting.facts):
        raise IllegalMoveError("No pieces were read in that picture; build the koan on screen instead.")
    _require_as_drawn(game, sighting, facts.koan)
    return [events.KoanRevised(koan, Facts.stated(facts.koan), confirmed=True)]


def restate(game: Game, player: str, koan: str, facts: AnyKoan) -> list[Event]:
    sighting = _whole(game, player, koan)
    require_in_set(game, facts, sighting)
    _require_as_drawn(game, sighting, facts)
    return calls.revise(game, koan, Facts.stated(facts), confirmed=True)


def _require_as_drawn(game: Game, sighting: Sighting, koan: AnyKoan) -> None:
    """Refuses a drawing of a real koan that its own facts dispute, where its directions may decide the stone."""
    is_checked = sighting.origin is Origin.PICTURE and referee.may_rule_on_space(game)
    if is_checked and isinstance(koan, Koan) and (claim := contradiction(koan)):
        raise IllegalMoveError(f"The drawing does not show that {claim}; turn or move the pieces until it does.")


def _checked(game: Game, player: str, koan: str) -> Sighting:
    game.require_play()
    if not game.round.master.is_app:
        raise IllegalMoveError("The master checks readings at this table; just send the koan.")
    return _whole(game, player, koan)


def _whole(game: Game, player: str, koan: str) -> Sighting:
    """A student's koan, once it is known where it ends. To confirm it sooner might have the app rule on two as one."""
    game.require_play()
    sighting = student_permissions.require_own(game, player, koan)
    marking.require_clear(game, sighting)
    return sighting
