from pathlib import Path

from playwright.sync_api import expect

from vision.reader import Reader

ODD_SET = Path(__file__).parents[2] / "vision/adaptation/odd-set"


def test_the_host_is_guided_through_learning_and_can_reset_it(serve, open_browser, store):
    reader = Reader()
    page = open_browser(serve(reader=reader) + "/host/learn")
    page.get_by_label("The host code").fill(store.secret.code("host"))
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Start").click()
    for step in range(1, 5):
        expect(page.get_by_text(f"Step {step} of 4")).to_be_visible()
        page.get_by_label("A picture of the table").set_input_files(ODD_SET / f"step-{step}.jpg")
        page.get_by_label("calibration file").set_input_files(ODD_SET / "game-1.camera.json")
        page.get_by_role("button", name="They are on the table").click()
        expect(page.get_by_role("heading", name="Is each of these named rightly?")).to_be_visible()
        if step == 1:
            count = page.get_by_role("listitem").count()
            page.get_by_role("button", name="Leave out").first.click()
            expect(page.get_by_role("listitem")).to_have_count(count - 1)
        page.get_by_text("Next step" if step < 4 else "Learn", exact=True).click()
    expect(page.locator("#outcome")).to_contain_text("has learnt your set")
    assert reader.network is not reader.shipped

    page.get_by_role("button", name="Reset").click()
    page.locator("#confirm .primary").click()
    expect(page.locator("#outcome")).to_contain_text("as it came")
    assert reader.network is reader.shipped
