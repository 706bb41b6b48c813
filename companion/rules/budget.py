"""Limits on the work of judging koans, so that no rule or guess can hold up a thread.

A step is one part of a rule tried on one thing, about 0.2 microseconds. Steps are counted and not timed, so whether
a koan can be judged does not depend on the machine.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeAlias

from companion.rules.errors import TooCostlyError

#: How long is left before an answer is due. The caller owns the clock.
SecondsLeft: TypeAlias = Callable[[], float]

#: For one rule on one koan. Four named pieces that each range over 30 take about a tenth of this.
MAX_STEPS = 2_000_000
#: For all the koans that one request, or one look over a table, judges.
MAX_SHARED_STEPS = 6_000_000
#: A verdict that takes no more is not charged to a shared budget, so a costly rule never crowds out an ordinary one.
FREE_STEPS = 1_000


@dataclass
class _Budget:
    steps: float
    seconds_left: SecondsLeft | None


_shared: ContextVar[tuple[_Budget, ...]] = ContextVar("shared", default=())


@contextmanager
def shared_budget(steps: float = MAX_SHARED_STEPS, seconds_left: SecondsLeft | None = None) -> Iterator[None]:
    """Makes all the judging within it share a number of steps and a deadline. Any outer budget still applies."""
    token = _shared.set((*_shared.get(), _Budget(steps, seconds_left)))
    try:
        yield
    finally:
        _shared.reset(token)


def deadline(seconds_left: SecondsLeft) -> AbstractContextManager[None]:
    """Stops the judging within it once time is up."""
    return shared_budget(math.inf, seconds_left)


def charge(before: int, after: int) -> None:
    """Notes that the steps of one verdict have gone from `before` to `after`. Raises `TooCostlyError`."""
    if after > MAX_STEPS:
        raise TooCostlyError
    if lots := after // FREE_STEPS - before // FREE_STEPS:
        for budget in _shared.get():
            budget.steps -= lots * FREE_STEPS
            if budget.steps < 0 or (budget.seconds_left and budget.seconds_left() <= 0):
                raise TooCostlyError
