"""Setting up the camera in a browser."""

from flask import Flask

from companion.web.calibrating.desk import EXTENSION, Desk
from companion.web.calibrating.routes import blueprint


def install(app: Flask) -> None:
    app.extensions[EXTENSION] = Desk()
    app.register_blueprint(blueprint)
