"""Settles guesses for a human master in the background, so that no page waits on the solver."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from companion.game.advice import Advice, advise
from companion.game.state import Game, Guess
from companion.game.words import Settings, Statement
from companion.rules import Style
from companion.service.fair_pool import FairPool
from companion.service.tables import LiveTable

SOLVER_S = 5.0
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
        self._pool = FairPool(2, "adviser")
        self._jobs: dict[tuple[str, Style], _Job] = {}
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def ask(self, table: LiveTable, game: Game, guess: Guess, style: Style) -> Future[Advice]:
        """The advice for the game as it is. The table is stirred when it is ready."""
        terms = (game.round.rule, game.settings)
        with self._lock:
            job = self._jobs.pop((guess.id, style), None)
            if not job or job.koans is not game.round.koans or job.terms != terms:
                job = _Job(
                    game.round.koans, terms, self._pool.submit(table.code, partial(self._advise, game, guess, style))
                )
                job.advice.add_done_callback(lambda _: table.stir())
            self._jobs[guess.id, style] = job
            if len(self._jobs) > _KEPT:
                del self._jobs[next(iter(self._jobs))]
        return job.advice

    def close(self) -> None:
        self._closing.set()
        self._pool.close()

    def _advise(self, game: Game, guess: Guess, style: Style) -> Advice:
        allowed = countdown()
        return safe_advice(game, guess, style, lambda: 0.0 if self._closing.is_set() else allowed())


def safe_advice(game: Game, guess: Guess, style: Style, seconds_left: Callable[[], float]) -> Advice:
    """As `advise`, but undecided if that fails."""
    try:
        return advise(game, guess, style, seconds_left)
    except Exception as error:
        # The game must go on without the solver. Only the kind is logged: the message might quote the rule.
        logging.getLogger(__name__).error("The solver failed with %s.", type(error).__name__)
        return Advice("undecided", "The solver failed on this guess, so you judge it.")
