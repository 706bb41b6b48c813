"""The chance of a whole koan, given what faultless networks would say of its axes."""

import numpy as np
import pytest

from calibration.camera import Camera
from koan.notation import parse_koan
from koan.posing import builders
from koan.questions import weigh
from koan.reading import LEAST_SURE, Alternative, Reading, reading_from_json, reading_to_json
from koan.words import Colour, Size
from vision.networks.axis import Axis, Posture
from vision.pipeline.candidates import resolve
from vision.pipeline.doubt.alternatives import ViewDoubt, read_koan
from vision.pipeline.doubt.koans import PictureContext, seen_koan
from vision.pipeline.doubt.whole_koan import reweighed
from vision.pipeline.grouping.groups import Group


def upright(colour, x_mm):
    return Axis(Posture.UPRIGHT, tuple(builders.tower([(colour, Size.LARGE)], (x_mm, 0), 0)))


@pytest.mark.parametrize(("eye_mm", "is_sure"), [((0, -40, 600), True), ((0, -500, 240), False)], ids=["high", "low"])
def test_a_koan_with_a_little_doubt_is_not_sure_if_a_piece_could_also_lie_behind_it(sight, eye_mm, is_sure):
    candidates = resolve([sight(upright(Colour.BLUE, x_mm)) for x_mm in (-32, 0, 32)])
    view = Camera.looking_at((0, 0, 0), eye_mm, 2.5, (800, 600))
    pieces = [solid for each in candidates for solid in each.axis.solids]
    context = PictureContext(view, view, tuple(Colour), ViewDoubt(), (), np.zeros((0, 2)), pieces, has_stones=False)
    reading = seen_koan(Group([0, 1, 2], chance=0.975), candidates, context).reading
    assert (reading.alternatives[0].probability >= LEAST_SURE, len(reading.plausible)) == (is_sure, 1)


@pytest.mark.parametrize("axes", [1, 2, 4, 9])
@pytest.mark.parametrize("chances", [(1.0,), (0.97, 0.02), (0.45, 0.44, 0.1), (0.1, 0.1)])
def test_reweighed_alternatives_keep_their_order_and_never_have_more_than_all_the_chance(chances, axes):
    given = [Alternative(parse_koan(f"r{pips}"), chance, (0,)) for pips, chance in enumerate(chances, 1)]
    found = [each.probability for each in reweighed(given, axes)]
    assert found == sorted(found, reverse=True)
    assert min(found) > 0
    assert sum(found) <= 1 + 1e-9
    assert found[0] <= chances[0] if axes == 1 else found[0] >= chances[0]


def test_a_faint_rival_of_a_certain_reading_keeps_a_chance_that_can_be_stored():
    given = [Alternative(parse_koan("r1"), 1.0, (0,)), Alternative(parse_koan("r2"), 1e-4, (0,))]
    stored = reading_to_json(Reading.of(reweighed(given, 2)))
    assert len(reading_from_json(stored).alternatives) == 2


def test_what_an_opaque_piece_could_hide_is_asked_about_however_many_axes_the_koan_has(sight):
    colours = (Colour.BLACK, Colour.RED, Colour.GREEN, Colour.BLUE)
    candidates = resolve([sight(upright(colour, 32 * place - 48)) for place, colour in enumerate(colours)])
    reading = read_koan(candidates, tuple(Colour), [], ViewDoubt())
    assert not weigh(reading, lambda koan: len(koan) == 4).certain
