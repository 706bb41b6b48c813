"""Measures how much the reader and the axis checkers should each count."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from koan.solid import Floats
from vision.networks import encoding as enc
from vision.networks.axis import LEVEL, Axis, Posture
from vision.pipeline.checkers import Check, level_evidence
from vision.pipeline.classify import Prediction
from vision.pipeline.decode import Description


class Opinions(NamedTuple):
    """What the two networks said of one axis."""

    reader: Prediction
    checker: Check
    truth: Axis


def _best_shares(found: Sequence[Opinions], part: slice, classes: Sequence[Sequence[int]]) -> list[float]:
    both = [[each.reader.facts[part], each.checker.slots[part]] for each in found]
    logits = np.reshape(both, (len(found), 2, enc.SLOTS, -1))
    truths = np.array([(n, *pair) for n, own in enumerate(classes) for pair in enumerate(own[: enc.SLOTS])])

    def loss(shares: Floats) -> float:
        return -float(log_softmax(np.einsum("k,nksc->nsc", shares, logits), axis=2)[tuple(truths.T)].sum())

    return list(minimize(loss, [0.5, 0.5], bounds=[(0, 2), (0, 2)]).x)


def _level_weights(found: Sequence[Opinions], posture: Posture) -> list[float]:
    rows = np.array(
        [
            level_evidence(each.reader, posture, each.checker.is_level) * (1 if each.truth.posture in LEVEL else -1)
            for each in found
            if each.reader.spot.query is enc.Query.USUAL and each.checker.orientation is posture.orientation
        ]
    ).reshape(-1, 3)
    return list(minimize(lambda weights: -log_expit(rows @ weights).sum() + 0.1 * weights @ weights, np.zeros(3)).x)


def best_shares(found: Sequence[Opinions]) -> dict[str, list[float]]:
    """For each checker, the constants of `vision.pipeline.checkers` that foretell the truth best."""
    measured: dict[str, list[float]] = {}
    for lie in dict.fromkeys(each.checker.orientation for each in found):
        own = [each for each in found if each.checker.orientation is lie]
        truths = [Description.of(each.truth) for each in own]
        sizes = [[*map(enc.SIZES.index, each.shape.sizes), enc.NO_PIECE] for each in truths]
        colours = [list(map(enc.COLOURS.index, each.colours)) for each in truths]
        shares = _best_shares(own, enc.SLOT_SIZES, sizes) + _best_shares(own, enc.SLOT_COLOURS, colours)
        measured[f"checkers: shares, {lie.value}"] = shares
    return measured | {f"checkers: level weights, {each.name.lower()}": _level_weights(found, each) for each in LEVEL}
