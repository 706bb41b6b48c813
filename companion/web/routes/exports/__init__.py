"""Reports, spreadsheets and archives of tables and lessons."""

from flask import Flask

from companion.web.routes import exports
from companion.web.routes.exports import archives


def install(app: Flask) -> None:
    for module in (exports, archives):
        app.register_blueprint(module.blueprint)
