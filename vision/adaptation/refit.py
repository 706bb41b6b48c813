"""Fits a correction to the reader's last layer, and tests it on examples that it was not fitted to."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from calibration.camera import Bools
from koan.errors import InputError
from koan.solid import Floats
from vision.adaptation.examples import Example
from vision.networks import encoding as enc
from vision.networks.axis import Posture, axes_of, supports_of
from vision.networks.runner import Network
from vision.pipeline.crop import crop_camera, view_input, warp

FEWEST_EXAMPLES = 15
_FOLDS = 5
# Each axis is looked at from these offsets, in millimetres, and in a mirror.
_SHIFTS_MM = np.array([[0, 0, 0], [1.5, 1, 0], [-1, -1.5, 0]])
_VIEWS = 2 * len(_SHIFTS_MM)
# How firmly each part of the correction is held to nothing, against the loss on one example.
_HOLD_WEIGHTS, _HOLD_MIX, _HOLD_BIAS = 0.4, 12.0, 0.6
# A correction is better only if its loss is under this share of what it was, and at least this many more are right.
_SURER, _LEAST_GAIN = 0.8, 3
_SIZE_COUNT = enc.SLOT_SIZES.stop - enc.SLOT_SIZES.start
_HUES = len(enc.COLOURS)
_UNKNOWN = -1


class Score(NamedTuple):
    """Of some axes, how many were `right` in every size and colour, and the mean surprise at the truth, in nats."""

    right: int
    loss: float


@dataclass(frozen=True)
class Refit:
    """A correction for `Network.corrected`, with its scores on `axes` axes, each held aside from the fit in turn."""

    correction: Floats
    axes: int
    before: Score
    after: Score

    @property
    def is_better(self) -> bool:
        more = self.after.right - self.before.right
        surer = self.after.loss < _SURER * self.before.loss
        # With as many gains as losses by luck alone, the count would wander by about the root of the misses.
        margin = max(_LEAST_GAIN, math.sqrt(2 * self.axes - self.before.right - self.after.right))
        return surer and more >= margin


class _Samples(NamedTuple):
    """What is fitted, by axis and then view or slot.

    Colours that are not in play are rivals like any other, or a piece would still be said to look like one.
    """

    embeddings: Floats
    logits: Floats
    sizes: NDArray[np.int64]
    colours: NDArray[np.int64]

    def take(self, chosen: Bools) -> "_Samples":
        return _Samples(*(part[chosen] for part in self))  # type: ignore[arg-type]


def refit(network: Network, examples: Sequence[Example], on_example: Callable[[], None] = lambda: None) -> Refit:
    """The correction that suits some examples. Raises `InputError` if they are too few to tell a gain from luck."""
    if len(examples) < FEWEST_EXAMPLES:
        raise InputError(f"Learning needs {FEWEST_EXAMPLES} examples and has {len(examples)}; lay out some more.")
    rows: list[tuple[Floats, ...]] = []
    owners: list[int] = []
    for index, example in enumerate(examples):
        found = list(_rows(network, example))
        rows += found
        owners += [index] * len(found)
        on_example()
    samples = _Samples(*map(np.array, zip(*rows, strict=True)))
    folds = np.array(owners) % _FOLDS
    tested = samples.logits.copy()
    for fold in range(_FOLDS):
        aside = samples.take(folds == fold)
        tested[folds == fold] += _inputs(aside) @ _fit(samples.take(folds != fold))
    # The correction has a row and a column for each of the facts, of which only the sizes and colours are fitted.
    correction = np.zeros((enc.FACT_CHANNELS + samples.embeddings.shape[2] + 1, enc.FACT_CHANNELS))
    correction[np.r_[enc.SLOT_CLASSES, enc.FACT_CHANNELS : len(correction)], enc.SLOT_CLASSES] = _fit(samples)
    return Refit(correction, len(rows), _score(samples, samples.logits), _score(samples, tested))


def _rows(network: Network, example: Example) -> Iterator[tuple[Floats, ...]]:
    rgb = example.picture.rgb
    camera = example.camera
    axes = axes_of(example.koan)
    supports = supports_of(axes)
    for axis in axes:
        query = enc.Query.SUPPORT if axis in supports else enc.Query(axis.posture is Posture.HOOKED)
        crops = [crop_camera(camera, pixel) for pixel in camera.project(axis.middle + _SHIFTS_MM)]
        images = np.array([warp(rgb, camera, crop) for crop in crops])
        views = np.array([view_input(crop, query) for crop in crops] * 2, np.float32)
        facts, _, embeddings, *_ = network.run(np.concatenate([images, images[:, :, ::-1]]), view=views)
        solids = axis.solids[::-1]
        padding = [_UNKNOWN] * enc.SLOTS
        sizes = [*(enc.SIZES.index(solid.size) for solid in solids), enc.NO_PIECE, *padding][: enc.SLOTS]
        colours = [*(enc.COLOURS.index(solid.colour) for solid in solids), *padding][: enc.SLOTS]
        yield embeddings.astype(float), facts[:, enc.SLOT_CLASSES].astype(float), np.array(sizes), np.array(colours)


def _inputs(samples: _Samples) -> Floats:
    return np.concatenate([samples.logits, samples.embeddings, np.ones((*samples.logits.shape[:2], 1))], axis=2)


def _log_chances(samples: _Samples, logits: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For sizes and then colours, by axis, view, slot and class: the log of its chance, and 1 where it is true."""
    shape = (*logits.shape[:2], enc.SLOTS, -1)
    sizes, colours = logits[..., :_SIZE_COUNT].reshape(shape), logits[..., _SIZE_COUNT:].reshape(shape)
    for part, truth in ((sizes, samples.sizes), (colours, samples.colours)):
        yield (
            scipy.special.log_softmax(part, axis=3),
            (truth[:, None, :, None] == np.arange(part.shape[3])).astype(float),
        )


