"""Setting up the camera in a browser."""

from flask import Flask

from companion.web.calibrating.desk import Desk
from companion.web.calibrating.routes import blueprint


def install(app: Flask) -> None:
    app.extensions["zendo.calibrating"] = Desk()
    app.register_blueprint(blueprint)
