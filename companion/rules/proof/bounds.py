"""How many pieces a proof must cover before "the same" means anything."""

from collections import defaultdict
from collections.abc import Container

from companion.rules.logic import (
    Arithmetic,
    Compare,
    Factors,
    Formula,
    Node,
    NumberIs,
    Sort,
    Tally,
    children,
    signature,
    walk,
)

#: Larger than nearly any koan that is built in play.
LEAST_BOUND = 8


def _numbers(node: Node) -> int:
    """The sum of the numbers in a sum, not counting those within its tallies."""
    if isinstance(node, int):
        return node
    return sum(map(_numbers, children(node))) if isinstance(node, Arithmetic | Factors | Compare | NumberIs) else 0


def _reach(formula: Formula, free: Container[Sort]) -> int:
    """Enough pieces to take each thing that a rule counts past the largest number that it is compared with."""
    largest: defaultdict[str, int] = defaultdict(int)
    for node in walk(formula):
        if isinstance(node, Compare | NumberIs) and (numbers := _numbers(node)) > 1:
            counted = node.left if isinstance(node, Compare) else node.term
            if not (isinstance(counted, Tally) and (isinstance(counted.measure, Sort) or counted.var.sort in free)):
                key = signature(counted)
                largest[key] = max(largest[key], numbers)
    return sum(largest.values())


def bound_for(*formulas: Formula, least: int = LEAST_BOUND, spare: int = 2, free: Container[Sort] = ()) -> int:
    """At least `least`. `spare` more than the numbers reach, or twice that if the next prime or square may matter.

    Things of the `free` sorts can be many without there being many pieces.
    """
    reach = max(_reach(formula, free) for formula in formulas)
    nodes = [node for formula in formulas for node in walk(formula)]
    sparse = any(
        isinstance(n, Factors) or (isinstance(n, NumberIs) and (n.kind, n.divisor) != ("multiple", 2)) for n in nodes
    )
    return max(least, reach + spare, 2 * reach if sparse else 0)
