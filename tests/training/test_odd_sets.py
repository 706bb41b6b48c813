"""The sets that "learn my set" is measured on. These need the training extra."""

import numpy as np
import pytest

pytest.importorskip("numba")

from training.fixtures.odd_sets import TINTS
from training.render.picture import random_moulding, vivid_moulding


def hue(density):
    """As a direction in the complex plane. Depth, purity and smoke leave it as it is."""
    return np.asarray(density) @ np.exp(2j * np.pi * np.arange(3) / 3)


def test_every_odd_tint_has_a_hue_that_training_does_not():
    rng = np.random.default_rng(0)
    mouldings = [mould(rng) for _ in range(1000) for mould in (random_moulding, vivid_moulding)]
    for colour, tints in TINTS.items():
        trained = hue([each.density[colour] for each in mouldings])
        turns = np.angle(trained / trained.mean())
        for turn in np.angle(hue(-np.log(tints)) / trained.mean()):
            assert not turns.min() <= turn <= turns.max(), colour
