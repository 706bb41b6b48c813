"""The Flask app."""

import mimetypes

from flask import Flask, Response, request
from jinja2 import StrictUndefined

from companion.demo import PICTURES
from companion.rules import Level, Style
from companion.service import app_master
from companion.service.classroom import erasing
from companion.store.records import Store
from companion.web.drawings import drawing_uri
from companion.web.http import access
from companion.web.http.errors import handle_errors
from companion.web.http.limits import Limits
from companion.web.routes import (
    calibrating,
    camera,
    demo,
    editor,
    exports,
    forum_export,
    graphs,
    history,
    host,
    learning,
    lessons,
    machine,
    quizzes,
)
from companion.web.routes.play import images, koans, lobby, master, pages, rules, second_look, student, updates, wording
from companion.web.services import Reader, Services
from koan.words import Colour

#: Each has an `install(app)` that adds its routes and starts whatever it runs in the background.
_FEATURES = (
    *(app_master, forum_export, graphs, camera, calibrating, learning, machine),
    *(lessons, erasing, exports, history, quizzes),
)
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def create_app(
    store: Store, reader: Reader, *, limits: Limits | None = None, demo: bool = False, address: str | None = None
) -> Flask:
    """The app for one data folder. Its `Services` are `app.extensions["zendo"]`; close them when it has stopped.

    With `demo`, the first page is the demo table. `address` is where phones can reach the server.
    """
    # Windows may have it down as plain text, and browsers refuse to run a module that is.
    mimetypes.add_type("text/javascript", ".js")
    app, limits = Flask(__name__), limits or Limits()
    app.extensions["zendo"] = Services(store, reader, limits, demo, address)
    app.config["MAX_CONTENT_LENGTH"] = limits.picture_bytes
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(
        csrf=access.csrf,
        drawing_uri=drawing_uri,
        most_bytes=limits.picture_bytes,
        all_colours=list(Colour),
        levels=list(Level),
        styles=list(Style),
        demo_pictures=PICTURES,
    )
    app.before_request(access.admit)
    app.after_request(access.remember)
    app.after_request(_protect)
    handle_errors(app)
    _add_routes(app, demo)
    return app


def _add_routes(app: Flask, with_demo: bool) -> None:
    api = (lobby, updates, images, wording, student, master, rules, koans, second_look, host)
    for module in (pages, demo, editor, *api):
        app.register_blueprint(module.blueprint)
    for feature in _FEATURES:
        feature.install(app)
    app.add_url_rule("/", "front", demo.front_page if with_demo else pages.start)


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    if request.endpoint != "static":
        response.headers.setdefault("Cache-Control", "no-store")
    return response
