"""Distances between two sets of points, and the best way to pair two sets of things.

SciPy has both, but the parts that hold them add 26 MB to the server and a third of a second to the first reading.
"""

import lap
import numpy as np
from numpy.typing import ArrayLike

from koan.solid import Floats


def distances(these: ArrayLike, those: ArrayLike) -> Floats:
    """(n, m): the distance from each of (n, 2) points to each of (m, 2)."""
    across, down = map(np.subtract.outer, np.transpose(these), np.transpose(those))
    return np.asarray(np.sqrt(across * across + down * down))


def cheapest_pairs(costs: Floats) -> list[tuple[int, int]]:
    """Rows paired with columns at the least total cost, in the order of the rows. The fewer are all paired."""
    if not costs.size:
        return []
    columns, _ = lap.lapjv(costs, extend_cost=True, return_cost=False)
    return [(row, column) for row, column in enumerate(columns.tolist()) if column >= 0]
