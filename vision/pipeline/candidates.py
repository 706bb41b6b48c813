"""Turns predictions into axes in space: drops doubles, weighs whether each is real, and settles it among the others."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from koan.geometry.distances import overlap_mm
from koan.solid import Floats
from koan.words import Colour
from vision.networks.axis import LEVEL, Axis, Posture
from vision.networks.encoding import COLOURS, CROP_PX_PER_MM
from vision.pipeline import decode, forms
from vision.pipeline.classify import Prediction
from vision.pipeline.fit import coloured
from vision.pipeline.grouping.gaps import footprint, gaps_mm
from vision.pipeline.grouping.groups import Group, group
from vision.pipeline.resting import HOOK_REACH_MM
from vision.table import Followed, SeenStone

# `python -m training doubt` measures these weights of `fitted_evidence`.
_FITTED_WEIGHTS = (0.78, 2.2, 3.1, 5.85, -1.71, 4.42, -0.95, -2.82, 0.42, -1.16, -0.46, -8.95, 0.69)
_LEAST_PRESENCE = 0.01
# A faint axis is a doubt about the nearest koan, unless it is further from that than any of its pieces would be.
_FAINT_REACH_MM = 35.0
# The log of how many times likelier a stone is to lie by a koan than by nothing.
_BY_A_STONE = 2.0
# Fitted neighbours overlap by a millimetre or two. Much more, and the same plastic has been counted twice.
_DOUBLE_OVERLAP_MM, _DOUBLE_TIP_MM = 6.5, 4.5
# Two axes further apart than this neither touch nor overlap in any picture.
_NEAR_MM = 80.0


@dataclass(frozen=True)
class Candidate:
    """Something that may be an axis. If it is one, `options` are its forms with their probabilities, best first."""

    prediction: Prediction
    presence: float
    options: forms.Options
    match: float
    drawn: float

    @property
    def axis(self) -> Axis:
        return self.options[0][1]

    @property
    def is_likely(self) -> bool:
        return self.presence >= 0.5

    @cached_property
    def middle(self) -> tuple[float, ...]:
        return tuple(self.axis.middle.tolist())

    @cached_property
    def hue(self) -> Floats:
        return np.asarray(decode.hues(self.prediction)[0])


def _worthy(predictions: Sequence[Prediction]) -> list[Prediction]:
    return [each for each in predictions if decode.presence(each) > _LEAST_PRESENCE]


def fit_ahead(predictions: Sequence[Prediction]) -> None:
    """Fits some predictions now, so that `weighed` has less to do."""
    forms.fit_likely_shapes(_worthy(predictions))


def _fitted(predictions: Sequence[Prediction]) -> Iterator[Candidate]:
    """The predictions that are worth it fitted, likeliest first."""
    worthy = sorted(_worthy(predictions), key=decode.presence, reverse=True)
    for prediction, fits in zip(worthy, map(forms.likely_fits, forms.weighed_shapes(worthy)), strict=True):
        options = tuple((chance, each.axis) for chance, each in fits)
        best = fits[0][1]
        yield Candidate(prediction, decode.presence(prediction), options, best.match, best.drawn)


def weighed(predictions: Sequence[Prediction]) -> list[tuple[Candidate, Floats]]:
    """The distinct axes, each with its presence as the evidence beside it gives it.

    Of two that show the same plastic, the one with the better evidence is kept.
    """
    found: list[Candidate] = []
    rows: dict[int, Floats] = {}
    for each in _fitted(predictions):
        near = _near(each, found)
        twins = {id(other): other.presence for other in near if _is_double(each, other)}
        row = _fitted_evidence(each, [other for other in near if other.is_likely and id(other) not in twins])
        presence = float(scipy.special.expit(forms.SHARPNESS * row @ _FITTED_WEIGHTS))
        if presence > max(twins.values(), default=-1):
            rows[id(each.prediction)] = row
            found = [*(other for other in found if id(other) not in twins), replace(each, presence=presence)]
    return [(each, rows[id(each.prediction)]) for each in found]


def resolve(predictions: Sequence[Prediction]) -> list[Candidate]:
    """The distinct axes that the predictions may show: likeliest first, and hooked pieces after all others."""
    found = [each for each, _ in weighed(predictions) if each.presence > decode.NEGLIGIBLE]
    # Of two that clash, the one that is likelier to lean gives way. What is off the table needs the rest in place.
    for index in sorted(range(len(found)), key=lambda i: (found[i].axis.posture is Posture.HOOKED, _level(found[i]))):
        each = found[index]
        found[index] = replace(each, options=forms.settled(each.prediction, each.options, neighbours(each, found)))
    found.sort(key=lambda each: each.axis.posture is Posture.HOOKED)
    return [each for each in found if not any(_takes_the_tip(other, each) for other in found)]


def _level(candidate: Candidate) -> float:
    return sum(chance for chance, axis in candidate.options if axis.posture in LEVEL)


def _near(candidate: Candidate, others: Sequence[Candidate]) -> list[Candidate]:
    return [each for each in others if math.dist(each.middle, candidate.middle) < _NEAR_MM]


def neighbours(candidate: Candidate, others: Sequence[Candidate]) -> list[Axis]:
    """The likely axes that may touch this one."""
    return [e.axis for e in _near(candidate, others) if e.is_likely and e.prediction is not candidate.prediction]


def koans_of(
    candidates: Sequence[Candidate], stones: Sequence[SeenStone] = (), followed: Sequence[Followed] | None = None
) -> list[tuple[Group, list[Candidate]]]:
    """Each group of likely axes with its candidates, in the same order, and then the faint ones that lie by it."""
    candidates = _vouched_for(candidates, stones)
    likely, faint = ([each for each in candidates if each.is_likely is wanted] for wanted in (True, False))
    groups = group([in_colour(each) for each in likely], stones, followed)
    members = [[likely[index] for index in each.axes] for each in groups]
    homes = {index: number for number, each in enumerate(groups) for index in each.axes}
    outlines = ([footprint(each.axis.solids) for each in listed] for listed in (faint, likely))
    for each, gaps in zip(faint, gaps_mm(*outlines), strict=True):
        if gaps.min(initial=np.inf) < _FAINT_REACH_MM:
            members[homes[int(gaps.argmin())]].append(each)
    return list(zip(groups, members, strict=True))


def _vouched_for(candidates: Sequence[Candidate], stones: Sequence[SeenStone]) -> list[Candidate]:
    """The candidates, with the best of the faint ones beside a lone stone made likelier. A stone marks something."""
    found = list(candidates)
    places = [stone.position_mm[None, :2] for stone in stones if stone.chance > 0.9]
    if not found or not places or all(each.is_likely for each in found):
        return found
    for gaps in gaps_mm(places, [footprint(each.axis.solids) for each in found]):
        best = max(np.flatnonzero(gaps < _FAINT_REACH_MM).tolist(), key=lambda i: found[i].presence, default=None)
        if best is not None and not found[best].is_likely:
            found[best] = replace(
                found[best],
                presence=float(scipy.special.expit(scipy.special.logit(found[best].presence) + _BY_A_STONE)),
            )
    return found


def in_colour(candidate: Candidate, colours: Sequence[Colour] = tuple(Colour)) -> Axis:
    """Its axis with the likeliest of some colours, in place of the placeholders that a fit has."""
    slots = decode.slot_colours(candidate.prediction, colours)
    return coloured(candidate.axis, [max(slot)[1] for slot in slots[: len(candidate.axis.solids)]])


def _takes_the_tip(rival: Candidate, candidate: Candidate) -> bool:
    """Whether two hooked pieces hang on one tip, which has room for one, and the rival is the better seen."""
    if not rival.axis.posture is candidate.axis.posture is Posture.HOOKED:
        return False
    better = rival.presence * rival.match > candidate.presence * candidate.match
    return better and math.dist(rival.axis.top.base, candidate.axis.top.base) < HOOK_REACH_MM


def _fitted_evidence(candidate: Candidate, likelier: Sequence[Candidate]) -> Floats:
    """The evidence that a distinct axis is real. A shadow fits no shape and has no plastic; a double adds none.

    The terms are the logit of that so far and the fit's two scores; in how much of the outline the reader saw any
    plastic, its own colour, and its own colour that nothing likelier explains; how far it clashes; whether it is
    hooked, is a support, leans, and has nothing near; 1; and that logit again for a hooked piece.
    """
    axis, prediction = candidate.axis, candidate.prediction
    within = prediction.outline(axis.top)
    own = np.tensordot(candidate.hue, prediction.cover[: len(COLOURS)], 1)
    explained = sum(prediction.outline(each.axis.top) * (each.hue @ candidate.hue) for each in likelier)
    maps = (prediction.covered, own, np.maximum(own - explained, 0))
    so_far, is_hooked = scipy.special.logit(min(candidate.presence, 0.9999)), axis.posture is Posture.HOOKED
    return np.array(
        [
            *(so_far, candidate.match, candidate.drawn),
            *((each * within).sum() / max(within.sum(), 1e-9) for each in maps),
            forms.clash(axis, [each.axis for each in likelier]),
            *(is_hooked, prediction.spot.is_support, axis.posture is Posture.LEANING),
            *(not likelier, 1.0, so_far * is_hooked),
        ]
    )


def _is_double(candidate: Candidate, other: Candidate) -> bool:
    a, b = candidate.axis, other.axis
    if math.dist(a.middle, b.middle) > 42 and a.posture in LEVEL and b.posture in LEVEL:
        return False
    ends = candidate.prediction.crop.project(np.array([[a.top.tip, a.top.base], [b.top.tip, b.top.base]]))
    tips_mm, bases_mm = (math.dist(*pair) / CROP_PX_PER_MM for pair in ends.swapaxes(0, 1))
    if Posture.HOOKED in (a.posture, b.posture):
        alike = a.top.size is b.top.size and a.top.axis @ b.top.axis > 0.7
        return bool(alike and tips_mm < _DOUBLE_TIP_MM and bases_mm < 1.5 * _DOUBLE_TIP_MM)
    if max(tips_mm, bases_mm) < 1.5 * _DOUBLE_TIP_MM:
        return True
    # Level pieces that cross each other may both be real, if one of them in truth leans.
    in_line = a.posture is b.posture and a.posture in LEVEL and a.top.axis @ b.top.axis > 0.85
    # Lying ones that are seen end on are too ill placed in depth for an overlap alone to show that they are one.
    hues = decode.hues(other.prediction)[: len(b.solids)]
    if not in_line or (a.posture is Posture.FLAT and (hues @ candidate.hue).sum() < 0.1):
        return False
    return bool(max(overlap_mm(a.top, b.top), overlap_mm(a.foot, b.foot)) > _DOUBLE_OVERLAP_MM)
