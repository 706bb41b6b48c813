"""The two kinds of koan, pyramids and graphs, behind one interface."""

from collections.abc import Mapping, Set
from typing import Any, TypeAlias

from koan.core import Koan
from koan.describing import describe
from koan.drawing import draw_svg
from koan.graphs import Graph, GraphSet, describe_graph, draw_graph, graph_from_json, graph_notation, graph_to_json
from koan.notation import koan_notation
from koan.serial import koan_from_json, koan_to_json
from koan.stash import Stash

AnyKoan: TypeAlias = Koan | Graph
#: What is in play: a set of pyramids, or `koan.graphs.GRAPHS`.
AnySet: TypeAlias = Stash | GraphSet


def is_graph_json(data: object) -> bool:
    return isinstance(data, Mapping) and "nodes" in data and "pieces" not in data


def any_from_json(data: object) -> AnyKoan:
    """The koan of whichever kind the JSON holds. Raises `InputError`."""
    return graph_from_json(data) if is_graph_json(data) else koan_from_json(data)


def any_to_json(koan: AnyKoan) -> dict[str, Any]:
    return graph_to_json(koan) if isinstance(koan, Graph) else koan_to_json(koan)


def any_notation(koan: AnyKoan) -> str:
    return graph_notation(koan) if isinstance(koan, Graph) else koan_notation(koan)


def describe_any(koan: AnyKoan) -> str:
    return describe_graph(koan) if isinstance(koan, Graph) else describe(koan)


def draw_any(koan: AnyKoan, highlight: Set[int]) -> str:
    return draw_graph(koan, highlight) if isinstance(koan, Graph) else draw_svg(koan, highlight)
