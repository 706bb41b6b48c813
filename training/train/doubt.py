"""Measures, on tables whose poses are known, the constants that make a reading's probabilities honest."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from koan.errors import InputError
from koan.solid import Floats
from koan.words import Colour
from training.train.misjudged import telling_shares
from training.train.pooling import Opinions
from vision.evaluation.labels import labelled_pictures
from vision.networks import encoding as enc
from vision.networks.axis import LEVEL, Axis, Posture, axes_of
from vision.pipeline import decode
from vision.pipeline.candidates import Candidate, neighbours, resolve, weighed
from vision.pipeline.checkers import checks, pooled
from vision.pipeline.classify import Prediction
from vision.pipeline.doubt.close_calls import checked_factors, error_factors
from vision.pipeline.find import find
from vision.pipeline.fit import fit
from vision.pipeline.forms import standing_forms, weighed_shapes
from vision.pipeline.select_crops import predict_axes
from vision.reader import Reader

#: A prediction, the axis that is really there if any, and the colours in play.
Case: TypeAlias = tuple[Prediction, Axis | None, Sequence[Colour]]

_SAME_AXIS_MM = 7.0
_BATCH = 40


def cases(folder: Path) -> Iterator[tuple[list[Case], list[Opinions]]]:
    """Those of each table in turn, and what the two networks said of its axes."""
    reader = Reader()
    for labelled in labelled_pictures(folder):
        picture, camera = labelled.load()
        if not camera or not all(truth.koan.solids for truth in labelled.koans):
            raise InputError(f"{labelled.picture} needs a camera and poses; use `python -m training tables`.")
        colours = labelled.colours or tuple(Colour)
        axes = [axis for truth in labelled.koans for axis in axes_of(truth.koan)]
        spots = find(reader.finder, picture.rgb, camera)
        predictions = predict_axes(reader.network, picture.rgb, camera, spots, colours)
        closer = checks(reader.axis_checkers, predictions, picture.rgb, camera)
        shown = [_shown_by(prediction, axes) for prediction in predictions]
        opinions = [Opinions(predictions[i], each, axis) for i, each in closer.items() if (axis := shown[i])]
        yield list(zip(pooled(predictions, closer), shown, repeat(colours))), opinions


def _shown_by(prediction: Prediction, axes: Sequence[Axis]) -> Axis | None:
    def off_mm(axis: Axis) -> float:
        return math.dist(prediction.crop.project(axis.middle), prediction.middle_px) / enc.CROP_PX_PER_MM

    def ends_off_px(axis: Axis) -> float:
        ends = prediction.crop.project(np.array([axis.top.tip, axis.foot.base]))
        return float(np.linalg.norm(ends - prediction.ends_px, axis=1).sum())

    # A piece is real even if it is of another posture than was asked for, so long as both of its ends are found.
    postures = enc.ANSWERS[prediction.spot.query]
    same_px = 2 * _SAME_AXIS_MM * enc.CROP_PX_PER_MM
    close = (axis for axis in axes if off_mm(axis) < _SAME_AXIS_MM)
    near = (axis for axis in close if ends_off_px(axis) < same_px * (2 if axis.posture in postures else 1))
    return min(near, key=ends_off_px, default=None)


def _weighed(picture_cases: Sequence[Case]) -> list[tuple[Candidate, Floats, Axis | None]]:
    """Each distinct axis, the evidence for it, and the axis that it shows. One that was counted already shows none."""
    truths = {id(prediction): axis for prediction, axis, _ in picture_cases}
    found = weighed([prediction for prediction, _, _ in picture_cases])
    shown = [truths[id(each.prediction)] for each, _ in found]
    return [(*each, None if shown[index] in shown[:index] else shown[index]) for index, each in enumerate(found)]


def _standing_choices(found: Sequence[tuple[Candidate, Floats, Axis | None]]) -> Iterator[tuple[Floats, int]]:
    """The evidence for each axis's forms among its neighbours, and which form has the true shape."""
    settled = resolve([each.prediction for each, _, _ in found])
    for each, _, truth in found:
        if truth and any(axis.posture not in LEVEL for _, axis in each.options):
            forms, evidence = standing_forms(each.prediction, each.options, neighbours(each, settled))
            shapes = [decode.Description.of(axis).shape for axis in (*forms, truth)]
            if shapes[-1] in shapes[:-1]:
                yield evidence, shapes.index(shapes[-1])


