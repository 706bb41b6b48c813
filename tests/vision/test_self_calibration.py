"""A camera worked out from the pieces of the filmed round, with the real networks."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration.camera import Camera
from calibration.setup import Setup
from koan.errors import InputError
from koan.notation import koan_notation
from koan.questions import weigh
from vision.pictures import Picture
from vision.pipeline.viewpoint.kept import ROUGH
from vision.reader import Reader, read_as_set_up
from vision.self_calibration import improve, view_change, work_out

DATA = Path(__file__).parents[1] / "acceptance" / "data"
TRUE = Camera.parse((DATA / "round.camera.json").read_bytes())
EMPTY, OPENING, LATER = 0, 46, 200


@cache
def frame(number):
    video = cv2.VideoCapture(str(DATA / "round.mp4"))
    video.set(cv2.CAP_PROP_POS_FRAMES, number)
    return Picture(cv2.cvtColor(video.read()[1], cv2.COLOR_BGR2RGB))


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.fixture(scope="module")
def first(reader):
    return work_out(reader, frame(OPENING), None)


def koans(reader, number, setup):
    return [seen.reading.koan for seen in read_as_set_up(reader, frame(number), setup, None).koans]


def test_an_empty_table_gives_no_camera(reader):
    assert work_out(reader, frame(EMPTY), None) is None


def test_the_opening_koans_give_a_camera_that_later_ones_improve(reader, first):
    def read(setup):
        """Each koan's pieces, in no order: that depends on which the finder marks first."""
        return sorted(sorted(koan_notation(koan).split(", ")) for koan in koans(reader, OPENING, setup))

    assert first.from_pieces.knows_sizes
    assert read(first) == read(Setup(TRUE))
    first = first.ignoring([0, 80, 20, 100])
    better = improve(reader, frame(LATER), first, koans(reader, LATER, first))
    assert view_change(TRUE, better.camera) < min(0.05, view_change(TRUE, first.camera))
    corners = [each.camera.project(np.pad(each.ignored[0], ((0, 0), (0, 1)))) for each in (first, better)]
    assert np.abs(corners[0] - corners[1]).max() < 1


def test_pieces_that_have_been_measured_add_nothing(reader, first):
    assert improve(reader, frame(OPENING), first, koans(reader, OPENING, first)) is first


def test_until_a_small_and_a_large_piece_have_shown_no_verdict_is_certain(reader, first):
    rough = replace(first, from_pieces=replace(first.from_pieces, larger=0.1))
    for setup, is_rough in ((first, False), (rough, True)):
        for seen in read_as_set_up(reader, frame(OPENING), setup, None).koans:
            assert (ROUGH in seen.reading.flaws, weigh(seen.reading, bool).certain) == (is_rough, not is_rough)


def test_the_file_keeps_the_doubt_and_a_damaged_one_is_refused(first):
    data = json.loads(json.dumps(first.to_json()))
    assert Setup.parse(json.dumps(data)).from_pieces == first.from_pieces
    for damage in ({"measurements": []}, {"smaller": 2}, {"measurements": [{"x_mm": "left"}]}):
        with pytest.raises(InputError, match="no usable from_pieces"):
            Setup.parse(json.dumps(data | {"from_pieces": data["from_pieces"] | damage}))
