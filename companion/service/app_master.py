"""Plays the master's part at tables that have no human master.

It looks at a table after every move. What needs no solver is done at once, and the rest in the background. All that it
goes by is in the log, so after a restart it carries on where it stood.
"""

import random
import threading
from collections.abc import Callable
from functools import partial

from companion.failures import log_failure
from companion.game import events
from companion.game.moves import app_master
from companion.game.moves.rule_choice import opening
from companion.game.state import Game
from companion.game.state.guesses import Guess
from companion.game.table import Change
from companion.game.words import Choice
from companion.rules import SecondsLeft, Style
from companion.rules.budget import shared_budget
from companion.service.fair_pool import FairPool
from companion.service.guess_jobs import safe_advice
from companion.service.play.first_game import is_first_game
from companion.service.tables import LiveTable, Snapshot
from companion.system.clock import countdown

#: Nearly every job needs less than the first try. The rest start again on a thread of their own, where they hold up no
#: quick job. Nobody else can judge, so the second try is long.
FIRST_TRY_S, SECOND_TRY_S = 8.0, 30.0


class AppMaster:
    def __init__(self) -> None:
        self._first_tries = FairPool(2, "app-master")
        self._second_tries = FairPool(1, "app-master-long")
        self._busy: set[LiveTable] = set()
        self._lock = threading.Lock()
        self._closing = False

    def on_change(self, table: LiveTable) -> None:
        """Makes any quick move at once, and starts a job for a slow one."""
        if _quick_step(table, table.snapshot).events:
            # This move has its listeners too, so the table is looked at again.
            table.act("app", None, partial(_quick_step, table))
        with self._lock:
            if _has_work(table) and table not in self._busy and not self._closing:
                self._busy.add(table)
                self._first_tries.submit(table.code, partial(self._work, table, last_try=False))

    def close(self) -> None:
        with self._lock:
            self._closing = True
        self._first_tries.close()
        self._second_tries.close()

    def _work(self, table: LiveTable, last_try: bool) -> None:
        """One try at one job, and then to the back of the line, so that no table keeps the others waiting."""
        failed = False
        done = True
        try:
            game = table.snapshot.game
            if guess := app_master.next_guess(game):
                done = self._answer(table, game, guess, last_try)
            elif app_master.needs_opening(game):
                done = self._open(table, game, last_try)
        except Exception as error:
            # A page that has waited in vain runs the listeners again, which starts another try.
            log_failure("The app as master", error)
            failed = True
        with self._lock:
            if not failed and not self._closing and _has_work(table):
                pool = self._first_tries if done else self._second_tries
                pool.submit(table.code, partial(self._work, table, last_try=not done))
            else:
                self._busy.discard(table)

    def _deadline(self, table: LiveTable, last_try: bool, is_wanted: Callable[[Game], bool]) -> SecondsLeft:
        """The time left for a job. It is up at once when the server is stopping, or the job is no longer wanted."""
        allowed = countdown(SECOND_TRY_S if last_try else FIRST_TRY_S)
        return lambda: 0.0 if self._closing or table.deleted or not is_wanted(table.snapshot.game) else allowed()

    def _open(self, table: LiveTable, game: Game, last_try: bool) -> bool:
        """Finds a rule and its opening koans. Returns False if it should be given longer."""

        def is_wanted(latest: Game) -> bool:
            return (latest.round.id, latest.round.rule) == (game.round.id, game.round.rule) and not latest.round.over

        found = opening(game, random.SystemRandom(), self._deadline(table, last_try, is_wanted))
        if not found and not last_try:
            return not is_wanted(table.snapshot.game)

        def begin(snapshot: Snapshot) -> Change:
            if self._closing or not is_wanted(snapshot.game) or not app_master.needs_opening(snapshot.game):
                return Change()
            made = app_master.begin(snapshot.game, *found) if found else [events.InterventionSettled(Choice.RESIGN)]
            return Change(made)

        table.act("app", None, begin)
        return True

    def _answer(self, table: LiveTable, game: Game, guess: Guess, last_try: bool) -> bool:
        """Answers a guess. Returns False if it should be given longer."""

        def is_wanted(latest: Game) -> bool:
            return latest.round.guesses.get(guess.id) == guess and not latest.round.over

        style = Style.SMALLEST if is_first_game(game) else Style.HELPFUL
        advice = safe_advice(game, guess, style, self._deadline(table, last_try, is_wanted))
        if advice.finding == "undecided" and not advice.too_costly and not last_try:
            return not is_wanted(table.snapshot.game)

        def answer(snapshot: Snapshot) -> Change:
            # Advice that was cut short by the server's stopping is no answer. The guess waits for the next start.
            waiting = not self._closing and app_master.next_guess(snapshot.game) == guess
            return Change(app_master.answer_guess(snapshot.game, guess, advice) if waiting else ())

        table.act("app", None, answer)
        return True


@shared_budget()
def _quick_step(table: LiveTable, snapshot: Snapshot) -> Change:
    return Change(app_master.next_step(snapshot.game, snapshot.present, not table.unsettled))


def _has_work(table: LiveTable) -> bool:
    game = table.snapshot.game
    return not table.deleted and (app_master.needs_opening(game) or app_master.next_guess(game) is not None)
