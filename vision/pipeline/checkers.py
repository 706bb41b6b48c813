"""A closer look at each upright or flat axis, along its fitted faces: what it holds, its exact pose, and its slant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats, Solid
from vision.networks import encoding as enc
from vision.networks import faces
from vision.networks.axis import LEVEL, Axis, Posture
from vision.networks.runner import Network, Tensor
from vision.networks.threads import in_background
from vision.pipeline import decode
from vision.pipeline.classify import Correction, Prediction
from vision.pipeline.crop import sampled
from vision.pipeline.fit import fit_all


class Shares(NamedTuple):
    """What the reader's logits and the checker's are multiplied by, before they are added."""

    reader: float
    checker: float


class Check(NamedTuple):
    """What a checker made of an axis. `slots` is laid out like the reader's `facts`, and `is_level` is a logit."""

    slots: Floats
    is_level: float
    correction: Correction


# `python -m training doubt` measures these: the shares for sizes and for colours, and the weights of `level_evidence`.
_SIZES = {Posture.UPRIGHT: Shares(0.56, 0.53), Posture.FLAT: Shares(0.64, 0.28)}
_COLOURS = {Posture.UPRIGHT: Shares(0.5, 0.54), Posture.FLAT: Shares(0.71, 0.35)}
_LEVEL_WEIGHTS = {Posture.UPRIGHT: (0.84, 0.33, -1.23), Posture.FLAT: (0.73, 0.48, -0.11)}
_LEAST_PRESENCE, _LEAST_CHANCE = 0.1, 0.02
_AXES_PER_BATCH = 4


def checked_shape(prediction: Prediction) -> decode.Shape | None:
    """The likeliest upright or flat shape of an axis, if it may well have one."""
    level = (shape for chance, shape in decode.shapes(prediction) if shape.posture in LEVEL and chance > _LEAST_CHANCE)
    return next(level, None) if decode.presence(prediction) > _LEAST_PRESENCE else None


def _inputs(rgb: Bitmap, camera: Camera, crop: Camera, top: Solid) -> tuple[Bitmap, Floats]:
    towards_eye = (camera.eye_mm - top.centre) @ top.rotation
    directions = np.array([towards_eye / np.linalg.norm(towards_eye), top.rotation[2]])
    strips = sampled(rgb, camera, crop, faces.POINTS_MM @ top.rotation.T + top.tip)
    return strips, (directions @ faces.TURNS).reshape(len(faces.TURNS), -1)


def _check(axis: Axis, eye_mm: Floats, slots: Tensor, pose: Tensor) -> Check:
    rotation, pivot = axis.top.rotation, axis.top.tip + axis.top.rotation @ faces.PIVOT_MM
    shift, ray = rotation @ pose[enc.POSE_SHIFT], pivot - eye_mm
    # The piece keeps its height, and slides to where the shift puts it in the picture.
    slide = shift - ray * shift[2] / ray[2]
    correction = Correction(axis.posture, pivot, float(rotation[2] @ pose[enc.POSE_TURN]), slide)
    return Check(np.pad(slots, (enc.SLOT_CLASSES.start, 0)), float(pose[enc.POSE_IS_LEVEL]), correction)


def checks(
    checkers: Mapping[Posture, Network], predictions: Sequence[Prediction], rgb: Bitmap, camera: Camera
) -> dict[int, Check]:
    """What its checker says, for the index of each prediction that has a `checked_shape`."""
    shapes = {index: shape for index, each in enumerate(predictions) if (shape := checked_shape(each))}
    order = sorted(shapes, key=lambda index: shapes[index].posture)
    axes = [each.axis for each in fit_all([(predictions[index], shapes[index]) for index in order])]

    def runs() -> Iterator[partial[list[Tensor]]]:
        for posture, alike in groupby(zip(order, axes, strict=True), lambda each: each[1].posture):
            while batch := list(islice(alike, _AXES_PER_BATCH)):
                inputs = (_inputs(rgb, camera, predictions[index].crop, axis.top) for index, axis in batch)
                strips, views = zip(*inputs, strict=True)
                yield partial(checkers[posture].run, np.array(strips), view=np.array(views, np.float32))

    outputs = chain.from_iterable(zip(*each, strict=True) for each in in_background(runs()))
    return {i: _check(axis, camera.eye_mm, *each) for i, axis, each in zip(order, axes, outputs, strict=True)}


def level_evidence(prediction: Prediction, check: Check) -> Floats:
    """The reader's logit that an axis is level and does not lean, the checker's, and 1."""
    logits = prediction.facts[enc.POSTURE]
    return np.array([logits[check.correction.posture] - logits[Posture.LEANING], check.is_level, 1])


def pooled(predictions: Sequence[Prediction], found: Mapping[int, Check], has_learnt: bool = False) -> list[Prediction]:
    """The predictions, with the checkers' logits added to the reader's, and with their corrections.

    A reader that `has_learnt` a set keeps its own colours, since the checkers do not know those tints.
    """
    together = list(predictions)
    for index, check in found.items():
        facts, posture = predictions[index].facts.copy(), check.correction.posture
        colours = Shares(1, 0) if has_learnt else _COLOURS[posture]
        for part, shares in ((enc.SLOT_SIZES, _SIZES[posture]), (enc.SLOT_COLOURS, colours)):
            facts[part] = shares.reader * facts[part] + shares.checker * check.slots[part]
        logits = facts[enc.POSTURE]
        anything = np.logaddexp.reduce(logits[1:])
        logits[Posture.LEANING] = logits[posture] - level_evidence(predictions[index], check) @ _LEVEL_WEIGHTS[posture]
        # Whether there is an axis at all stays as likely as it was.
        logits[1:] += anything - np.logaddexp.reduce(logits[1:])
        together[index] = replace(predictions[index], facts=facts, correction=check.correction)
    return together
