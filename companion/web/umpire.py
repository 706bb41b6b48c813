"""Plays the master's part at tables that have no human master.

It looks at a table after every move. What needs no solver is done at once, and the rest in the background. All that it
goes by is in the log, so after a restart it carries on where it stood.
"""

import logging
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from flask import Flask, current_app

from companion.game import events
from companion.game.dealing import opening
from companion.game.moves import mastering
from companion.game.state import Game, Guess
from companion.game.words import Choice, Outcome
from companion.rules import Style
from companion.web.adviser import countdown
from companion.web.services import Services
from companion.web.tables import Change, LiveTable, Snapshot

#: Far more than choosing takes, even on a busy Pi. It only bounds a rule whose koans are very hard to find.
_OPENING_S = 60.0


class Umpire:
    def __init__(self, using: Services) -> None:
        self._using = using
        self._pool = ThreadPoolExecutor(2, "umpire")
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
                self._pool.submit(self._work, table)

    def wait(self, table: LiveTable, seconds: float | None = None) -> bool:
        """Whether it ran out of things to do at the table in time."""
        with self._changed:
            return self._changed.wait_for(lambda: self._closing or table not in self._busy, seconds)

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._using.adviser.close()
        self._pool.shutdown(cancel_futures=True)

    def _work(self, table: LiveTable) -> None:
        """One job, and then to the back of the line, so that no table keeps the others waiting."""
        failed = False
        try:
            game = table.snapshot.game
            if guess := _next_guess(game):
                self._answer(table, game, guess)
            elif _needs_opening(game):
                self._open(table, game)
        except Exception as error:
            # A page that has waited in vain prompts another try. The message might quote the rule.
            logging.getLogger(__name__).error("The app as master failed with %s.", type(error).__name__)
            failed = True
        with self._changed:
            if not failed and not self._closing and _has_work(table):
                self._pool.submit(self._work, table)
            else:
                self._busy.discard(table)
                self._changed.notify_all()

    def _open(self, table: LiveTable, game: Game) -> None:
        seconds_left = countdown(_OPENING_S)
        found = opening(game, random.SystemRandom(), lambda: 0.0 if self._closing else seconds_left())

        def begin(now: Snapshot) -> Change:
            same = (now.game.round.id, now.game.round.rule) == (game.round.id, game.round.rule)
            if self._closing or not same or not _needs_opening(now.game):
                return Change()
            made = mastering.begin(now.game, *found) if found else [events.InterventionSettled(Choice.RESIGN)]
            return Change(made, undoable=False)

        table.act("app", None, begin)

    def _answer(self, table: LiveTable, game: Game, guess: Guess) -> None:
        advice = self._using.adviser.ask(table, game, guess, Style.HELPFUL).result()

        def answer(now: Snapshot) -> Change:
            # Advice that was cut short by the server's stopping is no answer. The guess waits for the next start.
            waiting = not self._closing and _next_guess(now.game) == guess
            return Change(mastering.answer_guess(now.game, guess, advice) if waiting else (), undoable=False)

        table.act("app", None, answer)


def _quick_step(table: LiveTable, now: Snapshot) -> Change:
    if not now.game.round.by_app:
        return Change()
    return Change(mastering.next_step(now.game, now.present, not table.unsettled), undoable=False)


def _needs_opening(game: Game) -> bool:
    now = game.round
    return mastering.is_in_charge(game) and not now.opened and bool(now.rule or now.level)


def _next_guess(game: Game) -> Guess | None:
    if not mastering.is_in_charge(game):
        return None
    return next((guess for guess in game.round.open_guesses if guess.outcome is Outcome.OPEN), None)


def _has_work(table: LiveTable) -> bool:
    game = table.snapshot.game
    return not table.deleted and (_needs_opening(game) or _next_guess(game) is not None)


def install(app: Flask) -> None:
    using: Services = app.extensions["zendo"]
    umpire = app.extensions["zendo.umpire"] = Umpire(using)
    using.tables.followers.append(umpire.look)
    using.stopping.callback(umpire.close)


def wait(table: LiveTable, seconds: float | None = None) -> bool:
    """Blocks until the app has nothing left to do at the table, and says whether that was in time."""
    umpire: Umpire = current_app.extensions["zendo.umpire"]
    return umpire.wait(table, seconds)
