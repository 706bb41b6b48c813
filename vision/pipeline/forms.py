"""Weighs the forms that an axis may have: by how its shapes fit the picture, and then by whether they could stand."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from koan.geometry import LEVEL_DEG, slant_deg
from koan.geometry.distances import overlap_mm
from koan.solid import Floats
from vision.networks import encoding as enc
from vision.networks.axis import LEVEL, Axis, Posture
from vision.pipeline import decode, resting
from vision.pipeline.classify import Prediction
from vision.pipeline.corrections import FreePose
from vision.pipeline.decode import Shape
from vision.pipeline.fit import Fit, fit_all

#: Forms with their probabilities, best first.
Options: TypeAlias = tuple[tuple[float, Axis], ...]

_MOST_SHAPES = 5
# Fitting one more shape moves a reading's chance by half of this, and rounding may decide whether it is fitted.
_LEAST_SHAPE = 0.003
# `python -m training doubt` measures these weights of the evidence in `weighed_shapes`, and in `standing_forms`.
_SHAPE_WEIGHTS = (0.58, 0.51, 0.28, 4.5, 3.78, -1.49, 3.18, -0.04, -1.67, -1.0, 0.59, 1.09, 0.58, 0.18)
_STANDING_WEIGHTS = (0.78, -0.11, 0.1, -0.21, 0.53, -3.02, -0.9, -1.99, 0.14)
#: The weights are measured on hard tables, and hedge too much for usual ones. Logits are scaled by this.
SHARPNESS = 1.1
# Nests are made commoner in rendered scenes than in play, and a deep tint looks like one. This is added to their logit.
_NEST_PRIOR = -0.5
# The share of the reader's probability for shapes that were not fitted that is left to them.
_UNFORESEEN = 0.5
# A level piece whose edges match less than this is fitted in a free pose too, as if the reader gave that this chance.
_POOR_MATCH = 0.84
_FREE_CHANCE = 0.003
# A weird form with more chance than this is worth trying both on the table and off it.
_BOTH_WAYS = 0.1
# Fitted neighbours overlap by up to the first of these. Past the second, more tells nothing.
_CLASH_MM = (1.5, 6.5)


class WeighedShapes(NamedTuple):
    """The shapes of one prediction that are worth fitting, their fits, and a row of evidence for each."""

    shapes: list[Shape]
    fits: list[Fit]
    evidence: Floats


def _worth_fitting(prediction: Prediction) -> list[tuple[float, Shape]]:
    first, *others = decode.shapes(prediction)[:_MOST_SHAPES]
    presence = decode.presence(prediction)
    return [first, *(each for each in others if each[0] * presence > _LEAST_SHAPE)]


def _fitted(
    predictions: Sequence[Prediction], wanted: Sequence[Sequence[tuple[float, Shape]]]
) -> list[list[tuple[float, Shape, Fit]]]:
    fits = iter(fit_all([(each, shape) for each, own in zip(predictions, wanted, strict=True) for _, shape in own]))
    return [[(*pair, fit) for pair, fit in zip(own, islice(fits, len(own)), strict=True)] for own in wanted]


def fit_likely_shapes(predictions: Sequence[Prediction]) -> list[list[tuple[float, Shape, Fit]]]:
    """The shapes of each prediction that are worth fitting, with their chances and their fits."""
    return _fitted(predictions, [_worth_fitting(each) for each in predictions])


def _free_pose(prediction: Prediction, fitted: Sequence[tuple[float, Shape, Fit]]) -> list[tuple[float, Shape]]:
    """The top piece as a leaning one, if no template fits well. The reader takes one that is tipped for a level one."""
    free = Shape(Posture.LEANING, fitted[0][1].sizes[:1])
    is_open = prediction.spot.query is enc.Query.USUAL and decode.presence(prediction) > 0.2
    if is_open and all(fit.match < _POOR_MATCH and shape != free for _, shape, fit in fitted):
        return [(_FREE_CHANCE, free)]
    return []


def _shape_evidence(prediction: Prediction, chance: float, shape: Shape, fit: Fit) -> list[float]:
    """The reader's chance, the fit's two scores, how it leans, and what the cover maps say of it.

    The chance comes again last for an upright shape, where the checker knows most.
    """
    top = fit.axis.top
    leans = shape.posture is Posture.LEANING
    slant = min(*slant_deg(top), 4 * LEVEL_DEG) / LEVEL_DEG if leans else 0.0
    cover, innermost = (np.log(prediction.cover_of(each) + 0.03) for each in (top, fit.axis.solids[0]))
    postures = enc.COVER_SIZES.stop
    return [
        *(math.log(chance), math.log(chance) * shape.hides, shape.hides, fit.match, fit.drawn),
        *(leans, leans * fit.match * fit.drawn, slant, leans and slant < 1, chance == _FREE_CHANCE),
        cover[postures + shape.posture],
        cover[enc.COVER_SIZES.start + enc.SIZES.index(top.size)],
        (innermost[postures + Posture.NONE] + 1) * (len(shape.sizes) > 1),
        math.log(chance) * (shape.posture is Posture.UPRIGHT),
    ]


def weighed_shapes(predictions: Sequence[Prediction]) -> list[WeighedShapes]:
    """The fitted shapes of each prediction. They are fitted together, and only the first time that they are wanted."""
    new = [each for each in predictions if WeighedShapes not in each.memo]
    for prediction, weighed in zip(new, _weighed_shapes(new), strict=True):
        prediction.memo[WeighedShapes] = weighed
    return [each.memo[WeighedShapes] for each in predictions]


def _weighed_shapes(predictions: Sequence[Prediction]) -> Iterator[WeighedShapes]:
    usual = fit_likely_shapes(predictions)
    free = _fitted(predictions, list(map(_free_pose, predictions, usual)))
    for prediction, own, more in zip(predictions, usual, free, strict=True):
        _, shapes, fits = zip(*own, *more, strict=True)
        # A lone shape has no rival, and only its chance counts.
        rows = [_shape_evidence(prediction, *each) for each in own + more] if len(fits) > 1 else [[math.log(own[0][0])]]
        yield WeighedShapes(list(shapes), list(fits), np.array(rows, float))


def likely_fits(weighed: WeighedShapes) -> list[tuple[float, Fit]]:
    """The fits with their probabilities, best first."""
    shapes, fits, evidence = weighed
    foreseen = 1 - _UNFORESEEN * max(1 - float(np.exp(evidence[:, 0]).sum()), 0)
    if len(fits) == 1:
        return [(foreseen, fits[0])]
    logits = SHARPNESS * evidence @ _SHAPE_WEIGHTS + [_NEST_PRIOR * shape.hides for shape in shapes]
    chances = decode.softmax(logits) * foreseen
    ranked = sorted(zip(chances.tolist(), fits, strict=True), key=lambda option: -option[0])
    return [option for option in ranked if option[0] > decode.NEGLIGIBLE]


def clash(axis: Axis, others: Sequence[Axis]) -> float:
    """From 0 to 1, how far a level axis reaches into any other level one. Two such cannot both be as they seem."""
    level = (other for other in others if axis.posture in LEVEL and other.posture in LEVEL)
    depths = (overlap_mm(axis.top, other.top) for other in level if math.dist(axis.middle, other.middle) < 42)
    return float(np.interp(max(depths, default=0.0), _CLASH_MM, (0, 1)))


def standing_forms(prediction: Prediction, options: Options, near: Sequence[Axis]) -> tuple[list[Axis], Floats]:
    """The options put on their supports, and a row of evidence for each.

    One view seldom shows whether a weird piece reaches the table, so it is tried both ways. The terms are the log of
    the chance so far; whether it leans; whether a leaning one, and a hooked one, has nothing to hold it; whether it
    leans, and is off the table, against the reader's word; whether it is sunk into a neighbour; its `clash`; and for a
    leaning one, the checker's logit that it does.
    """
    forms, rows = [], []
    on_table = prediction.correction.on_table if isinstance(prediction.correction, FreePose) else 0.0
    for chance, read in options:
        ways = [(read, True)] if read.posture in LEVEL else resting.rested(prediction, read, near, chance > _BOTH_WAYS)
        for axis, is_held in ways:
            leans, hangs = axis.posture is Posture.LEANING, axis.posture is Posture.HOOKED
            moved = axis.posture is not read.posture
            sunk = leans and resting.is_sunk(axis.top, near)
            unheld = (leans and not is_held, hangs and not is_held)
            against = (leans and moved, hangs and moved)
            forms.append(axis)
            rows.append([math.log(chance), leans, *unheld, *against, sunk, clash(axis, near), leans * on_table])
    return forms, np.array(rows, float)


def settled(prediction: Prediction, options: Options, near: Sequence[Axis]) -> Options:
    """The options put on their supports among the axes `near`, and made less likely where they could not stand."""
    if len({axis.posture for _, axis in options}) == 1 and options[0][1].posture in LEVEL:
        return options
    forms, evidence = standing_forms(prediction, options, near)
    chances = decode.softmax(evidence @ _STANDING_WEIGHTS) * sum(chance for chance, _ in options)
    ranked = sorted(zip(chances.tolist(), forms, strict=True), key=lambda option: -option[0])
    return tuple(option for option in ranked if option[0] > decode.NEGLIGIBLE)
