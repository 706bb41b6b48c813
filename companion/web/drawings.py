"""Koans' drawings, kept, since every phone at a table asks for the same one."""

import threading
from functools import lru_cache
from urllib.parse import quote

from koan.variants import AnyKoan, any_from_json, draw_any

_draw = lru_cache(maxsize=1024)(draw_any)
# Forty phones ask in the same instant, before the first answer could be in the cache.
_drawing = threading.Lock()


def drawing(koan: AnyKoan, highlight: frozenset[int] = frozenset(), compact: bool = False) -> str:
    with _drawing:
        return _draw(koan, highlight, compact=compact)


def drawing_uri(koan_json: object, compact: bool = False) -> str:
    """For an `img` element, of a koan that has no address because it is not in the game."""
    return "data:image/svg+xml," + quote(drawing(any_from_json(koan_json), compact=compact))
