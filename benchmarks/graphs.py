"""How fast graphs are: `python benchmarks/graphs.py`, on the deck's rules and the largest graphs allowed.

A guess is timed by the wall, as its solver is another process; the rest by the processor's clock.
"""

import random
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from rules import DEADLINE_S, report

from companion.rules import Outcome, builtin_deck, parse_rule, settle
from koan.graphs import GRAPHS, MAX_ARROWS, MAX_NODES, Graph, Shape, draw_graph

SAME = (
    ("no cycles", "no node can reach itself"),
    ("the graph is strongly connected", "every node can reach every other node"),
    ("no sinks", "every node points at a node"),
    ("a path of length 2", "a path with at least 3 nodes"),
    ("every node is on a cycle", "every node can reach itself"),
    ("an even number of nodes have an odd degree", "there is a node"),
)


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def timed_guess(rule: str, guess: str) -> tuple[float, Outcome]:
    pair = parse_rule(rule, GRAPHS), parse_rule(guess, GRAPHS)
    start = time.monotonic()
    outcome = settle(*pair, seconds_left=lambda: start + DEADLINE_S - time.monotonic()).outcome
    return time.monotonic() - start, outcome


def crowded(rng: random.Random, size: int) -> Graph:
    """Arrows spread evenly, which makes the most paths."""
    arrows = [(node, other) for node in range(size) for other in rng.sample(range(size), MAX_ARROWS // size)]
    return Graph(tuple(rng.choices(list(Shape), k=size)), tuple(arrows))


def main() -> None:
    rng, deck = random.Random(0), builtin_deck(GRAPHS).rules
    graphs = [crowded(rng, size) for size in (6, 8, MAX_NODES) for _ in range(5)]
    report("parse a rule", [timed(partial(parse_rule, rule.text, GRAPHS)) for rule in deck], "50 ms")
    report("judge a graph", [timed(partial(rule.explain, graph)) for rule in deck for graph in graphs], "100 ms")
    report("draw a graph", [timed(partial(draw_graph, graph)) for graph in graphs], "100 ms")
    wrong = [tuple(rule.text for rule in rng.sample(deck, 2)) for _ in range(30)]
    for name, pairs in (("a wrong guess", wrong), ("a right guess", SAME)):
        guesses = [timed_guess(*pair) for pair in pairs]
        report(name, [seconds for seconds, _ in guesses], f"{DEADLINE_S:.0f} s")
        print("outcomes:", ", ".join(f"{n} {outcome}" for outcome, n in Counter(o for _, o in guesses).items()))


if __name__ == "__main__":
    main()
