"""The moves that a camera makes. It has no page to be refused on, so one that cannot be made now gives no events."""

from collections.abc import Collection, Mapping, Sequence

from companion.game import events, referee
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import marking
from companion.game.sighting import Overview, Sighting
from companion.game.state import Game
from companion.game.state.koans import MarkedKoan
from companion.game.words import Mode
from koan.words import Stone


def is_watchable(game: Game) -> bool:
    return bool(game.settings.pyramids and game.round.number and not game.round.over and not game.paused)


def show(
    game: Game,
    added: Sequence[Sighting] = (),
    rebuilt: Mapping[str, str] | None = None,
    gone: Collection[str] = (),
    overview: Overview | None = None,
    left_over: Collection[str] = (),
) -> list[Event]:
    """Brings the drafts into line with the table. `rebuilt` gives the new id of each whose pieces have changed.

    During a call everyone is shown the koan called, so it is pinned first, and no draft goes until the call is over.
    Otherwise another student's building could change what is shown. If the called koan itself changes, its votes go.
    """
    round = game.round
    rebuilt = rebuilt or {}
    again = [each.id for each in added if each.id in round.drafts]
    removed = (*again, *rebuilt, *(() if round.call else gone))
    if not (added or removed or overview or left_over):
        return []
    made: list[Event] = [events.DraftsChanged(tuple(added), removed, overview, tuple(left_over))]
    if round.call and (called := round.called_koan):
        if called.id in rebuilt:
            made.append(events.CallAimed(round.call.id, rebuilt[called.id], moved=True))
        elif round.call.koan != called.id:
            made.append(events.CallAimed(round.call.id, called.id))
    return made


def stop_following(game: Game, own: Collection[str]) -> list[Event]:
    """Makes leftovers of drafts that the camera can no longer follow, since they may be half built."""
    return show(game, left_over=[draft.id for draft in game.round.unmarked.new_drafts if draft.id in own])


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
    if not draft or not draft.facts:
        return []
    try:
        # The stone on the table is the master's word, except that a counterexample is never waved through.
        made = marking.mark(game, koan, stone, override=not round.owed)
    except IllegalMoveError:
        return []
    if referee.certain_stone(game, draft) in (None, stone):
        return made
    # This leaves it unchecked, which is what raises the alert that its stone goes against the rule.
    return [*made, events.KoanRevised(koan, draft.facts, confirmed=False)]


def take_away(game: Game, koan: str) -> list[Event]:
    logged = game.round.koans.get(koan)
    return marking.break_down(game, koan) if logged and logged.on_table else []


def put_back(game: Game, koan: str) -> list[Event]:
    logged = game.round.koans.get(koan)
    return [events.KoanPutBack(koan)] if logged and not logged.on_table else []


def awaiting_pieces(game: Game, stone: Stone) -> MarkedKoan | None:
    """The last koan, if the master gave it this stone on the page alone. The real stone then logs nothing more."""
    last = next(reversed(list(game.round.koans.values())), None)
    return last if last and last.on_table and last.stone is stone and not last.sighting.facts else None


def dismiss(alert: str, raised: Collection[str]) -> list[Event]:
    if alert not in raised:
        raise IllegalMoveError("That alert has already gone; carry on.")
    return [events.AlertDismissed(alert)]
