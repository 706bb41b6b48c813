"""Commands and routes still give the JSON keys in promised_keys.toml.

Each source yields real replies under their names in that file. Some keys come only at times, so a promise is kept if
any reply of that name has its key.
"""

import io
import json
import tomllib
from collections import defaultdict
from pathlib import Path

import cv2
import pytest
from click.testing import CliRunner

from calibration.setup import Setup
from companion.cli import main
from koan.notation import parse_koan
from koan.serial import koan_to_json
from tests.calibration import studio
from tests.docs.manual import ROOT
from tests.game.playing import reading
from tests.service.classroom.classes import Teacher
from tests.web.devices import Device, Party, against_the_app, start_camera
from vision.reader import Reader

PROMISED = tomllib.loads(Path(__file__).with_name("promised_keys.toml").read_text(encoding="utf-8"))
ODD_SET = ROOT / "tests/vision/adaptation/odd-set"


def keys_in(value, place=""):
    """Each key at any depth, with its place."""
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{place}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield place, key
            yield from keys_in(item, f"{place}.{key}".lstrip("."))


def missing(promises, replies):
    found = defaultdict(set)
    for name, reply in replies:
        found[name].update(keys_in(reply))
    assert set(found) <= set(promises)
    return [
        (name, place, key)
        for name, places in promises.items()
        for place, keys in places.items()
        for key in keys.split()
        if (place, key) not in found[name]
    ]


def zendo(command, *arguments):
    result = CliRunner().invoke(main, [command, *map(str, arguments), "--json"], catch_exceptions=False)
    return f"zendo {command}", json.loads(result.stdout)


def commands(store, folder):
    yield zendo("read", ODD_SET / "game-1.jpg", "--calibration", ODD_SET / "game-1.camera.json")
    for rule in ("no greens", "two smalls", "it has a yelow piece", "it has a"):
        yield zendo("judge", rule, "r1")
    yield zendo("disprove", "no greens", "no reds")
    yield zendo("disprove", "no greens", "zero greens")
    yield zendo("disprove", "no cycles", "no self-loops")
    red, blue = (koan_to_json(parse_koan(notation)) for notation in ("r1", "b1"))
    doubtful = {**blue, "probability": 0.6, "alternatives": [{**red, "probability": 0.4}]}
    (folder / "table.json").write_text(json.dumps({"koans": [doubtful]}))
    yield zendo("disprove", "no greens", "no reds", "--table", folder / "table.json")
    yield zendo("backup", folder / "all.zip", "--data", store.folder)
    yield zendo("restore", folder / "all.zip", "--data", folder / "new")


def lobby(app):
    device = Device(app)
    for path in ("/api/token", "/api/health"):
        yield f"GET {path}", device.get(path).json
    for path in ("/api/tables", "/api/first-game", "/api/demo/round", "/api/demo/solo"):
        yield f"POST {path}", device.post(path).json


def editors(app):
    red, blue, both = (koan_to_json(parse_koan(notation)) for notation in ("r1", "b2", "r1, b2"))
    bodies = {
        "/api/editor/edit": {"koan": red, "edit": {"op": "add", "colour": "blue", "size": "small"}},
        "/api/editor/merge": {"koans": [red, blue]},
        "/api/editor/split": {"koan": both, "pieces": [1]},
        "/api/graphs/draw": {"graph": "c1>s2"},
    }
    for path, body in bodies.items():
        yield f"POST {path}", Device(app).post(path, body).json


