"""The camera's set-up as it stands, and where it is kept."""

import hashlib
import logging
import os
import threading
from pathlib import Path

from calibration.setup import FILE_NAME, Setup, load_setup, read_setup
from companion.store.files import lock_calibration
from koan.errors import InputError

_log = logging.getLogger(__name__)
_NOT_SET_UP = "The camera is not set up yet."


class Setups:
    """Keeps `current` in step with the file that `zendo calibrate` saves. `problem` says why there is none.

    A `given` file is used instead, and never written to. What the host changes of it is saved in the data folder, with
    the file's content at that time, and laid over the file from then on. Raises `InputError` if it cannot be read.
    """

    def __init__(self, folder: Path, given: Path | None = None) -> None:
        self.problem = _NOT_SET_UP
        self._folder = folder
        self._given = given
        key = hashlib.sha256(os.fsencode(given.resolve())).hexdigest()[:12] if given else None
        self._name = f"calibration-{key}.json" if given else FILE_NAME
        self._lock = threading.RLock()
        self._read_at = self._stamp()
        self._base: Setup | None = None
        self._current: Setup | None = None
        self._load()

    @property
    def current(self) -> Setup | None:
        with self._lock:
            if (stamp := self._stamp()) != self._read_at:
                self._read_at = stamp
                try:
                    self._load()
                except InputError as error:
                    _log.warning("The camera keeps its calibration: %s", error)
            return self._current

    @property
    def follows_pieces(self) -> bool:
        """Whether the pieces may give the set-up: it came from them, or there is none, not even a damaged one."""
        setup = self.current
        return bool(setup.from_pieces) if setup else self.problem == _NOT_SET_UP

    def use(self, setup: Setup) -> None:
        """Saves a set-up, while `lock_calibration`. Raises `InputError` if it cannot, and then the old one stays."""
        with self._lock:
            setup.write(self._folder / self._name, self._base)
            self._current = setup
            self._read_at = (self._read_at[0], self._stamp()[1])

    def follow(self, before: Setup | None, after: Setup) -> None:
        """Takes up what the camera has found out by itself, unless another set-up has been saved meanwhile."""
        try:
            with lock_calibration(self._folder), self._lock:
                if self.current is before and not self._given:
                    self.use(after)
        except InputError as error:
            _log.warning("The camera’s new place was not saved: %s", error)
        with self._lock:
            if self.current is before:
                self._current = after

    def _load(self) -> None:
        self._base = read_setup(self._given) if self._given else None
        self.problem = _NOT_SET_UP
        try:
            self._current = load_setup(self._folder, self._name, self._base) or self._base
        except InputError as error:
            self._current = self._current or self._base
            self.problem = str(error)
            _log.warning("%s", error)

    def _stamp(self) -> tuple[object, object]:
        return self._given and _stamp(self._given), _stamp(self._folder / self._name)


def _stamp(path: Path) -> object:
    """Changes when a file is written or replaced."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
