"""Measures how far the chances of whole koans are out, on tables whose truth is known."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scipy.optimize import minimize

from koan.solid import Floats
from vision.evaluation.labels import labelled_pictures
from vision.evaluation.scoring import faults
from vision.networks.axis import axes_of
from vision.pipeline.doubt.hiding import hidden_share
from vision.pipeline.doubt.whole_koan import WEIGHTS, Weights, chance_of_none_behind, corrected
from vision.reader import Reader

# The weights are to decide which koans are sure, so only those that come near to it count.
_LEAST_CHANCE = 0.8


class Outcome(NamedTuple):
    """A koan that was read with no flaw."""

    chance: float
    axes: int
    hidden_share: float
    is_right: bool


def outcomes(folder: Path) -> Iterator[Outcome]:
    reader = Reader()
    for labelled in labelled_pictures(folder):
        table = reader.read(*labelled.load(), labelled.colours)
        pieces = [solid for seen in table.koans for solid in seen.reading.koan.solids or ()]
        for reading in (seen.reading for seen in table.koans):
            if not reading.flaws and (chance := reading.alternatives[0].probability) > _LEAST_CHANCE:
                axes = axes_of(reading.koan)
                alike = (truth for truth in labelled.koans if len(truth.koan) == len(reading.koan))
                is_right = any(not faults(truth, reading.koan, table.camera) for truth in alike)
                yield Outcome(chance, len(axes), hidden_share(axes, pieces, table.camera), is_right)


def best_weights(found: Sequence[Outcome]) -> list[float]:
    """The `Weights` that foretell the outcomes best, given that they were read with the present ones."""

    def surprise(steps: Floats) -> float:
        step, total = Weights(*steps), 0.0
        for each in found:
            chance = corrected(each.chance, each.axes, step) * chance_of_none_behind(each.hidden_share, step)
            total -= math.log(max(chance if each.is_right else 1 - chance, 1e-4))
        return total + 0.1 * float(steps @ steps)

    return list(WEIGHTS + minimize(surprise, [0, 0, 0], method="Powell", bounds=[(-2, 2), (-2, 2), (-0.2, 0.5)]).x)
