"""The host's page for setting up the camera, and its API. The live view may show koans that nobody has called."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from flask import Blueprint, Response, current_app, jsonify, render_template, request, send_file

from calibration.setup import Setup
from calibration.sheet import printing
from calibration.sheet.advice import advise
from calibration.sheet.bundle import Known
from calibration.sheet.calibrator import error_in_words
from calibration.sheet.lengths import measured
from calibration.sheet.solving import GOAL_MM
from calibration.stones import NAMED, Rgb, StoneColours, parse_stone_colour, stone_colour_at
from companion.game.errors import IllegalMoveError
from companion.service.cameras.calibration import EXTENSION, Desk
from companion.service.cameras.camera import CameraService, running_camera
from companion.store.files import changing_setup
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import saved
from companion.web.routes.camera import live_view
from koan.errors import InputError
from koan.words import Stone

blueprint = Blueprint("calibrating", __name__)
_API = "/api/host/camera"
_sheet_pdf = cache(printing.sheet_pdf)


@blueprint.before_request
def _only_the_host() -> None:
    if request.path.startswith(_API):
        access.require_host()


@blueprint.get("/camera-sheet-<any(a4, letter):paper>.pdf")
def printable(paper: str) -> Response:
    """Open to anyone, since the printer may be on another computer."""
    content = io.BytesIO(_sheet_pdf(printing.Paper(paper)))
    return send_file(content, "application/pdf", download_name=f"zendo-camera-sheet-{paper}.pdf")


@blueprint.get("/host/camera")
def page() -> str:
    if not services().store.is_host(access.device()):
        return render_template("host/sign_in.html")
    camera = running_camera()
    setup = camera.setup if camera else None
    stones = setup.stones if setup else StoneColours()
    choices = {Stone.WHITE: _choice(stones.white), Stone.BLACK: _choice(stones.black)}
    return render_template("calibrating/page.html", **_state(camera), sheet=printing, named=NAMED, choices=choices)


@blueprint.post(f"{_API}/look")
def look() -> Response:
    """One frame of the live view. While a calibration is under way, this is also what takes the sheet in."""
    with _at_desk() as (desk, camera):
        try:
            picture = camera.picture()
        except InputError as error:
            state = _state(camera) | {"failure": str(error)}
            return jsonify(mode=state["mode"], picture=None, panel=render_template("calibrating/panel.html", **state))
        desk.look(camera, picture)
        state, session, setup = _state(camera), desk.session, camera.setup
    return jsonify(
        mode=state["mode"],
        picture=live_view.picture_uri(picture, None if session else setup),
        overlay=render_template(
            "calibrating/overlay.html", width=live_view.WIDTH, **live_view.shapes(picture, session, setup)
        ),
        panel=render_template("calibrating/panel.html", **state),
        result=session.calibrator.report() if session and session.calibrator.solution else None,
    )


@blueprint.post(f"{_API}/start")
def start() -> Response:
    fields = Fields.posted()
    known, mains_hz = _known(fields), _mains_hz(fields)
    with _at_desk() as (desk, camera):
        desk.start(camera, known, mains_hz)
    return saved()


@blueprint.post(f"{_API}/measures")
def measures() -> Response:
    known = _known(Fields.posted())
    with _at_desk() as (desk, _):
        desk.measure(known)
    return saved()


@blueprint.post(f"{_API}/skip")
def skip() -> Response:
    place = Fields.posted().text("place")
    with _at_desk() as (desk, _):
        desk.skip(place)
    return saved()


@blueprint.post(f"{_API}/cancel")
def cancel() -> Response:
    with _at_desk() as (desk, camera):
        desk.cancel(camera)
    return saved()


@blueprint.post(f"{_API}/save")
def save() -> Response:
    with _at_desk() as (desk, camera):
        desk.save(camera, services().store.folder)
    return saved()


@blueprint.post(f"{_API}/light")
def light() -> Response:
    mains_hz = _mains_hz(Fields.posted())
    with _at_desk() as (_, camera):
        if (setup := camera.setup) and setup.mains_hz != mains_hz:
            _change(camera, lambda setup: replace(setup, mains_hz=mains_hz))
        camera.relock(False, mains_hz)
    return saved()


@blueprint.post(f"{_API}/areas")
def add_area() -> Response:
    fields = Fields.posted()
    box = [_percent(fields, name) for name in ("left", "top", "right", "bottom")]
    with _at_desk() as (_, camera):
        _change(camera, lambda setup: setup.ignoring(box))
    return saved()


@blueprint.post(f"{_API}/areas/remove")
def remove_area() -> Response:
    """An area is named after its corners and not its number, so a repeated request cannot remove another."""
    name = Fields.posted().text("area")
    with _at_desk() as (_, camera):
        _change(camera, lambda it: replace(it, ignored=tuple(area for area in it.ignored if _area_name(area) != name)))
    return saved()


@blueprint.post(f"{_API}/stones")
def stones() -> Response:
    fields = Fields.posted()
    colours = StoneColours(
        *(parse_stone_colour(fields.text(each, 20, "usual"), each) for each in (Stone.WHITE, Stone.BLACK))
    )
    with _at_desk() as (_, camera):
        _change(camera, lambda setup: replace(setup, stones=colours))
    return saved()


@blueprint.post(f"{_API}/stone-colour")
def stone_colour() -> Response:
    fields = Fields.posted()
    share = np.array([_percent(fields, "x"), _percent(fields, "y")]) / 100
    with _at_desk() as (_, camera):
        setup, picture = _setup_of(camera), camera.picture()
    colour = stone_colour_at(
        setup.balanced(picture.rgb), setup.camera.resized(picture.size_px), share * picture.size_px
    )
    return jsonify(colour=f"#{bytes(colour).hex()}")


@blueprint.get(f"{_API}/calibration.json")
def download() -> Response:
    """Without the picture of the table that is kept to notice bumps, since the file may be passed on."""
    with _at_desk() as (_, camera):
        response = jsonify(replace(_setup_of(camera), reference_jpeg=b"").to_json())
    response.headers["Content-Disposition"] = "attachment; filename=calibration.json"
    return response


@contextmanager
def _at_desk() -> Iterator[tuple[Desk, CameraService]]:
    desk, camera = current_app.extensions[EXTENSION], running_camera()
    if not camera:
        raise IllegalMoveError("The server has no camera; start it again with --camera auto.")
    with desk.lock:
        yield desk, camera


def _change(camera: CameraService, make: Callable[[Setup], Setup]) -> None:
    with changing_setup(services().store.folder):
        camera.use(make(_setup_of(camera)))


def _setup_of(camera: CameraService) -> Setup:
    if not (setup := camera.setup):
        raise IllegalMoveError("The camera is not calibrated yet; do that first.")
    return setup


def _state(camera: CameraService | None) -> dict[str, Any]:
    session = current_app.extensions[EXTENSION].session if camera else None
    setup, device = (camera.setup, camera.device) if camera else (None, None)
    solution = session.calibrator.solution if session else None
    return {
        "mode": "none" if not camera else "calibrating" if session else "ready" if setup else "new",
        "session": session,
        "step": session.calibrator.step if session else None,
        "solution": solution,
        "advice": advise(solution) if solution else [],
        "setup": setup,
        "areas": [_area_name(area) for area in setup.ignored] if setup else [],
        "mismatch": setup.mismatch(device) if setup and device else None,
        "failure": None,
        "goal_mm": GOAL_MM,
        "in_words": error_in_words,
    }


def _known(fields: Fields) -> Known:
    return measured(fields.optional("across"), fields.optional("down"), fields.optional("height"))


def _mains_hz(fields: Fields) -> int:
    given = str(fields.raw("mains_hz") or 50)
    if given not in ("50", "60"):
        raise InputError("Choose the mains frequency: 50 or 60.")
    return int(given)


def _percent(fields: Fields, name: str) -> float:
    value = fields.raw(name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 100:
        raise InputError(f"Make {name} a number from 0 to 100, in percent of the picture.")
    return value


def _area_name(area: tuple[tuple[float, float], ...]) -> str:
    return services().store.secret.sign("area", str(area))[:16]


def _choice(colour: Rgb | None) -> str:
    if not colour:
        return "usual"
    return next((name for name, rgb in NAMED.items() if rgb == colour), f"#{bytes(colour).hex()}")
