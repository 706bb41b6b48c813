"""Where to draw a graph's nodes: linked nodes about 1 apart, few crossings, and arrows mostly from left to right.

Each connected part is laid out by stress majorisation from several seeded starts, and the clearest is kept.
"""

import math

import numpy as np
from numpy.typing import NDArray

from koan.graphs.core import Graph
from koan.solid import Floats

_STARTS = 16
_STEPS = 120
#: The least room between two nodes' centres, and between a node's centre and an arrow that passes it.
_NODE_GAP, _ARROW_GAP = 0.8, 0.36
#: Room around a part, and more around one with a loop.
_MARGIN, _LOOP_MARGIN = 0.42, 0.72
#: The shape of the space that a drawing usually gets.
_ASPECT = 1.5


def lay_out(graph: Graph) -> Floats:
    """Each node's (x, y), with y downwards: shape (nodes, 2). The same graph always gets the same places."""
    parts = sorted(graph.components(), key=len, reverse=True)
    shapes, margins = [], []
    for part in parts:
        arrows = list(graph.only(part).arrows)
        shapes.append(_turned(_lay_out_part(len(part), arrows), arrows))
        margins.append(_LOOP_MARGIN if any(a == b for a, b in arrows) else _MARGIN)
    sizes = [np.ptp(shape, axis=0) + 2 * margin for shape, margin in zip(shapes, margins, strict=True)]
    places = np.zeros((len(graph), 2))
    for part, shape, centre in zip(parts, shapes, _packed(sizes), strict=True):
        places[part] = shape - (shape.min(0) + shape.max(0)) / 2 + centre
    return places


def _lay_out_part(count: int, arrows: list[tuple[int, int]]) -> Floats:
    if count == 1:
        return np.zeros((1, 2))
    links = np.array(sorted({(min(arrow), max(arrow)) for arrow in arrows if arrow[0] != arrow[1]}))
    steps = np.full((count, count), float(count))
    steps[links[:, 0], links[:, 1]] = steps[links[:, 1], links[:, 0]] = 1
    np.fill_diagonal(steps, 0)
    for through in range(count):
        steps = np.minimum(steps, steps[:, [through]] + steps[[through]])
    # A long chain is let curl, or it would have to be drawn very small.
    wanted = np.minimum(steps, 3.2) if steps.max() > 4 else steps
    weights = (1 - np.eye(count)) / np.maximum(wanted, 1) ** 2
    solve = np.linalg.pinv(np.diag(weights.sum(1)) - weights)
    tries = np.random.RandomState(0).normal(size=(_STARTS, count, 2))
    # One start is on a line, which is the only way for a chain to come out quite straight.
    tries[0] = np.outer(steps[steps.max(1).argmax()], (1, 0)) + 1e-3 * tries[0]
    for _ in range(_STEPS):
        offsets = tries[:, :, None] - tries[:, None]
        pulls = weights * wanted / np.maximum(np.linalg.norm(offsets, axis=-1), 1e-9)
        tries = solve @ (pulls[..., None] * offsets).sum(2)
    gaps = [np.linalg.norm(each[:, None] - each, axis=-1)[np.triu_indices(count, 1)].min() for each in tries]
    roomy = [each * max(1.0, _NODE_GAP / max(gap, 1e-3)) for each, gap in zip(tries, gaps, strict=True)]
    clearest: Floats = min(roomy, key=lambda each: round(_clutter(each, links), 2))
    return clearest


def _clutter(places: Floats, links: NDArray[np.int64]) -> float:
    """Counts crossings, links that graze a node, and length."""
    starts, runs = places[links[:, 0]], places[links[:, 1]] - places[links[:, 0]]
    lengths = np.linalg.norm(runs, axis=1)
    offsets = places[None] - starts[:, None]
    along = (offsets * runs[:, None]).sum(-1) / lengths[:, None] ** 2
    across = (runs[:, None, 0] * offsets[..., 1] - runs[:, None, 1] * offsets[..., 0]) / lengths[:, None]
    grazes = (along > 0.01) & (along < 0.99) & (abs(across) < _ARROW_GAP)
    straddles = across[:, links[:, 0]] * across[:, links[:, 1]] < -1e-6
    return float((straddles & straddles.T).sum() / 2 + 2 * grazes.sum() + lengths.sum() / 2)


def _turned(places: Floats, arrows: list[tuple[int, int]]) -> Floats:
    """The places turned to fill a wide space, with level links, and with its arrows running right or down."""
    runs = np.array([places[b] - places[a] for a, b in arrows if a != b])
    if not len(runs):
        return places
    options = []
    for angle in np.arctan2(runs[:, 1], runs[:, 0]):
        for turn in angle + np.arange(4) * math.pi / 2:
            rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
            width, height = np.ptp(places @ rotation, axis=0) + 1
            turned = runs @ rotation
            square = (abs(turned).min(1) < 0.03).mean()
            flow = turned.mean(0) @ (1, 0.3)
            options.append((round(max(width / _ASPECT, height) - 0.3 * square - 0.1 * flow, 2), rotation))
    best: Floats = places @ min(options, key=lambda option: option[0])[1]
    return best


def _packed(sizes: list[Floats]) -> list[Floats]:
    """The centres of boxes, set in centred rows of whichever width fills a wide space best."""

    def in_rows(width: float) -> tuple[float, list[Floats]]:
        rows: list[list[Floats]] = [[]]
        for size in sizes:
            if rows[-1] and sum(each[0] for each in rows[-1]) + size[0] > width + 1e-6:
                rows.append([])
            rows[-1].append(size)
        centres = []
        top = widest = 0.0
        for row in rows:
            length, height = sum(size[0] for size in row), max(size[1] for size in row)
            left = -length / 2
            widest = max(widest, length)
            for size in row:
                centres.append(np.array([left + size[0] / 2, top + height / 2]))
                left += size[0]
            top += height
        return round(max(widest / _ASPECT, top), 2), centres

    return min(map(in_rows, np.cumsum([size[0] for size in sizes])[::-1]), key=lambda found: found[0])[1]
