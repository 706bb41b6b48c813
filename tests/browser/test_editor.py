"""The koan editor in Chromium, on a phone-sized screen, against a real server with a strict content policy."""

import threading
from pathlib import Path

import pytest
from flask import Flask, Response
from playwright.sync_api import expect
from werkzeug.serving import make_server

import companion.web.routes.editor
from companion.web.http.errors import handle_errors
from koan.notation import koan_notation, parse_koan
from koan.serial import koan_from_json, koan_to_json
from koan.words import Colour

PAGE = """<!doctype html><html lang="en"><title>Editor</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="/host.css">
<link rel="stylesheet" href="/static/theme.css"><link rel="stylesheet" href="/static/editor/editor.css">
<link rel="stylesheet" href="/host.css"><main></main><script type="module" src="/host.js"></script>"""
SCRIPT = """
import { mountEditor } from "/static/editor/editor.js";
async function post(url, body) {
  await window.network;
  if (window.offline) throw new Error("The server did not answer; try again.");
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
window.reset = () => Object.assign(window, {
  saves: [], problems: [], network: null, offline: false, refusal: null, cancelled: false,
});
for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(type, (event) => problems.push(`${type}: ${event.message ?? event.reason ?? event.blockedURI}`));
}
window.settled = async () => {
  while (document.querySelector("[aria-busy=true]")) await new Promise((resolve) => setTimeout(resolve, 5));
};
window.mount = (options) => mountEditor(document.querySelector("main"), {
  post,
  onSave: async (koans) => {
    if (window.refusal) throw new Error(window.refusal);
    window.saves.push(koans);
  },
  onCancel: () => { window.cancelled = true; },
  ...options,
});
"""


@pytest.fixture(scope="module")
def address():
    app = Flask(__name__, static_folder=Path(companion.web.__file__).parent / "static")
    app.register_blueprint(companion.web.routes.editor.blueprint)
    handle_errors(app)
    policy = {"Content-Security-Policy": "default-src 'self'"}
    app.add_url_rule("/", "page", lambda: Response(PAGE, headers=policy))
    app.add_url_rule("/host.js", "script", lambda: Response(SCRIPT, mimetype="text/javascript"))
    app.add_url_rule("/host.css", "style", lambda: Response("main { height: 100dvh; }", mimetype="text/css"))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    yield f"http://127.0.0.1:{server.port}/"
    server.shutdown()
    thread.join()
    server.server_close()


@pytest.fixture(scope="module")
def phone(chromium):
    page = chromium.new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    yield page
    page.close()


class Editor:
    """The editor as a person uses it."""

    def __init__(self, page):
        self.page = page

    def open(self, notation=None, **options):
        koan = notation and koan_to_json(parse_koan(notation))
        self.page.evaluate("options => { mount(options); }", {"koan": koan, **options})
        self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=not name.endswith(":"))

    def tap(self, *names):
        for name in names:
            self.button(name).tap(force=True)
            self.settle()

    def settle(self):
        self.page.evaluate("settled()")

    def saves(self):
        return [[koan_notation(koan_from_json(koan)) for koan in koans] for koans in self.page.evaluate("saves")]

    def save(self):
        self.tap("Save")
        [notation] = self.saves()[-1]
        return notation

    def focused(self):
        return self.page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


@pytest.fixture
def editor(phone, address):
    if phone.url != address:
        phone.goto(address)
    phone.evaluate("reset()")
    yield Editor(phone)
    assert phone.evaluate("problems") == []


def test_a_colour_a_size_and_a_pose_each_take_two_taps(editor):
    editor.open("r1, g3/y2, b2")
    editor.tap("Piece 3:", "blue")
    assert editor.save() == "r1, g3/b2, b2"
    editor.tap("Piece 1:", "large")
    assert editor.save() == "r3, g3/b2, b2"
    editor.tap("Piece 4:", "flat")
    assert editor.save() == "r3, g3/b2, flat b2"


def test_a_piece_is_chosen_by_tapping_it_in_the_drawing(editor):
    editor.open("r1, b3")
    editor.page.locator('.koan-side [data-piece="1"]').first.tap()
    expect(editor.page.get_by_role("status")).to_have_text("Piece 2: large blue, upright.")
    expect(editor.button("Piece 2:")).to_have_attribute("aria-pressed", "true")


def test_a_koan_is_built_from_nothing(editor):
    editor.open()
    editor.tap("Save")
    expect(editor.page.get_by_role("alert")).to_have_text("A koan needs at least one piece; add one.")
    editor.tap("Add a piece", "green", "large", "Add a piece", "yellow", "small", "Place", "Stack on…", "Piece 1:")
    editor.tap("Add a piece", "red", "Place", "Hook on…", "Piece 1:")
    editor.tap("Add a piece", "blue", "large", "Place", "Point at…", "Piece 1:", "Touch…", "Piece 1:")
    assert editor.save() == "g3/y1^r1, flat b3; 1 touches 4, 4 points at 1"


def test_nesting_leaning_removing_and_undoing(editor):
    editor.open("r1, b3, flat g3, y2")
    editor.tap("Place", "Nest with…", "Piece 2:", "Piece 4:", "Lean on…", "Piece 3:")
    assert editor.save() == "r1/b3, flat g3, y2 leans on 3"
    editor.tap("Piece 3:", "Remove")
    assert editor.save() == "r1/b3, flat y2"
    editor.tap("Undo", "Undo", "Undo")
    assert editor.save() == "r1, b3, flat g3, y2"
    expect(editor.button("Undo")).to_be_disabled()


