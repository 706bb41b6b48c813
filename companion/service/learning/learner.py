"""Keeps the server's examples in step with its games, and its reader in step with what has been learnt."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from calibration.setup import Setup
from companion.failures import log_failure
from companion.game.sighting import Sighting
from companion.service.errors import NotFoundError
from companion.service.learning import corrections
from companion.service.recognition_lock import RecognitionLock
from companion.service.tables import LiveTable, Snapshot, Tables
from companion.store.records import Store
from koan.errors import InputError
from koan.words import Colour
from vision.adaptation import guide
from vision.adaptation.examples import Example
from vision.adaptation.folder import LearningFolder
from vision.adaptation.refit import Refit, refit
from vision.pictures import Picture, decode_picture
from vision.reader import Reader

_LAID_OUT = "laid"


@contextmanager
def _never_failing() -> Iterator[None]:
    """Logs any failure. A game goes on whatever becomes of learning. The host's page says what is wrong."""
    try:
        yield
    except InputError as error:
        logging.getLogger(__name__).warning("%s", error)
    except Exception as error:
        log_failure("Learning", error)


class Learner:
    """Teaches one reader, from what is kept within `folder`: a camera's own, or else the data folder."""

    def __init__(
        self, store: Store, tables: Tables, reader: Reader, recognition_lock: RecognitionLock, folder: Path
    ) -> None:
        self.folder = LearningFolder(folder)
        self._store = store
        self._tables = tables
        self._reader = reader
        self._recognition_lock = recognition_lock
        self._lock = threading.RLock()
        self._pool = ThreadPoolExecutor(1, "learner")

    @_never_failing()
    def resume(self) -> None:
        """Takes up what was learnt. If the network has been upgraded since, it learns again from the same examples."""

        if self.folder.learnt():
            self._reader.adapt(correction := self.folder.correction_for(self._reader))
            if correction is None:
                self._pool.submit(self._learn_again)

    def close(self) -> None:
        self._pool.shutdown()

    def on_change(self, table: LiveTable) -> None:
        """Keeps as examples the koans that the last move corrected."""
        snapshot = table.snapshot
        for sighting in corrections.just_corrected(snapshot):
            self._pool.submit(self._keep, snapshot, sighting)

    def laid_out(self, step: int) -> list[str]:
        """The names of the examples from a step of the guide."""
        return [name for name in self.folder.names() if name.startswith(f"{_LAID_OUT}-{step}-")]

    def lay_out(self, step: int, colours: tuple[Colour, ...], setup: Setup, given: Picture | bytes) -> None:
        """Takes a step's examples from a picture or its file, in the place of those from the last time it was done."""
        with self._recognition_lock.held():
            picture = decode_picture(given) if isinstance(given, bytes) else given
            balanced = replace(picture, rgb=setup.balanced(picture.rgb))
            wanted = guide.steps(colours)[step - 1]
            examples = guide.examples_of(wanted, self._reader, balanced, setup.camera, colours, setup.ignores)
        new = {f"{_LAID_OUT}-{step}-{number:02}": each for number, each in enumerate(examples, 1)}
        with self._lock:
            old = self.laid_out(step)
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
                if table := self._tables.find(code):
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
        outcome = refit(self._reader.shipped, list(self.examples().values()))
        with self._lock:
            self.folder.keep(outcome, self._reader)
        return outcome

    def reset(self) -> None:
        with self._lock:
            self.folder.reset()
            self._reader.adapt(None)

    def photo(self, name: str) -> bytes:
        """The JPEG of an example that was laid out. A correction's is not shown."""
        if name not in self.folder.names() or corrections.table_of(name):
            raise NotFoundError("There is no such example; reload the page.")
        return (self.folder.examples_path / f"{name}.jpg").read_bytes()

    @_never_failing()
    def _learn_again(self) -> None:
        self.folder.keep(refit(self._reader.shipped, list(self.folder.examples().values())), self._reader)

    @_never_failing()
    def _keep(self, snapshot: Snapshot, sighting: Sighting) -> None:
        if example := corrections.example_of(self._store, snapshot, sighting):
            with self._lock:
                self.folder.add({corrections.name_of(snapshot.record.code, sighting): example})
