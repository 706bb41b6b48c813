"""The camera's set-up as it stands, and where it is kept."""

import logging
import threading
from pathlib import Path

from calibration.setup import Setup, load_setup, save_setup
from koan.errors import InputError

_log = logging.getLogger(__name__)
_NOT_SET_UP = "The camera has not been set up; the host can do that from the host’s page, in about five minutes."


class Setups:
    """`problem` says why there is no `current` one. One that was `given` in a file follows bumps in memory only."""

    def __init__(self, folder: Path, given: Setup | None) -> None:
        self.current, self.problem = given, _NOT_SET_UP
        self._folder, self._is_saved = folder, given is None
        self._lock = threading.Lock()
        if not given:
            try:
                self.current = load_setup(folder)
            except InputError as error:
                self.problem = str(error)

    def use(self, setup: Setup) -> None:
        """Raises `InputError` if it cannot be saved, and then the old one stays."""
        with self._lock:
            save_setup(self._folder, setup)
            self.current, self._is_saved = setup, True

    def follow(self, before: Setup, after: Setup) -> None:
        """Takes up the recovery from a bump, unless the host has meanwhile chosen another set-up."""
        with self._lock:
            if self.current is before:
                self.current = after
                try:
                    if self._is_saved:
                        save_setup(self._folder, after)
                except InputError as error:
                    _log.warning("The camera’s new place was not saved: %s", error)
