"""Two ways to leave a pyramid koan unknown. Every real koan within their size is a model of each.

`Slots` has a variable for each fact about each of a few pieces. `Census` only counts the pieces of each kind, so it
covers the whole set, but knows nothing of where they are.
"""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations, count, product

from companion.rules.logic import Link, Sort, Trait
from companion.rules.pyramids.words import (
    ALIKE,
    ASPECTS,
    BEFORE,
    COLOUR,
    GROUNDED,
    LARGER,
    ORIENTATION,
    SIZE,
    TRAITS,
    values_in,
)
from companion.rules.solver import smt
from companion.rules.solver.grounding import Candidate, Thing, Universe
from companion.rules.solver.smt import Bool, Num, and_, any_of, number
from koan.posing.builders import Kind
from koan.stash import Stash
from koan.words import Orientation, Size

_LIKENESS = {link: aspect for aspect, link in ALIKE.items()}


class Pyramids(Universe):
    """What follows from pieces' own traits."""

    def __init__(self, most: int, stash: Stash) -> None:
        super().__init__(most)
        self.stash = stash
        self._values = values_in(stash)

    @abstractmethod
    def placed(self, link: Link, a: Thing, b: Thing) -> Bool:
        """A link that depends on where two different pieces are."""

    @abstractmethod
    def uses_at_most(self, pieces: Counter[Kind]) -> Bool:
        """That the koan can be built from these pieces."""

    def values(self, sort: Sort) -> Sequence[Trait]:
        return self._values[sort]

    def weights(self, thing: Thing) -> Iterable[tuple[int, Bool]]:
        return ((pips, self.trait(size, thing)) for pips, size in enumerate(SIZE.values, 1))

    def _has(self, trait: Trait, thing: Thing) -> Bool:
        return thing is trait if isinstance(thing, Trait) else self.trait(trait, thing)

    def link(self, link: Link, a: Thing, b: Thing) -> Bool:
        if link is LARGER:
            return any_of(and_(self._has(big, a), self._has(small, b)) for small, big in combinations(SIZE.values, 2))
        if isinstance(b, Trait):
            return self.trait(b, a)
        if aspect := _LIKENESS.get(link):
            return any_of(and_(self.trait(value, a), self.trait(value, b)) for value in self.values(aspect))
        return self.placed(link, a, b)


class Numbered(Pyramids):
    """Pieces numbered from 0, each with a flag for each trait, named as in `red3`."""

    def __init__(self, most: int, stash: Stash, *, exactly: bool) -> None:
        super().__init__(most, stash)
        script, self.slots = self.script, range(most)
        self.present: list[Bool] = [True if exactly or i == 0 else script.flag(f"present{i}") for i in self.slots]
        for i in self.slots:
            script.require(smt.implies(self.present[i], self.present[max(i - 1, 0)]))
            script.flag(f"grounded{i}")
            for aspect in ASPECTS:
                flags = [script.flag(f"{value}{i}") for value in self.values(aspect)]
                script.require(and_(any_of(flags), smt.at_most(1, flags)))
        script.require(self.uses_at_most(stash.free()))

    def candidates(self, known: Sequence[Thing]) -> Iterable[Candidate]:
        return (Candidate(i, self.present[i]) for i in self.slots)

    def trait(self, trait: Trait, thing: Thing) -> Bool:
        return (trait.family != "colour" or trait.name in self.stash.colours) and f"{trait}{thing}"

    def uses_at_most(self, pieces: Counter[Kind]) -> Bool:
        return smt.all_of(
            smt.at_most(pieces[colour, size], (and_(self.present[i], f"{colour}{i}", f"{size}{i}") for i in self.slots))
            for colour, size in product(self.stash.colours, Size)
        )


class Slots(Numbered):
    """Up to `most` pieces, between which any spatial relation may hold unless an axiom forbids it."""

    def __init__(self, most: int, stash: Stash) -> None:
        super().__init__(most, stash, exactly=False)
        self._declared: set[str] = set()

    def placed(self, link: Link, a: Thing, b: Thing) -> Bool:
        assert isinstance(a, int) and isinstance(b, int)
        if link is BEFORE:
            return a < b
        name = f"{link}_{min(a, b)}_{max(a, b)}" if link.symmetric else f"{link}_{a}_{b}"
        if name not in self._declared:
            self._declared.add(self.script.flag(name))
        return name


class Census(Pyramids):
    """How many pieces there are of each colour, size, orientation and grounding, for formulas with no spatial link.

    A thing is a class of pieces that the formula's `words` cannot tell apart, and which of that class it is.
    """

    def __init__(self, stash: Stash, words: Set[object]) -> None:
        super().__init__(len(stash), stash)
        self.counts = {
            (colour, size, lie, grounded): self.script.integer(f"{colour}_{size}_{lie}_{grounded}", 0, stash.copies)
            for colour, size, lie, grounded in product(stash.colours, Size, Orientation, (True, False))
            if (grounded or GROUNDED in words) and (lie is Orientation.UPRIGHT or _sees(words, ORIENTATION))
        }
        self.size = self.script.name_number(smt.total(self.counts.values())._replace(high=len(stash)))
        self.script.require(and_(self.uses_at_most(stash.free()), smt.compare(">=", self.size, number(1))))
        seen = {value for aspect in (COLOUR, SIZE) for value in aspect.values if value in words}
        seen |= {value for aspect in (COLOUR, SIZE) if _compares(words, aspect) for value in aspect.values}
        members: defaultdict[frozenset[Trait], list[Num]] = defaultdict(list)
        for (colour, size, lie, grounded), amount in self.counts.items():
            traits = {TRAITS[colour], TRAITS[size]} & seen | {TRAITS[lie]} | ({GROUNDED} if grounded else set())
            members[frozenset(traits)].append(amount)
        self.classes = {traits: self.script.name_number(smt.total(each)) for traits, each in members.items()}

    def candidates(self, known: Sequence[Thing]) -> Iterator[Candidate]:
        yield from map(Candidate, dict.fromkeys(known))
        for traits, amount in self.classes.items():
            taken = [thing for thing in set(known) if isinstance(thing, tuple) and thing[0] == traits]
            fresh = next((traits, which) for which in count() if (traits, which) not in taken)
            rest = smt.total((amount, number(-len(taken))))._replace(low=0)
            yield Candidate(fresh, smt.compare(">", amount, number(len(taken))), rest)

    def trait(self, trait: Trait, thing: Thing) -> Bool:
        assert isinstance(thing, tuple)
        return trait in thing[0]

    def placed(self, link: Link, a: Thing, b: Thing) -> Bool:
        raise ValueError(f"A census cannot say whether one piece {link} another.")

    def uses_at_most(self, pieces: Counter[Kind]) -> Bool:
        amounts: defaultdict[Kind, list[Num]] = defaultdict(list)
        for (colour, size, _, _), amount in self.counts.items():
            amounts[colour, size].append(amount)
        return smt.all_of(smt.compare("<=", smt.total(each), number(pieces[kind])) for kind, each in amounts.items())


def _compares(words: Set[object], aspect: Sort) -> bool:
    """Whether a formula can tell every value of an aspect from every other."""
    return bool(words & {aspect, ALIKE[aspect], *((LARGER, "weight") if aspect is SIZE else ())})


def _sees(words: Set[object], aspect: Sort) -> bool:
    return _compares(words, aspect) or bool(words & set(aspect.values))
