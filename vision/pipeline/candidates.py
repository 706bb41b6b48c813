"""Turns predictions into axes in space: fits each likely shape, drops doubles, and settles weird pieces on supports."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from koan.geometry.distances import overlap_mm
from koan.solid import Floats
from koan.words import Colour
from vision.networks.axis import Axis, Posture
from vision.networks.encoding import CROP_PX_PER_MM
from vision.pipeline import decode
from vision.pipeline.classify import Prediction
from vision.pipeline.decode import Shape
from vision.pipeline.fit import Fit, coloured, fit_all
from vision.pipeline.grouping.gaps import footprint, gaps_mm
from vision.pipeline.grouping.groups import Group, group
from vision.pipeline.resting import HOOK_REACH_MM, lean_on_support, put_on_support
from vision.table import Followed, SeenStone

_MOST_SHAPES, _LEAST_SHAPE = 5, 0.006
# `python -m training doubt` measures these weights of the evidence for a shape.
_SHAPE_WEIGHTS = (1.06, 9.87, 2.89, -2.16, -0.03, -0.3)
# And these, of `fitted_evidence`.
_FITTED_WEIGHTS = (1.08, -0.24, 2.36, 4.92, -0.39, -5.45)
# Nests are made commoner in rendered scenes than in play, and a deep tint looks like one. This is added to their logit.
_NEST_PRIOR = -1.0
# The share of the reader's probability for shapes that were not fitted that is left to them.
_UNFORESEEN = 0.5
_LEAST_PRESENCE = 0.01
# A faint axis is a doubt about the nearest koan, unless it is further from that than any of its pieces would be.
_FAINT_REACH_MM = 35.0
# Fitted neighbours overlap by a millimetre or two. Much more, and the same plastic has been counted twice.
_DOUBLE_OVERLAP_MM, _DOUBLE_TIP_MM = 6.5, 4.5
# How much of a weird form's chance is left if nothing holds it up. A leaning piece often hides its support.
_UNSUPPORTED = {Posture.HOOKED: 0.05, Posture.LEANING: 0.5}


@dataclass(frozen=True)
class Candidate:
    """Something that may be an axis. If it is one, `options` are its forms with their probabilities, best first."""

    prediction: Prediction
    presence: float
    options: tuple[tuple[float, Axis], ...]
    match: float
    drawn: float

    @property
    def axis(self) -> Axis:
        return self.options[0][1]

    @property
    def is_likely(self) -> bool:
        return self.presence >= 0.5


def distinct(predictions: Sequence[Prediction]) -> list[Candidate]:
    """The predictions fitted, likeliest first, less each that shows the same plastic as a likelier one."""
    kept: list[Candidate] = []
    worthy = sorted((each for each in predictions if decode.presence(each) > _LEAST_PRESENCE), key=decode.presence)[
        ::-1
    ]
    for candidate in map(_candidate, worthy, weighed_shapes(worthy)):
        if not any(_is_double(candidate, other) for other in kept):
            kept.append(candidate)
    return kept


def resolve(predictions: Sequence[Prediction]) -> list[Candidate]:
    """The distinct axes that the predictions may show: likeliest first, and hooked pieces after all others."""
    found = distinct(predictions)
    chances = (float(expit(fitted_evidence(each, found[:i]) @ _FITTED_WEIGHTS)) for i, each in enumerate(found))
    kept = [replace(each, presence=chance) for each, chance in zip(found, chances, strict=True)]
    settled = [_settled(each, [other.axis for other in kept if other is not each and other.is_likely]) for each in kept]
    settled.sort(key=lambda each: each.axis.posture is Posture.HOOKED)
    return [each for each in settled if not any(_takes_the_tip(other, each) for other in settled)]


def koans_of(
    candidates: Sequence[Candidate], stones: Sequence[SeenStone] = (), followed: Sequence[Followed] | None = None
) -> list[tuple[Group, list[Candidate]]]:
    """Each group of likely axes with its candidates, in the same order, and then the faint ones that lie by it."""
    likely, faint = ([each for each in candidates if each.is_likely is wanted] for wanted in (True, False))
    groups = group([in_colour(each) for each in likely], stones, followed)
    members = [[likely[index] for index in each.axes] for each in groups]
    homes = {index: number for number, each in enumerate(groups) for index in each.axes}
    outlines = ([footprint(each.axis.solids) for each in listed] for listed in (faint, likely))
    for each, gaps in zip(faint, gaps_mm(*outlines), strict=True):
        if gaps.min(initial=np.inf) < _FAINT_REACH_MM:
            members[homes[int(gaps.argmin())]].append(each)
    return list(zip(groups, members, strict=True))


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


class WeighedShapes(NamedTuple):
    """The shapes of one prediction that are worth fitting, their fits, and a row of evidence for each."""

    shapes: list[Shape]
    fits: list[Fit]
    evidence: Floats


def _worth_fitting(prediction: Prediction) -> list[tuple[float, Shape]]:
    [first, *others], presence = decode.shapes(prediction)[:_MOST_SHAPES], decode.presence(prediction)
    return [first, *(each for each in others if each[0] * presence > _LEAST_SHAPE)]


def weighed_shapes(predictions: Sequence[Prediction]) -> Iterator[WeighedShapes]:
    wanted = [(each, _worth_fitting(each)) for each in predictions]
    fitted = iter(fit_all([(each, shape) for each, shapes in wanted for _, shape in shapes]))
    for _, shapes in wanted:
        fits = list(islice(fitted, len(shapes)))
        evidence = [
            (math.log(chance), each.match, each.drawn, shape.posture is Posture.LEANING, len(shape.sizes), shape.hides)
            for (chance, shape), each in zip(shapes, fits, strict=True)
        ]
        yield WeighedShapes([shape for _, shape in shapes], fits, np.array(evidence))


def fitted_evidence(candidate: Candidate, likelier: Sequence[Candidate]) -> Floats:
    """The evidence that a `distinct` axis is real. A shadow fits no shape and has no plastic; a double collides.

    The terms are the logit of that so far, the fit's two scores, how much of the outline the reader saw covered, how
    many millimetres it reaches into a likelier axis, and 1.
    """
    axis = candidate.axis
    clashes_mm = (
        overlap_mm(axis.top, other.axis.top)
        for other in likelier
        if other.is_likely and Posture.HOOKED not in (axis.posture, other.axis.posture) and _are_close(axis, other.axis)
    )
    clash_mm = min(max([0.0, *clashes_mm]), _DOUBLE_OVERLAP_MM)
    cover = candidate.prediction.cover_of(axis.solids)
    return np.array([logit(min(candidate.presence, 0.9999)), candidate.match, candidate.drawn, cover, clash_mm, 1.0])


def _are_close(a: Axis, b: Axis) -> bool:
    return math.dist(a.middle, b.middle) < 70


def _candidate(prediction: Prediction, weighed: WeighedShapes) -> Candidate:
    shapes, fits, evidence = weighed
    logits = evidence @ _SHAPE_WEIGHTS + [_NEST_PRIOR * shape.hides for shape in shapes]
    chances = decode.softmax(logits) * (1 - _UNFORESEEN * (1 - np.exp(evidence[:, 0]).sum()))
    ranked = sorted(zip(chances.tolist(), fits, strict=True), key=lambda option: -option[0])
    options = tuple((chance, each.axis) for chance, each in ranked if chance > decode.NEGLIGIBLE)
    return Candidate(prediction, decode.presence(prediction), options, ranked[0][1].match, ranked[0][1].drawn)


def _is_double(candidate: Candidate, other: Candidate) -> bool:
    a, b = candidate.axis, other.axis
    if not _are_close(a, b):
        return False
    ends = candidate.prediction.crop.project(np.array([[a.top.tip, a.top.base], [b.top.tip, b.top.base]]))
    tips_mm, bases_mm = np.linalg.norm(ends[0] - ends[1], axis=1) / CROP_PX_PER_MM
    if Posture.HOOKED in (a.posture, b.posture):
        alike = a.top.size is b.top.size and a.top.axis @ b.top.axis > 0.7
        return bool(alike and tips_mm < _DOUBLE_TIP_MM and bases_mm < 1.5 * _DOUBLE_TIP_MM)
    if Posture.LEANING in (a.posture, b.posture):
        return bool(tips_mm < 1.5 * _DOUBLE_TIP_MM and bases_mm < 1.5 * _DOUBLE_TIP_MM)
    return max(overlap_mm(a.top, b.top), overlap_mm(a.foot, b.foot)) > _DOUBLE_OVERLAP_MM


def _settled(candidate: Candidate, others: Sequence[Axis]) -> Candidate:
    """The candidate with its weird forms put on their supports, and made less likely where they have none."""
    near = [other for other in others if math.dist(other.middle, candidate.axis.middle) < 80]
    options = []
    for chance, axis in candidate.options:
        if axis.posture is Posture.HOOKED:
            piece = put_on_support(candidate.prediction, axis, near)
        elif axis.posture is Posture.LEANING:
            piece = lean_on_support(axis.top, [solid for each in near for solid in each.solids])
        else:
            options.append((chance, axis))
            continue
        options.append((chance, Axis(axis.posture, (piece,))) if piece else (chance * _UNSUPPORTED[axis.posture], axis))
    kept = sum(chance for chance, _ in options) / sum(chance for chance, _ in candidate.options)
    presence = candidate.presence * kept / (candidate.presence * kept + 1 - candidate.presence)
    ranked = sorted(((chance / kept, axis) for chance, axis in options), key=lambda option: -option[0])
    return replace(candidate, presence=presence, options=tuple(ranked))
