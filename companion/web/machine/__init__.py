"""Looking after a computer that has no screen: its join card, clock, disk and power."""

from flask import Flask

from companion.web.machine import allowance, routes
from companion.web.machine.state import EXTENSION, Machine


def install(app: Flask) -> None:
    app.extensions[EXTENSION] = Machine()
    app.register_blueprint(routes.blueprint)


def attach(app: Flask, machine: Machine) -> None:
    """Says what this computer can do, before the app is served."""
    app.extensions[EXTENSION] = machine
    if machine.photo_bytes:
        services = app.extensions["zendo"]
        services.stopping.enter_context(allowance.kept(services, machine.photo_bytes))
