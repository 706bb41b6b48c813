"""A graph as an SVG. Ink is `currentColor`; the shapes' tints are only a help, since their outlines tell them apart."""

from collections.abc import Iterable, Sequence, Set
from html import escape

from koan.describing import join_with_and
from koan.drawing.shapes import INK, PALETTE, svg_document, svg_number, tag
from koan.graphs.core import Graph, Shape
from koan.graphs.describing import describe_graph, node_name
from koan.graphs.layout import lay_out
from koan.graphs.routing import CORNERS, RADIUS, STEP, point_on, routes
from koan.words import Colour

_TINTS = {Shape.TRIANGLE: Colour.YELLOW, Shape.CIRCLE: Colour.CYAN, Shape.SQUARE: Colour.ORANGE}
#: Graphs that fit in this are all drawn to one scale.
_LEAST, _LEAST_COMPACT = 300 + 200j, 270 + 144j
_ARROWHEAD_LENGTH = 11.0
_MARGIN = 8
_CAPTION_HEIGHT = 34


def places_for(graph: Graph) -> list[complex]:
    """The tidy place of each node, as x + yj in the drawing's units."""
    return [complex(x, y) * STEP for x, y in lay_out(graph).tolist()]


def _points(points: Iterable[complex]) -> str:
    return " ".join(f"{svg_number(point.real)},{svg_number(point.imag)}" for point in points)


def _arrow(index: int, curve: Sequence[complex]) -> str:
    """An arrow's SVG. The line stops inside the head, so that the tip is sharp."""
    tip = curve[-1]
    behind = next(
        (p for i in range(39, 0, -1) if abs((p := point_on(curve, i / 40)) - tip) >= _ARROWHEAD_LENGTH), curve[0]
    )
    along = (tip - behind) / max(abs(tip - behind), 1e-6) * _ARROWHEAD_LENGTH
    line = tag("path", d=f"M{_points(curve[:1])} C{_points([*curve[1:3], tip - along * 0.6])}", fill="none")
    head = _points(tip - along * corner for corner in (0, 1 + 0.43j, 1 - 0.43j))
    return tag("g", line, tag("polygon", points=head, fill=INK, stroke="none"), data_arrow=str(index))


def _node(graph: Graph, index: int, place: complex, ringed: bool, numbered: bool) -> str:
    shape = graph.nodes[index]
    fill, lettering = PALETTE[_TINTS[shape]]
    if corners := CORNERS[shape]:
        parts = [tag("polygon", points=_points(place + corner for corner in corners), fill=fill)]
    else:
        parts = [tag("circle", cx=place.real, cy=place.imag, r=RADIUS, fill=fill)]
    if ringed:
        ring = tag("circle", cx=place.real, cy=place.imag, r=RADIUS + 11, fill=INK, fill_opacity=0.12, stroke_width=1.2)
        parts.insert(0, ring)
    if numbered:
        y = place.imag + 5 + 2 * (shape is Shape.TRIANGLE)
        parts.append(tag("text", str(index + 1), x=place.real, y=y, fill=lettering, stroke="none", font_size=14))
    return tag("g", *parts, data_node=str(index))


def draw_graph(
    graph: Graph,
    highlight: Set[int] = frozenset(),
    *,
    compact: bool = False,
    caption: str | None = None,
    numbered: bool | None = None,
    places: Sequence[complex] | None = None,
) -> str:
    """An SVG for a file or to put inline. Its parts have `data-node` and `data-arrow`, with their indices.

    Nodes in `highlight` are ringed. They are `numbered` as in the notation if any is, unless told otherwise. A
    `caption` goes underneath. An editor gives the `places`, to keep nodes where they were put.
    """
    places = places_for(graph) if places is None else places
    marked = sorted(set(highlight).intersection(range(len(graph))))
    curves = routes(graph, places)
    numbered = bool(marked) if numbered is None else numbered
    nodes = [_node(graph, index, place, index in marked, numbered) for index, place in enumerate(places)]
    picture = [*(_arrow(index, curve) for index, curve in enumerate(curves)), *nodes]

    extremes = [place + (RADIUS + 8) * corner for place in places for corner in (1 + 1j, -1 - 1j)]
    extremes += [point_on(curve, i / 6) for curve in curves for i in range(1, 6)]
    xs, ys = [point.real for point in extremes], [point.imag for point in extremes]
    least = _LEAST_COMPACT if compact else _LEAST
    width, height = max(max(xs) - min(xs) + 2 * _MARGIN, least.real), max(max(ys) - min(ys) + 2 * _MARGIN, least.imag)
    left, top = (min(xs) + max(xs) - width) / 2, (min(ys) + max(ys) - height) / 2
    if caption:
        height += _CAPTION_HEIGHT
        x, y = left + width / 2, top + height - 12
        picture.append(tag("text", escape(caption), x=x, y=y, fill=INK, stroke="none", font_size=22))

    label = f"{caption}: " * bool(caption) + describe_graph(graph)
    if marked:
        label += f" Highlighted: {join_with_and([node_name(graph, index) for index in marked])}."
    content = tag("g", *picture, aria_hidden="true", stroke=INK, stroke_width=2, text_anchor="middle")
    return svg_document(content, " ".join(map(svg_number, (left, top, width, height))), label)
