"""How a koan is put together, with no measurements: columns, hooked and resting pieces, touches and rays.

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

    @property
    def pieces(self) -> tuple[int, ...]:
        """Its members, and then any piece that is hooked on it."""
        return self.members if self.hooked is None else (*self.members, self.hooked)

    def renumbered(self, new: Mapping[int, int]) -> "Column":
        """The column with its pieces under their `new` indices, and without those that have none."""
        hooked = None if self.hooked is None else new.get(self.hooked)
        return Column(tuple(new[i] for i in self.members if i in new), self.flat, hooked)


@dataclass(frozen=True)
class Blueprint:
    """A koan's structure. Each piece is in one column, is hooked on one, or is a key of `leans`, with its supports.

    A key of `leans` is weird, with one end on the table, unless it is `off_table`, which gives its orientation.
    Supports may lean on one another. `touches` and `rays` (pointer, target) are those that the structure does not
    already imply. `on_tip` is no fact: it asks for leaning pieces to be posed tip down.
    """

    kinds: tuple[PieceKind, ...]
    columns: tuple[Column, ...]
    leans: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    touches: tuple[Pair, ...] = ()
    rays: tuple[Pair, ...] = ()
    off_table: Mapping[int, Orientation] = field(default_factory=dict)
    on_tip: frozenset[int] = frozenset()

    @cached_property
    def rings(self) -> tuple[tuple[int, ...], ...]:
        """The groups of pieces that hold one another up."""
        below = {i: held_up_by(i, self.leans) for i in sorted(self.leans)}
        groups = (tuple(j for j in below if j in below[i] and i in below[j]) for i in below)
        return tuple(dict.fromkeys(group for group in groups if len(group) > 1))

    @cached_property
    def resting_order(self) -> tuple[int, ...]:
        """The keys of `leans` that are in no ring, each after its supports."""
        ringed = {i for ring in self.rings for i in ring}
        return tuple(sorted((i for i in self.leans if i not in ringed), key=lambda i: len(held_up_by(i, self.leans))))

    @cached_property
    def clusters(self) -> tuple[tuple[int, ...], ...]:
        """The pieces in rigid groups: a column or a ring, with what rests on it. A bridge joins two groups."""
        groups = [list(column.pieces) for column in self.columns]
        groups += map(list, self.rings)
        for i in self.resting_order:
            supports = self.leans[i] if i in self.off_table else self.leans[i][:1]
            first, *others = (group for group in groups if not set(supports).isdisjoint(group))
            first += [*(member for group in others for member in group), i]
            groups = [group for group in groups if group not in others]
        return tuple(map(tuple, groups))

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
        for i, orientation in self.off_table.items():
            pieces[i] = replace(pieces[i], orientation=orientation, grounded=False)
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
        if j in self.off_table or (i in self.off_table and piece.orientation is Orientation.FLAT):
            return None
        if piece.orientation is Orientation.UPRIGHT and other.orientation is not Orientation.WEIRD:
            return "an upright piece points only at what is over its tip"
        if piece.orientation is Orientation.FLAT and other.orientation is not Orientation.WEIRD and not other.grounded:
            return "a flat piece's ray runs along the table, under any piece that is off it"
        return None


@lru_cache(maxsize=256)
def _column_facts(sizes: tuple[Size, ...], flat: bool) -> Koan:
    kinds = [(Colour.RED, size) for size in sizes]
    return derive(lying(kinds) if flat else tower(kinds))


def held_up_by(piece: int, supports: Mapping[int, tuple[int, ...]]) -> set[int]:
    """A piece and all that hold it up, directly or through further pieces."""
    seen, waiting = {piece}, [piece]
    while waiting:
        found = set(supports.get(waiting.pop(), ())) - seen
        seen |= found
        waiting += found
    return seen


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
    in_columns = {*cover_of, *cover_of.values()}
    resting = [
        i
        for i, piece in enumerate(pieces)
        if piece.rests_on
        and i not in in_columns
        and (piece.orientation is Orientation.WEIRD or not (piece.grounded or piece.inside))
    ]
    hooked_on: dict[int, int] = {}
    leans: dict[int, tuple[int, ...]] = {}
    for i in resting:
        first, *others = sorted(pieces[i].rests_on)
        free_tip = pieces[first].orientation is Orientation.UPRIGHT and first not in {*cover_of, *hooked_on, *resting}
        over_it = i in pieces[first].points_at and not pieces[i].grounded
        if pieces[i].orientation is Orientation.WEIRD and free_tip and over_it and not others:
            hooked_on[first] = i
        else:
            leans[i] = (first, *others)

    standing = [i for i in range(len(pieces)) if i not in resting]
    columns = tuple(
        Column(chain, pieces[chain[0]].orientation is not Orientation.UPRIGHT, hooked_on.get(chain[-1]))
        for chain in chains(standing, cover_of)
    )
    off_table = {i: pieces[i].orientation for i in leans if not pieces[i].grounded}
    bare = Blueprint(tuple((piece.colour, piece.size) for piece in pieces), columns, leans, off_table=off_table)
    bare = _without_impossible_supports(bare)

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


def _without_impossible_supports(bare: Blueprint) -> Blueprint:
    """Lays flat what overruled facts have resting only on pieces within a nest, or on others that are in the air."""
    reachable = {i: tuple(j for j in on if not bare.structure.pieces[j].inside) for i, on in bare.leans.items()}
    leans = {i: on for i, on in reachable.items() if on and not held_up_by(i, reachable) <= bare.off_table.keys()}
    if leans == bare.leans:
        return bare
    fallen = tuple(Column((i,), flat=True) for i in bare.leans if i not in leans)
    off_table = {i: orientation for i, orientation in bare.off_table.items() if i in leans}
    return Blueprint(bare.kinds, bare.columns + fallen, leans, off_table=off_table)


def _covers(koan: Koan) -> dict[int, int]:
    """For each piece that has one, the piece directly over it on its axis. A stack that leans counts as lying."""
    cover_of: dict[int, int] = {}
    under: dict[int, tuple[int, ...]] = {}

    def join(cover: int, inner: int) -> None:
        alike = koan.pieces[cover].orientation is koan.pieces[inner].orientation
        if alike and cover not in under and inner not in cover_of and cover not in held_up_by(inner, under):
            cover_of[inner] = cover
            under[cover] = (inner,)

    for i, piece in enumerate(koan):
        if piece.stacked_on is not None:
            join(i, piece.stacked_on)
    for i, piece in sorted(enumerate(koan), key=lambda each: each[1].size.pips):
        for cover in sorted(piece.inside, key=lambda j: (koan.pieces[j].size.pips, j)):
            join(cover, i)
    for chain in chains(list(cover_of), cover_of):
        if all(koan.pieces[i].orientation is Orientation.WEIRD and not koan.pieces[i].grounded for i in chain):
            for i in chain[:-1]:
                del cover_of[i]
    return cover_of
