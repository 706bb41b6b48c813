"""Every failure becomes one sentence that says what to do: as JSON for the API, and as a page otherwise."""

import errno
from typing import Any

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from companion.failures import log_failure
from companion.game.errors import IllegalMoveError, OverrideNeededError
from companion.rules import RuleError
from companion.service.errors import BusyError, ConflictError, ForbiddenError, NotFoundError, ServiceError
from companion.store.errors import DiskFullError, StoreError
from companion.web.http.context import services
from koan.errors import InputError

#: The first kind that fits gives the status.
_STATUSES = {
    DiskFullError: 507,
    StoreError: 503,
    BusyError: 503,
    IllegalMoveError: 409,
    ConflictError: 409,
    NotFoundError: 404,
    ForbiddenError: 403,
    InputError: 400,
}
_STOCK = {
    404: "There is nothing at this address; go back to the first page.",
    405: "This address does not take that method; see the API’s page in the manual.",
}


def handle_errors(app: Flask) -> None:
    app.register_error_handler(InputError, _refused)
    app.register_error_handler(ServiceError, _refused)
    app.register_error_handler(HTTPException, _http)
    app.register_error_handler(Exception, _unforeseen)


def status_of(error: InputError | ServiceError) -> int:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def rule_error_fields(error: RuleError) -> dict[str, Any]:
    return {"readings": list(error.readings), "position": error.position, "suggestion": error.suggestion}


def _reply(status: int, message: str, **more: Any) -> Response:
    if request.method == "GET" and not request.path.startswith("/api/"):
        return make_response(render_template("error.html", message=message), status)
    return make_response(jsonify(error=message, **more), status)


def _refused(error: InputError | ServiceError) -> Response:
    status = status_of(error)
    if isinstance(error, OverrideNeededError):
        return _reply(status, str(error), may_override=True)
    return _reply(status, str(error), **(rule_error_fields(error) if isinstance(error, RuleError) else {}))


def _http(error: HTTPException) -> Response:
    status = error.code or 500
    message = error.description or ""
    if status == 413:
        megabytes = services().limits.picture_bytes / 2**20
        message = f"That is too large; send a picture of at most {megabytes:g} MB, or less text."
    elif message == type(error).description:
        message = _STOCK.get(status, "The request could not be understood; reload the page, and try again.")
    response = _reply(status, message)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _unforeseen(error: Exception) -> Response:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _refused(DiskFullError())
    log_failure(f"The route {request.endpoint}", error)
    return _reply(500, "Something went wrong in the app, and the game is as it was; reload the page, and try again.")
