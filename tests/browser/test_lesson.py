"""A class of thirty plays a lesson at six tables, and one person beats the app. The teacher uses real Chromium."""

import csv
import io
import json
import re
import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from playwright.sync_api import expect

from companion.service import guess_jobs
from tests.browser.people import build, button, guess, press
from tests.teaching.test_roster import workbook
from tests.web.scripted import picture

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
NAMES = [
    *(f"{given} {family}" for given in ("Zoë", "José", "Åsa", "Noor") for family in ("Müller", "Ng", "Okoro", "Díaz")),
    *(f"{given} {family}" for given in ("Ivo", "Mei", "Tom") for family in ("O’Neill", "Roy", "Sato", "Weiß")),
    *["Sam Lee"] * 2,
]
ROSTER = "\r\n".join(
    ["Class 8B, autumn;", ";", "Last name;First name", *(";".join(n.split()[::-1]) for n in NAMES), ";"]
)
#: The first rule of “A first game” at tables 1 to 6.
COLOURS = ["green", "blue", "red", "yellow", "green", "blue"]
STUCK = 4


class Pupil:
    """A phone that speaks to the real server."""

    def __init__(self, site, lesson, seat):
        self.site, self.token, self.name = site, secrets.token_urlsafe(32), seat["name"]
        self.table = f"/api/tables/{self.ask(f'/api/lessons/{lesson}/join', {'seat': seat['id']})['table']}"

    def ask(self, path, body=None, **headers):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = Request(self.site + path, data, {"Authorization": f"Bearer {self.token}", **headers})
        try:
            with urlopen(request) as reply:
                return json.loads(reply.read() or "null")
        except HTTPError as refusal:
            with refusal:
                raise AssertionError(f"{path}: {refusal.read().decode()}") from None

    def do(self, move, **body):
        self.ask(f"{self.table}/student/{move}", body)

    def until(self, holds):
        view = self.ask(f"{self.table}/student")
        for _ in range(20):
            if holds(view):
                return view
            view = self.ask(f"{self.table}/student?after={view['tag']}") or view
        raise AssertionError(view)

    def photograph(self):
        head = b'--cut\r\nContent-Disposition: form-data; name="picture"; filename="koan.jpg"\r\n\r\n'
        form = {"Content-Type": "multipart/form-data; boundary=cut"}
        self.ask(f"{self.table}/student/picture", head + picture() + b"\r\n--cut--\r\n", **form)
        return self.until(lambda view: view["seat"]["bench"])["seat"]["bench"][0]["id"]


def take_turn(table, notation, votes=None, camera=None):
    """The next builder's koan, with a Mondo if there are `votes`. Gives the builder and the koan's stone."""
    before = table[0].until(lambda view: view["round"]["phase"] == "play" and not view["call"])
    builder = next(pupil for pupil in table if pupil.name == before["round"]["builder"]["name"])
    if camera:
        camera.will_see(notation)
    koan = {"koan": builder.photograph()} if camera else {"notation": notation}
    builder.do("call", kind="mondo" if votes else "master", **koan)
    if votes:
        call = builder.until(lambda view: view["call"])["call"]["id"]
        for pupil, stone in zip(table, votes, strict=True):
            pupil.do("vote", call=call, stone=stone)
    return builder, builder.until(lambda view: len(view["koans"]) > len(before["koans"]))["koans"][-1]["stone"]


def answer_to(pupil, text):
    pupil.do("guess", text=text)
    return pupil.until(lambda view: view["guesses"][-1]["outcome"] not in ("open", "owed"))["guesses"][-1]["outcome"]


def play_first_rule(number, table, camera):
    colour = COLOURS[number - 1]
    other = "red" if colour == "green" else "green"
    if number == STUCK:
        assert {take_turn(table, f"small {other}")[1] for _ in range(10)} == {"black"}
        return
    first, stone = take_turn(table, f"large {other}", ["black"] * 4 + ["white"], camera)
    assert (stone, answer_to(first, f"there is a medium {colour} piece")) == ("black", "countered")
    second, stone = take_turn(table, f"small {colour}", ["white"] * 5, camera)
    assert (stone, answer_to(second, f"some piece is {colour}")) == ("white", "right")


