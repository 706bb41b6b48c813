"""Hints, the replay, the debrief and a quiz in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from companion.web.http.access import COOKIE
from tests.browser.people import button, press
from tests.web.devices import RULE, Party


@pytest.fixture
def make_app(make_app):
    """One app, for both the browser and the devices that use the API."""
    app = make_app()
    return lambda: app


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_a_hint_to_a_quiz(serve, open_browser, app):
    site = serve()
    party = Party.at(app, name="Club")
    party.win_a_stone()

    master = open_browser(f"{site}/start")
    master.context.add_cookies([{"name": COOKIE, "value": party.master.token, "url": site}])
    master.goto(f"{site}/t/{party.master.code}/master")
    press(master, "Hints")
    hinted, dialog = master.locator("#hinted"), master.locator("#hints-dialog")
    empty = dialog.bounding_box()
    expect(hinted).to_contain_text("There is at least one red piece.")
    expect(hinted).to_be_hidden()
    assert dialog.bounding_box() == empty
    button(master, "Hold for hints").hover()
    master.mouse.down()
    expect(hinted.get_by_text("The most instructive koan")).to_be_visible()
    assert hinted.evaluate("hints => hints.scrollHeight <= hints.clientHeight")
    master.mouse.up()
    expect(hinted).to_be_hidden()
    press(master, "Add the koans")
    expect(master.locator("#current [data-koan]")).to_be_visible()
    expect(hinted).to_be_empty()

    party.master.do("enlighten", guess=party.guess("some piece is red"))
    page = open_browser(f"{site}/t/{party.master.code}/history")
    page.get_by_label("Search the rounds").fill("student 1 medium")
    press(page, "Search")
    expect(page.get_by_text("Koan 3: medium red")).to_be_visible()
    page.get_by_role("link", name="Club, round 1", exact=True).click()
    page.wait_for_url("**/rounds/1")
    expect(page.get_by_text(RULE)).to_be_hidden()
    for step in (2, 3):
        page.keyboard.press("ArrowRight")
        page.wait_for_url(f"**?step={step}")
    for text in ("Koan 3 is white", "Student 1 said white: right", "“some piece is red”", RULE):
        expect(page.get_by_text(text)).to_be_visible()
    assert fits(page)

    page.get_by_role("link", name="Debrief").click()
    expect(page.get_by_role("img", name=re.compile("Simple rules that still fitted"))).to_be_visible()
    expect(page.get_by_text("The koan that would have split them.")).to_be_visible()
    assert fits(page)

    page.get_by_role("link", name="Quiz").click()
    page.wait_for_url("**/quiz")
    for question in page.get_by_role("group", name="Question").all():
        is_white = " red" in question.get_by_role("img").get_attribute("alt")
        question.get_by_label("White" if is_white else "Black").check()
    assert fits(page)
    press(page, "Check my answers")
    expect(page.get_by_role("heading", name="8 of 8 right")).to_be_visible()

    page.get_by_role("link", name="Worksheet").click()
    page.wait_for_url("**/worksheet")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
