"""A lesson's clock, and the step of its plan that it has reached. Times are ISO 8601 text, as they are stored."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

#: A clock that has run for longer than this was left on after the bell, or the computer's own was set meanwhile.
_LONGEST_S = 3 * 3600


@dataclass(frozen=True)
class Clock:
    """The seconds spent on the lesson and on its `step`, from 1, up to `since`, which is None while it is stopped."""

    step: int = 1
    lesson_s: int = 0
    step_s: int = 0
    since: str | None = None

    def at(self, now: str) -> Self:
        """The clock with its time counted up to now."""
        if not self.since:
            return self
        passed_s = int((datetime.fromisoformat(now) - datetime.fromisoformat(self.since)).total_seconds())
        if not 0 <= passed_s <= _LONGEST_S:
            return replace(self, since=None)
        return replace(self, lesson_s=self.lesson_s + passed_s, step_s=self.step_s + passed_s, since=now)

    def started(self, now: str) -> Self:
        return self if self.at(now).since else replace(self, since=now)

    def stopped(self, now: str) -> Self:
        return replace(self.at(now), since=None)

    def on_step(self, step: int, now: str) -> Self:
        return self if step == self.step else replace(self.at(now), step=step, step_s=0)
