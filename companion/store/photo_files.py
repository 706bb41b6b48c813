"""Each photo is a file of its own, so that damage to one costs only that one, and nothing has to read them all.

A file is on the disk before the database lists it, and is deleted once it no longer does.
"""

import hashlib
import io
import re
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import JpegImagePlugin

from companion.store.errors import translate_sqlite_errors
from koan.files import sync, write_atomically

FOLDER = "photos"
#: Far more than the 2,400 pixels square that the app saves at most.
MOST_PIXELS = 4096**2
#: What photos past their allowance must leave free, for the games and their backups.
SPARE_BYTES = 10**9
_PLAIN = "[0-9A-Z]{6}|[0-9a-f]{16}"
_OWN_FILE = rf"({_PLAIN})\.jpg|\.\w+\.part"


class PhotoFiles:
    """The photos' folder. Hold `lock` from writing a file until it is listed, and while deleting unlisted ones."""

    def __init__(self, data: Path) -> None:
        self.lock = threading.RLock()
        #: How many bytes the host has allowed for photos, if there is a limit.
        self.allowance: int | None = None
        self.folder = data / FOLDER

    def path(self, code: str, photo: str) -> Path:
        return self.folder / _name(code) / _file_name(photo)

    def read(self, code: str, photo: str) -> bytes | None:
        """A photo's JPEG, or None if it is missing, or too damaged to be shown, cropped or exported."""
        try:
            jpeg = self.path(code, photo).read_bytes()
            with JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg)) as image:
                if image.width * image.height > MOST_PIXELS or not jpeg.endswith(b"\xff\xd9"):
                    return None
                image.draft(None, (1, 1))
                image.load()
        except (OSError, SyntaxError, ValueError):
            return None
        return jpeg

    def write(self, code: str, photos: Iterable[tuple[str, bytes]]) -> None:
        """Writes each photo durably. Raises `StoreError`."""
        with translate_sqlite_errors():
            for photo, jpeg in photos:
                if not (path := self.path(code, photo)).parent.exists():
                    path.parent.mkdir(parents=True)
                    sync(self.folder)
                    sync(self.folder.parent)
                write_atomically(path, jpeg)

    def is_short(self) -> bool:
        with translate_sqlite_errors():
            return shutil.disk_usage(self.folder.parent).free < SPARE_BYTES

    def keep_only(self, code: str, photos: Collection[str]) -> None:
        """Deletes a table's other files. Raises `StoreError`."""
        with translate_sqlite_errors():
            _delete(_unlisted(self.folder / _name(code), photos))

    def delete_unlisted(self, listed: Mapping[str, Collection[str]]) -> None:
        """Deletes the files that are not `listed`. Raises `StoreError`."""
        with translate_sqlite_errors():
            _delete(self.unlisted(listed))

    def unlisted(self, listed: Mapping[str, Collection[str]]) -> Iterator[Path]:
        """The files that are not among the photos `listed` by table."""
        folders = {_name(code): photos for code, photos in listed.items()}
        for folder in list(self.folder.iterdir()) if self.folder.is_dir() else ():
            yield from _unlisted(folder, folders.get(folder.name, ()))


def photos_listed(read: Callable[[str], Iterable[Any]]) -> dict[str, list[str]]:
    """The ids of each table's photos, in the database that `read` queries."""
    listed = defaultdict(list)
    for code, photo in read("SELECT table_code, id FROM photos"):
        listed[code].append(photo)
    return listed


def _unlisted(folder: Path, photos: Collection[str]) -> list[Path]:
    """The app's other files in a table's folder. Someone may have put files of their own there too."""
    if not folder.is_dir() or not re.fullmatch(_PLAIN, folder.name):
        return []
    kept = set(map(_file_name, photos))
    return [path for path in folder.iterdir() if path.name not in kept and re.fullmatch(_OWN_FILE, path.name)]


def _delete(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink()
        with suppress(OSError):
            path.parent.rmdir()


def _file_name(photo: str) -> str:
    return f"{_name(photo)}.jpg"


def _name(key: str) -> str:
    """The app's own codes and ids name their files. An archive may bring others, which no disk need accept."""
    return key if re.fullmatch(_PLAIN, key) else hashlib.sha256(key.encode()).hexdigest()[:16]