def _colour_weights(seen: Sequence[tuple[Prediction, Axis, Sequence[Colour]]]) -> list[float]:
    in_play = np.array([[[colour in colours for colour in enc.COLOURS]] for _, _, colours in seen])
    hues = (decode.Description.of(axis).colours[: enc.SLOTS] for _, axis, _ in seen)
    truths = np.array([(n, slot, enc.COLOURS.index(hue)) for n, own in enumerate(hues) for slot, hue in enumerate(own)])

    def loss(weights: Floats) -> float:
        logits = np.array([decode.colour_logits(prediction, weights.tolist()) for prediction, _, _ in seen])
        return -float(log_softmax(np.where(in_play, logits, -np.inf), axis=2)[tuple(truths.T)].sum())

    return list(minimize(loss, [1, 1, 0], bounds=[(0.3, 4), (0.3, 4), (-3, 3)]).x)


def _pose_errors(prediction: Prediction, shape: decode.Shape, truth: Axis) -> Floats:
    """In millimetres and in degrees, as they would be for a pose of usual fit, less `checked_factors`."""
    fitted = fit(prediction, shape, float(truth.middle[2]))
    foot = fitted.axis.foot
    corners = np.linalg.norm(foot.vertices[:, None] - truth.foot.vertices, axis=2).min(1)
    errors = math.sqrt((corners**2).mean() / 2), math.degrees(math.acos(min(1.0, float(foot.axis @ truth.foot.axis))))
    factors = error_factors(fitted.match * fitted.drawn) * checked_factors(prediction, fitted.axis)
    return np.asarray(np.divide(errors, factors))


def _spreads(errors: Sequence[Floats]) -> list[float]:
    """The standard deviations of the normal distributions that have the same 90th percentiles."""
    return list(np.percentile(errors, 90, axis=0) / 1.645)


def _presence_weights(samples: Iterable[tuple[Floats, bool]]) -> list[float]:
    evidence = np.array([terms * (1 if is_real else -1) for terms, is_real in samples])
    return list(minimize(lambda w: -log_expit(evidence @ w).sum() + 0.1 * w @ w, np.zeros(evidence.shape[1])).x)


def _shape_weights(choices: Sequence[tuple[Floats, int]]) -> list[float]:
    if not choices:
        return []
    # Each row is taken against the true one of its choice, whose own odds are then 1.
    rows = np.vstack([evidence - evidence[truth] for evidence, truth in choices])
    starts = np.cumsum([0, *(len(evidence) for evidence, _ in choices[:-1])])

    def loss(weights: Floats) -> float:
        return float(np.logaddexp.reduceat(rows @ weights, starts).sum() + 0.02 * weights @ weights)

    return list(minimize(loss, np.zeros(rows.shape[1])).x)


def constants(pictures: Sequence[Sequence[Case]]) -> dict[str, list[float]]:
    """The best value for each constant, by where it is in `vision`."""
    found = [case for picture_cases in pictures for case in picture_cases]
    choices = []
    rightly_shaped = []
    errors: dict[Posture, list[Floats]] = defaultdict(list)
    real = [(prediction, axis, colours) for prediction, axis, colours in found if axis]
    batches = (real[start : start + _BATCH] for start in range(0, len(real), _BATCH))
    all_shapes = (each for batch in batches for each in weighed_shapes([case[0] for case in batch]))
    for (prediction, axis, colours), (shapes, _, evidence) in zip(real, all_shapes, strict=True):
        shape = decode.Description.of(axis).shape
        if shape in shapes and len(shapes) > 1:
            choices.append((evidence, shapes.index(shape)))
        if shape == shapes[0]:
            # A colour is believed only together with a shape, so those of a wrong shape do not count.
            rightly_shaped.append((prediction, axis, colours))
            errors[axis.posture].append(_pose_errors(prediction, shape, axis))
    fitted = [_weighed(picture_cases) for picture_cases in pictures]
    return {
        "decode: colour weights": _colour_weights(rightly_shaped),
        "decode: presence weights": _presence_weights(
            ((decode.presence_evidence(prediction), bool(axis)) for prediction, axis, _ in found)
        ),
        "candidates: fitted weights, given those": _presence_weights(
            ((evidence, bool(axis)) for picture in fitted for _, evidence, axis in picture)
        ),
        "forms: shape weights": _shape_weights(choices),
        "forms: standing weights, given those": _shape_weights([c for each in fitted for c in _standing_choices(each)]),
        **{f"close_calls: spreads, {each.name.lower()}": _spreads(errors[each]) for each in sorted(errors)},
        "close_calls: telling shares, given those": telling_shares(
            [(prediction, axis) for prediction, axis, _ in picture_cases] for picture_cases in pictures
        ),
    }
