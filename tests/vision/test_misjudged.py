"""The measure of how wide a close call should be."""

import pytest

from koan.core import Relation
from koan.posing import builders
from koan.words import Colour, Size
from training.train.misjudged import telling_shares
from vision.networks.axis import Axis, Posture
from vision.pipeline.doubt.close_calls import TELLING_SHARES


def pair(gap_mm):
    places = (0, 0), (25.4 + gap_mm, 0)
    return [Axis(Posture.UPRIGHT, (builders.upright((Colour.RED, Size.LARGE), at),)) for at in places]


@pytest.mark.parametrize(("true_gap_mm", "widens"), [(1.5, True), (2.2, False)])
def test_the_margin_widens_if_near_touches_are_misread_and_narrows_if_not(sight, true_gap_mm, widens):
    touches, rays = telling_shares([list(zip(map(sight, pair(2.2)), pair(true_gap_mm), strict=True))] * 20)
    assert touches != TELLING_SHARES[Relation.TOUCHES]
    assert (touches > TELLING_SHARES[Relation.TOUCHES]) == widens
    assert rays > TELLING_SHARES[Relation.POINTS_AT], "With no rays to go by, the margin errs on the wide side."
