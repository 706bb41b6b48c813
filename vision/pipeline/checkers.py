"""A closer look at each axis, along its fitted faces: what it holds, its exact pose, and its posture."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats, Solid, rotation_by
from koan.words import Orientation
from vision.networks import encoding as enc
from vision.networks import faces
from vision.networks.axis import LEVEL, Axis, Posture
from vision.networks.runner import Network, Tensor
from vision.networks.threads import in_background
from vision.pipeline import decode
from vision.pipeline.classify import Prediction
from vision.pipeline.corrections import Correction, FreePose, Slide
from vision.pipeline.crop import sampled
from vision.pipeline.fit import fit_all


class Shares(NamedTuple):
    """What the reader's logits and the checker's are multiplied by, before they are added."""

    reader: float
    checker: float


class Check(NamedTuple):
    """What a checker made of an axis. `slots` is laid out like `facts`, and `is_level` is `POSE_IS_LEVEL`."""

    orientation: Orientation
    slots: Floats
    is_level: float
    correction: Correction


# `python -m training doubt` measures these: the shares for sizes and for colours, and the weights of `level_evidence`.
_SHARES = {
    Orientation.UPRIGHT: (Shares(0.56, 0.53), Shares(0.5, 0.54)),
    Orientation.FLAT: (Shares(0.64, 0.28), Shares(0.71, 0.35)),
    Orientation.WEIRD: (Shares(0.7, 0.1), Shares(0.62, 0.31)),
}
_LEVEL_WEIGHTS = {Posture.UPRIGHT: (0.84, 0.33, -1.23), Posture.FLAT: (0.73, 0.48, -0.11)}
_LEAST_PRESENCE, _LEAST_CHANCE = 0.1, 0.02
_AXES_PER_BATCH = 4


def checked_shape(prediction: Prediction) -> decode.Shape | None:
    """The shape to check, if there may well be an axis: the likeliest, but a level one if that is not ruled out."""
    level = (shape for chance, shape in decode.shapes(prediction) if shape.posture in LEVEL and chance > _LEAST_CHANCE)
    return next(level, decode.shapes(prediction)[0][1]) if decode.presence(prediction) > _LEAST_PRESENCE else None


def _inputs(rgb: Bitmap, camera: Camera, crop: Camera, top: Solid) -> tuple[Bitmap, Floats]:
    towards_eye = (camera.eye_mm - top.centre) @ top.rotation
    directions = np.array([towards_eye / np.linalg.norm(towards_eye), top.rotation[2]])
    strips = sampled(rgb, camera, crop, faces.POINTS_MM @ top.rotation.T + top.tip)
    return strips, (directions @ faces.TURNS).reshape(len(faces.TURNS), -1)


def _check(axis: Axis, eye_mm: Floats, slots: Tensor, pose: Tensor) -> Check:
    rotation, pivot = axis.top.rotation, axis.top.tip + axis.top.rotation @ faces.PIVOT_MM
    shift, ray = rotation @ pose[enc.POSE_SHIFT], pivot - eye_mm
    turn, is_level = pose[enc.POSE_TURN].astype(float), float(pose[enc.POSE_IS_LEVEL])
    correction: Correction
    if axis.posture in LEVEL:
        # It keeps its height, and slides to where the shift puts it in the picture.
        correction = Slide(axis.posture, pivot, float(rotation[2] @ turn), shift - ray * shift[2] / ray[2])
    else:
        correction = FreePose(axis.top.size, rotation @ rotation_by(turn), pivot + shift, ray + shift, is_level)
    return Check(axis.posture.orientation, np.pad(slots, (enc.SLOT_CLASSES.start, 0)), is_level, correction)


def checks(
    checkers: Mapping[Orientation, Network], predictions: Sequence[Prediction], rgb: Bitmap, camera: Camera
) -> dict[int, Check]:
    """What its checker says, for the index of each prediction that has a `checked_shape`."""
    shapes = {index: shape for index, each in enumerate(predictions) if (shape := checked_shape(each))}
    order = sorted(shapes, key=lambda index: shapes[index].posture)
    axes = [each.axis for each in fit_all([(predictions[index], shapes[index]) for index in order])]

    def runs() -> Iterator[partial[list[Tensor]]]:
        for lie, alike in groupby(zip(order, axes, strict=True), lambda each: each[1].posture.orientation):
            while batch := list(islice(alike, _AXES_PER_BATCH)):
                inputs = (_inputs(rgb, camera, predictions[index].crop, axis.top) for index, axis in batch)
                strips, views = zip(*inputs, strict=True)
                yield partial(checkers[lie].run, np.array(strips), view=np.array(views, np.float32))

    outputs = chain.from_iterable(zip(*each, strict=True) for each in in_background(runs()))
    return {i: _check(axis, camera.eye_mm, *each) for i, axis, each in zip(order, axes, outputs, strict=True)}


def level_evidence(prediction: Prediction, posture: Posture, is_level: float) -> Floats:
    """The reader's logit that an axis is level and does not lean, the checker's, and 1."""
    logits = prediction.facts[enc.POSTURE]
    return np.array([logits[posture] - logits[Posture.LEANING], is_level, 1])


def _postures(prediction: Prediction, posture: Posture, is_level: float) -> Floats:
    """The reader's logits, with a checker's word on leaning. That there is an axis at all stays as likely."""
    logits = prediction.facts[enc.POSTURE].copy()
    anything = np.logaddexp.reduce(logits[1:])
    logits[Posture.LEANING] = logits[posture] - level_evidence(prediction, posture, is_level) @ _LEVEL_WEIGHTS[posture]
    logits[1:] += anything - np.logaddexp.reduce(logits[1:])
    return logits


def pooled(predictions: Sequence[Prediction], found: Mapping[int, Check], has_learnt: bool = False) -> list[Prediction]:
    """The predictions, with the checkers' logits added to the reader's, and with their corrections.

    A reader that `has_learnt` a set keeps its own colours, since the checkers do not know those tints.
    """
    together = list(predictions)
    for index, check in found.items():
        facts, (sizes, colours) = predictions[index].facts.copy(), _SHARES[check.orientation]
        for part, shares in ((enc.SLOT_SIZES, sizes), (enc.SLOT_COLOURS, Shares(1, 0) if has_learnt else colours)):
            facts[part] = shares.reader * facts[part] + shares.checker * check.slots[part]
        if isinstance(check.correction, Slide):
            facts[enc.POSTURE] = _postures(predictions[index], check.correction.posture, check.is_level)
        together[index] = replace(predictions[index], facts=facts, correction=check.correction)
    return together
