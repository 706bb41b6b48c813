"""What people do on the pages."""

import re
from contextlib import contextmanager

from playwright.sync_api import Page, expect

from companion.game.history import History
from tests.web.scripted import picture

DOUBLE_TAP_MS = 400


def button(page: Page, name: str):
    return page.get_by_role("button", name=name, exact=True)


def ready(page: Page, name: str):
    """A button, once the page is done with its last step. One that is still loading has buttons but no scripts."""
    found = page.locator("body:not(.busy), #confirm[open]").get_by_role("button", name=name, exact=True, disabled=False)
    found.wait_for(state="attached")
    page.wait_for_load_state()
    return found


def press(page: Page, name: str) -> None:
    """By keyboard, since two clicks on one spot in quick succession count as a double tap."""
    ready(page, name).press("Enter")


def tap(page: Page, name: str) -> None:
    """By finger, and at a person's pace, so that it is no double tap."""
    page.wait_for_timeout(DOUBLE_TAP_MS)
    ready(page, name).tap()


def is_uncovered(page: Page, selector: str) -> bool:
    """Whether an element ends above the dock and the message, once the page is scrolled to its foot."""
    return page.evaluate(
        """async (selector) => {
          for (let frame = 0; frame < 3; frame += 1) {
            scrollTo(0, 1e6);
            await new Promise(requestAnimationFrame);
          }
          const box = (each) => document.querySelector(each).getBoundingClientRect();
          return box(selector).bottom <= Math.min(box("#dock").top, box("#message").top);
        }""",
        selector,
    )


def word(page: Page, text: str, send: str) -> None:
    """Types a rule or a guess into the open dialog, waits for its read-back, and sends it."""
    dialog = page.locator("dialog[open]")
    dialog.get_by_label(re.compile("A koan is white if|A graph is true if")).fill(text)
    expect(dialog.get_by_text("Read as")).to_be_visible()
    press(page, send)
    expect(dialog).to_have_count(0)


def open_table(page: Page, rule: str, mode: str = "A full game", graphs: bool = False) -> str:
    """From the first page to a table with its rule set. Gives the address at which students join."""
    form = page.locator("form", has=button(page, "Open the table"))
    form.get_by_role("radio", name=mode).check()
    if graphs:
        form.get_by_label("Graph Zendo").check()
    press(page, "Open the table")
    page.wait_for_url("**/master")
    word(page, rule, "Set the rule")
    return page.url.removesuffix("/master")


def join(page: Page, name: str) -> Page:
    page.get_by_label("Your name").fill(name)
    press(page, "Take a seat")
    page.wait_for_url("**/student")
    expect(page.locator("#seat")).to_contain_text(name)
    return page


def photograph(master: Page) -> None:
    with master.expect_file_chooser() as chooser:
        press(master, "Photo")
    with master.expect_response("**/master/picture"):
        chooser.value.set_files({"name": "koan.jpg", "mimeType": "image/jpeg", "buffer": picture()})
    expect(master.locator("#current .photo")).to_be_visible()


def verdict(master: Page):
    return master.locator("#current .verdict")


def mark(master: Page, stone: str) -> None:
    expect(verdict(master)).to_have_text(stone)
    koan = master.locator("#current [data-koan]").get_attribute("data-koan")
    press(master, stone.capitalize())
    expect(master.locator(f"#log #koan-{koan}")).to_be_attached()


@contextmanager
def holding(master: Page):
    button(master, "Hold to see").hover()
    master.mouse.down()
    yield master.locator("#peek")
    master.mouse.up()


def build(page: Page, notation: str) -> None:
    """Types a koan or a graph into its editor, as master or student, and saves it or has it tested."""
    page.locator("body:not(.busy) #dock [data-edit]").press("Enter")
    dialog = page.locator("dialog[open]")
    if page.locator("body:not([data-graphs])").count():
        dialog.get_by_role("button", name="Text", exact=True).press("Enter")
    dialog.get_by_role("textbox").fill(notation)
    with page.expect_response(re.compile("/(master|student)/(build|call)$")):
        dialog.get_by_role("button", name=re.compile("^(Save|Test it)$")).click()
    expect(dialog).to_have_count(0)


def guess(student: Page, text: str) -> None:
    press(student, "Guess the rule")
    word(student, text, "Yes, that is my guess")


def apps_rule(store, student: Page) -> str:
    """What no page shows: a test reads it from the data folder, once the opening koans are there."""
    expect(student.locator("#koans .tile").nth(1)).to_be_attached()
    return History.of(store.steps(student.url.split("/")[-2])).game.round.rule.reading


def wind_to(screen: Page, seconds: float) -> None:
    """Stops the screen's animations at that moment."""
    screen.evaluate("ms => document.getAnimations().map((it) => (it.pause(), it.currentTime = ms))", 1000 * seconds)
