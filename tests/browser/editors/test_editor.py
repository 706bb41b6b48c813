"""The koan editor in Chromium, on a phone-sized screen, against a real server with a strict content policy."""

import math
import threading
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest
from flask import Flask, Response
from playwright.sync_api import expect
from werkzeug.serving import make_server

import companion.web.routes.editor
from companion.service.limits import Limits
from companion.web.http.errors import handle_errors
from companion.web.http.limits import Throttle
from koan.geometry.claims import overruled
from koan.geometry.stability import CLASH_MM, clash_mm
from koan.notation import koan_notation, parse_koan
from koan.serial import koan_from_json, koan_to_json
from koan.words import Colour
from tests.browser.fingers import Fingers

PAGE = """<!doctype html><html lang="en"><title>Editor</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="/host.css">
<link rel="stylesheet" href="/static/theme.css"><link rel="stylesheet" href="/static/editor/editor.css">
<link rel="stylesheet" href="/host.css"><dialog><main></main></dialog><script type="module" src="/host.js"></script>"""
STYLE = "dialog { width: 100%; max-width: none; max-height: none; padding: 0; border: 0; } main { height: 100dvh; }"
SCRIPT = """
import { mountEditor } from "/static/editor/editor.js";
async function post(url, body) {
  await window.network;
  if (window.offline) throw new Error("The server did not answer; try again.");
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { reply: answer });
  return answer;
}
window.reset = () => Object.assign(window, {
  saves: [], problems: [], network: null, offline: false, refusal: null, cancelled: false,
});
for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(type, (event) => problems.push(`${type}: ${event.message ?? event.reason ?? event.blockedURI}`));
}
document.querySelector("dialog").showModal();
window.mount = (options) => {
  window.editor?.destroy();
  window.editor = mountEditor(document.querySelector("main"), { ...defaults, ...options });
};
const defaults = {
  post,
  onSave: async (koans) => {
    if (window.refusal) throw new Error(window.refusal);
    window.saves.push(koans);
  },
  onCancel: () => { window.cancelled = true; },
};
"""


@pytest.fixture(scope="module")
def address():
    app = Flask(__name__, static_folder=Path(companion.web.__file__).parent / "static")
    app.register_blueprint(companion.web.routes.editor.blueprint)
    handle_errors(app)
    app.throttle = Throttle()
    app.services = SimpleNamespace(limits=Limits())
    policy = {"Content-Security-Policy": "default-src 'self'"}
    app.add_url_rule("/", "page", lambda: Response(PAGE, headers=policy))
    app.add_url_rule("/host.js", "script", lambda: Response(SCRIPT, mimetype="text/javascript"))
    app.add_url_rule("/host.css", "style", lambda: Response(STYLE, mimetype="text/css"))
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


class Editor(Fingers):
    """The editor as a person uses it."""

    def open(self, notation=None, **options):
        koan = notation and koan_to_json(parse_koan(notation))
        self.page.evaluate("options => mount(options)", {"koan": koan, **options})
        self.settle()
        self.gestures = 0

    def saves(self):
        return [[koan_notation(koan_from_json(koan)) for koan in koans] for koans in self.page.evaluate("saves")]

    def built(self):
        """Saves, and gives the koan, which must be one that could stand on a table just as its facts say."""
        self.page.evaluate("saves.length = 0")
        self.press("Save")
        assert self.page.locator(".editor-error").inner_text() == ""
        [[data]] = self.page.evaluate("saves")
        koan = koan_from_json(data)
        assert all(clash_mm(a, b) <= CLASH_MM for a, b in combinations(koan.solids, 2))
        return koan

    def save(self):
        return koan_notation(self.built())

    def hold_up_the_network(self):
        self.page.evaluate("() => { window.network = new Promise((resolve) => { window.resume = resolve; }); }")
        self.waits = False

    def resume(self):
        self.page.evaluate("resume()")
        self.waits = True
        self.settle()

    def text(self, part):
        return self.page.locator(f".editor-{part}")

    def focused(self):
        return self.page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")

    def put(self, kind, place):
        self.drag(self.tray(kind), place)


@pytest.fixture
def editor(phone, address):
    if phone.url != address:
        phone.goto(address)
    phone.evaluate("reset()")
    yield Editor(phone)
    assert phone.evaluate("problems") == []


