"""The host's page for setting up the camera, and its API. The live view may show koans that nobody has called."""

import io
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from flask import Response, jsonify, render_template, send_file

from calibration.sheet import printing
from calibration.sheet.advice import advise
from calibration.sheet.bundle import Known
from calibration.sheet.calibrator import error_in_words
from calibration.sheet.lengths import measured
from calibration.sheet.solving import GOAL_MM
from calibration.stones import NAMED, Rgb, StoneColours, parse_stone_colour
from companion.game.errors import IllegalMoveError
from companion.service.cameras.calibration import GuidedCalibration
from companion.service.cameras.collection import MAIN
from companion.service.fields import Between, FieldError, Line, OptionalText, RequestBody, Text
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routes.camera import live_view
from companion.web.routes.camera.listing import chosen_camera
from companion.web.routing import Routes
from koan.errors import InputError
from koan.words import Stone

blueprint = Routes("calibrating", __name__)
_API = "/api/host/camera"
_sheet_pdf = cache(printing.sheet_pdf)


def _mains_hz(value: object) -> int:
    if (given := str(value or 50)) not in ("50", "60"):
        raise FieldError("Choose the mains frequency: 50 or 60.")
    return int(given)


MainsHz = Annotated[int, _mains_hz]
Percent = Annotated[float, Between(0, 100, ", in percent of the picture")]
StoneColour = Annotated[str | None, Line(20, optional=True)]


class Measures(RequestBody):
    across: OptionalText = None
    down: OptionalText = None
    height: OptionalText = None

    def known(self) -> Known:
        return measured(self.across, self.down, self.height)


@blueprint.get("/camera-sheet-<any(a4, letter):paper>.pdf")
def printable(paper: str) -> Response:
    """The sheet to print. It is open to anyone, since the printer may be on another computer."""
    content = io.BytesIO(_sheet_pdf(printing.Paper(paper)))
    return send_file(content, "application/pdf", download_name=f"zendo-camera-sheet-{paper}.pdf")


@blueprint.get("/host/camera")
def page() -> str:
    """The camera's set-up."""
    state = _state()
    stones = state["setup"].stones if state["setup"] else StoneColours()
    choices = {Stone.WHITE: _choice(stones.white), Stone.BLACK: _choice(stones.black)}
    return render_template("calibrating/page.html", **state, sheet=printing, named=NAMED, choices=choices)


@blueprint.post(f"{_API}/look")
def look() -> Response:
    """Gives one frame of the live view. While calibrating, it takes the sheet in and gives the `result` so far."""
    calibration = _calibration()
    try:
        picture = calibration.look()
    except InputError as error:
        state = _state() | {"failure": str(error)}
        return jsonify(mode=state["mode"], picture=None, panel=render_template("calibrating/panel.html", **state))
    state = _state()
    session = state["session"]
    setup = state["setup"]
    return jsonify(
        mode=state["mode"],
        picture=live_view.picture_uri(picture, None if session else setup),
        overlay=render_template(
            "calibrating/overlay.html", width=live_view.WIDTH, **live_view.shapes(picture, session, setup)
        ),
        panel=render_template("calibrating/panel.html", **state),
        result=session.calibrator.report() if session and session.calibrator.solution else None,
    )


@blueprint.post(f"{_API}/from-pieces")
def from_pieces() -> None:
    """Sets the camera up from a small, a medium and a large piece in view."""
    access.count_work()
    _calibration().from_pieces()


@blueprint.post(f"{_API}/start")
def start(*, asked: Measures, mains_hz: MainsHz = 50) -> None:
    """Begins a calibration. The lengths are the sheet's two lines and the lens's height, and `mains_hz` is 50 or 60."""
    _calibration().start(asked.known(), mains_hz)


@blueprint.post(f"{_API}/measures")
def measures(*, asked: Measures) -> None:
    """Changes the lengths."""
    _calibration().measure(asked.known())


@blueprint.post(f"{_API}/skip")
def skip(*, place: Text) -> None:
    """Drops the place that is asked for."""
    _calibration().skip(place)


@blueprint.post(f"{_API}/cancel")
def cancel() -> None:
    _calibration().cancel()


@blueprint.post(f"{_API}/save")
def save() -> None:
    _calibration().save()


@blueprint.post(f"{_API}/light")
def light(*, mains_hz: MainsHz = 50) -> None:
    """Locks the exposure again."""
    _calibration().set_light(mains_hz)


@blueprint.post(f"{_API}/areas")
def add_area(*, left: Percent, top: Percent, right: Percent, bottom: Percent) -> None:
    """Ignores an area."""
    _calibration().change(lambda setup: setup.ignoring([left, top, right, bottom]))


@blueprint.post(f"{_API}/areas/remove")
def remove_area(*, area: Text) -> None:
    """The `area` is as the page names it: by its corners, so that a repeated request cannot remove another."""
    _calibration().change(lambda it: replace(it, ignored=tuple(a for a in it.ignored if _area_name(a) != area)))


@blueprint.post(f"{_API}/stones")
def stones(*, white: StoneColour = None, black: StoneColour = None) -> None:
    """Sets each stone's colour to `usual`, a name or `#rrggbb`."""
    chosen = StoneColours(
        parse_stone_colour(white or "usual", Stone.WHITE), parse_stone_colour(black or "usual", Stone.BLACK)
    )
    _calibration().change(lambda setup: replace(setup, stones=chosen))


@blueprint.post(f"{_API}/stone-colour")
def stone_colour(*, x: Percent, y: Percent) -> Response:
    """Gives the `colour` of the stone there."""
    return jsonify(colour=f"#{bytes(_calibration().stone_colour(x, y)).hex()}")


@blueprint.get(f"{_API}/calibration.json")
def download() -> Response:
    """The set-up's file. It may be passed on, so it lacks the picture of the table that is kept to notice bumps."""
    response = jsonify(replace(_calibration().setup, reference_jpeg=b"").to_json())
    response.headers["Content-Disposition"] = "attachment; filename=calibration.json"
    return response


def _calibration() -> GuidedCalibration:
    if not (camera := chosen_camera()):
        raise IllegalMoveError("The server has no camera; add one under Cameras, or start it with --camera auto.")
    return camera.calibration


def _state() -> dict[str, Any]:
    camera = chosen_camera()
    session = camera.calibration.session if camera else None
    setup, device = (camera.service.setup, camera.service.device) if camera else (None, None)
    solution = session.calibrator.solution if session else None
    return {
        "mode": "none" if not camera else "calibrating" if session else "ready" if setup else "new",
        "name": camera.name if camera and camera.id != MAIN else "Camera",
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


def _area_name(area: tuple[tuple[float, float], ...]) -> str:
    return services().store.secret.sign("area", str(area))[:16]


def _choice(colour: Rgb | None) -> str:
    if not colour:
        return "usual"
    return next((name for name, rgb in NAMED.items() if rgb == colour), f"#{bytes(colour).hex()}")
