"""What one person is offered when they play the app alone: a hint, and at the end a score to measure against."""

import threading
from collections.abc import Callable
from functools import lru_cache

from companion.game.errors import IllegalMoveError
from companion.game.state import Game
from companion.service.tables import Snapshot
from companion.teaching.analysis.careful_player import Score, score
from companion.teaching.analysis.hints import Hints, hints
from companion.teaching.analysis.progress import Progress, progress
from companion.teaching.records import RoundRecord, records_of

#: One at a time, which leaves a core for play.
_analysing = threading.Lock()


def hint_at(snapshot: Snapshot, count_work: Callable[[], None]) -> Hints:
    """A koan worth testing and the likeliest rules. They come from the public record, which lacks the rule."""
    game = snapshot.game
    _require_alone(game, "A hint")
    game.require_play()
    with _analysing:
        return _hint(_public_record(snapshot), progress(game.round), count_work)


def score_at(snapshot: Snapshot, count_work: Callable[[], None]) -> Score:
    game = snapshot.game
    _require_alone(game, "A score")
    record = _public_record(snapshot)
    record.require_revealed("score")
    if not game.round.opened:
        raise IllegalMoveError("This round ended before it had any koans; start the next one.")
    with _analysing:
        return _score(record, count_work)


def _public_record(snapshot: Snapshot) -> RoundRecord:
    return records_of(snapshot.history, snapshot.names)[-1]


def _require_alone(game: Game, what: str) -> None:
    if not game.is_solo:
        raise IllegalMoveError(f"{what} is for someone who plays the app alone; open a table of your own for that.")


@lru_cache(maxsize=32)
def _hint(record: RoundRecord, going: Progress, count_work: Callable[[], None]) -> Hints:
    count_work()
    return hints(record, going)


@lru_cache(maxsize=32)
def _score(record: RoundRecord, count_work: Callable[[], None]) -> Score:
    count_work()
    return score(record)
