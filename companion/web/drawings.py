"""Koans' drawings, kept, since every phone at a table asks for the same one."""

import threading
from functools import lru_cache
from urllib.parse import quote

from koan.graphs import Graph, draw_graph
from koan.variants import AnyKoan, any_from_json, draw_any

_draw = lru_cache(maxsize=1024)(draw_any)
# Forty phones ask in the same instant, before the first answer could be in the cache.
_drawing = threading.Lock()


def drawing(
    koan: AnyKoan, highlight: frozenset[int] = frozenset(), compact: bool = False, bearing_deg: float | None = None
) -> str:
    with _drawing:
        return _draw(koan, highlight, compact=compact, bearing_deg=bearing_deg)


def drawing_uri(koan_json: object, compact: bool = False) -> str:
    """For an `img` element, of a koan that has no address because it is not in the game.

    A graph's nodes are numbered, since the words beside it name them.
    """
    koan = any_from_json(koan_json)
    svg = (
        draw_graph(koan, compact=compact, numbered=True) if isinstance(koan, Graph) else drawing(koan, compact=compact)
    )
    return "data:image/svg+xml," + quote(svg)
