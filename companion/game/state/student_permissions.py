"""Which koans a student may look at closely and change. None of it depends on the rule."""

from companion.game.errors import IllegalMoveError
from companion.game.sighting import Sighting
from companion.game.state import Game, MarkedKoan
from companion.game.words import Origin


def choices(game: Game, player: str) -> list[Sighting]:
    """The camera's unmarked koans, for a student who has called on the app without bringing one."""
    now = game.round
    if not now.by_app or not now.call or now.call.player != player or now.call.koan in now.brought:
        return []
    return [draft for draft in now.drafts.values() if draft.origin is Origin.PICTURE and not draft.twin]


def fixable(game: Game, player: str) -> MarkedKoan | None:
    """The student's last koan, if the app marked it from a picture, which it may have misread."""
    if not game.round.by_app:
        return None
    last = next((koan for koan in reversed([*game.round.koans.values()]) if koan.builder == player), None)
    return last if last and last.sighting.origin is Origin.PICTURE else None


def within_reach(game: Game, player: str, koan: str) -> Sighting | None:
    now = game.round
    called = now.called_koan if now.by_app and now.call and now.call.player == player else None
    marked = fixable(game, player)
    own = (*now.bench(player), *choices(game, player), called, marked and marked.sighting)
    return next((each for each in own if each and each.id == koan), None)


def require_reach(game: Game, player: str, koan: str) -> Sighting:
    if not (found := within_reach(game, player, koan)):
        raise IllegalMoveError("That koan is not one of yours now; choose one from the page as it is.")
    return found
