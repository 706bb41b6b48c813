"""The camera's panel on the master's page, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.people import join, mark, open_table, press, verdict
from tests.service.cameras.tabletop import BLACK, SETUP, WHITE, Recogniser, Tabletop, up
from tests.web.devices import start_camera
from vision.sources.frames import Clock

PAIR = [up("r3", -150, 80), up("b1", -118, 80)]


class Paced(Tabletop):
    def read(self, period_s=0.0):
        Clock().sleep(max(period_s, 0.1))
        return super().read(period_s)


@pytest.fixture
def top():
    return Paced()


@pytest.fixture
def make_app(make_app, top):
    def make():
        app = make_app(reader=Recogniser(top))
        start_camera(app, top).use(SETUP)
        return app

    return make


def test_the_master_follows_the_table_on_the_panel(serve, open_browser, top):
    page = open_browser(serve())
    open_table(page, "it has a red piece", "Just help the master")
    panel = page.get_by_role("region", name="The camera")
    expect(panel).to_contain_text("Everything on the table has been read")

    top.hand, top.things = (-135, 120), {"a": PAIR}
    expect(panel).to_contain_text("Waiting for a hand to leave")
    top.hand = None
    expect(verdict(page)).to_have_text("white")
    top.things = {"a": PAIR, "stone": (WHITE, -135, 45)}
    expect(page.locator("#log .tile")).to_have_count(1)

    top.things = {**top.things, "a": [PAIR[0], up("b1", -103, 80)]}
    expect(panel).to_contain_text("Move the small blue piece about 15 mm towards the large red piece.")
    expect(panel.get_by_alt_text("Koan 1 as it was marked")).not_to_have_js_property("naturalWidth", 0)
    press(page, "Dismiss")
    expect(panel).not_to_contain_text("disturbed")

    top.failure = "The camera has stopped; check its cable."
    expect(panel.get_by_role("status").first).to_contain_text("check its cable. The game goes on by hand.")
    top.failure = None
    press(page, "Stop")
    press(page, "Watch this table")
    press(page, "Read now")
    expect(panel).to_contain_text("Everything on the table has been read")
    expect(page.locator("#log .tile")).to_have_count(1)


def test_a_call_takes_the_place_of_the_masters_spare_and_asks_which_koan(serve, open_browser, top):
    page = open_browser(serve())
    student = join(open_browser(open_table(page, "it has a red piece")), "Student 1")
    for name, piece, stone in (("a", up("r1", -200, -80), WHITE), ("b", up("b1", -100, -80), BLACK)):
        top.things = {**top.things, name: [piece]}
        mark(page, stone)
    top.things = {**top.things, "spare": [up("g2", 150, 60)], "built": PAIR[:1]}
    expect(page.locator("#which")).to_contain_text("Which koan is Student 1’s?")
    page.locator("#which").get_by_role("button", name="medium green").press("Enter")
    expect(verdict(page)).to_have_text("black")
    press(student, "Mondo")
    expect(page.locator("#which")).to_contain_text("Which koan did Student 1 call?")
    expect(student.locator("#reveal img")).to_have_count(0)
    press(page, "large red")
    expect(student.locator("#reveal").get_by_alt_text("large red")).to_be_visible()
    mark(page, "white")
