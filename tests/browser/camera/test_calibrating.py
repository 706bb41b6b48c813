"""The host sets up the camera in a browser, from the printed sheet to the stones."""

import cv2
import pytest
from playwright.sync_api import expect

from calibration.setup import load_setup
from calibration.stones import NAMED
from tests.browser.people import button, press
from tests.calibration import studio
from tests.web.devices import start_camera


@pytest.fixture
def tripod():
    return studio.Tripod(studio.picture((0, 0), print_scale=(0.97, 0.97)))


@pytest.fixture
def make_app(make_app, tripod):
    def make(**options):
        start_camera(app := make_app(**options), tripod)
        return app

    return make


def at(page, x, y):
    page.locator("#picture").scroll_into_view_if_needed()
    box = page.locator("#picture").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def test_the_host_calibrates_marks_the_supply_and_chooses_the_stones(serve, open_browser, store, tripod):
    page = open_browser(f"{serve()}/host/camera")
    page.get_by_label("The host code").fill(store.secret.code("host"))
    press(page, "Sign in")
    expect(page.get_by_alt_text("Live view of the table")).to_be_visible()
    assert page.request.get(page.url.replace("/host/camera", "/camera-sheet-letter.pdf")).body().startswith(b"%PDF")
    page.get_by_label("Line across").fill("174,6")
    page.get_by_label("Line down").fill("19.4 cm")
    press(page, "Start")

    expect(page.get_by_text("Slide the sheet to the")).to_be_visible()
    expect(page.locator("#overlay .target")).to_be_in_viewport()
    for number, place in enumerate(studio.PLACES[1:], 2):
        tripod.rgb = studio.picture(place, print_scale=(0.97, 0.97))
        expect(page.get_by_text(f"{number} views taken")).to_be_visible()
    page.get_by_label("straight up to the lens").fill("50 cm")
    press(page, "Apply")
    expect(page.get_by_label("straight up to the lens")).to_have_value("500 mm")
    expect(page.get_by_text("That is enough. Save")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_text("The camera is calibrated to within 0.")).to_be_visible()
    assert max(studio.error_mm(load_setup(store.folder).camera, studio.camera())) < 1

    tripod.rgb = cv2.circle(studio.picture().copy(), (576, 360), 16, (40, 60, 170), -1, cv2.LINE_AA)
    expect(page.locator("#picture")).to_be_visible()
    press(page, "Mark an area")
    page.mouse.move(*at(page, 0.3, 0.9))
    page.mouse.down()
    page.mouse.move(*at(page, 0.05, 0.4))
    page.mouse.up()
    press(page, "Ignore this area")
    expect(page.locator("#overlay .ignored")).to_be_visible()
    mask = load_setup(store.folder).ignored_mask((100, 100))
    assert (mask[65, 17], mask.sum()) == (True, pytest.approx(25 * 50, rel=0.1))

    page.get_by_label("In place of white").select_option("yellow")
    press(page, "Tap a stone that stands for black")
    page.mouse.click(*at(page, 0.505, 0.5))
    expect(page.get_by_label("In place of black")).to_have_value("#283caa")
    press(page, "Save stones")
    expect(page.locator("#overlay .found")).to_have_text("black")
    assert tuple(load_setup(store.folder).stones.chosen.values()) == (NAMED["yellow"], (40, 60, 170))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    press(page, "Remove area 1")
    expect(button(page, "Remove area 1")).to_have_count(0)
    assert load_setup(store.folder).ignored == ()
