"""Writes files whole or not at all, and explains their errors. It is here because every package may import `koan`."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from koan.errors import InputError


@contextmanager
def file_errors(action: str, remedy: str, kind: type[InputError] = InputError) -> Iterator[None]:
    """Turns an `OSError` into the sentence "Cannot ACTION (the system's reason); REMEDY."."""
    try:
        yield
    except OSError as error:
        raise kind(f"Cannot {action} ({error.strerror}); {remedy}.") from None


@contextmanager
def atomic_file(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended well and all of it is on the disk.

    A failure or a power cut leaves the old file as it was. Raises `OSError`.
    """
    draft = path.parent / f".{secrets.token_hex(6)}.part"
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    sync(path.parent)


def sync(path: Path) -> None:
    """Waits until a file, or the names in a folder, are on the disk."""
    if not path.is_dir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        return
    with suppress(OSError):  # Not every file system lets a folder be synced.
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replaces a file's content in one step. Raises `OSError`."""
    with atomic_file(path, mode) as file:
        file.write(data)
