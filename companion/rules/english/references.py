"""What a phrase can refer back to: groups of pieces, topics, and the pieces that a formula says exist."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

from companion.rules.logic import SAME, TRUE, Compare, Formula, Tally, Var, conjuncts, free_vars
from companion.rules.logic.normal import conj, disj, every, exists, join, rel

Description: TypeAlias = Callable[[Var], Formula]


@dataclass(frozen=True)
class Group:
    """Some pieces taken together. It may be a variable's (a stack, a colour), or a list of piece variables."""

    has: Description
    var: Var | None = None
    members: tuple[Var, ...] = ()

    @classmethod
    def of(cls, *variables: Var) -> Self:
        first = variables[0]
        if link := first.sort.member:
            return cls(lambda piece: rel(link, piece, first), var=first)
        return cls(lambda piece: disj(*(rel(SAME, piece, each) for each in variables)), members=variables)


KOAN = Group(lambda piece: TRUE)


@dataclass(frozen=True)
class Topic:
    """Pieces that a phrase was about, which "they" and "the rest" can refer to. `var` is set for a single piece."""

    group: Group
    depth: int
    var: Var | None = None
    #: The wider group that the noun alone names: the reds, in "two reds are flat".
    kind: Group | None = None
    #: False if the phrase was about stacks, arrows or the like.
    of_pieces: bool = True


def _introduction(formula: Formula) -> Tally | None:
    match formula:
        case Compare(">=" | "=", Tally("count") as counted, 1):
            return counted
    return None


def introduced(formula: Formula) -> Iterator[Var]:
    """The variables of the single things that a formula says exist."""
    for part in conjuncts(formula):
        if counted := _introduction(part):
            yield counted.var
            yield from introduced(counted.body)


def follow(first: Formula, second: Formula, *, supposing: bool = False, lead: Var | None = None) -> Formula:
    """`first` and `second`, or if `first` then `second`, where `second` may refer to things that `first` introduced.

    Those quantifiers widen to take in `second`, and under "if" they become universal: "if a piece is large, it is
    red". `lead` is a variable to quantify over both, in the same way.
    """
    variables = [lead] if lead else []
    parts = list(conjuncts(first))
    kept = []
    while part := next((p for p in parts if (free_vars(second) - {*variables}) & {*introduced(p)}), None):
        counted = _introduction(part)
        place = parts.index(part)
        assert counted and isinstance(part, Compare)
        parts[place : place + 1] = conjuncts(counted.body)
        variables.append(counted.var)
        kept += [part] if part.op == "=" else []
    parts = kept + parts
    result = second
    for var in reversed(variables):
        inner = [part for part in parts if var == lead or var in free_vars(part)]
        parts = [part for part in parts if part not in inner]
        result = every(var, conj(*inner), result) if supposing else exists(var, conj(*inner, result))
    return join("if" if supposing else "and", (conj(*parts), result))
