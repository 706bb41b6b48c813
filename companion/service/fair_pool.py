"""A pool of threads at which tables take turns."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

_T = TypeVar("_T")
#: A job that takes longer than this sends its table to the back.
_SLOW_S = 1.5


class FairPool:
    """Runs one job at a time for each owner. Owners whose last job was slow wait until no other is waiting.

    So however many slow jobs there are, a quick owner waits only for one of those that are running to end.
    """

    def __init__(self, threads: int, name: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._pool = ThreadPoolExecutor(threads, name)
        self._clock = clock
        self._waiting: dict[Hashable, deque[tuple[Callable[[], Any], Future[Any]]]] = {}
        self._running: set[Hashable] = set()
        self._slow: set[Hashable] = set()
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, owner: Hashable, job: Callable[[], _T]) -> Future[_T]:
        """The future is cancelled if the pool is closed before the job starts."""
        future: Future[_T] = Future()
        with self._lock:
            if self._closed:
                future.cancel()
            else:
                self._waiting.setdefault(owner, deque()).append((job, future))
                self._pool.submit(self._serve)
        return future

    def close(self) -> None:
        """Waits for the jobs that are running."""
        with self._lock:
            self._closed = True
            waiting = self._waiting
            self._waiting = {}
        for jobs in waiting.values():
            for _, future in jobs:
                future.cancel()
        self._pool.shutdown(cancel_futures=True)

    def _serve(self) -> None:
        while True:
            with self._lock:
                ready = [owner for owner in self._waiting if owner not in self._running]
                if not ready:
                    return
                owner = min(ready, key=self._slow.__contains__)
                job, future = self._waiting[owner].popleft()
                if not self._waiting[owner]:
                    del self._waiting[owner]
                self._running.add(owner)
            started = self._clock()
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
            with self._lock:
                self._running.remove(owner)
                (self._slow.add if self._clock() - started > _SLOW_S else self._slow.discard)(owner)
                if owner in self._waiting:
                    self._waiting[owner] = self._waiting.pop(owner)
