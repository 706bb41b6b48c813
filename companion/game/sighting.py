"""A koan as it reached the game: from a picture, the editor or the rule engine."""

import hashlib
import json
import pickle
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

from companion.game.words import GRAPH_TERMS, PYRAMID_TERMS, Origin, Terms, new_id
from koan.graphs import Graph, describe_graph, graph_from_json, graph_to_json
from koan.questions import Ruling, weigh
from koan.reading import Reading, reading_from_json, reading_to_json
from koan.space import Poses
from koan.variants import AnyKoan, any_notation
from koan.words import Stone


class Facts(ABC):
    """What a koan is made of, as stored. It never changes, and is decoded only when needed."""

    terms: Terms

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._stored: Mapping[str, Any] | bytes = data

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Facts) and self.data == other.data)

    def __repr__(self) -> str:
        return f"Facts({self.data})"

    @cached_property
    def data(self) -> Mapping[str, Any]:
        stored = self._stored
        data: Mapping[str, Any] = pickle.loads(zlib.decompress(stored)) if isinstance(stored, bytes) else stored
        return data

    def pack(self) -> None:
        """Compresses the facts and drops all that was worked out from them, until they are next asked for."""
        stored = self._stored
        self.__dict__ = {"_stored": stored if isinstance(stored, bytes) else zlib.compress(pickle.dumps(stored))}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Facts":
        return _GraphFacts(data) if "graph" in data else _PyramidFacts(data)

    @staticmethod
    def of(reading: Reading) -> "Facts":
        return _PyramidFacts(reading_to_json(reading))

    @staticmethod
    def stated(koan: AnyKoan) -> "Facts":
        return (
            _GraphFacts({"graph": graph_to_json(koan)}) if isinstance(koan, Graph) else Facts.of(Reading.certain(koan))
        )

    def seen_from(self, bearing_deg: float | None) -> Self:
        """The same facts, to be drawn from the side that their photo was taken from."""
        return self if bearing_deg is None else type(self)({**self.data, "bearing_deg": bearing_deg})

    def without_answers(self) -> Self:
        """The same facts less the master's answers about space, which would show what the rule is about."""

        def bare(koan: Mapping[str, Any]) -> dict[str, Any]:
            return {
                key: [*map(bare, value)] if key == "alternatives" else value
                for key, value in koan.items()
                if key != "space"
            }

        data = bare(self.data)
        return self if data == self.data else type(self)(data)

    @property
    def bearing_deg(self) -> float | None:
        """The side to draw it from, as `koan.drawing` takes that. With None, the clearest side is drawn."""
        found = self.data.get("bearing_deg")
        return None if found is None else float(found)

    @property
    def reading(self) -> Reading | None:
        """The pieces with their doubts, or None for a kind of koan that is never in doubt."""
        return None

    @property
    def decoded(self) -> Reading | Graph:
        return self.reading or cast(Graph, self.koan)

    @property
    @abstractmethod
    def koan(self) -> AnyKoan:
        """The likeliest koan."""

    @property
    @abstractmethod
    def likeliest(self) -> dict[str, Any]:
        """The JSON of `koan`, with nothing of the alternatives."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """The likeliest koan in words, such as "small flat red, large blue"."""

    @cached_property
    def notation(self) -> str:
        return any_notation(self.koan)

    @cached_property
    def digest(self) -> str:
        """A hash of the likeliest koan, which says nothing of the alternatives."""
        shown = self.likeliest.get("pieces", self.likeliest)
        return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:10]


class _PyramidFacts(Facts):
    terms = PYRAMID_TERMS

    @cached_property
    def reading(self) -> Reading:
        return reading_from_json(self.data)

    @property
    def koan(self) -> AnyKoan:
        return self.reading.koan

    @property
    def likeliest(self) -> dict[str, Any]:
        return {"pieces": self.data["pieces"]}

    @cached_property
    def summary(self) -> str:
        return ", ".join(
            " ".join(word for word in (piece["size"], piece["orientation"], piece["colour"]) if word != "upright")
            for piece in self.data["pieces"]
        )


class _GraphFacts(Facts):
    terms = GRAPH_TERMS

    @cached_property
    def koan(self) -> Graph:
        return graph_from_json(self.data["graph"])

    @property
    def likeliest(self) -> dict[str, Any]:
        return dict(self.data["graph"])

    @cached_property
    def summary(self) -> str:
        return describe_graph(self.koan)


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
    `marker` is the stone seen beside it, which if `marker_in_doubt` may well be a neighbour's or no stone. `twin` is
    the koan of the log that it seems to be.

    `as_read` is what the picture said, once the facts have been revised. It is `regrouped` if the master has said where
    it ends. While that is unclear, `may_join` has the ids of the drafts that may be part of it, and `may_part` has the
    keys of each set of its pieces that may be a koan of their own.
    """

    id: str
    origin: Origin
    facts: Facts | None = None
    trusted: bool = False
    photo: str | None = None
    place: Place | None = None
    marker: Stone | None = None
    twin: str | None = None
    as_read: Facts | None = None
    regrouped: bool = False
    may_join: tuple[str, ...] = ()
    may_part: tuple[tuple[int, ...], ...] = ()
    marker_in_doubt: bool = False

    @classmethod
    def stated(cls, koan: AnyKoan, origin: Origin = Origin.EDITOR) -> Self:
        return cls(new_id(), origin, Facts.stated(koan), trusted=True)

    @property
    def reading(self) -> Reading | None:
        """None for a graph, which is never in doubt, and for a koan whose pieces are unknown."""
        return self.facts.reading if self.facts else None

    @property
    def public_facts(self) -> Facts | None:
        """The facts that everyone may see once the koan is called: none until they are trusted."""
        return self.facts.without_answers() if self.facts and self.trusted else None

    @property
    def first_reading(self) -> Reading | None:
        """The reading before any correction. Its poses are where the picture shows the pieces."""
        return self.as_read.reading if self.as_read else self.reading

    @property
    def plain_marker(self) -> Stone | None:
        """The stone that is beyond doubt beside it."""
        return None if self.marker_in_doubt else self.marker

    @property
    def may_be_new(self) -> bool:
        """Whether it is no koan of the log, and has no stone that is plainly its own."""
        return not self.twin and not self.plain_marker

    @property
    def is_corrected(self) -> bool:
        """Whether a person has put work into the reading of its picture."""
        return bool(self.as_read) or self.regrouped

    def revised(self, facts: Facts, confirmed: bool = False) -> Self:
        """This koan with other facts, which are still drawn from its photo's side."""
        return replace(
            self,
            facts=facts.seen_from(self.facts.bearing_deg if self.facts else None),
            trusted=self.trusted or confirmed,
            as_read=(self.as_read or self.facts) if self.place else None,
        )

    def weigh(self, test: Callable[[AnyKoan], bool], as_drawn: bool = False) -> Ruling | None:
        """Whether it passes a test, and whether that is certain. None if nothing is known of it.

        Unless it is taken `as_drawn`, a picture's directions and distances stay rough once the drawing is confirmed.
        """
        if not self.facts:
            return None
        poses = Poses.AS_DRAWN if as_drawn else Poses.ROUGH if self.origin is Origin.PICTURE or self.place else None
        return weigh(self.reading, test, poses) if self.reading else Ruling(test(self.facts.koan), certain=True)


@dataclass(frozen=True)
class PlacedStone:
    """A marking stone on the table."""

    stone: Stone
    position_mm: tuple[float, float]


@dataclass(frozen=True)
class Overview:
    """A whole picture of the table. It may show koans that have not been called, so only the master sees it.

    `camera` is its calibration, given or estimated, as a calibration file has it. It is `watched` if the table's own
    camera took it. `supply` has the groups of spare pieces, which are no koans unless the master takes one.
    """

    id: str
    size_px: tuple[int, int]
    camera: dict[str, Any] | None = None
    calibrated: bool = False
    watched: bool = False
    stones: tuple[PlacedStone, ...] = ()
    supply: tuple[Sighting, ...] = ()

    def shows(self, koan: Sighting) -> bool:
        """Whether the koan's place is on this picture. The table's camera gives a new place only to what changes."""
        return bool(koan.place and (koan.place.picture == self.id or (self.watched and koan.place.calibrated)))
