"""The gaps between things on the table, as seen from above."""

from collections.abc import Sequence

import numpy as np

from calibration.camera import Bools
from koan.core import connected_groups
from koan.solid import EDGES, Floats, Solid
from vision.matching import distances

_ALONG_EDGE = np.linspace(0, 1, 9)[:, None, None]
# Past this distance between two outlines' middles, the balls around them give the gap well enough.
_NEAR_MM = 130.0


def connected_sets(linked: Bools) -> list[list[int]]:
    """The connected sets of a graph given as a square matrix."""
    return connected_groups(len(linked), ((a, b) for a, b in np.argwhere(linked).tolist()))


def shortest_tree(lengths: Floats) -> tuple[list[int], list[int]]:
    """The order in which Prim's algorithm reaches the nodes from the first, and the parent of each later one."""
    order, parents = [0], []
    left = np.minimum(lengths, lengths.T)
    while len(order) < len(lengths):
        left[:, order[-1]] = np.inf
        row, node = divmod(int(left[order].argmin()), len(lengths))
        parents.append(order[row])
        order.append(node)
    return order, parents


def footprint(solids: Sequence[Solid]) -> Floats:
    """(n, 2) points along the edges of the largest of the pieces on one axis, and of the innermost if it sticks out."""
    largest = max(solids, key=lambda solid: solid.size.pips)
    shown = [largest] if largest is solids[0] or largest.axis[2] > 0.9 else [largest, solids[0]]
    ends = np.vstack([solid.vertices[EDGES, :2] for solid in shown])
    return np.asarray(ends[:, 0] + (ends[:, 1] - ends[:, 0]) * _ALONG_EDGE).reshape(-1, 2)


def gaps_mm(these: Sequence[Floats], those: Sequence[Floats]) -> Floats:
    """(these, those): the least distance between each two footprints. A lone point (1, 2) is a footprint too."""
    if not len(these) or not len(those):
        return np.zeros((len(these), len(those)))
    middles, radii = _balls(these)
    other_middles, other_radii = (middles, radii) if these is those else _balls(those)
    apart = distances(middles, other_middles)
    gaps = apart - radii[:, None] - other_radii
    for i, j in np.argwhere(apart < _NEAR_MM).tolist():
        gaps[i, j] = gaps[j, i] if these is those and j < i else distances(these[i], those[j]).min()
    return np.asarray(gaps)


def _balls(footprints: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The middle of each footprint, and about its radius."""
    counts = np.array([len(each) for each in footprints])
    points, starts = np.concatenate(footprints), counts.cumsum() - counts
    spans = np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)
    return np.add.reduceat(points, starts) / counts[:, None], spans.mean(1) / 2
