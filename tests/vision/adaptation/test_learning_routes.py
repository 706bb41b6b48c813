import io
import json
from dataclasses import replace
from zipfile import ZipFile

import pytest

from tests.service.cameras.tabletop import SETUP, Tabletop
from tests.web.devices import Device, start_camera
from vision.adaptation.examples import read_examples
from vision.adaptation.folder import LearningFolder
from vision.adaptation.refit import refit
from vision.reader import Reader

API = "/api/host/learn"


@pytest.fixture
def host(app):
    return Device(app).as_host()


@pytest.fixture
def master(app, odd_set):
    """At a table with six koans read from a calibrated picture."""
    device = Device(app).open(mode="aid")
    device.do("rule", text="it has a red piece")
    files = ((odd_set / name).read_bytes() for name in ("game-1.jpg", "game-1.camera.json"))
    assert device.send_picture(*files).status_code == 200
    return device


def recolour(master):
    draft = master.view()["master"]["drafts"][0]["id"]
    facts = master.view(koan=draft)["master"]["current"]["koan"]
    facts["pieces"][0]["colour"] = "red" if facts["pieces"][0]["colour"] != "red" else "blue"
    master.do("build", koan=draft, facts=facts)
    return facts


def test_only_the_host_may_use_it(app):
    stranger = Device(app)
    assert "host code" in stranger.get("/host/learn").text
    assert {stranger.get(API + path).status_code for path in ("", "/examples.zip", "/examples/a.jpg")} == {403}
    assert {stranger.post(f"{API}/{move}").status_code for move in ("look", "remove", "refit", "reset")} == {403}


def test_what_is_missing_is_named(host):
    assert "from 1 to 4" in host.post(f"{API}/look", {"step": 5}).json["error"]
    assert "set up the camera first" in host.post(f"{API}/look", {"step": 1}).json["error"]
    assert "lay out some more" in host.post(f"{API}/refit").json["error"]
    assert host.get(f"{API}/examples.zip").status_code == 404


def test_nobody_is_asked_to_lay_out_pieces_for_a_camera_that_is_not_calibrated(app, host):
    camera = start_camera(app, Tabletop())
    assert "must be calibrated first" in (page := host.get("/host/learn").text) and "Start" not in page
    camera.use(SETUP)
    assert "Start" in host.get("/host/learn").text


def test_a_correction_counts_once_its_round_is_over_and_goes_with_its_photos(host, master, store, tmp_path):
    facts = recolour(master)
    assert host.get(API).json["examples"] == 0
    master.do("next-round", round=master.view()["round"]["id"])
    assert host.get(API).json["corrections"] == 1

    ZipFile(io.BytesIO(host.get(f"{API}/examples.zip").data)).extractall(tmp_path)
    [(name, example)] = read_examples(tmp_path / "zendo-examples").items()
    assert [piece.colour for piece in example.koan] == [piece["colour"] for piece in facts["pieces"]]
    assert master.code not in name

    assert host.post(f"/api/host/tables/{master.code}/erase-photos").status_code == 200
    assert list(LearningFolder(store.folder).examples_path.iterdir()) == []


def test_an_undone_correction_and_one_typed_from_nothing_are_no_examples(host, master):
    recolour(master)
    master.do("undo", step=master.view()["master"]["undo"]["step"])
    master.do("build", koan=master.view()["master"]["drafts"][0]["id"], notation="r1")
    master.do("next-round", round=master.view()["round"]["id"])
    assert host.get(API).json["examples"] == 0


def test_after_an_upgrade_the_server_learns_again_from_the_same_examples(make_app, store, reader, laid_out):
    folder, older = LearningFolder(store.folder), Reader()
    older.shipped.digest = "older"
    folder.add(laid_out)
    outcome = refit(older.shipped, list(laid_out.values()))
    folder.keep(replace(outcome, correction=outcome.correction * 0), older)

    assert Device(make_app()).as_host().get(API).json["learnt"]["held_aside"] == len(laid_out)
    assert folder.correction_for(reader).any()
    assert reader.network is not reader.shipped


def test_a_second_look_changes_the_doubt_and_shows_the_students_nothing(app, master, odd_set):
    screen, koan = Device(app, master.code), next(d for d in master.view()["master"]["drafts"] if not d["trusted"])
    before, step = json.dumps(screen.view()), master.view()["master"]["undo"]["step"]

    def send(content):
        form = {"koan": koan["id"], "picture": (io.BytesIO(content), "side.jpg")}
        return master.post(f"{master.api}/master/second-look", data=form)

    assert send(b"no picture").status_code == 400
    assert send((odd_set / "step-3.jpg").read_bytes()).status_code == 200
    assert master.view()["master"]["undo"]["step"] == step + 1
    assert json.dumps(screen.view()) == before
    master.do("confirm", koan=koan["id"])
    assert "no doubtful reading" in send((odd_set / "step-3.jpg").read_bytes()).json["error"]


def test_an_uploaded_picture_is_read_without_the_areas_that_its_calibration_ignores(master, odd_set):
    calibration = json.loads((odd_set / "game-1.camera.json").read_text())
    calibration["ignored_mm"] = [[[-900, 0], [900, 0], [900, 900], [-900, 900]]]
    assert (
        master.send_picture((odd_set / "game-1.jpg").read_bytes(), json.dumps(calibration).encode()).status_code == 200
    )
    assert len(master.view()["master"]["drafts"]) == 3
