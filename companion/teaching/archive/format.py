"""What is in an archive. Every later release must read these: give a new field a default, or raise `VERSION`."""

from dataclasses import dataclass, field
from typing import Any

from cattrs.preconf.json import make_converter

from koan.errors import InputError

FORMAT = "zendo-companion archive"
VERSION = 1
MANIFEST = "archive.json"

MAX_BYTES = 2**30
MAX_UNPACKED_BYTES = 2 * MAX_BYTES
MAX_FILES = 100_000
#: A log takes several times its size once it is in memory, and a Pi may have only 2 GB.
MAX_LOG_BYTES = 48 * 2**20
#: For a photo, a lesson or the manifest.
MAX_FILE_BYTES = 16 * 2**20
MAX_STEPS = 50_000

converter = make_converter()


class ArchiveError(InputError):
    """The archive was refused whole: nothing of it was imported, or written."""


@dataclass(frozen=True)
class Manifest:
    """An archive's list of contents. `notes` say what was left out, and why."""

    format: str
    version: int
    made_at: str
    tables: tuple[str, ...]
    lessons: tuple[str, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class PackedStep:
    number: int
    made_at: str
    role: str
    undoable: bool
    events: list[dict[str, Any]]


@dataclass(frozen=True)
class PackedTable:
    """A table in an archive. `players` are names by id, with no devices, which mean nothing to another install."""

    name: str
    opened_at: str
    steps: list[PackedStep]
    players: dict[str, str] = field(default_factory=dict)
    photos: tuple[str, ...] = ()


def table_path(code: str) -> str:
    return f"tables/{code}.json"


def lesson_path(code: str) -> str:
    return f"lessons/{code}.json"


def photo_path(code: str, photo: str) -> str:
    return f"photos/{code}/{photo}.jpg"


def megabytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MB"
