"""A koan as it reached the game: from a picture, the editor or the rule engine."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from companion.game.words import Origin, new_id
from koan.core import Koan
from koan.reading import Reading, reading_from_json, reading_to_json
from koan.words import Stone


@dataclass(frozen=True)
class Facts:
    """A reading in its stored form. It is decoded only when needed, since most of a long game's never are again."""

    data: Mapping[str, Any]

    @classmethod
    def of(cls, reading: Reading) -> Self:
        return cls(reading_to_json(reading))

    @cached_property
    def reading(self) -> Reading:
        return reading_from_json(self.data)

    @cached_property
    def summary(self) -> str:
        """The likeliest pieces in words, such as "small flat red, large blue"."""
        return ", ".join(
            " ".join(word for word in (piece["size"], piece["orientation"], piece["colour"]) if word != "upright")
            for piece in self.data["pieces"]
        )

    @cached_property
    def digest(self) -> str:
        """Changes when the likeliest pieces do, and says nothing of the alternatives."""
        return hashlib.sha256(json.dumps(self.data["pieces"], sort_keys=True).encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Place:
    """Where in which picture a koan was seen. `box_px` is (left, top, right, bottom)."""

    picture: str
    box_px: tuple[int, int, int, int]
    calibrated: bool = False


@dataclass(frozen=True)
class Sighting:
    """One koan, before any stone is recorded for it.

    It is `trusted` if its reading was sure from the start or the master has confirmed all of it. Answering a question
    never makes it so, because a drawing that then appeared would tell the students that the detail mattered.
    `marker` is the stone seen beside it, and `twin` the koan of the log that it seems to be.
    """

    id: str
    origin: Origin
    facts: Facts | None = None
    trusted: bool = False
    photo: str | None = None
    place: Place | None = None
    marker: Stone | None = None
    twin: str | None = None

    @classmethod
    def stated(cls, koan: Koan, origin: Origin = Origin.EDITOR) -> Self:
        return cls(new_id(), origin, Facts.of(Reading.certain(koan)), trusted=True)

    @property
    def reading(self) -> Reading | None:
        return self.facts.reading if self.facts else None


@dataclass(frozen=True)
class Overview:
    """A whole picture of the table. It may show koans that have not been called, so only the master sees it.

    `camera` is its calibration, given or estimated, as a calibration file has it.
    """

    id: str
    size_px: tuple[int, int]
    camera: dict[str, Any] | None = None
