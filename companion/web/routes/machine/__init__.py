"""Looking after a computer that has no screen: its join card, clock, disk and power."""

from flask import Flask

from companion.system.machine import EXTENSION, Machine
from companion.web.routes import machine as routes


def install(app: Flask) -> None:
    app.extensions[EXTENSION] = Machine()
    app.register_blueprint(routes.blueprint)


def attach(app: Flask, machine: Machine) -> None:
    """Says what this computer can do, before the app is served."""
    app.extensions[EXTENSION] = machine
    app.extensions["zendo"].store.photos.allowance = machine.photo_bytes
