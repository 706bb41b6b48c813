"""The graph editor, in real Chromium, by touch, mouse and keyboard."""

from playwright.sync_api import expect

from koan.graphs import graph_from_json, parse_graph

OPEN = """graph => { import("/static/graphs/editor.js").then(it => { window.result = it.editGraph({ graph }) }) }"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def centre(page, name):
    box = button(page, name).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def shows(page, notation):
    expect(page.get_by_label("Notation")).to_have_value(notation)
    expect(page.locator(".graph-tools")).to_have_attribute("aria-busy", "false")


def test_a_graph_is_built_and_changed_by_touch(open_browser, serve):
    page = open_browser(f"{serve()}/graphs")
    for name in ("Add a circle", "Add a square", "circle 1", "square 2", "square 2", "Loop"):
        button(page, name).tap()
    shows(page, "c1>s2>s2")
    page.locator(".graph-canvas").tap(position={"x": 50, "y": 280})
    shows(page, "c1>s2>s2, s3")
    button(page, "square 3").tap()
    button(page, "Make it a triangle").tap()
    shows(page, "c1>s2>s2, t3")
    page.touchscreen.tap(*centre(page, "arrow from circle 1 to square 2"))
    button(page, "Reverse").tap()
    shows(page, "s2>s2>c1, t3")
    button(page, "circle 1").tap()
    button(page, "Remove").tap()
    shows(page, "s1>s1, t2")
    button(page, "Undo").tap()
    shows(page, "s2>s2>c1, t3")
    with page.expect_download() as download:
        page.get_by_role("link", name="Get SVG").tap()
    assert download.value.path().read_text(encoding="utf-8").count("data-node") == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_dialog_takes_drags_keys_and_notation_and_refuses_too_much(open_browser, serve):
    page = open_browser(f"{serve()}/start", viewport={"width": 1100, "height": 800})
    page.evaluate(OPEN, {"nodes": ["circle", "triangle"], "arrows": []})
    shows(page, "c1, t2")
    page.mouse.move(*centre(page, "circle 1"))
    page.mouse.down()
    page.mouse.move(*centre(page, "triangle 2"), steps=3)
    page.mouse.up()
    shows(page, "c1>t2")
    button(page, "triangle 2").press("Enter")
    button(page, "circle 1").press("Enter")
    shows(page, "c1>t2>c1")
    button(page, "arrow from circle 1 to triangle 2").press("Enter")
    page.keyboard.press("Delete")
    shows(page, "t2>c1")

    page.get_by_label("Notation").fill(", ".join(f"c{number}" for number in range(1, 13)))
    page.keyboard.press("Enter")
    expect(button(page, "circle 12")).to_be_visible()
    button(page, "Add a square").click()
    expect(page.locator(".graph-error")).to_contain_text("at most 12 nodes")
    page.get_by_label("Notation").fill("c1>")
    button(page, "Save").click()
    expect(page.locator(".graph-error")).to_contain_text("a node at each end")
    page.get_by_label("Notation").fill("s <> t, t > t")
    button(page, "Save").click()
    assert graph_from_json(page.evaluate("window.result")) == parse_graph("s1>t2>t2>s1")

    page.evaluate(OPEN, None)
    button(page, "Save").click()
    expect(page.locator(".graph-error")).to_contain_text("at least one node")
    button(page, "Cancel").click()
    assert page.evaluate("window.result") is None
    expect(page.locator(".graph-editor")).to_have_count(0)
