"""A pyramid koan's facts, in the form that the evaluator reads."""

from collections.abc import Iterable
from functools import cached_property

from companion.rules.errors import TooCostlyError
from companion.rules.logic import Formula, Link, Trait, is_measured, primitives
from companion.rules.logic.evaluate import Unsure, World, bits, mask
from companion.rules.pyramids import words
from koan.core import Koan, Relation, SpaceFact, SpaceWord
from koan.geometry.heights import higher_than, partly_inside
from koan.posing.stated import solids_as_stated
from koan.space import Poses, Space
from koan.space.outcomes import DoubtedKoan, OpenFactError
from koan.words import Colour, Orientation, Size

#: A larger koan has too many pairs and threes to measure. A koan that is given by hand has at most 30 pieces.
MOST_MEASURED = 36
#: The values, in the order in which they are numbered after a koan's pieces.
VALUES = tuple(value for aspect in words.ASPECTS for value in aspect.values)
_PLACES = {value.name: place for place, value in enumerate(VALUES)}
_SPACE_WORDS = {word.value: word for word in SpaceWord}
_MEMBERSHIP = {aspect.member: aspect for aspect in words.ASPECTS}


def needs_poses(formula: Formula) -> bool:
    """Whether a koan's poses can change the verdict, and not only its facts."""
    return is_measured(formula) or not primitives(formula).isdisjoint((words.HIGHER, words.PARTLY_INSIDE))


class KoanWorld(World):
    """A pyramid koan as the logic sees it. A rule ranges over the colours in play, and any others that it has."""

    koan: Koan

    def __init__(self, koan: Koan, colours: Iterable[Colour]) -> None:
        super().__init__(len(koan), len(koan) + len(VALUES))
        self.koan = koan
        self.is_doubted = isinstance(koan, DoubtedKoan)
        self._colours = colours

    @cached_property
    def _space(self) -> Space:
        if self.size > MOST_MEASURED:
            raise TooCostlyError
        return Space(self.koan, self.koan.poses if isinstance(self.koan, DoubtedKoan) else Poses.AS_DRAWN)

    def measure(self, link: Link, items: tuple[int, ...]) -> bool:
        return self._space.holds(_SPACE_WORDS[link.name], items)

    def doubt(self, link: Link, items: tuple[int, ...]) -> Exception | None:
        fact = SpaceFact(SpaceWord(link.name), items)
        return None if self._space.find(fact).sure else OpenFactError(fact.normalised())

    def longest_line(self, items: int) -> int:
        return int(self._space.longest_line(bits(items)).value)

    def line_doubt(self, items: int) -> Unsure | None:
        _, low, high = map(int, self._space.longest_line(bits(items)))
        fact = SpaceFact(SpaceWord.IN_LINE, tuple(bits(items)), low + 1)
        return Unsure(frozenset(range(low, high + 1)), OpenFactError(fact)) if low < high else None

    def stated_trait(self, trait: Trait) -> int:
        pieces = self.koan.pieces
        name = trait.name
        if family := trait.family:
            having = mask(index for index, piece in enumerate(pieces) if getattr(piece, family) == name)
            return having | 1 << self.size + _PLACES[name]
        if name == "piece":
            return (1 << self.size) - 1
        if name == "grounded":
            return mask(index for index, piece in enumerate(pieces) if piece.grounded)
        colours = {*self._colours, *(piece.colour for piece in pieces)}
        values = colours if name == "colour" else Size if name == "size" else Orientation
        return mask(self.size + _PLACES[word] for word in values)

    def weight(self, items: int) -> int:
        return sum(pips * (items & self.having(size)).bit_count() for pips, size in enumerate(words.SIZE.values, 1))

    def name(self, item: int) -> str:
        if item >= self.size:
            return VALUES[item - self.size].name
        piece = self.koan.pieces[item]
        lie = "" if piece.orientation is Orientation.UPRIGHT else f" {piece.orientation}"
        return f"the {piece.size}{lie} {piece.colour}"

    def stated_link(self, link: Link) -> list[int]:
        pieces = self.koan.pieces
        if aspect := _MEMBERSHIP.get(link):
            return [1 << self.size + _PLACES[getattr(piece, aspect.name)] for piece in pieces]
        if aspect := words.ASPECT_OF.get(link):
            return [self.having(VALUES[_PLACES[getattr(piece, aspect.name)]]) for piece in pieces]
        if link is words.LARGER:
            below = [0, self.having(words.SMALL), self.having(words.SMALL) | self.having(words.MEDIUM)]
            return [below[piece.size.pips - 1] for piece in pieces] + below
        if link is words.HIGHER:
            return list(map(mask, higher_than(solids_as_stated(self.koan))))
        if link is words.PARTLY_INSIDE:
            return list(map(mask, partly_inside(self.koan, solids_as_stated(self.koan))))
        relation = Relation(link.name)
        rows = [mask(piece.related(relation)) for piece in pieces]
        if link.symmetric:
            # A contact that either piece states holds for both.
            for index, piece in enumerate(pieces):
                for other in piece.related(relation):
                    rows[other] |= 1 << index
        return rows
