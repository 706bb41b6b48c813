"""How many pieces a proof must cover before "the same" means anything."""

from collections import defaultdict

from companion.rules.logic import (
    Arithmetic,
    Compare,
    Factors,
    Formula,
    Node,
    NumberIs,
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


def _reach(formula: Formula) -> int:
    """Enough pieces to take each thing that a rule counts past the largest number that it is compared with."""
    largest: defaultdict[str, int] = defaultdict(int)
    for node in walk(formula):
        if isinstance(node, Compare | NumberIs) and (numbers := _numbers(node)) > 1:
            counted = node.left if isinstance(node, Compare) else node.term
            if not (isinstance(counted, Tally) and not isinstance(counted.measure, str)):
                key = signature(counted)
                largest[key] = max(largest[key], numbers)
    return sum(largest.values())


def bound_for(*formulas: Formula) -> int:
    """At least 8. Two more than the numbers reach, or twice that reach if the next prime or square may matter."""
    reach = max(map(_reach, formulas))
    nodes = [node for formula in formulas for node in walk(formula)]
    sparse = any(
        isinstance(n, Factors) or (isinstance(n, NumberIs) and (n.kind, n.divisor) != ("multiple", 2)) for n in nodes
    )
    return max(LEAST_BOUND, reach + 2, 2 * reach if sparse else 0)
