"""A whole round, with the master, two students and the table's screen each in a browser of their own."""

from playwright.sync_api import expect

from tests.browser.people import button, holding, join, mark, open_table, photograph, press, verdict, word
from tests.game.playing import reading

RULE = "an odd number of green pieces"


def test_a_full_round(serve, open_browser, reader):
    master = open_browser(serve())
    door = open_table(master, RULE)
    screen = open_browser(f"{door}/screen", viewport={"width": 1280, "height": 720})
    expect(screen.locator("main .join")).to_contain_text(door)
    first, second = join(open_browser(door), "Student 1"), join(open_browser(door), "Student 2")
    master.get_by_label("Name of a student with no phone").fill("Student 3")
    press(master, "Add")
    audience = (first, second, screen)

    def see(*koans):
        reader.will_see(*koans)
        photograph(master)

    def everyone_sees(part, text):
        for page in audience:
            expect(page.locator(part)).to_contain_text(text)

    # The opening koans, from one photo.
    see("flat g1, flat g1, flat g1", "r2, r2")
    mark(master, "white")
    mark(master, "black")
    everyone_sees("#status", "Student 1 builds")

    # The secrets show only while held.
    expect(master.get_by_text(RULE, exact=True)).to_be_hidden()
    with holding(master) as peek:
        expect(peek.get_by_text(RULE, exact=True)).to_be_visible()
    expect(master.get_by_text(RULE, exact=True)).to_be_hidden()

    # An ordinary turn. Nobody sees the koan until its builder calls.
    see("g3/y2/r1")
    expect(screen.locator("img.photo")).to_have_count(3)
    press(first, "Master")
    everyone_sees("#status", "Student 1 calls “Master”")
    mark(master, "white")
    everyone_sees("#reveal", "Koan 3 is white")

    # A Mondo on a koan whose reading is in doubt. The master answers by sliding onto the answer.
    see(reading("b2", "g2"))
    press(second, "Mondo")
    press(first, "Black")
    press(second, "White")
    everyone_sees("#status", "2 of 3 have voted")
    second.reload()
    expect(second.locator("#dock")).to_contain_text("Your secret vote is white")
    expect(verdict(master)).to_have_text("unsure")
    with holding(master) as peek:
        expect(peek).to_contain_text("Is the medium piece blue or green?")
        box = peek.get_by_role("button", name="Green").bounding_box()
        master.mouse.move(box["x"] + 10, box["y"] + 10)
    expect(verdict(master)).to_have_text("white")
    for page in audience:
        assert not any(secret in page.content() for secret in (RULE, "blue or green", "said white", "said black"))
    mark(master, "white")
    everyone_sees("#reveal", "Student 2 said white: right, +1")
    everyone_sees("#reveal", "Student 1 said black: wrong")
    master.locator("#task").get_by_label("Student 3").check()
    press(master, "Enter the winners")
    everyone_sees("#reveal", "Student 3 said white: right")

    master.locator("#seats summary", has_text="Student 2").click()
    for stones in (2, 3):
        press(master, "Give a stone to Student 2")
        expect(master.locator("#seats summary", has_text="Student 2")).to_contain_text(f"{stones} stones")

    def guess(text, finding):
        press(second, "Guess the rule")
        word(second, text, "Yes, that is my guess")
        expect(master.locator("#task")).to_contain_text(finding)
        press(master, "Give this answer")

    # A wrong guess. The master's first try at a counterexample disproves nothing, and is caught.
    guess("contains a green piece", "needs a new koan")
    expect(master.locator("#current")).to_contain_text("Build this")
    see("y2/g2")
    expect(master.locator("#current")).to_contain_text("This does not disprove the guess")
    see("y2/g2, y2/g2")
    expect(master.locator("#current")).to_contain_text("Checked: this disproves the guess")
    mark(master, "black")
    expect(second.locator("#seat")).to_contain_text("2 stones")

    # A spoken guess, answered with the engine's own counterexample.
    press(master, "Guess")
    word(master, "A green piece touches the table", "Enter the guess")
    press(master, "Give this answer")
    expect(master.locator("#current")).to_contain_text("Checked: this disproves the guess")
    mark(master, verdict(master).inner_text())
    expect(second.locator("#seat")).to_contain_text("1 stone")

    guess("It has a small piece", "Koan 4 on the table disproves it")
    everyone_sees("#guesses", "disproved by koan 4, already on the table; stone kept")
    expect(second.locator("#task")).to_contain_text("Koan 4 is white, and your guess says black.")

    button(first, "Leave").scroll_into_view_if_needed()
    guess("The number of green pieces is odd", "the same rule")
    everyone_sees("#status", "Student 2 is enlightened")
    everyone_sees("#status", RULE)
    expect(first.locator("#status")).to_be_in_viewport()
    expect(screen.locator("#koans .tile")).to_have_count(6)

    # The winner takes over, and the last master becomes a student.
    press(second, "Be the next round’s master")
    expect(button(second, "Set the rule")).to_be_visible()
    expect(master.locator("#seat")).to_contain_text("Master")
    expect(screen.locator("#status")).to_contain_text("Round 2 · master: Student 2")
