"""A koan taken in hand: its structure is changed, and then only the parts that changed are put down again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from koan.core import Koan, Relation
from koan.drawing.scene import poses_for
from koan.errors import ImpossibleKoanError, InputError
from koan.geometry.claims import Claim, as_seen, differences, pieces_in, renumbered, with_claims
from koan.posing.blueprint import Blueprint, Column, Pair, blueprint_of
from koan.posing.builders import Kind
from koan.posing.clusters import Placed, members_of, shape
from koan.posing.layout import QUICK_EFFORT, lay_out, rearrange
from koan.posing.placing import heading_rad, put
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
class Pile:
    """A `Column` that can be changed."""

    members: list[int]
    flat: bool = False
    hooked: int | None = None


class Rebuild:
    """Change the fields, then call `finish`. Pieces keep their indices until then, even if some are removed."""

    def __init__(self, koan: Koan) -> None:
        self.solids = poses_for(koan)
        seen = as_seen(self.solids)
        self._before = before = blueprint_of(seen)
        self.kinds: dict[int, Kind] = dict(enumerate(before.kinds))
        self.piles = [Pile(list(column.members), column.flat, column.hooked) for column in before.columns]
        self.leans = dict(before.leans)
        self.touches = set(before.touches)
        self.rays = {(member, j) for i, j in before.rays for member in before.in_line[i]}
        self.rays |= {(i, cover) for i, j in self.rays for cover in before.structure.pieces[j].inside}
        self.claims: list[Claim] = differences(seen, koan)
        #: Pieces whose clusters may move, even if their structure is unchanged.
        self.loose: set[int] = set()
        #: Touches and rays that were asked for. The others are kept if they can be.
        self.wanted: set[Pair] = set()

    def pile_of(self, index: int) -> Pile | None:
        """The pile on whose axis a piece is. A hooked or leaning piece has none."""
        return next((pile for pile in self.piles if index in pile.members), None)

    def lift(self, index: int) -> None:
        """Takes a piece off the table. Its stack closes up, and whatever it alone held up is laid flat."""
        self.leans.pop(index, None)
        for pile in list(self.piles):
            if pile.hooked == index:
                pile.hooked = None
            if index in pile.members:
                pile.members.remove(index)
                if not pile.members:
                    self.piles.remove(pile)
                    self.drop_hooked(pile)
        self._unprop(lambda support: support == index)
        self.forget(index)

    def drop_hooked(self, pile: Pile) -> None:
        if pile.hooked is not None:
            self.piles.append(Pile([pile.hooked], flat=True))
            self.forget(pile.hooked)
            pile.hooked = None

    def forget(self, index: int) -> None:
        """Drops the touches, rays and overruled facts that a piece is part of."""
        self.touches = {pair for pair in self.touches if index not in pair}
        self.rays = {pair for pair in self.rays if index not in pair}
        self.claims = [claim for claim in self.claims if index not in pieces_in(claim)]

    def structure(self) -> Blueprint:
        """The blueprint so far, without touches and rays. Removed pieces close up its numbering."""
        new = self._numbering()
        columns = tuple(
            Column(tuple(new[i] for i in pile.members), pile.flat, None if pile.hooked is None else new[pile.hooked])
            for pile in self.piles
        )
        leans = {new[i]: tuple(new[j] for j in supports) for i, supports in self.leans.items()}
        return Blueprint(tuple(self.kinds.values()), columns, leans)

    def finish(self, failure: str) -> Koan:
        """The changed koan. Raises `ImpossibleKoanError`, saying `failure`, if no poses are found for it.

        It tries moving only the changed clusters, then moving everything, and then letting their touches and rays go.
        """
        new, facts = self._numbering(), self.structure().structure
        self._unprop(lambda support: bool(facts.pieces[new[support]].inside))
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
            if solids:
                return with_claims(as_seen(solids), [renumbered(claim, new) for claim in self.claims])
        raise ImpossibleKoanError(failure)

    def _numbering(self) -> dict[int, int]:
        return {old: new for new, old in enumerate(self.kinds)}

    def _unprop(self, is_gone: Callable[[int], bool]) -> None:
        for leaner, supports in list(self.leans.items()):
            self.leans[leaner] = tuple(support for support in supports if not is_gone(support))
            if not self.leans[leaner]:
                del self.leans[leaner]
                self.piles.append(Pile([leaner], flat=True))
                self.forget(leaner)

    def _starting_points(self, bare: Blueprint) -> tuple[Placed, dict[Column, Placed]]:
        """The pieces that need not move, and where each other cluster stands before it is fitted in."""
        old = list(self.kinds)
        kept: Placed = {}
        starts: dict[Column, Placed] = {}
        for pile, column in zip(self.piles, bare.columns, strict=True):
            members = members_of(bare, column)
            were = {i: self.solids[old[i]] for i in members if old[i] < len(self.solids)}
            unchanged = Column(tuple(pile.members), pile.flat, pile.hooked) in self._before.columns and all(
                i in were
                and were[i].size is bare.kinds[i][1]
                and self.leans.get(old[i]) == self._before.leans.get(old[i])
                for i in members
            )
            staying = [i for i in column.members if i in were and old[i] not in self.loose]
            if unchanged and self.loose.isdisjoint(old[i] for i in members):
                kept |= were
            elif unchanged:
                starts[column] = were
            elif handles := staying or [i for i in column.members if i in were]:
                starts[column] = _shaped_at(bare, column, handles[-1 if column.flat else 0], were)
            else:
                starts[column] = {}
        return kept, starts


def _shaped_at(blueprint: Blueprint, column: Column, handle: int, were: dict[int, Solid]) -> Placed:
    """A cluster built anew, with one of its pieces where it was and facing the way that it did."""
    cluster, _ = shape(blueprint, column, Random(0), usual=True)
    return put(cluster, handle, were[handle].centre, heading_rad(were[handle]) - heading_rad(cluster[handle]))
