"""What a fixed camera has seen before says which axes belong together."""

from collections.abc import Sequence

import numpy as np

from calibration.camera import Bools
from koan.geometry import TOUCH_MM
from koan.solid import Floats
from vision.matching import distances
from vision.networks.axis import Axis, axes_of
from vision.table import Followed, SeenStone

_SAME_PLACE_MM = 7.0
# Logs of odds: of what is settled, that a new piece is the one a finished koan lacks, and of pieces that came together.
_SETTLED, _LACKING, _TOGETHER = 14.0, 4.0, 2.2
# When more axes than this come at once, several koans have, and it says nothing that two came together.
_MOST_AT_ONCE = 6
_NEW = -1
# A new piece this near to another new one did not come alone.
_COMPANY_MM = 30.0
# Pieces that came together may be two students' if a gap is wider than this, or this many times the gap beside it.
_WIDE_MM, _WIDER = 18.0, 2.0


class History:
    """The axes and stones just seen, followed by those that were not read again because nothing there had changed."""

    def __init__(self, axes: Sequence[Axis], stones: Sequence[SeenStone], followed: Sequence[Followed]) -> None:
        self.axes, self.stones, self._followed = list(axes), list(stones), followed
        homes, self._lacks = [_NEW] * len(axes), []
        places = np.array([axis.middle[:2] for axis in axes])
        doubted = [solid.centre[:2] for each in followed for solid in each.may_part]
        for number, each in enumerate(followed):
            own = axes_of(each.koan)
            apart = distances([axis.middle[:2] for axis in own], places)
            found = {int(row.argmin()) for row in apart if row.min() < _SAME_PLACE_MM}
            for index in found:
                homes[index] = number
            if is_remembered := each.is_untouched and not found:
                self.axes += own
                homes += [number] * len(own)
            self._lacks.append(len(found) < len(own) and not is_remembered)
            if each.stone and is_remembered and not any(_coincide(each.stone, seen) for seen in stones):
                self.stones.append(each.stone)
        self._homes = np.array(homes)
        middles = [axis.middle[:2] for axis in self.axes]
        self._may_part = (distances(middles, np.reshape(doubted, (-1, 2))) < _SAME_PLACE_MM).any(1)

    def _each_axis(self, of_koans: Sequence[bool]) -> Bools:
        return np.take([*of_koans, False], self._homes)

    @property
    def settled(self) -> Bools:
        """Which axes are of a koan that is finished, or that the master has made."""
        return self._each_axis([each.is_finished or each.is_settled for each in self._followed])

    @property
    def _both_unclear(self) -> Bools:
        unclear = self._each_axis([each.is_unclear for each in self._followed])
        return np.asarray(np.logical_and.outer(unclear, unclear))

    def ties(self, gaps_mm: Floats) -> Floats:
        """(axes, axes): the log of the odds that time gives for each two being of one koan."""

        def either(holds: Bools) -> Bools:
            return np.asarray(np.logical_or.outer(holds, holds))

        finished, lacks = (self._each_axis(each) for each in ([f.is_finished for f in self._followed], self._lacks))
        same, settled, arrival = np.equal.outer(self._homes, self._homes), either(self.settled), self._homes == _NEW
        # A new piece may join the nearest of the koans that the master has parted, but not make them one again.
        nearest = self._homes[np.where(arrival, np.inf, gaps_mm).argmin(1)]
        bridges = arrival[:, None] & self.settled & np.not_equal.outer(nearest, self._homes)
        cases = (
            (same & either(arrival), _TOGETHER * (arrival.sum() <= _MOST_AT_ONCE)),
            (same & ~settled & np.not_equal.outer(self._may_part, self._may_part), 0),
            (same, np.where(settled, _SETTLED, _TOGETHER)),
            (gaps_mm <= TOUCH_MM, np.where(either(arrival), _TOGETHER, -_SETTLED * settled)),
            (either(arrival) & either(finished), np.where(either(lacks), _LACKING, -_SETTLED)),
            (bridges | bridges.T, -_SETTLED),
            (either(arrival) | self._both_unclear, _TOGETHER),
        )
        otherwise = np.where(settled, -_SETTLED, -_TOGETHER)
        return np.asarray(np.select([holds for holds, _ in cases], [tie for _, tie in cases], otherwise))

    def suspicions(self, gaps_mm: Floats) -> Floats:
        """(axes, axes): the log of how much likelier than `ties` says it may be that two are of different koans.

        Pieces put beside an unfinished koan are mostly its builder's, but may be another student's: the more so if
        several came together, or the koan has waited. Pieces that came together are doubted at a gap that stands out.
        A doubt that this has raised stays until it is answered.
        """
        arrival = self._homes == _NEW
        has_company = ((gaps_mm < _COMPANY_MM) & arrival).sum(1) > 1
        has_waited = self._each_axis([each.has_waited for each in self._followed])
        is_complete = ~self._each_axis(self._lacks)
        added = np.outer(arrival, ~arrival) * (has_company[:, None] * 1.0 + is_complete * (1 + 4 * has_waited))
        together = np.outer(arrival, arrival) & ~np.eye(len(arrival), dtype=bool)
        stands_out = gaps_mm > _WIDER * np.where(together, np.maximum(gaps_mm, TOUCH_MM), np.inf).min(1)
        is_stale = any(each.is_stale for each in self._followed)
        added += together * (((gaps_mm > _WIDE_MM) | stands_out | is_stale) * 1.0 + (stands_out & stands_out.T))
        added *= not any(each.has_one_builder for each in self._followed)
        is_seam = np.not_equal.outer(self._homes, self._homes) | np.not_equal.outer(self._may_part, self._may_part)
        times = np.maximum(np.maximum(added, added.T), 4 * (self._both_unclear & is_seam))
        return np.asarray(_TOGETHER * times * (gaps_mm > TOUCH_MM))


def _coincide(a: SeenStone, b: SeenStone) -> bool:
    return bool(np.linalg.norm(a.position_mm - b.position_mm) < _SAME_PLACE_MM)
