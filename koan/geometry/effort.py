"""Counts the measurements that geometry makes, so that a caller can stop work that is taking too many.

Every search, edit and drawing spends most of its time in those, at about 0.1 ms each.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_counter: ContextVar[Callable[[int], None] | None] = ContextVar("counter", default=None)


@contextmanager
def counted(by: Callable[[int], None]) -> Iterator[None]:
    """Tells `by` of the measurements that this thread makes in the block. It may raise, to end the work."""
    token = _counter.set(by)
    try:
        yield
    finally:
        _counter.reset(token)


def count(measurements: int = 1) -> None:
    if counter := _counter.get():
        counter(measurements)
