"""Talking to Z3 in a worker process, which is killed if it overruns the caller's deadline."""

import atexit
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread

from companion.rules.budget import SecondsLeft

# Z3 is asked to stop this long before the deadline, so that its process seldom has to be killed.
_GRACE_S = 0.15
_IDLE_WORKERS = 2
# A deadline can be brought forward, as when the server is stopping, so it is asked for again this often.
_POLL_S = 0.1
# Options outlive a reset, so the one that bears on problems with no quantifier is set afresh for each.
_USUAL = {"auto_config": "true"}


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
        """Passes on questions and answers, off the caller's thread, since both writing and reading can block."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError), self._process.stdout as answers, self._process.stdin as questions:
            for question in iter(self._questions.get, None):
                print(json.dumps(question), file=questions, flush=True)
                self._answers.put(answers.readline())
        self._answers.put("")

    def ask(self, commands: str, seconds_left: SecondsLeft) -> str:
        self._questions.put(commands)
        while (seconds := seconds_left()) > 0:
            with suppress(Empty):
                if line := self._answers.get(timeout=min(seconds, _POLL_S)):
                    return str(json.loads(line))
                break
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
        self._worker = worker
        self.seconds_left = seconds_left
        self._unsent = ""

    def load(self, script: str, options: Mapping[str, str] | None = None) -> None:
        """Start on a new problem, with any of Z3's `smt` options."""
        settings = "".join(f"(set-option :smt.{name} {value})" for name, value in {**_USUAL, **(options or {})}.items())
        self._unsent = f"(reset){settings}\n{script}\n"

    def require(self, condition: str) -> None:
        self._unsent += f"(assert {condition})\n"

    def solve(
        self, wanted: Sequence[str] = (), given: str = "true", share: float = 1.0, effort: int = 0
    ) -> dict[str, int] | None:
        """Values of the `wanted` names (true is 1) in a model where `given` also holds, or None if there is none.

        It gives up after `share` of the time that is left, or after any `effort`, in Z3's own count of work.
        """
        timeout_ms = int((self.seconds_left() - _GRACE_S) * share * 1000)
        if timeout_ms <= 0 or not self._worker.alive:
            raise GaveUpError
        limits = f"(set-option :timeout {timeout_ms})(set-option :rlimit {effort})"
        commands = f"{self._unsent}(push)(assert {given}){limits}(check-sat)(set-option :rlimit 0)"
        self._unsent = "(pop)"
        verdict = self._worker.ask(commands, self.seconds_left).strip()
        if verdict == "unsat":
            return None
        if verdict != "sat":
            raise GaveUpError
        text = self._worker.ask(f"(get-value ({' '.join(wanted)}))", self.seconds_left) if wanted else ""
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
