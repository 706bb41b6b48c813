"""Takes the pictures in docs/images from the real server, recogniser and browser.

It is not among the tests: run `./run test tests/browser/screenshots.py`, with `-k NAME` for one picture.
"""

import io
import json
import random
import time
from pathlib import Path

import cv2
import pytest
from PIL import Image
from playwright.sync_api import expect

from calibration.device import Device as CameraDevice
from companion import demo
from companion.web.http.access import COOKIE
from tests.browser.people import build, guess, holding, open_table, press, tap, verdict, wind_to
from tests.calibration import studio
from tests.service.classroom.classes import Teacher, win
from tests.web.devices import Device, Party, start_camera
from vision.reader import Reader

IMAGES = Path(__file__).parents[2] / "docs" / "images"
FILM = Path(__file__).parents[1] / "acceptance" / "data"
_GAP_PX = 12


def window(width, height):
    return {"viewport": {"width": width, "height": height}}


def shot(page, part=None, animations="disabled"):
    page.evaluate("document.activeElement.blur()")
    page.evaluate("Promise.allSettled([...document.images].filter(it => it.loading != 'lazy').map(it => it.decode()))")
    page.wait_for_timeout(1500)  # For pictures that load lazily, and for updates to settle.
    return Image.open(io.BytesIO((part or page).screenshot(animations=animations))).convert("RGB")


def save(name, *shots):
    """Side by side, and in 256 colours to keep the repository small."""
    sheet = Image.new("RGB", (sum(it.width + _GAP_PX for it in shots) - _GAP_PX, shots[0].height), "grey")
    for place, each in enumerate(shots):
        sheet.paste(each, (place * (each.width + _GAP_PX), 0))
    palette = sheet.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=20)
    palette.save(IMAGES / f"{name}.png", optimize=True)


@pytest.fixture
def make_app(make_app):
    """One app, for both the browser and the devices that use the API."""
    app = make_app(reader=Reader(), demo=True, address="http://zendo.local:8000")
    return lambda: app


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def show(site, open_browser):
    """Opens a device's page, on a phone unless told otherwise."""

    def open_as(device, path=None, **options):
        page = open_browser(f"{site}/start", **options)
        page.context.add_cookies([{"name": COOKIE, "value": device.token, "url": site}])
        page.goto(site + (path or f"/t/{device.code}/{device.role}"))
        return page

    return open_as


def seated(app, rule, **settings):
    master = Device(app).open(**settings)
    master.do("rule", text=rule)
    return master, *(Device(app).join(master.code, f"Student {number}") for number in (1, 2))


def test_master(app, show):
    (visitor := Device(app)).get("/demo")
    page = show(visitor, "/demo", **window(1280, 960))
    expect(page.locator("#drafts .tile").first).to_be_visible()
    save("master", shot(page))


def test_phones(app, show):
    master, first, second = seated(app, demo.ROUND_RULE, name="Games night")
    master.send_picture(*demo.picture("laminate"))
    drafts = master.view()["master"]["drafts"]
    whites, blacks = ([it["id"] for it in drafts if it["verdict"] == stone] for stone in ("white", "black"))
    called = whites.pop()
    for white, black in list(zip(whites, blacks, strict=False))[:3]:
        for koan, stone in ((white, "white"), (black, "black")):
            master.do("confirm", koan=koan)
            master.do("mark", koan=koan, stone=stone)
    for draft in master.view()["master"]["drafts"]:
        master.do("confirm" if draft["id"] == called else "discard", koan=draft["id"])
    phone = show(master)
    phone.locator("#drafts .tile").click()
    expect(verdict(phone)).to_have_text("white")
    phone.evaluate("scrollTo(0, 0)")
    shots = [shot(phone)]
    with holding(phone):
        phone.wait_for_timeout(500)
        shots.append(Image.open(io.BytesIO(phone.screenshot())).convert("RGB"))
    first.do("call", kind="mondo")
    master.do("aim", call=master.view()["call"]["id"], koan=called)
    second.vote("black")
    save("phones", *shots, shot(show(first)))


def test_screen(app, show):
    master, first, second = seated(app, demo.ROUND_RULE, name="Games night", mode="free")
    others = [Device(app).join(master.code, f"Student {number}") for number in (3, 4)]
    rng = random.Random(1)
    for number in range(40):
        pieces = [rng.choice(["", "", "flat "]) + rng.choice("rgby") + rng.choice("123") for _ in range(1 + number % 2)]
        notation = ", ".join([*pieces, *[rng.choice(["g3/r2", "b2/y1", "r3/g2/b1"])] * (number % 3 == 0)])
        master.mark(notation, "white" if "y" in notation else "black")
    for student, text in ((second, "every piece is upright"), (first, "it has a small piece")):
        student.do("guess", text=text)
        advice = Party(master, first, second, first).advice()
        master.do("point-to", guess=advice["guess"], koan=advice["koan"]["id"])
    screen = show(Device(app, master.code), **window(1280, 720), device_scale_factor=0.625)
    shots = [shot(screen)]
    first.do("call", kind="mondo", notation="b3/y2, flat r2; 3 points at 1")
    for student, stone in zip((first, second, *others), ("white", "black") * 2, strict=True):
        student.vote(stone)
    master.do("mark", koan=master.current["id"], stone="white")
    expect(screen.locator(".result")).to_be_visible()
    wind_to(screen, 3.6)
    save("screen", *shots, shot(screen, animations="allow"))


