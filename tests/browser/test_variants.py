"""Graph Zendo, asynchronous play and the app as master, in real Chromium with a browser for each person."""

import re

from PIL import Image
from playwright.sync_api import expect

from tests.browser.people import apps_rule, build, button, guess, holding, join, mark, open_table, press, verdict
from tests.game.playing import reading
from tests.web.scripted import picture

TV = {"viewport": {"width": 1280, "height": 720}}


def answer(master, finding):
    expect(master.locator("#task")).to_contain_text(finding)
    press(master, "Give this answer")


def ask(student, notation):
    build(student, notation)
    press(student, "Ask for a ruling")


def test_a_free_round_of_graph_zendo(serve, open_browser):
    rule = "a circle points at a square"
    master = open_browser(f"{serve()}/start")
    door = open_table(master, rule, "Free mode", graphs=True)
    first, second = (join(open_browser(door), name) for name in ("Student 1", "Student 2"))
    screen = open_browser(f"{door}/screen", **TV)
    audience = (first, second, screen)
    for notation, stone in (("c1>s2", "true"), ("s1>t2", "false")):
        build(master, notation)
        mark(master, stone)

    for name in ("Build a graph", "Add a circle", "Cancel"):
        press(first, name)
    press(first, "Drop it")
    expect(first.locator("dialog[open]")).to_have_count(0)
    ask(first, "t1>c2>s3")
    ask(second, "s1>c2, c2>c2")
    for page in audience:
        expect(page.locator("#asked .caption")).to_have_text(
            [re.compile("Graph 3 .*Student 1"), re.compile("Graph 4 .*Student 2")]
        )
        expect(page.locator("#asked .dot")).to_have_count(2)
    expect(verdict(master)).to_have_text("true")
    with holding(master) as peek:
        expect(peek).to_contain_text("This graph is true")
    mark(master, "true")
    expect(master.locator("#current")).to_contain_text("Graph 4, from Student 2")
    mark(master, "false")
    for page in audience:
        expect(page.locator("#koans .side.white")).to_contain_text("Graph 3 🎯")
        expect(page.locator("#koans .side.black")).to_contain_text("Graph 4 ❌")
        expect(page.locator("#asked .dot")).to_have_count(0)
        assert rule not in page.content()

    guess(second, "there is a circle")
    answer(master, "Graph 4 on the table disproves it")
    expect(second.locator("#task")).to_contain_text("Graph 4 is false, and your guess says true.")
    guess(first, "an arrow ends at a square")
    answer(master, "needs a new graph")
    expect(master.locator("#current")).to_contain_text("this disproves the guess")
    mark(master, "false")
    expect(screen.locator("#guesses")).to_contain_text("disproved by graph 5, built for it")
    guess(second, "some square is pointed at by a circle")
    answer(master, "the same rule")
    for page in audience:
        expect(page.locator("#status")).to_contain_text("Student 2 is enlightened")
        expect(page.locator("#status")).to_contain_text(rule)


def test_a_latecomer_wins_an_asynchronous_round_after_the_first_winner(serve, open_browser, tmp_path):
    rule = "it has a red piece"
    master = open_browser(f"{serve()}/start")
    door = open_table(master, rule, "Play over days")
    for notation, stone in (("r1", "white"), ("b1", "black")):
        build(master, notation)
        mark(master, stone)
    first = join(open_browser(door), "Student 1")
    ask(first, "r3, r2")
    expect(master.locator("#current")).to_contain_text("Koan 3, from Student 1")
    mark(master, "white")
    guess(first, "every piece is red")
    answer(master, "needs a new koan")
    expect(master.locator("#current")).to_contain_text("Build this")
    mark(master, "white")
    guess(first, "some piece is red")
    answer(master, "the same rule")
    expect(first.locator("#task")).to_contain_text(rule)

    late = join(open_browser(door), "Student 2")
    expect(late.locator("#status")).to_contain_text("Found by Student 1. The round is still open.")
    expect(late.locator("#guesses .sign")).to_have_text(["☀️", "⛅"])
    assert not any(secret in late.content() for secret in (rule, "every piece is red", "some piece is red"))
    guess(late, "it has a small piece")
    answer(master, "Koan 2 on the table disproves it")
    expect(first.locator("#guesses .sign").first).to_have_text("☁️")
    assert "it has a small piece" not in first.content()

    press(late, "Use another device")
    expect(late.get_by_label("The link")).to_have_value(re.compile("#"))
    laptop = open_browser(late.get_by_label("The link").input_value(), **TV)
    press(laptop, "Move my seat here")
    laptop.wait_for_url("**/student")
    expect(laptop.locator("#guesses")).to_contain_text("it has a small piece")
    late.wait_for_url(door)
    guess(laptop, "at least one piece is red")
    answer(master, "the same rule")
    expect(laptop.locator("#task")).to_contain_text(rule)
    expect(first.locator("#status")).to_contain_text("Found by Student 1, Student 2.")

    laptop.get_by_role("link", name="Copy for a forum").click()
    expect(laptop.get_by_label("The post")).to_have_value(
        re.compile("Solved by Student 1, Student 2. The round is open")
    )
    assert rule not in laptop.content()
    with laptop.expect_download() as download:
        press(laptop, "Save one picture of all koans")
    download.value.save_as(tmp_path / "koans.png")
    with Image.open(tmp_path / "koans.png") as sheet:
        assert any(red > 150 > 2 * green for _, (red, green, _) in sheet.convert("RGB").getcolors(10**6))


