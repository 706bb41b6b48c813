"""Single facts stated outright: how two koans with the same pieces differ, and how one is overruled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

from koan.core import Koan, Relation
from koan.geometry import derive
from koan.solid import Solid
from koan.words import Orientation


@dataclass(frozen=True)
class Oriented:
    piece: int
    orientation: Orientation


@dataclass(frozen=True)
class Grounded:
    piece: int
    holds: bool


@dataclass(frozen=True)
class Related:
    """A claim that a relation `holds`, or does not. Touching is claimed of both pieces, unless it is `one_way`."""

    piece: int
    relation: Relation
    other: int
    holds: bool
    one_way: bool = False


Claim: TypeAlias = Oriented | Grounded | Related

_VERBS = {
    Relation.STACKED_ON: ("is stacked on", "is not stacked on"),
    Relation.RESTS_ON: ("rests on", "does not rest on"),
    Relation.INSIDE: ("is inside", "is not inside"),
    Relation.POINTS_AT: ("points at", "does not point at"),
    Relation.TOUCHES: ("touches", "does not touch"),
}


def differences(start: Koan, goal: Koan) -> list[Claim]:
    """The claims that give `start` the facts of `goal`. Colours, sizes and poses are not compared."""
    claims: list[Claim] = []
    for i, (old, new) in enumerate(zip(start, goal, strict=True)):
        if old.orientation is not new.orientation:
            claims.append(Oriented(i, new.orientation))
        if old.grounded != new.grounded:
            claims.append(Grounded(i, new.grounded))
        for relation in Relation:
            for j in sorted(old.related(relation) ^ new.related(relation)):
                holds = j in new.related(relation)
                if relation is not Relation.TOUCHES:
                    claims.append(Related(i, relation, j, holds))
                elif (i in goal.pieces[j].touches) != holds:
                    claims.append(Related(i, relation, j, holds, one_way=True))
                elif i < j or (i in start.pieces[j].touches) == holds:
                    claims.append(Related(i, relation, j, holds))
    return claims


def with_claims(koan: Koan, claims: Iterable[Claim]) -> Koan:
    """The koan with these facts overruled, in order. Nothing else follows from them, and poses stay."""
    facts: list[dict[str, Any]] = [{} for _ in koan]

    def relate(i: int, relation: Relation, j: int, holds: bool) -> None:
        if relation is Relation.STACKED_ON:
            if holds or facts[i].get(relation, koan.pieces[i].stacked_on) == j:
                facts[i][relation] = j if holds else None
        else:
            others = facts[i].get(relation, koan.pieces[i].related(relation))
            facts[i][relation] = others | {j} if holds else others - {j}

    for claim in claims:
        match claim:
            case Oriented(piece, orientation):
                facts[piece]["orientation"] = orientation
            case Grounded(piece, holds):
                facts[piece]["grounded"] = holds
            case Related(piece, relation, other, holds, one_way):
                relate(piece, relation, other, holds)
                if relation is Relation.TOUCHES and not one_way:
                    relate(other, relation, piece, holds)
    return Koan(tuple(replace(piece, **changes) for piece, changes in zip(koan, facts, strict=True)))


@lru_cache(maxsize=16)
def derive_cached(solids: tuple[Solid, ...]) -> Koan:
    """`derive` with a cache: editing or drawing a koan asks about the same poses several times."""
    return derive(solids)


def overruled(koan: Koan) -> list[Claim]:
    """The facts that the koan's poses would not give. A koan without poses has none."""
    solids = koan.solids
    return differences(derive_cached(solids), koan) if solids else []


def pieces_in(claim: Claim) -> frozenset[int]:
    return frozenset({claim.piece, claim.other} if isinstance(claim, Related) else {claim.piece})


def renumbered(claim: Claim, index_of: dict[int, int]) -> Claim:
    if isinstance(claim, Related):
        return replace(claim, piece=index_of[claim.piece], other=index_of[claim.other])
    return replace(claim, piece=index_of[claim.piece])


def claim_in_words(claim: Claim, names: Sequence[str] | None = None) -> str:
    """A claim in words, such as "1 does not touch 3". Pieces go by their numbers unless they are given `names`."""

    def name(index: int) -> str:
        return names[index] if names else str(index + 1)

    match claim:
        case Oriented(piece, orientation):
            return f"{name(piece)} is {orientation}"
        case Grounded(piece, holds):
            return f"{name(piece)} is {'on' if holds else 'off'} the table"
        case Related(piece, relation, other, holds):
            return f"{name(piece)} {_VERBS[relation][not holds]} {name(other)}"
