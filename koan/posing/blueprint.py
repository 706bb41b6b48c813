"""How a koan is put together, with no measurements: columns, hooked and leaning pieces, touches and rays.

The notation, the layout and the building steps all speak in these terms.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from koan.core import Koan, Piece, Relation
from koan.geometry import derive
from koan.geometry.claims import Related, with_claims
from koan.posing.builders import PieceKind, lying, tower
from koan.words import Colour, Orientation, Size

Pair = tuple[int, int]


@dataclass(frozen=True)
class Column:
    """One piece, or several on one axis, innermost first. An upright column may have a piece hooked on its tip."""

    members: tuple[int, ...]
    flat: bool = False
    hooked: int | None = None


@dataclass(frozen=True)
class Blueprint:
    """A koan's structure. Each piece is in one column, is hooked on one, or is a key of `leans`, with its supports.

    `touches` and `rays` (pointer, target) are those that the structure does not already imply.
    """

    kinds: tuple[PieceKind, ...]
    columns: tuple[Column, ...]
    leans: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    touches: tuple[Pair, ...] = ()
    rays: tuple[Pair, ...] = ()

    @cached_property
    def in_line(self) -> dict[int, tuple[int, ...]]:
        """For each piece, all those on its axis, itself included."""
        lines = {member: column.members for column in self.columns for member in column.members}
        return {index: lines.get(index, (index,)) for index in range(len(self.kinds))}

    @cached_property
    def structure(self) -> Koan:
        """The facts that hold before `touches` and `rays` are added."""
        pieces = [Piece(colour, size, Orientation.WEIRD) for colour, size in self.kinds]
        claims: list[Related] = []
        held = dict(self.leans)
        for column in self.columns:
            model = _column_facts(tuple(self.kinds[i][1] for i in column.members), column.flat)
            for i, piece in zip(column.members, model, strict=True):
                pieces[i] = replace(pieces[i], orientation=piece.orientation, grounded=piece.grounded)
                claims += [Related(i, r, column.members[j], True) for r in Relation for j in piece.related(r)]
            if column.hooked is not None:
                pieces[column.hooked] = replace(pieces[column.hooked], grounded=False)
                held[column.hooked] = column.members[-1:]
                claims += [Related(i, Relation.POINTS_AT, column.hooked, True) for i in column.members]
        for i, supports in held.items():
            claims += [Related(i, r, j, True) for j in supports for r in (Relation.RESTS_ON, Relation.TOUCHES)]
        return with_claims(Koan(tuple(pieces)), claims)

    @cached_property
    def koan(self) -> Koan:
        """All the facts, without poses. Pieces on one axis share a ray, and it meets whatever covers its target."""
        claims = [Related(i, Relation.TOUCHES, j, True) for i, j in self.touches]
        aims: dict[tuple[int, ...], set[int]] = {}
        for pointer, target in self.rays:
            aims.setdefault(self.in_line[pointer], set()).update({target}, self.structure.pieces[target].inside)
        for line, targets in aims.items():
            claims += [Related(i, Relation.POINTS_AT, j, True) for i in line for j in targets.difference(line)]
        return with_claims(self.structure, claims)

    def objection(self, i: int, relation: Relation, j: int) -> str | None:
        """Why no koan of this structure has `i` touching or pointing at `j`, or None if one might."""
        piece, other = self.structure.pieces[i], self.structure.pieces[j]
        if j in piece.related(relation):
            return None
        if relation is Relation.TOUCHES:
            if j in self.in_line[i]:
                return "pieces on one axis touch only where one is stacked on the other"
            return "a piece inside another cannot touch one outside it" if piece.inside or other.inside else None
        if j in self.in_line[i]:
            return "a piece cannot point at one that is behind its tip"
        if piece.orientation is Orientation.UPRIGHT and other.orientation is not Orientation.WEIRD:
            return "an upright piece points only at what is over its tip"
        if piece.orientation is Orientation.FLAT and other.orientation is not Orientation.WEIRD and not other.grounded:
            return "a flat piece's ray runs along the table, under any piece that is off it"
        return None


@lru_cache(maxsize=256)
def _column_facts(sizes: tuple[Size, ...], flat: bool) -> Koan:
    kinds = [(Colour.RED, size) for size in sizes]
    return derive(lying(kinds) if flat else tower(kinds))


def depends_on(piece: int, other: int, supports: Mapping[int, tuple[int, ...]]) -> bool:
    """Whether `piece` is `other`, or is held up by it directly or through further pieces."""
    seen, waiting = {piece}, [piece]
    while waiting:
        found = set(supports.get(waiting.pop(), ())) - seen
        seen |= found
        waiting += found
    return other in seen


def chains(members: list[int], cover_of: Mapping[int, int]) -> list[tuple[int, ...]]:
    """`members` strung into columns, innermost first, given the piece that is directly over each."""
    found = []
    covers = set(cover_of.values())
    for first in members:
        if first not in covers:
            chain = [first]
            while chain[-1] in cover_of:
                chain.append(cover_of[chain[-1]])
            found.append(tuple(chain))
    return found


def blueprint_of(koan: Koan) -> Blueprint:
    """The blueprint nearest to a koan's facts. Those that it cannot give (see `koan.geometry.claims`) are left out."""
    pieces = koan.pieces
    cover_of = _covers(koan)
    hooked_on: dict[int, int] = {}
    leans: dict[int, tuple[int, ...]] = {}
    for i, piece in enumerate(pieces):
        if piece.orientation is not Orientation.WEIRD:
            continue
        tips = [
            j
            for j in sorted(piece.rests_on)
            if pieces[j].orientation is Orientation.UPRIGHT and j not in cover_of and j not in hooked_on
        ]
        if tips and (not piece.grounded or i in pieces[tips[0]].points_at):
            hooked_on[tips[0]] = i
        elif supports := tuple(j for j in sorted(piece.rests_on) if not depends_on(j, i, leans)):
            leans[i] = supports

    standing = [i for i in range(len(pieces)) if i not in leans and i not in hooked_on.values()]
    columns = tuple(
        Column(chain, pieces[chain[0]].orientation is not Orientation.UPRIGHT, hooked_on.get(chain[-1]))
        for chain in chains(standing, cover_of)
    )
    bare = Blueprint(tuple((piece.colour, piece.size) for piece in pieces), columns, leans)
    # Overruled facts can have a piece resting on one that is out of reach in a nest.
    reachable = {i: tuple(j for j in on if not bare.structure.pieces[j].inside) for i, on in leans.items()}
    if reachable != leans:
        fallen = tuple(Column((i,), flat=True) for i, on in reachable.items() if not on)
        bare = Blueprint(bare.kinds, columns + fallen, {i: on for i, on in reachable.items() if on})

    def extra(relation: Relation) -> list[Pair]:
        return [
            (i, j)
            for i, (piece, built) in enumerate(zip(pieces, bare.structure, strict=True))
            for j in sorted(piece.related(relation) - built.related(relation))
            if not bare.objection(i, relation, j)
        ]

    touches = [(i, j) for i, j in extra(Relation.TOUCHES) if i < j and i in pieces[j].touches]
    rays = [(i, j) for i, j in extra(Relation.POINTS_AT) if i == bare.in_line[i][-1]]
    implied = {(i, cover) for i, j in rays for cover in bare.structure.pieces[j].inside}
    return replace(bare, touches=tuple(touches), rays=tuple(ray for ray in rays if ray not in implied))


def _covers(koan: Koan) -> dict[int, int]:
    """For each piece that has one, the piece directly over it on its axis."""
    cover_of: dict[int, int] = {}
    under: dict[int, tuple[int, ...]] = {}

    def join(cover: int, inner: int) -> None:
        alike = koan.pieces[cover].orientation is koan.pieces[inner].orientation is not Orientation.WEIRD
        if alike and cover not in under and inner not in cover_of and not depends_on(inner, cover, under):
            cover_of[inner] = cover
            under[cover] = (inner,)

    for i, piece in enumerate(koan):
        if piece.stacked_on is not None:
            join(i, piece.stacked_on)
    for i, piece in sorted(enumerate(koan), key=lambda each: each[1].size.pips):
        for cover in sorted(piece.inside, key=lambda j: (koan.pieces[j].size.pips, j)):
            join(cover, i)
    return cover_of
