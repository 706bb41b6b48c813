"""A newcomer makes a phone the camera: real Chromium, the real recogniser, and a film in the place of the lens."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import cv2
import pytest
from playwright.sync_api import Error, expect

from companion.web.drawings import qr_uri
from tests.browser.people import open_table, press, verdict
from vision.reader import Reader

DATA = Path(__file__).parents[2] / "acceptance" / "data"
TRUTH = json.loads((DATA / "round.truth.json").read_text())
#: The film's frames, one a second: the empty table, a hand, and the opening koans.
CUT = [0, 12, *[18] * 20]
SLOW_MS = 120_000
#: A film has no exposure to lock, so it is said to have.
LOCKABLE = """Object.assign(MediaStreamTrack.prototype, {
  getCapabilities: () => ({ exposureMode: ["manual", "continuous"], whiteBalanceMode: ["manual", "continuous"] }),
  applyConstraints: async () => {},
})"""


def write_film(path, numbers, per_second=1):
    """Some frames of the filmed round, in the form that Chromium plays as a camera."""
    video, frames = cv2.VideoCapture(str(DATA / "round.mp4")), {}
    for number in range(max(numbers) + 1):
        video.grab()
        if number in numbers:
            frames[number] = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2YUV_I420).tobytes()
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W1920 H1080 F{per_second}:1 Ip A1:1 C420jpeg\n".encode())
        file.writelines(b"FRAME\n" + frames[number] for number in numbers)


@pytest.fixture
def phone(chromium, tmp_path):
    """A browser whose camera is the film. The flag that answers its question stands for a tap on Allow."""
    write_film(film := tmp_path / "film.y4m", CUT)
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    path = shutil.which("chromium") or chromium.browser_type.executable_path
    browser = chromium.browser_type.launch(executable_path=path, args=[*flags, "--use-fake-ui-for-media-stream"])
    with closing(browser):
        page, problems = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.add_init_script(LOCKABLE)
        page.on("pageerror", problems.append)
        yield page
    film.unlink()
    assert problems == []


def test_from_an_empty_data_folder_to_a_verdict_in_six_taps(serve, open_browser, phone):
    master, taps = open_browser(serve(reader=Reader())), []
    master.expose_function("tapped", taps.append)
    master.add_init_script("addEventListener('click', (event) => tapped(event.target.textContent), true)")
    master.reload()
    open_table(master, TRUTH["rule"])
    with master.expect_response("**/camera/phone") as pairing:
        press(master, "Use a phone as the camera")
    link = pairing.value.json()["link"]
    expect(master.get_by_alt_text("QR code that makes a phone")).to_have_attribute("src", qr_uri(link))

    with pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
        phone.goto(link)
    for control in ("#details-button", "#proceed-link"):
        phone.locator(control).click()
        taps.append(control)
    taps.append("Allow")

    expect(verdict(master)).to_be_visible(timeout=SLOW_MS)
    assert len(taps) <= 6, taps
    expect(master.locator("dialog[open]")).to_have_count(0)
    view = master.request.get(master.url.replace("/t/", "/api/tables/")).json()["master"]
    assert sorted(each["verdict"] for each in view["drafts"]) == ["black", "white"]
    expect(phone.get_by_role("heading")).to_have_text("Watching")

    expect(phone.locator("#notes")).to_contain_text("Locked: ")

    # Sleep ends a camera's track.
    phone.evaluate("view.srcObject.getTracks()[0].stop(); view.addEventListener('playing', () => view.id = 'woken')")
    expect(phone.locator("#woken")).to_be_visible()
    phone.context.set_offline(True)
    expect(phone.get_by_role("heading")).to_have_text("No connection")
    phone.context.set_offline(False)
    expect(phone.get_by_role("heading")).to_have_text("Watching")

    press(master, "Phone")
    press(master, "Disconnect the phone, and void this code")
    press(master, "Yes")
    expect(phone.get_by_role("heading")).to_have_text("Not a camera now")
    assert phone.evaluate("woken.srcObject.active") is False
