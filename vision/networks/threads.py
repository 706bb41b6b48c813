"""Runs batches on the other cores while the calling thread goes on with Python's part of the work."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

_Result = TypeVar("_Result")

# On a Pi's four cores, a fourth thread gains little and stalls whenever anything else runs.
THREADS = min(3, os.cpu_count() or 1)


def in_background(jobs: Iterable[Callable[[], _Result]]) -> Iterator[_Result]:
    """Starts each job as it is made, `THREADS` at a time, and gives their results in order as they are asked for.

    The threads end with the jobs. `ThreadPoolExecutor` would refuse them once a program's main thread had ended.
    """
    waiting: queue.SimpleQueue[tuple[Callable[[], _Result], Future[_Result]] | None] = queue.SimpleQueue()
    results: deque[Future[_Result]] = deque()

    def work() -> None:
        for job, result in iter(waiting.get, None):
            try:
                result.set_result(job())
            except Exception as error:
                result.set_exception(error)

    try:
        for job in jobs:
            results.append(Future())
            waiting.put((job, results[-1]))
            if len(results) <= THREADS:
                threading.Thread(target=work, name="network").start()
    finally:
        for _ in range(THREADS):
            waiting.put(None)
    # A result that has been given is kept no longer.
    return (results.popleft().result() for _ in range(len(results)))
