"""What every vocabulary is built on: the items that a koan is made of, their families of traits, and groups."""

from collections.abc import Iterable

from companion.rules.logic import SAME, Formula, Link, Rel, Sort, Trait, Var
from companion.rules.logic.normal import disj

#: A pyramid, or a node of a graph.
PIECE = Sort("piece", Trait("piece"))
#: An arbitrary order on pieces, by which a group picks the one that stands for it.
BEFORE = Link("before")
#: The variables of definitions.
A, B, C, D = (Var(number, PIECE) for number in range(4))


def family(name: str, words: Iterable[str]) -> Sort:
    """The sort of some traits of which every piece has exactly one."""
    alike = Link(f"same_{name}", symmetric=True, reflexive=True)
    return Sort(name, Trait(name), Link(f"has_{name}"), tuple(Trait(str(word), name) for word in words), alike)


def groups(name: str, stands_for_one: Formula, member: Formula) -> Sort:
    """Groups, each stood for by a piece A. `member` says when a piece A is in the group that B stands for."""
    return Sort(
        name, Trait(name, definition=stands_for_one), Link(f"in_{name}", definition=disj(Rel(SAME, A, B), member))
    )