def test_a_student_plays_the_app_with_a_photo_and_the_menus(serve, open_browser, reader, store):
    page = open_browser(f"{serve()}/start")
    press(page, "Start playing")
    page.wait_for_url("**/student")
    rule = apps_rule(store, page)

    reader.will_see(reading("y2, b1", "g2, b1"))
    with page.expect_file_chooser() as chooser:
        press(page, "Photo")
    chooser.value.set_files({"name": "koan.jpg", "mimeType": "image/jpeg", "buffer": picture()})
    expect(page.locator("#task")).to_contain_text("Is the medium piece yellow or green?")
    expect(button(page, "Mondo")).to_have_count(0)
    press(page, "Green")
    press(page, "Mondo")
    press(page, "White")
    expect(page.locator("#reveal")).to_contain_text("You said white")

    page.locator("#koans .tile", has_text="Koan 3").click()
    press(page, "Build one like it")
    press(page, "Test it")
    expect(page.locator("#reveal")).to_contain_text("Koan 4 is")
    expect(page.locator("#reveal .drawing")).to_have_attribute("alt", "Drawing: medium green, small blue")

    press(page, "Guess the rule")
    page.get_by_text("Put it together from menus").click()
    page.get_by_label("Kind of rule", exact=True).select_option(label="How many pieces")
    page.get_by_label("Kind of rule, word 2").select_option("exactly")
    page.get_by_label("Kind of rule, word 3").select_option("7")
    expect(page.locator("dialog[open] .rule")).to_contain_text("exactly 7 pieces")
    press(page, "Yes, that is my guess")
    expect(page.locator("#task")).to_contain_text("Not the rule")

    assert rule not in page.content()
    press(page, "Give up")
    press(page, "Yes")
    expect(page.locator("#status")).to_contain_text(rule)
    press(page, "Play another round")
    expect(page.locator("#status")).to_contain_text("Round 2")


def test_a_student_asks_after_the_camera_only_while_the_app_is_master(serve, open_browser):
    first = open_browser(f"{serve()}/start")
    press(first, "Start playing")
    first.wait_for_url("**/student")
    page = open_browser(first.url.removesuffix("/student"))
    page.clock.install()
    join(page, "Student 2")
    page.evaluate("""() => {
      const send = fetch;
      window.asked = 0;
      window.fetch = (url, options) => ((asked += String(url).includes("/camera?")), send(url, options));
    }""")

    def requests_in(seconds):
        page.evaluate("asked = 0")
        for _ in range(seconds):
            page.clock.run_for(1000)
            page.wait_for_timeout(20)
        return page.evaluate("asked")

    # A phone is looked for eagerly only for a while after its code was shown.
    press(page, "Use a phone as the camera")
    with page.expect_response("**/camera?*"):
        press(page, "Close")
    expect(page.locator("dialog[open]")).to_have_count(0)
    page.clock.fast_forward("05:00")
    assert requests_in(15) <= 2

    for each in (first, page):
        press(each, "Give up")
        press(each, "Yes")
    press(page, "Use a phone as the camera")
    expect(page.locator("#phone-dialog")).to_be_visible()
    first.get_by_text("Choose how to play the next round").click()
    first.get_by_label("The app is master").uncheck()
    press(first, "Start the next round")
    expect(page.locator("#status")).to_contain_text("The master is choosing a rule")
    expect(page.locator("#phone-dialog")).to_be_hidden()
    expect(button(page, "Use a phone as the camera")).to_be_hidden()
    assert requests_in(25) == 0
