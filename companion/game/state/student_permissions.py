"""Which koans a student may look at closely and change. None of it depends on the rule."""

from companion.game.errors import IllegalMoveError
from companion.game.sighting import Facts, Sighting
from companion.game.state import Game
from companion.game.state.koans import MarkedKoan
from companion.game.words import Origin


def has_called_on_app(game: Game, player: str) -> bool:
    return game.round.master.is_app and game.round.call is not None and game.round.call.player == player


def has_called_on_table(game: Game, player: str) -> bool:
    """Whether a student has called on the app, and brought no koan from their own device."""
    call = game.round.call
    return bool(call and has_called_on_app(game, player) and call.koan not in game.round.unmarked.submissions)


def choices(game: Game, player: str) -> list[Sighting]:
    """The camera's unmarked koans, for a student who has called on the app without bringing one."""
    drafts = game.round.drafts.values() if has_called_on_table(game, player) else ()
    return [draft for draft in drafts if draft.origin is Origin.PICTURE and not draft.twin]


def to_group(game: Game, player: str) -> Sighting | None:
    """The koan that a student has called on the app, while it is for them to say where it ends."""
    called = game.round.called_koan
    return called if called and has_called_on_app(game, player) and game.round.is_unclear(called) else None


def fixable(game: Game, player: str) -> MarkedKoan | None:
    """The student's last koan, if the app marked it from a picture, which it may have misread."""
    if not game.round.master.is_app:
        return None
    last = next((koan for koan in reversed([*game.round.koans.values()]) if koan.builder == player), None)
    return last if last and last.sighting.origin is Origin.PICTURE else None


def find_own(game: Game, player: str, koan: str) -> Sighting | None:
    called = game.round.called_koan if has_called_on_app(game, player) else None
    marked = fixable(game, player)
    own = (*game.round.uncalled(player), *choices(game, player), called, marked and marked.sighting)
    return next((each for each in own if each and each.id == koan), None)


def own_facts(game: Game, koan: Sighting) -> Facts | None:
    """What a student is shown of their own koan. A person as master keeps a doubtful reading to themselves."""
    return koan.facts if koan.trusted or game.round.master.is_app else None


def require_own(game: Game, player: str, koan: str) -> Sighting:
    if not (found := find_own(game, player, koan)):
        raise IllegalMoveError("That koan is not one of yours now; choose one from the page as it is.")
    return found
