"""What a round's earlier pictures tell the reader about the next one. No student's picture is read with it."""

from companion.game.events import DraftsChanged, RoundStarted
from companion.game.history import History
from companion.service.photos.outlines import camera_of, lies_as_read
from vision.table import Earlier


def earlier_of(history: History) -> Earlier:
    """The pictured koans that the master has vouched for or logged as sure, and the last view that was estimated.

    A koan with an answered question is left out. What was asked depends on the rule, so it must not reach a drawing.
    """
    round = history.game.round
    vouched = (each for each in round.drafts.values() if each.is_corrected and not each.twin)
    pictured = (each for each in (*(koan.sighting for koan in round.koans.values()), *vouched) if each.place)
    koans = tuple(each.reading.koan for each in pictured if each.trusted and each.reading and lies_as_read(each))
    for event in reversed(history.standing):
        if isinstance(event, RoundStarted):
            break
        if (
            isinstance(event, DraftsChanged)
            and event.overview
            and any(each.place and not each.place.calibrated for each in event.added)
        ):
            return Earlier(koans, camera_of(event.overview))
    return Earlier(koans)