def one_piece(it):
    it.press("Add a small red")


def three_apart(it):
    it.press("Add a small red", "Add a medium green", "Add a large blue")


def tree(it):
    it.put("large green", it.table())
    it.put("medium yellow", it.piece(0))
    it.put("small red", it.piece(1))


def nest(it):
    it.put("small red", it.table())
    it.put("large blue", it.piece(0))


def tipped_over(it):
    it.put("medium yellow", it.table())
    it.tap(it.piece(0))


def touching(it):
    it.put("large red", it.table(0.35))
    it.put("large blue", it.piece(0, 1.4))


def pointing(it):
    it.put("large blue", it.table(0.75))
    it.put("small red", it.table(0.25))
    it.drag(it.handle(), it.piece(0, 0.5, 0.8))


def points_together(it):
    it.put("medium red", it.table(0.3, 0.5))
    it.tap(it.piece(0))
    it.put("medium green", it.table(0.8, 0.45))
    it.drag(it.handle(), it.spot("tip 0"))
    it.put("medium blue", it.table(0.45, 0.85))
    it.drag(it.handle(), it.spot("tip 0"))


SIMPLE = {
    one_piece: "r1",
    three_apart: "r1, g2, b3",
    tree: "g3/y2/r1",
    nest: "r1/b3",
    tipped_over: "flat y2",
    touching: "r3, b3; 1 touches 2",
    pointing: "b3, flat r1; 2 points at 1",
    points_together: "flat r2, flat g2, flat b2; 1 touches 2 3, 2 touches 3",
}


def test_eight_simple_koans_take_at_most_two_gestures_a_piece(editor):
    total = 0
    for build, notation in SIMPLE.items():
        editor.open()
        build(editor)
        total += (gestures := editor.gestures)
        koan = editor.built()
        assert koan_notation(koan) == notation
        assert gestures <= 2 * len(koan)
    assert total == 22
    assert all(math.dist(a.tip, b.tip) < 1 for a, b in combinations(koan.solids, 2))


def hooked(it):
    it.put("large red", it.table())
    it.put("medium blue", it.piece(0))
    it.drag(it.handle(), it.table(0.9, 0.3))


def leaning(it):
    it.put("large red", it.table(0.35))
    it.put("large blue", it.piece(0, 0.95, 0.6))


def capped(it):
    it.put("small red", it.table(0.4))
    it.tap(it.piece(0))
    it.put("large green", it.spot("tip 0"))


def cocked(it):
    it.put("large red", it.table(0.35))
    it.press("Add pieces flat")
    it.put("medium blue", it.piece(0, 0.8, 0.7))


def bridge(it):
    it.put("medium red", it.table(0.35))
    it.put("medium green", it.piece(0, 1.8))
    it.press("Add pieces flat")
    it.put("large blue", it.spot("bridge 0 1"))


def lying_stack(it):
    it.press("Add pieces flat")
    it.put("medium red", it.table())
    it.put("medium blue", it.piece(0, 0.4, 0.5))


def leaning_together(it):
    it.put("large red", it.table(0.25))
    it.put("medium green", it.table(0.75))
    it.drag(it.handle(), it.spot("tip 0"))
    it.put("large blue", it.spot("tip 0"))


ODD = {
    hooked: "r3^b2",
    leaning: "r3, b3 leans on 1; 2 points at 1",
    capped: "flat r1, g3 leans on 1; 1 points at 2",
    cocked: "r3, b2 leans on 1",
    bridge: "r2, g2, flat b3 bridges 1 2",
    lying_stack: "flat r2/b2",
    leaning_together: "r3, g2, b3 leans with 1 2",
}


@pytest.mark.parametrize("build", ODD, ids=lambda build: build.__name__)
def test_koans_that_rest_in_other_ways_take_no_more(editor, build):
    editor.open()
    build(editor)
    gestures, koan = editor.gestures, editor.built()
    assert koan_notation(koan) == ODD[build]
    assert gestures <= 2 * len(koan)
    assert overruled(koan) == []
    assert (koan.solids[-1].tip[2] < 1 and koan.pieces[-1].orientation == "weird") == (build is cocked)


