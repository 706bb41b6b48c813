"""Settles guesses for a human master in the background, so that no page waits on the solver."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from companion.failures import log_failure
from companion.game.advice import Advice, advise, guess_to_advise_on
from companion.game.state import Game
from companion.game.state.guesses import Guess
from companion.game.words import Outcome, Settings, Statement
from companion.rules import Style
from companion.service.fair_pool import FairPool
from companion.service.tables import LiveTable
from companion.system.clock import countdown

SOLVER_S = 5.0


class _Job(NamedTuple):
    koans: Mapping[str, object]
    terms: tuple[Statement | None, Settings]
    advice: Future[Advice]

    def fits(self, game: Game) -> bool:
        return self.koans is game.round.koans and self.terms == (game.round.rule, game.settings)


class GuessJobs:
    """Works out the advice on each table's waiting guess, in the usual style and any that its master has chosen."""

    def __init__(self) -> None:
        self._pool = FairPool(2, "guess-jobs")
        self._jobs: dict[LiveTable, dict[tuple[str, Style], _Job]] = {}
        self._styles: WeakKeyDictionary[LiveTable, set[Style]] = WeakKeyDictionary()
        self._lock = threading.RLock()
        self._closing = threading.Event()

    def on_change(self, table: LiveTable) -> None:
        """Starts the jobs that the table lacks, and drops those that no longer apply."""
        with self._lock:
            game = table.snapshot.game
            kept = {key: job for key, job in self._jobs.get(table, {}).items() if job.fits(game)}
            self._jobs = {
                each: jobs for each, jobs in (self._jobs | {table: kept}).items() if jobs and not each.deleted
            }
            if guess := guess_to_advise_on(game):
                for style in (Style.HELPFUL, *self._styles.get(table, ())):
                    self._start(table, game, guess, style)

    def choose_style(self, table: LiveTable, style: Style) -> None:
        """Has the table's advice worked out in this style too, from now on."""
        with self._lock:
            if style is not Style.HELPFUL and style not in self._styles.setdefault(table, set()):
                self._styles[table].add(style)
                self.on_change(table)

    def finished(self, table: LiveTable, game: Game, guess: Guess, style: Style) -> Advice | None:
        """The advice for the game as it is, if that is ready. It starts nothing."""
        job = self._jobs.get(table, {}).get((guess.id, style))
        return job.advice.result() if job and job.fits(game) and job.advice.done() else None

    def wait_for(self, table: LiveTable, guess_id: str, style: Style) -> Advice | None:
        """The advice that a move on a guess needs, or None if the guess is not open."""
        with self._lock:
            game = table.snapshot.game
            guess = game.round.guesses.get(guess_id)
            if not guess or guess.outcome is not Outcome.OPEN:
                return None
            advice = self._start(table, game, guess, style)
        return advice.result()

    def close(self) -> None:
        self._closing.set()
        self._pool.close()

    def _start(self, table: LiveTable, game: Game, guess: Guess, style: Style) -> Future[Advice]:
        jobs = self._jobs.setdefault(table, {})
        if not (job := jobs.get((guess.id, style))) or not job.fits(game):
            advice = self._pool.submit(table.code, partial(self._advise, game, guess, style))
            job = jobs[guess.id, style] = _Job(game.round.koans, (game.round.rule, game.settings), advice)
            advice.add_done_callback(lambda _: table.notify_pages())
        return job.advice

    def _advise(self, game: Game, guess: Guess, style: Style) -> Advice:
        allowed = countdown(SOLVER_S)
        return safe_advice(game, guess, style, lambda: 0.0 if self._closing.is_set() else allowed())


def safe_advice(game: Game, guess: Guess, style: Style, seconds_left: Callable[[], float]) -> Advice:
    """The advice on a guess, or undecided if the solver fails."""
    try:
        return advise(game, guess, style, seconds_left)
    except Exception as error:
        log_failure("The solver", error)
        return Advice("undecided", "The solver failed on this guess, so you judge it.")
