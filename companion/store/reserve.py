"""Space held back on the disk. Deleting from SQLite takes room, so without it a full disk could never be cleared."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FILE_NAME = "reserve"
#: Enough to move a write-ahead log of 4 MB, and the picture that overfilled it, into the database.
BYTES = 16 * 2**20
_BLOCK = 2**16


def fill(folder: Path) -> None:
    """Holds back as much as there is room for. The bytes are random, since some disks compress."""
    with suppress(OSError), (folder / FILE_NAME).open("ab", buffering=0) as file:
        while file.tell() < BYTES and file.write(os.urandom(min(_BLOCK, BYTES - file.tell()))):
            pass


def is_short(folder: Path, wanted_bytes: int = 0) -> bool:
    try:
        return shutil.disk_usage(folder).free < wanted_bytes + BYTES
    except OSError:
        return False


@contextmanager
def release_reserve(folder: Path) -> Iterator[None]:
    """Frees the space for a while, if the disk is short of it. What is left is taken back, before a game can use it."""
    was_held = (path := folder / FILE_NAME).exists()
    if was_held and is_short(folder):
        with suppress(OSError):
            path.unlink()
    try:
        yield
    finally:
        if was_held:
            fill(folder)