def test_turning_and_sliding_follow_the_plan(editor):
    editor.open("flat r1 points at b3")
    editor.tap("Move", "Turn 90° clockwise")
    assert editor.save() == "flat r1, b3"

    def offset():
        first, second = (editor.page.locator(f'.koan-plan [data-piece="{i}"]').first.bounding_box() for i in "01")
        return (first["x"] - second["x"]) / second["width"], (first["y"] - second["y"]) / second["height"]

    before = offset()
    editor.tap("Slide away")
    after = offset()
    assert after[0] == pytest.approx(before[0], abs=0.04)
    assert after[1] < before[1] - 0.08


def test_facts_are_overruled_and_restored(editor):
    editor.open("r1, b3")
    editor.tap("Facts")
    editor.page.get_by_label("Fact to overrule").select_option("points_at")
    editor.tap("Piece 1 points at piece 2", "On the table")
    expect(editor.page.get_by_role("status")).to_contain_text("Overruled: 1 is off the table; 1 points at 2.")
    assert editor.save() == "r1, b3 but 1 not grounded, 1 points at 2"
    editor.tap("Clear overrules")
    assert editor.save() == "r1, b3"


def test_a_split_saves_two_koans_but_will_not_part_a_stack(editor):
    editor.open("g3/r1, b2")
    editor.tap("Place", "Split koan…", "Piece 1:", "Save as two koans")
    expect(editor.page.get_by_role("alert")).to_contain_text("Pieces 2 and 1 are built together")
    editor.tap("Piece 2:", "Save as two koans")
    assert editor.saves() == [["b2", "g3/r1"]]


def test_typed_notation_is_kept_through_an_error_and_used_on_saving(editor):
    editor.open()
    box = editor.page.get_by_label("Koan notation")
    box.fill("r1 b2")
    box.press("Enter")
    expect(editor.page.get_by_role("alert")).to_contain_text("'b2' at character 4")
    expect(box).to_have_value("r1 b2")
    expect(box).to_be_focused()
    box.fill("r1 on b2")
    assert editor.save() == "r1 on b2"


def test_a_press_that_spans_an_answer_from_the_server_still_counts(editor):
    editor.open("r1")
    editor.page.evaluate("() => { window.network = new Promise((resolve) => { window.resume = resolve; }); }")
    editor.button("green").click()
    editor.button("large").hover()
    editor.page.mouse.down()
    editor.page.evaluate("resume()")
    editor.settle()
    editor.page.mouse.up()
    assert editor.save() == "g3"


def test_taps_on_a_slow_network_are_all_kept_and_a_double_tap_saves_once(editor):
    editor.open("r1, b3")
    editor.page.evaluate("() => { window.network = new Promise((resolve) => { window.resume = resolve; }); }")
    for name in ("green", "Piece 2:", "small", "Save", "Save"):
        editor.button(name).tap(force=True)
    editor.page.evaluate("resume()")
    editor.settle()
    assert editor.saves() == [["g1, b1"]]


def test_nothing_is_saved_behind_a_tap_that_is_then_refused(editor):
    editor.open("r1")
    editor.page.evaluate("() => { window.network = new Promise((resolve) => { window.resume = resolve; }); }")
    for name in ("weird", "Save"):
        editor.button(name).tap(force=True)
    editor.page.evaluate("resume()")
    expect(editor.page.get_by_role("alert")).to_contain_text("A weird piece needs another")
    editor.settle()
    assert editor.saves() == []


def test_failures_are_shown_and_lose_nothing(editor):
    editor.page.evaluate("window.offline = true")
    editor.open("r1")
    expect(editor.page.get_by_role("alert")).to_have_text("The server did not answer; try again.")
    editor.page.evaluate("window.offline = false; window.refusal = 'The disk is full; free some space.'")
    editor.tap("Try again", "blue", "Save")
    expect(editor.page.get_by_role("alert")).to_have_text("The disk is full; free some space.")
    editor.page.evaluate("window.refusal = null")
    assert editor.save() == "b1"
    editor.tap("Cancel")
    assert editor.page.evaluate("window.cancelled") is True


def test_the_keyboard_alone_is_enough_and_focus_is_never_lost(editor):
    editor.open("r1, b3")

    def press(name):
        for _ in range(30):
            if editor.focused() == name:
                editor.page.keyboard.press("Enter")
                return editor.settle()
            editor.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reached {name}")

    press("green")
    assert editor.focused() == "green"
    press("Place")
    press("Hook on…")
    assert editor.focused() == "Piece 1: small green"
    editor.page.keyboard.press("Escape")
    expect(editor.page.get_by_role("status")).to_have_text("Piece 1: small green, upright.")
    press("Stack on…")
    press("Piece 2: large blue")
    expect(editor.page.get_by_role("status")).to_have_text("Piece 1: small green, upright, stacked on 2.")
    press("Save")
    assert editor.saves() == [["g1 on b3"]]


@pytest.mark.parametrize("colours", [list(Colour)[:4], list(Colour)], ids=["classic", "ten colours"])
def test_every_control_is_big_enough_and_on_the_screen(editor, colours):
    editor.open("g3/y2/r1, flat b2 points at 1, r3", colours=colours)
    for tab in ("Piece", "Place", "Move", "Facts", "Text"):
        editor.tap(tab)
        boxes = editor.page.locator("button, input, select").evaluate_all(
            "nodes => nodes.map((node) => ({...node.getBoundingClientRect().toJSON(),"
            " clipped: node.matches('button') && node.scrollWidth > node.clientWidth}))"
        )
        assert len(boxes) > 12
        for box in boxes:
            assert min(box["width"], box["height"]) >= 44
            assert 0 <= box["left"] < box["right"] <= 360
            assert 150 <= box["top"] < box["bottom"] <= 640
            assert not box["clipped"]
