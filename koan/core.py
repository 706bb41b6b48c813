"""A koan as the game sees it: pieces and the facts about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from koan.errors import ImpossibleKoanError
from koan.solid import Pose, Solid
from koan.words import Colour, Orientation, Size


class Relation(StrEnum):
    """A fact about two pieces. Each value names the `Piece` field, and the JSON key, that holds it."""

    STACKED_ON = "stacked_on"
    RESTS_ON = "rests_on"
    INSIDE = "inside"
    POINTS_AT = "points_at"
    TOUCHES = "touches"


@dataclass(frozen=True)
class Piece:
    """One piece's facts. Other pieces are named by their index in the koan.

    The facts are what counts. They usually follow from `pose` (see `koan.geometry`), but a master may overrule them.
    """

    colour: Colour
    size: Size
    orientation: Orientation = Orientation.UPRIGHT
    grounded: bool = True
    stacked_on: int | None = None
    rests_on: frozenset[int] = frozenset()
    inside: frozenset[int] = frozenset()
    points_at: frozenset[int] = frozenset()
    touches: frozenset[int] = frozenset()
    pose: Pose | None = None

    def related(self, relation: Relation) -> frozenset[int]:
        if relation is Relation.STACKED_ON:
            return frozenset() if self.stacked_on is None else frozenset({self.stacked_on})
        others: frozenset[int] = getattr(self, relation)
        return others

    @property
    def solid(self) -> Solid | None:
        return None if self.pose is None else Solid(self.colour, self.size, self.pose)


@dataclass(frozen=True)
class Koan:
    """One or more pieces. Raises `ImpossibleKoanError` if it has none, or a relation names no other piece."""

    pieces: tuple[Piece, ...]

    def __post_init__(self) -> None:
        if not self.pieces:
            raise ImpossibleKoanError("A koan needs at least one piece; add one.")
        for index, piece in enumerate(self.pieces):
            for relation in Relation:
                if any(other == index or not 0 <= other < len(self.pieces) for other in piece.related(relation)):
                    raise ImpossibleKoanError(
                        f"The {piece.size} {piece.colour} piece's {relation} must name other pieces of the same koan."
                    )

    def __len__(self) -> int:
        return len(self.pieces)

    def __iter__(self) -> Iterator[Piece]:
        return iter(self.pieces)

    @property
    def solids(self) -> tuple[Solid, ...] | None:
        """The pieces in space, or None unless every one has a pose."""
        solids = tuple(solid for piece in self.pieces if (solid := piece.solid))
        return solids if len(solids) == len(self.pieces) else None
