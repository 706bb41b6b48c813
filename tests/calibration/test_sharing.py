"""The server, its page and `zendo calibrate` change one calibration, and none loses what another has saved."""

from dataclasses import replace

import pytest
from click.testing import CliRunner
from PIL import Image

from calibration.setup import FILE_NAME, Setup, load_setup
from calibration.stones import NAMED
from companion.cli import main
from companion.cli.commands import calibrate
from companion.service.cameras.setups import Setups
from tests.calibration import studio
from tests.web.devices import Device, start_camera

SETUP = Setup(studio.camera())
RAISED = Setup(replace(studio.camera(), translation_mm=studio.camera().translation_mm + 20))
AREA = {"left": 0, "top": 0, "right": 20, "bottom": 100}


def zendo(*words):
    result = CliRunner().invoke(main, ["calibrate", *map(str, words)])
    assert result.exit_code == 0, result.output


def on_the_page(app, path, body):
    assert Device(app).as_host().post(f"/api/host/camera/{path}", body).status_code == 200


def watching(app, given=None):
    return start_camera(app, studio.Tripod(studio.picture()), given)


def test_a_running_server_uses_what_the_command_saves_and_the_page_adds_to_it(app, store):
    (camera := watching(app)).use(SETUP)
    zendo("--white-stone", "red", "--data", store.folder)
    assert camera.setup.stones.white == NAMED["red"]
    on_the_page(app, "areas", AREA)
    saved = load_setup(store.folder)
    assert (saved.stones.white, len(saved.ignored)) == (NAMED["red"], 1)


def test_a_bump_does_not_overwrite_what_the_command_has_saved(tmp_path):
    (setups := Setups(tmp_path)).use(SETUP)
    zendo("--mains", "60", "--data", tmp_path)
    setups.follow(SETUP, RAISED)
    assert (setups.current.mains_hz, load_setup(tmp_path).mains_hz) == (60, 60)


def test_an_area_that_is_added_while_the_command_works_is_kept(app, store, tmp_path, monkeypatch):
    watching(app).use(SETUP)
    Image.fromarray(studio.picture((0, 0))).save(picture := tmp_path / "sheet.png")
    solve = calibrate._calibrator
    monkeypatch.setattr(calibrate, "_calibrator", lambda *given: on_the_page(app, "areas", AREA) or solve(*given))
    zendo(picture, "--focal-px", 900, "--data", store.folder)
    saved = load_setup(store.folder)
    assert (len(saved.ignored), saved.error_mm is None) == (1, False)


def test_a_file_that_is_damaged_meanwhile_leaves_the_camera_its_calibration(tmp_path):
    (setups := Setups(tmp_path)).use(SETUP)
    (tmp_path / FILE_NAME).write_text("{")
    assert setups.current is SETUP


@pytest.fixture
def given(tmp_path):
    SETUP.ignoring((90, 0, 100, 100)).write(path := tmp_path / "table.json")
    return path


def test_with_a_given_file_the_pages_changes_last_and_touch_neither_it_nor_the_saved_one(app, store, given):
    RAISED.write(saved := store.folder / FILE_NAME)
    before = given.read_bytes(), saved.read_bytes()
    camera = watching(app, given)
    on_the_page(app, "areas", AREA)
    on_the_page(app, "stones", {"black": "blue"})
    restarted = Setups(store.folder, given).current
    assert (restarted.ignored, len(restarted.ignored)) == (camera.setup.ignored, 2)
    assert (restarted.stones.black, (given.read_bytes(), saved.read_bytes())) == (NAMED["blue"], before)
    SETUP.write(other := given.with_name("other.json"))
    assert Setups(store.folder, other).current.ignored == ()


def test_the_pages_changes_are_laid_over_a_given_file_that_changes(tmp_path, given):
    setups = Setups(tmp_path, given)
    on_the_page = replace(RAISED.ignoring((0, 0, 20, 100)), mains_hz=60)
    setups.use(on_the_page)
    zendo("--white-stone", "red", "--out", given)
    for now in (setups.current, Setups(tmp_path, given).current):
        assert (now.ignored, now.mains_hz, now.stones.white) == (on_the_page.ignored, 60, NAMED["red"])
        assert now.camera.eye_mm == pytest.approx(RAISED.camera.eye_mm)

    lower = replace(studio.camera(), translation_mm=studio.camera().translation_mm - 20)
    Setup(lower, mains_hz=50).write(given)
    assert (setups.current.ignored, setups.current.mains_hz) == (on_the_page.ignored, 50)
    assert setups.current.camera.eye_mm == pytest.approx(lower.eye_mm)
