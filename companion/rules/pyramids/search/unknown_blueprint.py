"""An unknown koan that is put together as people build them, so that its models are blueprints.

It leaves out odd constructions, so it can find a koan but never proves that there is none.
"""

from collections.abc import Mapping, Set
from itertools import combinations, permutations

from companion.rules.logic import Link
from companion.rules.logic.base_vocabulary import BEFORE
from companion.rules.pyramids import space_words, words
from companion.rules.pyramids.search.universes import NumberedPieces
from companion.rules.solver import smt
from companion.rules.solver.grounding import Item
from companion.rules.solver.smt import Bool, Num, all_of, and_, any_of, implies, not_, number, or_
from koan.geometry import TOUCH_MM
from koan.posing.blueprint import Blueprint, Column
from koan.solid import STACK_STEP_MM
from koan.stash import Stash
from koan.words import Size


def _tenths(length_mm: float) -> int:
    return round(length_mm * 10)


class UnknownBlueprint(NumberedPieces):
    """Exactly `most` pieces. Each starts a column, is `over` or hooked on the piece before it, or leans on another.

    Touches and rays between columns are added only if `used` has those links.
    """

    def __init__(self, most: int, stash: Stash, used: Set[object]) -> None:
        super().__init__(most, stash, exactly=True)
        script = self.script
        slots = self.slots
        self._over: list[Bool] = [i > 0 and script.flag(f"over{i}") for i in slots]
        self._hooked: list[Bool] = [script.name(and_(f"weird{i}", not_(f"grounded{i}"))) for i in slots]
        self._leans = {(i, j): script.flag(f"leans{i}_{j}") for i in slots for j in range(i)}
        pairs = list(permutations(slots, 2))
        self._touches = {(i, j): script.flag(f"touch{i}_{j}") for i, j in pairs if i < j and words.TOUCHES in used}
        self._rays = {(i, j): script.flag(f"ray{i}_{j}") for i, j in pairs if words.POINTS_AT in used}
        self._links: dict[tuple[Link, int, int], Bool] = {}
        self._tips: list[Num] = []
        for i in slots:
            self._add_piece(i)
        for (_, j), flag in self._leans.items():
            script.require(implies(flag, and_(self._is_exposed(j), f"grounded{j}", not_(f"weird{j}"))))
        for (i, j), flag in self._touches.items():
            free = (and_(f"grounded{k}", self._is_exposed(k)) for k in (i, j))
            script.require(implies(flag, and_(*free, not_(self._in_line(i, j)), not_(self._leans[j, i]))))
        for (i, j), flag in self._rays.items():
            outermost = not_(self._over[i + 1]) if i + 1 < most else True
            reaches = or_(and_(f"grounded{i}", f"grounded{j}"), and_(self._hooked[i], not_(f"flat{j}"), j != i - 1))
            script.require(implies(flag, and_(not_(f"upright{i}"), outermost, reaches, not_(self._in_line(i, j)))))

    def _length(self, i: int, measure: str) -> Num:
        small, medium, large = (number(_tenths(getattr(size, measure))) for size in Size)
        return smt.choice(f"small{i}", small, smt.choice(f"medium{i}", medium, large))

    def _add_piece(self, i: int) -> None:
        """States how a piece can stand. Lengths are in tenths of a millimetre, along the column's axis."""
        script = self.script
        over = self._over[i]
        height = self._length(i, "height_mm")
        upright, flat, weird, grounded = (f"{word}{i}" for word in ("upright", "flat", "weird", "grounded"))
        seated = smt.total((self._tips[-1], number(_tenths(STACK_STEP_MM)))) if i else height
        lifted = script.name(and_(over, or_(flat, smt.compare(">", seated, height))))
        self._tips.append(script.name_number(smt.choice(lifted, seated, height)))
        self._links[words.STACKED_ON, i, i - 1] = lifted
        leans = [self._leans[i, j] for j in range(i)]
        script.require(and_(smt.same(and_(weird, grounded), any_of(leans)), smt.at_most(1, leans)))
        script.require(implies(upright, smt.same(grounded, not_(lifted))))
        script.require(implies(flat, smt.same(grounded, not_(f"over{i + 1}" if i + 1 < self.most else False))))
        script.require(implies(self._hooked[i], i > 0 and f"upright{i - 1}"))
        if i:
            # A lying stack has two pieces, and would topple if the inner were the larger.
            lying = and_(flat, f"flat{i - 1}", not_(self._over[i - 1]), not_(self.link(words.LARGER, i - 1, i)))
            script.require(implies(over, or_(and_(upright, f"upright{i - 1}"), lying)))

    def _in_line(self, i: int, j: int) -> Bool:
        return all_of(self._over[min(i, j) + 1 : max(i, j) + 1])

    def _is_exposed(self, i: int) -> Bool:
        return not_(any_of(self.placed(words.INSIDE, i, j) for j in self.slots[i + 1 :]))

    def _base(self, i: int) -> Num:
        return smt.total((self._tips[i], smt.times(-1, self._length(i, "height_mm"))))

    def _top(self, i: int) -> Num:
        """The height of a piece's top. It is rough for a weird piece; the geometry has the last word."""
        hooked = smt.total((self._tips[i - 1], number(_tenths(STACK_STEP_MM))))
        lower = smt.choice(self._hooked[i], hooked, self._length(i, "base_mm"))
        return smt.choice(f"upright{i}", self._tips[i], lower)

    def _aims(self, i: int, j: int) -> Bool:
        """That a ray from one piece meets another. Pieces on one axis share a ray, which meets any cover too."""
        pointers = [(k, self._in_line(i, k)) for k in self.slots[i : i + 2]]
        targets = [(k, k == j or self.placed(words.INSIDE, k, j)) for k in self.slots[max(j - 4, 0) : j + 1]]
        return any_of(and_(a, b, self._rays.get((k, m), False)) for k, a in pointers for m, b in targets)

    def placed(self, link: Link, a: Item, b: Item) -> Bool:
        assert isinstance(a, int) and isinstance(b, int)
        if (link, a, b) not in self._links:
            self._links[link, a, b] = self.script.name(self._fact(link, a, b))
        return self._links[link, a, b]

    def _heading(self, i: int) -> Num:
        """In eighths of a turn, which the pieces of a lying stack share."""
        own = self.unknown(("heading", i), 7)
        return smt.choice(self._over[i], self._heading(i - 1), own) if i else own

    def _measured(self, link: Link, i: int, j: int) -> Bool:
        """Directions and tips, in the few ways that `arranging` sets pieces out. It has the last word."""
        if link is space_words.TIP_TO_TIP:
            meet = smt.compare("=", self.unknown(("tip", i), self.most), self.unknown(("tip", j), self.most))
            apart = or_(self.placed(space_words.RIGHT_ANGLES, i, j), self.placed(space_words.OPPOSITE_WAYS, i, j))
            found = and_(meet, f"grounded{i}", f"grounded{j}", f"flat{i}", f"flat{j}", not_(self._in_line(i, j)))
            self.script.require(implies(found, apart))
            return found
        turn = smt.total((self._heading(i), smt.times(-1, self._heading(j))))
        eighths = {space_words.SAME_WAY: (0,), space_words.OPPOSITE_WAYS: (-4, 4)}.get(link, (-6, -2, 2, 6))
        lying = and_(f"flat{i}", f"flat{j}", any_of(smt.compare("=", turn, number(each)) for each in eighths))
        return or_(lying, link is space_words.SAME_WAY and and_(f"upright{i}", f"upright{j}"))

    def _gap(self, i: int, j: int) -> Num:
        joined = or_(self._in_line(i, j), self.placed(words.TOUCHES, i, j))
        return smt.choice(joined, number(0), smt.total((self.unknown(frozenset((i, j)), 3), number(1))))

    def multi_link(self, link: Link, items: tuple[Item, ...]) -> Bool:
        pieces = [item for item in items if isinstance(item, int)]
        if link is space_words.CLOSER:
            return smt.compare("<", self._gap(*pieces[:2]), self._gap(*pieces[2:]))
        # Of three columns, the middle one is 0, 1 or 2 in their order, or 3 if none is.
        middle = smt.compare("=", self.unknown(frozenset(pieces), 3), number(sorted(pieces).index(pieces[0])))
        return and_(middle, *(not_(self._in_line(i, j)) for i, j in combinations(pieces, 2)))

    def _fact(self, link: Link, i: int, j: int) -> Bool:
        if link.measured:
            return self._measured(link, i, j)
        behind = i < j and self._in_line(i, j)
        if link is words.INSIDE:
            return behind and and_(
                behind, self.link(words.LARGER, j, i), smt.compare(">=", self._base(i), self._base(j))
            )
        if link is words.PARTLY_INSIDE:
            within = and_(behind, smt.compare(">", self._tips[i], self._base(j)))
            return or_(within, j == i + 1 and self._hooked[j])
        if link is words.RESTS_ON:
            held = j == i - 1 and or_(and_(self.placed(words.STACKED_ON, i, j), f"upright{i}"), self._hooked[i])
            return or_(held, self._leans.get((i, j), False))
        if link is words.TOUCHES:
            i, j = max(i, j), min(i, j)
            return or_(
                self.placed(words.STACKED_ON, i, j), self.placed(words.RESTS_ON, i, j), self._touches.get((j, i), False)
            )
        if link is words.POINTS_AT:
            return or_(behind, i < j and and_(self._hooked[j], self._in_line(i, j - 1)), self._aims(i, j))
        if link is words.HIGHER:
            return smt.compare(">", self._top(i), smt.total((self._top(j), number(_tenths(TOUCH_MM)))))
        return link is BEFORE and i < j

    @property
    def extras(self) -> list[str]:
        """Flags for all that makes a koan harder to build than a few upright pieces. Fewer are better."""
        slanting = (f"{word}{i}" for i in self.slots for word in ("flat", "weird", "weird"))
        joins = [*self._leans.values(), *self._touches.values(), *self._rays.values()]
        return [*slanting, *(flag for flag in self._over if isinstance(flag, str)), *joins, *joins]

    @property
    def flags(self) -> list[str]:
        """All that `blueprint` needs of a model."""
        traits = (f"{word}{i}" for i in self.slots for word in (*self.stash.colours, *Size, "grounded"))
        return list(dict.fromkeys([*self.extras, *traits]))

    def shape_of(self, model: Mapping[str, int], *, sizes: bool) -> Bool:
        """That the koan is put together as in a model, and perhaps from pieces of the same sizes."""
        flags = {*self.extras, *(f"{size}{i}" for i in self.slots for size in Size if sizes)}
        return all_of(smt.same(bool(model[flag]), flag) for flag in sorted(flags))

    def blueprint(self, model: Mapping[str, int]) -> Blueprint:
        kinds = tuple(
            (next(c for c in self.stash.colours if model[f"{c}{i}"]), next(s for s in Size if model[f"{s}{i}"]))
            for i in self.slots
        )
        columns: list[Column] = []
        for i in self.slots:
            if model.get(f"over{i}"):
                columns[-1] = Column((*columns[-1].members, i), columns[-1].flat)
            elif not model[f"weird{i}"]:
                columns.append(Column((i,), bool(model[f"flat{i}"])))
            elif not model[f"grounded{i}"]:
                columns[-1] = Column(columns[-1].members, hooked=i)
        leans, touches, rays = (
            tuple(pair for pair, flag in flags.items() if model[flag])
            for flags in (self._leans, self._touches, self._rays)
        )
        return Blueprint(kinds, tuple(columns), {i: (j,) for i, j in leans}, touches, rays)
