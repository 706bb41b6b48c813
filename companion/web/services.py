"""What the views work with, made once for each app."""

import threading
from contextlib import ExitStack
from dataclasses import dataclass, field

from flask import current_app

from companion.service.guess_jobs import Adviser
from companion.service.recognition_lock import Turnstile
from companion.service.tables import Memo, Tables
from companion.store.records import Store
from companion.web.http.limits import Limits, Throttle
from vision.reader import Reader as Reader


@dataclass
class Services:
    """`address` is where phones can reach the server, for when a page was itself opened as localhost."""

    store: Store
    reader: Reader
    limits: Limits
    demo: bool
    address: str | None
    throttle: Throttle = field(default_factory=Throttle)
    adviser: Adviser = field(default_factory=Adviser)
    demo_readings: Memo = field(default_factory=Memo)
    #: Whatever runs in the background says here how it is stopped.
    stopping: ExitStack = field(default_factory=ExitStack)

    def __post_init__(self) -> None:
        self.tables = Tables(self.store, self.limits.tables)
        self.reading = Turnstile(self.limits.reading_wait_s)
        self.watchers = threading.BoundedSemaphore(self.limits.watchers)

    def close(self) -> None:
        self.stopping.close()
        self.tables.close()
        self.adviser.close()


def services() -> Services:
    found: Services = current_app.extensions["zendo"]
    return found
