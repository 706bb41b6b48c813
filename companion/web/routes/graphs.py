"""Drawing graphs: the editor's API, SVG files, and a page to sketch on. None of it knows of any game."""

from typing import Any

from flask import Response, render_template, request

from companion.rules import definitions_for
from companion.service.fields import Unparsed
from companion.web.routing import Routes
from koan import graphs
from koan.errors import InputError
from koan.graphs.drawing import places_for

blueprint = Routes("graphs", __name__)
_FURTHEST = 10_000
_LONGEST_CAPTION = 20


@blueprint.post("/api/graphs/draw")
def draw(*, graph: Unparsed, places: Unparsed = None) -> dict[str, Any]:
    """Draws `graph`, which is JSON or notation, with its nodes at `places` or else laid out afresh.

    Gives `graph`, `notation`, `description`, `places`, `svg` and `most`.
    """
    drawn = graphs.graph_from_json(graph)
    points = places_for(drawn) if places is None else _places(places, drawn)
    return {
        "graph": graphs.graph_to_json(drawn),
        "notation": graphs.graph_notation(drawn),
        "description": graphs.describe_graph(drawn),
        "places": [[round(place.real, 1), round(place.imag, 1)] for place in points],
        "svg": graphs.draw_graph(drawn, numbered=True, places=points),
        "most": {"nodes": graphs.MAX_NODES, "arrows": graphs.MAX_ARROWS},
    }


def _places(data: object, graph: graphs.Graph) -> list[complex]:
    def is_place(place: object) -> bool:
        pair = isinstance(place, list) and len(place) == 2 and place
        return bool(pair and all(type(each) in (int, float) and abs(each) <= _FURTHEST for each in pair))

    if not isinstance(data, list) or len(data) != len(graph) or not all(map(is_place, data)):
        raise InputError("Give places as an [x, y] for each node, or leave it out.")
    return [complex(x, y) for x, y in data]


@blueprint.get("/graphs/svg")
def svg() -> Response:
    """The tidy drawing of the notation `g`, with an optional `caption` under it."""
    caption = request.args.get("caption", "")
    if len(caption) > _LONGEST_CAPTION or not caption.isprintable():
        raise InputError(f"Keep the caption to one line of at most {_LONGEST_CAPTION} characters.")
    return Response(
        graphs.draw_graph(graphs.parse_graph(request.args.get("g", "")), caption=caption), mimetype="image/svg+xml"
    )


@blueprint.get("/graphs")
def sketch() -> str:
    """The graph editor on its own."""
    return render_template("graphs/sketch.html", words=definitions_for(graphs.GRAPHS))
