"""Builds koans in the editor by real touch events."""

from playwright.sync_api import Page

SETTLED = """async () => {
  const busy = ".koan-editor[aria-busy=true], [data-gliding]";
  await new Promise(requestAnimationFrame);
  while (document.querySelector(busy)) await new Promise(requestAnimationFrame);
}"""


class Fingers:
    """One finger on a page's editor. A place is (x, y), or a function that gives one once the drag is under way."""

    def __init__(self, page: Page):
        self.page = page
        self.session = page.context.new_cdp_session(page)
        self.gestures = 0
        self.waits = True

    def box(self, selector):
        return self.page.evaluate("s => document.querySelector(s).getBoundingClientRect().toJSON()", selector)

    def within(self, selector, across=0.5, down=0.5):
        box = self.box(selector)
        return box["x"] + box["width"] * across, box["y"] + box["height"] * down

    def tray(self, kind):
        return self.within(f'[aria-label="Add a {kind}"]')

    def table(self, across=0.5, down=0.6):
        return self.within(".editor-stage", across, down)

    def piece(self, index, across=0.5, down=0.6):
        return self.within(f'.editor-table [data-piece="{index}"] > g', across, down)

    def handle(self):
        return self.within(".editor-handle")

    def spot(self, name):
        """One of the targets that show during a drag, such as "tip 0" or "bridge 0 1"."""
        return lambda: self.within(f'[data-spot="{name}"]')

    def touch(self, kind, *points):
        points = [{"x": x, "y": y} for x, y in points]
        self.session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        if kind == "Move":
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def hold(self, start, end):
        """Drags, and does not let go."""
        self.touch("Start", start)
        self.touch("Move", self.table(0.5, 0.95) if callable(end) else (start[0], start[1] - 20))
        self.touch("Move", end := end() if callable(end) else end)
        self.touch("Move", (end[0] + 0.1, end[1]))

    def lift(self):
        # A finger rests before it lifts. Chromium takes anything quicker for a flick, which swallows the next tap.
        self.page.wait_for_timeout(100)
        self.touch("End")
        self.gestures += 1
        self.settle()

    def drag(self, start, end):
        self.hold(start, end)
        self.lift()

    def tap(self, place):
        self.page.touchscreen.tap(*place)
        self.gestures += 1
        self.settle()

    def press(self, *names):
        """Taps buttons. A name that ends in a colon is the start of one."""
        editor = self.page.locator(".koan-editor")
        for name in names:
            box = editor.get_by_role("button", name=name, exact=not name.endswith(":")).bounding_box()
            self.tap((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))

    def settle(self):
        if self.waits:
            self.page.evaluate(SETTLED)