def _score(samples: _Samples, logits: Floats) -> Score:
    """How well some logits do, on the mean of a crop and its mirror image, as pictures are read."""
    right = np.ones(len(logits), bool)
    loss = 0.0
    for chances, truth in _log_chances(samples, logits[:, :: len(_SHIFTS_MM)].mean(1, keepdims=True)):
        right &= ((chances.argmax(3) == truth.argmax(3)) | ~truth.any(3)).all((1, 2))
        loss -= float((chances * truth).sum())
    return Score(int(right.sum()), loss / len(logits))


def _fit(samples: _Samples) -> Floats:
    """The matrix from `_inputs` to a change in the logits.

    It has three parts: a map of colours onto colours that all slots share, so that what is learnt from a lone piece
    holds within a stack; weights on the embedding; and a bias, which is shared in the same way for colours.
    """
    logits, embeddings = (part.reshape(-1, part.shape[2]) for part in (samples.logits, samples.embeddings))
    mean = embeddings.mean(0)
    spread = np.sqrt(((embeddings - mean) ** 2).sum(1).mean())
    features = (embeddings - mean) / spread
    classes = logits.shape[1]
    # A constant added to a slot's logits means nothing, so it must not reach the map.
    centring = np.eye(_HUES) - 1 / _HUES
    hues = logits[:, _SIZE_COUNT:].reshape(-1, _HUES) @ centring
    counts = [features.shape[1] * classes, _HUES**2, _SIZE_COUNT + _HUES]
    # The unknowns are scaled so that one penalty holds them all, which also helps the search.
    scales = np.repeat(np.array([_HOLD_WEIGHTS, _HOLD_MIX, _HOLD_BIAS]) ** -0.5, counts)

    def parts(unknowns: Floats) -> tuple[Floats, Floats, Floats]:
        weights, mix, bias = np.split(unknowns * scales, np.cumsum(counts)[:2])
        bias = np.concatenate([bias[:_SIZE_COUNT], np.tile(bias[_SIZE_COUNT:], enc.SLOTS)])
        return weights.reshape(-1, classes), mix.reshape(_HUES, _HUES), bias

    def cost(unknowns: Floats) -> tuple[float, Floats]:
        weights, mix, bias = parts(unknowns)
        changed = logits + features @ weights + bias
        changed[:, _SIZE_COUNT:] += (hues @ mix).reshape(len(logits), -1)
        loss = 0.0
        slopes = []
        for chances, truth in _log_chances(samples, changed.reshape(samples.logits.shape)):
            loss -= float((chances * truth).sum()) / _VIEWS
            slopes.append((np.exp(chances) * truth.sum(3, keepdims=True) - truth).reshape(len(logits), -1) / _VIEWS)
        by_hue = slopes[1].reshape(-1, _HUES)
        gradient = [features.T @ np.hstack(slopes), hues.T @ by_hue, slopes[0].sum(0), by_hue.sum(0)]
        loss += float(unknowns @ unknowns) / 2
        return loss, np.concatenate([each.ravel() for each in gradient]) * scales + unknowns

    weights, mix, bias = parts(
        scipy.optimize.minimize(cost, scales * 0, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    )
    from_logits = np.zeros((classes, classes))
    from_logits[_SIZE_COUNT:, _SIZE_COUNT:] = np.kron(np.eye(enc.SLOTS), centring @ mix)
    return np.vstack([from_logits, weights / spread, bias - mean @ weights / spread])
