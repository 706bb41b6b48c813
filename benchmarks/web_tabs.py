"""Chromium pages that run as a phone's would, with no debugger listening.

Playwright has every request, chunk and frame of its own pages reported to Node and Python, on the cores being timed.
It leaves alone the pages of a context that it did not make, so these are made and asked by Chromium's own protocol.
"""

import itertools
import json
import time
from typing import Any

from playwright.sync_api import Browser

_WIDTH, _HEIGHT = 360, 700


class Tab:
    """An empty page with its own process, cache and cookies. `script` runs first in whatever it loads."""

    def __init__(self, browser: Browser, cookie: dict[str, str], script: str) -> None:
        self._browser, self._numbers, self._replies = browser.new_browser_cdp_session(), itertools.count(), {}
        self._browser.on("Target.receivedMessageFromTarget", self._receive)
        self._context = self._browser.send("Target.createBrowserContext")
        self._browser.send("Storage.setCookies", {"cookies": [cookie], **self._context})
        target = self._browser.send("Target.createTarget", {"url": "about:blank", **self._context})
        self._session = self._browser.send("Target.attachToTarget", target)
        self.send("Emulation.setDeviceMetricsOverride", width=_WIDTH, height=_HEIGHT, deviceScaleFactor=1, mobile=False)
        self.send("Page.enable")
        self.send("Page.addScriptToEvaluateOnNewDocument", source=script)

    def open(self, url: str, undisturbed_s: float = 0) -> None:
        """Returns when the page has loaded, and does not ask whether it has until `undisturbed_s` have passed."""
        self._post("Page.navigate", url=url)
        time.sleep(undisturbed_s)
        while self.evaluate("location.href + document.readyState") != url + "complete":
            time.sleep(0.1)

    def evaluate(self, expression: str) -> Any:
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        return reply.get("result", {}).get("value")

    def send(self, method: str, **params: Any) -> dict[str, Any]:
        number = self._post(method, **params)
        while number not in self._replies:
            time.sleep(0.005)
            self._browser.send("Browser.getVersion")  # Playwright hands over events only during a call.
        return self._replies.pop(number).get("result", {})

    def close(self) -> None:
        self._browser.send("Target.disposeBrowserContext", self._context)

    def _post(self, method: str, **params: Any) -> int:
        message = json.dumps({"id": (number := next(self._numbers)), "method": method, "params": params})
        self._browser.send("Target.sendMessageToTarget", {"message": message, **self._session})
        return number

    def _receive(self, event: dict[str, Any]) -> None:
        if "id" in (message := json.loads(event["message"])):
            self._replies[message["id"]] = message
