"""The smallest koan that satisfies a formula and can be built, or a proof that there is none."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

from companion.rules.koan_search import BRIEF_EFFORT, BUILD_S, FIRST_TRIES, LAST_TRIES, Impossible, SearchProblem
from companion.rules.logic import Formula, Sort, Trait, depth, is_measured, primitives
from companion.rules.pyramids.building import build
from companion.rules.pyramids.random_koans import RandomKoans, joined
from companion.rules.pyramids.search.axioms import AXIOMS, COUNTING_AXIOMS, OF_SPACE, SPACE_AXIOMS, axioms_within
from companion.rules.pyramids.search.universes import PieceCounts, PyramidUniverse, UnknownKoan
from companion.rules.pyramids.search.unknown_blueprint import UnknownBlueprint
from companion.rules.pyramids.words import COLOUR, HIGHER, LARGER, PARTLY_INSIDE, PIECE, SIZE, SPATIAL, values_in
from companion.rules.solver import smt
from companion.rules.solver.grounding import Grounder
from companion.rules.solver.local_search import local_search
from companion.rules.solver.process import GaveUpError, Solver, solving
from companion.rules.solver.proving import is_impossible
from companion.rules.solver.translation import SetLimits
from koan.core import Koan
from koan.posing.blueprint import Blueprint, Column
from koan.posing.builders import PieceKind
from koan.space.outcomes import hangs_on_space
from koan.stash import Stash
from koan.words import Orientation

# Most counterexamples are this small, and are found sooner than a proof would fail.
_QUICK_SIZE = 5
#: The solver looks for koans of up to this many pieces. Larger ones are found by `local_search`.
_SOLVED_SIZE = 8
_SHAPES_PER_SIZE = 6
_LARGE_LAYOUTS = 4
#: A set of no more pieces than this can be written out whole for the solver.
_WRITTEN_OUT = 12
# Combinations of kinds of piece that `PieceCounts` may write out, about a second's worth.
_MOST_COMBINATIONS = 60_000
# A layout of many pieces needs more time than `BUILD_S`.
_LAYOUT_PER_PAIR_S = 0.0005


@dataclass(frozen=True)
class PyramidProblem(SearchProblem):
    """A search within a set of pyramids, which uses the `free` pieces if it can."""

    stash: Stash
    free: Counter[PieceKind]

    def has_time_for(self, pieces: int) -> bool:
        return self.seconds_left() > BUILD_S + _LAYOUT_PER_PAIR_S * pieces**2

    @cached_property
    def is_about_space(self) -> bool:
        return is_measured(self.formula)

    def may_fit(self, blueprint: Blueprint) -> bool:
        """Whether the blueprint's koan fits, or might once its pieces are turned and spaced."""
        return self.fits(blueprint.koan) or (self.is_about_space and hangs_on_space(blueprint.koan, self.fits))

    def built(self, blueprint: Blueprint, rng: random.Random | None = None) -> Koan | None:
        """The blueprint's koan, if it can be built in the time and still fits once the geometry has had its say."""
        if not self.has_time_for(len(blueprint.kinds)) or not self.may_fit(blueprint):
            return None
        koan = build(blueprint, self.verdicts, self.fits, rng.random() if rng and self.is_about_space else 0)
        return koan if koan and self.fits(koan) and self.stash.can_build(koan) else None


def smallest_koan(problem: PyramidProblem) -> Koan | Impossible | None:
    """The koan, a proof, or None if time ran out, or the solver's models could not be built."""
    with solving(problem.seconds_left) as solver, suppress(GaveUpError):
        return _SmallestKoan(problem, solver).run()
    return None


def limits_of(stash: Stash) -> SetLimits:
    """What a proof may know of the set in play."""
    values = values_in(stash)

    def most(sort: Sort, traits: Sequence[Trait]) -> int:
        named = {trait for trait in traits if trait in (*COLOUR.values, *SIZE.values)}
        return stash.copies * sum(named <= {*kind} for kind in product(values[COLOUR], SIZE.values))

    return SetLimits(values, most, SIZE, LARGER)


