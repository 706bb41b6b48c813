"""The solver against the geometry, the evaluator and brute force."""

import random
from itertools import product

import pytest

from companion.rules import Rule, parse_rule
from companion.rules.koan_search import Impossible
from companion.rules.logic import primitives
from companion.rules.logic.normal import negate
from companion.rules.pyramids import words as words
from companion.rules.pyramids.search.axioms import AXIOMS, COUNTING_AXIOMS
from companion.rules.pyramids.search.smallest_koan import PyramidProblem, smallest_koan
from companion.rules.pyramids.search.universes import UnknownKoan
from companion.rules.pyramids.search.unknown_blueprint import UnknownBlueprint
from companion.rules.solver import process, smt
from companion.rules.solver.grounding import Grounder
from companion.rules.solver.process import GaveUpError, solving
from koan.core import Koan, Piece
from koan.stash import CLASSIC, Stash
from koan.words import Colour, Size
from tests.rules.formulas import UNPLACED, Formulas
from tests.rules.samples import no_hurry, real_worlds


@pytest.mark.parametrize("axiom", AXIOMS + COUNTING_AXIOMS)
def test_each_axiom_holds_of_every_built_koan(axiom):
    rule = parse_rule(axiom)
    assert [world.koan for world in real_worlds() if not rule.truth(world, {})] == []


def pinned(slots, world):
    """That the unknown koan is this one."""
    pieces = range(world.size)
    facts = [smt.same(index < world.size, slots.present[index]) for index in slots.slots]
    facts += [
        smt.same(bool(world.having(t) >> i & 1), slots.trait(t, i)) for t in words.TRAITS.values() for i in pieces
    ]
    pairs = [(link, a, b) for link in words.SPATIAL for a, b in product(pieces, pieces) if a != b]
    facts += [smt.same(bool(world.rows(link)[a] >> b & 1), slots.placed(link, a, b)) for link, a, b in pairs]
    return smt.all_of(facts)


@pytest.mark.parametrize("seed", range(40))
def test_the_solver_and_the_evaluator_agree_on_a_given_koan(seed):
    rng = random.Random(seed)
    rule, slots = Rule("", Formulas(rng).closed(), CLASSIC), UnknownKoan(5, CLASSIC)
    small = [world for world in real_worlds() if world.size <= 5]
    chosen = [rng.choice(each) for v in (True, False) if (each := [w for w in small if rule.truth(w, {}) == v])]
    Grounder(slots, no_hurry).require(rule.formula)
    conditions = [(world, pinned(slots, world)) for world in chosen]
    with solving(no_hurry) as z3:
        z3.load(str(slots.script))
        for world, condition in conditions:
            assert (z3.solve(given=condition) is not None) == rule.truth(world, {}), rule.reading


@pytest.mark.parametrize("seed", range(25))
def test_a_plan_has_the_facts_that_the_solver_gave_it(seed):
    links = (words.TOUCHES, words.POINTS_AT, words.STACKED_ON, words.RESTS_ON, words.INSIDE, words.ABOVE)
    formula = Formulas(random.Random(seed), links=links).closed()
    for wanted in (formula, negate(formula)):
        plan = UnknownBlueprint(4, CLASSIC, primitives(wanted))
        Grounder(plan, no_hurry).require(wanted)
        with solving(no_hurry) as z3:
            z3.load(str(plan.script))
            model = z3.solve(plan.flags)
        assert model is None or Rule("", wanted, CLASSIC).holds(plan.blueprint(model).koan)


def problem_for(rule):
    return PyramidProblem(rule.formula, rule.holds, rule.holds, no_hurry, rule.stash, rule.stash.free())


@pytest.mark.parametrize("seed", range(30))
def test_the_search_matches_brute_force_over_a_whole_small_set(seed):
    stash = Stash((Colour.RED, Colour.BLUE), 2)
    traits = [words.TRAITS[name] for name in ("red", "blue", "small", "large")]
    links = [link for link in UNPLACED if link is not words.ALIKE[words.ORIENTATION]]
    formula = Formulas(random.Random(seed), traits, links, (words.COLOUR, words.SIZE)).closed()
    kinds = list(product(stash.colours, Size))
    koans = [
        Koan(tuple(Piece(*kind) for kind, count in zip(kinds, counts, strict=True) for _ in range(count)))
        for counts in product(range(3), repeat=6)
        if any(counts)
    ]
    for rule in (Rule("", formula, stash), Rule("", negate(formula), stash)):
        smallest = min((len(koan) for koan in koans if rule.holds(koan)), default=None)
        found = smallest_koan(problem_for(rule))
        assert found == Impossible(12) if smallest is None else len(found) == smallest, rule.reading


def test_a_solver_that_dies_or_is_sent_nonsense_gives_up_and_is_replaced():
    with solving(no_hurry) as z3:
        z3.load("(assert false)(assert unheard_of)")
        with pytest.raises(GaveUpError):
            z3.solve()
    with solving(no_hurry) as z3:
        z3.load("(declare-const n Int)(assert (= (* 2 n) 14))")
        assert z3.solve(["n"]) == {"n": 7}
    process.stop_workers()
    with solving(no_hurry) as z3:
        z3.load("(assert false)")
        assert z3.solve() is None
