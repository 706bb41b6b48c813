"""The photos that the camera has saved for a table, and which of them nothing needs any more."""

from collections.abc import Collection, Iterable, Iterator

from companion.game.events import DraftsChanged
from companion.game.history import Step
from companion.game.state import Game


class SavedPhotos:
    """The camera's photos of a table, from the steps that it has made."""

    def __init__(self, steps: Iterable[Step]) -> None:
        changes = [event for step in steps for event in step.events if isinstance(event, DraftsChanged)]
        self._photos = {draft.photo for change in changes for draft in change.added if draft.photo}
        self._photos |= {change.overview.id for change in changes if change.overview}

    def sort_out(self, added: Iterable[str], game: Game, spared: Collection[str | None]) -> list[str]:
        """Notes new photos, and gives those to delete now that the game is as it is."""
        self._photos |= set(added)
        unused = self._photos - set(_in_use(game)) - set(spared)
        self._photos -= unused
        return sorted(unused)


def _in_use(game: Game) -> Iterator[str | None]:
    """The photos to keep: every logged koan's own, and this round's pictures of the whole table."""
    round = game.round
    yield round.unmarked.overview.id if round.unmarked.overview else None
    for sighting in (*round.drafts.values(), *(koan.sighting for koan in round.koans.values())):
        yield from (sighting.photo, sighting.place.picture if sighting.place else None)
    yield from (koan.sighting.photo for each in game.earlier for koan in each.koans.values())