class _SmallestKoan:
    def __init__(self, problem: PyramidProblem, solver: Solver) -> None:
        self.problem = problem
        self.solver = solver
        self.words = primitives(problem.formula)
        self._rng = random.Random(0)
        #: The solver has found no koan with up to this many pieces.
        self._tried = 0

    def run(self) -> Koan | Impossible | None:
        problem = self.problem
        if self.words.isdisjoint(SPATIAL) and not problem.is_about_space:
            counts = PieceCounts(problem.stash, self.words)
            if len(counts.classes) ** depth(problem.formula, PIECE) <= _MOST_COMBINATIONS:
                return self._by_counts(counts)
        # The solver knows no geometry, so arranging its koans in vain takes far longer than a shallow proof.
        if problem.is_about_space and self._is_impossible(shallow=True):
            return Impossible(len(problem.stash))
        if koan := self._with_brief_effort(_QUICK_SIZE):
            return koan
        if large := self._large(FIRST_TRIES):
            return self._with_brief_effort(min(len(large) - 1, _SOLVED_SIZE)) or large
        if self._is_impossible():
            return Impossible(len(problem.stash))
        koan = self._with_brief_effort(_SOLVED_SIZE) or self._large(LAST_TRIES)
        return koan or self._by_plans(range(self._tried + 1, min(_SOLVED_SIZE, len(problem.stash)) + 1), share=0.5)

    def _with_brief_effort(self, most: int) -> Koan | None:
        """Goes on through the sizes up to `most`, and stops at one that is hard for the solver."""
        with suppress(GaveUpError):
            for pieces in range(self._tried + 1, min(most, len(self.problem.stash)) + 1):
                if koan := self._by_plans([pieces], share=0.3, effort=BRIEF_EFFORT):
                    return koan
                self._tried = pieces
        return None

    def _large(self, tries: int) -> Koan | None:
        found = local_search(
            self.problem.formula, RandomKoans(self.problem.stash), self._rng, tries, self.problem.seconds_left
        )
        return next(filter(None, (self.problem.built(joined(parts)) for parts in islice(found, _LARGE_LAYOUTS))), None)

    def _is_impossible(self, shallow: bool = False) -> bool:
        problem = self.problem
        # Few rules need these two, and leaving out axioms only makes a proof stronger.
        axioms = axioms_within({*SPATIAL} - ({PARTLY_INSIDE, HIGHER} - self.words))
        used = {link for link in SPATIAL if link in self.words}
        sets = (axioms_within(used), axioms, axioms_within(used, AXIOMS + COUNTING_AXIOMS))
        if measured := {word for word in OF_SPACE if word in self.words}:
            about_space = axioms_within(used | measured, SPACE_AXIOMS)
            sets = (
                sets[0],
                sets[0] + about_space,
                axioms := axioms + axioms_within({*SPATIAL, *measured}, SPACE_AXIOMS),
            )
        if is_impossible(
            problem.formula, limits_of(problem.stash), sets[1:2] if shallow else sets, self.solver, shallow
        ):
            return True
        with suppress(GaveUpError):
            if len(problem.stash) <= _WRITTEN_OUT and not shallow:
                self._load(UnknownKoan(len(problem.stash), problem.stash), axioms)
                return self.solver.solve(share=0.5) is None
        return False

    def _load(self, universe: PyramidUniverse, axioms: Iterable[Formula] = ()) -> None:
        grounder = Grounder(universe, self.problem.seconds_left)
        for formula in (self.problem.formula, *axioms):
            grounder.require(formula)
        self.solver.load(str(universe.script))

    def _by_counts(self, counts: PieceCounts) -> Koan | Impossible | None:
        self._load(counts, axioms_within(set()))
        names = [amount.text for amount in counts.by_kind.values()]

        def size(model: dict[str, int]) -> int:
            return sum(model.values())

        def smallest(given: smt.Bool) -> dict[str, int] | None:
            best, low = self.solver.solve(names, smt.text_of(given)), 1
            while best and low < size(best):
                limit = min(2 * low, (low + size(best) - 1) // 2)
                found = self.solver.solve(names, smt.text_of(smt.and_(given, f"(<= {counts.size.text} {limit})")))
                best, low = (found, low) if found else (best, limit + 1)
            return best

        if (least := smallest(True)) is None:
            return Impossible(len(self.problem.stash))
        loose = smt.all_of(
            f"(= {amount.text} 0)"
            for (_, _, lie, grounded), amount in counts.by_kind.items()
            if lie is Orientation.WEIRD or not grounded
        )
        plain = smallest(loose)
        if plain:
            as_small = smt.and_(loose, f"(<= {counts.size.text} {size(plain)})", counts.uses_at_most(self.problem.free))
            plain = self.solver.solve(names, smt.text_of(as_small)) or plain
        if plain is None and size(least) > _SOLVED_SIZE and (koan := self._large(LAST_TRIES)):
            return koan
        most = size(plain) - 1 if plain else min(size(least) + _SOLVED_SIZE, len(self.problem.stash))
        with suppress(GaveUpError):
            if koan := self._by_plans(range(size(least), most + 1), share=0.4):
                return koan
        if plain is None:
            return self._large(LAST_TRIES)
        pieces = [key for key, amount in counts.by_kind.items() for _ in range(plain[amount.text])]
        columns = tuple(Column((i,), lie is Orientation.FLAT) for i, (_, _, lie, _) in enumerate(pieces))
        return self.problem.built(Blueprint(tuple((colour, size) for colour, size, _, _ in pieces), columns))

    def _by_plans(self, sizes: Sequence[int], share: float, effort: int = 0) -> Koan | None:
        for pieces in sizes:
            plan = UnknownBlueprint(pieces, self.problem.stash, self.words)
            self._load(plan)
            for attempt in range(_SHAPES_PER_SIZE):
                model = self._plainest(plan, share, effort) if self.problem.has_time_for(pieces) else None
                if model is None:
                    break
                if koan := self.problem.built(plan.blueprint(model)):
                    return koan
                self.solver.require(smt.text_of(smt.not_(plan.shape_of(model, sizes=attempt % 2 == 0))))
        return None

    def _plainest(self, plan: UnknownBlueprint, share: float, effort: int) -> dict[str, int] | None:
        """A model, from free pieces if there is one, with as few extras as there is time to find."""
        flags = plan.flags
        extras = plan.extras
        best = self.solver.solve(flags, share=share, effort=effort)
        if best is None:
            return None
        given: smt.Bool = True
        with suppress(GaveUpError):
            if self.problem.free != self.problem.stash.free():
                free = plan.uses_at_most(self.problem.free)
                if found := self.solver.solve(flags, smt.text_of(free), share=0.1):
                    best = found
                    given = free
            low = 0
            while low < (cost := sum(best[flag] for flag in extras)):
                limit = (low + cost - 1) // 2
                found = self.solver.solve(flags, smt.text_of(smt.and_(given, smt.at_most(limit, extras))), share=0.05)
                best, low = (found, low) if found else (best, limit + 1)
        return best
