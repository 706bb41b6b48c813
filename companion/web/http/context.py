"""The Flask app's class, and the way to it from a request."""

import threading
from typing import Any, TypeAlias, cast
from weakref import WeakKeyDictionary

from flask import Flask, current_app

from companion.service.services import Services
from companion.service.tables import LiveTable
from companion.web.http.hosting import Hosting
from companion.web.http.limits import Throttle
from companion.web.http.update_stream import UpdateStream
from companion.web.https import HttpsListener

Json: TypeAlias = dict[str, Any]


class App(Flask):
    """The Flask app, with the services and what only the web layer needs.

    With `demo`, the first page says what Zendo is. `address` is where phones can reach the server, for when a page was
    itself opened as localhost. Set `hosting` before serving from behind a proxy. Without one, the server sets
    `https`, for phones that are cameras.
    """

    def __init__(self, services: Services, demo: bool, address: str | None) -> None:
        super().__init__("companion.web")
        self.services = services
        self.demo = demo
        self.address = address
        self.hosting: Hosting | None = None
        self.https: HttpsListener | None = None
        self.throttle = Throttle()
        self.watchers = threading.BoundedSemaphore(services.limits.watchers)
        self.streams: WeakKeyDictionary[LiveTable, UpdateStream] = WeakKeyDictionary()


def app() -> App:
    return cast(App, current_app)


def services() -> Services:
    return app().services
