"""Work that is done in the background at intervals."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from companion.failures import failures_logged


@contextmanager
def periodically(work: Callable[[], object], every_s: float, name: str, at_once: bool = False) -> Iterator[None]:
    """Calls `work` in a thread of that name after each interval, and first `at_once`. Leaving waits for the thread."""
    stopping = threading.Event()

    def repeat() -> None:
        is_due = at_once
        while is_due or not stopping.wait(every_s):
            is_due = False
            with failures_logged(f"The background work on {name}"):
                work()

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
