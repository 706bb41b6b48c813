"""Whether a koan that is given by hand can be built from the table's set."""

from dataclasses import replace

from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.words import Origin
from koan.core import Koan
from koan.editing import check_in_set
from koan.stash import MAX_COPIES
from koan.variants import AnyKoan


def require_in_set(game: Game, koan: AnyKoan, *replaced: Sighting) -> None:
    """Refuses a koan beyond the set, which would be held against a guess that is right within it.

    Where a person is master, it may keep the pieces of those `replaced`. If one was photographed, the pieces are really
    on the table, so they are not counted.
    """
    if not isinstance(koan, Koan):
        return
    stash = game.settings.stash
    before = () if game.round.master.is_app else replaced
    if any(each.origin is Origin.PICTURE for each in before):
        stash = replace(stash, copies=MAX_COPIES)
    check_in_set(koan, stash, *(each.reading.koan for each in before if each.reading))