def follow(page, link):
    """And waits for the next page's scripts, without which its buttons do nothing."""
    here = page.url
    page.get_by_role("link", name=link).click()
    page.wait_for_url(lambda url: url != here)


def new_lesson(page, store):
    page.get_by_label("The host code").fill(store.secret.code("host"))
    press(page, "Sign in")
    follow(page, "New lesson")
    page.get_by_label("The class’s name").fill("8B Science")
    file = {"name": "8B.csv", "mimeType": "text/csv", "buffer": ROSTER.encode("utf-8-sig")}
    page.get_by_label("Or choose a CSV").set_input_files(file)
    expect(page.locator("#roster-read li")).to_have_text(NAMES)
    return page


def confirm(page, name):
    press(page, name)
    press(page, "Yes")


def rows(page, selector):
    return [row.locator("th, td").all_inner_texts() for row in page.locator(f"{selector} tbody tr").all()]


def test_a_class_of_thirty_plays_a_lesson_at_six_tables(serve, open_browser, store, reader, tmp_path, monkeypatch):
    # On a busy machine the solver's usual seconds can run out, and a guess would be left undecided.
    monkeypatch.setattr(guess_jobs, "countdown", lambda *_: lambda: 300.0)
    site = serve()
    board = new_lesson(open_browser(f"{site}/lessons", **LAPTOP), store)
    press(board, "Make the lesson")
    board.wait_for_url(re.compile(r"/lessons/\w{8}$"))
    code, cards = board.url.split("/")[-1], board.locator("#cards > li")
    with urlopen(f"{site}/api/lessons/{code}/seats") as reply:
        tables = [[Pupil(site, code, seat) for seat in table["seats"]] for table in json.load(reply)["tables"]]
    pupils = [pupil for table in tables for pupil in table]
    assert [pupil.name for pupil in (*pupils[:2], pupils[-1])] == ["Zoë M", "Zoë N", "Sam L (2)"]
    in_full = dict(zip(pupils, [*NAMES[:-1], "Sam Lee (2)"], strict=True))
    expect(cards.locator(".last")).to_have_text(["5 of 5 joined"] * 6)

    press(board, "Start rule 1")
    with ThreadPoolExecutor(6) as room:
        list(room.map(play_first_rule, range(1, 7), tables, [reader, *[None] * 5]))
    expect(cards.locator(".state")).to_have_text(["✓ Found it"] * 3 + ["■ Stuck"] + ["✓ Found it"] * 2)
    expect(board.locator("#headline")).to_have_text("Table 4 is stuck")
    expect(cards.nth(STUCK - 1)).to_contain_text("The last 10 koans were all black.")
    expect(cards.first).to_contain_text("Rule 1 · 5 koans · 2 guesses")
    assert not [
        word for word in (*COLOURS, *NAMES, *(t[0].table[-6:] for t in tables)) if f" {word}" in board.content()
    ]
    assert board.evaluate("document.documentElement.scrollHeight <= innerHeight")

    # The bell goes, and next time the stuck table rebuilds its koans and finds the rule.
    press(board, "Pause")
    follow(board, "Rebuilding sheet")
    expect(board.locator(".rebuilding h2")).to_have_text(re.compile("^Table 4"))
    expect(board.locator(".rebuilding .card")).to_have_count(12)
    expect(board.locator(".rebuilding .card").last).to_contain_text(re.compile("Koan 12: black.*small green", re.S))
    follow(board, "The board")
    press(board, "Resume")
    press(board, "Free guesses for Table 4")
    tables[STUCK - 1][0].until(lambda view: view["round"]["mode"] == "free")
    assert answer_to(tables[STUCK - 1][0], "there is a yellow piece") == "right"

    tables[0][0].ask(f"{tables[0][0].table}/lesson/next", {"round": tables[0][0].until(bool)["round"]["id"]})
    builder, _ = take_turn(tables[0], "flat g1", ["white"] * 5)
    assert answer_to(builder, "some piece is flat") == "right"
    report = board.context.new_page()
    report.goto(f"{site}/lessons/{code}/report")
    assert {row[1] for row in rows(report, ".together")} == {"(not released)"}
    assert "some piece is" not in report.content()

    board.bring_to_front()
    confirm(board, "Release rule 1")
    follow(board, "Results of rule 1")
    rules = [f"There is at least one {colour} piece." for colour in COLOURS]
    expect(board.locator("#rule-1 .rule")).to_have_text(rules)

    follow(board, "Quiz of Table 2, rule 1")
    phone = open_browser(board.url + "?questions=1")
    phone.get_by_role("radio", name="White").check()
    press(phone, "Check my answers")
    right = re.fullmatch("([01]) of 1 right", phone.get_by_role("heading", name="of 1 right").inner_text())[1]
    follow(board, "Marks")
    expect(board.locator(".questions h2")).to_have_text(f"Question 1: {right} of 1 right")

    board.goto(f"{site}/lessons/{code}/export")
    with board.expect_download() as saved:
        press(board, "Download it")
    saved.value.save_as(tmp_path / "report.html")
    report.context.set_offline(True)
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator("#totals")).to_contain_text("30 pupils at 6 tables played 7 rounds, with 40 koans.")
    expected = [[f"Table {n}", rule, in_full[tables[n - 1][1]], "5", "2", "9 of 10"] for n, rule in enumerate(rules, 1)]
    expected[STUCK - 1][2:] = [in_full[tables[STUCK - 1][0]], "12", "1", "–"]
    assert rows(report, "#rule-1") == expected
    assert rows(report, "#rule-2") == [["Table 1", "(not released)", in_full[builder], "3", "1", "5 of 5"]]
    assert rows(report, "#players")[-1] == ["Table 6", "Sam Lee (2)", "0", "1 of 2", "0", "0"]
    assert (len(rows(report, "#players")), report.locator(".debrief").count()) == (30, 6)
    assert report.get_by_alt_text("Photo of koan").count() == 2
    assert report.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert report.pdf(format="A4").startswith(b"%PDF")
    report.context.set_offline(False)

    with board.expect_download() as saved:
        press(board, "Votes")
    votes = list(csv.DictReader(io.StringIO(saved.value.path().read_text(encoding="utf-8-sig"))))
    assert Counter(vote["Right"] for vote in votes) == {"1": 50, "0": 5}

    # The lesson is archived, erased, and brought back through the pages.
    with board.expect_download() as saved:
        board.get_by_role("link", name="Download the archive").click()
    board.goto(f"{site}/lessons/{code}/desk")
    confirm(board, "Erase the lesson")
    board.wait_for_url("**/lessons")
    assert store.tables() == []
    board.goto(f"{site}/host/archive")
    board.get_by_label("The archive").set_input_files(saved.value.path())
    press(board, "Import")
    follow(board, "Imported the lesson 8B Science")
    expect(cards.locator(".state")).to_have_text(["✓ Found it"] * 6)
    phone = open_browser(f"{site}/l/{code}")
    press(phone, "Sam L (2)")
    phone.wait_for_url("**/student")
    press(phone, "Next rule")
    expect(cards.last).to_contain_text("Rule 2 · 2 koans")


