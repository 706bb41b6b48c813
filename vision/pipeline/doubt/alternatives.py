"""Combines the doubts about each axis, and about each touch and ray, into one koan's reading."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise, product
from typing import NamedTuple

from koan.core import Koan
from koan.geometry import derive
from koan.reading import Alternative, Reading
from koan.solid import Pose, Solid
from koan.words import Colour, Orientation, Size
from vision.networks.axis import Axis
from vision.networks.encoding import SLOTS
from vision.pipeline.candidates import Candidate
from vision.pipeline.decode import NEGLIGIBLE, likeliest, slot_colours
from vision.pipeline.doubt.close_calls import CloseCall, Spread, close_calls, fitted_spread, reversed_call
from vision.pipeline.doubt.hiding import could_hold_a_piece
from vision.pipeline.doubt.whole_koan import reweighed

MOST_ALTERNATIVES = 24
# Deriving the facts takes time with the square of the pieces, and a heap of them is no koan.
_MOST_PAIRS = 600
# The least chance that the plausible readings may have between them, and that the only one may have.
_LEAST_FORESEEN, _LEAST_ALONE = 0.75, 0.9
# The odds that an opaque piece hides another. Players seldom do that, but it is enough for the master to be asked.
_HIDDEN = 0.1
# The odds between the colours of a piece within another count to this power. Each set's dyes mix in their own way.
_COVERED_POWER = 0.7
# An error in the view's lean moves neighbouring pieces against each other as a lever of about this length would.
_REACH_MM = 12.0
_UNSUPPORTED = "Nothing was seen to hold up a slanting piece; look for a piece beneath it."
_OBSCURE = "Too much of this koan is hard to make out; check every piece."


@dataclass(frozen=True)
class ViewDoubt:
    """How far out an estimated view may be. A calibrated one has the defaults.

    `shifts` has the chance that every piece is a size larger (1), and that every piece is a size smaller (-1).
    """

    lean_rad: float = 0.0
    shifts: Mapping[int, float] = field(default_factory=dict)

    def widen(self, spread: Spread) -> Spread:
        return Spread(math.hypot(spread.place_mm, _REACH_MM * self.lean_rad), math.hypot(spread.aim_rad, self.lean_rad))


class _Form(NamedTuple):
    """One way for an axis to be: its pieces, innermost first, and their colours. It has none if it is not there."""

    solids: tuple[Solid, ...]
    colours: tuple[Colour, ...]


def _through_plastic(slot: Sequence[tuple[float, Colour]]) -> list[tuple[float, Colour]]:
    total = sum(chance**_COVERED_POWER for chance, _ in slot)
    return [(chance**_COVERED_POWER / total, colour) for chance, colour in slot]


def _forms(candidate: Candidate, colours: Sequence[Colour]) -> list[tuple[float, _Form]]:
    slots = slot_colours(candidate.prediction, colours)

    def coloured(axis: Axis) -> list[tuple[float, tuple[Colour, ...]]]:
        covered = [False, *(inner.size.pips < outer.size.pips for outer, inner in pairwise(axis.solids[::-1]))]
        hedged = [
            _through_plastic(slot) if is_covered else slot for slot, is_covered in zip(slots, covered, strict=False)
        ]
        return likeliest(reversed(hedged), MOST_ALTERNATIVES)

    forms = [
        (candidate.presence * chance * hue_chance, _Form(axis.solids, hues))
        for chance, axis in candidate.options
        for hue_chance, hues in coloured(axis)
    ]
    # A likely axis stays in the best reading even when its chance is shared among many forms.
    absent = min(1 - candidate.presence, 0.99 * max(p for p, _ in forms))
    return [*forms, (absent if candidate.is_likely else 1 - candidate.presence, _Form((), ()))]


def _alternatives(
    candidates: Sequence[Candidate], colours: Sequence[Colour], view_doubt: ViewDoubt
) -> Iterator[Alternative]:
    derived: dict[tuple[Solid, ...], tuple[Koan, list[CloseCall]]] = {}
    spreads = {
        solid: view_doubt.widen(fitted_spread(each, axis))
        for each in candidates
        for _, axis in each.options
        for solid in axis.solids
    }
    for chance, forms in likeliest((_forms(each, colours) for each in candidates), MOST_ALTERNATIVES):
        solids = tuple(solid for form in forms for solid in form.solids)
        crowded = derived and solids not in derived and (len(derived) + 1) * len(solids) ** 2 > _MOST_PAIRS
        if not solids or crowded or (derived and chance < NEGLIGIBLE):
            continue
        if solids not in derived:
            koan = derive(solids)
            derived[solids] = koan, close_calls(koan, solids, [spreads[solid] for solid in solids])
        koan, calls = derived[solids]
        hues = (colour for form in forms for colour in form.colours)
        koan = Koan(tuple(replace(piece, colour=hue) for piece, hue in zip(koan, hues, strict=True)))
        # A key counts from the outermost piece of its axis, which is the one that every form agrees on.
        keys = tuple(i * SLOTS + slot for i, form in enumerate(forms) for slot in reversed(range(len(form.solids))))
        either_way = ([(1 - call.chance, None), (call.chance, call)] for call in calls)
        for rank, (share, reversals) in enumerate(likeliest(either_way, MOST_ALTERNATIVES)):
            if rank == 0 or chance * share >= NEGLIGIBLE:
                changed = reduce(reversed_call, (call for call in reversals if call), koan)
                yield Alternative(changed, max(chance * share, 1e-4), keys)


def _with_hidden_pieces(
    alternatives: Sequence[Alternative], candidates: Sequence[Candidate], colours: Sequence[Colour]
) -> list[Alternative]:
    """The alternatives, and the first of them again with each piece that an opaque one could hide."""
    best, hidden = alternatives[0], []
    solids, total = best.koan.solids or (), sum(each.probability for each in alternatives)
    for number, candidate in enumerate(candidates):
        own = [(key, solid) for key, solid in zip(best.keys, solids, strict=True) if key // SLOTS == number]
        axis = Axis(candidate.axis.posture, tuple(solid for _, solid in own))
        if 0 < len(own) < SLOTS and could_hold_a_piece(axis, candidate.prediction.crop.eye_mm):
            key, host = own[0]
            koans = [derive([*solids, replace(host, size=size)]) for size in Size if size.pips < host.size.pips]
            chance = total * _HIDDEN / (len(koans) * len(colours))
            for colour, koan in product(colours, koans):
                pieces = (*koan.pieces[:-1], replace(koan.pieces[-1], colour=colour))
                hidden.append(Alternative(Koan(pieces), chance, (*best.keys, key + 1)))
    if not hidden:
        return list(alternatives)
    share = total / (total + sum(each.probability for each in hidden))
    return [replace(each, probability=each.probability * share) for each in (*alternatives, *hidden)]


def _resized(koan: Koan, step: int) -> Koan:
    """The koan if the view's scale is out by a whole size. A piece that has no next size keeps its own."""
    ladder, solids = list(Size), koan.solids or ()
    sizes = [ladder[min(max(piece.size.pips - 1 + step, 0), len(ladder) - 1)] for piece in koan]
    growth = sum(size.base_mm for size in sizes) / sum(piece.size.base_mm for piece in koan)
    pivot = solids[0].base * (1, 1, 0)
    poses = (Pose.of(pivot + (solid.base - pivot) * growth, solid.rotation) for solid in solids)
    return Koan(tuple(replace(p, size=size, pose=pose) for p, size, pose in zip(koan, sizes, poses, strict=True)))


