"""Settling guesses, reviewing and dealing, for graphs."""

import random
from itertools import combinations_with_replacement, product

import pytest

from companion.rules import Level, Outcome, Style, builtin_deck, deal, difficulty, generate, read_deck, review, settle
from companion.rules.graphs.axioms import SHORT, end_axioms, general_axioms, length_axioms
from companion.rules.graphs.changes import neighbours
from companion.rules.graphs.menus import FORMS
from companion.rules.graphs.universe import UnknownGraph
from companion.rules.graphs.vocabulary import GraphVocabulary
from companion.rules.graphs.world import GraphWorld
from companion.rules.levels import share_white
from companion.rules.logic.evaluate import compile_truth
from companion.rules.solver import smt
from companion.rules.solver.grounding import Grounder
from companion.rules.solver.process import solving
from koan.graphs import GRAPHS, Graph, Shape, parse_graph
from tests.rules.graphs.samples import graphs, rule
from tests.rules.graphs.test_against_networkx import PROPERTIES


def no_hurry():
    return 120.0


def every_small_graph():
    """Fewest nodes first, and then fewest arrows."""
    for size, count in product((1, 2, 3), range(5)):
        for shapes in combinations_with_replacement(Shape, size):
            for arrows in combinations_with_replacement(list(product(range(size), repeat=2)), count):
                yield Graph(shapes, arrows)


@pytest.mark.parametrize("text", PROPERTIES)
def test_the_solver_gives_a_graph_the_verdict_that_judging_does(text):
    sample = [graph for graph in graphs() if len(graph) == 3]
    unknown = UnknownGraph(3, counted=True)
    Grounder(unknown, no_hurry).require(rule(text).formula)
    with solving(no_hurry) as solver:
        solver.load(str(unknown.script))
        for graph in sample[:20]:
            order = sorted(range(3), key=lambda node: list(Shape).index(graph.nodes[node]))
            facts = [f"{graph.nodes[node]}{place}" for place, node in enumerate(order)]
            facts += [
                f"(= arrows{a}_{b} {graph.arrows.count((order[a], order[b]))})" for a, b in product(range(3), repeat=2)
            ]
            assert (solver.solve(given=smt.text_of(smt.all_of(facts))) is not None) == rule(text).holds(graph)


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("no cycles", "no self-loops"),
        ("a circle points at a circle", "a circle points at another circle"),
        ("some node has at least 2 outgoing arrows", "some node points at at least 2 nodes"),
        ("a circle can reach a square", "a circle points at a square"),
        ("the graph is connected", "no isolated nodes, or exactly one node"),
        ("the graph is strongly connected", "the graph is connected"),
        ("a cycle of at least 2 nodes", "a two-way arrow"),
        ("every node has an even degree", "in-degree equals out-degree for every node"),
    ],
)
def test_a_counterexample_is_a_smallest_one(text, guess):
    found = settle(rule(text), rule(guess), seconds_left=no_hurry).counterexample
    assert rule(text).holds(found.koan) == found.follows_rule != rule(guess).holds(found.koan)
    least = next((each for each in every_small_graph() if rule(text).holds(each) != rule(guess).holds(each)), None)
    size = len(found.koan), len(found.koan.arrows)
    assert size == ((len(least), len(least.arrows)) if least else (4, 2))


@pytest.mark.parametrize(
    ("text", "guess", "size"),
    [
        ("at least 11 nodes", "at least 12 nodes", (11, 0)),
        ("at least 20 arrows", "at least 21 arrows", (1, 20)),
        ("exactly 2 components have at least 3 nodes", "at least 2 components have at least 3 nodes", (9, 6)),
        ("a cycle of at least 5 nodes", "a cycle of exactly 5 nodes", (6, 6)),
    ],
)
def test_the_search_reaches_as_far_as_the_numbers_in_a_rule(text, guess, size):
    graph = settle(rule(text), rule(guess), seconds_left=no_hurry).counterexample.koan
    assert (len(graph), len(graph.arrows)) == size


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("no cycles", "no node can reach itself"),
        ("no sinks", "every node points at a node"),
        ("a circle points at a square", "some arrow that ends at a square has a circle at one end"),
        ("the graph is strongly connected", "every node can reach every other node"),
        ("two nodes point at each other", "there is a cycle of length 2"),
    ],
)
def test_sameness_is_proved_for_every_graph(text, guess):
    found = settle(rule(text), rule(guess), seconds_left=no_hurry)
    assert found.outcome is Outcome.SAME
    assert (found.up_to, found.whole_set) == (12, True)
    assert f"every graph of up to {found.up_to} nodes" in found.text


@pytest.mark.parametrize("axioms", [general_axioms(), end_axioms(), *map(length_axioms, range(1, SHORT + 1))])
def test_each_axiom_holds_of_every_sample_graph(axioms):
    worlds = [GraphWorld(graph) for graph in graphs() if len(graph) <= 6][:80]
    for axiom in axioms:
        truth = compile_truth(axiom)
        assert [world.koan for world in worlds if not truth(world, {})] == [], axiom


def test_no_proof_is_no_win():
    assert (
        settle(rule("no cycles"), rule("no node can reach itself"), seconds_left=lambda: 0).outcome is Outcome.UNDECIDED
    )


def test_the_table_comes_first_and_then_a_graph_in_the_style_asked_for():
    pair, table = (rule("no cycles"), rule("no self-loops")), [parse_graph("t1, t2"), parse_graph("c1>s2>t3")]
    assert settle(*pair, [*table, parse_graph("c<>s")], seconds_left=no_hurry).on_table == 2
    helpful, smallest, unhelpful = (settle(*pair, table, style=s, seconds_left=no_hurry).counterexample for s in Style)
    assert (helpful.based_on, helpful.change) == (1, "add an arrow from the square to the circle")
    assert (helpful.change, helpful.koan) in neighbours(table[1])
    assert sum(map(len, (unhelpful.koan, unhelpful.koan.arrows))) > len(smallest.koan) + len(smallest.koan.arrows) == 4
    assert pair[0].holds(unhelpful.koan) != pair[1].holds(unhelpful.koan)


def test_a_rule_that_cannot_go_either_way_is_refused():
    assert "No graph of up to" in review(rule("no cycles and no sinks"), seconds_left=no_hurry).refusal


def test_the_deck_has_playable_rules_at_every_level():
    deck = builtin_deck(GRAPHS)
    assert read_deck(GraphVocabulary().deck_text(), GRAPHS) == deck and not deck.problems
    assert len(deck.rules) >= 30
    assert all(len(deck.at(level)) >= 5 for level in Level)
    assert all(0.03 < share_white(each) < 0.97 for each in deck.rules)
    for level in Level:
        dealt = deal(deck, level, random.Random(1))
        assert {*map(dealt.holds, review(dealt, seconds_left=no_hurry).opening)} == {True, False}
        made = generate(level, random.Random(2), GRAPHS)
        assert difficulty(made) is level
        assert rule(made.text) == made


def test_a_deck_of_ones_own_reports_its_bad_lines():
    deck = read_deck("no cycles\nno arrows cross\n", GRAPHS)
    assert deck.rules == (rule("it is acyclic"),)
    assert deck.problems[0].startswith("Line 2: A rule may not use the layout")


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.title)
def test_every_choice_from_the_menus_has_one_reading(form):
    assert all(rule(text).reading for text in form.wordings)
