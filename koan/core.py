"""A koan as the game sees it: pieces and the facts about them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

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


#: The relations by which one piece is built on another.
BUILT_ON = (Relation.STACKED_ON, Relation.RESTS_ON, Relation.INSIDE)


class SpaceWord(StrEnum):
    """A kind of fact about direction or distance. `koan.space` finds them."""

    SAME_WAY = "same_way"
    OPPOSITE_WAYS = "opposite_ways"
    RIGHT_ANGLES = "right_angles"
    TIP_TO_TIP = "tip_to_tip"
    #: The first piece is between the other two.
    BETWEEN = "between"
    #: The first two pieces are closer to each other than the last two are.
    CLOSER = "closer"
    IN_LINE = "in_line"


class SpaceFact(NamedTuple):
    """A word said of some pieces. Of a line, it says that at `least` so many of them are in one."""

    word: SpaceWord
    pieces: tuple[int, ...]
    least: int = 0

    def normalised(self) -> "SpaceFact":
        """The same fact, with pieces in order wherever their order means nothing."""
        cut = {SpaceWord.BETWEEN: 1, SpaceWord.CLOSER: 2}.get(self.word, 0)
        return self._replace(pieces=(*sorted(self.pieces[:cut]), *sorted(self.pieces[cut:])))

    @property
    def code(self) -> str:
        """How it is stored and sent, such as "between 1 0 2", or "in_line 3 of 0 1 2 4"."""
        return " ".join([self.word, *([f"{self.least} of"] if self.least else []), *map(str, self.pieces)])

    @classmethod
    def from_code(cls, code: str) -> "SpaceFact | None":
        """The inverse of `code`, or None for any other text."""
        if not (found := re.fullmatch(r"(\w+)(?: ([1-9]\d{0,2}) of)?((?: \d{1,9}){2,999})", code, re.ASCII)):
            return None
        word, least, pieces = found[1], int(found[2] or 0), tuple(map(int, found[3].split()))
        if word == SpaceWord.IN_LINE:
            fits = 0 < least <= len(pieces) == len({*pieces})
        else:
            fits = word in list(SpaceWord) and not least and len(pieces) == {"between": 3, "closer": 4}.get(word, 2)
        return cls(SpaceWord(word), pieces, least).normalised() if fits else None


@dataclass(frozen=True)
class Piece:
    """One piece's facts. Other pieces are named by their index in the koan.

    The facts are what counts. They usually follow from `pose` (see `koan.geometry`), but a master may overrule them.
    With `pose_unsure`, where it stands and which way it is turned are only the app's guess.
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
    pose_unsure: bool = field(default=False, compare=False)

    def related(self, relation: Relation) -> frozenset[int]:
        if relation is Relation.STACKED_ON:
            return frozenset() if self.stacked_on is None else frozenset({self.stacked_on})
        others: frozenset[int] = getattr(self, relation)
        return others

    def renumbered(self, new: Mapping[int, int]) -> "Piece":
        """This piece, with the others under their `new` indices. Its relations with any that have none are dropped."""
        seat = None if self.stacked_on is None else new.get(self.stacked_on)
        rests_on, inside, points_at, touches = (
            frozenset([new[i] for i in others if i in new])
            for others in (self.rests_on, self.inside, self.points_at, self.touches)
        )
        own = self.colour, self.size, self.orientation, self.grounded
        return Piece(*own, seat, rests_on, inside, points_at, touches, self.pose, self.pose_unsure)

    @property
    def solid(self) -> Solid | None:
        return None if self.pose is None else Solid(self.colour, self.size, self.pose)


@dataclass(frozen=True)
class Koan:
    """One or more pieces. Raises `ImpossibleKoanError` if it has none, or a relation names no other piece.

    `answers` are what the master has said of its facts of space. They show what the rule is about, so are secret.
    """

    pieces: tuple[Piece, ...]
    answers: frozenset[tuple[SpaceFact, bool]] = field(default=frozenset(), repr=False)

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

    def only(self, indices: Iterable[int]) -> "Koan":
        """The koan of some of these pieces, with their poses and the facts among them."""
        new = {old: new for new, old in enumerate(indices)}
        return Koan(tuple(self.pieces[index].renumbered(new) for index in new))

    def groups(self, relations: Iterable[Relation] = BUILT_ON) -> list[list[int]]:
        """The pieces, in the groups that some relations link: by default, those that cannot be taken apart."""
        pairs = ((i, j) for relation in relations for i, piece in enumerate(self) for j in piece.related(relation))
        return connected_groups(len(self), pairs)


def side_by_side(koans: Iterable[Koan]) -> Koan:
    """One koan of several, in order, with no fact between any two of them."""
    pieces: list[Piece] = []
    for koan in koans:
        new = {index: index + len(pieces) for index in range(len(koan))}
        pieces += [piece.renumbered(new) for piece in koan]
    return Koan(tuple(pieces))


def connected_groups(count: int, pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The numbers below `count`, in the groups that pairs link directly or through others. All are in order."""
    groups = [[index] for index in range(count)]
    for a, b in pairs:
        if groups[a] is not groups[b]:
            merged = sorted(groups[a] + groups[b])
            groups = [merged if index in merged else group for index, group in enumerate(groups)]
    return [group for index, group in enumerate(groups) if group[0] == index]
