"""The curve of each arrow: repeats fan out, an arrow bends round a node in its way, and loops take the free side."""

import cmath
import math
from collections import defaultdict
from collections.abc import Sequence

from koan.graphs.core import Graph, Shape

#: In the drawing's units, in which linked nodes are about `STEP` apart. Points are complex numbers, x + yj.
STEP, RADIUS = 88.0, 17.0
#: Each outline's corners about its centre. A circle has none.
CORNERS = {
    Shape.CIRCLE: (),
    Shape.SQUARE: tuple(cmath.rect(1.27 * RADIUS, math.radians(angle)) for angle in (45, 135, 225, 315)),
    Shape.TRIANGLE: tuple(cmath.rect(1.33 * RADIUS, math.radians(angle)) + 2j for angle in (30, 150, 270)),
}
_REPEAT_SPACING = 17.0
_CLEARANCE = RADIUS + 12
_TIP_GAP = 2.5


def _outside(shape: Shape, offset: complex) -> bool:
    if not (corners := CORNERS[shape]):
        return abs(offset) > RADIUS + _TIP_GAP
    sides = zip(corners, (*corners[1:], corners[0]), strict=True)
    return any(((offset - a) * abs(b - a) / (b - a)).imag < -_TIP_GAP for a, b in sides)


def point_on(curve: Sequence[complex], share: float) -> complex:
    """The point that is `share` of the way along a Bézier curve."""
    return _split(curve, share)[1][0]


def _split(curve: Sequence[complex], share: float) -> tuple[list[complex], list[complex]]:
    rows = [list(curve)]
    while len(rows[-1]) > 1:
        rows.append([a + (b - a) * share for a, b in zip(rows[-1], rows[-1][1:], strict=False)])
    return [row[0] for row in rows], [row[-1] for row in reversed(rows)]


def _trim_start(curve: Sequence[complex], shape: Shape) -> list[complex]:
    """The curve from where it leaves the outline at its start."""
    low, high = 0.0, 0.5
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if _outside(shape, point_on(curve, middle) - curve[0]) else (middle, high)
    return _split(curve, high)[1]


def _bowed(start: complex, end: complex, bow: float) -> list[complex]:
    aside = (end - start) / max(abs(end - start), 1e-6) * 1j * bow * 4 / 3
    return [start, (3 * start + end) / 4 + aside, (start + 3 * end) / 4 + aside, end]


def _bundle(places: Sequence[complex], low: int, high: int, count: int) -> list[list[complex]]:
    """Curves side by side from one node to another, bent as little as will clear the other nodes."""
    fan = min(_REPEAT_SPACING, 110 / count)
    reach = abs(places[high] - places[low]) / 2 + _CLEARANCE + fan * count
    middle = (places[low] + places[high]) / 2
    others = [place for node, place in enumerate(places) if node not in (low, high) and abs(place - middle) < reach]
    best: tuple[float, list[list[complex]]] = (-1, [])
    for shift in (0, 10, -10, 20, -20, 32, -32, 44, -44):
        curves = [_bowed(places[low], places[high], shift + fan * (i - (count - 1) / 2)) for i in range(count)]
        points = [point_on(curve, i / 12) for curve in curves for i in range(2, 11)] if others else []
        room = min((abs(point - other) for point in points for other in others), default=_CLEARANCE)
        if room >= _CLEARANCE:
            return curves
        best = max(best, (room, curves), key=lambda found: found[0])
    return best[1]


def _loops(centre: complex, taken: list[complex], count: int) -> list[list[complex]]:
    """The curves of a node's loops, each where it is furthest from what is there already."""
    angles = [cmath.phase(point - centre) for point in taken]
    curves = []
    tried = [math.radians(angle - 90) for angle in sorted(range(-175, 185, 5), key=abs)]
    for index in range(count):
        angle = max(
            tried, key=lambda a: round(min((abs(math.remainder(a - b, math.tau)) for b in angles), default=0), 1)
        )
        angles.append(angle)
        length = 78 + 12 * (index // 4)
        spread = 0.58 if count < 5 else 0.36
        curves.append([centre, *(centre + cmath.rect(length, angle + side * spread) for side in (-1, 1)), centre])
    return curves


def routes(graph: Graph, places: Sequence[complex]) -> list[list[complex]]:
    """For each arrow, the four points of a Bézier curve from one node's outline to the other's."""
    bundles: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for index, arrow in enumerate(graph.arrows):
        bundles[min(arrow), max(arrow)].append(index)
    curves: dict[int, list[complex]] = {}
    for (low, high), indices in sorted(bundles.items(), key=lambda bundle: bundle[0][0] == bundle[0][1]):
        if low != high:
            found = _bundle(places, low, high, len(indices))
        else:
            near = [point_on(curve, i / 8) for curve in curves.values() for i in range(9)] + list(places)
            found = _loops(places[low], [p for p in near if 1 < abs(p - places[low]) < STEP], len(indices))
        for index, curve in zip(indices, found, strict=True):
            curves[index] = curve if graph.arrows[index][0] == low else curve[::-1]
    return [
        _trim_start(_trim_start(curves[index], graph.nodes[a])[::-1], graph.nodes[b])[::-1]
        for index, (a, b) in enumerate(graph.arrows)
    ]
