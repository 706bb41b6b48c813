from concurrent.futures import CancelledError
from contextlib import closing
from threading import Event

import pytest

from companion.service.fair_pool import FairPool


class Jobs:
    """Jobs that note their turn, on a clock that only they move."""

    def __init__(self, threads):
        self.now, self.order, self.gate, self.held = 0.0, [], Event(), Event()
        self.pool = FairPool(threads, "test", lambda: self.now)

    def hold(self, owner):
        future = self.pool.submit(owner, lambda: self.held.set() or self.gate.wait(60))
        assert self.held.wait(60)
        return future

    def add(self, name, seconds=0.0):
        def job():
            self.order.append(name)
            self.now += seconds

        return self.pool.submit(name[0], job)


def test_owners_take_turns_and_one_whose_last_job_was_slow_goes_last():
    jobs = Jobs(1)
    with closing(jobs.pool):
        jobs.add("s0", 9).result()
        jobs.hold("held")
        futures = [jobs.add(name) for name in ("s1", "a1", "a2", "a3", "b1", "b2")]
        jobs.gate.set()
        for future in futures:
            future.result()
    assert jobs.order == ["s0", "a1", "b1", "a2", "b2", "a3", "s1"]


def test_an_owner_never_has_two_threads():
    jobs = Jobs(2)
    with closing(jobs.pool):
        jobs.hold("a")
        second = jobs.add("a2")
        jobs.add("b1").result()
        assert jobs.order == ["b1"]
        jobs.gate.set()
        second.result()


def test_a_failure_goes_to_its_caller_and_a_closed_pool_starts_nothing():
    pool = FairPool(1, "test")
    with pytest.raises(ZeroDivisionError):
        pool.submit("a", lambda: 1 / 0).result()
    assert pool.submit("a", lambda: 2).result() == 2
    pool.close()
    with pytest.raises(CancelledError):
        pool.submit("a", lambda: 3).result()
