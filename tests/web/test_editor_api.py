from contextlib import closing
from random import Random

import pytest

from companion.service.limits import Limits, Rate
from companion.store.records import Store
from companion.web.app import create_app
from companion.web.http.koan_limits import MAX_MEASUREMENTS, MAX_PIECES
from koan.geometry import effort
from koan.notation import koan_notation, parse_koan
from koan.serial import koan_from_json, koan_to_json
from tests.web.devices import Device


def koan(text):
    return koan_to_json(parse_koan(text, posed=False))


@pytest.fixture(scope="module")
def post(tmp_path_factory):
    """One app serves them all, since the editor keeps nothing."""
    with closing(Store(tmp_path_factory.mktemp("editor"))) as store:
        app = create_app(store, None, limits=Limits(measurements_by_address=Rate(10**9, 1)))
        yield lambda path, body: Device(app).post(f"/api/editor/{path}", json=body)
        app.services.close()


LEVEL = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
NEW = {"id": 2, "colour": "green", "size": "small", "position_mm": [0, 60, 0], "rotation": LEVEL}
EDITS = [
    ({"op": "place", "pieces": [NEW]}, "r1, b3, g1"),
    ({"op": "remove", "pieces": [1]}, "r1"),
    ({"op": "add", "colour": "green", "size": "medium"}, "r1, b3, g2"),
    ({"op": "type", "text": "y3/y2"}, "y3/y2"),
    ({"op": "colour", "piece": 0, "colour": "cyan"}, "cyan1, b3"),
    ({"op": "size", "piece": 1, "size": "small"}, "r1, b1"),
    ({"op": "orientation", "piece": 0, "orientation": "flat"}, "flat r1, b3"),
    ({"op": "remove", "piece": 0}, "b3"),
    ({"op": "apart", "piece": 0}, "r1, b3"),
    ({"op": "turn", "piece": 0, "degrees": 10}, "r1, b3"),
    ({"op": "slide", "piece": 0, "x_mm": 30, "y_mm": 0}, "r1, b3; 1 touches 2"),
    ({"op": "stack", "piece": 0, "other": 1}, "r1 on b3"),
    ({"op": "nest", "piece": 0, "other": 1}, "r1/b3"),
    ({"op": "hook", "piece": 0, "other": 1}, "r1 hooked on b3"),
    ({"op": "lean", "piece": 0, "other": 1}, "r1 leans on 2, b3"),
    ({"op": "touch", "piece": 0, "other": 1}, "r1, b3; 1 touches 2"),
    ({"op": "point", "piece": 0, "other": 1}, "flat r1, b3; 1 points at 2"),
    ({"op": "overrule", "piece": 1, "grounded": False}, "r1, b3 but 2 not grounded"),
    ({"op": "overrule", "piece": 1, "orientation": "flat"}, "r1, flat b3"),
    ({"op": "overrule", "piece": 0, "relation": "points_at", "other": 1, "holds": True}, "r1, b3 but 1 points at 2"),
    ({"op": "clear"}, "r1, b3"),
]


@pytest.mark.parametrize(("edit", "notation"), EDITS, ids=[edit["op"] for edit, _ in EDITS])
def test_each_edit(post, edit, notation):
    answer = post("edit", {"koan": koan("r1, b3"), "edit": edit}).json
    assert answer["notation"] == koan_notation(koan_from_json(answer["koan"])) == notation


def test_with_no_edit_a_koan_is_posed_drawn_and_described(post):
    answer = post("edit", {"koan": koan("r3/b1 but 2 grounded"), "bearing_deg": 35}).json
    assert answer["koan"]["pieces"][1]["position_mm"] == [0, 0, 27.55]
    assert answer["svg"].startswith("<svg")
    assert answer["bearing_deg"] == 35
    assert answer["pieces"] == ["Piece 1: large red, upright.", "Piece 2: small blue, upright, stacked on 1."]
    assert answer["overruled"] == ["2 is on the table"]


def test_an_answer_has_the_marks_to_draw_and_says_what_the_edit_ended(post):
    answer = post("edit", {"koan": koan("flat r1 points at b3 touches 1"), "svg": False}).json
    assert (answer["svg"], answer["lost"]) == (None, [])
    assert [mark["pieces"] for mark in answer["touches"] + answer["rays"]] == [[0, 1], [0, 1]]
    assert answer["captions"][1] == "The large blue is upright, touching the small red."
    assert post("edit", {"koan": answer["koan"], "edit": {"op": "apart", "piece": 1}}).json["lost"] == [
        "The small red no longer touches the large blue.",
        "The small red no longer points at the large blue.",
    ]


def test_a_koan_that_is_beyond_the_set_can_still_be_mended(post):
    body = {"koan": koan("cyan1, r1, r1"), "colours": ["red", "blue"], "copies": 1}
    assert post("edit", body | {"edit": {"op": "colour", "piece": 1, "colour": "blue"}}).status_code == 200
    assert (
        "only 1 of the small red" in post("edit", body | {"edit": {"op": "colour", "piece": 0, "colour": "red"}}).text
    )


def test_directions_and_distances_are_listed_when_asked_for(post):
    body = {"koan": koan("r1, b3")}
    assert "space" not in post("edit", body).json
    assert post("edit", body | {"space": True}).json["space"] == ["1 and 2 point the same way: up."]


def test_the_last_piece_leaves_no_koan(post):
    assert post("edit", {"koan": koan("r1"), "edit": {"op": "remove", "piece": 0}}).json == {"koan": None}


