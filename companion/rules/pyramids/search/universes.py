"""Two ways to leave a pyramid koan unknown. Every real koan within their size is a model of each.

`UnknownKoan` has a variable for each fact about each of a few pieces. `PieceCounts` only counts the pieces
of each kind, so it covers the whole set, but knows nothing of where they are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations, count, product

from companion.rules.logic import Link, Sort, Trait
from companion.rules.logic.base_vocabulary import BEFORE
from companion.rules.pyramids import words
from companion.rules.solver import smt
from companion.rules.solver.grounding import Item, PossibleItem, Universe
from companion.rules.solver.smt import Bool, Num, and_, any_of, number
from koan.posing.builders import PieceKind
from koan.stash import Stash
from koan.words import Orientation, Size


class PyramidUniverse(Universe):
    """What follows from pieces' own traits."""

    def __init__(self, most: int, stash: Stash) -> None:
        super().__init__(most)
        self.stash = stash
        self._values = words.values_in(stash)

    def placed(self, link: Link, a: Item, b: Item) -> Bool:
        """A link that depends on where two different pieces are, if the universe knows that."""
        raise ValueError(f"{type(self).__name__} cannot say whether one piece {link} another.")

    def values(self, sort: Sort) -> Sequence[Trait]:
        return self._values[sort]

    def weights(self, item: Item) -> Iterable[tuple[int, Bool]]:
        return ((pips, self.trait(size, item)) for pips, size in enumerate(words.SIZE.values, 1))

    def _has(self, trait: Trait, item: Item) -> Bool:
        return item is trait if isinstance(item, Trait) else self.trait(trait, item)

    def link(self, link: Link, a: Item, b: Item) -> Bool:
        if link is words.LARGER:
            return any_of(
                and_(self._has(big, a), self._has(small, b)) for small, big in combinations(words.SIZE.values, 2)
            )
        if isinstance(b, Trait):
            return self.trait(b, a)
        if aspect := words.ASPECT_OF.get(link):
            return any_of(and_(self.trait(value, a), self.trait(value, b)) for value in self.values(aspect))
        return self.placed(link, a, b)


class NumberedPieces(PyramidUniverse):
    """Pieces numbered from 0, each with a flag for each trait, named as in `red3`."""

    def __init__(self, most: int, stash: Stash, *, exactly: bool) -> None:
        super().__init__(most, stash)
        script = self.script
        self.slots = range(most)
        self.present: list[Bool] = [True if exactly or i == 0 else script.flag(f"present{i}") for i in self.slots]
        for i in self.slots:
            script.require(smt.implies(self.present[i], self.present[max(i - 1, 0)]))
            script.flag(f"grounded{i}")
            for aspect in words.ASPECTS:
                flags = [script.flag(f"{value}{i}") for value in self.values(aspect)]
                script.require(and_(any_of(flags), smt.at_most(1, flags)))
        script.require(self.uses_at_most(stash.free()))

    def candidates(self, known: Sequence[Item]) -> Iterable[PossibleItem]:
        return (PossibleItem(i, self.present[i]) for i in self.slots)

    def trait(self, trait: Trait, item: Item) -> Bool:
        return (trait.family != "colour" or trait.name in self.stash.colours) and f"{trait}{item}"

    def uses_at_most(self, pieces: Counter[PieceKind]) -> Bool:
        """That the koan can be built from these pieces."""
        return smt.all_of(
            smt.at_most(pieces[colour, size], (and_(self.present[i], f"{colour}{i}", f"{size}{i}") for i in self.slots))
            for colour, size in product(self.stash.colours, Size)
        )


class UnknownKoan(NumberedPieces):
    """Up to `most` pieces, between which any spatial relation may hold unless an axiom forbids it."""

    def __init__(self, most: int, stash: Stash) -> None:
        super().__init__(most, stash, exactly=False)
        self._declared: set[str] = set()

    def placed(self, link: Link, a: Item, b: Item) -> Bool:
        assert isinstance(a, int) and isinstance(b, int)
        if link is BEFORE:
            return a < b
        name = f"{link}_{min(a, b)}_{max(a, b)}" if link.symmetric else f"{link}_{a}_{b}"
        if name not in self._declared:
            self._declared.add(self.script.flag(name))
        return name


class PieceCounts(PyramidUniverse):
    """How many pieces there are of each colour, size, orientation and grounding, for formulas with no spatial link.

    An item is a class of pieces that the formula's `used` cannot tell apart, and which of that class it is.
    """

    def __init__(self, stash: Stash, used: Set[object]) -> None:
        super().__init__(len(stash), stash)
        sees_lies = _compares(used, words.ORIENTATION) or not used.isdisjoint(words.ORIENTATION.values)
        self.by_kind = {
            (colour, size, lie, grounded): self.script.integer(f"{colour}_{size}_{lie}_{grounded}", 0, stash.copies)
            for colour, size, lie, grounded in product(stash.colours, Size, Orientation, (True, False))
            if (grounded or words.GROUNDED in used) and (lie is Orientation.UPRIGHT or sees_lies)
        }
        self.size = self.script.name_number(smt.total(self.by_kind.values())._replace(high=len(stash)))
        self.script.require(and_(self.uses_at_most(stash.free()), smt.compare(">=", self.size, number(1))))
        seen = {value for aspect in (words.COLOUR, words.SIZE) for value in aspect.values if value in used}
        seen |= {value for aspect in (words.COLOUR, words.SIZE) if _compares(used, aspect) for value in aspect.values}
        members: defaultdict[frozenset[Trait], list[Num]] = defaultdict(list)
        for (colour, size, lie, grounded), amount in self.by_kind.items():
            traits = {words.TRAITS[colour], words.TRAITS[size]} & seen | {words.TRAITS[lie]}
            members[frozenset(traits | {words.GROUNDED} if grounded else traits)].append(amount)
        self.classes = {traits: self.script.name_number(smt.total(each)) for traits, each in members.items()}

    def candidates(self, known: Sequence[Item]) -> Iterator[PossibleItem]:
        yield from map(PossibleItem, dict.fromkeys(known))
        for traits, amount in self.classes.items():
            taken = [item for item in set(known) if isinstance(item, tuple) and item[0] == traits]
            fresh = next((traits, which) for which in count() if (traits, which) not in taken)
            rest = smt.total((amount, number(-len(taken))))._replace(low=0)
            yield PossibleItem(fresh, smt.compare(">", amount, number(len(taken))), rest)

    def trait(self, trait: Trait, item: Item) -> Bool:
        assert isinstance(item, tuple)
        return trait in item[0]

    def uses_at_most(self, pieces: Counter[PieceKind]) -> Bool:
        amounts: defaultdict[PieceKind, list[Num]] = defaultdict(list)
        for (colour, size, _, _), amount in self.by_kind.items():
            amounts[colour, size].append(amount)
        return smt.all_of(smt.compare("<=", smt.total(each), number(pieces[kind])) for kind, each in amounts.items())


def _compares(used: Set[object], aspect: Sort) -> bool:
    """Whether a formula can tell every value of an aspect from every other."""
    return bool(used & {aspect, words.ALIKE[aspect], *((words.LARGER, "weight") if aspect is words.SIZE else ())})
