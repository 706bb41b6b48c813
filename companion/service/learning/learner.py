"""Keeps the server's examples in step with its games, and its reader in step with what has been learnt."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from flask import current_app
from werkzeug.exceptions import Conflict

from companion.game.sighting import Sighting
from companion.service.learning import corrections
from companion.service.tables import LiveTable, Snapshot
from companion.web.services import Services
from koan.errors import InputError
from vision.adaptation.examples import Example
from vision.adaptation.folder import LearningFolder
from vision.adaptation.refit import Refit, refit
from vision.reader import Reader

KEY = "zendo.learning"
_LAID_OUT = "laid"


class Learner:
    def __init__(self, using: Services) -> None:
        self.folder = LearningFolder(using.store.folder)
        self._using, self._lock = using, threading.RLock()
        self._pool = using.stopping.enter_context(ThreadPoolExecutor(1, "learner"))
        using.tables.followers.append(self._follow)
        if isinstance(using.reader, Reader):
            self._quietly(self._resume)

    @property
    def reader(self) -> Reader:
        if not isinstance(self._using.reader, Reader):
            raise Conflict("This server’s recogniser cannot learn; start the server with `zendo serve`.")
        return self._using.reader

    def laid_out(self, step: int) -> list[str]:
        return [name for name in self.folder.names() if name.startswith(f"{_LAID_OUT}-{step}-")]

    def lay_out(self, step: int, examples: Sequence[Example]) -> None:
        """A step's examples take the place of those from the last time that it was done."""
        with self._lock:
            old, new = self.laid_out(step), {f"{_LAID_OUT}-{step}-{i + 1:02}": e for i, e in enumerate(examples)}
            self.folder.add(new)
            for name in set(old) - set(new):
                self.folder.remove(name)

    def usable(self) -> list[str]:
        """The examples' names, less the corrections of rounds in play: what a master looks into is a clue."""
        self._pool.submit(lambda: None).result()
        live = self.prune()
        return [name for name in self.folder.names() if name not in live]

    def prune(self) -> set[str]:
        """Deletes the corrections whose table, photo or facts have gone. Returns those of rounds still in play."""
        live, finished = set[str](), set[str]()
        with self._lock:
            names = self.folder.names()
            for code in {code for name in names if (code := corrections.table_of(name))}:
                if table := self._using.tables.find(code):
                    game = table.snapshot.game
                    for played in (*game.earlier, game.round):
                        in_play = played is game.round and not played.over
                        (live if in_play else finished).update(corrections.names_in(code, played))
            for name in names:
                if corrections.table_of(name) and name not in live | finished:
                    self.folder.remove(name)
        return live

    def examples(self) -> dict[str, Example]:
        usable = set(self.usable())
        with self._lock:
            return {name: example for name, example in self.folder.examples().items() if name in usable}

    def learn(self) -> Refit:
        outcome = refit(self.reader.shipped, list(self.examples().values()))
        with self._lock:
            self.folder.keep(outcome, self.reader)
        return outcome

    def reset(self) -> None:
        with self._lock:
            self.folder.reset()
            self.reader.adapt(None)

    def _resume(self) -> None:
        """Takes up what was learnt. If the network has been upgraded since, it learns again from the same examples."""
        self.reader.adapt(correction := self.folder.correction_for(self.reader))
        if correction is None and self.folder.learnt():
            self._pool.submit(self._quietly, self._learn_again)

    def _learn_again(self) -> None:
        self.folder.keep(refit(self.reader.shipped, list(self.folder.examples().values())), self.reader)

    def _follow(self, table: LiveTable) -> None:
        now = table.snapshot
        for sighting in corrections.just_corrected(now):
            self._pool.submit(self._quietly, partial(self._keep, now, sighting))

    def _keep(self, now: Snapshot, sighting: Sighting) -> None:
        if example := corrections.example_of(self._using.store, now, sighting):
            with self._lock:
                self.folder.add({corrections.name_of(now.record.code, sighting): example})

    @staticmethod
    def _quietly(work: Callable[[], None]) -> None:
        """A game goes on whatever becomes of learning. The host's page says what is wrong."""
        try:
            work()
        except InputError as error:
            logging.getLogger(__name__).warning("%s", error)


def learner() -> Learner:
    found: Learner = current_app.extensions[KEY]
    return found
