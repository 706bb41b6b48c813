"""A careless guess and a dealt rule, in the browser."""

from playwright.sync_api import expect

from tests.browser.people import button, press, tap


def test_a_careless_guess_is_settled_by_a_tap_a_drawn_koan_or_the_menus(serve, open_browser):
    page = open_browser(f"{serve()}/start")
    press(page, "Start playing")
    page.wait_for_url("**/student")
    press(page, "Guess the rule")
    box, send = page.get_by_label("A koan is white if"), button(page, "Yes, that is my guess")
    read_as = page.locator("dialog[open] .rule")

    box.fill("yelow ones")
    expect(button(page, "Every piece is yellow.")).to_be_visible()
    expect(send).to_be_disabled()
    expect(page.get_by_role("group", name="Would this be white?").get_by_role("img")).to_be_visible()
    press(page, "There is at least one yellow piece.")
    expect(read_as).to_have_text("There is at least one yellow piece.")
    expect(send).to_be_enabled()

    box.fill("two smalls")
    page.get_by_role("group", name="Would this be white?").get_by_role("button", name="No").click()
    expect(read_as).to_have_text("There are exactly 2 small pieces.")

    box.fill("a red kinda tuches blue ish")
    press(page, "None of these")
    expect(page.get_by_label("Kind of rule, word 2")).to_have_value("red")
    press(page, "Use this")
    expect(read_as).to_have_text("At least one red piece touches a blue piece.")

    # With no offer the menus open by themselves, and leave the box to someone who is still typing.
    box.fill("a green is near a yellow")
    expect(page.get_by_label("Kind of rule, word 2")).to_have_value("green")
    expect(box).to_have_value("a green is near a yellow")
    expect(box).to_be_focused()
    page.get_by_label("Kind of rule, word 4").select_option("points at")
    expect(read_as).to_have_text("At least one green piece points at a yellow piece.")

    box.fill("at least one piece")
    expect(page.get_by_text("Every koan follows that")).to_be_visible()
    expect(page.get_by_label("Kind of rule", exact=True)).to_have_count(0)
    expect(send).to_be_disabled()
    page.get_by_label("Guess it anyway").check()
    press(page, "Yes, that is my guess")
    expect(page.locator("#task")).to_contain_text("Not the rule")


def test_the_master_deals_from_the_apps_deck_and_from_their_own(serve, open_browser):
    page = open_browser(f"{serve()}/start")
    press(page, "Open the table")
    page.wait_for_url("**/master")
    dialog, deal = page.locator("dialog[open]"), button(page, "Deal a rule")
    box = dialog.get_by_label("A koan is white if")
    place = deal.bounding_box()
    tap(page, "Deal a rule")
    expect(dialog.get_by_text("These would be black")).to_be_visible()
    expect(box).not_to_have_value("")
    # Someone who wants another rule taps the same spot again.
    assert deal.bounding_box() == place

    dialog.get_by_text("Use my own deck").click()
    chooser = dialog.get_by_label("one rule a line")
    assert {".txt", ".csv", ".tsv"} <= set(chooser.get_attribute("accept").split(","))
    deck = b"Rule,Note\nexactly 2 green pieces,Friday\nflibber,\n"
    chooser.set_input_files({"name": "deck.csv", "mimeType": "text/csv", "buffer": deck})
    tap(page, "Deal a rule")
    expect(box).to_have_value("exactly 2 green pieces")
    expect(page.get_by_text("Some lines of your deck were left out. Line 3")).to_be_visible()
    expect(dialog.locator(".rule")).to_have_text("There are exactly 2 green pieces.")
    press(page, "Set the rule")
    expect(dialog).to_have_count(0)
