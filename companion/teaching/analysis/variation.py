"""Whether one koan is another with a single thing changed, however the pieces of each are numbered."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import TypeAlias

from koan.core import Koan, Relation
from koan.graphs import Graph
from koan.variants import AnyKoan

#: For the first few things of the smaller koan, the thing of the larger that each is taken to be.
_Matching: TypeAlias = tuple[int, ...]
#: How each piece stands to each other.
_Ties: TypeAlias = list[list[set[Relation]]]
#: Matchings tried before two koans count as far apart. Only large koans of many like pieces come near it.
_MOST_MATCHINGS = 2000


def single_change(before: AnyKoan, after: AnyKoan) -> tuple[str, ...] | None:
    """No changes if the koans are alike, one such as "a colour changed", or None if it takes more than one."""
    small, large = sorted((before, after), key=len)
    few, many = _kinds(small), _kinds(large)
    least = len(large) - len(small) + (Counter(few) - Counter(many)).total()
    if least > 1:
        return None
    grown = "added" if len(after) > len(before) else "taken away"
    if isinstance(small, Koan) and isinstance(large, Koan):
        differences = partial(_of_pieces, small, large, (_ties(small), _ties(large)), grown)
    elif isinstance(small, Graph) and isinstance(large, Graph):
        differences = partial(_of_nodes, small, large, grown)
    else:
        return None
    choices = [sorted(range(len(many)), key=lambda j: (many[j] == kind, -j)) for kind in few]
    return _fewest(choices, least, differences)


def _kinds(koan: AnyKoan) -> Sequence[object]:
    return koan.nodes if isinstance(koan, Graph) else [(piece.colour, piece.size) for piece in koan]


def _ties(koan: Koan) -> _Ties:
    return [[{r for r in Relation if other in piece.related(r)} for other in range(len(koan))] for piece in koan]


def _fewest(
    choices: Sequence[Sequence[int]], least: int, differences: Callable[[_Matching], Sequence[str]]
) -> tuple[str, ...] | None:
    """Depth first, from each thing's last choice. More matches never mend a difference, so a second ends the branch."""
    best: tuple[str, ...] | None = None
    waiting: list[_Matching] = [()]
    for _ in range(_MOST_MATCHINGS):
        if not waiting or (best is not None and len(best) == least):
            break
        matching = waiting.pop()
        found = differences(matching)
        if len(found) > (1 if best is None else 0):
            continue
        if len(matching) == len(choices):
            best = tuple(found)
        else:
            waiting += [(*matching, other) for other in choices[len(matching)] if other not in matching]
    return best


def _of_pieces(small: Koan, large: Koan, ties: tuple[_Ties, _Ties], grown: str, matching: _Matching) -> list[str]:
    """Moving a piece is one change, whatever that does to how it lies and to what it touches and points at."""
    pairs = [(small.pieces[i], large.pieces[j]) for i, j in enumerate(matching)]
    found = [f"a piece {grown}"] * (len(large) - len(small))
    found += ["a colour changed" for a, b in pairs if a.colour is not b.colour]
    found += ["a size changed" for a, b in pairs if a.size is not b.size]
    if len(found) > 1:
        return found
    old, new = ties
    moved = [{i} for i, (a, b) in enumerate(pairs) if a.orientation is not b.orientation]
    moved += [{i, k} for i, k in permutations(range(len(pairs)), 2) if old[i][k] != new[matching[i]][matching[k]]]
    return found + ["a piece moved"] * (0 if not moved else 1 if set.intersection(*moved) else 2)


def _of_nodes(small: Graph, large: Graph, grown: str, matching: _Matching) -> list[str]:
    """A node comes or goes with its arrows. Turning an arrow round, or moving one of its ends, is one change."""
    found = [f"a node {grown}"] * (len(large) - len(small))
    found += ["a shape changed" for i, j in enumerate(matching) if small.nodes[i] is not large.nodes[j]]
    old = Counter((matching[a], matching[b]) for a, b in small.arrows if max(a, b) < len(matching))
    new = Counter((a, b) for a, b in large.arrows if a in matching and b in matching)
    lost, gained = list((old - new).elements()), list((new - old).elements())
    if len(lost) == len(gained) == 1:
        (a, b), (c, d) = lost[0], gained[0]
        if a == c or b == d or (a, b) == (d, c):
            return [*found, "an arrow moved"]
    # This is the only change just when the koans are of one size, and then `small` is the earlier.
    return found + ["an arrow taken away"] * len(lost) + ["an arrow added"] * len(gained)
