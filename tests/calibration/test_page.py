import numpy as np
import pytest

from calibration.setup import Setup, load_setup
from tests.calibration import studio
from tests.web.devices import Device, Party, start_camera
from training.fixtures.bumps import bumped
from training.fixtures.sheets import Placement, Studio

API = "/api/host/camera"


@pytest.fixture
def tripod(app):
    start_camera(app, source := studio.Tripod(studio.picture()))
    return source


@pytest.fixture
def host(app):
    return Device(app).as_host()


@pytest.fixture
def show(app, host, tripod):
    """Puts a picture before the camera, and gives the last of some looks at it."""

    def look(rgb, times=2):
        tripod.rgb = rgb
        app.services.cameras.fixed[0].service.picture()
        return [host.post(f"{API}/look").json for _ in range(times)][-1]

    return look


def test_nobody_but_the_host_sees_the_table_or_changes_anything(app, tripod):
    party = Party.at(app)
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule.startswith(API) and "calibrating" in rule.endpoint]
    assert len(rules) >= 12
    for device in (party.master, Device(app).join(party.master.code, "Zoe"), Device(app)):
        assert {(device.post if "POST" in rule.methods else device.get)(rule.rule).status_code for rule in rules} == {
            403
        }
        assert "Sign in" in device.get("/host/camera").text
    assert Device(app).get("/camera-sheet-a4.pdf").data.startswith(b"%PDF")


def test_with_no_camera_the_page_says_how_to_get_one(host):
    assert '<a href="/host/cameras">add it</a>' in host.get("/host/camera").text
    assert "--camera auto" in host.post(f"{API}/look").json["error"]


def test_a_sheet_counts_once_it_rests_and_a_bump_starts_the_calibration_again(host, show, store):
    host.post(f"{API}/start", {"mains_hz": 60})
    assert "not been seen" in host.post(f"{API}/save").json["error"]
    assert show(studio.picture((0, 0)), times=1)["result"] is None
    assert show(studio.picture((0, 0)))["result"]["views"] == 1
    assert show(studio.picture(studio.PLACES[1]))["result"]["views"] == 2
    rng = np.random.default_rng(0)
    reply = show(Studio(bumped(rng, studio.camera(), 1, 5)).picture(rng, Placement((0, 0))))
    assert reply["result"]["views"] == 1
    assert "The camera moved" in reply["panel"]
    assert load_setup(store.folder) is None


def test_cancelling_leaves_the_saved_calibration_and_its_focus(app, host, tripod, show, store):
    app.services.cameras.fixed[0].service.use(Setup(studio.camera(), device=tripod.device, mains_hz=50))
    saved = (store.folder / "calibration.json").read_bytes()
    host.post(f"{API}/start", {"mains_hz": "60"})
    show(studio.picture((0, 0)))
    host.post(f"{API}/cancel")
    assert tripod.locks == [(True, 60), (2.0, 50)]
    assert (store.folder / "calibration.json").read_bytes() == saved
    assert "The camera is calibrated" in host.get("/host/camera").text


def test_a_failed_camera_is_named_on_the_page(host, tripod):
    tripod.rgb = None
    reply = [host.post(f"{API}/look").json for _ in range(2)][-1]
    assert reply["picture"] is None
    assert "check the ribbon. The game can go on by hand" in reply["panel"]


def test_the_download_holds_no_picture_of_the_table(app, host, tripod):
    app.services.cameras.fixed[0].service.use(Setup(studio.camera()).moved(studio.camera(), studio.picture()))
    downloaded = Setup.parse(host.get(f"{API}/calibration.json").data)
    assert (downloaded.camera.size_px, downloaded.reference()) == (studio.SIZE_PX, None)


@pytest.mark.parametrize(
    ("path", "body", "complaint"),
    [
        ("start", {"across": "18"}, "give the unit"),
        ("start", {"height": 60}, "as text"),
        ("start", {"mains_hz": [50]}, "50 or 60"),
        ("measures", {}, "No calibration is under way"),
        ("areas", {"left": 0, "top": 0, "right": "20", "bottom": 5}, "right a number"),
        ("areas", {"left": 0, "top": float("nan"), "right": 20, "bottom": 5}, "top a number"),
        ("areas", {"left": 30, "top": 0, "right": 20, "bottom": 5}, "left to right"),
        ("stones", {"white": "red", "black": "red"}, "mistake these two"),
        ("stones", {"white": "<b>"}, "not a stone’s colour"),
        ("stone-colour", {"x": 100, "y": 0}, "No round stone"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(app, host, tripod, path, body, complaint):
    camera = app.services.cameras.fixed[0].service
    camera.use(setup := Setup(studio.camera()))
    response = host.post(f"{API}/{path}", body)
    assert response.status_code in (400, 409)
    assert complaint in response.json["error"]
    assert (camera.setup, tripod.locks) == (setup, [])
