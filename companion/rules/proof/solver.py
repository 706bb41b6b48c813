"""Talking to Z3 in a worker process, which is killed if it overruns the caller's deadline."""

import atexit
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import TypeAlias

#: How long is left before an answer is due. The caller owns the clock.
SecondsLeft: TypeAlias = Callable[[], float]

# Z3 is asked to stop this long before the deadline, so that its process seldom has to be killed.
_GRACE_S = 0.15
_IDLE_WORKERS = 2


class GaveUpError(Exception):
    """There was no answer: time ran out, the problem was too large, or the solver failed."""


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="ascii",
        )
        self._questions: SimpleQueue[str | None] = SimpleQueue()
        self._answers: SimpleQueue[str] = SimpleQueue()
        self._thread = Thread(target=self._relay, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _relay(self) -> None:
        """Writing can block as well as reading, so both are done off the caller's thread."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError), self._process.stdout as answers, self._process.stdin as questions:
            for question in iter(self._questions.get, None):
                print(json.dumps(question), file=questions, flush=True)
                self._answers.put(answers.readline())
        self._answers.put("")

    def ask(self, commands: str, seconds: float) -> str:
        self._questions.put(commands)
        with suppress(Empty):
            if line := self._answers.get(timeout=max(seconds, 0)):
                return str(json.loads(line))
        self.close()
        raise GaveUpError

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._questions.put(None)
        self._thread.join()


_idle: list[_Worker] = []
_idle_lock = Lock()


def stop_workers() -> None:
    """End the idle solver processes. They are started again when needed."""
    with _idle_lock:
        while _idle:
            _idle.pop().close()


class Solver:
    """One problem at a time, in SMT-LIB. Every method raises `GaveUpError` once the deadline has passed."""

    def __init__(self, worker: _Worker, seconds_left: SecondsLeft) -> None:
        self._worker, self.seconds_left = worker, seconds_left
        self._unsent = ""

    def load(self, script: str) -> None:
        """Start on a new problem."""
        self._unsent = f"(reset)\n{script}\n"

    def require(self, condition: str) -> None:
        self._unsent += f"(assert {condition})\n"

    def solve(self, wanted: Sequence[str] = (), given: str = "true", share: float = 1.0) -> dict[str, int] | None:
        """Values of the `wanted` names (true is 1) in a model where `given` also holds, or None if there is none.

        It gives up after `share` of the time that is left.
        """
        timeout_ms = int((self.seconds_left() - _GRACE_S) * share * 1000)
        if timeout_ms <= 0 or not self._worker.alive:
            raise GaveUpError
        commands = f"{self._unsent}(push)(assert {given})(set-option :timeout {timeout_ms})(check-sat)"
        self._unsent = "(pop)"
        verdict = self._worker.ask(commands, self.seconds_left()).strip()
        if verdict == "unsat":
            return None
        if verdict != "sat":
            raise GaveUpError
        text = self._worker.ask(f"(get-value ({' '.join(wanted)}))", self.seconds_left()) if wanted else ""
        values = re.findall(r"\((\w+) (true|false|\d+)\)", text)
        return {name: int(value) if value.isdecimal() else int(value == "true") for name, value in values}


@contextmanager
def solving(seconds_left: SecondsLeft) -> Iterator[Solver]:
    """A solver for this thread alone. Its process is kept for the next caller, as starting one takes a while."""
    with _idle_lock:
        worker = _idle.pop() if _idle else None
    if worker and not worker.alive:
        worker.close()
    if worker is None or not worker.alive:
        worker = _Worker()
        atexit.unregister(stop_workers)
        atexit.register(stop_workers)
    try:
        yield Solver(worker, seconds_left)
    finally:
        with _idle_lock:
            keep = worker.alive and len(_idle) < _IDLE_WORKERS
            if keep:
                _idle.append(worker)
        if not keep:
            worker.close()
