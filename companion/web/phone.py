"""The small app that a phone opens in order to be a camera: one page, and one route for its frames.

It is apart from the game's app, so that neither the HTTPS port nor a camera's key can reach anything else.
"""

from dataclasses import asdict
from pathlib import Path
from wsgiref.types import WSGIApplication

from flask import Flask, Response, jsonify, render_template, request, send_from_directory
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from companion.failures import log_failure
from companion.service.errors import ServiceError
from companion.service.services import Services
from companion.web.http.errors import status_of
from companion.web.http.headers import add_security_headers
from companion.web.http.limits import Throttle
from koan.errors import InputError

PATH = "/camera"
_STATIC = Path(__file__).with_name("static")
_ASSETS = {"theme.css", "icon.svg", "dom.js", *(f"phone/{each.name}" for each in (_STATIC / "phone").iterdir())}
_ONLY_CAMERAS = "This address is only for a table’s camera; scan the code under “Use a phone as the camera”."


def with_phone_app(services: Services, rest: WSGIApplication | None = None) -> WSGIApplication:
    """The phone's app at `PATH`, with the `rest` of the addresses left to another app, or else refused."""
    return DispatcherMiddleware(rest or NotFound(_ONLY_CAMERAS), {PATH: _phone_app(services)})


def _phone_app(services: Services) -> Flask:
    app = Flask("companion.web", static_folder=None)
    limits = services.limits
    throttle = Throttle()
    app.config["MAX_CONTENT_LENGTH"] = limits.frame_bytes
    app.after_request(add_security_headers)

    @app.get("/")
    def page() -> str:
        return render_template("phone/page.html")

    @app.get("/static/<path:filename>", endpoint="static")
    def asset(filename: str) -> Response:
        if filename not in _ASSETS:
            raise NotFound
        return send_from_directory(_STATIC, filename)

    @app.post("/frame")
    def frame() -> Response:
        """Takes a JPEG, or with no body the word that the last one still holds."""
        given = request.authorization
        key = given.token or "" if given and given.type == "bearer" else ""
        sender = services.cameras.sender_with(key, request.args.get("sender", ""))
        throttle.spend("frame", sender.camera, limits.frames_by_camera)
        reply = services.cameras.take_frame(sender, request.get_data(), "moving" in request.args)
        return jsonify(asdict(reply))

    @app.errorhandler(Exception)
    def refuse(error: Exception) -> tuple[Response, int]:
        if isinstance(error, InputError | ServiceError):
            return jsonify(error=str(error)), status_of(error)
        if not isinstance(error, HTTPException):
            log_failure("Taking a phone’s frame", error)
            return jsonify(error="Something went wrong in the app; this page will try again."), 500
        too_large = f"A frame may be at most {limits.frame_bytes / 2**20:g} MB; send smaller ones."
        message = {413: too_large, 429: error.description}.get(error.code or 0, _ONLY_CAMERAS)
        response = jsonify(error=message)
        response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
        return response, error.code or 500

    return app
