import copy
import json
from random import Random

import numpy as np
import pytest

from koan.core import Koan, Piece
from koan.errors import InputError
from koan.geometry.claims import differences
from koan.notation import koan_notation, parse_koan
from koan.posing.layout import without_poses
from koan.serial import MAX_PIECES, koan_from_json, koan_to_json
from koan.variants import any_from_json
from koan.words import Colour, Size

RED = {"colour": "red", "size": "small"}
LEVEL = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_the_reference_koans_are_written_back_as_they_were_read(reference, reference_json):
    assert [koan_to_json(koan) for koan in reference] == reference_json


def test_facts_and_poses_survive_text():
    koan = parse_koan("g3/y2^r1, flat b2 points at 1 but 1 touches 4, 2 grounded")
    back = koan_from_json(json.loads(json.dumps(koan_to_json(koan))))
    assert without_poses(back) == without_poses(koan)
    for old, new in zip(koan.solids, back.solids, strict=True):
        assert np.abs(old.vertices - new.vertices).max() < 0.002


def test_a_bare_piece_is_upright_and_alone():
    assert koan_from_json({"pieces": [{"colour": "Red", "size": "SMALL", "tip_px": [1, 2]}], "marker": None}) == Koan(
        (Piece(Colour.RED, Size.SMALL),)
    )


def test_missing_facts_follow_from_poses_and_stated_ones_stand(reference, reference_json):
    keys = ("colour", "size", "position_mm", "rotation")
    pieces = [{key: piece[key] for key in keys} for piece in reference_json[0]["pieces"]]
    assert differences(koan_from_json({"pieces": pieces}), reference[0]) == []
    pieces[1] |= {"stacked_on": None, "grounded": True, "touches": None}
    piece = koan_from_json({"pieces": pieces}).pieces[1]
    assert (piece.stacked_on, piece.grounded, piece.touches) == (None, True, {0})


def test_ids_may_be_any_whole_numbers():
    pieces = [{**RED, "id": 70, "orientation": "flat", "points_at": [-3]}, {**RED, "id": -3}]
    assert koan_notation(koan_from_json({"pieces": pieces})) == "flat r1, r1; 1 points at 2"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "Write each koan as"),
        ([], "Write each koan as"),
        ({"pieces": "r1"}, "Write each koan as"),
        ({"pieces": [1]}, "Write each koan as"),
        ({"pieces": []}, "at least one piece"),
        ({"pieces": [RED] * (MAX_PIECES + 1)}, "at most 120 pieces"),
        ({"pieces": [{**RED, "id": 1}, RED]}, "its own whole number"),
    ],
)
def test_malformed_koans(data, message):
    with pytest.raises(InputError, match=message):
        koan_from_json(data)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": True}, "whole number"),
        ({"id": [0]}, "whole number"),
        ({"colour": "mauve"}, "'mauve'; make it one of red"),
        ({"size": 3}, "one of small, medium, large"),
        ({"orientation": "sideways"}, "one of upright, flat, weird"),
        ({"grounded": 1}, "true or false"),
        ({"touches": 1}, "only ids"),
        ({"touches": [2]}, "only ids"),
        ({"touches": [True]}, "only ids"),
        ({"touches": [0]}, "other pieces"),
        ({"stacked_on": [1]}, "only ids"),
        ({"position_mm": [0, 0, 0]}, "pose"),
        ({"position_mm": [0, 0], "rotation": LEVEL}, "pose"),
        ({"position_mm": [0, 0, float("nan")], "rotation": LEVEL}, "pose"),
        ({"position_mm": [0, 0, 10**400], "rotation": LEVEL}, "pose"),
        ({"position_mm": ["1", "2", "3"], "rotation": LEVEL}, "pose"),
        ({"position_mm": [0, 0, 0], "rotation": [[1, 0], [0, 1, 0], [0]]}, "pose"),
        ({"position_mm": [0, 0, 0], "rotation": [[1, 0, 0], [1, 0, 0], [0, 0, 1]]}, "pose"),
        ({"position_mm": [0, 0, 0], "rotation": [[1, 0, 0], [0, 1, 0], [0, 0, -1]]}, "pose"),
    ],
)
def test_malformed_pieces(changes, message):
    with pytest.raises(InputError, match=message):
        koan_from_json({"pieces": [{**RED, **changes}, RED]})


def test_damaged_json_gives_a_koan_or_a_sentence(reference_json):
    random, refused = Random(0), 0
    junk = [None, True, -1, 0, 1.5, 1e308, float("inf"), "", "red", [], [None], [[]], [0, 0, 0], {}, {"a": 1}, LEVEL]
    for _ in range(400):
        data = copy.deepcopy(random.choice(reference_json))
        piece = random.choice(data["pieces"])
        piece[random.choice(list(piece))] = random.choice(junk)
        try:
            koan = koan_from_json(data)
        except InputError as error:
            assert str(error).endswith(".")
            refused += 1
        else:
            json.dumps(koan_to_json(koan), allow_nan=False)
    assert 200 < refused < 400


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"pieces": [{**RED, "Orientation": "flat"}]}, "Piece 1 .* 'Orientation'; write \"orientation\""),
        ({"pieces": [RED, {**RED, "orientaton": "flat"}]}, "Piece 2 .* 'orientaton'; write \"orientation\""),
        ({"pieces": [RED, {**RED, "stackedOn": 0}]}, 'write "stacked_on"'),
        ({"pieces": [RED, {**RED, "ID": 7}]}, 'write "id"'),
        ({"pieces": [{**RED, "lying": True}]}, "'lying'; remove it"),
        ({"pieces": [RED, RED], "touches": [[0, 1]]}, "The koan .* 'touches'"),
        ({"pieces": [RED], "Alternatives": []}, 'write "alternatives"'),
        ({"Pieces": [RED]}, 'write "pieces"'),
        ({"nodes": ["circle"], "Arrows": [[0, 0]]}, "The graph .* 'Arrows'; write \"arrows\""),
        ({"nodes": ["circle"], "arrows": [], "loops": [0]}, "'loops'"),
    ],
)
def test_a_key_that_would_be_passed_over_is_refused_by_name(data, message):
    with pytest.raises(InputError, match=message):
        any_from_json(data)


def test_the_keys_of_readings_labels_and_remarks_change_nothing():
    piece = {**RED, "base_px": [1, 2], "touches_borderline": [], "note": "chipped", "_tray": 3}
    more = {"supply": False, "may_join": None, "may_part": [], "box_px": [0, 0, 1, 1], "kind": "plain", "name": "one"}
    assert koan_from_json({"pieces": [piece], **more}) == koan_from_json({"pieces": [RED]})
    assert any_from_json({"nodes": ["circle"], "number": 7}) == any_from_json({"nodes": ["circle"]})