def a_round(app, reader):
    party = Party.at(app, mode="free")
    master, student = party.master, party.first

    def views():
        return [(f"GET /{each.role}", each.view()) for each in (master, student, party.screen)]

    yield "GET /koans/ID/facts", student.get(f"{student.api}/koans/{student.view()['koans'][0]['id']}/facts").json
    yield "POST /student/key", student.attempt("key").json
    yield "POST /master/review", master.attempt("review", text="no greens").json
    yield "POST /master/deal", master.attempt("deal", level="easy").json
    yield "GET /master/hints", master.get(f"{master.api}/master/hints").json
    for text in ("no greens", "two smalls", "it has a yelow piece"):
        yield "POST /read-back", student.post(f"{student.api}/read-back", {"text": text}).json
    for text in ("two smalls", "it has a yelow piece"):
        yield "a refusal", student.attempt("guess", text=text).json
    party.guess("no blues")
    party.advice()
    yield from views()
    student.do("withdraw", guess=student.view()["seat"]["guess"])

    yield "a move", student.attempt("call", kind="master", notation="r2").json
    yield from views()
    yield "a refusal", master.attempt("mark", koan=master.current["id"], stone="black").json
    master.do("mark", koan=master.current["id"], stone="white")
    student.do("call", kind="mondo")
    reader.will_see(reading("r3", "y3"))
    master.send_picture()
    yield from views()

    master.do("intervention", choice="resign")
    answers = {"a1": "white", "a2": "white"}
    yield "POST /rounds/N/quiz", student.post(f"{student.api}/rounds/1/quiz?questions=2", answers).json


def other_tables(app):
    alone = against_the_app(app, mode="free")
    alone.do("build", notation="g1")
    yield "GET /student", alone.view()
    code = Party.at(app).master.code
    yield "POST /api/host/tables/CODE/hand-over", Device(app).as_host().post(f"/api/host/tables/{code}/hand-over").json


def lessons(app):
    teacher = Teacher(app).make(format="pupils")
    yield "POST /api/lessons", {"code": teacher.code}
    yield "POST /api/lessons/roster", teacher.post("/api/lessons/roster", {"roster": "Pupil A\nPupil B"}).json
    yield "POST /api/lessons/CODE/join", Device(app).post(f"{teacher.api}/join", {"name": "Pupil C"}).json
    yield "GET /api/lessons/CODE", teacher.board
    yield "GET /api/lessons/CODE/desk", teacher.desk


def learning(app):
    host = Device(app).as_host()
    for step in (1, 2):
        files = {"picture": ODD_SET / f"step-{step}.jpg", "calibration": ODD_SET / "game-1.camera.json"}
        form = {field: (io.BytesIO(path.read_bytes()), path.name) for field, path in files.items()}
        assert host.post("/api/host/learn/look", data={"step": step, **form}).status_code == 200
    yield "POST /api/host/learn/refit", host.post("/api/host/learn/refit").json
    yield "GET /api/host/learn", host.get("/api/host/learn").json


def camera(app):
    """A bare table, with one yellow stone in the middle."""
    table = studio.picture().copy()
    height, width = table.shape[:2]
    middle, edge = studio.camera().project([[0, 0, 4], [9, 0, 4]])
    cv2.circle(table, (width // 2, height // 2), round(cv2.norm(edge - middle)), (240, 210, 20), cv2.FILLED)
    start_camera(app, studio.Tripod(table)).use(Setup(studio.camera()))
    host = Device(app).as_host().open()
    yield "GET /camera", host.get(f"{host.api}/camera").json
    for path, body in (("/api/host/camera/look", {}), ("/api/host/camera/stone-colour", {"x": 50, "y": 50})):
        yield f"POST {path}", host.post(path, body).json


def test_every_promised_key_is_still_given(make_app, store, reader, tmp_path):
    app = make_app()
    replies = [*editors(app), *a_round(app, reader), *other_tables(app), *lessons(app), *commands(store, tmp_path)]
    app = make_app(reader=Reader(), demo=True)
    replies += [*lobby(app), *learning(app), *camera(app)]
    assert missing(PROMISED, replies) == []


@pytest.mark.parametrize(
    ("replies", "holds"),
    [
        ([{"koans": [{"id": 1, "stone": None, "more": 2}]}], True),
        ([{"koans": []}, {"koans": [{"id": 1}, {"stone": None}]}], True),
        ([{"koans": [{"id": 1, "marker": None}]}], False),
        ([{"koans": [{"id": 1}], "stone": None}], False),
        ([{"koans": {"id": 1, "stone": None}}], False),
        ([], False),
    ],
)
def test_a_reply_may_gain_keys_but_not_lose_or_move_one(replies, holds):
    assert (not missing({"view": {"koans[]": "id stone"}}, [("view", reply) for reply in replies])) is holds
