"""Keeps the photos within a set size. They are nearly all of what a game takes on the disk."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from werkzeug.exceptions import NotFound

from companion.store.errors import StoreError
from companion.web.api.host import erase_photos_of
from companion.web.services import Services

_PERIOD_S = 300


@contextmanager
def kept(services: Services, most_bytes: int) -> Iterator[None]:
    """Trims at once, and then every few minutes."""
    ended = threading.Event()

    def keep() -> None:
        while True:
            with suppress(StoreError):  # The pages report a failing disk.
                trim(services, most_bytes)
            if ended.wait(_PERIOD_S):
                return

    thread = threading.Thread(target=keep, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def trim(services: Services, most_bytes: int) -> list[str]:
    """Erases the photos of the tables played longest ago until the rest fit, and gives those tables' codes.

    Logs and drawings stay, and so do the photos of the table played last.
    """
    sizes, erased = services.store.photo_bytes(), []
    excess = sum(sizes.values()) - most_bytes
    for code in list(sizes)[:-1]:
        if excess <= 0:
            break
        # A table may have been deleted meanwhile, or have a log that cannot be read.
        with suppress(NotFound, StoreError):
            if table := services.tables.find(code):
                erase_photos_of(table)
                erased.append(code)
                excess -= sizes[code]
    if erased:
        services.store.database.scrub()
    return erased