def test_a_whole_stack_leans_by_a_drag_or_by_taps_and_can_be_pulled_away(editor):
    def poses():
        koan = editor.built()
        assert overruled(koan) == []
        return [(piece.orientation, piece.stacked_on) for piece in koan][1:], bool(koan.pieces[0].touches)

    leaning = [("weird", None), ("weird", 1)], True
    editor.open()
    editor.put("large red", editor.table(0.3))
    editor.put("medium green", editor.table(0.8))
    editor.put("medium blue", editor.piece(1))
    editor.tap(editor.piece(2))
    editor.drag(editor.piece(2, 0.4, 0.5), editor.piece(0, 0.75, 0.7))
    assert poses() == leaning
    editor.drag(editor.piece(2, 0.5, 0.5), editor.table(0.75, 0.9))
    assert poses() == ([("flat", None), ("flat", 1)], False)
    editor.open("r3, g2/b2")
    editor.press("Piece 2:", "Place", "Lean on…", "Piece 1:")
    assert poses() == leaning


@pytest.mark.parametrize(
    ("before", "taps", "after"),
    [
        ("r1, b3", ["Stack on…", "Piece 2:"], "r1 on b3"),
        ("r1, b3", ["Nest with…", "Piece 2:"], "r1/b3"),
        ("r1, b3", ["Hook on…", "Piece 2:"], "r1 hooked on b3"),
        ("r2, flat b3", ["Lean on…", "Piece 2:"], "r2 leans on 2, flat b3"),
        ("r1, b3", ["Point at…", "Piece 2:", "Touch…", "Piece 2:"], "flat r1, b3; 1 touches 2, 1 points at 2"),
        ("r1, flat b3", ["Tip to tip…", "Piece 2:"], "flat r1, flat b3; 1 touches 2, 1 points at 2, 2 points at 1"),
        ("r2, b3", ["Lean tip down…", "Piece 2:"], "r2 leans on 2, b3"),
        ("r2, b3", ["Lean together…", "Piece 2:"], "r2, b3 leans with 1"),
        ("r3, flat b1", ["Cap…", "Piece 2:"], "r3 leans on 2, flat b1; 2 points at 1"),
        ("r3, flat b2, flat g2", ["Bridge…", "Piece 2:", "Piece 3:"], "r3 bridges 2 3, flat b2, flat g2"),
        ("r1/b3", ["Set apart"], "r1, b3"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_taps_alone_can_place_a_piece_in_every_way(editor, before, taps, after):
    editor.open(before)
    editor.press("Place", *taps)
    assert editor.save().removeprefix("flat " * ("bridges" in after)) == after


def test_a_piece_follows_the_finger_and_lands_while_the_server_is_silent(editor):
    editor.open()
    editor.hold_up_the_network()
    for place in (editor.table(0.3), editor.table(0.7, 0.5)):
        editor.hold(editor.tray("large green"), place)
        assert math.dist(editor.piece(0), place) < 12
        editor.touch("Cancel")
        expect(editor.page.locator("[data-piece]")).to_have_count(0)
    editor.put("large green", editor.table())
    editor.hold(editor.tray("small red"), editor.piece(0))
    expect(editor.text("hint")).to_have_text("Stack on the large green")
    editor.lift()
    editor.press("Add a small blue", "Undo", "Save", "Save")
    assert editor.saves() == []
    editor.resume()
    assert editor.saves() == [["g3/r1"]]


def test_dragging_parts_a_stack_moves_it_whole_and_off_the_table_removes(editor):
    editor.open("g3/y2/r1, b1")
    editor.press("Add")
    editor.drag(editor.piece(3), editor.tray("small red"))
    editor.drag(editor.piece(0, 0.5, 0.85), editor.table(0.25, 0.8))
    assert editor.save() == "g3/y2/r1"
    editor.drag(editor.piece(1, 0.5, 0.8), editor.table(0.8, 0.7))
    assert editor.save() == "g3, y2/r1"
    editor.drag(editor.piece(1, 0.5, 0.8), editor.tray("small red"))
    assert editor.save() == "g3"
    editor.press(*["Undo"] * 4)
    assert editor.save() == "g3/y2/r1, b1"
    expect(editor.page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_touch_or_a_ray_is_kept_or_else_its_loss_is_told(editor):
    editor.open()
    touching(editor)
    editor.put("large red", editor.piece(0))
    editor.put("large blue", editor.piece(1))
    assert editor.built().pieces[0].touches >= {1, 2}
    expect(editor.text("lost")).to_be_empty()
    editor.open("flat r1 points at b3")
    editor.press("Add")
    editor.tap(editor.piece(1))
    assert editor.save() == "flat r1, flat b3; 1 points at 2"
    editor.page.evaluate("saves.length = 0")
    editor.hold_up_the_network()
    editor.tap(editor.piece(0, 0.5, 0.5))
    editor.press("Save")
    editor.resume()
    expect(editor.text("lost")).to_have_text("The small red no longer points at the large blue.")
    assert editor.saves() == []


def test_in_a_photographed_koan_a_colour_a_size_and_a_pose_each_take_two_taps(editor):
    editor.open("r1, g3/y2, b2", bearing=0)
    editor.tap(editor.piece(0))
    editor.tap(editor.piece(2))
    expect(editor.text("status")).to_have_text("The medium yellow is upright, stacked on the large green.")
    editor.press("blue")
    assert editor.save() == "r1, g3/b2, b2"
    editor.press("Piece 1:", "large")
    assert editor.save() == "r3, g3/b2, b2"
    editor.press("Piece 4:", "flat")
    assert editor.save() == "r3, g3/b2, flat b2"


def test_facts_are_overruled_and_restored(editor):
    editor.open("r1, b3", bearing=0)
    editor.press("Facts")
    editor.page.get_by_label("Fact to overrule").select_option("points_at")
    editor.press("Piece 1 points at piece 2", "On the table")
    expect(editor.text("hint")).to_have_text("Overruled: 1 is off the table; 1 points at 2.")
    assert editor.save() == "r1, b3 but 1 not grounded, 1 points at 2"
    editor.press("Clear overrules")
    assert editor.save() == "r1, b3"


def test_directions_and_distances_are_listed_and_follow_the_koan(editor):
    editor.open("r1, b3")
    editor.press("Facts", "Directions, distances")
    expect(editor.text("space")).to_have_text("1 and 2 point the same way: up.")
    expect(editor.text("number")).to_have_count(2)
    editor.page.keyboard.press("t")
    expect(editor.text("space")).to_have_text("There are none to list.")


def test_every_piece_has_its_letter_and_a_number_only_if_a_text_gives_it(editor):
    editor.open("r1, g2, g2")
    assert sorted(editor.page.locator(".editor-table text").all_text_contents()) == ["G", "G", "R"]
    editor.press("Piece 3:")
    expect(editor.text("status")).to_have_text("The medium green #3 is upright.")
    expect(editor.text("number")).to_have_text(["#3"])


def test_pieces_that_the_set_lacks_are_refused(editor):
    editor.open(colours=["red", "green"], copies=1)
    expect(editor.page.locator(".editor-tray button")).to_have_count(6)
    box = editor.page.get_by_label("Koan notation")
    expect(box).to_have_count(0)
    editor.press("Text")
    box.fill("r1, b1")
    editor.press("Save")
    expect(editor.text("error")).to_have_text("This table’s set has no blue pieces; use red, green.")
    editor.press("Add", "Add a small red", "Add a small green")
    editor.put("small red", editor.table(0.1))
    expect(editor.text("error")).to_contain_text("only 1 of the small red")
    editor.press("Change", "red")
    expect(editor.text("error")).to_contain_text("only 1 of the small red")
    assert editor.save() == "r1, g1"


def test_a_split_saves_two_koans_but_will_not_part_a_stack(editor):
    editor.open("g3/r1, b2")
    editor.press("Move", "Split koan…", "Piece 1:", "Save as two koans")
    expect(editor.text("error")).to_contain_text("Pieces 2 and 1 are built together")
    editor.press("Piece 2:", "Save as two koans")
    assert editor.saves() == [["b2", "g3/r1"]]


def test_escape_and_cancel_ask_before_they_drop_work(editor):
    editor.open("r1")
    editor.page.keyboard.press("Escape")
    assert editor.page.evaluate("cancelled")
    editor.page.evaluate("reset()")
    editor.press("blue")
    for _ in range(3):
        editor.page.keyboard.press("Escape")
    assert editor.focused() == "Keep it"
    editor.press("Keep it", "Cancel")
    assert not editor.page.evaluate("cancelled")
    editor.press("Drop it")
    assert editor.page.evaluate("cancelled")


def test_typed_notation_is_kept_through_an_error_and_used_on_saving(editor):
    editor.open()
    editor.press("Save")
    expect(editor.text("error")).to_have_text("A koan needs at least one piece; add one.")
    editor.press("Text")
    box = editor.page.get_by_label("Koan notation")
    box.fill("r1 b2")
    box.press("Enter")
    expect(editor.text("error")).to_contain_text("'b2' at character 4")
    expect(box).to_have_value("r1 b2")
    expect(box).to_be_focused()
    box.fill("r1 on b2")
    assert editor.save() == "r1 on b2"


def test_a_press_that_spans_an_answer_from_the_server_still_counts(editor):
    editor.open("r1")
    editor.hold_up_the_network()
    editor.press("green")
    editor.page.get_by_role("button", name="large").hover()
    editor.page.mouse.down()
    editor.resume()
    editor.page.mouse.up()
    assert editor.save() == "g3"


def test_nothing_is_saved_behind_a_tap_that_is_then_refused(editor):
    editor.open("r1")
    editor.hold_up_the_network()
    editor.press("weird", "Save")
    editor.resume()
    expect(editor.text("error")).to_contain_text("A weird piece needs another")
    assert editor.saves() == []


def test_failures_are_shown_and_lose_nothing(editor):
    editor.page.evaluate("window.offline = true")
    editor.open("r1")
    expect(editor.text("error")).to_have_text("The server did not answer; try again.")
    editor.page.evaluate("window.offline = false")
    editor.press("Try again")
    editor.page.evaluate("window.offline = true")
    editor.press("Add", "Add a large blue", "Add a small green", "Save")
    expect(editor.page.locator("[data-piece]")).to_have_count(3)
    editor.page.evaluate("window.offline = false; window.refusal = 'The disk is full; free some space.'")
    editor.press("Save")
    expect(editor.text("error")).to_have_text("The disk is full; free some space.")
    editor.page.evaluate("window.refusal = null")
    assert editor.save() == "r1, b3, g1"


def test_the_keyboard_alone_is_enough_and_focus_is_never_lost(editor):
    editor.open()

    def keys(*names):
        for name in names:
            editor.page.keyboard.press(name)
            editor.settle()

    def press(name, way="Tab"):
        for _ in range(40):
            if editor.focused() == name:
                return keys("Enter")
            editor.page.keyboard.press(way)
        raise AssertionError(f"Tab never reached {name}")

    press("Add a small red")
    press("Add a large red")
    keys("ArrowLeft", "ArrowLeft", "ArrowLeft")
    expect(editor.text("status")).to_have_text("The large red is upright, touching the small red.")
    press("Add a small yellow")
    keys("t", "]")
    expect(editor.text("status")).to_contain_text("The small yellow is flat")
    keys("Delete", "n")
    press("Place", "Shift+Tab")
    press("Hook on…")
    assert editor.focused() == "Piece 1: small red"
    keys("Escape")
    press("Stack on…")
    press("Piece 2: large red")
    press("Save", "Shift+Tab")
    assert editor.saves() == [["r1 on r3"]]


@pytest.mark.parametrize("colours", [list(Colour)[:4], list(Colour)], ids=["classic", "ten colours"])
def test_every_control_is_big_enough_and_on_the_screen_and_the_table_has_the_rest(editor, colours):
    editor.open("g3/y2/r1, flat b2 points at 1, r3", colours=colours)
    for tab in ("Add", "Change", "Place", "Move", "Facts", "Text"):
        editor.press(tab)
        boxes = editor.page.locator("button, input, select").evaluate_all(
            "nodes => nodes.map((node) => ({...node.getBoundingClientRect().toJSON(),"
            " scrolls: Boolean(node.closest('.editor-scrolls')),"
            " clipped: node.matches(':not(.editor-tray) > * > button') && node.scrollWidth > node.clientWidth}))"
        )
        assert len(boxes) > 12
        for box in boxes:
            assert min(box["width"], box["height"]) >= 44
            assert 0 <= box["left"] < box["right"] <= (math.inf if box["scrolls"] else 360)
            assert 0 <= box["top"] < box["bottom"] <= 640
            assert not box["clipped"]
        assert editor.box(".editor-stage")["height"] > 235
