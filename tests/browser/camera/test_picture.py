"""The master puts a picture's grouping right, on the picture."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.people import open_table, photograph, press, verdict
from tests.service.cameras.tabletop import up
from tests.web.devices import RULE
from tests.web.scripted import CAMERA, SIZE_PX, seen

RED, BLUE, GREEN = up("r3", -90, 0), up("b3", -30, 0), up("g3", 90, 40)
SPARE = [up("y2", x, -100) for x in (-25, 0, 25)]


@pytest.fixture
def master(serve, open_browser):
    page = open_browser(serve())
    open_table(page, RULE, "Just help the master")
    return page


def on_screen(page, x_mm, y_mm):
    page.locator("body:not(.busy) .overview").evaluate("each => each.scrollIntoView({block: 'center'})")
    box = page.locator(".overview").bounding_box()
    x, y = CAMERA.project(np.array([x_mm, y_mm, 8.0])) / SIZE_PX
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def by_mouse(page, start_mm, end_mm):
    start, end = on_screen(page, *start_mm), on_screen(page, *end_mm)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def by_finger(page, start_mm, end_mm):
    screen = page.context.new_cdp_session(page)
    first, *rest = np.linspace(on_screen(page, *start_mm), on_screen(page, *end_mm), 4).tolist()
    for motion, points in [("touchStart", [first]), *(("touchMove", [each]) for each in rest), ("touchEnd", [])]:
        screen.send("Input.dispatchTouchEvent", {"type": motion, "touchPoints": [{"x": x, "y": y} for x, y in points]})


def test_koans_are_joined_parted_and_taken_from_the_supply_by_mouse_finger_and_keyboard(master, reader):
    reader.will_see(seen([RED]), seen([BLUE]), seen([GREEN]), seen(SPARE, supply=True))
    photograph(master)
    koans = master.locator(".overview .box")
    for drag in (by_mouse, by_finger):
        drag(master, (0, 60), (0, -40))  # A line between koans does nothing.
        drag(master, (-30, 0), (-90, 0))
        expect(koans).to_have_count(2)
        expect(master.locator("#current .drawing")).to_have_attribute("alt", "Drawing: large red, large blue")
        drag(master, (-55, 45), (-65, -45))
        expect(koans).to_have_count(3)

    press(master, "Join")
    master.locator("dialog[open] .tile", has=master.get_by_alt_text("large green")).press("Enter")
    expect(koans).to_have_count(2)
    press(master, "Part")
    master.get_by_label("2 large green").press("Space")
    press(master, "Part them")
    expect(koans).to_have_count(3)

    master.touchscreen.tap(*on_screen(master, 90, 40))
    expect(master.locator("#current .drawing")).to_have_attribute("alt", "Drawing: large green")
    master.touchscreen.tap(*on_screen(master, 0, -100))
    expect(koans).to_have_count(4)


def test_one_tap_settles_the_grouping_and_the_other_warnings_are_folded_away(master, reader):
    flaws = ["This koan is cut by the edge of the picture; move the camera.", "This koan is too dark; add light."]
    reader.will_see(seen([RED, BLUE], parts=[1]), seen([GREEN], flaws=flaws))
    photograph(master)
    question = master.get_by_role("group", name="One koan or two?")
    expect(question).to_contain_text("large blue")
    expect(question.locator(".second polygon")).to_have_count(1)
    question.get_by_role("button", name="Two").tap()
    expect(verdict(master)).to_have_text("white")

    master.touchscreen.tap(*on_screen(master, 90, 40))
    hint = master.locator("#current .hint")
    expect(hint).to_contain_text("cut by the edge")
    assert (hint.bounding_box()["height"] < 48, "light" in hint.inner_text()) == (True, False)
    hint.locator("summary").click()
    expect(hint).to_contain_text("Add light.", use_inner_text=True)
