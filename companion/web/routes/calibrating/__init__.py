"""Setting up the camera in a browser."""

from flask import Flask

from companion.service.cameras.calibration import EXTENSION, Desk
from companion.web.routes.camera.calibration import blueprint


def install(app: Flask) -> None:
    app.extensions[EXTENSION] = Desk()
    app.register_blueprint(blueprint)
