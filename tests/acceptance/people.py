"""What people do on the pages."""

from contextlib import contextmanager

from playwright.sync_api import Page, expect

from tests.web.scripted import picture


def button(page: Page, name: str):
    return page.get_by_role("button", name=name, exact=True)


def press(page: Page, name: str) -> None:
    """By keyboard, since two clicks on one spot in quick succession count as a double tap."""
    ready = page.locator("body:not(.busy), #confirm[open]").get_by_role("button", name=name, exact=True, disabled=False)
    ready.press("Enter")


def word(page: Page, text: str, send: str) -> None:
    """Types a rule or a guess into the open dialog, waits for its read-back, and sends it."""
    dialog = page.locator("dialog[open]")
    dialog.get_by_label("A koan is white if").fill(text)
    expect(dialog.get_by_text("Read as")).to_be_visible()
    press(page, send)
    expect(dialog).to_have_count(0)


def open_table(page: Page, rule: str, mode: str = "A full game") -> str:
    """From the first page to a table with its rule set. Gives the address at which students join."""
    page.get_by_label(mode).check()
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
