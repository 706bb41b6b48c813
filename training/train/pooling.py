"""Measures how much the reader and the stack checker should each count."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from koan.solid import Floats
from vision.networks import encoding as enc
from vision.networks.axis import Axis
from vision.pipeline.decode import Description


class Opinions(NamedTuple):
    """The two networks' logits for one axis, each laid out like the reader's `facts`."""

    reader: Floats
    checker: Floats
    truth: Axis


def _best_shares(found: Sequence[Opinions], part: slice, classes: Sequence[Sequence[int]]) -> list[float]:
    logits = np.array([[each.reader[part], each.checker[part]] for each in found]).reshape(len(found), 2, enc.SLOTS, -1)
    truths = np.array([(n, *pair) for n, own in enumerate(classes) for pair in enumerate(own[: enc.SLOTS])])

    def loss(shares: Floats) -> float:
        return -float(log_softmax(np.einsum("k,nksc->nsc", shares, logits), axis=2)[tuple(truths.T)].sum())

    return list(minimize(loss, [0.5, 0.5], bounds=[(0, 2), (0, 2)]).x)


def best_shares(found: Sequence[Opinions]) -> dict[str, list[float]]:
    """The `vision.pipeline.stacks.Shares` that foretell the sizes best, and those for the colours."""
    truths = [Description.of(each.truth) for each in found]
    sizes = [[*map(enc.SIZES.index, each.shape.sizes), enc.NO_PIECE] for each in truths]
    colours = [list(map(enc.COLOURS.index, each.colours)) for each in truths]
    return {
        "stacks: sizes": _best_shares(found, enc.SLOT_SIZES, sizes),
        "stacks: colours": _best_shares(found, enc.SLOT_COLOURS, colours),
    }
