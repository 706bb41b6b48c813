"""The camera over a table: a thread that watches it, and the panel that says what it is doing."""

from pathlib import Path

from flask import Flask

from companion.service.cameras.camera import EXTENSION, CameraService
from companion.service.cameras.setups import Setups
from companion.web.context import Services
from companion.web.routes.camera import panel
from vision.sources import Source, open_source


def install(app: Flask) -> None:
    app.register_blueprint(panel.blueprint)
    app.jinja_env.globals["server_has_camera"] = lambda: EXTENSION in app.extensions


def start_camera(app: Flask, spec: str | Source, calibration: Path | None = None, fast: bool = False) -> CameraService:
    """Watches through a source, as `--camera` names it, until the app's services are closed.

    A `calibration` file is used instead of the saved set-up, and never written to. Raises `InputError`.
    """
    services: Services = app.extensions["zendo"]
    setups = Setups(services.store.folder, calibration)
    source = open_source(spec, fast=fast, setup=setups.current) if isinstance(spec, str) else spec
    camera = app.extensions[EXTENSION] = CameraService(services, source, setups)
    camera.start()
    services.stopping.callback(camera.stop)
    return camera
