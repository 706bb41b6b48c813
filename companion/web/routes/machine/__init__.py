"""Looking after a computer that has no screen: its join card, clock, disk and power."""

from flask import Flask

from companion.web.routes.machine import routes
from companion.web.routes.machine.state import EXTENSION, Machine


def install(app: Flask) -> None:
    app.extensions[EXTENSION] = Machine()
    app.register_blueprint(routes.blueprint)


def attach(app: Flask, machine: Machine) -> None:
    """Says what this computer can do, before the app is served."""
    app.extensions[EXTENSION] = machine
    app.extensions["zendo"].store.photos.allowance = machine.photo_bytes