def test_solo(site, open_browser):
    page = open_browser(site)
    shots = [shot(page)]
    tap(page, "Play a first game")
    page.wait_for_url("**/student")
    colour = page.locator("#koans .white .drawing").get_attribute("alt").split("large ")[1].split(",")[0]
    build(page, "medium " + next(each for each in ("green", "blue") if each != colour))
    tap(page, "Try a Mondo")
    shots.append(shot(page))
    for name in ("White", "Try that guess", "Yes, that is my guess"):
        tap(page, name)
    expect(page.locator("#task")).to_contain_text("Not the rule")
    shots.append(shot(page))
    guess(page, f"it has a {colour} piece")
    expect(page.locator("#task")).to_contain_text("You took")
    save("solo", *shots, shot(page))


def test_graph_round(app, show):
    master, first, second = seated(app, "a circle points at a square", mode="free", graphs=True, name="Graph Zendo")
    master.mark("c1>s2>t3", "white")
    master.mark("s1<>t2", "black")
    page = show(first)
    build(page, "c1>s2>t3>c1")
    shots = [shot(page)]
    press(page, "Ask for a ruling")
    expect(page.locator("#asked .dot")).to_have_count(1)
    build(other := show(second), "s1>c2>c2")
    press(other, "Ask for a ruling")
    expect(page.locator("#asked .dot")).to_have_count(2)
    save("graph-round", *shots, shot(page), shot(show(master)))


def test_debrief(app, show):
    master, first, _ = seated(app, "a blue piece touches another piece", mode="free", name="Science club")
    koans = ["b3/r1", "r2, y1", "g3/y2", "b3 touches r1", "b3, r1", "b1 touches g2", "r3 touches y2", "g3/b1", "b2, b2"]
    for notation in [*koans, "flat b2", "y3/b2, r1", "flat b1 touches b3"]:
        master.do("build", notation=notation)
        master.do("mark", koan=master.current["id"], stone=master.current["verdict"])
    first.do("guess", text="some piece touches a blue piece")
    master.do("enlighten", guess=first.view()["seat"]["guess"])
    page = show(first, f"/t/{master.code}/rounds/1/debrief", **window(1000, 800))
    save("debrief", shot(page))


def test_board(app, show):
    names = [f"Pupil {number}" for number in range(1, 13)]
    teacher = Teacher(app).make(name="8B Science", roster=names, tables=6, swapped=False)
    pupils = {pupil.code: pupil for pupil in map(teacher.admit, names)}
    teacher.start(1)
    for number, table in enumerate(teacher.desk["tables"], 1):
        pupil = pupils[table["code"]]
        for notation in ["g1"] * 10 if number == 4 else ["b2", "r1, g1", "y3", "r3", "g2, b1", "r2/b1"][: number + 1]:
            pupil.do("call", kind="master", notation=notation)
            pupil.answered()
        if number != 4:
            win(pupil, "there is a red piece")
    save("board", shot(show(teacher, f"/lessons/{teacher.code}", **window(1366, 580))))


def test_camera(app, show):
    start_camera(app, tripod := studio.Tripod(studio.picture((0, 0))))
    page = show(Device(app).as_host(), "/host/camera", **window(1000, 520))
    press(page, "Start")
    expect(page.get_by_text("Slide the sheet to the")).to_be_visible()
    tripod.rgb = studio.picture(studio.PLACES[2])
    expect(page.get_by_text("2 views taken")).to_be_visible()
    page.evaluate("scrollTo(0, 0)")
    save("camera", shot(page))


def frames(until_s):
    """The film's frames, no faster than it was shot."""
    film = cv2.VideoCapture(str(FILM / "round.mp4"))
    while film.get(cv2.CAP_PROP_POS_MSEC) < 1000 * until_s:
        time.sleep(1 / film.get(cv2.CAP_PROP_FPS))
        yield cv2.cvtColor(film.read()[1], cv2.COLOR_BGR2RGB)
    film.release()


def test_watching(app, site, open_browser):
    beats = {it["what"]: it["time_s"] + 0.3 for it in json.loads((FILM / "round.truth.json").read_text())["beats"]}
    film = frames(beats["a piece of k4 is knocked"])
    tripod = studio.Tripod(next(film))
    tripod.device = CameraDevice("file", "film", tripod.rgb.shape[1::-1])
    start_camera(app, tripod, FILM / "round.camera.json")
    page = open_browser(f"{site}/start", **window(480, 900))
    open_table(page, "it has a red piece", "Just help the master")
    panel = page.get_by_role("region", name="The camera")
    for tripod.rgb in film:
        pass
    expect(page.locator("#log .tile")).to_have_count(7)
    expect(panel).to_contain_text("To restore it")
    save("watching", shot(page, panel))
