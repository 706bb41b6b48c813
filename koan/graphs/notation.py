"""A graph on one line: `c1>s2>t3>c1, s2>s2, c4`.

A node is a shape with an optional number, and the same spelling is the same node wherever it stands. `>` and `<` are
arrows, `<>` is one each way, and commas part the chains. An arrow that is written twice is there twice.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import TypeAlias

from koan.errors import InputError
from koan.graphs.core import Arrow, Graph, Shape, check_size

MAX_CHARACTERS = 1000
_SPELLINGS = {Shape.TRIANGLE: "t tri △ ▲ 🔺", Shape.CIRCLE: "c o ○ ● ◯ ⚪ ⚫ 🔴", Shape.SQUARE: "s sq □ ■ ⬜ ⬛ 🟥"}
_SHAPES = {word: shape for shape, words in _SPELLINGS.items() for word in (shape.value, *words.split())}
_PART = re.compile(
    r"\s*(?:(?P<both><-*>|[↔⇄])|(?P<on>-*>|→)|(?P<back><-*|←)|(?P<gap>[,;])"
    r"|(?P<shape>[^\W\d_]+|\S) ?(?P<label>[0-9]*))"
)
_EXAMPLE = "write a graph as in “c1>s2>t3, s2>s2”"

_Name: TypeAlias = tuple[Shape, int | None]


def _parts(text: str) -> Iterator[str | _Name]:
    """Each node's name, or else the kind of sign."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\ufe0f", "").replace("\ufeff", "")
    for line in plain.splitlines():
        for found in _PART.finditer(line.rstrip()):
            if not (word := found["shape"]):
                yield str(found.lastgroup)
            elif word in _SHAPES and len(found["label"]) <= 3:
                yield _SHAPES[word], int(found["label"]) if found["label"] else None
            else:
                raise InputError(f"“{found[0].strip()[:20]}” is not a node (t, c or s, with a number); {_EXAMPLE}.")
        yield "gap"


def parse_graph(text: str) -> Graph:
    """The graph that `text` describes. Raises `InputError`.

    Nodes are in the order of their numbers if those all differ, and else as they first come.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A graph's notation may have at most {MAX_CHARACTERS:,} characters; shorten it.")
    names: dict[_Name, None] = {}
    arrows: list[tuple[_Name, _Name]] = []
    last: _Name | None = None
    sign = "gap"
    for part in _parts(text):
        if isinstance(part, str):
            if sign != "gap" or (last is None and part != "gap"):
                raise InputError(f"Every arrow needs a node at each end; {_EXAMPLE}.")
            sign = part
            last = None if part == "gap" else last
            continue
        if part in names and part[1] is None and sign == "gap" and not any(part in arrow for arrow in arrows):
            letter = part[0][0]
            raise InputError(f"Number the {part[0]}s to tell them apart, as in “{letter}1, {letter}2”.")
        if last and sign != "gap":
            arrows += {"on": [(last, part)], "back": [(part, last)], "both": [(last, part), (part, last)]}[sign]
        names[part] = None
        last = part
        sign = "gap"
        check_size(len(names), len(arrows))
    numbers = {number for _, number in names}
    order = sorted(names, key=lambda name: name[1] or 0) if len(numbers - {None}) == len(names) else list(names)
    return Graph(tuple(shape for shape, _ in order), tuple((order.index(a), order.index(b)) for a, b in arrows))


def graph_notation(graph: Graph) -> str:
    """Text that `parse_graph` turns back into the same graph. A node's number is its index plus one."""
    left: list[Arrow] = list(graph.arrows)
    chains = []
    while left:
        starts, ends = zip(*left, strict=True)
        chain = [max(starts, key=lambda node: starts.count(node) > ends.count(node))]
        while onward := [arrow for arrow in left if arrow[0] == chain[-1]]:
            arrow = max(onward, key=lambda arrow: arrow[0] == arrow[1])
            left.remove(arrow)
            chain.append(arrow[1])
        chains.append(chain)
    chains += [[node] for node in range(len(graph)) if not any(node in arrow for arrow in graph.arrows)]
    return ", ".join(">".join(f"{graph.nodes[node][0]}{node + 1}" for node in chain) for chain in sorted(chains))
