"""Changes a koan's structure, and then finds new poses for only the parts that changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import TypeGuard

from koan.core import Koan, Relation
from koan.errors import ImpossibleKoanError, InputError
from koan.geometry import heading_rad, slant_deg
from koan.geometry.claims import Claim, Related, derive_cached, differences, pieces_in, renumbered, with_claims
from koan.geometry.stability import CLASH_MM, clash_mm
from koan.posing.blueprint import Blueprint, Column, Pair, blueprint_of
from koan.posing.builders import PieceKind
from koan.posing.clusters import Members, Placed, build_cluster, moved_to
from koan.posing.layout import QUICK_EFFORT, lay_out, rearrange, unsure_pieces, with_unsure
from koan.posing.leaning_stacks import leaning_stacks, leant
from koan.posing.shown import poses_for
from koan.serial import MAX_PIECES
from koan.solid import Solid


def check_pieces(koan: Koan, *pieces: int) -> None:
    for piece in pieces:
        if not 0 <= piece < len(koan):
            raise InputError(f"There is no piece {piece + 1}; choose one from 1 to {len(koan)}.")
    if len(set(pieces)) < len(pieces):
        raise InputError("Choose two different pieces.")


def check_count(count: int) -> None:
    if count > MAX_PIECES:
        raise InputError(f"A koan may have at most {MAX_PIECES} pieces; remove some first.")


@dataclass(eq=False)
class DraftColumn:
    """A `Column` that can be changed. A flat one that `leans_on` a piece is tilted against it in the end."""

    members: list[int]
    flat: bool = False
    hooked: int | None = None
    leans_on: int | None = None

    @property
    def frozen(self) -> Column:
        return Column(tuple(self.members), self.flat, self.hooked)


class Rebuild:
    """An edit under way: change its fields, then call `finish`. Until then, pieces keep their indices."""

    def __init__(self, koan: Koan) -> None:
        self.solids = poses_for(koan)
        self._unsure = unsure_pieces(koan, self.solids)
        seen = derive_cached(self.solids)
        self._before = before = blueprint_of(seen)
        self.kinds: dict[int, PieceKind] = dict(enumerate(before.kinds))
        leaning = leaning_stacks(seen)
        self.columns = [DraftColumn(list(c.members), c.flat, c.hooked, leaning.get(c.members)) for c in before.columns]
        self._tilts_deg = {i: slant_deg(self.solids[i])[0] for members in leaning for i in members}
        self.leans = dict(before.leans)
        self.off_table = dict(before.off_table)
        self.touches = set(before.touches)
        self.rays = {(member, j) for i, j in before.rays for member in before.in_line[i]}
        self.rays |= {(i, cover) for i, j in self.rays for cover in before.structure.pieces[j].inside}
        self.claims: list[Claim] = differences(seen, koan)
        #: Pieces whose clusters may move, even if their structure is unchanged.
        self.loose: set[int] = set()
        #: Touches and rays that were asked for. The others are kept if they can be.
        self.wanted: set[Pair] = set()

    def column_of(self, index: int) -> DraftColumn | None:
        """The column on whose axis a piece is. A hooked or leaning piece has none."""
        return next((column for column in self.columns if index in column.members), None)

    def lift(self, index: int) -> None:
        """Takes a piece off the table. Its stack closes up, and whatever it alone held up is laid flat."""
        self.leans.pop(index, None)
        self.off_table.pop(index, None)
        for column in list(self.columns):
            if column.hooked == index:
                column.hooked = None
            if column.leans_on == index:
                column.leans_on = None
            if index in column.members:
                column.members.remove(index)
                if not column.members:
                    self.columns.remove(column)
                    self.drop_hooked(column)
        self._drop_supports(lambda support: support == index)
        self.drop_relations(index)

    def drop_hooked(self, column: DraftColumn) -> None:
        if column.hooked is not None:
            self.columns.append(DraftColumn([column.hooked], flat=True))
            self.drop_relations(column.hooked)
            column.hooked = None

    def drop_relations(self, index: int) -> None:
        """Drops the touches, rays and overruled facts that a piece is part of."""
        self.touches = {pair for pair in self.touches if index not in pair}
        self.rays = {pair for pair in self.rays if index not in pair}
        self.claims = [claim for claim in self.claims if index not in pieces_in(claim)]

    def structure(self) -> Blueprint:
        """The blueprint so far, without touches and rays. Removed pieces close up its numbering."""
        new = self._numbering()
        columns = tuple(column.frozen.renumbered(new) for column in self.columns)
        leans = {new[i]: tuple(new[j] for j in supports) for i, supports in self.leans.items()}
        off_table = {new[i]: orientation for i, orientation in self.off_table.items()}
        return Blueprint(tuple(self.kinds.values()), columns, leans, off_table=off_table)

    def finish(self, failure: str) -> Koan:
        """The changed koan. Raises `ImpossibleKoanError`, saying `failure`, if no poses are found for it.

        It tries moving only the changed clusters, then moving everything, then allowing further touches and rays, and
        only then letting some go.
        """
        new = self._numbering()
        facts = self.structure().structure
        self._drop_supports(lambda support: bool(facts.pieces[new[support]].inside))
        bare = self.structure()
        kept, starts = self._starting_points(bare)

        def related(keep: Callable[[Pair], bool]) -> Blueprint:
            def possible(pairs: set[Pair], relation: Relation) -> tuple[Pair, ...]:
                found = [(new[i], new[j]) for i, j in sorted(pairs) if keep((i, j))]
                return tuple((i, j) for i, j in found if not bare.objection(i, relation, j))

            touches, rays = possible(self.touches, Relation.TOUCHES), possible(self.rays, Relation.POINTS_AT)
            return replace(bare, touches=touches, rays=rays)

        full = related(lambda _: True)
        least = related(lambda pair: pair in self.wanted or all(new[i] in kept for i in pair))
        for blueprint in (full, least)[: 1 + (full != least)]:
            solids = rearrange(blueprint, kept, starts)
            if solids is None and (layout := lay_out(blueprint.koan, QUICK_EFFORT)).exact:
                solids = layout.solids
            solids = solids or _in_place(blueprint, kept, starts)
            if solids:
                solids = self._leant_again(solids)
                unsure = {index for old, index in new.items() if self._is_guessed(old, solids[index])}
                claims = [renumbered(claim, new) for claim in self.claims]
                return with_claims(with_unsure(derive_cached(solids), unsure), claims)
        raise ImpossibleKoanError(failure)

    def _leant_again(self, solids: tuple[Solid, ...]) -> tuple[Solid, ...]:
        """The pieces, with each leaning stack put back against its support, if either has changed."""
        new = self._numbering()
        for column in self.columns:
            if column.leans_on is None:
                continue
            if any(solids[new[i]] != self.solids[i] for i in (*column.members, column.leans_on)):
                tilt_deg = max(self._tilts_deg.get(i, 0) for i in column.members)
                solids = leant(solids, [new[i] for i in column.members], new[column.leans_on], tilt_deg)
        return solids

    def _is_guessed(self, index: int, solid: Solid) -> bool:
        """Whether a piece that was not asked to move has the app's pose: from before, or since it had to make room."""
        if index >= len(self.solids) or index in self.loose:
            return False
        return index in self._unsure or (self._is_unchanged(index) and solid.pose != self.solids[index].pose)

    def _numbering(self) -> dict[int, int]:
        return {old: new for new, old in enumerate(self.kinds)}

    def _drop_supports(self, is_gone: Callable[[int], bool]) -> None:
        for leaner, supports in list(self.leans.items()):
            self.leans[leaner] = tuple(support for support in supports if not is_gone(support))
            if not self.leans[leaner] or (leaner in self.off_table and self.leans[leaner] != supports):
                self.off_table.pop(leaner, None)
                del self.leans[leaner]
                self.columns.append(DraftColumn([leaner], flat=True))
                self.drop_relations(leaner)

    def _starting_points(self, bare: Blueprint) -> tuple[Placed, dict[Members, Placed]]:
        """The pieces that need not move, and where each other cluster stands before it is fitted in."""
        old = list(self.kinds)
        kept: Placed = {}
        starts: dict[Members, Placed] = {}
        for members in bare.clusters:
            previous = {i: self.solids[old[i]] for i in members if old[i] < len(self.solids)}
            unchanged = all(i in previous and self._is_unchanged(old[i]) for i in members)
            column = next((each for each in bare.columns if members[0] in each.members), Column(members))
            staying = [i for i in column.members if i in previous and old[i] not in self.loose]
            if unchanged and self.loose.isdisjoint(old[i] for i in members):
                kept |= previous
            elif unchanged:
                starts[members] = previous
            elif handles := staying or [i for i in column.members if i in previous]:
                starts[members] = _rebuilt_in_place(bare, members, handles[-1 if column.flat else 0], previous)
            else:
                starts[members] = {}
        return kept, starts

    def _is_unchanged(self, index: int) -> bool:
        """Whether a piece has the size, the column and the supports that it had."""
        before = self._before
        draft = self.column_of(index)
        return (
            self.kinds[index][1] is before.kinds[index][1]
            and (not draft or draft.frozen in before.columns)
            and (index in self._tilts_deg) == bool(draft and draft.leans_on is not None)
            and self.leans.get(index) == before.leans.get(index)
            and self.off_table.get(index) is before.off_table.get(index)
        )


