"""The pictures are cut from benchmarks/pictures/stones.py's tables: red stones mean white, and blue black."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from calibration.camera import Camera
from calibration.stones import NAMED, StoneColours, find_stones, parse_stone_colour, stone_colour_at
from koan.errors import InputError
from koan.words import Stone
from tests.calibration.test_drift import table
from vision.networks.encoding import Mark
from vision.pictures import decode_picture
from vision.pipeline.find import Spot
from vision.pipeline.stones import with_stones
from vision.reader import Reader

RED_AND_BLUE = StoneColours(NAMED["red"], NAMED["blue"])


@cache
def scene(material):
    path = Path(__file__).with_name(f"stones-{material}.jpg")
    data = json.loads(path.with_suffix(".json").read_text())
    return decode_picture(path.read_bytes()), Camera.from_json(data), data["truth"]


def likely(found):
    return sorted(((each.stone, each.pixel.tolist()) for each in found if each.confidence > 0.5), key=lambda e: e[1])


@pytest.mark.parametrize("material", ["opaque", "glass"])
@pytest.mark.parametrize("tapped", [False, True], ids=["named", "tapped"])
def test_stones_are_found_among_pieces_by_a_named_or_a_tapped_colour(material, tapped):
    picture, camera, truth = scene(material)
    taps = (stone_colour_at(picture.rgb, camera, np.add(dict(truth)[each], 12)) for each in ("white", "black"))
    found = find_stones(picture.rgb, camera, StoneColours(*taps) if tapped else RED_AND_BLUE)
    assert likely(found) == [(stone, pytest.approx(pixel, abs=4)) for stone, pixel in sorted(truth, key=lambda e: e[1])]


@pytest.mark.parametrize("name", ["00", "07"])
def test_pieces_of_a_stones_colour_are_not_stones(name):
    camera, rgb = table(name)
    for colours in (RED_AND_BLUE, StoneColours(NAMED["yellow"], NAMED["purple"])):
        assert likely(find_stones(rgb, camera, colours)) == []


def test_the_reader_marks_koans_by_the_chosen_colours_whichever_way_round():
    (picture, camera, _), reader = scene("glass"), Reader()
    one_way, other_way = (
        [koan.marker for koan in reader.read(picture, camera, stones=colours).koans]
        for colours in (RED_AND_BLUE, StoneColours(RED_AND_BLUE.black, RED_AND_BLUE.white))
    )
    assert {"white", "black"} <= set(one_way)
    assert other_way == [{"white": "black", "black": "white"}.get(marker) for marker in one_way]


def test_one_usual_stone_is_left_to_the_finder_but_not_where_it_mistook_the_other():
    picture, camera, truth = scene("opaque")
    red = next(np.array(pixel) for stone, pixel in truth if stone == "white")
    elsewhere = np.array([20.0, 20])
    marks = [(Mark.BLACK_STONE, red), (Mark.BLACK_STONE, elsewhere), (Mark.WHITE_STONE, elsewhere + 90)]
    spots = [Spot(mark, pixel, 0.9, 2.0, np.zeros(2)) for mark, pixel in marks]
    kept = with_stones(spots, picture.rgb, camera, StoneColours(white=NAMED["red"]))
    assert [id(spot) for spot in kept if any(spot is each for each in spots)] == [id(spots[1])]
    assert any(spot.mark is Mark.WHITE_STONE and math.dist(spot.pixel, red) < 4 for spot in kept)
    assert with_stones(spots, picture.rgb, camera, StoneColours()) == spots


def test_a_tap_on_the_bare_table_is_refused():
    picture, camera, _ = scene("opaque")
    with pytest.raises(InputError, match="No round stone"):
        stone_colour_at(picture.rgb, camera, (5, 5))


def test_colours_are_named_or_in_hex_and_must_differ():
    typed = [" Red ", "#0A0b0c", "white", "usual", "black"]
    assert [parse_stone_colour(each, Stone.WHITE) for each in typed] == [
        NAMED["red"],
        (10, 11, 12),
        None,
        None,
        NAMED["black"],
    ]
    for bad in ("reddish", "#fff", "#0a0b0c0d"):
        with pytest.raises(InputError, match="not a stone’s colour"):
            parse_stone_colour(bad, Stone.WHITE)
    for pair in ((NAMED["red"], (200, 50, 45)), (NAMED["black"], None)):
        with pytest.raises(InputError, match="mistake these two"):
            StoneColours(*pair)
