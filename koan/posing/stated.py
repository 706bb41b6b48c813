"""Puts each piece where its facts say that it is, so that `koan.geometry.heights` can measure it.

Facts outrank poses: a piece keeps its own pose unless it has none, or the master has overruled it.
"""

from functools import lru_cache

from koan.core import Koan, Piece
from koan.geometry import top_mm
from koan.geometry.claims import derive_cached
from koan.posing.builders import hook, on_table, stack, usual_tilt_rad
from koan.solid import STACK_STEP_MM, UP, Pose, Solid, aimed
from koan.words import Orientation

#: Pieces that no fact joins are put this far apart, and as far from any pose.
_APART_MM = 10_000.0


@lru_cache(maxsize=1024)
def solids_as_stated(koan: Koan) -> tuple[Solid, ...]:
    """Every piece in space. Only heights and nesting are meaningful: unrelated pieces may be put far apart."""
    placing = _Placing(koan)
    return tuple(placing.solid(index) for index in range(len(koan)))


def _keeps_its_pose(piece: Piece, seen: Piece) -> bool:
    """Whether a piece's facts leave it where its pose has it. One more support does not move it."""
    return (
        (piece.orientation, piece.grounded, piece.stacked_on) == (seen.orientation, seen.grounded, seen.stacked_on)
        and seen.inside <= piece.inside
        and (seen.rests_on <= piece.rests_on if seen.rests_on else not piece.rests_on)
    )


class _Placing:
    """Puts each piece after those that hold it. Overruled facts may go round in a circle, which is cut where met."""

    def __init__(self, koan: Koan) -> None:
        self._pieces = koan.pieces
        self._posed = koan.solids
        self._seen = derive_cached(self._posed).pieces if self._posed else ()
        self._placed: dict[int, Solid | None] = {}

    def solid(self, index: int) -> Solid:
        if index not in self._placed:
            self._placed[index] = None
            self._placed[index] = self._place(index)
        return self._placed[index] or self._alone(index)

    def _is_grounded(self, index: int) -> bool:
        """Whether a piece is on the table. An upright one cannot be on another too, so the overruled fact decides."""
        piece = self._pieces[index]
        held = piece.orientation is Orientation.UPRIGHT and (piece.stacked_on is not None or piece.rests_on)
        return piece.grounded and not (held and self._seen and self._seen[index].grounded)

    def _holders(self, index: int) -> list[int]:
        """The pieces that fix where this one is. A lying stack is carried by its outer piece."""
        piece = self._pieces[index]
        if self._is_grounded(index):
            return sorted(piece.inside)
        covers = [other for other, cover in enumerate(self._pieces) if cover.stacked_on == index]
        if piece.orientation is Orientation.FLAT and covers and not piece.rests_on:
            return covers
        return sorted(piece.rests_on) if piece.stacked_on is None else [piece.stacked_on]

    def _place(self, index: int) -> Solid:
        piece = self._pieces[index]
        holders = {other: self.solid(other) for other in self._holders(index)}
        posed = self._posed
        kind = (piece.colour, piece.size)
        if posed and _keeps_its_pose(piece, self._seen[index]) and all(posed[i] is at for i, at in holders.items()):
            return posed[index]
        alone = self._alone(index)
        if not holders:
            keeps_height = posed and not piece.grounded and self._seen[index].orientation is piece.orientation
            return alone.moved(UP * posed[index].lowest_mm) if posed and keeps_height else alone
        other = max(holders, key=lambda each: top_mm(holders[each]))
        holder = holders[other]
        lies = (piece.orientation, self._pieces[other].orientation)
        if self._is_grounded(index):
            return alone.moved((holder.base - alone.base) * (1, 1, 0))
        if lies == (Orientation.UPRIGHT, Orientation.UPRIGHT) and piece.stacked_on == other:
            return stack(kind, holder)
        if lies == (Orientation.WEIRD, Orientation.UPRIGHT):
            return hook(kind, holder)
        if lies == (Orientation.FLAT, Orientation.FLAT) and self._pieces[other].stacked_on == index:
            base = holder.tip - holder.axis * (STACK_STEP_MM + piece.size.height_mm)
            return Solid(*kind, Pose.of(base, holder.rotation))
        return alone.moved(UP * max(top_mm(holder) + STACK_STEP_MM - top_mm(alone), 0))

    def _alone(self, index: int) -> Solid:
        """The piece on the table, away from all others. It keeps the slant of its pose unless that is overruled."""
        piece = self._pieces[index]
        away = _APART_MM * (index + 1)
        kind = piece.colour, piece.size
        if self._posed and self._seen[index].orientation is piece.orientation:
            return on_table(kind, self._posed[index].rotation, (away, 0))
        return on_table(kind, aimed(0, usual_tilt_rad(piece.size, piece.orientation)), (away, 0))
