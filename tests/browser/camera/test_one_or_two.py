"""During a call, whoever is asked where a koan ends can answer on a small phone without scrolling."""

from functools import cache

import pytest

from companion.web.http.access import COOKIE
from tests.service.cameras.conftest import Room
from tests.service.cameras.tabletop import Recogniser, Tabletop
from tests.service.cameras.test_neighbours import FIRST, beside, called_on_the_app


@pytest.fixture
def make_app(make_app):
    """One app, for both the browser and the room."""
    return cache(make_app)


@pytest.mark.parametrize("by_app", [False, True])
def test_the_answers_are_clear_of_the_dock(make_app, serve, open_browser, by_app):
    room = Room(make_app, top := Tabletop(), reader := Recogniser(top))
    if by_app:
        called_on_the_app(room, "mondo", 10)
    else:
        party = room.party()
        room.do(a=FIRST, b=beside(15))
        party.first.do("call", kind="mondo")
    page = open_browser(f"{(site := serve(reader=reader))}/start", viewport={"width": 360, "height": 760})
    page.context.add_cookies([{"name": COOKIE, "value": room.master.token, "url": site}])
    page.goto(f"{site}/t/{room.master.code}/{room.master.role}")
    two = page.get_by_role("group", name="One koan or two?").get_by_role("button", name="Two")
    box = two.bounding_box()
    assert box["y"] + box["height"] <= page.locator(".dock").bounding_box()["y"]
    with page.expect_response(lambda response: response.request.method == "POST"):
        two.click()
    assert room.drafts == ["b2, y2", "r2, g2"]
