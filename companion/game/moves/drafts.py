"""The koans that the master has before them: adding, correcting and regrouping. Students are told none of it."""

from collections.abc import Sequence
from dataclasses import replace

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.matching import find_twins, seen_before
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.state import Game
from companion.game.words import Origin, new_id
from koan.reading import Answer, Fact, Reading
from koan.variants import AnyKoan

MAX_DRAFTS = 100


def add_picture(game: Game, overview: Overview, seen: Sequence[Sighting]) -> list[Event]:
    """A picture's koans take the place of the last picture's unmarked ones, except one that has been called."""
    _require_open(game)
    now = game.round
    called = now.call.koan if now.call else None
    stale = [draft.id for draft in now.drafts.values() if draft.origin is Origin.PICTURE and draft.id != called]
    added = find_twins(seen[:MAX_DRAFTS], now.on_table)
    return [events.DraftsChanged(tuple(added), tuple(stale), overview, _left_over(game, added))]


def _left_over(game: Game, seen: Sequence[Sighting]) -> tuple[str, ...]:
    """A koan is not new for being pictured again, unless it is all that a picture taken for a call has to show."""
    now = game.round
    old = [draft for draft in now.drafts.values() if draft.id in now.leftovers and draft.origin is Origin.PICTURE]
    unlogged = [each for each in seen if not each.twin and not each.marker]
    again = tuple(each.id for each in unlogged if any(seen_before(each, draft) for draft in old))
    return () if now.call and len(again) == len(unlogged) else again


def add(game: Game, koans: Sequence[AnyKoan], origin: Origin = Origin.EDITOR) -> list[Event]:
    _require_open(game)
    if len(game.round.drafts) + len(koans) > MAX_DRAFTS:
        raise IllegalMoveError(f"At most {MAX_DRAFTS} koans can wait for a stone; mark or discard some first.")
    return [events.DraftsChanged(tuple(Sighting.stated(koan, origin) for koan in koans))]


def plan_openers(game: Game, koans: Sequence[AnyKoan]) -> list[Event]:
    if game.round.opened or any(draft.origin is Origin.PLAN for draft in game.round.drafts.values()):
        raise IllegalMoveError("The opening koans are already there; build and mark those.")
    return add(game, koans, Origin.PLAN)


def discard(game: Game, koan: str) -> list[Event]:
    if game.round.in_queue(koan):
        return [events.KoanTakenBack(koan)]
    return [events.DraftsChanged(removed=(_own(game, koan).id,))]


def regroup(game: Game, old: Sequence[str], new: Sequence[Sighting]) -> list[Event]:
    """Puts merged or split koans in the place of the drafts that they came from."""
    return [events.DraftsChanged(tuple(new), tuple(_own(game, koan).id for koan in old))]


def treat_as_new(game: Game, koan: str) -> list[Event]:
    """Overrules the match of a draft with a koan of the log."""
    return regroup(game, [koan], [replace(game.round.draft(koan), id=new_id(), twin=None)])


def answer(game: Game, koan: str, fact: Fact, value: Answer) -> list[Event]:
    return [events.KoanRevised(koan, Facts.of(_reading(game, koan).given(fact, value)), confirmed=False)]


def confirm(game: Game, koan: str) -> list[Event]:
    """The master says that the likeliest reading is right in every detail."""
    return restate(game, koan, _reading(game, koan).koan)


def restate(game: Game, koan: str, facts: AnyKoan) -> list[Event]:
    return [events.KoanRevised(game.round.sighting(koan).id, Facts.stated(facts), confirmed=True)]


def _own(game: Game, koan: str) -> Sighting:
    if koan in game.round.brought:
        raise IllegalMoveError("That koan is a student’s; give it a stone, or cancel their call.")
    return game.round.draft(koan)


def _reading(game: Game, koan: str) -> Reading:
    reading = game.round.sighting(koan).reading
    if not reading:
        raise IllegalMoveError("That koan’s pieces are not recorded; enter them in the editor.")
    return reading


def _require_open(game: Game) -> None:
    if game.round.over:
        raise IllegalMoveError("This round is over; start the next one to add koans.")
