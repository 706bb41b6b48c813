"""A closer look at each upright axis, along its fitted faces, for what is in and under its top piece."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats, Solid
from vision.networks import encoding as enc
from vision.networks import faces
from vision.networks.axis import Posture
from vision.networks.runner import Network
from vision.networks.threads import in_background
from vision.pipeline import decode
from vision.pipeline.classify import Prediction
from vision.pipeline.crop import sampled
from vision.pipeline.fit import fit_all


class Shares(NamedTuple):
    """What the reader's logits and the checker's are multiplied by, before they are added."""

    reader: float
    checker: float


# `python -m training doubt` measures these.
_SIZES, _COLOURS = Shares(0.61, 0.49), Shares(0.54, 0.51)
_LEAST_PRESENCE = 0.1
_AXES_PER_BATCH = 4


def is_checked(prediction: Prediction) -> bool:
    """Whether a prediction may well be of an upright axis."""
    return decode.presence(prediction) > _LEAST_PRESENCE and decode.shapes(prediction)[0][1].posture is Posture.UPRIGHT


def _inputs(rgb: Bitmap, camera: Camera, crop: Camera, top: Solid) -> tuple[Bitmap, Floats]:
    towards_eye = (camera.eye_mm - top.centre) @ top.rotation
    strips = sampled(rgb, camera, crop, faces.POINTS_MM @ top.rotation.T + top.tip)
    return strips, towards_eye / np.linalg.norm(towards_eye) @ faces.TURNS


def checkers_logits(
    checker: Network, predictions: Sequence[Prediction], rgb: Bitmap, camera: Camera
) -> dict[int, Floats]:
    """The checker's logits, laid out like `facts`, for the index of each prediction that `is_checked`."""
    upright = {i: (each, decode.shapes(each)[0][1]) for i, each in enumerate(predictions) if is_checked(each)}
    fits = zip(upright, fit_all(list(upright.values())), strict=True)
    inputs = [_inputs(rgb, camera, predictions[index].crop, each.axis.top) for index, each in fits]
    batches = (zip(*inputs[at : at + _AXES_PER_BATCH], strict=True) for at in range(0, len(inputs), _AXES_PER_BATCH))
    runs = (partial(checker.run, np.array(strips), view=np.array(views, np.float32)) for strips, views in batches)
    rows = chain.from_iterable(
        np.pad(logits, ((0, 0), (enc.SLOT_CLASSES.start, 0))) for [logits] in in_background(runs)
    )
    return dict(zip(upright, rows, strict=True))


def pooled(
    predictions: Sequence[Prediction], logits: Mapping[int, Floats], has_learnt: bool = False
) -> list[Prediction]:
    """The predictions, with the checker's logits added to the reader's.

    A reader that `has_learnt` a set keeps its own colours, since the checker does not know those tints.
    """
    found = list(predictions)
    for index, checked in logits.items():
        facts = found[index].facts.copy()
        for part, shares in ((enc.SLOT_SIZES, _SIZES), (enc.SLOT_COLOURS, Shares(1, 0) if has_learnt else _COLOURS)):
            facts[part] = shares.reader * facts[part] + shares.checker * checked[part]
        found[index] = replace(found[index], facts=facts)
    return found