def _at_each_scale(alternatives: Sequence[Alternative], shifts: Mapping[int, float]) -> Iterator[Alternative]:
    for each in alternatives:
        yield replace(each, probability=each.probability * (1 - sum(shifts.values())))
        for step, chance in shifts.items():
            if chance * each.probability >= NEGLIGIBLE:
                yield Alternative(_resized(each.koan, step), chance * each.probability, each.keys)


def read_koan(
    candidates: Sequence[Candidate], colours: Sequence[Colour], flaws: Sequence[str], view_doubt: ViewDoubt
) -> Reading:
    """The reading of the koan that these axes make. At least one of them must be likely."""
    merged = Reading.of(_alternatives(candidates, colours, view_doubt)).alternatives
    seen = reweighed(merged, sum(each.is_likely for each in candidates))
    found = _with_hidden_pieces(list(_at_each_scale(seen, view_doubt.shifts)), candidates, colours)
    alternatives = Reading.of(found).alternatives[:MOST_ALTERNATIVES]
    return with_own_flaws(Reading(alternatives, tuple(flaws)))


def with_own_flaws(reading: Reading) -> Reading:
    """The reading with just those flaws that its alternatives show, beside any of the picture's."""
    chances = [each.probability for each in reading.plausible]
    weird = [piece for piece in reading.koan if piece.orientation is Orientation.WEIRD]
    found = {
        _UNSUPPORTED: any(not piece.rests_on for piece in weird),
        _OBSCURE: sum(chances) < (_LEAST_FORESEEN if len(chances) > 1 else _LEAST_ALONE),
    }
    others = (flaw for flaw in reading.flaws if flaw not in found)
    return replace(reading, flaws=(*others, *(flaw for flaw, holds in found.items() if holds)))
