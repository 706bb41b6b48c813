"""Drawings and QR codes. Koans' drawings are kept, since every phone at a table asks for the same one."""

import base64
import threading
from functools import lru_cache
from urllib.parse import quote

import segno

from koan.drawing import draw_svg
from koan.graphs import Graph, draw_graph
from koan.variants import AnyKoan, any_from_json, any_to_json

# Forty phones ask in the same instant, before the first answer could be in the cache.
_drawing = threading.Lock()


@lru_cache(maxsize=1024)
def _draw(koan: AnyKoan, highlight: frozenset[int], compact: bool, bearing_deg: float | None, numbered: bool) -> str:
    if isinstance(koan, Graph):
        return draw_graph(koan, highlight, compact=compact)
    return draw_svg(koan, highlight, compact=compact, bearing_deg=bearing_deg, numbered=numbered)


def drawing(
    koan: AnyKoan,
    highlight: frozenset[int] = frozenset(),
    compact: bool = False,
    bearing_deg: float | None = None,
    numbered: bool = False,
) -> str:
    """A koan's SVG. Have its pieces `numbered` only beside a text that gives their numbers."""
    with _drawing:
        return _draw(koan, highlight, compact, bearing_deg, numbered)


def koan_uri(koan: AnyKoan) -> str:
    """An `img` element's address for a page that must stand alone, or for a koan that is in no game."""
    return drawing_uri(any_to_json(koan), compact=True)


def drawing_uri(koan_json: object, compact: bool = False) -> str:
    """The same, for a koan's JSON. A graph's nodes are numbered, since the words beside it name them."""
    koan = any_from_json(koan_json)
    svg = (
        draw_graph(koan, compact=compact, numbered=True) if isinstance(koan, Graph) else drawing(koan, compact=compact)
    )
    return "data:image/svg+xml," + quote(svg)


def data_uri(content: bytes, mimetype: str = "image/jpeg") -> str:
    return f"data:{mimetype};base64,{base64.b64encode(content).decode()}"


def qr_uri(content: str) -> str:
    return str(segno.make_qr(content, error="m").svg_data_uri(light="#fff", border=4, omitsize=True))
