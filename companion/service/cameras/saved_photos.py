"""The photos that the camera has saved for a table, and which of them nothing needs any more."""

from collections.abc import Collection, Iterable, Iterator

from companion.game.events import DraftsChanged
from companion.game.history import Step
from companion.game.state import Game


class Album:
    """`drafts` are the ids of the koans that the camera had given the game before it was last started."""

    def __init__(self, steps: Iterable[Step]) -> None:
        changes = [event for step in steps for event in step.events if isinstance(event, DraftsChanged)]
        self.drafts = frozenset(draft.id for change in changes for draft in change.added)
        self._photos = {draft.photo for change in changes for draft in change.added if draft.photo}
        self._photos |= {change.overview.id for change in changes if change.overview}

    def turn_over(self, added: Iterable[str], game: Game, spared: Collection[str | None]) -> list[str]:
        """Notes new photos, and gives those to delete now that the game is as it is."""
        self._photos |= set(added)
        unused = self._photos - set(_in_use(game)) - set(spared)
        self._photos -= unused
        return sorted(unused)


def _in_use(game: Game) -> Iterator[str | None]:
    """Every logged koan keeps its own photo. The pictures of the whole table are kept for this round only."""
    now = game.round
    yield now.overview.id if now.overview else None
    for sighting in (*now.drafts.values(), *(koan.sighting for koan in now.koans.values())):
        yield from (sighting.photo, sighting.place.picture if sighting.place else None)
    yield from (koan.sighting.photo for each in game.earlier for koan in each.koans.values())
