"""What the app has been told of the computer that it runs on."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from flask import current_app

EXTENSION = "zendo.machine"


@dataclass(frozen=True)
class Hotspot:
    name: str
    password: str
    address: str

    @classmethod
    def described_in(cls, environment: Mapping[str, str]) -> Self | None:
        """As the Pi's installer describes it. A password does not belong on a command line, which anyone can list."""
        values = [environment.get(f"ZENDO_HOTSPOT_{key}", "") for key in ("NAME", "PASSWORD", "ADDRESS")]
        return cls(*values) if all(values) else None


@dataclass(frozen=True)
class Machine:
    #: The socket of the privileged helper. Without one, the app can neither shut down nor set the clock.
    helper: Path | None = None
    photo_bytes: int | None = None
    hotspot: Hotspot | None = None


def machine() -> Machine:
    found: Machine = current_app.extensions[EXTENSION]
    return found
