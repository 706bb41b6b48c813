"""Settles guesses in the background, so that no page and no move waits on the solver."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from companion.game.advice import Advice, advise
from companion.game.state import Game, Guess
from companion.game.words import Settings, Statement
from companion.rules import Style
from companion.web.tables import LiveTable

SOLVER_S = 5.0
#: Where the app is master nobody else can judge, and a class's tables share the processor.
UNAIDED_S = 30.0
_KEPT = 64


def countdown(seconds: float = SOLVER_S) -> Callable[[], float]:
    end = time.monotonic() + seconds
    return lambda: end - time.monotonic()


class _Job(NamedTuple):
    koans: Mapping[str, object]
    terms: tuple[Statement | None, Settings]
    advice: Future[Advice]


class Adviser:
    def __init__(self) -> None:
        # The app as master takes two at most, so a human master's advice never waits behind its long searches.
        self._pool = ThreadPoolExecutor(4, "adviser")
        self._jobs: dict[tuple[str, Style], _Job] = {}
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def ask(self, table: LiveTable, game: Game, guess: Guess, style: Style) -> Future[Advice]:
        """The advice for the game as it is. The table is stirred when it is ready."""
        terms = (game.round.rule, game.settings)
        with self._lock:
            job = self._jobs.pop((guess.id, style), None)
            if not job or job.koans is not game.round.koans or job.terms != terms:
                job = _Job(game.round.koans, terms, self._pool.submit(_advise, game, guess, style, self._closing))
                job.advice.add_done_callback(lambda _: table.stir())
            self._jobs[guess.id, style] = job
            if len(self._jobs) > _KEPT:
                del self._jobs[next(iter(self._jobs))]
        return job.advice

    def close(self) -> None:
        self._closing.set()
        self._pool.shutdown(cancel_futures=True)


def _advise(game: Game, guess: Guess, style: Style, closing: threading.Event) -> Advice:
    allowed = countdown(UNAIDED_S if game.round.by_app else SOLVER_S)

    def seconds_left() -> float:
        return 0.0 if closing.is_set() else allowed()

    try:
        return advise(game, guess, style, seconds_left)
    except Exception as error:
        # The game must go on without the solver. Only the kind is logged: the message might quote the rule.
        logging.getLogger(__name__).error("The solver failed with %s.", type(error).__name__)
        return Advice("undecided", "The solver failed on this guess, so you judge it.")
