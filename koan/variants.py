"""The two kinds of koan, pyramids and graphs, behind one interface."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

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
_K = TypeVar("_K")


@dataclass(frozen=True)
class KoanKind(Generic[_K]):
    """How koans of one kind are written and drawn. `draw` also takes the pieces to highlight."""

    to_json: Callable[[_K], dict[str, Any]]
    notation: Callable[[_K], str]
    describe: Callable[[_K], str]
    draw: Callable[[_K, Set[int]], str]


_KINDS: dict[type[AnyKoan], KoanKind[Any]] = {
    Koan: KoanKind(koan_to_json, koan_notation, describe, draw_svg),
    Graph: KoanKind(graph_to_json, graph_notation, describe_graph, draw_graph),
}


def is_graph_json(data: object) -> bool:
    return isinstance(data, Mapping) and "nodes" in data and "pieces" not in data


def any_from_json(data: object) -> AnyKoan:
    """The koan of whichever kind the JSON holds. Raises `InputError`."""
    return graph_from_json(data) if is_graph_json(data) else koan_from_json(data)


def any_to_json(koan: AnyKoan) -> dict[str, Any]:
    return _KINDS[type(koan)].to_json(koan)


def any_notation(koan: AnyKoan) -> str:
    return _KINDS[type(koan)].notation(koan)


def describe_any(koan: AnyKoan) -> str:
    return _KINDS[type(koan)].describe(koan)


def draw_any(koan: AnyKoan, highlight: Set[int]) -> str:
    return _KINDS[type(koan)].draw(koan, highlight)
