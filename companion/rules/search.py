"""The smallest koan that satisfies a formula and can be built, or a proof that there is none."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from companion.rules.building import build
from companion.rules.logic import Every, Formula, Node, Tally, children, primitives
from companion.rules.proof import smt
from companion.rules.proof.axioms import axioms_within
from companion.rules.proof.grounding import Grounder
from companion.rules.proof.plans import Plan
from companion.rules.proof.solver import GaveUpError, SecondsLeft, Solver, solving
from companion.rules.proof.universes import Census, Pyramids, Slots
from companion.rules.pyramids import HIGHER, PARTLY_INSIDE, PIECE, SPATIAL
from koan.blueprint import Blueprint, Column
from koan.builders import Kind
from koan.core import Koan
from koan.stash import Stash
from koan.words import Orientation

# Most counterexamples are this small, and are found sooner than a proof would fail.
_QUICK_SIZE = 3
_SHAPES_PER_SIZE = 6
# Combinations of kinds of piece that a census may write out, about a second's worth.
_CENSUS_LIMIT = 60_000
# A layout cannot be interrupted, so none is started without this much time, and more for many pieces.
_LAYOUT_S, _LAYOUT_PER_PAIR_S = 0.6, 0.0005


@dataclass(frozen=True)
class Impossible:
    """No koan of up to `up_to` pieces will do. With `whole_set`, that is every koan that the set can make."""

    up_to: int
    whole_set: bool


@dataclass(frozen=True)
class Quest:
    """What to look for. The koan's `verdicts` must not hang on a close call; `free` pieces are used if they can be."""

    formula: Formula
    verdicts: Callable[[Koan], object]
    fits: Callable[[Koan], bool]
    stash: Stash
    free: Counter[Kind]
    bound: int
    seconds_left: SecondsLeft

    def has_time_for(self, pieces: int) -> bool:
        return self.seconds_left() > _LAYOUT_S + _LAYOUT_PER_PAIR_S * pieces**2

    def built(self, blueprint: Blueprint) -> Koan | None:
        """The blueprint's koan, if it can be built in the time and still fits once the geometry has had its say."""
        if not self.has_time_for(len(blueprint.kinds)) or not self.fits(blueprint.koan):
            return None
        koan = build(blueprint, self.verdicts)
        return koan if koan and self.fits(koan) and self.stash.can_build(koan) else None


def search(quest: Quest) -> Koan | Impossible | None:
    """None means that nothing is known: time ran out, or the solver's models could not be built."""
    with solving(quest.seconds_left) as solver, suppress(GaveUpError):
        return _Search(quest, solver).run()
    return None


def _piece_depth(node: Node) -> int:
    own = isinstance(node, Every | Tally) and node.var.sort is PIECE
    return own + max(map(_piece_depth, children(node)), default=0)


class _Search:
    def __init__(self, quest: Quest, solver: Solver) -> None:
        self.quest, self.solver = quest, solver
        self.words = primitives(quest.formula)

    def run(self) -> Koan | Impossible | None:
        quest = self.quest
        if self.words.isdisjoint(SPATIAL):
            census = Census(quest.stash, self.words)
            if len(census.classes) ** _piece_depth(quest.formula) <= _CENSUS_LIMIT:
                return self._by_census(census)
        bound = min(quest.bound, len(quest.stash))
        with suppress(GaveUpError):
            if koan := self._by_plans(range(1, min(_QUICK_SIZE, bound) + 1), share=0.3):
                return koan
        least = _QUICK_SIZE + 1
        with suppress(GaveUpError):
            slots = Slots(bound, quest.stash)
            # Few rules need these two, and leaving out their axioms only makes a proof stronger.
            self._load(slots, axioms_within({*SPATIAL} - ({PARTLY_INSIDE, HIGHER} - self.words)))
            if self.solver.solve(share=0.75) is None:
                return Impossible(bound, whole_set=bound == len(quest.stash))
            while (
                least < bound
                and self.solver.solve(given=smt.text_of(smt.not_(slots.present[least])), share=0.1) is None
            ):
                least += 1
        return self._by_plans(range(least, bound + 1), share=0.5)

    def _load(self, universe: Pyramids, axioms: Iterable[Formula] = ()) -> None:
        grounder = Grounder(universe, self.quest.seconds_left)
        for formula in (self.quest.formula, *axioms):
            grounder.require(formula)
        self.solver.load(str(universe.script))

    def _by_census(self, census: Census) -> Koan | Impossible | None:
        self._load(census, axioms_within(set()))
        names = [amount.text for amount in census.counts.values()]

        def size(model: dict[str, int]) -> int:
            return sum(model.values())

        def smallest(given: smt.Bool) -> dict[str, int] | None:
            best, low = self.solver.solve(names, smt.text_of(given)), 1
            while best and low < size(best):
                limit = min(2 * low, (low + size(best) - 1) // 2)
                found = self.solver.solve(names, smt.text_of(smt.and_(given, f"(<= {census.size.text} {limit})")))
                best, low = (found, low) if found else (best, limit + 1)
            return best

        if (least := smallest(True)) is None:
            return Impossible(len(self.quest.stash), whole_set=True)
        loose = smt.all_of(
            f"(= {amount.text} 0)"
            for (_, _, lie, grounded), amount in census.counts.items()
            if lie is Orientation.WEIRD or not grounded
        )
        plain = smallest(loose)
        if plain:
            as_small = smt.and_(loose, f"(<= {census.size.text} {size(plain)})", census.uses_at_most(self.quest.free))
            plain = self.solver.solve(names, smt.text_of(as_small)) or plain
        most = size(plain) - 1 if plain else min(size(least) + self.quest.bound, len(self.quest.stash))
        with suppress(GaveUpError):
            if koan := self._by_plans(range(size(least), most + 1), share=0.4):
                return koan
        if plain is None:
            return None
        pieces = [key for key, amount in census.counts.items() for _ in range(plain[amount.text])]
        columns = tuple(Column((i,), lie is Orientation.FLAT) for i, (_, _, lie, _) in enumerate(pieces))
        return self.quest.built(Blueprint(tuple((colour, size) for colour, size, _, _ in pieces), columns))

    def _by_plans(self, sizes: Sequence[int], share: float) -> Koan | None:
        for pieces in sizes:
            plan = Plan(pieces, self.quest.stash, self.words)
            self._load(plan)
            for attempt in range(_SHAPES_PER_SIZE):
                model = self._plainest(plan, share) if self.quest.has_time_for(pieces) else None
                if model is None:
                    break
                if koan := self.quest.built(plan.blueprint(model)):
                    return koan
                self.solver.require(smt.text_of(smt.not_(plan.shape_of(model, sizes=attempt % 2 == 0))))
        return None

    def _plainest(self, plan: Plan, share: float) -> dict[str, int] | None:
        """A model, from free pieces if there is one, with as few flourishes as there is time to find."""
        flags, flourishes = plan.flags, plan.flourishes
        best = self.solver.solve(flags, share=share)
        if best is None:
            return None
        given: smt.Bool = True
        with suppress(GaveUpError):
            if self.quest.free != self.quest.stash.free():
                free = plan.uses_at_most(self.quest.free)
                if found := self.solver.solve(flags, smt.text_of(free), share=0.1):
                    best, given = found, free
            low = 0
            while low < (cost := sum(best[flag] for flag in flourishes)):
                limit = (low + cost - 1) // 2
                found = self.solver.solve(
                    flags, smt.text_of(smt.and_(given, smt.at_most(limit, flourishes))), share=0.05
                )
                best, low = (found, low) if found else (best, limit + 1)
        return best