def test_a_whole_class_plays_on_the_projector_by_show_of_hands(serve, open_browser, store):
    page = new_lesson(open_browser(f"{serve()}/lessons", **LAPTOP), store)
    page.get_by_label("The whole class together").check()
    press(page, "Make the lesson")
    page.wait_for_url(re.compile(r"/lessons/\w{8}$"))
    press(page, "Start rule 1")
    expect(page.locator("#cards")).to_contain_text("Rule 1")
    press(page, "Show the game on this screen")
    page.wait_for_url("**/student")
    build(page, "g1")
    press(page, "Mondo")
    called, wall = (page.locator(each).bounding_box() for each in (".called", ".wall"))
    assert wall["x"] + wall["width"] <= called["x"]
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    page.get_by_label("Hands up for white").fill("19")
    page.get_by_label("Hands up for black").fill("11")
    assert "one green" not in page.content()
    press(page, "Show the stone")
    expect(page.locator("#reveal")).to_contain_text(re.compile("Koan 3 is white.*19 said white.*11 said black", re.S))
    expect(page.locator(".wall .tile")).to_have_count(3)
    guess(page, "there is a green piece")
    press(page, "Next rule")
    expect(page.locator("#status")).to_contain_text("Round 2")


def test_a_teacher_ticks_a_workbook_lets_a_pupil_in_and_sets_a_quiz(serve, open_browser, store):
    site = serve()
    page = new_lesson(open_browser(f"{site}/lessons"), store)
    book = workbook(Marks=[["Ward", "Ada", "Owls"], ["Basie", "Count", "Bats"], ["Jones", "Ms", "Staff"]])
    page.get_by_label("Or choose a CSV").set_input_files(
        {"name": "8B.xlsx", "mimeType": "application/zip", "buffer": book}
    )
    expect(page.locator("#roster-read")).to_contain_text("has several columns")
    names = page.locator("#roster-read li")
    page.get_by_label("Column 2", exact=True).check()
    expect(names).to_have_text(["Ada", "Count", "Ms"])
    page.get_by_label("Line 3").uncheck()
    expect(names).to_have_count(2)
    page.get_by_label("Column 1", exact=True).check()
    page.get_by_label("Column 1 holds").select_option("Last name")
    expect(names).to_have_text(["Ada Ward", "Count Basie"])
    press(page, "Make the lesson")
    page.wait_for_url(re.compile(r"/lessons/\w{8}$"))
    phone = open_browser(f"{site}/l/{page.url[-8:]}")
    follow(page, "Run the lesson")
    phone.get_by_label("Not on the list?").fill("Bo Chen")
    press(phone, "Ask to join")
    expect(page.locator("#needing")).to_contain_text("Bo Chen")
    press(page, "Let in Bo Chen")
    phone.wait_for_url("**/student")
    expect(button(phone, "Use a phone as the camera")).to_be_hidden()
    loaded_at = phone.evaluate("performance.timeOrigin")

    press(page, "Start rule 1")
    expect(page.get_by_role("timer")).to_contain_text(re.compile("0:(?!00)"))
    build(phone, "g2")
    # The app has become master. A page that loaded again for that would lose a tap, or a half-built koan.
    assert phone.evaluate("performance.timeOrigin") == loaded_at
    expect(button(phone, "Use a phone as the camera")).to_be_visible()
    press(phone, "Mondo")
    press(phone, "White")
    guess(phone, "there is a green piece")
    follow(page, "Set quiz, rule 1")
    page.get_by_label("Questions").fill("2")
    press(page, "Set the quiz on rule 1")
    expect(phone.locator("#set-quiz")).to_be_visible()
    follow(phone, "Take the teacher’s quiz")
    follow(phone, "Bo C")
    for choice in phone.get_by_role("radio", name="White").all():
        choice.check()
    press(phone, "Hand in as Bo C")
    expect(phone.locator("#handed-in")).to_be_visible()
    page.reload()
    expect(page.locator(".missing")).to_have_text("Not answered: Ada Ward, Count Basie")
    confirm(page, "Open the answers to quiz 1")
    mark = re.fullmatch(r"Bo C: (\d of 2) right", phone.get_by_text("of 2 right").inner_text())[1]
    follow(page, "Class")
    follow(page, "Bo Chen")
    assert rows(page, "#lessons")[0][1:] == ["1", "1 of 1", "1 of 1", "–", "1", "1", "0", mark, "–"]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
