"""Reports, spreadsheets and archives of tables and lessons."""

from flask import Flask

from companion.web.routes.exports import archives, reports


def install(app: Flask) -> None:
    for module in (reports, archives):
        app.register_blueprint(module.blueprint)
