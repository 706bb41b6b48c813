"""A koan as it reached the game: from a picture, the editor or the rule engine."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from companion.game.words import Origin, new_id
from koan.graphs import Graph, describe_graph, graph_from_json, graph_to_json
from koan.questions import Ruling, weigh
from koan.reading import Reading, reading_from_json, reading_to_json
from koan.variants import AnyKoan, any_notation
from koan.words import Stone


@dataclass(frozen=True)
class Facts:
    """A reading, or a graph, as it is stored. It is decoded only when needed: most of a long game's never are again."""

    data: Mapping[str, Any]

    @classmethod
    def of(cls, reading: Reading) -> Self:
        return cls(reading_to_json(reading))

    @classmethod
    def stated(cls, koan: AnyKoan) -> Self:
        return cls({"graph": graph_to_json(koan)}) if isinstance(koan, Graph) else cls.of(Reading.certain(koan))

    @cached_property
    def graph(self) -> Graph | None:
        return graph_from_json(self.data["graph"]) if "graph" in self.data else None

    @property
    def koan(self) -> AnyKoan:
        """The graph, or the likeliest pyramids."""
        return self.graph or self.reading.koan

    @property
    def likeliest(self) -> dict[str, Any]:
        """The JSON of `koan`, with nothing of the alternatives."""
        return dict(self.data["graph"]) if "graph" in self.data else {"pieces": self.data["pieces"]}

    @cached_property
    def notation(self) -> str:
        return any_notation(self.koan)

    @cached_property
    def reading(self) -> Reading:
        """Of pyramids only."""
        return reading_from_json(self.data)

    @cached_property
    def summary(self) -> str:
        """The likeliest pieces in words, such as "small flat red, large blue"."""
        if self.graph:
            return describe_graph(self.graph)
        return ", ".join(
            " ".join(word for word in (piece["size"], piece["orientation"], piece["colour"]) if word != "upright")
            for piece in self.data["pieces"]
        )

    @cached_property
    def digest(self) -> str:
        """Changes when the likeliest pieces do, and says nothing of the alternatives."""
        shown = self.data.get("graph") or self.data["pieces"]
        return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:10]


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
    def stated(cls, koan: AnyKoan, origin: Origin = Origin.EDITOR) -> Self:
        return cls(new_id(), origin, Facts.stated(koan), trusted=True)

    @property
    def reading(self) -> Reading | None:
        """None for a graph, which is never in doubt, and for a koan whose pieces are unknown."""
        return self.facts.reading if self.facts and not self.facts.graph else None

    def weigh(self, test: Callable[[AnyKoan], bool]) -> Ruling | None:
        """Whether it passes a test, and whether that is certain. None if nothing is known of it."""
        if not self.facts:
            return None
        return Ruling(test(self.facts.graph), certain=True) if self.facts.graph else weigh(self.facts.reading, test)


@dataclass(frozen=True)
class Overview:
    """A whole picture of the table. It may show koans that have not been called, so only the master sees it.

    `camera` is its calibration, given or estimated, as a calibration file has it.
    """

    id: str
    size_px: tuple[int, int]
    camera: dict[str, Any] | None = None
