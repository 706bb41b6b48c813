"""Rules that are called the same agree on large koans, which are made here from real ones and not by the search."""

import random
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import combinations, product

import pytest

from companion.rules import Outcome, Rule, parse_rule, settle
from companion.rules.graphs.probes import random_graph
from companion.rules.logic.normal import negate
from companion.rules.pyramids.search.axioms import AXIOMS, COUNTING_AXIOMS, axioms_within
from companion.rules.pyramids.search.smallest_koan import limits_of
from companion.rules.pyramids.words import SPATIAL
from companion.rules.solver import proving
from companion.rules.solver.process import solving
from koan.core import Koan
from koan.graphs import GRAPHS, MAX_ARROWS, MAX_NODES, Graph
from koan.posing.layout import without_poses
from koan.stash import CLASSIC
from tests.rules.formulas import Formulas
from tests.rules.samples import no_hurry, reference_koans

COUNTED = {
    CLASSIC: (
        "stacks",
        "trees",
        "clusters",
        "pieces that are stacked on a piece",
        "pieces that are stacked under a piece",
        "pieces that touch a piece",
        "pieces that are connected to a piece",
    ),
    GRAPHS: (
        "components that have at least 2 nodes",
        "sinks",
        "nodes that point at no node",
        "nodes with out-degree 0",
    ),
}
AMOUNTS = ("at least 1", "at least 2", "exactly 3", "at least 3", "exactly 4", "at least 4", "odd", "1 or 3")


def shifted(piece, start):
    related = {
        name: frozenset(i + start for i in getattr(piece, name))
        for name in ("rests_on", "inside", "points_at", "touches")
    }
    return replace(piece, stacked_on=None if piece.stacked_on is None else piece.stacked_on + start, **related)


def large_koan(rng):
    """Copies of a few real koans, side by side, in whatever colours are left."""
    parts, most, pieces = rng.sample(reference_koans(), rng.randint(1, 3)), rng.randint(9, 30), []
    free = CLASSIC.free()
    while len(pieces) + len(part := without_poses(rng.choice(parts))) <= most or not pieces:
        start = len(pieces)
        for piece in part:
            colours = [colour for colour in CLASSIC.colours if free[colour, piece.size] > 0]
            if not colours:
                return Koan(tuple(pieces[:start]))
            pieces.append(
                replace(shifted(piece, start), colour=piece.colour if piece.colour in colours else colours[0])
            )
            free[pieces[-1].colour, piece.size] -= 1
    return Koan(tuple(pieces))


def large_graph(rng):
    graph = part = random_graph(rng)
    while len(graph) + len(part) <= MAX_NODES and len(graph.arrows) + len(part.arrows) <= MAX_ARROWS:
        start = len(graph)
        graph = Graph(graph.nodes + part.nodes, (*graph.arrows, *((a + start, b + start) for a, b in part.arrows)))
    return graph


@cache
def large_worlds(stash):
    rng, vocabulary = random.Random(1), Rule("", None, stash).vocabulary
    return [vocabulary.world(large_koan(rng) if stash == CLASSIC else large_graph(rng)) for _ in range(200)]


@cache
def look_alikes(stash):
    """Pairs of rules that no koan of up to eight pieces among the probes tells apart."""
    by_verdicts = defaultdict(list)
    for counted, amount in product(COUNTED[stash], AMOUNTS):
        rule = parse_rule(f"the number of {counted} is {amount}", stash)
        by_verdicts[
            tuple(rule.truth(world, {}) for world in rule.vocabulary.language.probes if world.size <= 8)
        ].append(rule)
    return [pair for rules in by_verdicts.values() for pair in combinations(rules, 2)]


@pytest.mark.parametrize(("stash", "most"), [(CLASSIC, 30), (GRAPHS, MAX_NODES)], ids=["pyramids", "graphs"])
def test_after_same_koans_of_up_to_30_pieces_agree(stash, most):
    """Of the look-alikes, some are taken that a large koan tells apart and some that none of these does."""

    def agree(rule, guess):
        return all(rule.truth(world, {}) == guess.truth(world, {}) for world in large_worlds(stash))

    assert max(world.size for world in large_worlds(stash)) == most
    rng, outcomes = random.Random(0), set()
    for agreeing in (True, False):
        for pair in rng.sample([pair for pair in look_alikes(stash) if agree(*pair) == agreeing], 3):
            outcomes.add((settle(*pair, seconds_left=no_hurry).outcome, agreeing))
    assert (Outcome.SAME, False) not in outcomes
    assert {(Outcome.SAME, True), (Outcome.DIFFERENT, False)} <= outcomes


@pytest.mark.parametrize("seed", range(8))
def test_what_some_koan_satisfies_is_never_proved_impossible(seed, monkeypatch):
    monkeypatch.setattr(proving, "_DEPTHS", proving._DEPTHS[:1])
    rng = random.Random(seed)
    rule, world = Rule("", Formulas(rng).closed(), CLASSIC), rng.choice(large_worlds(CLASSIC))
    formula = rule.formula if rule.truth(world, {}) else negate(rule.formula)
    axioms = axioms_within({*SPATIAL}, AXIOMS + COUNTING_AXIOMS)
    with solving(no_hurry) as solver:
        assert not proving.is_impossible(formula, limits_of(CLASSIC), [axioms], solver), rule.reading
