"""One reading of two neighbours' readings, with the doubts of both and those about how they meet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, reduce

from koan.core import Koan, Relation
from koan.editing.joining import join_in_place
from koan.geometry import derive
from koan.geometry.claims import Related
from koan.reading import IMPLAUSIBLE, Alternative, Reading
from koan.solid import Solid
from koan.words import Colour, Orientation
from vision.networks.axis import Posture
from vision.pipeline.decode import likeliest
from vision.pipeline.doubt.close_calls import CloseCall, Spread, close_calls, reversed_call, spread_of

_MOST_ALTERNATIVES = 48
_POSTURES = {Orientation.UPRIGHT: Posture.UPRIGHT, Orientation.FLAT: Posture.FLAT, Orientation.WEIRD: Posture.HOOKED}
# How well the poses fitted is no longer known, so they count as poor fits.
_FIT = 0.5
# With an estimated view, gaps are less exact by about this factor.
_UNCALIBRATED = 2.0
UNSEEN_MEETING = "It is not known how the joined parts meet; check what touches and what points at what."
_TOO_DOUBTFUL = "The joined parts have too many doubts between them; check every piece."


def key_offset(first: Reading) -> int:
    """What `joined_reading` adds to the keys of its second reading."""
    return 1 + max(key for each in first.alternatives for key in each.keys)


def joined_reading(first: Reading, second: Reading, calibrated: bool) -> Reading:
    """One reading of two, whose poses must be on one table."""
    offset = key_offset(first)

    @cache
    def meeting(here: tuple[Solid, ...], there: tuple[Solid, ...]) -> tuple[list[Related], list[CloseCall]]:
        return _meeting(here, there, 1.0 if calibrated else _UNCALIBRATED) if here and there else ([], [])

    def alternatives() -> Iterator[Alternative]:
        options = ([(each.probability, each) for each in reading.alternatives] for reading in (first, second))
        for chance, (a, b) in likeliest(options, _MOST_ALTERNATIVES):
            between, calls = meeting(_shapes(a.koan), _shapes(b.koan))
            koan = join_in_place(a.koan, b.koan, between)
            keys = (*a.keys, *(key + offset for key in b.keys))
            either_way = ([(1 - call.chance, None), (call.chance, call)] for call in calls)
            for share, reversals in likeliest(either_way, _MOST_ALTERNATIVES // 4):
                yield Alternative(reduce(reversed_call, filter(None, reversals), koan), chance * share, keys)

    kept = Reading.of(alternatives()).alternatives[:_MOST_ALTERNATIVES]
    flaws = [*first.flaws, *second.flaws]
    if not (first.koan.solids and second.koan.solids):
        flaws.append(UNSEEN_MEETING)
    if _foreseen(Reading(kept)) < (1 - 3 * IMPLAUSIBLE) * _foreseen(first) * _foreseen(second):
        flaws.append(_TOO_DOUBTFUL)
    return Reading(kept, tuple(dict.fromkeys(flaws)))


def _foreseen(reading: Reading) -> float:
    return sum(each.probability for each in reading.alternatives)


def _shapes(koan: Koan) -> tuple[Solid, ...]:
    """The pieces in one colour, since alternatives that differ only in colours meet alike."""
    return tuple(replace(solid, colour=Colour.RED) for solid in koan.solids or ())


def _meeting(
    here: tuple[Solid, ...], there: tuple[Solid, ...], looseness: float
) -> tuple[list[Related], list[CloseCall]]:
    """The relations between two groups of pieces, and those that a small error in the poses would reverse."""
    whole = derive([*here, *there])

    def is_between(piece: int, other: int) -> bool:
        return (piece < len(here)) != (other < len(here))

    between = [
        Related(index, relation, other, True)
        for index, piece in enumerate(whole)
        for relation in Relation
        for other in piece.related(relation)
        if is_between(index, other)
    ]
    spreads = [Spread(*(looseness * each for each in spread_of(_POSTURES[piece.orientation], _FIT))) for piece in whole]
    calls = close_calls(whole, [*here, *there], spreads)
    return between, [call for call in calls if is_between(call.piece, call.other)]
