"""Plays the master's part at tables that have no human master.

It looks at a table after every move. What needs no solver is done at once, and the rest in the background. All that it
goes by is in the log, so after a restart it carries on where it stood.
"""

import logging
import random
import threading
from collections.abc import Callable
from functools import partial

from flask import Flask, current_app

from companion.game import events
from companion.game.dealing import opening
from companion.game.moves import app_master
from companion.game.state import Game, Guess
from companion.game.words import Choice, Outcome
from companion.rules import SecondsLeft, Style
from companion.rules.budget import shared_budget
from companion.service.fair_pool import FairPool
from companion.service.guess_jobs import countdown, safe_advice
from companion.service.tables import Change, LiveTable, Snapshot
from companion.web.context import Services

#: Nearly every job needs less than the first try. The rest start again on a thread of their own, where they hold up no
#: quick job. Nobody else can judge, so the second try is long.
FIRST_TRY_S, SECOND_TRY_S = 8.0, 30.0


class Umpire:
    def __init__(self) -> None:
        self._first_tries, self._second_tries = FairPool(2, "umpire"), FairPool(1, "umpire-long")
        self._busy: set[LiveTable] = set()
        self._changed = threading.Condition()
        self._closing = False

    def look(self, table: LiveTable) -> None:
        if _quick_step(table, table.snapshot).events:
            # This move has its followers too, so the table is looked at again.
            table.act("app", None, partial(_quick_step, table))
        with self._changed:
            if _has_work(table) and table not in self._busy and not self._closing:
                self._busy.add(table)
                self._first_tries.submit(table.code, partial(self._work, table, last_try=False))

    def wait(self, table: LiveTable, seconds: float | None = None) -> bool:
        """Whether it ran out of things to do at the table in time."""
        with self._changed:
            return self._changed.wait_for(lambda: self._closing or table not in self._busy, seconds)

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._first_tries.close()
        self._second_tries.close()

    def _work(self, table: LiveTable, last_try: bool) -> None:
        """One try at one job, and then to the back of the line, so that no table keeps the others waiting."""
        failed, done = False, True
        try:
            game = table.snapshot.game
            if guess := _next_guess(game):
                done = self._answer(table, game, guess, last_try)
            elif _needs_opening(game):
                done = self._open(table, game, last_try)
        except Exception as error:
            # A page that has waited in vain prompts another try. The message might quote the rule.
            logging.getLogger(__name__).error("The app as master failed with %s.", type(error).__name__)
            failed = True
        with self._changed:
            if not failed and not self._closing and _has_work(table):
                pool = self._first_tries if done else self._second_tries
                pool.submit(table.code, partial(self._work, table, last_try=not done))
            else:
                self._busy.discard(table)
                self._changed.notify_all()

    def _deadline(self, table: LiveTable, last_try: bool, is_wanted: Callable[[Game], bool]) -> SecondsLeft:
        """Time is up at once when the server is stopping, or the job is no longer wanted."""
        allowed = countdown(SECOND_TRY_S if last_try else FIRST_TRY_S)
        return lambda: 0.0 if self._closing or table.deleted or not is_wanted(table.snapshot.game) else allowed()

    def _open(self, table: LiveTable, game: Game, last_try: bool) -> bool:
        """False if it should be given longer."""

        def is_wanted(now: Game) -> bool:
            return (now.round.id, now.round.rule) == (game.round.id, game.round.rule) and not now.round.over

        found = opening(game, random.SystemRandom(), self._deadline(table, last_try, is_wanted))
        if not found and not last_try:
            return not is_wanted(table.snapshot.game)

        def begin(now: Snapshot) -> Change:
            if self._closing or not is_wanted(now.game) or not _needs_opening(now.game):
                return Change()
            made = app_master.begin(now.game, *found) if found else [events.InterventionSettled(Choice.RESIGN)]
            return Change(made, undoable=False)

        table.act("app", None, begin)
        return True

    def _answer(self, table: LiveTable, game: Game, guess: Guess, last_try: bool) -> bool:
        """False if it should be given longer."""

        def is_wanted(now: Game) -> bool:
            return now.round.guesses.get(guess.id) == guess and not now.round.over

        advice = safe_advice(game, guess, Style.HELPFUL, self._deadline(table, last_try, is_wanted))
        if advice.finding == "undecided" and not advice.too_costly and not last_try:
            return not is_wanted(table.snapshot.game)

        def answer(now: Snapshot) -> Change:
            # Advice that was cut short by the server's stopping is no answer. The guess waits for the next start.
            waiting = not self._closing and _next_guess(now.game) == guess
            return Change(app_master.answer_guess(now.game, guess, advice) if waiting else (), undoable=False)

        table.act("app", None, answer)
        return True


@shared_budget()
def _quick_step(table: LiveTable, now: Snapshot) -> Change:
    if not now.game.round.by_app:
        return Change()
    return Change(app_master.next_step(now.game, now.present, not table.unsettled), undoable=False)


def _needs_opening(game: Game) -> bool:
    now = game.round
    return app_master.is_in_charge(game) and not now.opened and bool(now.rule or now.level)


def _next_guess(game: Game) -> Guess | None:
    if not app_master.is_in_charge(game):
        return None
    return next((guess for guess in game.round.open_guesses if guess.outcome is Outcome.OPEN), None)


def _has_work(table: LiveTable) -> bool:
    game = table.snapshot.game
    return not table.deleted and (_needs_opening(game) or _next_guess(game) is not None)


def install(app: Flask) -> None:
    using: Services = app.extensions["zendo"]
    umpire = app.extensions["zendo.umpire"] = Umpire()
    using.tables.followers.append(umpire.look)
    using.stopping.callback(umpire.close)


def wait(table: LiveTable, seconds: float | None = None) -> bool:
    """Blocks until the app has nothing left to do at the table, and says whether that was in time."""
    umpire: Umpire = current_app.extensions["zendo.umpire"]
    return umpire.wait(table, seconds)