def test_splitting_and_merging(post):
    koans = post("split", {"koan": koan("r1, g3/b1"), "pieces": [0]}).json["koans"]
    assert [koan_notation(koan_from_json(each)) for each in koans] == ["g3/b1", "r1"]
    assert post("merge", {"koans": koans}).json["notation"] == "g3/b1, r1"


FULL = koan(", ".join(["r1"] * MAX_PIECES))


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("edit", [], "body as one JSON object"),
        ("edit", {"koan": "r1"}, "Write each koan as"),
        ("edit", {"edit": []}, "Send the edit as a JSON object"),
        ("edit", {"edit": {"op": "remove", "piece": 0}}, "add a piece first"),
        ("edit", {"edit": {"op": "add", "colour": "mauve"}}, "Choose the colour: red or"),
        ("edit", {"edit": {"op": "type", "text": "r1 " * 1000}}, "at most 2000 characters"),
        ("edit", {"edit": {"op": "type", "text": "r1 b2"}}, "put a comma"),
        ("edit", {"edit": {"op": "type", "text": "/".join(["r1"] * 31)}}, "at most 30 pieces"),
        ("edit", {"koan": FULL, "edit": {"op": "add", "colour": "red", "size": "small"}}, "at most 30 pieces"),
        ("edit", {"koan": koan("r1"), "edit": {"op": "juggle"}}, "Give op as one of"),
        ("edit", {"koan": koan("r1"), "bearing_deg": "north"}, "Make bearing_deg a number"),
        ("edit", {"edit": {"op": "type", "text": "g1"}, "colours": ["red"]}, "no green pieces; use red"),
        ("edit", {"colours": "red"}, "Give colours as a list"),
        ("edit", {"colours": ["red"], "copies": 0}, "from 1 to 20"),
        ("edit", {"edit": {"op": "place", "pieces": []}}, "Give pieces as a list, each with its id"),
        ("edit", {"edit": {"op": "place", "pieces": [{"id": 0, "colour": "red", "size": "small"}]}}, "and rotation"),
        ("edit", {"edit": {"op": "place", "pieces": [NEW]}}, "new pieces the ids from 0"),
        ("edit", {"koan": koan("r1"), "edit": {"op": "remove", "pieces": [None]}}, "Give pieces as a list"),
        ("split", {"koan": koan("r1, b1"), "pieces": "0"}, "Give pieces as a list"),
        ("merge", {"koans": [koan("r1")]}, "the two koans to merge"),
        ("merge", {"koans": [FULL, koan("r1")]}, "at most 30 pieces"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_requests_get_one_sentence(post, path, body, words):
    response = post(path, body)
    assert response.status_code == 400
    assert words in response.json["error"]


def test_a_field_of_the_wrong_kind_is_always_refused(post):
    random = Random(0)
    for edit, _ in EDITS:
        for key in edit.keys() - {"pieces"}:
            for junk in random.sample([None, "?", [], {}, [[0]], float("nan"), float("inf"), 10**400], 3):
                assert post("edit", {"koan": koan("r1, b3"), "edit": edit | {key: junk}}).status_code == 400


@pytest.mark.parametrize("path", ["/api/editor/edit", "/api/graphs/draw"])
def test_json_nested_too_deep_is_refused(app, path):
    reply = Device(app).post(path, data="[" * 100_000, content_type="application/json")
    assert (reply.status_code, reply.json["error"]) == (400, "Send the request’s body as one JSON object.")


def heap(count):
    """Pieces that all pass through each other."""
    spots = ([3 * (index % 5), 3 * (index // 5 % 5), index // 25] for index in range(count))
    return {"pieces": [{"colour": "red", "size": "large", "position_mm": spot, "rotation": LEVEL} for spot in spots]}


def tangle(count):
    """Flat pieces that all touch and point at each other."""
    others = ([other for other in range(count) if other != index] for index in range(count))
    piece = {"colour": "red", "size": "large", "orientation": "flat"}
    return {"pieces": [{**piece, "touches": each, "points_at": each} for each in others]}


TOWERS = koan(", ".join(["flat " + "/".join(["r3"] * 15)] * 2))


@pytest.mark.parametrize(
    ("body", "words", "most"),
    [
        ({"koan": heap(120)}, "at most 30 pieces", 0),
        ({"koan": tangle(30)}, "at most 120 touches and rays", 10),
        ({"koan": heap(30)}, "at most 120 touches and rays", 5000),
        (
            {"koan": TOWERS, "edit": {"op": "slide", "piece": 0, "x_mm": 0, "y_mm": 200}},
            "too crowded",
            MAX_MEASUREMENTS,
        ),
    ],
)
def test_a_dense_koan_is_refused_before_it_has_had_more_than_its_share(post, monkeypatch, body, words, most):
    made, count = [], effort.count
    monkeypatch.setattr(effort, "count", lambda measurements=1: (count(measurements), made.append(measurements)))
    assert words in post("edit", body).json["error"]
    assert sum(made) <= most


def test_a_large_koan_and_one_that_has_no_poses_are_still_drawn(post):
    for text in (", ".join(["g3/y2/r1"] * 10), "r3/r3/r3/r3, r3/r3/r3/r3, b1; 4 touches 8"):
        assert post("edit", {"edit": {"op": "type", "text": text}}).json["svg"].startswith("<svg")


def test_an_address_pays_for_its_measurements_and_another_does_not(make_app):
    device = Device(make_app(limits=Limits(measurements_by_address=Rate(500, 1e-3))))

    def status(address):
        body = {"koan": koan(", ".join(["r1"] * 12))}
        return device.post("/api/editor/edit", json=body, environ_base={"REMOTE_ADDR": address}).status_code

    assert [status("192.168.1.2") for _ in range(4)][-1] == 429
    assert status("192.168.1.3") == 200