def _rebuilt_in_place(blueprint: Blueprint, members: Members, handle: int, previous: Placed) -> Placed:
    """A cluster built anew, with one of its pieces where it was and facing the way that it did."""
    cluster, _ = build_cluster(blueprint, members, Random(0), usual=True)
    return moved_to(
        cluster, handle, previous[handle].centre, heading_rad(previous[handle]) - heading_rad(cluster[handle])
    )


def _in_place(blueprint: Blueprint, kept: Placed, starts: dict[Members, Placed]) -> tuple[Solid, ...] | None:
    """Every cluster where it starts, if that gives all of the blueprint's facts and only adds touches or rays.

    Two stacks whose feet touch may have to touch higher up as well.
    """
    loose = {i: solid for start in starts.values() for i, solid in start.items()}
    if not all(starts.values()):
        return None
    solids = tuple((kept | loose)[i] for i in range(len(blueprint.kinds)))
    if any(clash_mm(solids[i], other) > CLASH_MM for i in loose for j, other in enumerate(solids) if j != i):
        return None
    changes = [each for each in differences(blueprint.koan, derive_cached(solids)) if pieces_in(each) & loose.keys()]
    return solids if all(is_touch_or_ray(each) and each.holds for each in changes) else None


def is_touch_or_ray(claim: Claim) -> TypeGuard[Related]:
    return isinstance(claim, Related) and claim.relation in (Relation.TOUCHES, Relation.POINTS_AT)
