"""The moves that a camera makes. It has no page to be refused on, so one that cannot be made now gives no events."""

from collections.abc import Collection, Sequence

from companion.game import events, identity, referee
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.identity.matching import find_twins, is_redrawn, looks_like
from companion.game.moves import calls, marking
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.state import Game
from companion.game.words import Mode
from koan.words import Stone


def is_watchable(game: Game) -> bool:
    return bool(game.settings.pyramids and game.round.number and not game.round.over and not game.paused)


def show(
    game: Game,
    added: Sequence[Sighting] = (),
    rebuilt: Collection[str] = (),
    gone: Collection[str] = (),
    overview: Overview | None = None,
    left_over: Collection[str] = (),
) -> list[Event]:
    """Brings the drafts into line with the table. The `rebuilt` are those added again because their pieces changed.

    The koan called stays until the call is over. If it is rebuilt, or its drawing was wrong, its votes go.
    """
    call = game.round.call
    gone = [koan for koan in gone if not (call and call.koan == koan)]
    if not (added or gone or overview):
        return []
    removed = (*(each.id for each in added), *gone)
    shown = game.round.shown_koan
    voted_on = tuple(rebuilt) if call and call.votes and not shown else ()
    made: list[Event] = [events.DraftsChanged(tuple(added), removed, overview, tuple(left_over), rebuilt=voted_on)]
    is_misdrawn = shown and any(each.id == shown.id and is_redrawn(each, shown) for each in added)
    if call and (call.koan in rebuilt or is_misdrawn):
        made += calls.named(game, call.koan, is_void=True)
    return made


def seek(game: Game, koan: str) -> list[Event]:
    """Notes, once, which drafts may be a koan of the log that the camera is not following."""
    logged = game.round.koans.get(koan)
    if not logged or logged.may_be is not None:
        return []

    def may_be(draft: Sighting) -> bool:
        return not logged.sighting.facts or draft.marker is logged.stone or looks_like(draft, logged.sighting)

    return [events.KoanSought(koan, tuple(each.id for each in identity.pictured(game.round) if may_be(each)))]


def find(game: Game, koans: Collection[str]) -> list[Event]:
    """Finds one of these koans of the log among the drafts, if it can be no other.

    One whose pieces are known is found by them and its stone or place. One logged by its stone alone is found by that.
    """
    round = game.round
    sought = [koan for koan in round.on_table if koan.id in koans]
    drafts = [each for each in identity.pictured(round) if each is not round.called_koan]
    for draft in find_twins(drafts, sought):
        if draft.twin and (not round.is_unclear(draft) or looks_like(draft, round.koans[draft.twin].sighting)):
            return [events.KoanFound(draft.twin, draft.id)]
    for koan in (each for each in sought if not each.sighting.facts):
        match identity.lookalikes(round, koan):
            case [only] if (
                only.marker and not round.is_unclear(only) and identity.may_be_logged(round, only.id) == [koan]
            ):
                return [events.KoanFound(koan.id, only.id)]
    return []


def slide(game: Game, koan: str, facts: Facts) -> list[Event]:
    return [events.KoanSlid(koan, facts)] if koan in game.round.koans else []


def marker(game: Game, koan: Sighting, stone: Stone, plain: bool) -> Stone | None:
    """The stone, if it counts as a koan's. One not `plain` counts only at an aid-only table, if it raises no alert.

    Elsewhere a marker decides which koan a call shows, so the rule must have no say in it.
    """
    is_welcome = game.round.mode is Mode.AID and referee.certain_stone(game, koan) in (None, stone)
    return stone if plain or is_welcome else None


def place_stone(game: Game, koan: str, stone: Stone) -> list[Event]:
    """Logs a draft, or corrects a wrong stone, by the stone put beside it at an aid-only table."""
    round = game.round
    if round.mode is not Mode.AID or not round.rule:
        return []
    if logged := round.koans.get(koan):
        is_right = logged.stone is not stone and referee.certain_stone(game, logged.sighting) is stone
        return marking.correct(game, koan, stone) if is_right and logged.on_table else []
    draft = round.drafts.get(koan)
    if not draft or not draft.facts or identity.may_be_logged(round, koan):
        return []
    try:
        # The stone on the table is the master's word, except that a counterexample is never waved through.
        return marking.mark_as_placed(game, draft, stone, override=not round.owed)
    except IllegalMoveError:
        return []


def take_away(game: Game, koan: str) -> list[Event]:
    logged = game.round.koans.get(koan)
    return marking.break_down(game, koan) if logged and logged.on_table else []


def put_back(game: Game, koan: str) -> list[Event]:
    logged = game.round.koans.get(koan)
    return [events.KoanPutBack(koan)] if logged and not logged.on_table else []


def dismiss(alert: str, raised: Collection[str]) -> list[Event]:
    if alert not in raised:
        raise IllegalMoveError("That alert has already gone; carry on.")
    return [events.AlertDismissed(alert)]
